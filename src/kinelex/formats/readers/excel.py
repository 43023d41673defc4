"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy from python_calamine import CalamineWorkbook

from kinelex.errors import KinelexError, format_list, format_option
from kinelex.formats import limits
from kinelex.formats.options import ReadOptions, create_option_value_error
from kinelex.formats.result import NoRecordingsError, ReadResult, wrap_parser_errors
from kinelex.formats.tables.cells import format_cell
from kinelex.formats.tables.source import TableSource
from kinelex.formats.tables.takes import read_table

_COLUMN_PATTERN = re.compile(rb'c r="([A-Z]{1,3})[0-9]')
_ROW_PATTERN = re.compile(rb'c r="[A-Z]{1,3}([0-9]{1,9})"')
_BLOCK_BYTES = 4 << 20


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    results = {}
    last_error = NoRecordingsError("It is empty.")
    for sheet_name, rows in _read_sheets(path, options.sheet):
        try:
            results[sheet_name] = read_table(TableSource.from_rows(rows, str(path)), options)
        except NoRecordingsError as error:
            last_error = error
    if not results:
        raise last_error
    # Prefer sheets of points, because a summary or a participant list also parses as signals.
    candidates = {
        sheet_name: result
        for sheet_name, result in results.items()
        if any(take.kind == "points" for take in result.takes)
    } or results
    if len(candidates) > 1:
        raise KinelexError(
            f"The sheets {format_list(candidates)} contain recordings. "
            f"Select one with {format_option('sheet')}.",
            parameter="sheet",
        )
    [(sheet_name, result)] = candidates.items()
    result.notes.add(f"The sheet {sheet_name} was read (override with {format_option('sheet')}).")
    return result


def read_rows(path: Path, options: ReadOptions) -> Iterator[list[str]]:
    _, rows = next(_read_sheets(path, None), ("", []))
    return (list(map(format_cell, row)) for row in rows)


def _read_sheets(path: Path, requested_name: str | None) -> Iterator[tuple[str, list[list[Any]]]]:
    """Yield the name and rows of each sheet, with vertically merged cells filled in."""
    with wrap_parser_errors("Excel"):
        _check_unpacked_size(path)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        if requested_name is not None and requested_name not in workbook.sheet_names:
            raise create_option_value_error("sheet", requested_name, workbook.sheet_names)
        for name in [requested_name] if requested_name else workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(
                name, load_merged_cells=path.suffix.lower() != ".ods"
            )
            rows = sheet.to_python(skip_empty_area=False)
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
            yield name, rows


def _check_unpacked_size(path: Path) -> None:
    """Limit each sheet's bounding rectangle, which calamine allocates as a dense array."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
        limits.IN_MEMORY_FILE_BYTES.check_count(unpacked_bytes)
        for name in filter(lambda name: "worksheets/" in name, archive.namelist()):
            row_count = 0
            column_labels = {b"A"}
            with archive.open(name) as sheet:
                while block := sheet.read(_BLOCK_BYTES):
                    column_labels.update(_COLUMN_PATTERN.findall(block))
                    row_count = max([row_count, *map(int, set(_ROW_PATTERN.findall(block)))])
            last_label = max(column_labels, key=lambda label: (len(label), label))
            column_count = sum(
                (letter - ord("A") + 1) * 26**exponent
                for exponent, letter in enumerate(reversed(last_label))
            )
            limits.CELL_COUNT.check_count(row_count * column_count)
