"""The input of a trainer, and the distances within and between its classes."""

from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array, group_indices, subsample_evenly

_MAX_SPREAD_TAKES = 1000  # of one class; more would not change the mean over their pairs


class LabeledFeatures(NamedTuple):
    """A row of `features` for each take, with labels below `class_count`. A class may be empty."""

    features: Array
    labels: Array
    class_count: int

    def select_rows(self, rows: Array) -> LabeledFeatures:
        return LabeledFeatures(self.features[rows], self.labels[rows], self.class_count)

    @property
    def class_counts(self) -> Array:
        return np.bincount(self.labels, minlength=self.class_count)

    @property
    def one_hot_targets(self) -> Array:
        """`[take, class]`."""
        return np.eye(self.class_count, dtype=np.float32)[self.labels]


class Geometry(NamedTuple):
    """`spread` is `[class]` and `distance` is `[class, class]`, with NaN for too few takes."""

    spread: Array
    distance: Array


def compute_euclidean_geometry(data: LabeledFeatures) -> Geometry:
    """Return the mean distance within each class, and the distances between class means."""
    spread = np.full(data.class_count, np.nan)
    means = np.full((data.class_count, data.features[0].size), np.nan)
    for rows in group_indices(data.labels):
        label = data.labels[rows[0]]
        vectors = data.features[rows].reshape(len(rows), -1).astype(np.float32)
        mean = vectors.mean(0)
        means[label] = mean
        vectors -= mean
        if len(rows) > 1:
            distances = np.sqrt(
                compute_squared_distances(subsample_evenly(vectors, _MAX_SPREAD_TAKES))
            )
            spread[label] = distances.sum(dtype=float) / (distances.size - len(distances))
    return Geometry(spread, np.sqrt(compute_squared_distances(means - np.nanmean(means, 0))))


def compute_squared_distances(vectors: Array) -> Array:
    """Return `[row, row]`. The rows should be centered, to limit cancellation."""
    products = vectors @ vectors.T
    squared_norms = products.diagonal()
    return np.asarray(np.maximum(squared_norms[:, None] + squared_norms - 2 * products, 0))
