"""Estimates where untracked joints are assumed to be, alike in training and in a stream."""

import numpy as np

from kinelex.arrays import Array, compute_norm, group_indices, subsample_evenly
from kinelex.data import Take
from kinelex.preprocessing.imputation import fill_missing_joints, impute_from_rest_pose
from kinelex.preprocessing.normalization import compute_radius
from kinelex.training.dataset import Dataset

MAX_REST_DEVIATION_RADII = 0.25  # a joint is at rest if all shapes hold it this close


def estimate_rest_pose(dataset: Dataset, dims: int) -> Array:
    """Return `[joint, axis]`: how motions begin or, without any, what all shapes have in common.

    Other joints lie on their neighbors, so that a shape out of view is never imputed.
    """
    skeleton = dataset.layout.skeleton
    class_rows = group_indices(dataset.labels)
    motion_rows = [
        rows for rows, is_static in zip(class_rows, dataset.is_static, strict=True) if not is_static
    ]
    rows = np.concatenate([subsample_evenly(rows, 3) for rows in motion_rows or class_rows])
    poses = np.array([_get_first_positions(dataset.takes[row])[:, :dims] for row in rows])
    if dataset.layout.kind == "points":
        root = skeleton.find_pair("shoulder") or [np.isnan(poses[..., 0]).sum(0).argmin()]
        poses = poses - poses[:, root].mean(1, keepdims=True)
    is_tracked = ~np.isnan(poses[..., 0]).all(0)
    rest_pose = np.full(poses.shape[1:], np.nan)
    rest_pose[is_tracked] = np.nanmedian(poses[:, is_tracked], 0)
    if not motion_rows and is_tracked.any():
        max_deviation = MAX_REST_DEVIATION_RADII * compute_radius(rest_pose[is_tracked])
        is_common = compute_norm(poses - rest_pose).max(0) <= max_deviation
        rest_pose[~is_common | (len(class_rows) == 1)] = np.nan
    if skeleton.is_hand or np.isnan(rest_pose).all():  # a hand's absence is part of the gesture
        return np.zeros(rest_pose.shape)
    return np.asarray(fill_missing_joints(rest_pose[None], np.zeros(1), skeleton)[0][0])


def impute_missing_joints(take: Take, rest_pose: Array) -> Take:
    """Return `take` with the joints that it never tracks in `rest_pose`."""
    is_known = np.asarray(take.tracked.any(0))
    if is_known.all():
        return take
    frames = take.frames[..., : rest_pose.shape[1]]
    frames, times = fill_missing_joints(frames, take.times, take.skeleton)
    frames = impute_from_rest_pose(frames, is_known, rest_pose, take.skeleton)
    return take.replace(frames, times=times, events=())


def _get_first_positions(take: Take) -> Array:
    return np.asarray(take.frames[take.tracked.argmax(0), np.arange(len(take.skeleton))])
