"""Parses a shape table: a CSV file with one row of keywords for each hand shape."""

import csv
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, NamedTuple
from unicodedata import normalize

import numpy as np

from kinelex.arrays import Array, compute_norm
from kinelex.data.details import normalize_name
from kinelex.errors import KinelexError, add_error_context, create_unknown_name_error, format_list
from kinelex.files import PathLike, open_text
from kinelex.simulate.shapes import keywords
from kinelex.simulate.shapes.keywords import MAX_FLEXION_DEGREES, MIN_FLEXION_DEGREES

BUILT_IN_TABLES = ("jfs", "asl", "interface")
REQUIRED_COLUMNS = ("shape", *keywords.FINGERS, "spread", "thumb", "points", "palm")
MAX_CHARACTER_COUNT = 100_000  # over 1,000 shapes


class Shape(NamedTuple):
    label: str
    flexions: Array  # degrees, of shape (4 fingers, 3 joints)
    abductions: Array  # degrees, of shape (4,)
    thumb_target: keywords.ThumbTarget
    palm_axes: Array  # in camera coordinates at zero wrist angles, of shape (3, 3)
    group: str


def read_shape_table(name: PathLike, encoding: str | None = None) -> list[Shape]:
    """Read the shapes of `name`, which is one of BUILT_IN_TABLES or a path."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111, as Path's raises for an unknown user
    if str(name) in BUILT_IN_TABLES:
        path = Path(__file__).with_name("tables") / f"{name}.csv"
        encoding = None  # the caller's encoding applies only to the caller's files
    elif not (path.suffix or path.is_file()):
        raise create_unknown_name_error("catalogue", str(name), BUILT_IN_TABLES)
    with add_error_context(path), open_text(path, encoding) as file:
        return _parse_shapes(file)


def _parse_shapes(file: IO[str]) -> list[Shape]:
    text = file.read(MAX_CHARACTER_COUNT + 1)
    if len(text) > MAX_CHARACTER_COUNT:
        raise KinelexError(
            f"A shape table has at most {MAX_CHARACTER_COUNT:,} characters. Split it."
        )
    shapes: dict[str, Shape] = {}
    for line_number, row in _parse_rows(text):
        label = normalize_name(row["shape"])
        with add_error_context(f"line {line_number}, shape {label or ''!r}"):
            if label is None or label in shapes:
                raise KinelexError("Give each shape a unique, non-empty name.")
            shapes[label] = _parse_shape(label, row)
    if not shapes:
        raise KinelexError("The table has no shapes. Add a row for each below the header.")
    return list(shapes.values())


def _parse_rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield (line number, row). Lines are parsed separately, so an unclosed quote affects one."""
    lines = text.splitlines()
    header_index = next((index for index, line in enumerate(lines) if _is_header(line)), 0)
    lines[:header_index] = [""] * header_index  # skips a title, but keeps the line numbers
    delimiter = max(",;\t|", key=next(filter(str.strip, lines), "").count)
    records = (
        next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines
    )
    rows = ((number, cells) for number, cells in enumerate(records, 1) if "".join(cells).strip())
    header = [_normalize_cell(cell) for cell in next(rows, (0, []))[1]]
    if invalid_columns := [column for column in REQUIRED_COLUMNS if header.count(column) != 1]:
        raise KinelexError(
            f"The header must name each of these once: {format_list(invalid_columns, 9)}."
        )
    for line_number, cells in rows:
        if "".join(cells[len(header) :]).strip():
            raise KinelexError(
                f"line {line_number} has more cells than the header. Remove the extra ones."
            )
        yield line_number, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _is_header(line: str) -> bool:
    match_count = sum(column in line.casefold() for column in REQUIRED_COLUMNS)
    return 2 * match_count > len(REQUIRED_COLUMNS) + 2


def _parse_shape(label: str, row: dict[str, str]) -> Shape:
    cells = {column: _normalize_cell(cell) for column, cell in row.items()}
    if empty_columns := [column for column in REQUIRED_COLUMNS if not cells[column]]:
        raise KinelexError(f"Fill in {format_list(empty_columns, 9)}.")
    palm_axes = _parse_palm_axes(cells["points"], cells["palm"])
    group = cells.get("group") or keywords.GROUPS[int(np.digitize(palm_axes[1, 1], (-0.6, 0.6)))]
    if group not in keywords.GROUPS:
        raise create_unknown_name_error("group", group, keywords.GROUPS)
    return Shape(
        label,
        np.array([_parse_flexions(finger, cells[finger]) for finger in keywords.FINGERS]),
        np.array(_look_up_keyword("spread", cells["spread"], keywords.ABDUCTIONS), float),
        _look_up_keyword("thumb position", cells["thumb"], keywords.THUMB_TARGETS),
        palm_axes,
        group,
    )


def _parse_flexions(finger: str, cell: str) -> Array:
    try:
        flexions = np.array(cell.split(), float)
    except ValueError:
        return np.array(_look_up_keyword(f"{finger} finger curl", cell, keywords.FLEXIONS), float)
    if (
        len(flexions) != 3
        or not ((flexions >= MIN_FLEXION_DEGREES) & (flexions <= MAX_FLEXION_DEGREES)).all()
    ):
        limits = zip(MIN_FLEXION_DEGREES, MAX_FLEXION_DEGREES, strict=True)
        raise KinelexError(
            f"The {finger} finger cannot bend {cell!r}. Give a keyword, or three angles in "
            f"degrees: {format_list(f'{minimum} to {maximum}' for minimum, maximum in limits)}."
        )
    return flexions


def _parse_palm_axes(points_cell: str, palm_cell: str) -> Array:
    longitudinal = _parse_direction(points_cell)
    lateral = np.cross(longitudinal, _parse_direction(palm_cell))
    if compute_norm(lateral) < 0.3:
        raise KinelexError(
            f"A hand that points {points_cell!r} cannot have its palm {palm_cell!r}. "
            "Change one of them."
        )
    lateral /= compute_norm(lateral)
    return np.column_stack([lateral, longitudinal, np.cross(lateral, longitudinal)])


def _parse_direction(cell: str) -> Array:
    """Normalize the sum of the keywords' vectors: `up left` is diagonal, `up up left` steeper."""
    vectors = [_look_up_keyword("direction", word, keywords.DIRECTIONS) for word in cell.split()]
    total: Array = np.sum(vectors, 0)
    if not total.any():
        raise KinelexError(f"The directions {cell!r} cancel out. Remove one.")
    return np.asarray(total / compute_norm(total))


def _look_up_keyword[Value](category: str, keyword: str, values: Mapping[str, Value]) -> Value:
    if keyword not in values:
        raise create_unknown_name_error(category, keyword, values)
    return values[keyword]


def _normalize_cell(cell: str) -> str:
    return " ".join(normalize("NFKC", cell).casefold().split()).rstrip(".")
