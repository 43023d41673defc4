"""The linear algebra of kernel ridge regression: exact, and by the Nyström approximation."""

import numpy as np

from kinelex.arrays import Array, group_indices, subsample_evenly
from kinelex.methods.labeled_features import LabeledFeatures, compute_squared_distances
from kinelex.runtime.classifiers.kernel_ridge import Anchors, Kernel, split_into_blocks
from kinelex.runtime.model_file.archive import round_to_float16

REGULARIZATION = 0.01
MAX_EXACT_TAKES = 3000  # beyond that, ANCHOR_COUNT takes carry the model and cost grows linearly
ANCHOR_COUNT = 2000


def select_anchor_rows(labels: Array) -> Array:
    """Return all rows or, beyond MAX_EXACT_TAKES, equally many from each class."""
    if len(labels) <= MAX_EXACT_TAKES:
        return np.arange(len(labels))
    class_rows = group_indices(labels)
    sizes = np.array([len(rows) for rows in class_rows])
    quotas = (n for n in range(1, ANCHOR_COUNT) if np.minimum(sizes, n).sum() >= ANCHOR_COUNT)
    quota = next(quotas, ANCHOR_COUNT)
    return np.sort(np.concatenate([subsample_evenly(rows, quota) for rows in class_rows]))


def build_anchors(
    kernel: Kernel, data: LabeledFeatures, *, is_rounded: bool = False
) -> tuple[Anchors, Array]:
    """Return the anchors and their Gram matrix. `is_rounded` makes them exact in float16."""
    vectors = data.features[select_anchor_rows(data.labels)]
    center = vectors.mean(0)
    vectors = round_to_float16(vectors - center) if is_rounded else vectors - center
    anchors = Anchors(kernel, center, vectors, np.vecdot(vectors, vectors))
    return anchors, kernel.compute_values(compute_squared_distances(vectors))


def compute_kernel_matrix(anchors: Anchors, features: Array) -> Array:
    """Return `[take, anchor]`, computed in blocks to bound the temporary memory."""
    values = np.empty((len(features), len(anchors.vectors)), np.float32)
    for block, output in zip(split_into_blocks(features), split_into_blocks(values), strict=True):
        output[:] = anchors.compute_kernel_values(block)
    return values


def add_regularization(gram_matrix: Array) -> Array:
    matrix = gram_matrix.astype(float)
    matrix[np.diag_indices(len(matrix))] += REGULARIZATION
    return matrix


def solve_weights(anchors: Anchors, gram_matrix: Array, data: LabeledFeatures) -> Array:
    """Return `[anchor, class]`."""
    if len(gram_matrix) == len(data.labels):
        return np.linalg.solve(add_regularization(gram_matrix), data.one_hot_targets)
    kernel_values = compute_kernel_matrix(anchors, data.features)
    return solve_nystroem(gram_matrix, *build_normal_equations(kernel_values, data.one_hot_targets))


def build_normal_equations(kernel_values: Array, targets: Array) -> tuple[Array, Array]:
    """Return KᵀK and KᵀY, in float64 because they square the condition number."""
    anchor_count = kernel_values.shape[1]
    normal_matrix = np.zeros((anchor_count, anchor_count))
    right_hand_side = np.zeros((anchor_count, targets.shape[1]))
    for block, block_targets in zip(*map(split_into_blocks, (kernel_values, targets)), strict=True):
        values = block.astype(float)
        normal_matrix += values.T @ values
        right_hand_side += values.T @ block_targets
    return normal_matrix, right_hand_side


def solve_nystroem(gram_matrix: Array, normal_matrix: Array, right_hand_side: Array) -> Array:
    # The small diagonal keeps duplicate anchors from making the system singular.
    penalty = REGULARIZATION * (gram_matrix + 1e-3 * np.eye(len(gram_matrix)))
    return np.linalg.solve(normal_matrix + penalty, right_hand_side)


def score_folds_in_closed_form(
    inverse_gram: Array, data: LabeledFeatures, fold_indices: Array
) -> Array:
    """Return each fold's scores given the other folds, from blocks of the inverse Gram matrix.

    This is the block form of leave-one-out for Gaussian processes (Rasmussen and Williams, 2006).
    """
    targets = data.one_hot_targets
    weights = inverse_gram @ targets
    class_counts = data.class_counts
    scores = np.empty(targets.shape, np.float32)
    test_sets = group_indices(fold_indices)
    for size in {*map(len, test_sets)}:  # folds of one size are solved as a batch
        rows = np.array([test_rows for test_rows in test_sets if len(test_rows) == size])
        covariance = np.linalg.inv(inverse_gram[rows[..., None], rows[:, None]].astype(float))
        means = targets[rows] - covariance @ weights[rows]
        fold_scores = means / np.sqrt(covariance.diagonal(0, 1, 2))[..., None]
        has_training_takes = class_counts > targets[rows].sum(1, keepdims=True)
        scores[rows] = np.where(has_training_takes, fold_scores, -np.inf)
    return scores
