"""Joint weights from Fisher's linear discriminant, which Celebi et al. left as future work.

Any two aligned takes give one cost per joint. For each gesture, the discriminant separates the
pairs within that gesture from its pairs with other gestures.
"""

import numpy as np
from scipy.optimize import nnls

from kinelex.arrays import EPSILON, Array, compute_norm, subsample_evenly
from kinelex.distances.dtw import dtw_path
from kinelex.methods.dtw import DtwTrainer, normalize_weights, sample_each_class
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.runtime.classifiers.metrics import DtwMetric

MAX_PAIR_COUNT = 48  # within and between, for each gesture
COVARIANCE_SHRINKAGE = 0.95  # towards equal variances
# Towards the mean over gestures. One that weighted only inactive joints would win every take.
WEIGHT_SHRINKAGE = 0.6


class LdaDtwTrainer(DtwTrainer):
    def fit_metric(self, data: LabeledFeatures) -> DtwMetric:
        sample = sample_each_class(data, 8 * data.class_count)
        weights = np.zeros((data.class_count, data.features.shape[2]))
        for label in np.unique(sample.labels):
            class_rows = np.flatnonzero(sample.labels == label)
            other_rows = np.flatnonzero(sample.labels != label)
            if len(class_rows) > 1 and len(other_rows):
                within_pairs = class_rows[np.transpose(np.triu_indices(len(class_rows), 1))]
                between_pairs = np.stack([other_rows, np.resize(class_rows, len(other_rows))], 1)
                weights[label] = fit_discriminant(
                    _compute_joint_costs(sample.features, within_pairs),
                    _compute_joint_costs(sample.features, between_pairs),
                )
        weights = normalize_weights(weights)
        mean_weights = weights[np.unique(sample.labels)].mean(0)
        return DtwMetric(WEIGHT_SHRINKAGE * mean_weights + (1 - WEIGHT_SHRINKAGE) * weights)


def fit_discriminant(within_costs: Array, between_costs: Array) -> Array:
    """Return Fisher's direction between two `[pair, joint]` arrays, constrained non-negative."""
    groups = (within_costs, between_costs)
    scatter = sum(np.atleast_2d(np.cov(costs.T, bias=True)) for costs in groups)
    identity = np.eye(within_costs.shape[1])
    isotropic = identity * (np.trace(scatter) / len(identity) + EPSILON)
    factor = np.linalg.cholesky(
        (1 - COVARIANCE_SHRINKAGE) * scatter + COVARIANCE_SHRINKAGE * isotropic
    )
    difference = between_costs.mean(0) - within_costs.mean(0)
    return np.asarray(nnls(factor.T, np.linalg.solve(factor, difference))[0])


def _compute_joint_costs(motions: Array, pairs: Array) -> Array:
    costs = []
    for first, second in motions[subsample_evenly(pairs, MAX_PAIR_COUNT)]:
        path = dtw_path(first, second, np.ones(first.shape[1])).path
        costs.append(compute_norm(first[path[:, 0]] - second[path[:, 1]]).sum(0))
    return np.array(costs, float)
