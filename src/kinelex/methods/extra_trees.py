"""Extremely randomized trees (Geurts et al., 2006) on principal components, by scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from sklearn.ensemble import ExtraTreesClassifier

from kinelex.arrays import Array
from kinelex.methods.base import CrossValidator, Trainer
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.methods.pca import ReducedCrossValidator, fit_pca
from kinelex.runtime.classifiers.tree_ensemble import ABSTENTION, TreeEnsembleClassifier

TREE_COUNT = 100
MAX_DEPTH = 64


@dataclass(frozen=True)
class ExtraTreesTrainer(Trainer[TreeEnsembleClassifier]):
    has_pixel_features: bool

    def fit(self, data: LabeledFeatures) -> TreeEnsembleClassifier:
        return _fit_forest(data)[0]

    def create_cross_validator(self, data: LabeledFeatures) -> CrossValidator:
        """Joints may span few dimensions, and trees would split on the reduction's jitter."""
        return (ReducedCrossValidator if self.has_pixel_features else CrossValidator)(self, data)

    def score_leave_one_out(self, data: LabeledFeatures) -> Array:
        """Use out-of-bag votes."""
        classifier, forest = _fit_forest(data)
        votes = classifier.collect_votes(data.features)
        for tree_index, in_bag_rows in enumerate(forest.estimators_samples_):
            votes[in_bag_rows, tree_index] = ABSTENTION
        scores = classifier.score_votes(votes)
        is_only_take = data.class_counts[data.labels] == 1
        scores[is_only_take, data.labels[is_only_take]] = -np.inf
        return scores


def _fit_forest(data: LabeledFeatures) -> tuple[TreeEnsembleClassifier, Any]:
    projection = fit_pca(data.features)
    forest = ExtraTreesClassifier(TREE_COUNT, max_depth=MAX_DEPTH, bootstrap=True, random_state=0)
    # With numeric labels and one take per class, scikit-learn warns of a regression problem.
    forest.fit(projection.project_features(data.features), data.labels.astype(str))
    trees = [estimator.tree_ for estimator in forest.estimators_]
    node_counts = [tree.node_count for tree in trees]
    root_nodes = np.cumsum([0, *node_counts[:-1]])
    children = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    offsets = np.repeat(root_nodes, node_counts)[:, None]
    classes = forest.classes_.astype(np.int32)
    classifier = TreeEnsembleClassifier(
        projection=projection,
        max_depth=MAX_DEPTH,
        root_nodes=root_nodes,
        child_nodes=np.where(children < 0, np.arange(len(offsets))[:, None], children + offsets),
        split_components=np.concatenate([tree.feature.clip(0) for tree in trees]),
        split_thresholds=np.concatenate([tree.threshold for tree in trees]),
        node_classes=np.concatenate([classes[tree.value[:, 0].argmax(1)] for tree in trees]),
        class_counts=data.class_counts,
    )
    return classifier, forest
