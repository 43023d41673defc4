"""Fits a Nyström kernel ridge regression that is cheap enough to evaluate at every tick."""

from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array, compute_norm, subsample_evenly
from kinelex.runtime.model_file.archive import round_to_float16
from kinelex.runtime.streaming.motion_detector import LowRankKernel

POSITIVE_ANCHOR_COUNT = 500
NEGATIVE_ANCHOR_COUNT = 300
COMPONENTS_PER_MOTION = 12
MIN_COMPONENTS = 24
MAX_COMPONENTS = 192
WHITENING_EXPONENT = 0.2  # raises weak components towards strong ones
KERNEL_GAMMA = 0.5  # on the mean squared difference of standardized features
REGULARIZATION = 0.05
_BLOCK_ROWS = 256


class WindowRegression(NamedTuple):
    kernel: LowRankKernel
    weights: Array
    held_out_scores: Array
    """`[row, motion]`, each from the other folds."""


def fit_window_regression(features: Array, targets: Array, folds: Array) -> WindowRegression:
    """`targets` is one-hot, with zeros for negatives. Rows of fold -1 are never held out."""
    is_positive = targets.any(1)
    anchor_rows = np.r_[
        subsample_evenly(np.flatnonzero(is_positive), POSITIVE_ANCHOR_COUNT),
        subsample_evenly(np.flatnonzero(~is_positive), NEGATIVE_ANCHOR_COUNT),
    ]
    component_count = min(
        max(COMPONENTS_PER_MOTION * targets.shape[1], MIN_COMPONENTS), MAX_COMPONENTS
    )
    kernel = _fit_kernel(features, anchor_rows, component_count)
    starts = range(0, len(features), _BLOCK_ROWS)
    blocks = [kernel.compute_values(features[start : start + _BLOCK_ROWS]) for start in starts]
    values = np.concatenate(blocks, dtype=float)
    normal_matrix = (
        values.T @ values + REGULARIZATION * (values[anchor_rows] + values[anchor_rows].T) / 2
    )
    normal_matrix += REGULARIZATION * 0.05 * np.eye(len(anchor_rows))
    right_hand_side = values.T @ targets
    held_out_scores = np.zeros_like(targets)
    for fold in np.unique(folds[folds >= 0]):
        is_test = folds == fold
        is_kept = folds[anchor_rows] != fold
        test_values = values[is_test]
        fold_matrix = (normal_matrix - test_values.T @ test_values)[np.ix_(is_kept, is_kept)]
        fold_side = (right_hand_side - test_values.T @ targets[is_test])[is_kept]
        held_out_scores[is_test] = test_values[:, is_kept] @ np.linalg.solve(fold_matrix, fold_side)
    weights = np.linalg.solve(normal_matrix, right_hand_side).astype(np.float32)
    return WindowRegression(kernel, weights, held_out_scores)


def _fit_kernel(features: Array, anchor_rows: Array, component_count: int) -> LowRankKernel:
    sample = subsample_evenly(features, 3000)
    means = round_to_float16(sample.mean(0))
    scales = round_to_float16((KERNEL_GAMMA / features.shape[1]) ** 0.5 / (sample.std(0) + 0.02))
    anchors = (features[anchor_rows] - means) * scales
    eigenvalues, eigenvectors = np.linalg.eigh(anchors @ anchors.T)
    eigenvalues = eigenvalues[-component_count:].clip(1e-4 * eigenvalues[-1] + 1e-9)
    components = round_to_float16(
        anchors.T @ eigenvectors[:, -component_count:] / np.sqrt(eigenvalues)
    )
    gains = eigenvalues**-WHITENING_EXPONENT
    gains *= np.sqrt(eigenvalues.sum() / (eigenvalues * gains**2).sum())
    scaled_anchors = round_to_float16(anchors @ components * gains**2)
    return LowRankKernel(
        feature_means=means,
        feature_scales=scales,
        components=components,
        whitening_gains=gains**2 - 1,
        scaled_anchors=np.ascontiguousarray(2 * scaled_anchors.T),
        anchor_squared_norms=compute_norm(scaled_anchors / gains) ** 2,
    )
