"""The interface between the readers of table formats and the table parser."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import pandas as pd

from kinelex.formats import limits
from kinelex.formats.tables.cells import format_cell

HEAD_ROW_COUNT = 100
CHUNK_CELL_COUNT = 2_000_000


class ChunkRequest(NamedTuple):
    """The first row to read, and how a text parser should treat the columns."""

    first_row: int
    column_count: int
    text_columns: list[int]
    decimal_mark: str | None
    partial_lengths: frozenset[int]
    """The cell counts at which a row would end within a point, or between two channels."""


@dataclass(frozen=True)
class TableSource:
    """A table of unparsed cells. `head_rows` are its first rows as text, including any header.

    `read_chunks` yields DataFrames with columns numbered from 0. Their index is the number that
    error messages show after `row_term`.
    """

    name: str
    head_rows: list[list[str]]
    read_chunks: Callable[[ChunkRequest], Iterable[pd.DataFrame]]
    row_term: str = "row"
    has_formula_escapes: bool = True
    is_decimal_comma_likely: bool = False

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[Any]], name: str, first_row_number: int = 1) -> Self:
        def read_chunks(request: ChunkRequest) -> Iterator[pd.DataFrame]:
            rows_per_chunk = CHUNK_CELL_COUNT // request.column_count
            for start in range(request.first_row, len(rows), rows_per_chunk):
                chunk = pd.DataFrame(rows[start : start + rows_per_chunk], dtype=object)
                chunk = chunk.set_axis(chunk.index + start + first_row_number)
                yield chunk.mask(chunk.eq(""))

        head_rows = [list(map(format_cell, row)) for row in rows[:HEAD_ROW_COUNT]]
        return cls(name, head_rows, read_chunks)

    @classmethod
    def from_dataframes(
        cls, read_dataframes: Callable[[], Iterator[pd.DataFrame]], name: str
    ) -> Self:
        """Wrap chunks with named columns. Each call of `read_dataframes` must start again."""
        first_chunk = next(read_dataframes(), pd.DataFrame())
        limits.COLUMN_COUNT.check_count(first_chunk.shape[1])
        labels = (label if isinstance(label, tuple) else (label,) for label in first_chunk.columns)
        header = ["_".join(filter(None, map(format_cell, levels))) for levels in labels]
        data_rows = first_chunk.head(HEAD_ROW_COUNT).astype(object).fillna("").to_numpy()

        def read_chunks(request: ChunkRequest) -> Iterator[pd.DataFrame]:
            row_number = 1
            for chunk in read_dataframes():
                chunk = chunk.set_axis(range(chunk.shape[1]), axis=1)
                chunk.index = pd.RangeIndex(row_number, row_number + len(chunk))
                yield chunk.loc[request.first_row :]
                row_number += len(chunk)

        head_rows = [header, *(list(map(format_cell, row)) for row in data_rows)]
        return cls(name, head_rows, read_chunks, has_formula_escapes=False)


def move_index_to_columns(dataframe: pd.DataFrame) -> pd.DataFrame:
    """Convert a named index or a time index to ordinary columns."""
    index = dataframe.index
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and not index.name:
        dataframe = dataframe.rename_axis("time")
    return dataframe.reset_index(allow_duplicates=True) if any(dataframe.index.names) else dataframe
