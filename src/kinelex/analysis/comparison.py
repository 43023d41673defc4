"""Example takes for display: a typical take of each gesture, and the closest pair of two."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
lazy from scipy.spatial.distance import cdist

from kinelex.analysis.analysis import Analysis
from kinelex.arrays import Array, compute_norm, group_indices, subsample_evenly
from kinelex.distances.dtw import dtw_path
from kinelex.features.coordinates import compute_motion_coordinates, compute_pose_coordinates
from kinelex.methods.calibration import get_true_class_scores
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.methods.weighted_dtw import WeightedDtwTrainer
from kinelex.training.model import create_method

MAX_BOUNDARY_TAKE_COUNT = 40  # per gesture, in the search for the closest pair
MAX_WEIGHT_TAKE_COUNT = 12  # per gesture, for fitting the joint weights


class TakePair(NamedTuple):
    first_row: int
    second_row: int
    path: Array | None
    """For motions, the DTW path between the takes after resampling to one length."""
    joint_highlights: Array | None
    """Shape (2, joint_count): the joint weights of motions, or the joint distances of shapes."""


def find_typical_takes(analysis: Analysis) -> list[int]:
    """Return, for each gesture, the row of the least rotated take in its higher-scoring half."""
    labels = analysis.dataset.labels
    true_class_scores = get_true_class_scores(analysis.evaluation.cross_validation.scores, labels)
    typical_rows = []
    for rows in group_indices(labels):
        best_rows = rows[np.argsort(-true_class_scores[rows], kind="stable")][: len(rows) // 2 + 1]
        rotations = compute_norm(np.nan_to_num(analysis.angles[best_rows]))
        typical_rows.append(int(best_rows[rotations.argmin()]))
    return typical_rows


@dataclass(frozen=True)
class Comparison:
    analysis: Analysis

    def find_closest_pair(
        self, first_gesture: str, second_gesture: str, first_row: int | None = None
    ) -> TakePair:
        """Return the two gestures' closest takes in feature space. `first_row` fixes the first."""
        dataset = self.analysis.dataset
        first_class = dataset.get_gesture_index(first_gesture)
        second_class = dataset.get_gesture_index(second_gesture)
        if first_row is None:
            first_rows = self._find_boundary_rows(first_class, second_class)
        else:
            first_rows = np.array([first_row])
        second_rows = self._find_boundary_rows(second_class, first_class)
        features = self.analysis.evaluation.cross_validation.labeled_features.features
        vectors = (features[rows].reshape(len(rows), -1) for rows in (first_rows, second_rows))
        distances = np.where(first_rows[:, None] == second_rows, np.inf, cdist(*vectors))
        first_index, second_index = np.unravel_index(distances.argmin(), distances.shape)
        return self._build_pair(int(first_rows[first_index]), int(second_rows[second_index]))

    def find_confusion_rows(self, true_gesture: str, predicted_gesture: str) -> Array:
        """Return the rows of the takes in one cell of the confusion matrix."""
        dataset = self.analysis.dataset
        evaluation = self.analysis.evaluation
        has_label = dataset.labels == dataset.get_gesture_index(true_gesture)
        has_prediction = evaluation.predictions == dataset.get_gesture_index(predicted_gesture)
        return np.flatnonzero(has_label & has_prediction & evaluation.cross_validation.is_tested)

    @cached_property
    def joint_weights(self) -> Array:
        """The weights of Celebi et al., of shape (gesture_count, joint_count)."""
        dataset = self.analysis.dataset
        method = create_method(dataset, "weighted-dtw")
        rows = np.concatenate(
            [
                subsample_evenly(class_rows, MAX_WEIGHT_TAKE_COUNT)
                for class_rows in group_indices(dataset.labels)
            ]
        )
        features = method.extractor.extract_features([dataset.takes[row] for row in rows])
        metric = WeightedDtwTrainer().fit_metric(
            LabeledFeatures(features, dataset.labels[rows], len(dataset.gestures))
        )
        weights = np.zeros((len(dataset.gestures), len(dataset.layout.skeleton)))
        weights[:, method.context.joint_indices] = metric.joint_weights
        return weights

    def _find_boundary_rows(self, true_class: int, other_class: int) -> Array:
        """Return the rows of `true_class` with the highest scores for `other_class`."""
        rows = np.flatnonzero(self.analysis.dataset.labels == true_class)
        scores = self.analysis.evaluation.cross_validation.scores[rows, other_class]
        return rows[np.argsort(-scores, kind="stable")[:MAX_BOUNDARY_TAKE_COUNT]]

    def _build_pair(self, first_row: int, second_row: int) -> TakePair:
        dataset = self.analysis.dataset
        if dataset.layout.kind == "picture":
            return TakePair(first_row, second_row, None, None)
        takes = [dataset.takes[first_row], dataset.takes[second_row]]
        classes = dataset.labels[[first_row, second_row]]
        if all(dataset.is_static[index] for index in classes):
            first_pose, second_pose = map(compute_pose_coordinates, takes)
            distances = compute_norm(first_pose - second_pose)
            return TakePair(first_row, second_row, None, np.stack([distances, distances]))
        weights = self.joint_weights[classes]
        query, template = map(compute_motion_coordinates, takes)
        return TakePair(first_row, second_row, dtw_path(query, template, weights[1]).path, weights)
