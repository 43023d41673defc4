"""A take's metadata, and its validation into one canonical form."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from kinelex.arrays import Array, fill_masked
from kinelex.errors import KinelexError

DEFAULT_FPS = 30.0
_HAND_SPELLINGS = frozendict(
    {"": None, "l": "left", "left": "left", "r": "right", "right": "right"}
)


class Event(NamedTuple):
    """A gesture within a stream, from frame `start` up to but not including frame `end`."""

    label: str
    start: int
    end: int


class Details(TypedDict, total=False):
    label: str | None
    person: str | None
    fps: float | None
    times: ArrayLike | None
    hand: str | None
    angles: Sequence[float] | None
    events: Iterable[tuple[str, int, int]]
    source: str | None
    name: str | None
    origin: str | None


DETAIL_NAMES = tuple(Details.__annotations__)


def validate_details(details: Details, frame_count: int) -> dict[str, Any]:
    """Return the given `details` in the form that a take of `frame_count` frames stores."""
    values: dict[str, Any] = dict(details)
    for name, value in values.items():
        if name not in DETAIL_NAMES:
            raise TypeError(f"Take got an unexpected keyword argument {name!r}")
        if value is not None and name in _VALIDATORS:
            values[name] = _VALIDATORS[name](value)
    if "events" in values:
        values["events"] = _validate_events(values["events"], frame_count)
    if "fps" in values or "times" in values:
        timing = _resolve_timing(frame_count, values.get("fps"), values.get("times"))
        values["fps"], values["times"] = timing
    return values


def normalize_name(name: object) -> str | None:
    """Return `name` stripped and in Unicode NFC, as macOS and Windows encode が differently."""
    return None if name is None else unicodedata.normalize("NFC", str(name).strip()) or None


def freeze_array(array: Array) -> Array:
    array.setflags(write=False)
    return array


def copy_numbers(values: ArrayLike, parameter: str, dtype: type) -> Array:
    """Return a copy in which a masked number is NaN, and one too large for `dtype` is infinite."""
    if type(values) is np.ndarray and values.dtype == dtype:
        return np.array(values, order="C")
    try:
        with np.errstate(over="ignore"):
            return np.array(fill_masked(values), dtype, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise KinelexError(
            f"The {parameter} of a take must be an array of numbers: {error}", parameter=parameter
        ) from None


def parse_hand(hand: str) -> str | None:
    """Return "left" or "right" for any spelling of `hand`, or None if it is empty."""
    if (spelling := str(hand).strip().casefold()) not in _HAND_SPELLINGS:
        raise KinelexError(f"hand must be 'left' or 'right', not {hand!r}.", parameter="hand")
    return _HAND_SPELLINGS[spelling]


def _resolve_timing(
    frame_count: int, fps: float | None, times: ArrayLike | None
) -> tuple[float, Array]:
    if times is None:
        fps = fps or DEFAULT_FPS
        return fps, freeze_array(np.arange(frame_count, dtype=float) / fps)
    seconds = copy_numbers(times, "times", float)
    if seconds.shape != (frame_count,) or np.count_nonzero(np.isfinite(seconds)) < frame_count:
        raise KinelexError(
            f"times must be {frame_count} finite numbers, one for each frame.", parameter="times"
        )
    if frame_count == 1:
        return fps or DEFAULT_FPS, freeze_array(seconds)
    if np.count_nonzero(is_decreasing := seconds[1:] < seconds[:-1]):
        index = int(is_decreasing.argmax()) + 1
        raise KinelexError(
            f"times must be non-decreasing, but times[{index}]={seconds[index]} < "
            f"times[{index - 1}]={seconds[index - 1]}.",
            parameter="times",
        )
    if not (duration := seconds.item(-1) - seconds.item(0)):
        raise KinelexError(f"times must advance, but all are {seconds[0]}.", parameter="times")
    return fps or (frame_count - 1) / duration, freeze_array(seconds)


def _validate_fps(fps: float) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if 0 < float(fps) < math.inf:
            return float(fps)
    raise KinelexError(f"fps must be a positive number, not {fps!r}.", parameter="fps")


def _validate_angles(angles: Sequence[float]) -> tuple[float, ...] | None:
    degrees = copy_numbers(angles, "angles", float)
    if degrees.shape != (3,) or any(map(math.isinf, values := tuple(degrees.tolist()))):
        raise KinelexError(
            f"angles must be roll, pitch and yaw in degrees, or NaN, not {angles!r:.60}.",
            parameter="angles",
        )
    return None if all(map(math.isnan, values)) else values


def _validate_events(
    events: Iterable[tuple[str, int, int]] | None, frame_count: int
) -> tuple[Event, ...]:
    if not events:
        return ()
    try:
        parsed_events = [
            Event(normalize_name(label) or "", int(start), int(end)) for label, start, end in events
        ]
    except TypeError, ValueError:
        raise KinelexError(
            "Each event must be (label, first frame, frame after the last).", parameter="events"
        ) from None
    for event in parsed_events:
        if not event.label or not 0 <= event.start < event.end <= frame_count:
            raise KinelexError(
                f"{event} needs a label, and must lie within the {frame_count} frames.",
                parameter="events",
            )
    return tuple(sorted(parsed_events, key=lambda event: event.start))


_VALIDATORS: Mapping[str, Callable[[Any], Any]] = frozendict(
    label=normalize_name,
    person=normalize_name,
    name=normalize_name,
    fps=_validate_fps,
    hand=parse_hand,
    angles=_validate_angles,
)
