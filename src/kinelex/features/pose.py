"""Features of a static pose: joint positions, bone directions and pairwise distances."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm
from kinelex.bounds import Count, Index, NonNegative, Positive, Scale
from kinelex.data import Layout, Take
from kinelex.features.base import BatchedExtractor
from kinelex.preprocessing.normalization import compute_facing_rotation, compute_radius
from kinelex.preprocessing.static_poses import extract_static_pose


@dataclass(frozen=True)
class PoseConfig:
    """Positions and directions keep the orientation. Distances do not, so they tolerate a tilt."""

    position_weight: NonNegative = 0.4
    direction_weight: NonNegative = 0.4
    distance_weight: NonNegative = 1.6
    min_bone_length: Positive = 0.15
    """In radii. A bone that appears shorter points at the camera, so its direction is noise."""
    min_trunk_length: NonNegative = 0.05
    max_pair_count: Count = 2000


@dataclass(frozen=True)
class PoseExtractor(BatchedExtractor):
    type_tag: ClassVar = "pose"

    joint_indices: tuple[Index, ...]
    layout: Layout
    """The joints at `joint_indices`, and the axes that are used."""
    signal_scale: Scale
    """The RMS deviation of the training signals."""
    config: PoseConfig = PoseConfig()

    def extract_batch(self, takes: Sequence[Take]) -> Array:
        poses = [extract_static_pose(take).take(self.joint_indices, 0) for take in takes]
        return self.extract_poses(np.array(poses))

    def extract_poses(self, poses: Array) -> Array:
        """Return a row for each `[joint, axis]` pose of the joints at `joint_indices`."""
        if self.layout.kind == "signals":  # a glove's readings already describe the pose
            scale = 2 * self.signal_scale * len(self.joint_indices) ** 0.5
            return np.asarray(poses[..., 0] / scale, np.float32)
        skeleton = self.layout.skeleton
        config = self.config
        positions: Array = np.array(poses[..., : self.layout.dims], np.float32)
        positions -= positions.mean(1, keepdims=True)
        positions /= compute_radius(positions)[:, None, None] + EPSILON
        rotations = compute_facing_rotation(positions, skeleton, config.min_trunk_length)
        if rotations is not None:
            positions = positions @ rotations
        first, second = np.triu_indices(len(skeleton), 1)
        stride = 1 + len(first) // config.max_pair_count
        offsets = positions.take(first[::stride], 1) - positions.take(second[::stride], 1)
        parents, children = np.array(skeleton.bones, int).reshape(-1, 2).T
        directions = positions[:, children] - positions[:, parents]
        directions /= np.hypot(compute_norm(directions, keepdims=True), config.min_bone_length)
        blocks = (
            (positions, config.position_weight),
            (directions, config.direction_weight),
            (np.sqrt(compute_norm(offsets)), config.distance_weight),  # the root stresses contact
        )
        # Each block counts as a mean over its members, so that one kernel suits any skeleton.
        return np.hstack(
            [
                block.reshape(len(positions), -1) * (weight / block.shape[1] ** 0.5)
                for block, weight in blocks
                if block.size
            ]
        )
