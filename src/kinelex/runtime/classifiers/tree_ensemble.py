"""An ensemble of decision trees, stored as plain arrays so that a model needs no pickle."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import Count
from kinelex.runtime.classifiers.base import Classifier
from kinelex.runtime.classifiers.projection import PcaProjection

ABSTENTION = -1


@dataclass(frozen=True, eq=False)
class TreeEnsembleClassifier(Classifier):
    """The nodes of all trees are numbered consecutively."""

    type_tag: ClassVar = "tree_ensemble"

    projection: PcaProjection
    max_depth: Count
    root_nodes: Array
    child_nodes: Array
    """`[node, 2]`. A leaf is its own child, so that all trees descend in step."""
    split_components: Array
    split_thresholds: Array
    node_classes: Array
    class_counts: Array

    def compute_scores(self, features: Array) -> Array:
        return self.score_votes(self.collect_votes(features))

    def collect_votes(self, features: Array) -> Array:
        """Return `[take, tree]` class indices."""
        points = self.projection.project_features(features)
        nodes = np.tile(self.root_nodes, (len(points), 1))
        for _ in range(self.max_depth):
            values = np.take_along_axis(points, self.split_components[nodes], 1)
            children = self.child_nodes[
                nodes, (values > self.split_thresholds[nodes]).view(np.uint8)
            ]
            if np.array_equal(children, nodes):
                break
            nodes = children
        return np.asarray(self.node_classes[nodes])

    def score_votes(self, votes: Array) -> Array:
        """Return the logarithm of each class's fraction of `votes`, with Laplace smoothing."""
        column_count = len(self.class_counts) + 1  # the first counts `ABSTENTION`
        cells = np.arange(len(votes))[:, None] * column_count + votes + 1
        counts = np.bincount(cells.ravel(), minlength=len(votes) * column_count)
        counts = counts.reshape(-1, column_count)[:, 1:]
        fractions = (counts + 1) / (counts.sum(1, keepdims=True) + column_count)
        return np.where(self.class_counts > 0, np.log(fractions), -np.inf).astype(np.float32)
