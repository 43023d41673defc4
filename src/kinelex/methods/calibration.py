"""Fits a rejection threshold and a softmax temperature to held-out scores."""

import numpy as np

from kinelex.arrays import Array, subsample_evenly
from kinelex.errors import KinelexError
from kinelex.runtime.calibration import Calibration


def calibrate_scores(scores: Array, labels: Array) -> Calibration:
    """Put the threshold between the scores of the true class and those of the best other one."""
    true_scores = get_true_class_scores(scores, labels)
    positive = _compute_finite_quantile(true_scores, 0.1)
    threshold = _compute_finite_quantile(mask_true_class_scores(scores, labels).max(1), 0.7)
    # Takes by the same person score higher than a new person's will, so lean towards the negatives.
    if positive is not None:
        threshold = (
            positive - 1 if threshold is None else min(threshold, (positive + threshold) / 2)
        )
    if threshold is None:
        raise KinelexError(
            "This method needs two takes to learn from. Use auto, or add one.", parameter="method"
        )
    return Calibration(threshold, 1.0, _fit_inverse_temperature(scores, true_scores))


def get_true_class_scores(scores: Array, labels: Array) -> Array:
    return np.asarray(scores[np.arange(len(labels)), labels])


def mask_true_class_scores(scores: Array, labels: Array) -> Array:
    """Return `scores` with -inf for each take's true class."""
    return np.where(labels[:, None] == np.arange(scores.shape[1]), -np.inf, scores)


def _fit_inverse_temperature(scores: Array, true_scores: Array) -> float:
    """Temperature scaling (Guo et al., 2017): minimize the negative log-likelihood on a grid."""
    rows = subsample_evenly(np.flatnonzero(true_scores > -np.inf), 2000)
    differences = scores[rows] - true_scores[rows, None]
    candidates = np.geomspace(1, 30, 15)
    # The log-normal prior decides when no take is misclassified.
    losses = [
        np.logaddexp.reduce(candidate * differences, axis=1).sum() + np.log(candidate / 4) ** 2
        for candidate in candidates
    ]
    return float(candidates[np.argmin(losses)])


def _compute_finite_quantile(scores: Array, fraction: float) -> float | None:
    finite_scores = scores[np.isfinite(scores)]
    return float(np.quantile(finite_scores, fraction)) if len(finite_scores) else None
