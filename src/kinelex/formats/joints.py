"""Joint names for trackers whose output only numbers its points."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kinelex.arrays import Array
from kinelex.data.skeleton_presets import (
    HAND_JOINTS,
    MEDIAPIPE_POSE,
    OPENPOSE_BODY_25,
    OPENPOSE_COCO_18,
    SIDES,
)
from kinelex.errors import KinelexError, format_option

_POSES_BY_JOINT_COUNT = frozendict({33: MEDIAPIPE_POSE, 25: OPENPOSE_BODY_25, 18: OPENPOSE_COCO_18})

_NUMBERED_NAME_PATTERN = re.compile(r"(.*?)[\W_]*([0-9]{1,4})", re.DOTALL)
_IGNORED_TOKEN_PATTERN = re.compile(r"[\W_]|landmarks?|keypoints?|lm|kp|[23]d")
_HAND_PREFIXES = frozendict(
    {"": "", "hand": ""}
    | {
        spelling: f"{side}_hand_"
        for side in SIDES
        for spelling in (side, f"{side}hand", f"hand{side}", f"{side[0]}h")
    }
)


def create_numbered_names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}_{index}" for index in range(count)]


def resolve_joint_names(names: Sequence[str], *, include_faces: bool) -> dict[int, str]:
    """Return the joints to keep, by index. 21 numbered points are named as a hand, 33 as a body."""
    names_by_index = dict(enumerate(names))
    groups = defaultdict(list)
    for index, name in names_by_index.items():
        if match := _NUMBERED_NAME_PATTERN.fullmatch(name.casefold()):
            groups[_IGNORED_TOKEN_PATTERN.sub("", match[1])].append((int(match[2]), index))
    for group_name, members in groups.items():
        indices = [index for _, index in sorted(members)]
        if group_name == "face" and not include_faces:
            for index in indices:
                del names_by_index[index]
        elif preset_names := _find_preset_names(group_name, len(members)):
            names_by_index.update(zip(indices, preset_names, strict=True))
    if names and not names_by_index:
        raise KinelexError(
            f"It has only face landmarks. Pass {format_option('faces', True)} to read them.",
            parameter="faces",
        )
    return names_by_index


def _find_preset_names(group_name: str, joint_count: int) -> Sequence[str] | None:
    if joint_count == len(HAND_JOINTS) and group_name in _HAND_PREFIXES:
        return [_HAND_PREFIXES[group_name] + joint for joint in HAND_JOINTS]
    if group_name == "pose" or (group_name == "" and joint_count == len(MEDIAPIPE_POSE)):
        return _POSES_BY_JOINT_COUNT.get(joint_count)
    return None


def mask_absent_hands(frames: Array, joint_names: Sequence[str]) -> None:
    """Set all-zero hands to NaN in place. Recording scripts write zeros for an undetected hand."""
    for side in SIDES:
        prefix = f"{side}_hand_"
        indices = [index for index, name in enumerate(joint_names) if name.startswith(prefix)]
        if len(indices) == len(HAND_JOINTS):
            frames[np.argwhere(~frames[:, indices].any((1, 2))), indices] = np.nan
