"""A table as arrays, which the stages after parsing operate on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from kinelex.arrays import Array
from kinelex.formats.tables.column_names import TAKE_KEY_ROLES
from kinelex.formats.tables.run_length import group_rows


class TextColumn(NamedTuple):
    """A categorical column: row `i` is `categories[codes[i]]`. Code 0 is the empty cell."""

    codes: Array
    categories: list[str]

    def select_rows(self, rows: Array) -> TextColumn:
        return TextColumn(self.codes[rows], self.categories)


@dataclass
class ParsedTable:
    """`frames` has shape (row_count, joint_count, axis_count). Other columns are keyed by role.

    `frames` must be C-contiguous, or `take` would copy all of it for each take.
    """

    frames: Array
    joint_names: list[str]
    line_numbers: Array
    text_columns: dict[str, TextColumn]
    numeric_columns: dict[str, Array]
    row_term: str
    has_dates: bool = False
    key_columns: dict[str, TextColumn] = field(default_factory=dict)
    """By name, the columns without a role that may identify bodies or sensors."""

    @property
    def row_count(self) -> int:
        return len(self.line_numbers)

    @property
    def timestamps(self) -> Array | None:
        """The time column, or else the frame numbers."""
        return self.numeric_columns.get("time", self.numeric_columns.get("frame"))

    def get_codes(self, role: str) -> Array:
        """Return the codes of the column for `role`, or zeros if there is none."""
        return self.text_columns[role].codes if role in self.text_columns else self._empty_codes

    def get_text(self, role: str, row: int) -> str | None:
        if (column := self.text_columns.get(role)) is None:
            return None
        return column.categories[column.codes.item(row)] or None

    def format_location(self, row: int) -> str:
        return f"{self.row_term} {self.line_numbers[row]}"

    def select_rows(self, rows: Array) -> Self:
        return replace(
            self,
            frames=self.frames[rows],
            line_numbers=self.line_numbers[rows],
            text_columns={
                role: column.select_rows(rows) for role, column in self.text_columns.items()
            },
            numeric_columns={role: values[rows] for role, values in self.numeric_columns.items()},
            key_columns={
                name: column.select_rows(rows) for name, column in self.key_columns.items()
            },
        )

    def group_by_take_key(self, *extra_roles: str) -> list[Array]:
        """Return the row indices of each combination of session, person, take and `extra_roles`."""
        return group_rows(*map(self.get_codes, (*TAKE_KEY_ROLES, *extra_roles)))

    def split_at_resets(self, rows: Array) -> list[Array]:
        """Split the indices `rows` wherever their timestamps decrease."""
        if self.timestamps is None or not len(rows):
            return [rows] if len(rows) else []
        return np.split(rows, np.flatnonzero(np.diff(self.timestamps[rows]) < 0) + 1)

    @cached_property
    def _empty_codes(self) -> Array:
        return np.zeros(self.row_count, np.int8)
