"""Cross-validation of kernel ridge regression, with the work that folds share done once."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array, group_indices
from kinelex.methods import ridge_solver
from kinelex.methods.base import CrossValidator
from kinelex.runtime.classifiers.kernel_ridge import Kernel, compute_posterior_scores

_LEAVE_ONE_OUT_FOLD_COUNT = 10  # approximates it beyond MAX_EXACT_TAKES


@dataclass(frozen=True)
class ExactCrossValidator(CrossValidator):
    """Derives every fold from one Gram matrix and its inverse."""

    kernel: Kernel
    parent: tuple[ExactCrossValidator, Array] | None = None
    """The cross-validator that this one was selected from, and the rows."""

    def select_rows(self, rows: Array) -> ExactCrossValidator:
        return ExactCrossValidator(
            self.trainer, self.data.select_rows(rows), self.kernel, (self, rows)
        )

    def score_folds(self, fold_indices: Array) -> Array:
        return ridge_solver.score_folds_in_closed_form(self._inverse_gram, self.data, fold_indices)

    def score_leave_one_out(self) -> Array:
        return self.score_folds(np.arange(len(self.data.labels)))

    def predict_fold(self, train_rows: Array, test_rows: Array) -> Array:
        targets = self.data.one_hot_targets[train_rows]
        gram_matrix = _select_submatrix(self._gram_matrix, train_rows, train_rows)
        weights = np.linalg.solve(ridge_solver.add_regularization(gram_matrix), targets)
        kernel_values = _select_submatrix(self._gram_matrix, test_rows, train_rows)
        return _select_best_classes(kernel_values @ weights, targets)

    @cached_property
    def _gram_matrix(self) -> Array:
        return ridge_solver.build_anchors(self.kernel, self.data)[1]

    @cached_property
    def _inverse_gram(self) -> Array:
        if self.parent is None:
            return np.linalg.inv(ridge_solver.add_regularization(self._gram_matrix))
        parent, rows = self.parent
        return _invert_submatrix(parent._inverse_gram, rows)


class _SufficientStatistics(NamedTuple):
    gram_matrix: Array
    inverse_gram: Array
    normal_matrix: Array
    right_hand_side: Array
    class_counts: Array

    def remove_takes(
        self, kernel_values: Array, targets: Array, kept_anchors: Array
    ) -> _SufficientStatistics:
        """Subtract the takes with these `kernel_values`, and keep only `kept_anchors`."""
        normal_matrix, right_hand_side = ridge_solver.build_normal_equations(
            kernel_values.take(kept_anchors, 1), targets
        )
        return _SufficientStatistics(
            _select_submatrix(self.gram_matrix, kept_anchors, kept_anchors),
            _invert_submatrix(self.inverse_gram, kept_anchors),
            _select_submatrix(self.normal_matrix, kept_anchors, kept_anchors) - normal_matrix,
            self.right_hand_side[kept_anchors] - right_hand_side,
            self.class_counts - targets.sum(0),
        )


class _NystroemFit(NamedTuple):
    anchor_rows: Array
    kernel_values: Array
    statistics: _SufficientStatistics


@dataclass(frozen=True)
class NystroemCrossValidator(CrossValidator):
    """Subtracts each fold from the normal equations, and removes its takes from the anchors."""

    kernel: Kernel
    parent: tuple[NystroemCrossValidator, Array] | None = None
    """The cross-validator that this one was selected from, and the ascending rows."""

    def select_rows(self, rows: Array) -> CrossValidator:
        if len(rows) <= ridge_solver.MAX_EXACT_TAKES:
            return super().select_rows(rows)
        return NystroemCrossValidator(
            self.trainer, self.data.select_rows(rows), self.kernel, (self, rows)
        )

    def score_folds(self, fold_indices: Array) -> Array:
        anchor_rows, kernel_values, statistics = self._full_fit
        test_sets = group_indices(fold_indices)
        targets = self.data.one_hot_targets
        anchor_folds = fold_indices[anchor_rows]
        jobs = [
            (
                kernel_values[rows],
                targets[rows],
                np.flatnonzero(anchor_folds != fold_indices[rows[0]]),
            )
            for rows in test_sets
        ]
        return self._collect_scores(partial(_score_nystroem_fold, statistics), jobs, test_sets)

    def score_leave_one_out(self) -> Array:
        """Leave out every tenth take of each class at a time."""
        ranks = np.argsort(np.argsort(self.data.labels, kind="stable"))
        return self.score_folds(ranks % _LEAVE_ONE_OUT_FOLD_COUNT)

    def predict_fold(self, train_rows: Array, test_rows: Array) -> Array:
        training_data = self.data.select_rows(train_rows)
        anchors, gram_matrix = ridge_solver.build_anchors(self.kernel, training_data)
        kernel_values = ridge_solver.compute_kernel_matrix(anchors, self.data.features[test_rows])
        weights = ridge_solver.solve_weights(anchors, gram_matrix, training_data)
        return _select_best_classes(kernel_values @ weights, training_data.one_hot_targets)

    @cached_property
    def _full_fit(self) -> _NystroemFit:
        if self.parent is not None:
            parent, rows = self.parent
            anchor_rows, kernel_values, statistics = parent._full_fit
            kept_anchors = np.flatnonzero(np.isin(anchor_rows, rows))
            removed_rows = np.delete(np.arange(len(kernel_values)), rows)
            removed_targets = parent.data.one_hot_targets[removed_rows]
            statistics = statistics.remove_takes(
                kernel_values[removed_rows], removed_targets, kept_anchors
            )
            kernel_values = _select_submatrix(kernel_values, rows, kept_anchors)
            return _NystroemFit(
                np.searchsorted(rows, anchor_rows[kept_anchors]), kernel_values, statistics
            )
        anchors, gram_matrix = ridge_solver.build_anchors(self.kernel, self.data)
        kernel_values = ridge_solver.compute_kernel_matrix(anchors, self.data.features)
        statistics = _SufficientStatistics(
            gram_matrix,
            np.linalg.inv(ridge_solver.add_regularization(gram_matrix)),
            *ridge_solver.build_normal_equations(kernel_values, self.data.one_hot_targets),
            self.data.class_counts,
        )
        return _NystroemFit(
            ridge_solver.select_anchor_rows(self.data.labels), kernel_values, statistics
        )


def _select_best_classes(means: Array, training_targets: Array) -> Array:
    """The posterior deviation is the same for every class, so the label does not need it."""
    return np.asarray(np.where(training_targets.any(0), means, -np.inf).argmax(1))


def _score_nystroem_fold(
    statistics: _SufficientStatistics, job: tuple[Array, Array, Array]
) -> Array:
    kernel_values, _, kept_anchors = job
    fold = statistics.remove_takes(*job)
    weights = ridge_solver.solve_nystroem(
        fold.gram_matrix, fold.normal_matrix, fold.right_hand_side
    )
    return compute_posterior_scores(
        kernel_values.take(kept_anchors, 1),
        fold.inverse_gram.astype(np.float32),
        weights.astype(np.float32),
        fold.class_counts,
        ridge_solver.REGULARIZATION,
    )


def _invert_submatrix(inverse: Array, kept: Array) -> Array:
    """Return the inverse of a principal submatrix, as a Schur complement of the full `inverse`."""
    removed = np.delete(np.arange(len(inverse)), kept)
    cross_block = _select_submatrix(inverse, removed, kept)
    result = _select_submatrix(inverse, kept, kept)
    result -= cross_block.T @ np.linalg.solve(
        _select_submatrix(inverse, removed, removed), cross_block
    )
    return result


def _select_submatrix(matrix: Array, rows: Array, columns: Array) -> Array:
    return matrix.take(rows, 0).take(columns, 1)
