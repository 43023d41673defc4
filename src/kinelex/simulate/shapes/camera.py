"""An orthographic camera model: turns joints into noisy landmarks or into shaded pictures."""

import numpy as np

from kinelex.arrays import EPSILON, Array
from kinelex.data.picture import PICTURE_SIZE
lazy from kinelex.simulate.shapes.rasterizer import render_capsules

# The surface is a union of capsules between spheres, with radii in palm lengths. Spheres 0 to 20
# are the joints. Then come two beside the wrist, three between knuckles, and one in the thumb web.
_FINGER_RADII = np.outer([1, 1.02, 0.96, 0.86], [0.135, 0.115, 0.102, 0.09]).ravel()
_PALM_RADII = [0.2, 0.21, 0.136, 0.134, 0.123, 0.12]
_RADII = np.array([0.21, 0.23, 0.16, 0.125, 0.105, *_FINGER_RADII, *_PALM_RADII])
_PALM_CAPSULES = [(21, 5), (21, 23), (0, 9), (0, 24), (22, 13), (22, 25), (22, 17), (21, 22)]
_WEB_CAPSULES = [(1, 5), (2, 26)]
_DIGIT_CAPSULES = [(base + bone, base + bone + 1) for base in range(1, 21, 4) for bone in range(3)]
_CAPSULES = np.array(_PALM_CAPSULES + _WEB_CAPSULES + _DIGIT_CAPSULES)
# Shape (21, capsule_count). A capsule cannot occlude the joints at its ends.
_CAN_OCCLUDE = (np.arange(21)[:, None, None] != _CAPSULES).all(2)

# Standard deviations of the tracking error, in palm lengths.
VISIBLE_NOISE_STD = 0.012
OCCLUDED_NOISE_STD = 0.04
DEPTH_NOISE_FACTOR = 2.0
# In image heights, the unit of the tracker's output.
PALM_LENGTH = 0.2
WRIST_POSITION = (0.5, 0.5, 0.0)


def simulate_landmarks(joints: Array, rng: np.random.Generator) -> Array:
    """Add tracking noise, which is larger for occluded joints, to `joints` of shape (n, 21, 3)."""
    noise_std = np.where(find_occluded_joints(joints), OCCLUDED_NOISE_STD, VISIBLE_NOISE_STD)
    noise_std = noise_std[..., None] * [1, 1, DEPTH_NOISE_FACTOR]
    landmarks = joints + noise_std * rng.standard_normal(joints.shape)
    return np.asarray(PALM_LENGTH * (landmarks - landmarks[:, :1] * [0, 0, 1]) + WRIST_POSITION)


def find_occluded_joints(joints: Array) -> Array:
    """Return a mask of shape (n, 21): whether a capsule lies between the joint and the camera."""
    x, y, z = _compute_sphere_centers(joints).astype(np.float32).transpose(2, 0, 1)
    is_occluded = np.zeros((len(joints), 21), bool)
    for (start, end), can_occlude in zip(_CAPSULES, _CAN_OCCLUDE.T, strict=True):
        # From the capsule's start, p leads to each joint, and d to the capsule's end.
        px, py, pz = (axis[:, :21] - axis[:, [start]] for axis in (x, y, z))
        dx, dy, dz = (axis[:, [end]] - axis[:, [start]] for axis in (x, y, z))
        fraction = ((px * dx + py * dy) / (dx * dx + dy * dy + EPSILON)).clip(0, 1)
        radius = _RADII[start] + fraction * (_RADII[end] - _RADII[start])
        is_inside = (px - fraction * dx) ** 2 + (py - fraction * dy) ** 2 < radius**2
        is_occluded |= can_occlude & is_inside & (pz - fraction * dz > _RADII[:21])
    return is_occluded


def render_pictures(joints: Array, thickness: float, rng: np.random.Generator) -> Array:
    """Render each hand in the format of `Take.picture`, with a random frontal light direction."""
    centers = _compute_sphere_centers(joints)
    radii = thickness * _RADII[:, None]
    box_min = (centers - radii).min(1, keepdims=True)
    box_max = (centers + radii).max(1, keepdims=True)
    scale = PICTURE_SIZE / (box_max - box_min)[..., :2].max(2, keepdims=True)
    picture_center = (PICTURE_SIZE - 1) / 2 * np.array([1, 1, 0])
    centers = scale * (centers - (box_min + box_max) / 2) + picture_center
    light_directions = [0, -0.3, -1] + rng.standard_normal((len(joints), 3)) * [0.2, 0.15, 0]
    spheres = np.concatenate([centers, scale * radii], 2)
    return render_capsules(spheres, _CAPSULES, light_directions, PICTURE_SIZE)


def _compute_sphere_centers(joints: Array) -> Array:
    wrist = joints[:, :1]
    wrist_offset = 0.2 * (joints[:, [5]] - joints[:, [17]])
    knuckle_midpoints = (joints[:, 5:14:4] + joints[:, 9:18:4]) / 2
    web = wrist + 0.8 * (joints[:, [5]] - wrist)
    return np.concatenate(
        [joints, wrist + wrist_offset, wrist - wrist_offset, knuckle_midpoints, web], 1
    )
