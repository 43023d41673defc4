"""The items that sources yield, and the parsing of a frame that another program sent."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from kinelex.arrays import Array
from kinelex.data import Layout, Skeleton
from kinelex.errors import KinelexError, format_count, format_list

MAX_LINE_BYTES = 1 << 20
_AXES = "xyz"


class Frame(NamedTuple):
    """The arguments of `Spotter.push`."""

    values: Any
    time: float | None = None
    hand: str | None = None


# An error stands for a malformed message, and None for a receive timeout.
type StreamItem = Frame | KinelexError | None


class Stream(NamedTuple):
    """One continuous sequence of frames. The spotter is reset between streams."""

    items: Iterable[StreamItem]
    name: str | None = None
    fps: float | None = None


def parse_json_frame(line: bytes, layout: Layout) -> Frame:
    if len(line) > MAX_LINE_BYTES:
        raise KinelexError(f"A line is over {MAX_LINE_BYTES >> 20} MB. Send one frame per line.")
    try:
        payload = json.loads(line)
    except ValueError, RecursionError:
        raise KinelexError(
            "A line is not JSON. Send one frame per line, such as [1.5, 2, ...]."
        ) from None
    if not isinstance(payload, dict):
        return Frame(reshape_values(payload, layout))
    values = reshape_values(payload.get("frame", payload), layout)
    hand = payload.get("hand")  # unless it is a string, it is a joint named "hand"
    return Frame(values, payload.get("time"), hand if isinstance(hand, str) else None)


def reshape_values(values: Any, layout: Layout) -> Any:
    """Convert flat numbers, `{"x": ...}` points or named joints to one row per joint.

    Other values are returned unchanged, for `Spotter.push` to validate.
    """
    if isinstance(values, dict):
        return _parse_named_joints(values, layout)
    if not isinstance(values, list) or not values:
        return values
    if isinstance(values[0], list | dict):
        return [_parse_point(point, layout.dims) for point in values]
    axis_count, remainder = divmod(len(values), len(layout.skeleton))
    if remainder or axis_count not in (layout.dims, 3 if layout.dims == 2 else layout.dims):
        raise KinelexError(
            f"A frame has {len(values)} numbers. Send {describe_expected_values(layout)}."
        )
    return [values[start : start + axis_count] for start in range(0, len(values), axis_count)]


def describe_expected_values(layout: Layout) -> str:
    """Return a phrase such as `4 numbers: x, y of elbow, wrist`."""
    axes = f"{', '.join(_AXES[: layout.dims])} of " if layout.dims > 1 else ""
    value_count = len(layout.skeleton) * layout.dims
    return f"{format_count(value_count, 'number')}: {axes}{format_list(layout.skeleton.joints, 3)}"


def _parse_point(point: Any, axis_count: int) -> Any:
    return [point.get(axis) for axis in _AXES[:axis_count]] if isinstance(point, dict) else point


def _parse_named_joints(values: dict[str, Any], layout: Layout) -> Array:
    axis_count = layout.dims
    frame = np.full((len(layout.skeleton), axis_count), np.nan)
    has_known_joint = False
    for name, value in values.items():
        joint_index, axis_index = _find_joint_and_axis(name, layout.skeleton)
        if joint_index is None or isinstance(value, str) or (axis_index or 0) >= axis_count:
            continue
        has_known_joint = True
        try:
            if axis_index is not None or axis_count == 1:
                frame[joint_index, axis_index or 0] = np.array(value, float).item()
            elif value is not None:
                point = _parse_point(value, axis_count)[:axis_count]
                frame[joint_index] = np.reshape(point, axis_count)
        except TypeError, ValueError, OverflowError:
            expected = format_count(axis_count if axis_index is None else 1, "number")
            raise KinelexError(f"The value of {name!r:.40} is invalid. Send {expected}.") from None
    if not has_known_joint and values.keys() - {"time", "hand"}:
        joint_names = format_list(layout.skeleton.joints, 3)
        raise KinelexError(f"A frame has none of the model's joints. Send {joint_names}.")
    return frame


@lru_cache(4096)
def _find_joint_and_axis(name: str, skeleton: Skeleton) -> tuple[int | None, int | None]:
    """Return the joint and axis indices for a `name` such as `wrist_x`. `wrist` has no axis."""
    if name in _AXES and len(name) == len(skeleton) == 1 and name not in skeleton.joints:
        return 0, _AXES.index(name)
    joint_name = name[:-1].rstrip("_. ")
    axis = name[-1:].casefold()
    if name not in skeleton.joints and joint_name and axis in _AXES:
        joint_index = skeleton.find_joint(joint_name)
        if joint_index is not None:
            return joint_index, _AXES.index(axis)
    return skeleton.find_joint(name), None
