"""An articulated right hand. The unit is the palm length, from the wrist to the middle knuckle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kinelex.arrays import Array, compute_norm
from kinelex.data import Skeleton
from kinelex.data.skeleton_presets import HAND_JOINTS
from kinelex.features.wrist_angles import compute_palm_axes
from kinelex.simulate.shapes.keywords import MAX_FLEXION_DEGREES, MIN_FLEXION_DEGREES
from kinelex.simulate.shapes.table import Shape

SKELETON = Skeleton(HAND_JOINTS)

# A mean hand, with MediaPipe's joint positions.
_KNUCKLES = np.array([[0.32, 0.96, 0], [0.09, 1, 0], [-0.11, 0.95, 0], [-0.31, 0.83, 0]])
_FINGER_BONE_LENGTHS = np.array([[40, 24, 20], [43, 26, 21], [40, 25, 20], [30, 20, 19]]) / 100
_THUMB_BASE = np.array([0.27, 0.17, 0.12])
_THUMB_BONE_LENGTHS = np.array([0.41, 0.36, 0.28])

_CONVERGENCE = np.array([-0.1, 0.03, 0.16, 0.32])  # flexing fingers tilt toward the thumb's base
# The displacement of each knuckle at full flexion, which cups the palm.
_CUPPING_OFFSETS = np.array([[0, 0, 0], [0, 0, -0.03], [0.01, -0.02, 0], [0.03, -0.03, 0.06]])
_THUMB_POLE = np.array([1, -0.2, 0.05])  # the direction in which a flexed thumb's joints point
# Cumulative bone angles of the thumb, in 16 steps from straight to fully flexed.
_THUMB_ANGLES = np.linspace(0, 1, 16)[:, None] * np.radians([0, 60, 135])


@dataclass(frozen=True)
class Hand:
    """One subject's proportions and articulation biases."""

    knuckles: Array
    finger_bone_lengths: Array
    thumb_scale: float
    thickness: float
    flexion_scale: float
    abduction_scale: float

    @classmethod
    def from_rng(cls, rng: np.random.Generator) -> Self:
        width, finger_scale, thumb_scale, thickness, flexion_scale = 1 + _sample_noise(rng, 0.06, 5)
        return cls(
            knuckles=_KNUCKLES * [width, 1, 1] + _sample_noise(rng, 0.01, 4, 3),
            finger_bone_lengths=_FINGER_BONE_LENGTHS
            * (finger_scale + _sample_noise(rng, 0.03, 4, 3)),
            thumb_scale=(finger_scale + thumb_scale) / 2,
            thickness=(width + thickness) / 2,
            flexion_scale=flexion_scale,
            abduction_scale=1 + float(_sample_noise(rng, 0.15)),
        )

    def sample_poses(
        self, shapes: Sequence[Shape], take_count: int, rng: np.random.Generator
    ) -> Array:
        """Return joints of shape (len(shapes) × take_count, 21, 3) in the palm's frame.

        The takes of one shape are consecutive.
        """

        def repeat_per_take(rows: Sequence[ArrayLike]) -> Array:
            return np.repeat(np.array(rows, float), take_count, 0)

        def sample_deviation(*size: int) -> Array:
            """Sum the subject's bias for each shape, and independent noise for each take."""
            bias = np.repeat(_sample_noise(rng, 1, len(shapes), *size), take_count, 0)
            return np.asarray(bias + _sample_noise(rng, 0.6, *bias.shape))

        flexions = repeat_per_take([shape.flexions for shape in shapes]) * self.flexion_scale
        # A straight finger varies less, as it is at its joint limits.
        noise_scale = 0.3 + flexions.max(2, keepdims=True) / 100
        # The second term is common to all fingers, which share tendons.
        flexions += noise_scale * (3 * sample_deviation(4, 3) + 7 * sample_deviation(1, 3))
        abductions = repeat_per_take([self._scale_abductions(shape.abductions) for shape in shapes])
        abductions += 2 * sample_deviation(4)
        targets = [shape.thumb_target for shape in shapes]
        anchor_weights = repeat_per_take(
            [np.eye(21)[list(target.anchor_joints)].mean(0) for target in targets]
        )
        is_free = anchor_weights[:, :1]  # a thumb anchored to the wrist touches no finger
        offsets = repeat_per_take([target.offset for target in targets])
        offsets += (0.03 + 0.05 * is_free) * sample_deviation(3)
        max_extensions = repeat_per_take([target.max_extension for target in targets])
        return self._solve_poses(flexions, abductions, anchor_weights, offsets, max_extensions)

    def _solve_poses(
        self,
        flexions: Array,
        abductions: Array,
        anchor_weights: Array,
        offsets: Array,
        max_extensions: Array,
    ) -> Array:
        """Where the thumb cannot reach its target finger, flex the bent fingers further."""
        joints = np.zeros((len(flexions), 21, 3))
        is_adjustable = (flexions.max(2) > 32) * (1 - anchor_weights[:, :1])
        for _ in range(3):
            limited_flexions = flexions.clip(MIN_FLEXION_DEGREES, MAX_FLEXION_DEGREES)
            joints[:, 5:] = self._compute_fingers(limited_flexions, abductions)
            targets = np.einsum("nj,njd->nd", anchor_weights, joints) + offsets
            joints[:, 1:5] = self._solve_thumb(targets, max_extensions)
            residuals = compute_norm(targets - joints[:, 4], keepdims=True)
            flexions = flexions + (residuals * is_adjustable)[..., None] * [50, 30, 0]
        palm_axes = compute_palm_axes(joints, SKELETON)  # cupping has rotated the palm slightly
        assert palm_axes is not None
        return np.asarray(joints @ palm_axes)

    def _scale_abductions(self, abductions: Array) -> Array:
        """The subject's bias applies to spread fingers, but not to closed or crossed ones."""
        return abductions * self.abduction_scale if abductions[0] > abductions[1] else abductions

    def _compute_fingers(self, flexions: Array, abductions: Array) -> Array:
        """Return shape (n, 16, 3) by forward kinematics. Each finger flexes in one plane."""
        closure = np.sin(np.radians(flexions[..., :1].clip(0)))
        angles = np.radians(abductions)[..., None] * (1 - closure)  # a flexed knuckle cannot abduct
        distal_axis = np.sin(angles) * [1, 0, 0] + np.cos(angles) * [0, 1, 0]
        palmar_axis = _orthonormalize_vector(
            _CONVERGENCE[:, None] * [1, 0, 0] + [0, 0, 1], distal_axis
        )
        knuckles = self.knuckles + closure * _CUPPING_OFFSETS
        bone_angles = np.radians(flexions).cumsum(2)
        chains = _compute_chain(
            knuckles, self.finger_bone_lengths, bone_angles, distal_axis, palmar_axis
        )
        return chains.reshape(-1, 16, 3)

    def _solve_thumb(self, targets: Array, max_extensions: Array) -> Array:
        """Flex until the tip is at its target or, if that is out of range, point at it."""
        bone_lengths = _THUMB_BONE_LENGTHS * self.thumb_scale
        base = _THUMB_BASE + targets[:, :1].clip(0, 1) * [0.08, -0.02, -0.06]
        target_distances = compute_norm(targets - base)
        tips = np.exp(1j * _THUMB_ANGLES) @ bone_lengths
        # Angles are relative to the line from base to tip, so that the chain ends on that line.
        angle_table = _THUMB_ANGLES - np.angle(tips)[:, None]
        tip_distances = np.minimum(target_distances, max_extensions * bone_lengths.sum())
        angles = np.stack(
            [np.interp(-tip_distances, -abs(tips), column) for column in angle_table.T], 1
        )
        distal_axis = (targets - base) / target_distances[:, None]
        palmar_axis = _orthonormalize_vector(-_THUMB_POLE, distal_axis)
        return _compute_chain(base, bone_lengths, angles, distal_axis, palmar_axis)


def _compute_chain(
    base: Array, bone_lengths: Array, angles: Array, distal_axis: Array, palmar_axis: Array
) -> Array:
    """Return `base` and each bone's end. `angles` are from `distal_axis` toward `palmar_axis`."""
    directions = np.cos(angles)[..., None] * distal_axis[..., None, :]
    directions += np.sin(angles)[..., None] * palmar_axis[..., None, :]
    return np.concatenate([base[..., None, :], bone_lengths[..., None] * directions], -2).cumsum(-2)


def _orthonormalize_vector(vector: Array, unit_axis: Array) -> Array:
    """Remove the component along `unit_axis`, and normalize: one Gram-Schmidt step."""
    orthogonal = vector - unit_axis * (unit_axis * vector).sum(-1, keepdims=True)
    return np.asarray(orthogonal / compute_norm(orthogonal, keepdims=True))


def _sample_noise(rng: np.random.Generator, std: float, *size: int) -> Array:
    """Sample Gaussian noise, clipped at two standard deviations to keep the anatomy plausible."""
    return std * np.clip(rng.standard_normal(size), -2, 2)
