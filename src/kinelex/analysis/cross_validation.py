"""Out-of-fold scores and class distances, from which every analysis is derived."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinelex.analysis.separability import compute_conflicts
from kinelex.arrays import Array
from kinelex.methods.base import CrossValidator, Method
from kinelex.methods.calibration import get_true_class_scores
from kinelex.methods.labeled_features import Geometry, LabeledFeatures


@dataclass(frozen=True)
class CrossValidationResult:
    """One method applied to one set of features. Results are computed on first access."""

    method: Method
    cross_validator: CrossValidator
    fold_indices: Array
    is_leave_one_out: bool = False
    """True for the paper's protocol, in which each take is its own fold."""

    def select_rows(self, rows: Array) -> CrossValidationResult:
        """Return a result that uses no information from the takes outside `rows`."""
        return CrossValidationResult(
            self.method,
            self.cross_validator.select_rows(rows),
            self.fold_indices[rows],
            self.is_leave_one_out,
        )

    @property
    def labeled_features(self) -> LabeledFeatures:
        return self.cross_validator.data

    @property
    def labels(self) -> Array:
        return self.labeled_features.labels

    @cached_property
    def scores(self) -> Array:
        """Out-of-fold scores, of shape (take_count, gesture_count)."""
        if self.is_leave_one_out:
            return self.leave_one_out_scores
        if not np.ptp(self.fold_indices):
            return np.full(
                (len(self.fold_indices), self.labeled_features.class_count), -np.inf, np.float32
            )
        return self.cross_validator.score_folds(self.fold_indices)

    @cached_property
    def leave_one_out_scores(self) -> Array:
        return self.cross_validator.score_leave_one_out()

    @cached_property
    def is_tested(self) -> Array:
        """For each take, whether its gesture occurs in the training set of its fold."""
        return np.isfinite(get_true_class_scores(self.scores, self.labels))

    @cached_property
    def geometry(self) -> Geometry:
        """Spreads and distances. A gesture with one take gets the mean spread of the others."""
        spreads, distances = self.method.trainer.compute_geometry(self.labeled_features)
        has_spread = np.isfinite(spreads)
        default_spread = spreads[has_spread].mean() if has_spread.any() else 1
        return Geometry(np.where(has_spread, spreads, default_spread), distances)

    @cached_property
    def conflicts(self) -> Array:
        return compute_conflicts(self.geometry)

    def compute_masked_conflicts(self, take_mask: Array) -> Array:
        """Return the conflict matrix of the takes for which `take_mask` is True."""
        return (self if take_mask.all() else self.select_rows(np.flatnonzero(take_mask))).conflicts

    def score_vocabulary(self, vocabulary: list[int], rows: Array) -> Array:
        """Return whether each of `rows` is correct when `scores` is limited to `vocabulary`."""
        predictions = np.array(vocabulary)[self.scores[:, vocabulary][rows].argmax(1)]
        return np.asarray(predictions == self.labels[rows])

    def refit_and_score(
        self, vocabulary: list[int], train_rows: Array, test_rows: Array
    ) -> tuple[Array, Array]:
        """Fit on `vocabulary` only. Return the testable rows, and whether each is correct."""
        train_rows = train_rows[np.isin(self.labels[train_rows], vocabulary)]
        test_rows = test_rows[np.isin(self.labels[test_rows], self.labels[train_rows])]
        if not len(test_rows):
            return test_rows, np.zeros(0, bool)
        predictions = self.cross_validator.predict_fold(train_rows, test_rows)
        return test_rows, predictions == self.labels[test_rows]


def compute_group_accuracy(
    is_correct: Array, groups: Array, group_count: int
) -> tuple[Array, Array]:
    """Return the accuracy and the size of each group. An empty group has accuracy 0."""
    group_sizes = np.bincount(groups, minlength=group_count)
    return np.bincount(groups, is_correct, group_count) / np.maximum(group_sizes, 1), group_sizes
