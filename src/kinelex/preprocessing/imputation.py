"""Estimates untracked joints, so that later stages never meet NaN."""

from functools import lru_cache

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm
from kinelex.data import Skeleton
from kinelex.data.layout import is_signal_array


def fill_missing_joints(frames: Array, times: Array, skeleton: Skeleton) -> tuple[Array, Array]:
    """Return the frames in which any joint is tracked, with all joints filled, and their times.

    Gaps are interpolated linearly. A joint that is never tracked lies on its nearest neighbor.
    """
    is_tracked = ~np.isnan(frames[..., 0])
    if is_tracked.all():
        return frames, times
    has_joint = is_tracked.any(1)
    frames = frames[has_joint]
    times = times[has_joint]
    is_tracked = is_tracked[has_joint]
    is_known = np.asarray(is_tracked.any(0))
    if not is_tracked[:, is_known].all():
        frames[:, is_known] = _interpolate_gaps(frames[:, is_known], times, is_tracked[:, is_known])
    return _copy_from_neighbors(frames, is_known, skeleton), times


def impute_from_pose(frames: Array, is_known: Array, pose: Array, skeleton: Skeleton) -> Array:
    """Give each unknown joint the offset from its nearest known joint that it has in `pose`.

    `frames` is `[..., joint, axis]` and `is_known` is `[joint]`. Signals are copied from `pose`.
    """
    if is_signal_array(pose):
        return np.where(is_known[:, None], frames, pose)
    neighbors = _build_neighbor_matrix(skeleton, is_known.tobytes())
    return np.asarray(neighbors @ frames[..., is_known, :] + (pose - neighbors @ pose[is_known]))


def impute_from_rest_pose(
    frames: Array, is_known: Array, rest_pose: Array, skeleton: Skeleton
) -> Array:
    """Call `impute_from_pose` with `rest_pose` scaled to the bone lengths of the first frame."""
    bones = () if is_signal_array(rest_pose) else _build_bone_matrix(skeleton, is_known.tobytes())
    scale = 1.0
    if len(bones):
        first_frame = frames.reshape(-1, *rest_pose.shape)[0]
        rest_length = compute_norm(bones @ rest_pose[is_known]).sum()
        scale = compute_norm(bones @ first_frame[is_known]).sum() / (rest_length + EPSILON)
    return impute_from_pose(frames, is_known, scale * rest_pose, skeleton)


def _interpolate_gaps(frames: Array, times: Array, is_tracked: Array) -> Array:
    frame_count, joint_count = is_tracked.shape
    indices = np.arange(frame_count)[:, None]
    previous = np.maximum.accumulate(np.where(is_tracked, indices, -1))
    following = np.minimum.accumulate(np.where(is_tracked, indices, frame_count)[::-1])[::-1]
    # A gap at either end takes the nearest tracked value.
    previous = np.where(previous < 0, following, previous)
    following = np.where(following == frame_count, previous, following)
    durations = times[following] - times[previous]
    fractions = (times[:, None] - times[previous]) / np.where(durations > 0, durations, np.inf)
    starts = frames[previous, np.arange(joint_count)]
    ends = frames[following, np.arange(joint_count)]
    return np.asarray(starts + fractions[..., None] * (ends - starts))


def _copy_from_neighbors(frames: Array, is_known: Array, skeleton: Skeleton) -> Array:
    if is_known.all():
        return frames
    if is_signal_array(frames):  # other channels say nothing about a missing one
        frames[:, ~is_known] = 0
        return frames
    frames[:, ~is_known] = frames[:, is_known].mean(1, keepdims=True)
    is_known = is_known.copy()
    edges = [*skeleton.bones, *(bone[::-1] for bone in skeleton.bones)]
    while frontier := [edge for edge in edges if is_known[edge[0]] and not is_known[edge[1]]]:
        for source, target in frontier:
            frames[:, target] = frames[:, source]
            is_known[target] = True
    return frames


@lru_cache(64)
def _build_neighbor_matrix(skeleton: Skeleton, known_mask: bytes) -> Array:
    """Return `[joint, known joint]`: the weights of the known joints that each joint follows."""
    is_known = np.frombuffer(known_mask, bool)
    weights = np.where(is_known[:, None], np.eye(len(is_known)), np.nan)
    return np.asarray(fill_missing_joints(weights[None], np.zeros(1), skeleton)[0][0][:, is_known])


@lru_cache(64)
def _build_bone_matrix(skeleton: Skeleton, known_mask: bytes) -> Array:
    """Return `[bone, known joint]`, which maps joints to the bones with both ends known."""
    is_known = np.frombuffer(known_mask, bool)
    joints = np.eye(len(is_known))[:, is_known]
    bones = [bone for bone in skeleton.bones if is_known[list(bone)].all()]
    return np.array([joints[parent] - joints[child] for parent, child in bones])
