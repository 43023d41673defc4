"""Parquet tables, in wide or long format."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
lazy from pyarrow.parquet import ParquetFile

from kinelex.formats import limits
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import ReadResult, wrap_parser_errors
from kinelex.formats.tables.source import CHUNK_CELL_COUNT, TableSource, move_index_to_columns
from kinelex.formats.tables.takes import read_table


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    return read_table(TableSource.from_dataframes(partial(_read_chunks, path), str(path)), options)


def _read_chunks(path: Path) -> Iterator[pd.DataFrame]:
    with wrap_parser_errors("Parquet"), ParquetFile(path) as file:
        row_count = file.metadata.num_rows
        column_count = file.metadata.num_columns
        limits.ROW_COUNT.check_count(row_count)
        limits.COLUMN_COUNT.check_count(column_count)
        limits.VALUE_COUNT.check_count(row_count * column_count)
        for batch in file.iter_batches(CHUNK_CELL_COUNT // max(column_count, 1)):
            yield move_index_to_columns(batch.to_pandas())
