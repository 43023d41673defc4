"""A method is a feature extractor and a trainer, which fits and cross-validates a classifier."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kinelex.arrays import Array, group_indices
from kinelex.data import Layout
from kinelex.methods.calibration import calibrate_scores
from kinelex.methods.labeled_features import Geometry, LabeledFeatures, compute_euclidean_geometry
from kinelex.parallel import map_parallel
from kinelex.runtime.calibration import Calibration
from kinelex.runtime.model import MethodParameters, StoredClassifier, StoredExtractor


@dataclass(frozen=True)
class MethodContext:
    """What a method is created from: the user's parameters, and facts about the dataset."""

    parameters: MethodParameters
    layout: Layout
    joint_indices: tuple[int, ...]
    is_static: tuple[bool, ...]
    """For each gesture, whether it is a held shape."""
    has_estimated_depth: bool
    """Whether z is a plain camera's estimate, which static poses then ignore."""
    signal_scale: float
    """The RMS deviation of signals, which have no bones to be measured by."""

    @property
    def joint_names(self) -> list[str]:
        return [self.layout.skeleton.joints[index] for index in self.joint_indices]


class Trainer[Trained: StoredClassifier](ABC):
    """Fits a classifier. Only `fit` and `score_leave_one_out` must be implemented."""

    @abstractmethod
    def fit(self, data: LabeledFeatures) -> Trained: ...

    @abstractmethod
    def score_leave_one_out(self, data: LabeledFeatures) -> Array:
        """Return `[take, class]` by Shimada et al.'s protocol: each take against all others."""

    def fit_calibration(
        self, classifier: Trained, data: LabeledFeatures, person_indices: Array
    ) -> Calibration:
        return calibrate_scores(self.score_leave_one_out(data), data.labels)

    def create_cross_validator(self, data: LabeledFeatures) -> CrossValidator:
        """Override it to share work between folds."""
        return CrossValidator(self, data)

    def compute_geometry(self, data: LabeledFeatures) -> Geometry:
        """Override it if the classifier does not compare features by Euclidean distance."""
        return compute_euclidean_geometry(data)


@dataclass(frozen=True)
class Method:
    context: MethodContext
    extractor: StoredExtractor
    trainer: Trainer[Any]

    @property
    def name(self) -> str:
        return self.context.parameters.name


@dataclass(frozen=True)
class CrossValidator:
    """Scores held-out takes by fitting from scratch for each fold."""

    trainer: Trainer[Any]
    data: LabeledFeatures

    def select_rows(self, rows: Array) -> CrossValidator:
        """Return a cross-validator that has no information about the other rows."""
        return self.trainer.create_cross_validator(self.data.select_rows(rows))

    def score_folds(self, fold_indices: Array) -> Array:
        """Return `[take, class]`, each row from a classifier of the other folds."""
        test_sets = group_indices(fold_indices)
        return self._collect_scores(self._score_fold, test_sets, test_sets)

    def score_leave_one_out(self) -> Array:
        return self.trainer.score_leave_one_out(self.data)

    def predict_fold(self, train_rows: Array, test_rows: Array) -> Array:
        """Return the predicted class of each of `test_rows`."""
        classifier = self.trainer.fit(self.data.select_rows(train_rows))
        return np.asarray(classifier.predict_classes(self.data.features[test_rows]))

    def _collect_scores[Job](
        self, score_job: Callable[[Job], Array], jobs: Sequence[Job], test_sets: Sequence[Array]
    ) -> Array:
        scores = np.empty((len(self.data.labels), self.data.class_count), np.float32)
        results = map_parallel(score_job, jobs, "Cross-validating")
        for fold_scores, test_rows in zip(results, test_sets, strict=True):
            scores[test_rows] = fold_scores
        return scores

    def _score_fold(self, test_rows: Array) -> Array:
        train_rows = np.delete(np.arange(len(self.data.labels)), test_rows)
        classifier = self.trainer.fit(self.data.select_rows(train_rows))
        return np.asarray(classifier.compute_scores(self.data.features[test_rows]))
