"""Nearest-neighbor classification: a class scores as its nearest reference does."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from kinelex.arrays import EPSILON, MAX_COSTS_PER_BLOCK, Array
from kinelex.parallel import map_parallel
from kinelex.runtime.classifiers.base import Classifier
from kinelex.runtime.classifiers.metrics import DtwMetric, LshMetric, PcaMetric


@dataclass(frozen=True, eq=False)
class NearestNeighborClassifier(Classifier):
    type_tag: ClassVar = "nearest_neighbor"

    metric: PcaMetric | LshMetric | DtwMetric
    references: Array
    """The encoded training takes, sorted by class."""
    class_counts: Array

    @cached_property
    def reference_labels(self) -> Array:
        return np.repeat(np.arange(len(self.class_counts)), self.class_counts)

    def compute_scores(self, features: Array) -> Array:
        return self._score_queries(self.metric.encode_features(features), np.zeros(0, int))

    def score_references(self, indices: Array) -> Array:
        """Score the references at `indices`, each against all the others."""
        return self._score_queries(self.references[indices], indices)

    def predict_classes(self, features: Array) -> Array:
        if not isinstance(self.metric, DtwMetric):
            return super().predict_classes(features)
        # One reference of each class comes first, so that a close match soon prunes the rest.
        ranks = np.concatenate([np.arange(count) for count in self.class_counts])
        order = np.argsort(ranks, kind="stable")
        labels = self.reference_labels[order]
        return np.asarray(
            labels[self.metric.find_nearest(self.references[order], labels, features)]
        )

    def _score_queries(self, queries: Array, excluded_indices: Array) -> Array:
        """`excluded_indices` has a reference to ignore for each query, or is empty."""
        size = max(64, MAX_COSTS_PER_BLOCK // len(self.references))
        slices = [slice(start, start + size) for start in range(0, len(queries), size)]
        blocks = [(queries[rows], excluded_indices[rows]) for rows in slices]
        costs = np.concatenate(
            list(map_parallel(self._compute_class_costs, blocks, "Comparing takes"))
        )
        # The logarithm makes differences between scores independent of the unit.
        return np.asarray(-np.log(np.maximum(costs, EPSILON)))

    def _compute_class_costs(self, block: tuple[Array, Array]) -> Array:
        queries, excluded_indices = block
        costs = self.metric.compute_costs(self.references, self.reference_labels, queries)
        costs[excluded_indices, np.arange(len(excluded_indices))] = np.inf
        class_costs = np.split(costs, self.class_counts.cumsum()[:-1])
        return np.stack([rows.min(0, initial=np.inf) for rows in class_costs], 1, dtype=np.float32)
