"""Vocabulary selection, with an accuracy estimate from nested cross-validation."""

from collections.abc import Iterator
from copy import replace
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from kinelex.analysis.cross_validation import CrossValidationResult
from kinelex.analysis.evaluation import Evaluation, compute_confidence_interval
from kinelex.analysis.subset_search import (
    SelectionConstraints,
    compute_confusion_costs,
    find_best_subsets,
)
from kinelex.arrays import Array, subsample_evenly
from kinelex.errors import KinelexError
from kinelex.progress import report_progress
from kinelex.training.splits import LARGE_TAKE_COUNT, Folds, merge_folds, split_dataset

RUNNER_UP_COUNT = 3
MAX_CURVE_POINT_COUNT = 24
CURVE_START_COUNT = 4  # search starts for each point of the curve


class OuterFold(NamedTuple):
    train_rows: Array
    test_rows: Array
    confusion_costs: Array
    """Estimated by inner cross-validation on `train_rows` only."""


@dataclass(frozen=True)
class NestedCrossValidator:
    """The folds and cost matrices that all selections with one `take_mask` share."""

    evaluation: Evaluation
    take_mask: Array
    """For each take, whether it is within the wrist range."""

    @cached_property
    def confusion_costs(self) -> Array:
        return compute_confusion_costs(self.evaluation.cross_validation, self.take_mask)

    @cached_property
    def folds(self) -> Folds:
        """Subject folds need three subjects: one for the outer loop and two for the inner."""
        dataset = self.evaluation.dataset
        folds = self.evaluation.folds
        return (
            folds
            if folds.protocol == "people" and len(dataset.people) > 2
            else split_dataset(dataset, "takes")
        )

    @property
    def outer_fold_indices(self) -> Array:
        """For each take, the outer fold that tests it."""
        fold_indices = self.folds.fold_indices
        return merge_folds(fold_indices, 5 if len(fold_indices) > LARGE_TAKE_COUNT else 10)

    @cached_property
    def outer_folds(self) -> list[OuterFold]:
        fold_indices = self.outer_fold_indices
        unique_indices = np.unique(fold_indices)
        outer_folds = []
        for index in report_progress(unique_indices, "Validating selection", len(unique_indices)):
            train_rows = np.flatnonzero(fold_indices != index)
            test_rows = np.flatnonzero((fold_indices == index) & self.take_mask)
            costs = compute_confusion_costs(
                self.evaluation.cross_validation.select_rows(train_rows), self.take_mask[train_rows]
            )
            outer_folds.append(OuterFold(train_rows, test_rows, costs))
        return outer_folds

    @cached_property
    def outer_result(self) -> CrossValidationResult:
        """The cross-validation of all gestures on the outer folds."""
        result = self.evaluation.cross_validation
        if np.array_equal(self.outer_fold_indices, result.fold_indices):
            return result
        return CrossValidationResult(result.method, result.cross_validator, self.outer_fold_indices)


@dataclass(frozen=True, repr=False)
class Selection:
    """The best vocabulary found. Its properties are computed on first access."""

    validator: NestedCrossValidator
    k: int
    constraints: SelectionConstraints
    preference_costs: Array
    _curve_cache: dict[int, float] = field(default_factory=dict)
    """Accuracy by size, shared between selections that differ only in `k`."""

    @cached_property
    def gestures(self) -> list[str]:
        return self._vocabularies[0]

    @property
    def runners_up(self) -> list[list[str]]:
        return self._vocabularies[1:]

    @property
    def accuracy(self) -> float:
        """The accuracy of selection plus training, on takes held out from both."""
        is_correct, _ = self._outcomes
        return float(is_correct.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of `accuracy`."""
        return compute_confidence_interval(*self._outcomes)

    @property
    def protocol_description(self) -> str:
        return self.validator.folds.description

    @property
    def caveat(self) -> str | None:
        if self.validator.folds.protocol == "people":
            return self.validator.folds.caveat
        return (
            "This estimate is optimistic: takes were held out, not people. "
            "Record three people or more."
        )

    @cached_property
    def curve(self) -> pd.Series[float]:
        """Accuracy by k. Each outer fold repeats the selection, but does not refit the model."""
        sampled_sizes = subsample_evenly(np.array(self._feasible_sizes), MAX_CURVE_POINT_COUNT)
        sizes = np.union1d(sampled_sizes, self.k)
        missing_sizes = sorted({*sizes} - self._curve_cache.keys())
        for k in report_progress(missing_sizes, "Evaluating each size", len(missing_sizes)):
            self._curve_cache[k] = self._estimate_accuracy_without_refit(k)
        accuracies = [self._curve_cache[k] for k in sizes]
        return pd.Series(accuracies, pd.Index(sizes, name="k"), name="accuracy").dropna()

    def maximize_size(self, target: float) -> Selection:
        """Return the largest selection under these constraints with `accuracy` >= `target`."""
        selections = {k: replace(self, k=k) for k in self._feasible_sizes}
        k = int(max(self.curve.index[self.curve >= target], default=self._feasible_sizes[0]))
        while k + 1 in selections and selections[k + 1].accuracy >= target:
            k += 1
        while k in selections and selections[k].accuracy < target:
            k -= 1
        if k not in selections:
            smallest = selections[k + 1]
            raise KinelexError(
                f"No vocabulary reaches {target:.1%}: the estimated accuracy of {smallest.k} "
                f"gestures is {smallest.accuracy:.1%}. Lower the target, or record more takes.",
                parameter="target",
            )
        return selections[k]

    @property
    def _feasible_sizes(self) -> range:
        sizes = self.constraints.feasible_sizes
        return range(max(2, sizes.start), sizes.stop)

    @cached_property
    def _vocabularies(self) -> list[list[str]]:
        costs = self.validator.confusion_costs + self.preference_costs
        subsets = find_best_subsets(costs, self.k, self.constraints, 1 + RUNNER_UP_COUNT)
        gestures = self.validator.evaluation.dataset.gestures
        return [[gestures[index] for index in subset] for subset in subsets]

    @cached_property
    def _outcomes(self) -> tuple[Array, Array]:
        """For each scored take, whether it is classified correctly, and its fold index."""
        result = self.validator.evaluation.cross_validation
        fold_outcomes = []
        for train_rows, test_rows, costs in self.validator.outer_folds:
            [subset] = find_best_subsets(costs + self.preference_costs, self.k, self.constraints)
            fold_outcomes.append(result.refit_and_score(subset, train_rows, test_rows))
        rows, is_correct = map(np.concatenate, zip(*fold_outcomes, strict=True))
        if not len(rows):
            raise KinelexError("No selected gesture has two takes to test. Record each once more.")
        is_scored = self.validator.folds.get_scored_mask(rows)
        return is_correct[is_scored], self.validator.folds.fold_indices[rows][is_scored]

    def _estimate_accuracy_without_refit(self, k: int) -> float:
        result = self.validator.outer_result
        fold_outcomes = []
        for _, test_rows, costs in self.validator.outer_folds:
            [subset] = find_best_subsets(
                costs + self.preference_costs, k, self.constraints, start_count=CURVE_START_COUNT
            )
            is_testable = np.isin(result.labels[test_rows], subset) & result.is_tested[test_rows]
            fold_outcomes.append(result.score_vocabulary(subset, test_rows[is_testable]))
        is_correct = np.concatenate(fold_outcomes)
        return float(is_correct.mean()) if len(is_correct) else np.nan

    def __iter__(self) -> Iterator[str]:
        return iter(self.gestures)

    def __repr__(self) -> str:
        return f"Selection({self.gestures})"
