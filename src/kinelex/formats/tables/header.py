"""Finds the header row below any title rows, or infers it for MediaPipe and Kinect exports."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kinelex.data.skeleton_presets import KINECT_V1, KINECT_V2
from kinelex.formats import limits
from kinelex.formats.joints import create_numbered_names
from kinelex.formats.result import NoRecordingsError
from kinelex.formats.tables.cells import is_missing, is_number
from kinelex.formats.tables.column_names import has_point_columns

type TextRows = list[list[str]]


def _build_column_names(joint_names: Sequence[str], *components: str) -> list[str]:
    return [f"{joint}_{component}" for joint in joint_names for component in components]


_HAND_POINTS = create_numbered_names("hand", 21)
_TWO_HAND_POINTS = create_numbered_names("left_hand", 21) + create_numbered_names("right_hand", 21)
_POSE_POINTS = create_numbered_names("pose", 33)
_FACE_POINTS = create_numbered_names("face", 468)
_POSE_COLUMNS = _build_column_names(_POSE_POINTS, *"xyz", "visibility")
_MEDIAPIPE_HEADERS = (
    _build_column_names(_HAND_POINTS, *"xy"),
    _build_column_names(_HAND_POINTS, *"xyz"),
    _build_column_names(_TWO_HAND_POINTS, *"xy"),
    _build_column_names(_TWO_HAND_POINTS, *"xyz"),
    _build_column_names(_POSE_POINTS, *"xyz"),
    _POSE_COLUMNS,
    _POSE_COLUMNS + _build_column_names(_TWO_HAND_POINTS, *"xyz"),
    _POSE_COLUMNS + _build_column_names(_FACE_POINTS + _TWO_HAND_POINTS, *"xyz"),
)
_KINECT_HEADERS = tuple(
    _build_column_names(joint_names, *"xyz", *state)
    for state in (["state"], [])
    for joint_names in (KINECT_V2, KINECT_V1)
)

_UNIT_SYMBOL = (
    r"(?:[ckmnuμ]|milli|centi|micro|nano)?"
    r"(?:[gmnstv]|sec|second|meter|metre|hz|volt|ohm|px|pixel|in|inch|inches|rad|radian|deg|degree"
    r"|dps|frame|a\.?u\.?|[°%])s?"
)
_UNIT_PATTERN = re.compile(
    rf"[(\[].+[)\]]|{_UNIT_SYMBOL}(?:/{_UNIT_SYMBOL}(?:\^?2|²)?)?", re.IGNORECASE
)


class Header(NamedTuple):
    """`unit_cells` are empty strings if the table has no row of units."""

    names: list[str]
    unit_cells: list[str]
    first_data_row: int

    def resize_row(self, row: list[str]) -> list[str]:
        """Pad or truncate `row` to the number of columns."""
        return (row + [""] * len(self.names))[: len(self.names)]


def find_header(head_rows: TextRows) -> Header:
    rows = [_strip_row(row) for row in head_rows]
    names, first_data_row = _find_column_names(rows)
    header = Header(names, [""] * len(names), first_data_row)
    row_indices = [index for index in range(first_data_row, len(rows)) if rows[index]]
    if len(row_indices) > 1 and _is_unit_row(rows[row_indices[0]], rows[row_indices[1]]):
        return Header(names, header.resize_row(rows[row_indices[0]]), row_indices[0] + 1)
    return header


def infer_known_header(rows: TextRows, column_count: int) -> list[str] | None:
    """Return the names of a headerless Kinect or MediaPipe export with `column_count` columns."""
    for names in _KINECT_HEADERS:
        if (extra_count := column_count - len(names)) not in (0, 1):
            continue
        state_columns = [
            extra_count + index for index, name in enumerate(names) if name.endswith("state")
        ]
        if all(row[column] in ("0", "1", "2") for row in rows for column in state_columns):
            return _add_extra_column(names, rows) if extra_count else names
    for names in _MEDIAPIPE_HEADERS:
        if (extra_count := column_count - len(names)) in (0, 1):
            return _add_extra_column(names, rows) if extra_count else names
    return None


def _find_column_names(rows: TextRows) -> tuple[list[str], int]:
    """Return the column names, and the index of the first row after them."""
    column_count = max(map(len, rows), default=0)
    limits.COLUMN_COUNT.check_count(column_count)
    if not column_count:
        raise NoRecordingsError("It is empty.")
    cell_counts = [sum(map(bool, row)) for row in rows]
    text_row_indices = []
    for index, row in enumerate(rows):
        if sum(cell.isdigit() for cell in row) > 40 and _is_range_header(row):
            return _name_range_header(row), index + 1
        if not any(map(is_number, row)):
            if has_point_columns(row):
                return row, index + 1
            text_row_indices.append(index)
        elif 3 * cell_counts[index] > 2 * max(cell_counts) and index > 10:
            break
    widest_index = max(text_row_indices, key=cell_counts.__getitem__, default=None)
    if widest_index is not None and 2 * cell_counts[widest_index] > max(cell_counts):
        return rows[widest_index], widest_index + 1
    start = next((index for index, row in enumerate(rows) if 2 * len(row) > column_count), 0)
    complete_rows = [row for row in rows[start:] if len(row) == column_count]
    if names := infer_known_header(complete_rows, column_count):
        return names, start
    raise NoRecordingsError(
        "It has no header, and is not a MediaPipe or Kinect export. "
        "Add a first row such as take, gesture, wrist_x, wrist_y."
    )


def _add_extra_column(names: list[str], rows: TextRows) -> list[str]:
    """Add a gesture column at either end, or a leading time column."""
    first_cells = [row[0] for row in rows]
    last_cells = [row[-1] for row in rows]
    has_integer_end = "." not in "".join(last_cells)
    if not any(map(is_number, last_cells)) or (has_integer_end and _is_measurement(first_cells)):
        return [*names, "gesture"]
    return ["time" if _is_time_column(first_cells) else "gesture", *names]


def _is_measurement(cells: list[str]) -> bool:
    has_fractions = any(re.fullmatch(r"-?\d*\.\d*[1-9]\d*", cell) for cell in cells)
    return has_fractions and not _is_time_column(cells)


def _is_time_column(cells: list[str]) -> bool:
    try:
        values = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return False
    # Sorted class indices are also non-decreasing, but their steps are 0 or 1.
    steps = [after - before for before, after in pairwise(values)]
    return (
        bool(steps)
        and min(steps) >= 0
        and 2 * sum(step not in (0, 1) for step in steps) > len(steps)
    )


def _is_unit_row(row: list[str], next_row: list[str]) -> bool:
    """Return whether `row` has no numbers, and mostly units above the numbers of `next_row`."""
    unit_flags = [
        bool(_UNIT_PATTERN.fullmatch(cell))
        for cell, value in zip(row, next_row, strict=False)
        if is_number(value) and not is_missing(cell)
    ]
    return 2 * sum(unit_flags) > len(unit_flags) and not any(map(is_number, row))


def _strip_row(row: list[str]) -> list[str]:
    """Strip each cell, and remove trailing empty cells."""
    cells = list(map(str.strip, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_range_header(row: list[str]) -> bool:
    """Return whether the numbers in `row` are 0, 1, 2, ..., as in pandas' default header."""
    numeric_cells = [cell for cell in row if is_number(cell)]
    return numeric_cells == [str(index) for index in range(len(numeric_cells))]


def _name_range_header(row: list[str]) -> list[str]:
    column_count = sum(map(is_number, row))
    names = infer_known_header([], column_count)
    if names and len(names) == column_count and names in _MEDIAPIPE_HEADERS:
        return [names[int(cell)] if is_number(cell) else cell for cell in row]
    raise NoRecordingsError(
        "Its columns are only numbered. Name them, as in gesture, wrist_x, wrist_y."
    )
