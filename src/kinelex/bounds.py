"""Number types with a range. A model file is refused if one of its settings is outside it."""

from typing import Annotated, NamedTuple


class Bounds(NamedTuple):
    """An inclusive range."""

    minimum: float
    maximum: float


Count = Annotated[int, Bounds(1, 4096)]
Index = Annotated[int, Bounds(0, 1 << 20)]
Positive = Annotated[float, Bounds(1e-6, 1e3)]
NonNegative = Annotated[float, Bounds(0, 1e3)]
Scale = Annotated[float, Bounds(1e-300, 1e15)]  # in the sensor's own unit
