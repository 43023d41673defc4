"""What takes must have in common to be compared."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from kinelex.arrays import Array
from kinelex.bounds import Count
from kinelex.data.skeleton import Skeleton
from kinelex.data.take import Kind, Take
from kinelex.errors import format_count


class SkeletonType(Enum):
    BODY = auto()
    HAND = auto()
    POINTS = auto()  # without bones, such as a cursor or unnamed markers
    SIGNALS = auto()
    PICTURE = auto()


@dataclass(frozen=True)
class Layout:
    """`dims` is the size of the frames' last axis: 1 for signals, and 100 for a picture."""

    kind: Kind
    skeleton: Skeleton
    dims: Count

    @classmethod
    def from_take(cls, take: Take) -> Self:
        return cls(take.kind, take.skeleton, take.frames.shape[2])

    @property
    def skeleton_type(self) -> SkeletonType:
        if self.kind != "points":
            return SkeletonType.PICTURE if self.kind == "picture" else SkeletonType.SIGNALS
        if not self.skeleton.bones:
            return SkeletonType.POINTS
        return SkeletonType.HAND if self.skeleton.is_hand else SkeletonType.BODY

    def __str__(self) -> str:
        if self.kind == "picture":
            return "a picture"
        if self.kind == "signals":
            return format_count(len(self.skeleton), "signal")
        return f"{format_count(len(self.skeleton), 'joint')} in {self.dims}-D"


def is_signal_array(frames: Array) -> bool:
    """Return whether `[..., joint, axis]` holds signals, which have one axis and no geometry."""
    return bool(frames.shape[-1] == 1)
