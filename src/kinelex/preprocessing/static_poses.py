"""Tells a static pose from a motion, and extracts the pose."""

from dataclasses import dataclass

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm
from kinelex.bounds import NonNegative, Positive
from kinelex.data import Skeleton, Take
from kinelex.data.layout import is_signal_array
from kinelex.preprocessing.imputation import fill_missing_joints
from kinelex.preprocessing.normalization import compute_radius
from kinelex.preprocessing.resampling import interpolate_frames
from kinelex.preprocessing.retargeting import mirror_left_hand

_SAMPLE_COUNT = 64


@dataclass(frozen=True)
class StillnessConfig:
    """How far joints may move in a static pose. Tolerances are in radii of the skeleton."""

    joint_tolerance: Positive = 0.08
    finger_tolerance: Positive = 0.35
    hand_drift_tolerance: Positive = 0.8
    """A hand that is held in the air drifts as a whole."""
    settling_seconds: NonNegative = 0.4
    """Ignored at either end of a take, up to a tenth of its duration."""
    median_window_seconds: NonNegative = 0.16
    """A median filter of this width removes tracking glitches."""


DEFAULT_STILLNESS = StillnessConfig()


def is_static_take(take: Take, config: StillnessConfig = DEFAULT_STILLNESS) -> bool:
    if len(take.frames) == 1:
        return True
    frames, times = fill_missing_joints(take.frames, take.times, take.skeleton)
    margin = min(config.settling_seconds, np.ptp(times) / 10)
    offsets = config.median_window_seconds * np.array([[-0.5], [-0.25], [0], [0.25], [0.5]])
    sample_times = np.linspace(times[0] + margin, times[-1] - margin, _SAMPLE_COUNT) + offsets
    samples = interpolate_frames(sample_times.ravel(), times, frames)
    medians = _compute_median_of_five(*samples.reshape(*sample_times.shape, *frames.shape[1:]))
    return compute_max_displacement(medians, take.skeleton, config) < 1


def compute_max_displacement(
    frames: Array, skeleton: Skeleton, config: StillnessConfig = DEFAULT_STILLNESS
) -> float:
    """Return the largest joint displacement from its mean position, divided by the tolerance.

    `frames` is `[frame, joint, axis]`. A result below 1 means a static pose.
    """
    offsets = frames - frames.mean(0)
    is_signal = is_signal_array(frames)
    size = compute_norm(frames.mean(0).ravel()) if is_signal else compute_radius(frames).mean()
    if not skeleton.is_hand:
        return float(compute_norm(offsets).max() / (config.joint_tolerance * size + EPSILON))
    drift = offsets.mean(1, keepdims=True)
    displacement = max(
        compute_norm(drift).max() / config.hand_drift_tolerance,
        compute_norm(offsets - drift).max() / config.finger_tolerance,
    )
    return float(displacement / (size + EPSILON))


def extract_static_pose(take: Take) -> Array:
    """Return the median pose as `[joint, axis]`, or the picture. A left hand is mirrored."""
    if take.picture is not None:
        return take.picture[:, ::-1] if take.hand == "left" else take.picture
    frames, _ = fill_missing_joints(take.frames, take.times, take.skeleton)
    if len(frames) > 1 and take.kind == "points":
        frames = frames - frames.mean(1, keepdims=True)
    pose: Array = np.median(frames, 0) if len(frames) > 1 else frames[0]
    return mirror_left_hand(pose, take.skeleton, take.hand)


def _compute_median_of_five(a: Array, b: Array, c: Array, d: Array, e: Array) -> Array:
    """A sorting network, which is many times faster than `np.median` along a short axis."""
    first = np.maximum(np.minimum(a, b), np.minimum(c, d))
    second = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return np.asarray(e.clip(np.minimum(first, second), np.maximum(first, second)))
