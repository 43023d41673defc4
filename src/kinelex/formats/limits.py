"""Input size limits. Each is checked before the memory is allocated."""

from typing import NamedTuple

from kinelex.errors import KinelexError


class Limit(NamedTuple):
    max_count: int
    unit: str

    def check_count(self, count: int) -> None:
        if count > self.max_count:
            raise KinelexError(
                f"{count:,} {self.unit} exceed the limit of {self.max_count:,}. "
                "Use a subset of the data."
            )


STREAMED_FILE_BYTES = Limit(8 << 30, "bytes")
IN_MEMORY_FILE_BYTES = Limit(512 << 20, "bytes")
LINE_LENGTH = Limit(4 << 20, "characters in a line")
ROW_COUNT = Limit(100_000_000, "rows or frames")
JOINT_COUNT = Limit(2_000, "joints or channels")
COLUMN_COUNT = Limit(10_000, "columns")
VALUE_COUNT = Limit(1_000_000_000, "numbers")
CELL_COUNT = Limit(50_000_000, "cells")
NESTING_DEPTH = Limit(16, "levels of nesting")
FILE_COUNT = Limit(1_000_000, "files")


def check_shape(frame_count: int, joint_count: int, axis_count: int = 3) -> None:
    ROW_COUNT.check_count(frame_count)
    JOINT_COUNT.check_count(joint_count)
    VALUE_COUNT.check_count(frame_count * joint_count * axis_count)
