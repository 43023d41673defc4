"""Removes a skeleton's translation, scale and rotation."""

from functools import cache

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm
from kinelex.data import Skeleton
from kinelex.data.joint_names import Part
from kinelex.data.layout import is_signal_array

_IDENTITY = np.eye(3, dtype=np.float32)
_OUTER_TO_CROSS = np.cross(_IDENTITY[:, None], _IDENTITY).reshape(9, 3)


def normalize_positions(frames: Array, skeleton: Skeleton) -> Array:
    """Return `[frame, joint, axis]` without the performer's position and size.

    A body is measured from its shoulder center in shoulder widths, after Celebi et al. (2013).
    Without shoulders, the translation is part of the gesture, so only its mean is removed.
    """
    if is_signal_array(frames):
        return frames
    if shoulders := skeleton.find_pair("shoulder"):
        collar = skeleton.parts.get(Part("collar"))
        centered = frames - frames[:, shoulders if collar is None else [collar]].mean(1)[:, None]
        size = np.median(compute_norm(frames[:, shoulders[0]] - frames[:, shoulders[1]]))
    else:
        centered = frames - frames.mean((0, 1))
        size = np.median(compute_radius(frames)) if skeleton.bones else 0
    scaled: Array = centered / (size or np.sqrt((centered**2).sum(2).mean()) or 1)
    return scaled.astype(np.float32)


def compute_radius(frames: Array) -> Array:
    """Return the RMS distance of the joints from their centroid, for `[..., joint, axis]`."""
    centered = frames - frames.mean(-2, keepdims=True)
    radii: Array = np.sqrt(np.einsum("...jd,...jd->...", centered, centered) / frames.shape[-2])
    return radii


def build_bone_matrices(skeleton: Skeleton, root_weights: Array) -> tuple[Array, Array]:
    """Return matrices from joints to bones, and to the vectors between all tips and the root.

    `root_weights` is `[1, joint]`, and defines the root as a weighted mean of joints.
    """
    joints = np.eye(len(skeleton), dtype=np.float32)
    parents, children = np.array(skeleton.bones, int).reshape(-1, 2).T
    endpoints = np.vstack([joints[sorted({*children} - {*parents})], root_weights])
    first, second = np.triu_indices(len(endpoints), 1)
    return joints[children] - joints[parents], endpoints[first] - endpoints[second]


def find_up_axis(frames: Array, skeleton: Skeleton) -> Array | None:
    """Return the signed unit axis that the torso points along, or None without a torso."""
    shoulders = skeleton.find_pair("shoulder")
    if shoulders is None or is_signal_array(frames):
        return None
    hips = _find_joints(skeleton, "hip", "pelvis")
    heads = _find_joints(skeleton, "head", "nose")
    for lower, upper in ((hips, list(shoulders)), (list(shoulders), heads)):
        if lower and upper:
            direction = np.nan_to_num(frames[:, upper].mean(1) - frames[:, lower].mean(1)).sum(0)
            axis = np.abs(direction).argmax()
            if abs(direction[axis]) > EPSILON:
                return np.asarray(np.eye(len(direction))[axis] * np.sign(direction[axis]))
    return None


def compute_facing_rotation(
    poses: Array, skeleton: Skeleton, min_trunk_length: float
) -> Array | None:
    """Return `[pose, 3, 3]` such that `pose @ rotation` faces forward, or None without a torso.

    It rotates about the sensor axis nearest the spine, which preserves leaning. The neck stands
    in for a trunk shorter than `min_trunk_length`, in the unit of `poses`.
    """
    if poses.shape[2] != 3 or not skeleton.find_pair("shoulder"):
        return None
    lateral, trunk, neck = (build_torso_matrix(skeleton) @ poses).swapaxes(0, 1)
    spine = np.where(np.vecdot(trunk, trunk)[:, None] > min_trunk_length**2, trunk, neck)
    up = _IDENTITY.take(np.abs(spine).argmax(1), 0) * np.sign(spine)
    forward = (lateral[:, :, None] * up[:, None]).reshape(-1, 9) @ _OUTER_TO_CROSS
    width = np.sqrt(np.vecdot(forward, forward))[:, None] + EPSILON
    rotations = np.array([lateral * (1 - up * up) / width, up, forward / width]).transpose(1, 2, 0)
    return np.where(width[:, None] > 2 * EPSILON, rotations, _IDENTITY)


def compute_yaw_rotation(poses: Array, up_axis: Array, skeleton: Skeleton) -> Array:
    """Return `[3, 3, tick]`: the rotations about a known `up_axis` that face a torso forward.

    `poses` is `[joint, axis, tick]`.
    """
    horizontal_mask, lateral_basis, vertical_part = _build_yaw_basis(*up_axis.tolist())
    lateral = build_torso_matrix(skeleton)[:1] @ poses.reshape(len(poses), -1)
    lateral = lateral.reshape(poses.shape[1:]) * horizontal_mask
    lateral /= np.sqrt(np.einsum("dt,dt->t", lateral, lateral)) + EPSILON
    return np.asarray((lateral_basis @ lateral).reshape(3, 3, -1) + vertical_part)


@cache
def build_torso_matrix(skeleton: Skeleton) -> Array:
    """Return `[3, joint]`: from joints to the lateral, trunk and neck vectors, or else zeros."""
    joints = np.eye(len(skeleton))
    matrix = np.zeros((3, len(skeleton)), np.float32)
    pairs = [joints[list(pair)] for pair in map(skeleton.find_pair, ("shoulder", "hip")) if pair]
    matrix[0] = sum(right - left for left, right in pairs)
    matrix[1] = pairs[0].mean(0) - pairs[-1].mean(0)
    if heads := _find_joints(skeleton, "head", "nose"):
        matrix[2] = joints[heads[0]] - pairs[0].mean(0)
    return matrix


@cache
def _build_yaw_basis(*up_axis: float) -> tuple[Array, ...]:
    """Return the horizontal mask, and a rotation's linear and constant parts."""
    axes = np.eye(3)
    horizontal_mask = (1 - np.abs(up_axis))[:, None]
    lateral_basis = np.stack([axes, 0 * axes, np.cross(axes, up_axis)], 2).reshape(3, 9).T
    vertical_part = np.outer(up_axis, axes[1])[..., None]
    return tuple(
        part.astype(np.float32) for part in (horizontal_mask, lateral_basis, vertical_part)
    )


def _find_joints(skeleton: Skeleton, *part_names: str) -> list[int]:
    return [index for part, index in skeleton.parts.items() if part.name in part_names]
