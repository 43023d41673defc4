"""Maps one skeleton's joints onto another's, and mirrors them. All joint matching is here."""

from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array
from kinelex.data import Layout, Skeleton, Take
from kinelex.data.layout import is_signal_array
from kinelex.errors import KinelexError, format_list


class JointMapping(NamedTuple):
    source_indices: list[int]
    """For each target joint that the source has, its index there."""
    missing_joints: list[str]


def map_joints(source: Skeleton, target: Skeleton) -> JointMapping:
    """Find the joints of `target` in `source`, in any order and spelling.

    Parts come from the topology of `target`, so a saved model's names are never parsed again.
    """
    pairs = zip(target.joints, target.topology.parts, strict=True)
    indices = {name: source.match_joint(name, part) for name, part in pairs}
    return JointMapping(
        [index for index in indices.values() if index is not None],
        [name for name, index in indices.items() if index is None],
    )


def conform_take(take: Take, layout: Layout, owner: str) -> Take:
    """Return `take` with exactly the joints and axes of `layout`. `owner` names it in errors."""
    take_layout = Layout.from_take(take)
    if take_layout == layout:
        return take
    indices, missing_joints = map_joints(take.skeleton, layout.skeleton)
    if missing_joints and take.hidden_channels:
        return conform_take(take.restore_channels(), layout, owner)
    is_same_kind = take.kind == layout.kind
    if missing_joints or not is_same_kind or take_layout.dims < layout.dims:
        detail = ""
        if missing_joints and is_same_kind:
            own_joints = format_list(take.skeleton.joints, 3)
            detail = f" ({own_joints}) and lacks {format_list(missing_joints, 3)}"
        raise KinelexError(
            f"{take.location} has {take_layout}{detail}, but {owner} has {layout}. "
            "Use recordings of one kind, with the same joints."
        )
    return take.replace(take.frames[:, indices, : layout.dims], layout.skeleton)


def get_mirror_indices(skeleton: Skeleton) -> Array:
    """Return, for each joint, the index of its counterpart on the other side, or its own."""
    indices = np.arange(len(skeleton))
    for left, right in skeleton.symmetries:
        indices[[left, right]] = right, left
    return indices


def mirror_left_hand(frames: Array, skeleton: Skeleton, hand: str | None) -> Array:
    """Mirror a single hand if `hand` is "left". Guessing the side would confuse palm and back."""
    if hand != "left" or skeleton.symmetries or skeleton.find_pair("shoulder"):
        return frames
    if is_signal_array(frames):
        return frames
    mirrored_frames = frames.copy()
    mirrored_frames[..., 0] *= -1
    return mirrored_frames
