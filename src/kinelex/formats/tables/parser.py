"""Parses the chunks of a table into arrays, and reports the location of invalid cells."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from kinelex.arrays import Array
from kinelex.data.details import normalize_name
from kinelex.errors import KinelexError
from kinelex.formats import limits
from kinelex.formats.tables.cells import format_cell, parse_number, unescape_formula
from kinelex.formats.tables.column_names import NUMERIC_ROLES, TIME_ROLES
from kinelex.formats.tables.header import Header
from kinelex.formats.tables.parsed_table import ParsedTable, TextColumn
from kinelex.formats.tables.schema import TableSchema
from kinelex.formats.tables.source import HEAD_ROW_COUNT, ChunkRequest, TableSource

_TRACKING_STATES = frozendict(nottracked=0, false=0, inferred=1, true=1, tracked=2)

# "frames", "visibility", "line_numbers", a role, or the index of a key column.
type ArrayKey = str | int


def parse_table(
    source: TableSource, header: Header, schema: TableSchema, decimal_mark: str | None
) -> ParsedTable:
    text_role_columns = {
        role: column for role, column in schema.role_columns.items() if role not in NUMERIC_ROLES
    }
    request = ChunkRequest(
        first_row=header.first_data_row,
        column_count=len(schema.column_names),
        text_columns=sorted({*text_role_columns.values(), *schema.key_columns}),
        decimal_mark=decimal_mark,
        partial_lengths=_list_partial_lengths(schema),
    )
    parser = _ChunkParser(source, header, schema, decimal_mark)
    chunk_arrays: dict[ArrayKey, list[Array]] = defaultdict(list)
    row_count = 0
    for chunk in source.read_chunks(request):
        row_count += len(chunk)
        limits.check_shape(row_count, len(schema.value_columns), len(schema.value_columns[0]))
        for key, array in parser.parse_chunk(chunk).items():
            chunk_arrays[key].append(array)
    if not chunk_arrays:
        return ParsedTable(np.empty((0, 1, 1)), [], np.empty(0), {}, {}, source.row_term)
    # `pop` frees each column's chunks as soon as they are concatenated.
    arrays = {key: _concatenate_contiguous(chunk_arrays.pop(key)) for key in list(chunk_arrays)}
    _mask_untracked_joints(arrays["frames"], arrays["visibility"], schema)

    def build_text_column(key: ArrayKey) -> TextColumn:
        return TextColumn(arrays[key], list(parser.category_codes[key]))

    return ParsedTable(
        frames=arrays["frames"],
        joint_names=schema.joint_names,
        line_numbers=arrays["line_numbers"],
        text_columns={role: build_text_column(role) for role in text_role_columns},
        numeric_columns={
            role: arrays[role]
            for role in NUMERIC_ROLES
            if role in arrays and not np.isnan(arrays[role]).all()
        },
        row_term=source.row_term,
        has_dates=parser.has_dates,
        key_columns={
            schema.column_names[column]: build_text_column(column) for column in schema.key_columns
        },
    )


def _list_partial_lengths(schema: TableSchema) -> frozenset[int]:
    vectors = schema.value_columns if schema.has_points else [[*chain(*schema.value_columns)]]
    return frozenset({*range(min(vector) + 1, max(vector) + 1) for vector in vectors})


def _concatenate_contiguous(arrays: list[Array]) -> Array:
    """Concatenate into a C-contiguous array. The last chunk has the widest dtype."""
    shape = (sum(map(len, arrays)), *arrays[0].shape[1:])
    return np.concatenate(arrays, out=np.empty(shape, arrays[-1].dtype))


def _mask_untracked_joints(frames: Array, visibility: Array, schema: TableSchema) -> None:
    """Set joints to NaN in place where `visibility` is below their threshold."""
    joint_columns = schema.visibility_columns.items()
    for values, (joint_index, (_, threshold)) in zip(visibility.T, joint_columns, strict=True):
        is_untracked = values < threshold
        if threshold >= 0.5:  # MediaPipe leaves the visibility of hands and faces at exactly 0
            is_untracked &= (values != 0) | ~frames[:, joint_index].any(1)
        frames[is_untracked, joint_index] = np.nan


def _parse_seconds(texts: pd.Series[str], first_text: str) -> Array:
    """Parse dates, or durations such as 01:02.5, in the format of `first_text`. NaN if invalid."""
    texts = texts.str.replace(r"(?<=:\d\d),", ".", regex=True)
    if re.fullmatch(r"(\d+ days )?[\d:.,]+", first_text):
        durations = texts.str.replace(r"^(\d+:[\d.]+)$", r"0:\1", regex=True)  # adds the hours
        return pd.to_timedelta(durations, errors="coerce").dt.total_seconds().to_numpy(float)
    date_format = "ISO8601" if first_text[4:5] == "-" else "mixed"
    dates = pd.to_datetime(texts, format=date_format, utc=True, errors="coerce").dt.tz_localize(
        None
    )
    return np.where(dates.isna(), np.nan, dates.to_numpy("datetime64[us]").view(np.int64) / 1e6)


class _ChunkParser:
    """Keeps category codes consistent across the chunks of one table."""

    def __init__(
        self, source: TableSource, header: Header, schema: TableSchema, decimal_mark: str | None
    ) -> None:
        self._source = source
        self._header = header
        self._schema = schema
        self._decimal_mark = decimal_mark
        self.category_codes: dict[ArrayKey, dict[str, int]] = defaultdict(lambda: {"": 0})
        self.has_dates = False

    def parse_chunk(self, chunk: pd.DataFrame) -> dict[ArrayKey, Array]:
        """Return one array per key, without the empty rows of `chunk`."""
        schema = self._schema
        self._check_extra_cells(chunk)
        chunk = self._select_data_rows(chunk)
        values = self._parse_matrix(chunk, [*columns for columns in schema.value_columns])
        visibility_columns = [column for column, _ in schema.visibility_columns.values()]
        arrays: dict[ArrayKey, Array] = {
            "frames": values.reshape(len(chunk), *np.shape(schema.value_columns)),
            "visibility": self._parse_matrix(chunk, visibility_columns, _TRACKING_STATES),
            "line_numbers": chunk.index.to_numpy(np.int32),
        }
        has_content = ~np.isnan(values).all(1)
        for role, column in schema.role_columns.items():
            if role in NUMERIC_ROLES:
                parse_column = self._parse_times if role == "time" else self._parse_numbers
                arrays[role] = parse_column(chunk[column])
                has_content |= ~np.isnan(arrays[role])
            else:
                arrays[role] = self._encode_texts(chunk[column], self.category_codes[role])
        for column in schema.key_columns:
            arrays[column] = self._encode_texts(chunk[column], self.category_codes[column])
        if not has_content.all() and not schema.role_columns.keys() & TIME_ROLES:
            text_roles = [role for role in schema.role_columns if role not in NUMERIC_ROLES]
            has_content |= np.any([arrays[role] > 0 for role in text_roles], 0)
        if has_content.all():
            return arrays
        return {key: array[has_content] for key, array in arrays.items()}

    def _check_extra_cells(self, chunk: pd.DataFrame) -> None:
        for column in chunk.columns[len(self._schema.column_names) :]:
            for line_number, cell in chunk[column].dropna().items():
                if format_cell(cell).strip():
                    raise KinelexError(
                        f"{self._source.row_term} {line_number} has more cells than the header. "
                        "Name every column, and quote text that contains a separator."
                    )

    def _select_data_rows(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """Pad `chunk` to the header's width, and drop the repeated headers of joined files."""
        column_count = len(self._schema.column_names)
        if chunk.shape[1] < column_count:
            chunk = chunk.reindex(columns=range(column_count))
        column = self._schema.value_columns[0][0]
        if chunk[column].dtype.kind in "fiu":
            return chunk
        header_cells = filter(None, (self._header.names[column], self._header.unit_cells[column]))
        return chunk[~chunk[column].isin(list(header_cells))]

    def _parse_matrix(
        self, chunk: pd.DataFrame, columns: list[int], keywords: Mapping[str, int] | None = None
    ) -> Array:
        """Return float32 values of shape (len(chunk), len(columns))."""
        if not columns:
            return np.empty((len(chunk), 0), np.float32)
        matrix = chunk.take(columns, axis=1)
        for column, dtype in zip(columns, matrix.dtypes, strict=True):
            if dtype.kind not in "fiu":
                matrix[column] = self._parse_numbers(matrix[column], keywords)
        with np.errstate(over="ignore"):
            return matrix.to_numpy(np.float32)

    def _parse_numbers(
        self, column: pd.Series[Any], keywords: Mapping[str, int] | None = None
    ) -> Array:
        """Parse `column` as floats. `keywords` gives the values of non-numeric cells."""
        if column.dtype.kind in "fiu" or (self._decimal_mark != "," and column.dtype.kind == "O"):
            try:
                return column.to_numpy(float)
            except TypeError, ValueError, OverflowError:
                pass
        codes, unique_cells = pd.factorize(column.astype(object))
        values = np.full(len(unique_cells) + 1, np.nan)  # a missing cell has code -1
        for code, cell in enumerate(unique_cells):
            value = (
                keywords.get(str(cell).casefold().replace("_", "").strip()) if keywords else None
            )
            try:
                values[code] = parse_number(cell, self._decimal_mark) if value is None else value
            except ValueError as error:
                row = int(np.argmax(codes == code))
                raise self._create_cell_error(column, row, str(error)) from None
        return values[codes]

    def _parse_times(self, column: pd.Series[Any]) -> Array:
        """Return numbers unchanged, and dates or times of day in seconds."""
        first_text = str(next(iter(column.head(HEAD_ROW_COUNT).dropna()), ""))
        if column.dtype.kind not in "mM" and ":" not in first_text:
            return self._parse_numbers(column)
        self.has_dates = True
        seconds = _parse_seconds(column.astype(str).str.strip(), first_text.strip())
        if (is_invalid := np.isnan(seconds) & column.notna().to_numpy()).any():
            row = int(is_invalid.argmax())
            reason = f"{str(column.iloc[row])[:40]!r} is not a time. Correct it."
            raise self._create_cell_error(column, row, reason)
        return seconds

    def _encode_texts(self, column: pd.Series[Any], category_codes: dict[str, int]) -> Array:
        """Return the codes of `column`, adding new categories to `category_codes`."""
        chunk_codes, unique_cells = column.array.factorize()
        texts = [
            normalize_name(format_cell(cell).rstrip("\0")) or "" for cell in unique_cells.tolist()
        ]
        if self._source.has_formula_escapes:
            texts = list(map(unescape_formula, texts))
        table_codes = [category_codes.setdefault(text, len(category_codes)) for text in texts]
        dtype = np.min_scalar_type(len(category_codes))
        codes: Array = np.array([*table_codes, 0], dtype).take(chunk_codes)
        return codes

    def _create_cell_error(self, column: pd.Series[Any], row: int, reason: str) -> KinelexError:
        name = self._schema.column_names[int(str(column.name))]
        return KinelexError(
            f"{self._source.row_term} {column.index[row]}, column {name!r}: {reason}"
        )
