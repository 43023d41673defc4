"""An articulated body with Kinect's 20 joints, whose arms are posed by inverse kinematics.

Axes are Kinect's: x to the subject's right, y up, z away from the sensor, in meters.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kinelex.arrays import Array, compute_norm
from kinelex.data import Skeleton

# Positions relative to the hip center, for a height of 1.75 m. The left side is mirrored.
_TRUNK_JOINTS = frozendict(
    hip_center=(0, 0, 0),
    spine=(0, 0.12, 0),
    shoulder_center=(0, 0.47, 0),
    head=(0, 0.66, 0),
)
_RIGHT_JOINTS = frozendict(
    shoulder=(0.18, 0.41, 0),
    hip=(0.09, -0.07, 0),
    knee=(0.1, -0.5, -0.02),
    ankle=(0.1, -0.9, 0.02),
    foot=(0.11, -0.95, -0.09),
)
_ARM_JOINTS = ("elbow", "wrist", "hand")
_UPPER_ARM_METERS = 0.29
_FOREARM_METERS = 0.26
_HAND_METERS = 0.08
_ELBOW_POLE = np.array([0.5, -1, 0.6])  # the elbow points outward, down and back
SIGNS_BY_SIDE = frozendict(left=-1, right=1)

SKELETON = Skeleton(
    [
        *_TRUNK_JOINTS,
        *(f"{part}_{side}" for side in SIGNS_BY_SIDE for part in (*_RIGHT_JOINTS, *_ARM_JOINTS)),
    ]
)


@dataclass(frozen=True)
class Body:
    scale: float
    arm_scale: float
    position: Array
    yaw_radians: float

    @classmethod
    def from_rng(cls, rng: np.random.Generator) -> Self:
        return cls(
            position=rng.uniform((-0.6, -0.2, 2), (0.6, 0.2, 3.2)),
            scale=rng.uniform(0.8, 1.12),
            arm_scale=rng.uniform(0.93, 1.07),
            yaw_radians=rng.normal(0, 0.15),
        )

    def compute_frames(self, wrist_paths: dict[str, Array]) -> Array:
        """Return joint positions of shape (frame_count, 20, 3).

        `wrist_paths` has, for each side, (outward, up, forward) from the shoulder in arm lengths.
        """
        frame_count = len(wrist_paths["left"])
        joints = [np.tile(point, (frame_count, 1)) for point in _TRUNK_JOINTS.values()]
        for side, sign in SIGNS_BY_SIDE.items():
            targets = wrist_paths[side] * (1, 1, -1)
            arm_joints = _solve_arm(targets, self.arm_scale) + _RIGHT_JOINTS["shoulder"]
            fixed_joints = [np.tile(point, (frame_count, 1)) for point in _RIGHT_JOINTS.values()]
            joints += [joint * (sign, 1, 1) for joint in (*fixed_joints, *arm_joints)]
        cos = np.cos(self.yaw_radians)
        sin = np.sin(self.yaw_radians)
        rotation = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        return np.asarray(self.scale * np.stack(joints, 1) @ rotation + self.position)


def _solve_arm(targets: Array, scale: float) -> Array:
    """Return the elbow, wrist and hand relative to the shoulder, by two-bone inverse kinematics."""
    upper_arm = scale * _UPPER_ARM_METERS
    forearm = scale * _FOREARM_METERS
    target_distance = compute_norm(targets, keepdims=True)
    direction = targets / target_distance
    wrist_distance = target_distance.clip(0.25, 0.99) * (upper_arm + forearm)
    axial_offset = (upper_arm**2 - forearm**2 + wrist_distance**2) / (2 * wrist_distance)
    radial_offset = np.sqrt(upper_arm**2 - axial_offset**2)
    pole = _ELBOW_POLE - (direction @ _ELBOW_POLE)[:, None] * direction
    elbow = axial_offset * direction + radial_offset * pole / compute_norm(pole, keepdims=True)
    wrist = wrist_distance * direction
    return np.stack([elbow, wrist, wrist + (wrist - elbow) * _HAND_METERS / _FOREARM_METERS])
