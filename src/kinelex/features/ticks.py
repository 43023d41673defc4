"""Features of each tick of a stream: velocities and postures, invariant to position and size.

Internally, frames are `[joint, axis, tick]`, so that NumPy runs over long rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm
from kinelex.bounds import Count, Positive
from kinelex.data import Skeleton
from kinelex.data.layout import is_signal_array
from kinelex.preprocessing.normalization import build_bone_matrices, compute_yaw_rotation
from kinelex.preprocessing.retargeting import mirror_left_hand

_BLOCK_TICKS = 512  # whose features fit in the processor's cache


@dataclass(frozen=True)
class TickConfig:
    velocity_lag_ticks: Count = 2
    slow_speed_fraction: Positive = 0.3
    """Of the reference speed. Below it, the direction fades to zero."""
    max_magnitude: Positive = 4.0


@dataclass(frozen=True, eq=False)
class TickExtractor:
    skeleton: Skeleton
    config: TickConfig
    up_axis: Array
    """`[3]`, or empty without a torso in 3-D."""
    channel_scales: Array
    """`[joint, 1]`: divisors for signals, which may have different units."""
    reference_speeds: Array
    """`[3, 1]`: the mean speed of all joints, of their translation and of their articulation."""
    posture_means: Array
    posture_scales: Array
    group_widths: Array
    """The number of features in each group that `extract_ticks` returns."""

    def extract_ticks(
        self, frames: Array, lagged_frames: Array, *, mirror_posture: bool = False
    ) -> Array:
        """Return `[tick, feature]` for `frames`, given those `velocity_lag_ticks` earlier.

        The groups are direction, translation, articulation, their three speeds, and the postures.
        `mirror_posture` serves the hand that was not trained, and leaves the velocities alone.
        """
        velocity, translation, articulation, *postures = self._measure_groups(frames, lagged_frames)
        if mirror_posture:
            mirrored_frames = mirror_left_hand(frames, self.skeleton, "left")
            postures = self._measure_groups(mirrored_frames, mirrored_frames)[3:]
        references = self.reference_speeds
        slow_speed = self.config.slow_speed_fraction
        speeds = np.array([compute_norm(part.T) for part in (velocity, translation, articulation)])
        speeds = speeds / references
        root_speeds = np.sqrt(speeds + slow_speed)
        groups = (
            velocity / (references[0] * np.hypot(speeds[0], slow_speed)),
            translation / (references[1] * root_speeds[1]),
            articulation / (references[2] * root_speeds[2]),
            root_speeds - 1,
            (np.concatenate(postures) - self.posture_means) / self.posture_scales,
        )
        limit = self.config.max_magnitude
        return np.concatenate(groups, dtype=np.float32).clip(-limit, limit).T

    def extract_recordings(self, recordings: Sequence[Array]) -> list[Array]:
        """Return the features of whole recordings, each of which starts from rest."""
        frames, lagged_indices = concatenate_with_lag(recordings, self.config.velocity_lag_ticks)
        features = np.empty((len(frames), self.group_widths.sum()), np.float32)
        for start in range(0, len(frames), _BLOCK_TICKS):
            block = slice(start, start + _BLOCK_TICKS)
            features[block] = self.extract_ticks(frames[block], frames[lagged_indices[block]])
        return np.split(features, np.cumsum([*map(len, recordings)])[:-1])

    def _measure_groups(self, frames: Array, lagged_frames: Array) -> list[Array]:
        return measure_ticks(
            frames, lagged_frames, self.skeleton, self.up_axis, self.channel_scales
        )


def concatenate_with_lag(recordings: Sequence[Array], lag_ticks: int) -> tuple[Array, Array]:
    """Return all frames, and for each the index of the one `lag_ticks` earlier in its recording."""
    lengths = np.array([*map(len, recordings)])
    starts = (lengths.cumsum() - lengths).repeat(lengths)
    return np.concatenate(recordings), np.maximum(np.arange(len(starts)) - lag_ticks, starts)


def measure_ticks(
    frames: Array, lagged_frames: Array, skeleton: Skeleton, up_axis: Array, channel_scales: Array
) -> list[Array]:
    """Return velocity, translation, articulation and then postures, each as `[value, tick]`."""
    positions = frames.transpose(1, 2, 0).copy()
    velocity = (frames - lagged_frames).transpose(1, 2, 0).copy()
    if is_signal_array(frames):
        velocity = velocity[:, 0] / channel_scales
        return [velocity, velocity[:0], velocity[:0], positions[:, 0] / channel_scales]
    center, bones, tip_offsets = _build_joint_matrices(skeleton)
    pose = positions - _mix_joints(center, positions)
    if len(bones):
        bone_lengths = _compute_lengths(_mix_joints(bones, pose))
        size = bone_lengths.sum(0) + EPSILON
        pose = pose / size
        velocity = velocity / size
    if len(up_axis):
        rotations = compute_yaw_rotation(pose, up_axis, skeleton)
        pose = np.einsum("jdt,det->jet", pose, rotations)
        velocity = np.einsum("jdt,det->jet", velocity, rotations)
    translation = _mix_joints(center, velocity)
    groups = [velocity, translation * len(skeleton) ** 0.5, velocity - translation, pose]
    if len(bones):
        groups.append(_mix_joints(bones, pose) / (bone_lengths / size + 0.1 / len(bones)))
        groups.append(_compute_lengths(_mix_joints(tip_offsets, pose)))
    return [group.reshape(-1, len(frames)) for group in groups]


def _mix_joints(matrix: Array, values: Array) -> Array:
    return np.asarray(matrix @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:])


def _compute_lengths(vectors: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("jdt,jdt->jt", vectors, vectors))[:, None])


@cache
def _build_joint_matrices(skeleton: Skeleton) -> tuple[Array, Array, Array]:
    """Return matrices from joints to their center, to bones, and to the offsets between tips."""
    joints = np.eye(len(skeleton), dtype=np.float32)
    center_indices = list(skeleton.find_pair("shoulder") or range(len(joints)))
    center = joints[center_indices].mean(0, keepdims=True)
    return center, *build_bone_matrices(skeleton, center)
