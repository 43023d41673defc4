"""One recording: a motion, a held pose, a picture of a hand, or a stream with labelled events."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Literal, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from kinelex.arrays import Array
from kinelex.data.details import (
    DETAIL_NAMES,
    Details,
    Event,
    copy_numbers,
    freeze_array,
    validate_details,
)
from kinelex.data.skeleton import Skeleton
from kinelex.errors import KinelexError
lazy from kinelex.data.picture import PictureSource, extract_hand_picture

Kind = Literal["points", "signals", "picture"]

SIMULATED = "simulated"
MAX_MAGNITUDE = 1e15  # its square still fits a float32
_PICTURE_SKELETON = Skeleton(["picture"])
_DEFAULT_DETAILS = frozendict.fromkeys(DETAIL_NAMES)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Take:
    """Positions over time, as `frames[frame, joint, axis]` with two or three axes.

    NaN or a mask means "not tracked", as does a frame of zeros in a skeleton of several joints.
    `times` are in seconds; without them, the frame rate is `fps`. `hand` is "left" or
    "right" where known, and `angles` are the wrist's roll, pitch and yaw in degrees. `source` and
    `name` identify the file and the take in messages. `origin` is "simulated", or
    the tracker that produced the take, where known.
    """

    frames: Array
    skeleton: Skeleton
    kind: Kind
    label: str | None
    person: str | None
    fps: float
    times: Array
    hand: str | None
    angles: tuple[float, ...] | None
    events: tuple[Event, ...]
    source: str | None
    name: str | None
    origin: str | None
    hidden_channels: Mapping[str, Array] = frozendict()
    """Signals that are not in `frames`, by name. A model that was trained on one still gets it."""
    is_labeled_by_file_name: bool = False

    def __init__(
        self, frames: ArrayLike, skeleton: Skeleton | Sequence[str], **details: Unpack[Details]
    ) -> None:
        skeleton = Skeleton.from_names(skeleton)
        points = copy_numbers(frames, "frames", np.float32)
        joint_count = len(skeleton)
        if points.ndim == 2:
            points = points[:, None] if joint_count == 1 else points[None]
        if points.shape[1:] not in ((joint_count, 2), (joint_count, 3)):
            raise KinelexError(
                f"Frames must be [frames, {joint_count} joints, 2 or 3], not {points.shape}.",
                parameter="frames",
            )
        if joint_count > 1 and np.count_nonzero(np.abs(points[:, -1, 0]) > 0) < len(points):
            points[~(np.abs(points) > 0).any((1, 2))] = np.nan
        self._initialize_fields(_require_tracked_joint(points), skeleton, "points", details)

    @classmethod
    def from_signals(
        cls,
        values: ArrayLike,
        channels: Skeleton | Sequence[str] | None = None,
        **details: Unpack[Details],
    ) -> Self:
        """Create a take of `values[frame, channel]` that are not positions, as from a glove."""
        signals = copy_numbers(values, "signals", np.float32)
        signals = signals[:, None] if signals.ndim == 1 else signals
        if signals.ndim != 2 or (channels is not None and len(channels) != signals.shape[1]):
            raise KinelexError(
                f"Signals must be [frames, channels] with one name each, not {signals.shape}.",
                parameter="values",
            )
        names = [f"channel_{i}" for i in range(signals.shape[1])] if channels is None else channels
        return cls._create_unchecked(
            _require_tracked_joint(signals[..., None]),
            Skeleton.from_names(names),
            "signals",
            details,
        )

    @classmethod
    def from_picture(
        cls,
        picture: PictureSource,
        mask: PictureSource | None = None,
        **details: Unpack[Details],
    ) -> Self:
        """Create a take of a hand's picture, given as a path, a Pillow image or an array.

        The hand is what `mask` marks, or else what the alpha channel keeps, or else what stands
        out from a plain background. Only the cropped grey hand is kept, as `picture`.
        """
        return cls._create_unchecked(
            extract_hand_picture(picture, mask)[None], _PICTURE_SKELETON, "picture", details
        )

    @classmethod
    def from_finished_picture(cls, picture: Array, **details: Unpack[Details]) -> Self:
        """Create a take of bytes that are already in the form of `picture`, without copying."""
        return cls._create_unchecked(picture[None], _PICTURE_SKELETON, "picture", details)

    @property
    def picture(self) -> Array | None:
        """The hand as 100×100 bytes with a background of 0, if this take is a picture."""
        return self.frames[0] if self.kind == "picture" else None

    @property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0])

    @cached_property
    def tracked(self) -> Array:
        """`[frame, joint]`: whether the joint is tracked."""
        return freeze_array(~np.isnan(self.frames[..., 0]))

    @property
    def location(self) -> str:
        """The file and name of this take, for messages."""
        is_whole_file = self.name == PurePath(self.source or "").stem
        parts = [self.source, self.name and not is_whole_file and f"take {self.name}"]
        return (
            ", ".join(part for part in parts if part) or f"a take of {self.label or 'no gesture'}"
        )

    def replace(
        self,
        frames: Array | None = None,
        skeleton: Skeleton | None = None,
        **changes: Unpack[Details],
    ) -> Self:
        """Return a copy with some details changed: `take.replace(label="wave")`."""
        if "times" in changes:
            changes = {"fps": self.fps, **changes}
        take = object.__new__(type(self))
        vars(take).update(vars(self))
        if "label" in changes:
            vars(take).pop("is_labeled_by_file_name", None)
        if frames is None:
            frames = self.frames
        else:
            frames = copy_numbers(frames, "frames", self.frames.dtype.type)
            frames = freeze_array(
                frames if self.kind == "picture" else _mark_untracked_joints(frames)
            )
            vars(take).pop("hidden_channels", None)
            timing: Details = {} if "fps" in changes else {"fps": self.fps, "times": self.times}
            changes = {"events": self.events, **timing, **changes}
        vars(take).update(validate_details(changes, len(frames)))
        vars(take).update(frames=frames, skeleton=skeleton or self.skeleton)
        vars(take).pop("tracked", None)
        return take

    def cut(self, start: int, end: int, **changes: Unpack[Details]) -> Self:
        """Return the frames from `start` up to but not including `end`, without events."""
        times = self.times[start:end]
        if len(times) > 1 and times[0] == times[-1]:  # a sensor may give a few frames one timestamp
            times = times[0] + np.arange(len(times)) / self.fps
        details: Details = {"times": times, "events": (), **changes}
        take = self.replace(_require_tracked_joint(self.frames[start:end].copy()), **details)
        if self.hidden_channels:
            channels = {name: values[start:end] for name, values in self.hidden_channels.items()}
            vars(take)["hidden_channels"] = channels
        return take

    def label_by_file_name(self, path: str | PurePath) -> Self:
        """Return a copy labelled with the stem of `path`, for a file that names no gesture."""
        take = self.replace(label=PurePath(path).stem)
        vars(take)["is_labeled_by_file_name"] = True
        return take

    def hide_channels(self, names: Collection[str]) -> Self:
        """Return a copy in which the signals called `names` have moved to `hidden_channels`."""
        indices = {name: index for index, name in enumerate(self.skeleton.joints)}
        hidden = {name: self.frames[:, indices.pop(name)] for name in names if name in indices}
        if not hidden or not indices or self.kind != "signals":
            return self
        take = self.replace(
            self.frames[:, list(indices.values())], Skeleton.from_names(list(indices))
        )
        vars(take)["hidden_channels"] = {**self.hidden_channels, **hidden}
        return take

    def restore_channels(self) -> Self:
        """Return a copy with `hidden_channels` appended to the frames."""
        hidden = [values[:, None] for values in self.hidden_channels.values()]
        skeleton = Skeleton.from_names([*self.skeleton.joints, *self.hidden_channels])
        return self.replace(np.hstack([self.frames, *hidden]), skeleton)

    def __repr__(self) -> str:
        size = "picture" if self.kind == "picture" else "×".join(map(str, self.frames.shape))
        return f"Take({size}, label={self.label!r}, person={self.person!r})"

    @classmethod
    def _create_unchecked(
        cls, frames: Array, skeleton: Skeleton, kind: Kind, details: Details
    ) -> Self:
        take = cls.__new__(cls)
        take._initialize_fields(frames, skeleton, kind, details)
        return take

    def _initialize_fields(
        self, frames: Array, skeleton: Skeleton, kind: Kind, details: Details
    ) -> None:
        values = validate_details({"events": (), "times": None, **details}, len(frames))
        vars(self).update(
            _DEFAULT_DETAILS, **values, frames=freeze_array(frames), skeleton=skeleton, kind=kind
        )


def collect_labels(takes: Iterable[Take]) -> set[str]:
    """Return the labels of `takes` and of their events."""
    labels = {*(take.label, *(event.label for event in take.events)) for take in takes}
    return set(filter(None, labels))


def validate_takes(takes: Iterable[Take] | Take) -> list[Take]:
    """Return `takes` as a list. A single take counts as a list of one."""
    items = list(takes) if isinstance(takes, Iterable) and not isinstance(takes, str) else [takes]
    for item in items:
        if not isinstance(item, Take):
            raise KinelexError(
                f"Expected takes, not {type(item).__name__}. Make them with kx.read or kx.Take.",
                parameter="takes",
            )
    return items


def cut_gestures(take: Take) -> Iterator[Take]:
    """Yield `take` if it has a label, or each event of a stream in which a joint is tracked."""
    if take.label and not take.events:
        yield take
    for number, (label, start, end) in enumerate(take.events, 1):
        if take.tracked[start:end].any():
            yield take.cut(start, end, label=label, name=f"{take.name or 'stream'}.{number}")


def _require_tracked_joint(frames: Array) -> Array:
    if np.isnan(_mark_untracked_joints(frames)[..., 0]).all():
        raise KinelexError("No joint is tracked in any frame. Record the take again.")
    return frames


def _mark_untracked_joints(frames: Array) -> Array:
    """Mark a joint as untracked, in place, wherever one of its coordinates is not usable."""
    is_usable = np.abs(frames) < MAX_MAGNITUDE
    if np.count_nonzero(is_usable) < frames.size:
        frames[~is_usable.all(-1)] = np.nan
    return frames
