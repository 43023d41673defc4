"""Options that override what the readers infer from a file."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

from kinelex.errors import KinelexError, create_unknown_name_error, format_option

TICKS_PER_SECOND = frozendict(
    {"min": 1 / 60, "s": 1.0, "ms": 1e3, "us": 1e6, "100ns": 1e7, "ns": 1e9}
)
TIME_UNITS = (*TICKS_PER_SECOND, "frames")


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `read`.

    `fps` is the frame rate of recordings without timestamps. `track` and `mirrored` configure the
    landmark tracker, which processes every video, and photos if `track` is set.
    """

    gesture_column: str | None = None
    person_column: str | None = None
    take_column: str | None = None
    time_column: str | None = None
    sensor_column: str | None = None
    time_unit: str | None = None
    fps: float | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    faces: bool = False
    signals: bool = False
    keep_constants: bool = False
    case_sensitive: bool = False
    track: str | None = None
    mirrored: bool = False

    def __post_init__(self) -> None:
        if self.time_unit not in (None, *TIME_UNITS):
            raise create_option_value_error("time_unit", self.time_unit, TIME_UNITS)
        if self.decimal not in (None, ".", ","):
            raise KinelexError(
                f"{format_option('decimal')} must be '.' or ',', not {self.decimal!r}.",
                parameter="decimal",
            )
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise KinelexError(
                f"{format_option('fps')} must be a positive number, not {self.fps!r}.",
                parameter="fps",
            )
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError, ValueError:
            examples = ["utf-8", "cp1252", "cp932"]
            raise create_option_value_error("encoding", self.encoding, examples) from None

    @classmethod
    def from_dict(cls, options: dict[str, Any]) -> Self:
        """Build the options from keyword arguments, rejecting unknown names."""
        known_names = [field.name for field in fields(cls)]
        if unknown_names := options.keys() - known_names:
            raise create_unknown_name_error("reading option", min(unknown_names), known_names)
        return cls(**options)


def create_option_value_error(
    parameter: str, value: object, valid_values: Iterable[str]
) -> KinelexError:
    """Return the error for a `value` of the option `parameter` that is not in `valid_values`."""
    return create_unknown_name_error(
        format_option(parameter), value, valid_values, parameter=parameter
    )
