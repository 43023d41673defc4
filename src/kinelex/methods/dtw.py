"""Nearest-neighbor trainers under dynamic time warping: unweighted, equal and global weights."""

import numpy as np

from kinelex.arrays import Array, group_indices, subsample_evenly
from kinelex.methods.labeled_features import Geometry, LabeledFeatures
from kinelex.methods.nearest_neighbor import NearestNeighborTrainer
from kinelex.runtime.classifiers.metrics import DtwMetric
lazy from kinelex.distances.dtw import joint_weighted_dtw

_MAX_MEDOID_TAKES = 200


class DtwTrainer(NearestNeighborTrainer):
    """Two frames cost their squared distance. Subclasses learn joint weights in `fit_metric`."""

    def fit_metric(self, data: LabeledFeatures) -> DtwMetric:
        return DtwMetric()

    def compute_geometry(self, data: LabeledFeatures) -> Geometry:
        """DTW has no mean, so each class is represented by its medoid."""
        metric = self.fit_metric(data)
        medoid_rows = []
        spread = np.full(data.class_count, np.nan)
        for rows in group_indices(data.labels):
            sample_rows = subsample_evenly(rows, _MAX_MEDOID_TAKES)
            costs = compute_pairwise_costs(metric, data.select_rows(sample_rows))
            medoid_rows.append(sample_rows[costs.sum(0).argmin()])
            if len(sample_rows) > 1:
                spread[data.labels[rows[0]]] = costs.sum() / (costs.size - len(costs))
        medoids = data.select_rows(np.array(medoid_rows))
        costs = compute_pairwise_costs(metric, medoids)
        distance = np.full((data.class_count, data.class_count), np.nan)
        distance[np.ix_(medoids.labels, medoids.labels)] = (costs + costs.T) / 2
        return Geometry(spread, distance)


class EqualDtwTrainer(DtwTrainer):
    """Two frames cost the mean of their joints' distances."""

    def fit_metric(self, data: LabeledFeatures) -> DtwMetric:
        return DtwMetric(normalize_weights(np.ones((data.class_count, data.features.shape[2]))))


class GlobalDtwTrainer(DtwTrainer):
    """Reyes et al. (2011): one weight per joint for all gestures, from that joint's DTW costs."""

    def fit_metric(self, data: LabeledFeatures) -> DtwMetric:
        sample = sample_each_class(data)
        weights = np.zeros(data.features.shape[2])
        for joint in range(len(weights)):
            series = sample.features[:, :, joint : joint + 1]
            if means := compute_mean_costs(joint_weighted_dtw(series, series, [1]), sample.labels):
                within, between = means
                weights[joint] = (between - within) / between if between > within else 0
        return DtwMetric(np.tile(normalize_weights(weights), (data.class_count, 1)))


def compute_pairwise_costs(metric: DtwMetric, data: LabeledFeatures) -> Array:
    """Return `[query, reference]` among the takes of `data`."""
    return metric.compute_costs(data.features, data.labels, data.features).T


def normalize_weights(weights: Array) -> Array:
    """Scale each row to a sum of 1. A row of zeros becomes equal weights."""
    weights = np.where(weights.any(-1, keepdims=True), weights, 1)
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def sample_each_class(data: LabeledFeatures, max_take_count: int = 128) -> LabeledFeatures:
    """Return enough takes of each class to compare mean costs within and between classes."""
    class_rows = group_indices(data.labels)
    quota = max(2, max_take_count // len(class_rows))
    return data.select_rows(np.concatenate([subsample_evenly(rows, quota) for rows in class_rows]))


def compute_mean_costs(costs: Array, labels: Array) -> tuple[float, float] | None:
    """Return D_W and D_B, the mean costs within and between classes, if both exist."""
    is_same_class = labels[:, None] == labels
    within_costs = costs[is_same_class & ~np.eye(len(labels), dtype=bool)]
    if is_same_class.all() or not within_costs.size:
        return None
    return within_costs.mean(), costs[~is_same_class].mean()
