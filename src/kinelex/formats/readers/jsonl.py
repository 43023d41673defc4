"""JSON Lines and JSON arrays, with one object per row."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

from kinelex.errors import KinelexError
from kinelex.files import open_text
from kinelex.formats import limits
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import NoRecordingsError, ReadResult
from kinelex.formats.tables.source import TableSource
from kinelex.formats.tables.takes import read_table


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    with open_text(path, options.encoding) as file:
        text = file.read()
    if text.lstrip().startswith("[") or (path.suffix.casefold() == ".json" and "}\n{" not in text):
        objects = parse_json(text)
    else:
        objects = [
            parse_json(line, line_number)
            for line_number, line in enumerate(text.split("\n"), 1)
            if line.strip()
        ]
    if not isinstance(objects, list) or not all(isinstance(row, dict) for row in objects):
        raise NoRecordingsError("It is not a list of JSON objects, one per frame.")
    records = [_flatten_value(row, "", 1) for row in _expand_strokes(objects)]
    header = list(dict.fromkeys(chain.from_iterable(records)))
    limits.COLUMN_COUNT.check_count(len(header))
    limits.CELL_COUNT.check_count(len(header) * len(records))
    rows: list[list[Any]] = [header, *(list(map(record.get, header)) for record in records)]
    return read_table(TableSource.from_rows(rows, str(path), first_row_number=0), options)


def parse_json(text: str, first_line_number: int = 1) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line_number = first_line_number + getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "too long or too deeply nested")
        raise KinelexError(
            f"line {line_number} is not valid JSON ({cause}). Correct or delete it."
        ) from None


def _expand_strokes(objects: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Expand point lists of varying length to one row per point. A joint list has fixed length."""
    for name in objects[0] if objects else ():
        if not all(_is_point_list(row.get(name)) for row in objects):
            continue
        if len({len(row[name]) for row in objects}) > 1:
            return [
                {"take": take_number}
                | {key: value for key, value in row.items() if key != name}
                | (point if isinstance(point, dict) else {"point": point})
                for take_number, row in enumerate(objects, 1)
                for point in row[name]
            ]
    return objects


def _is_point_list(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 4 and isinstance(value[0], list | dict)


def _flatten_value(value: dict[str, Any] | list[Any], prefix: str, depth: int) -> dict[str, Any]:
    """Flatten both `{"wrist": {"x": 1, "y": 2}}` and `{"wrist": [1, 2]}` to wrist_x and wrist_y."""
    limits.NESTING_DEPTH.check_count(depth)
    if isinstance(value, list):
        is_point = len(value) in (2, 3) and not isinstance(value[0], list | dict)
        value = dict(zip("xyz" if is_point else map(str, range(len(value))), value, strict=False))
    cells: dict[str, Any] = {}
    for key, item in value.items():
        if isinstance(item, (list, dict)):
            cells |= _flatten_value(item, f"{prefix}{key}_", depth + 1)
        elif item is not None:
            cells[prefix + key] = item
    return cells
