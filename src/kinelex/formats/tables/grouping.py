"""Groups the rows of a table into takes, and orders them by time."""

from collections.abc import Iterator

import numpy as np

from kinelex.arrays import Array, group_indices
from kinelex.errors import KinelexError, format_option
from kinelex.formats.tables.parsed_table import ParsedTable
from kinelex.formats.tables.repair import forward_fill
from kinelex.formats.tables.run_length import group_rows, is_constant
from kinelex.formats.tables.timestamps import compute_median_step

MAX_PAUSE_STEPS = 200  # in median time steps
MIN_ALTERNATION_FRACTION = 0.75


def group_takes(table: ParsedTable) -> Iterator[Array]:
    """Yield the row indices of each take, in frame order."""
    hand_codes = table.get_codes("hand")
    timestamps = table.timestamps
    for key_rows in table.group_by_take_key():
        for gesture_rows in _split_by_gesture(key_rows, table, timestamps):
            if timestamps is None:
                yield gesture_rows
            else:
                for hand_rows in _split_by_hand(gesture_rows, hand_codes, timestamps):
                    yield from _split_by_time(hand_rows, timestamps, table)


def _split_by_gesture(rows: Array, table: ParsedTable, timestamps: Array | None) -> list[Array]:
    gesture_codes = table.get_codes("gesture")
    codes = gesture_codes.take(rows)
    if is_constant(codes):
        return [rows]
    if codes[0] and not ((codes[1:] > 0) & (codes[:-1] > 0)).any():
        codes = forward_fill(codes)
        gesture_codes[rows] = codes
    changes = np.flatnonzero(np.diff(codes))
    if timestamps is not None and 4 * (np.diff(timestamps[rows])[changes] <= 0).sum() > len(
        changes
    ):
        # The time restarts with each gesture, so take numbers are unique only within a gesture.
        return [rows[indices] for indices in group_rows(codes)]
    return np.split(rows, changes + 1) if codes.all() else [rows]


def _split_by_hand(rows: Array, hand_codes: Array, timestamps: Array) -> list[Array]:
    """Split sides that share timestamps or alternate. Other changes are handedness errors."""
    codes = hand_codes.take(rows)
    if is_constant(codes):
        return [rows]
    is_alternating = len(rows) > 3 and np.mean(codes[1:] != codes[:-1]) > MIN_ALTERNATION_FRACTION
    if not is_alternating and len(np.unique(timestamps[rows])) == len(rows):
        return [rows]
    return [rows[indices] for indices in group_indices(codes)]


def _split_at_pauses(rows: Array, steps: Array) -> list[Array]:
    return np.split(rows, np.flatnonzero(steps > MAX_PAUSE_STEPS * compute_median_step(steps)) + 1)


def _split_by_time(rows: Array, timestamps: Array, table: ParsedTable) -> list[Array]:
    """Sort shuffled `rows`, or split them at time resets or, without a take column, at pauses."""
    times = timestamps.take(rows)
    if not np.count_nonzero(is_decrease := times[1:] < times[:-1]):
        is_unsegmented = (
            "take" not in table.text_columns
            and len(rows) > 2
            and table.get_codes("gesture")[rows].all()
        )
        segments = _split_at_pauses(rows, np.diff(times)) if is_unsegmented else [rows]
        _check_time_outliers(segments, timestamps, table)
        return segments
    decreases = np.flatnonzero(is_decrease) + 1
    if 3 * len(decreases) >= len(rows) - 1 and len(np.unique(times)) == len(rows):
        return [rows[np.argsort(times)]]
    if (partial_resets := decreases[times[decreases] > times[:2].max()]).size:
        index = partial_resets[0]
        steps = np.diff(times)
        if steps[index - 2] > MAX_PAUSE_STEPS * compute_median_step(steps):
            raise _create_jump_error(table, rows[index - 1])
        raise KinelexError(
            f"The time decreases at {table.format_location(rows[index])}. Sort the rows or, if "
            f"another take starts there, name the take column with {format_option('take_column')}.",
            parameter="take_column",
        )
    segments = np.split(rows, decreases)
    _check_time_outliers(segments, timestamps, table)
    return segments


def _check_time_outliers(segments: list[Array], timestamps: Array, table: ParsedTable) -> None:
    """Reject a single-row segment that results from an outlying timestamp."""
    if len(segments) < 2:
        return
    single_rows = [segment[0] for segment in segments if len(segment) == 1]
    if not single_rows or 2 * len(single_rows) > len(segments):
        return
    times = timestamps[max(segments, key=len)]
    max_offset = MAX_PAUSE_STEPS * compute_median_step(np.diff(times)) + np.ptp(times)
    for row in single_rows:
        if abs(timestamps[row] - times[0]) > max_offset > 0:
            raise _create_jump_error(table, row)


def _create_jump_error(table: ParsedTable, row: int) -> KinelexError:
    take_name = table.get_text("take", row) or table.get_text("gesture", row) or 1
    return KinelexError(
        f"In take {take_name}, the time jumps at {table.format_location(row)}. "
        "Correct the time, or delete the row."
    )
