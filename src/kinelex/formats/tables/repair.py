"""Repairs data-entry errors in text columns: omitted repeats, typos, and gaps in labels."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array
from kinelex.data.labels import choose_spellings
from kinelex.errors import KinelexError
from kinelex.formats.tables.cells import is_missing
from kinelex.formats.tables.parsed_table import ParsedTable, TextColumn
from kinelex.formats.tables.run_length import find_run_starts, group_rows

MAX_TYPO_FRACTION = 0.1  # of a take's rows; a more frequent variant is a separate label
MAX_GAP_ROW_COUNT = 3  # in a stream; a longer gap separates two events
MAX_UNVERIFIED_GAP_FRACTION = 0.1  # of a take, where no intact take shows the gesture's length
MAX_GAP_FRACTION = 0.25  # of the labeled rows around the gap
MIN_REPETITION_FRACTION = 0.6  # of a whole gesture's length


class _Run(NamedTuple):
    """Consecutive rows of a recording with one gesture code. Code 0 is the empty cell."""

    code: int
    rows: Array


def forward_fill(codes: Array) -> Array:
    """Replace each code 0, the empty cell, with the last preceding nonzero code."""
    if codes.all() or not codes.any():
        return codes
    return codes[np.maximum.accumulate(np.where(codes > 0, np.arange(len(codes)), 0))]


def forward_fill_pose_labels(table: ParsedTable) -> None:
    """Forward-fill the gestures of a pose list in place, if each label occurs only once."""
    codes = table.get_codes("gesture")
    if np.bincount(codes)[1:].max(initial=0) == 1:
        codes[:] = forward_fill(codes)


def forward_fill_ids(table: ParsedTable) -> None:
    """Forward-fill take, person and session ids in place, where only a first row has them."""
    take_codes = table.get_codes("take")
    if table.timestamps is not None and not take_codes.all():
        # An empty cell at a time reset belongs to the following take.
        is_first_row = (
            (take_codes[1:-2] == 0)
            & (take_codes[2:-1] == take_codes[3:])
            & (np.diff(table.timestamps)[:-2] < 0)
        )
        take_codes[1:-2][is_first_row] = take_codes[2:-1][is_first_row]
    take_codes[:] = forward_fill(take_codes)
    _check_first_row_labels(table)
    for role in ("person", "session"):
        codes = table.get_codes(role)
        if ((codes[:-1] > 0) & (codes[1:] == 0) & (take_codes[:-1] == take_codes[1:])).any():
            codes[:] = forward_fill(codes)


def _check_first_row_labels(table: ParsedTable) -> None:
    """If only first rows have labels, reject an empty one: it may be a repeat or background."""
    has_label = table.get_codes("gesture") > 0
    take_codes = table.get_codes("take")
    is_first_row = np.r_[True, take_codes[1:] != take_codes[:-1]]
    is_labeled_once = (has_label[:-1] & ~is_first_row[1:]).any() and not has_label[
        ~is_first_row
    ].any()
    if is_labeled_once and (is_ambiguous := is_first_row & ~has_label).any():
        raise KinelexError(
            f"The take at {table.format_location(int(is_ambiguous.argmax()))} has no gesture. "
            "Enter it or, if that take is background, label every row of the other takes."
        )


def unify_gesture_spellings(table: ParsedTable) -> dict[str, str]:
    """Give `Wave` and `wave` one code, so that they do not split a take. Return the changes."""
    if "gesture" not in table.text_columns:
        return {}
    codes, labels = table.text_columns["gesture"]
    row_counts = np.bincount(codes, minlength=len(labels)).tolist()
    replacements = choose_spellings(dict(zip(labels[1:], row_counts[1:], strict=True)))
    if replacements:
        indices = {label: index for index, label in enumerate(labels)}
        codes[:] = np.take([indices[replacements.get(label, label)] for label in labels], codes)
    return replacements


def normalize_label_typos(table: ParsedTable) -> None:
    """Replace isolated variants of a gesture, person or joint, such as `Wave.` among `wave`."""
    roles = [role for role in ("gesture", "person", "landmark") if role in table.text_columns]
    canonical_codes = {role: _find_canonical_codes(table.text_columns[role]) for role in roles}
    has_variants = any(len(set(codes)) < len(codes) for codes in canonical_codes.values())
    if "take" not in table.text_columns or not has_variants:
        return
    keys = (np.take(codes, table.get_codes(role)) for role, codes in canonical_codes.items())
    for rows in group_rows(table.get_codes("session"), table.get_codes("take"), *keys):
        for codes in map(table.get_codes, roles):
            mode_code = np.bincount(codes[rows]).argmax()
            is_variant = codes[rows] != mode_code
            is_rare = len(rows) > 2 and is_variant.sum() <= max(MAX_TYPO_FRACTION * len(rows), 1)
            # A variant on consecutive rows is intentional.
            if is_rare and not (is_variant[1:] & is_variant[:-1]).any():
                codes[rows] = mode_code


def _find_canonical_codes(column: TextColumn) -> list[int]:
    """Map each category to the first that is equal up to case, width and trailing periods."""
    first_codes: dict[str, int] = {}
    keys = (
        unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text
        for text in column.categories
    )
    return [first_codes.setdefault(key, code) for code, key in enumerate(keys)]


def fill_label_gaps(table: ParsedTable) -> int:
    """Fill, in place, empty cells that would split one gesture. Return how many were filled."""
    codes = table.get_codes("gesture")
    _clear_placeholders(table)
    if codes.all() or not codes.any():
        return 0
    recordings = list(_split_into_runs(table))
    chains = [(runs, chain) for runs in recordings for chain in _find_chains(runs)]
    intact_lengths = defaultdict(list)
    for _, chain in chains:
        if len(chain) == 1:
            intact_lengths[chain[0].code].append(len(chain[0].rows))
    median_lengths = {code: np.median(lengths) for code, lengths in intact_lengths.items()}
    fully_labeled_count = sum(len(runs) == 1 and runs[0].code > 0 for runs in recordings)
    gaps = []
    for runs, chain in chains:
        if len(chain) > 1 and not _is_repetition(runs, chain, median_lengths.get(chain[0].code)):
            gaps += [(gap.rows, chain[0].code) for gap in chain[1::2]]
        # Among fully labeled takes, an empty first or last cell does not indicate a stream.
        edges = [run for run in (runs[0], runs[-1]) if not run.code]
        is_take = 2 * fully_labeled_count >= len(recordings) and len(chain) + len(edges) == len(
            runs
        )
        if is_take and all(_is_short(edge, chain, MAX_GAP_ROW_COUNT) for edge in edges):
            gaps += [(edge.rows, chain[0].code) for edge in edges]
    for gap_rows, code in gaps:
        codes[gap_rows] = code
    return sum(len(gap_rows) for gap_rows, _ in gaps)


def _clear_placeholders(table: ParsedTable) -> None:
    """Clear a label such as `-` or `nan`, if it only interrupts a gesture for a few rows."""
    codes, labels = table.text_columns.get("gesture", (table.get_codes("gesture"), []))
    for code in (code for code, label in enumerate(labels) if label and is_missing(label)):
        run_starts = find_run_starts(codes)
        run_codes = np.r_[-1, codes[run_starts].astype(int), -2]
        runs = np.flatnonzero(run_codes == code)
        is_short = np.diff(run_starts, append=len(codes))[runs - 1] <= MAX_GAP_ROW_COUNT
        take_codes = np.r_[-1, table.get_codes("take")[run_starts].astype(int), -2]
        is_inside = (run_codes[runs - 1] == run_codes[runs + 1]) & (
            take_codes[runs] == take_codes[runs + 1]
        )
        if (is_short & is_inside & (run_codes[runs - 1] > 0)).all():
            codes[codes == code] = 0


def _split_into_runs(table: ParsedTable) -> Iterator[list[_Run]]:
    """Yield the runs of each recording: rows of one take, up to a time reset."""
    codes = table.get_codes("gesture")
    for key_rows in table.group_by_take_key():
        for recording in table.split_at_resets(key_rows):
            runs = np.split(recording, find_run_starts(codes[recording])[1:])
            yield [_Run(int(codes[run[0]]), run) for run in runs]


def _find_chains(runs: list[_Run]) -> Iterator[list[_Run]]:
    """Yield each sequence of runs of one gesture, with the short gaps that alternate with them."""
    is_one_gesture = runs[0].code and runs[-1].code and len({run.code for run in runs}) == 2
    max_row_count = np.inf if is_one_gesture else MAX_GAP_ROW_COUNT
    chain: list[_Run] = []
    for index, run in enumerate(runs):
        if not run.code:
            continue
        gap = runs[index - 1]
        is_continuation = chain and not gap.code and chain[-1].code == run.code
        # Including the next labeled run allows two gaps that are close together.
        neighbors = [
            *chain[-5:],
            *(other for other in runs[index : index + 3] if other.code == run.code),
        ]
        if is_continuation and _is_short(gap, neighbors[-5:], max_row_count):
            chain += [gap, run]
        else:
            if chain:
                yield chain
            chain = [run]
    if chain:
        yield chain


def _is_short(gap: _Run, neighbors: list[_Run], max_row_count: float) -> bool:
    labeled_count = sum(len(run.rows) for run in neighbors if run.code)
    return len(gap.rows) <= min(max_row_count, MAX_GAP_FRACTION * labeled_count)


def _is_repetition(runs: list[_Run], chain: list[_Run], median_length: float | None) -> bool:
    """Return whether the gaps of `chain` separate repetitions, each a whole gesture."""
    lengths = [len(run.rows) for run in chain[::2]]
    max_gap_length = max(len(gap.rows) for gap in chain[1::2])
    if median_length and (
        len(chain) < len(runs) or len(lengths) > 2 or max_gap_length > MAX_GAP_ROW_COUNT
    ):
        return min(lengths) >= MIN_REPETITION_FRACTION * median_length
    if max_gap_length > max(MAX_GAP_ROW_COUNT, MAX_UNVERIFIED_GAP_FRACTION * sum(lengths)):
        return True
    if len(lengths) > 2:
        return min(lengths) >= MIN_REPETITION_FRACTION * max(lengths)
    # A stream whose pauses are all about this short.
    pause_lengths = [len(run.rows) for run in runs if not run.code]
    return len(pause_lengths) > 1 and max(pause_lengths) <= 2 * len(chain[1].rows)
