"""The wrist's roll, pitch and yaw, and their estimation from 3-D landmarks.

They are intrinsic Euler angles in degrees, applied in that order to the shape's reference pose.
Roll is about the line from the wrist to the knuckles, pitch about the line across the knuckles,
and yaw about the palm's normal.
"""

from collections.abc import Sequence

import numpy as np
lazy from scipy.spatial.transform import Rotation

from kinelex.arrays import EPSILON, Array, compute_norm, group_indices
from kinelex.data import Skeleton, Take
from kinelex.data.joint_names import FINGERS
from kinelex.preprocessing.static_poses import extract_static_pose

AXES = ("roll", "pitch", "yaw")
PAPER_RANGES = frozendict(roll=(-90.0, 70.0), pitch=(-90.0, 90.0), yaw=(-20.0, 90.0))
LIMITED_RANGES = frozendict(dict.fromkeys(AXES, (-20.0, 20.0)))

_EULER_SEQUENCE = "YXZ"  # X is across the palm, Y along it, and Z its normal
_DEPTH_SCALES = 2.0 ** np.arange(-3, 3.5, 0.5)
_MAX_DEPTH_TEST_POSE_COUNT = 2000


def build_rotation_matrices(angles: Array) -> Array:
    """Convert `angles` of shape (n, 3) to (n, 3, 3), to be applied as `palm_axes @ matrices`."""
    matrices: Array = Rotation.from_euler(_EULER_SEQUENCE, angles, degrees=True).as_matrix()
    return matrices


def compute_palm_axes(poses: Array, skeleton: Skeleton) -> Array | None:
    """Return an orthonormal basis per pose, of shape (n, 3, 3), or None without a 3-D palm.

    Its columns point across the palm toward the thumb, along the palm, and along its normal.
    """
    if (palm_joints := _find_palm_joints(skeleton)) is None or poses.shape[2] != 3:
        return None
    wrist, *knuckles = palm_joints
    longitudinal = _normalize_vectors(poses[:, knuckles].mean(1) - poses[:, wrist])
    knuckle_line = poses[:, knuckles[0]] - poses[:, knuckles[-1]]
    normal = _normalize_vectors(np.cross(knuckle_line, longitudinal))
    return np.stack([np.cross(longitudinal, normal), longitudinal, normal], 2)


def estimate_wrist_angles(takes: Sequence[Take], labels: Array, is_static: Array) -> Array:
    """Return angles of shape (take_count, 3): as recorded, or else estimated, or else NaN.

    `labels` index `is_static`. Only static 3-D hands are estimated, relative to the mean rotation
    of their class.
    """
    angles = np.array([take.angles or (np.nan,) * 3 for take in takes], float)
    missing_rows = np.flatnonzero(np.isnan(angles).all(1) & is_static[labels])
    skeleton = takes[0].skeleton
    if not len(missing_rows) or takes[0].frames.shape[2] != 3 or not _find_palm_joints(skeleton):
        return angles
    poses = np.array([extract_static_pose(takes[row]) for row in missing_rows.tolist()], np.float64)
    palm_axes = compute_palm_axes(poses, skeleton)
    if palm_axes is None or not has_true_depth(poses, skeleton):
        return angles
    valid_indices = np.flatnonzero(np.linalg.det(palm_axes) > 0.5)
    valid_rows = missing_rows[valid_indices]
    for class_indices in group_indices(labels[valid_rows]) if len(valid_rows) else []:
        rotations = Rotation.from_matrix(palm_axes[valid_indices[class_indices]])
        relative_rotations = rotations.mean().inv() * rotations
        angles[valid_rows[class_indices]] = _compute_euler_angles(relative_rotations.as_matrix())
    return angles


def has_true_depth(poses: Array, skeleton: Skeleton) -> bool:
    """Return whether z has the scale of x and y: only then are bone lengths rotation-invariant."""
    parents, children = np.transpose(skeleton.bones)
    sample = poses[:_MAX_DEPTH_TEST_POSE_COUNT]
    bones = sample[:, children] - sample[:, parents]
    if not bones[..., 2].any():
        return False
    variations = []
    for scale in _DEPTH_SCALES:
        lengths = compute_norm(bones * [1, 1, scale])
        variations.append((lengths / (lengths.sum(1, keepdims=True) + EPSILON)).std(0).sum())
    unscaled_variation = variations[int(np.flatnonzero(_DEPTH_SCALES == 1)[0])]
    return bool(unscaled_variation <= 1.1 * min(variations) + 1e-6)


def _compute_euler_angles(matrices: Array) -> Array:
    """Invert `build_rotation_matrices`."""
    roll = np.arctan2(matrices[:, 0, 2], matrices[:, 2, 2])
    pitch = np.arcsin(np.clip(-matrices[:, 1, 2], -1, 1))
    yaw = np.arctan2(matrices[:, 1, 0], matrices[:, 1, 1])
    return np.asarray(np.degrees(np.stack([roll, pitch, yaw], 1)))


def _find_palm_joints(skeleton: Skeleton) -> list[int] | None:
    """Return the indices of the wrist, then of the knuckles from index to little finger."""
    if not skeleton.is_hand or skeleton.symmetries:
        return None
    parts = sorted(skeleton.parts.items(), key=lambda item: item[0].segment)
    roots = [joint for name in ("wrist", "palm") for part, joint in parts if part.name == name]
    fingers = ([joint for part, joint in parts if part.name == name] for name in FINGERS[1:])
    knuckles = [joints[max(len(joints) - 4, 0)] for joints in fingers if len(joints) > 2]
    return [roots[0], *knuckles] if roots and len(knuckles) > 1 else None


def _normalize_vectors(vectors: Array) -> Array:
    unit_vectors: Array = vectors / (compute_norm(vectors, keepdims=True) + EPSILON)
    return unit_vectors
