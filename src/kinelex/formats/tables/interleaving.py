"""Detects interleaved rows of several bodies or sensors within one take."""

from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array, subsample_evenly
from kinelex.errors import KinelexError, format_list, format_option
from kinelex.formats.tables.column_names import (
    TAKE_KEY_ROLES,
    is_counter_column,
    is_position_name,
    is_sensor_column,
)
from kinelex.formats.tables.parsed_table import ParsedTable, TextColumn
from kinelex.formats.tables.run_length import factorize_keys, is_constant

MIN_RECURRENCE_COUNT = 3
MIN_EVIDENCE_FRACTION = 0.75
MIN_STRICT_FRACTION = 0.9
MAX_CYCLE_ROW_COUNT = 16
_TAKE_ROLES = (*TAKE_KEY_ROLES, "hand")
_SAMPLE_ROW_COUNT = 500


class _Recurrences(NamedTuple):
    """Rows at which a key returns to an earlier value of its take. All are row indices."""

    current: Array
    previous: Array
    previous_with_key: Array


def find_sensor_key(table: ParsedTable) -> str | None:
    """Return the name of the column that identifies the sensor of each row, if there is one.

    Raise `KinelexError` if rows are interleaved and no column name identifies a sensor key.
    """
    keys = {name: key for name, key in table.key_columns.items() if not is_constant(key.codes)}
    timestamps = table.timestamps
    has_ties = timestamps is not None and not np.diff(timestamps).all()
    if keys or has_ties:
        take_codes = factorize_keys(*map(table.get_codes, _TAKE_ROLES))
    for name in sorted(keys, key=lambda name: not is_sensor_column(name)):
        key = keys[name]
        recurrences = _find_recurrences(take_codes, key.codes)
        has_sensor_types = sum(not is_position_name(value) for value in key.categories) > 1
        is_sensor = (has_sensor_types or is_sensor_column(name)) and name not in table.joint_names
        # Otherwise a change of device may start another take.
        is_one_take = has_sensor_types or "take" in table.text_columns
        has_recurrences = len(recurrences.current) >= MIN_RECURRENCE_COUNT
        if is_sensor and has_recurrences and (is_one_take or _is_cyclic(recurrences).any()):
            return name
        row = _find_alternation(table, recurrences, name)
        if row is None and is_sensor and is_one_take:
            row = _find_overlap(table, key.codes)
        if row is not None:
            raise _create_error(table, row, name, key)
    row = None
    if timestamps is not None and has_ties:
        row = _find_alternation(table, _find_recurrences(take_codes, _rank_ties(timestamps)), None)
    elif table.frames.shape[2] > 1:  # a signal may oscillate from row to row
        row = _find_alternation(table, _sample_triples(table), None)
    if row is not None:
        raise KinelexError(
            f"Near {table.format_location(row)}, the rows alternate between two bodies or sensors. "
            "Add a `person` or `sensor` column that identifies them."
        )
    return None


def _sample_triples(table: ParsedTable) -> _Recurrences:
    """Return the recurrences of a key that would alternate on every row."""
    current = subsample_evenly(np.arange(2, table.row_count), _SAMPLE_ROW_COUNT)
    for codes in map(table.get_codes, (*_TAKE_ROLES, "gesture")):
        current = current[
            (codes[current] == codes[current - 1]) & (codes[current] == codes[current - 2])
        ]
    current = current[: 0 if len(current) < MAX_CYCLE_ROW_COUNT else None]
    return _Recurrences(current, current - 1, current - 2)


def _find_recurrences(take_codes: Array, key_codes: Array) -> _Recurrences:
    previous = _find_previous_rows(take_codes)
    previous_with_key = _find_previous_rows(factorize_keys(take_codes, key_codes))
    current = np.flatnonzero((previous_with_key >= 0) & (previous_with_key != previous))
    current = subsample_evenly(current, _SAMPLE_ROW_COUNT)
    return _Recurrences(current, previous[current], previous_with_key[current])


def _find_previous_rows(codes: Array) -> Array:
    """Return, for each row, the last earlier row with the same code, or -1."""
    order = np.argsort(codes, kind="stable")
    previous = np.full(len(codes), -1)
    previous[order[1:]] = np.where(codes[order[1:]] == codes[order[:-1]], order[:-1], -1)
    return previous


def _rank_ties(timestamps: Array) -> Array:
    """Return, for each row, how many directly preceding rows have the same timestamp."""
    indices = np.arange(len(timestamps))
    ranks: Array = indices - np.maximum.accumulate(
        indices * (np.diff(timestamps, prepend=np.nan) != 0)
    )
    return ranks


def _is_cyclic(recurrences: _Recurrences) -> Array:
    is_cyclic: Array = recurrences.current - recurrences.previous_with_key <= MAX_CYCLE_ROW_COUNT
    return is_cyclic


def _find_alternation(
    table: ParsedTable, recurrences: _Recurrences, key_name: str | None
) -> int | None:
    """Return a row that continues its key's series rather than the preceding row, if most do."""
    joint_indices = [index for index, joint in enumerate(table.joint_names) if joint != key_name]
    frames = np.array([table.frames[indices][:, joint_indices] for indices in recurrences], float)
    # An untracked row is NaN or all zeros, and is no evidence of continuity.
    is_tracked = (np.abs(frames) > 0).any((2, 3)).all(0)
    with np.errstate(invalid="ignore"):
        step, step_with_key = np.nansum(np.abs(frames[1:] - frames[0]), (2, 3))
    is_jump = _is_cyclic(recurrences) & (step > 2 * step_with_key)
    criteria = [(is_jump, is_tracked)]
    if key_name and table.timestamps is not None:
        # A second body that is tracked intermittently, or at a much lower rate.
        time, previous_time, previous_time_with_key = (
            table.timestamps[indices] for indices in recurrences
        )
        is_simultaneous = (time == previous_time) & (time > previous_time_with_key)
        criteria.append((step > 2 * step_with_key, is_tracked & is_simultaneous))
    for is_evidence, is_tested in criteria:
        if _is_majority(is_evidence[is_tested]):
            return int(recurrences.current[(is_evidence & is_tested).argmax()])
    # Similar or noisy sensors show no jump, but their key is strictly periodic.
    cycle_lengths = (recurrences.current - recurrences.previous_with_key)[is_tracked]
    if key_name and len(cycle_lengths) >= MAX_CYCLE_ROW_COUNT and not is_counter_column(key_name):
        is_strict = np.mean(cycle_lengths == np.median(cycle_lengths)) > MIN_STRICT_FRACTION
        is_dense = _is_majority(_is_cyclic(recurrences))
        if is_strict and is_dense and not _is_majority((step <= 0.75 * step_with_key)[is_tracked]):
            return int(recurrences.current[0])
    return None


def _is_majority(flags: Array) -> bool:
    return bool(flags.sum() >= max(MIN_RECURRENCE_COUNT, MIN_EVIDENCE_FRACTION * len(flags)))


def _find_overlap(table: ParsedTable, key_codes: Array) -> int | None:
    """Return the first row of a second block that covers the same times of the same gesture."""
    if (timestamps := table.timestamps) is None:
        return None
    for rows in table.group_by_take_key("gesture"):
        is_restart = (np.diff(key_codes[rows]) != 0) & (np.diff(timestamps[rows]) < 0)
        if is_restart.any():
            return int(rows[is_restart.argmax() + 1])
    return None


def _create_error(table: ParsedTable, row: int, name: str, key: TextColumn) -> KinelexError:
    advice = (
        f"pass {format_option('signals', True)}"
        if name in table.joint_names
        else "delete the column"
    )
    return KinelexError(
        f"Near {table.format_location(row)}, one take has rows of several values of {name!r} "
        f"({format_list(key.categories[1:], 4)}). If they are sensors that record together, pass "
        f"{format_option('sensor_column', name)}. If they are people, pass "
        f"{format_option('person_column', name)}, or keep the rows of only one. Otherwise {advice}."
    )
