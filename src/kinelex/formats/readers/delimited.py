"""CSV, TSV and other delimited text, parsed in blocks on a thread pool."""

import csv
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from kinelex.arrays import Array
from kinelex.errors import KinelexError, add_error_context
from kinelex.files import EncodingError, open_text
from kinelex.formats import limits
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import ReadResult, create_invalid_file_error
from kinelex.formats.tables.cells import MISSING_VALUES, is_number
from kinelex.formats.tables.run_length import find_run_starts
from kinelex.formats.tables.source import HEAD_ROW_COUNT, ChunkRequest, TableSource
from kinelex.formats.tables.takes import check_has_recordings, read_table
from kinelex.formats.tables.truncation import find_truncated_row

_BLOCK_CHARACTER_COUNT = 4 << 20
_MAX_LINES_PER_CELL = 1000
_MAX_WORKER_COUNT = 4


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    try:
        with open_text(path, options.encoding) as file:
            result = read_table(_create_source(file, str(path)), options)
    except EncodingError:
        # Raises NoRecordingsError for a text file of notes, so that a directory reader skips it.
        with open_text(path, options.encoding, errors="replace") as file:
            check_has_recordings(_create_source(file, str(path)))
        raise
    _apply_class_names(result, path, options)
    return result


def read_rows(path: Path, options: ReadOptions) -> Iterator[list[str]]:
    with open_text(path, options.encoding, errors="replace") as file:
        yield from _iterate_rows(file, _detect_separator(file))


def get_class_names_path(path: Path) -> Path:
    """Return the file in which a common MediaPipe training script names its class indices."""
    return path.with_name(f"{path.stem.partition('_')[0]}_classifier_label.csv")


def _create_source(file: TextIO, name: str) -> TableSource:
    separator = _detect_separator(file)
    head_rows = list(islice(_iterate_rows(file, separator), HEAD_ROW_COUNT))
    # The extra column receives the surplus of any row that has too many cells.
    column_count = max(map(len, head_rows), default=0) + 1
    read_chunks = partial(_read_chunks, file, separator, column_count)
    return TableSource(
        name, head_rows, read_chunks, row_term="line", is_decimal_comma_likely=separator == ";"
    )


def _read_line(file: TextIO) -> str:
    line = file.readline(limits.LINE_LENGTH.max_count + 1)
    limits.LINE_LENGTH.check_count(len(line))
    return line


def _iterate_lines(file: TextIO) -> Iterator[str]:
    file.seek(0)
    return iter(partial(_read_line, file), "")


def _iterate_rows(file: TextIO, separator: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(_iterate_lines(file), delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise create_invalid_file_error("CSV", str(error)) from None


def _detect_separator(file: TextIO) -> str:
    """Return the separator that yields the most numbers in the first lines, then the most cells."""
    lines = [line[:300] for line in islice(_iterate_lines(file), 40)]
    candidates = [separator for separator in ",\t;| " if any(separator in line for line in lines)]
    if len(candidates) < 2:
        return "".join(candidates) or ","

    def score_separator(separator: str) -> tuple[int, int]:
        cells = [*line.split(separator) for line in lines if separator in line]
        return sum(is_number(cell.strip(' "\r\n')) for cell in cells), len(cells)

    # A comma may be a decimal mark, so an unambiguous separator on most lines takes precedence.
    nonempty_count = sum(bool(line.strip()) for line in lines)
    unambiguous_candidates = [
        separator
        for separator in "\t;|"
        if 2 * sum(separator in line for line in lines) > nonempty_count
        and score_separator(separator)[0]
    ]
    return max(unambiguous_candidates or candidates, key=score_separator)


def _read_chunks(
    file: TextIO, separator: str, column_count: int, request: ChunkRequest
) -> Iterator[pd.DataFrame]:
    file.seek(0)
    for _ in islice(_iterate_rows(file, separator), request.first_row):
        pass
    missing_values: Any = MISSING_VALUES  # pandas sets up one list faster than one per column
    if request.text_columns:
        missing_values = {
            column: [""] if column in request.text_columns else MISSING_VALUES
            for column in range(column_count)
        }
    read_csv: Any = partial(
        pd.read_csv,
        sep=separator,
        decimal=request.decimal_mark or ".",
        names=range(column_count),
        index_col=False,
        dtype=dict.fromkeys(request.text_columns, object) or None,  # an empty dict is slower
        keep_default_na=False,
        na_values=missing_values,
        skip_blank_lines=False,
        low_memory=False,
    )

    def parse_block(block: bytes) -> tuple[pd.DataFrame, int | None]:
        # `skipinitialspace` slows the parser, so it is enabled only where it can have an effect.
        chunk: pd.DataFrame = read_csv(BytesIO(block), skipinitialspace=b" " in block)
        truncated_row = find_truncated_row(block, chunk, separator, request)
        for column in request.text_columns:
            chunk[column] = _encode_categorical(chunk[column].to_numpy())
        return chunk, truncated_row

    line_number = request.first_row + 1
    try:
        for chunk, truncated_row in _map_in_threads(parse_block, _read_blocks(file)):
            if truncated_row is not None:
                raise KinelexError(
                    f"line {line_number + truncated_row} is incomplete, and was probably "
                    "truncated. Complete it or delete it."
                )
            yield chunk.set_axis(pd.RangeIndex(line_number, line_number + len(chunk)))
            line_number += len(chunk)
    except (pd.errors.ParserError, OverflowError) as error:
        # pandas reports the position only in its message: lines count from 1, and rows from 0.
        if match := re.search(r"(line|row) (\d+)", str(error)):
            line_number += int(match[2]) - (match[1] == "line")
            raise KinelexError(
                f"line {line_number} has more cells than the header, or an unclosed quote. "
                "Correct it."
            ) from None
        raise create_invalid_file_error("CSV", str(error)) from None


def _encode_categorical(texts: Array) -> Any:
    """Hash only the first cell of each run, because every row of a take repeats the same text."""
    run_starts = find_run_starts(texts)
    run_lengths = np.diff(run_starts, append=len(texts))
    return pd.Categorical(texts[run_starts]).repeat(run_lengths)


def _read_blocks(file: TextIO) -> Iterator[bytes]:
    """Yield blocks that end at a line break outside quotes."""
    while text := file.read(_BLOCK_CHARACTER_COUNT):
        parts = [text, _read_line(file)]
        quote_count = sum(part.count('"') for part in parts if '"' in part)
        while quote_count % 2 and parts[-1] and len(parts) < _MAX_LINES_PER_CELL:
            parts.append(_read_line(file))
            quote_count += parts[-1].count('"')
        yield "".join(parts).encode()


def _map_in_threads[Result](
    parse_block: Callable[[bytes], Result], blocks: Iterator[bytes]
) -> Iterator[Result]:
    """Yield results in order, with bounded read-ahead to limit memory use."""
    worker_count = min(os.cpu_count() or 1, _MAX_WORKER_COUNT)
    with ThreadPoolExecutor(worker_count) as pool:
        yield from pool.map(parse_block, blocks, buffersize=worker_count + 1)


def _apply_class_names(result: ReadResult, path: Path, options: ReadOptions) -> None:
    names_path = get_class_names_path(path)
    if not names_path.is_file():
        return
    with add_error_context(names_path.name), open_text(names_path, options.encoding) as file:
        class_names = {str(index): line.strip() for index, line in enumerate(file)}
    result.takes = [
        take.replace(label=class_names.get(take.label or "", take.label)) for take in result.takes
    ]
    result.notes.add(f"The class names were read from {names_path.name}.")
