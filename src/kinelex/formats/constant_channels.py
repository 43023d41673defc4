"""Drops numeric columns that describe a take, such as an age or a gesture code.

As channels they would leak the label to the classifier, or outweigh the sensor's readings.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from kinelex.arrays import Array
from kinelex.data import Take
from kinelex.data.joint_names import FINGERS, split_words

_SENSOR_WORDS = frozenset(FINGERS).union(
    re.findall(
        r"\w+",
        "little finger flex bend touch contact button trigger grip pinch pressure force emg acc "
        "accel acceleration gyro mag roll pitch yaw channel signal",
    )
)
_METADATA_WORDS = frozenset(
    {"id", "code", "type", "class", "label", "count", "length", "size", "strength", "model"}
)
_AXIS_PATTERN = re.compile(r"^[xyzw](?![a-z]{2})|[xyzw]$|\b[xyzw]\b")


def get_channel_stem(name: str) -> str:
    """Return `name` without its axis and numbers. Siblings such as `v1` and `v2` share a stem."""
    return re.sub(r"[\d\s]", "", _AXIS_PATTERN.sub("", " ".join(split_words(name))))


def find_optional_channels(names: Sequence[str]) -> set[str]:
    """Return the `names` that are neither an axis of a vector nor named after a sensor."""
    axis_counts = Counter(get_channel_stem(name) for name in names if _has_axis(name))
    has_fingers = len({word for name in names for word in split_words(name)} & {*FINGERS}) > 1
    sensor_words = _SENSOR_WORDS if has_fingers else _SENSOR_WORDS - {"index"}
    return {
        name
        for name in names
        if not (_has_axis(name) and axis_counts[get_channel_stem(name)] > 1)
        and (sensor_words.isdisjoint(split_words(name)) or _METADATA_WORDS & {*split_words(name)})
    }


def _has_axis(name: str) -> bool:
    return bool(_AXIS_PATTERN.search(" ".join(split_words(name))))


def drop_constant_channels(
    takes: list[Take], optional_channels: Collection[str]
) -> tuple[list[Take], list[str]]:
    """Return `takes` without the `optional_channels` that are metadata, and the dropped names.

    The decision covers all takes of a source, so that they keep one layout.
    """
    takes_by_skeleton = defaultdict(list)
    for take in takes if optional_channels else ():
        if take.kind == "signals":
            takes_by_skeleton[take.skeleton].append(take)
    metadata_names = dict[str, None]()  # an ordered set
    sensor_names = set[str]()
    for skeleton, skeleton_takes in takes_by_skeleton.items():
        for name, is_metadata in zip(
            skeleton.joints, _detect_metadata(skeleton_takes), strict=True
        ):
            if is_metadata and name in optional_channels:
                metadata_names[name] = None
            else:
                sensor_names.add(name)
    sensor_stems = set(map(get_channel_stem, sensor_names))
    dropped_names = [name for name in metadata_names if get_channel_stem(name) not in sensor_stems]
    if not dropped_names:
        return takes, []
    return [take.hide_channels(dropped_names) for take in takes], dropped_names


def _detect_metadata(takes: list[Take]) -> Array:
    """Return a mask of the channels that are constant where some other channel varies."""
    is_varying = _detect_variation(segment for take in takes for segment in _split_at_events(take))
    if is_varying.any():
        return ~is_varying
    # Single poses: metadata is then a function of the gesture, or of the person.
    is_metadata = np.zeros(len(takes[0].skeleton), bool)
    for attribute in ("label", "person"):
        groups = defaultdict(list)
        for take in takes:
            groups[getattr(take, attribute)].append(take.frames[0, :, 0])
        is_varying = _detect_variation(map(np.array, groups.values()))
        if is_varying.any():
            is_metadata |= ~is_varying
    return is_metadata


def _split_at_events(take: Take) -> list[Array]:
    boundaries = sorted({frame for _, start, end in take.events for frame in (start, end)})
    return np.split(take.frames[..., 0], boundaries) if boundaries else [take.frames[..., 0]]


def _detect_variation(segments: Iterable[Array]) -> Array:
    """Return whether each channel varies within any segment of shape (row_count, channel_count)."""
    is_varying: Array = np.zeros(1, bool)
    for segment in filter(len, segments):
        is_varying = is_varying | (np.fmax.reduce(segment) > np.fmin.reduce(segment))
        if is_varying.all():
            break
    return is_varying
