"""Views of a motion: time series that are invariant to the performer's size, position and tempo.

A batch is `[take, axis, joint, frame]`. With time last, NumPy runs over long rows, a matrix on the
left mixes joints, and one on the right mixes frames.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm
from kinelex.bounds import Count, NonNegative, Positive
from kinelex.data import Skeleton
from kinelex.data.layout import is_signal_array
from kinelex.preprocessing.normalization import build_bone_matrices, compute_facing_rotation
from kinelex.preprocessing.resampling import DEFAULT_PACING, PacingConfig, resample_by_arc_length


@dataclass(frozen=True)
class ViewConfig:
    frame_count: Count = 32
    min_displacement: Positive = 0.05
    """Smaller movement is jitter. In units of 4 mean bones: 4 cm on a body, 6 mm on a hand."""
    min_trunk_length: NonNegative = 0.05
    pacing: PacingConfig = DEFAULT_PACING

    @cached_property
    def gradient_matrix(self) -> Array:
        return np.asarray(np.gradient(np.eye(self.frame_count, dtype=np.float32), axis=1))

    @cached_property
    def mean_matrix(self) -> Array:
        return np.full((self.frame_count, 1), 1 / self.frame_count, np.float32)

    @cached_property
    def start_matrix(self) -> Array:
        """Averages the first two frames."""
        return np.float32(0.5) * (np.arange(self.frame_count)[:, None] < 2)


class _JointMatrices(NamedTuple):
    """`child_indices` is the far joint of each bone. The matrices map joints to what they name."""

    child_indices: Array
    root: Array
    bones: Array
    tip_offsets: Array


def normalize_motions(
    motions: list[tuple[Array, Array]], skeleton: Skeleton, config: ViewConfig
) -> Array:
    """Return (frames, times) pairs as a batch without scale, rest, tempo, facing or jitter."""
    is_signal = is_signal_array(motions[0][0])
    # Centering first spends float32's digits on the motion. A signal keeps its level.
    batch = np.array(
        [
            resample_by_arc_length(
                frames if is_signal else frames - frames[0, 0],
                times,
                config.frame_count,
                config.pacing,
            ).T
            for frames, times in motions
        ]
    )
    if skeleton.bones and not is_signal:
        bone_lengths = _compute_lengths(_build_joint_matrices(skeleton).bones @ batch)
        totals = bone_lengths.sum(2, keepdims=True)
        totals.sort()  # faster than `np.median`
        middle = config.frame_count // 2
        size = 2 / bone_lengths.shape[2] * totals[..., middle - 1 : middle + 1].sum(3)[..., None]
        jitter = config.min_displacement * size
    else:  # No bone gives the scale, so jitter is estimated from the third difference.
        roughness = [_compute_roughness(frames) for frames, _ in motions]
        jitter = 1.5 * np.array(roughness, np.float32)[:, None, None, None]
        size = 2 * _compute_rms(batch - batch.mean((2, 3), keepdims=True)) + jitter
    size = np.maximum(size, 1e-5 * np.abs(batch).max((1, 2, 3), keepdims=True) + EPSILON)
    batch /= size
    mean = batch @ config.mean_matrix
    batch -= mean
    # A soft gate shrinks movement that is no larger than jitter.
    excursion = _compute_lengths(batch).max((2, 3), keepdims=True) ** 4
    batch *= excursion / (excursion + (jitter / size) ** 4 + 1e-9)
    batch += mean
    # Facing is measured at the start, before the arms displace or occlude the shoulders.
    start_poses = (batch @ config.start_matrix)[..., 0].mT
    rotations = compute_facing_rotation(start_poses, skeleton, config.min_trunk_length)
    if rotations is None:
        return batch
    return np.asarray(rotations.mT @ batch.reshape(len(batch), 3, -1)).reshape(batch.shape)


class MotionViews:
    """Computes views of a normalized batch on demand, each as `[take, axis, point, frame]`."""

    def __init__(self, batch: Array, skeleton: Skeleton, config: ViewConfig) -> None:
        self._batch = batch
        self._config = config
        self._matrices = _build_joint_matrices(skeleton)
        self._deviations = batch - batch @ config.mean_matrix
        variances = (self._deviations**2 @ config.mean_matrix).sum(1, keepdims=True)
        self._activity = np.sqrt(variances) + 0.2 * config.min_displacement
        self._relative_activity = self._activity / _compute_rms(self._activity)
        self._tip_distances = _compute_lengths(self._matrices.tip_offsets @ batch)

    def compute_path(self) -> Array:
        return self._normalize_amplitude(self._deviations)

    def compute_displacement(self) -> Array:
        return self._normalize_amplitude(self._batch - self._batch @ self._config.start_matrix)

    def compute_compressed_path(self) -> Array:
        """Keeps each joint's amplitude, compressed so that less active joints still count."""
        return np.asarray(self._deviations / np.sqrt(self._activity))

    def compute_direction(self) -> Array:
        return self._compute_soft_direction(self._batch)

    def compute_dominant_direction(self) -> Array:
        """The direction of the most active joints."""
        weights = self._relative_activity.mT**2 / self._batch.shape[2]
        return self._compute_soft_direction(weights @ self._deviations)

    def compute_root_relative_pose(self) -> Array:
        if self._batch.shape[1] == 1:  # a signal's level is informative, unlike a position
            return np.asarray(self._batch / (_compute_rms(self._batch) + EPSILON))
        return np.asarray(self._batch - self._matrices.root @ self._batch)

    def compute_root_relative_path(self) -> Array:
        return self._normalize_amplitude(self._deviations - self._matrices.root @ self._deviations)

    def compute_centered_pose(self) -> Array:
        """Relative to the centroid, which is less noisy than any single joint."""
        return np.asarray(self._batch - self._batch.sum(2, keepdims=True) / self._batch.shape[2])

    def compute_centered_direction(self) -> Array:
        """The fingers' movement, which the hand's translation would otherwise dominate."""
        return self._compute_soft_direction(self.compute_centered_pose())

    def compute_bone_directions(self) -> Array:
        """Unit bone vectors, weighted by activity."""
        bones = self._matrices.bones @ self._batch
        activity = self._relative_activity.take(self._matrices.child_indices, 2)
        bones *= activity / (_compute_lengths(bones) + 1e-9)
        return np.asarray(bones)

    def get_tip_distances(self) -> Array:
        """The distances between all tips and the root."""
        return self._tip_distances

    def compute_tip_distance_direction(self) -> Array:
        return self._compute_soft_direction(self._tip_distances)

    def _normalize_amplitude(self, series: Array) -> Array:
        return np.asarray(series / (_compute_rms(series) + self._config.min_displacement))

    def _compute_soft_direction(self, series: Array) -> Array:
        """Return unit velocities, which fade to zero at low speed."""
        config = self._config
        velocity = series.reshape(len(series), -1, config.frame_count) @ config.gradient_matrix
        speed = np.sqrt(np.einsum("nct,nct->nt", velocity, velocity) / series.shape[2])
        min_speed = 0.5 * speed @ config.mean_matrix + config.min_displacement / 8
        velocity /= (speed + min_speed)[:, None]
        return np.asarray(velocity.reshape(series.shape))


# The keys are stored in model files.
VIEW_FUNCTIONS: Mapping[str, Callable[[MotionViews], Array]] = frozendict(
    path=MotionViews.compute_path,
    displacement=MotionViews.compute_displacement,
    compressed_path=MotionViews.compute_compressed_path,
    direction=MotionViews.compute_direction,
    dominant_direction=MotionViews.compute_dominant_direction,
    root_relative_pose=MotionViews.compute_root_relative_pose,
    root_relative_path=MotionViews.compute_root_relative_path,
    centered_pose=MotionViews.compute_centered_pose,
    centered_direction=MotionViews.compute_centered_direction,
    bone_directions=MotionViews.compute_bone_directions,
    tip_distances=MotionViews.get_tip_distances,
    tip_distance_direction=MotionViews.compute_tip_distance_direction,
)


@cache
def _build_joint_matrices(skeleton: Skeleton) -> _JointMatrices:
    joints = np.eye(len(skeleton), dtype=np.float32)
    parents, children = np.array(skeleton.bones, int).reshape(-1, 2).T
    roots = skeleton.find_pair("shoulder") or sorted({*parents} - {*children}) or range(len(joints))
    root = joints[list(roots)].mean(0, keepdims=True)
    return _JointMatrices(children, root, *build_bone_matrices(skeleton, root))


def _compute_roughness(frames: Array) -> float:
    """In 15 frames or fewer, a stroke's corners cannot be told from jitter."""
    if len(frames) <= 15:
        return 0
    return float(np.median(compute_norm(np.diff(frames, 3, axis=0)).mean(1)))


def _compute_lengths(batch: Array) -> Array:
    lengths: Array = np.sqrt((batch * batch).sum(1, keepdims=True))
    return lengths


def _compute_rms(batch: Array) -> Array:
    """Return each take's RMS length over its points and frames."""
    rows = batch.reshape(len(batch), 1, 1, -1)
    rms: Array = np.sqrt(rows @ rows.mT / (batch.shape[2] * batch.shape[3]))
    return rms
