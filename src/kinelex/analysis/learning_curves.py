"""Learning curves: accuracy against the number of takes and of subjects."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from kinelex.analysis.cross_validation import compute_group_accuracy
from kinelex.analysis.evaluation import Evaluation
from kinelex.arrays import Array, group_indices
from kinelex.progress import report_progress
from kinelex.training.splits import LARGE_TAKE_COUNT, merge_folds

FOLD_COUNT = 5
DRAW_COUNT = 2  # random training subsets for each fold and size
MAX_POINT_COUNT = 6
MIN_ACCURACY_GAIN = 0.02  # from the last doubling, for another doubling to be recommended


@dataclass(frozen=True)
class LearningCurves:
    by_takes: pd.DataFrame
    """Accuracy by training takes per gesture and subject (rows) and by gesture (columns)."""
    by_people: pd.DataFrame
    """Accuracy by number of training subjects. Empty with fewer than three subjects."""

    @classmethod
    def from_evaluation(cls, evaluation: Evaluation) -> Self:
        dataset = evaluation.dataset
        fold_indices = merge_folds(evaluation.folds.fold_indices, FOLD_COUNT)
        strata = group_indices(dataset.labels * len(dataset.people) + dataset.person_indices)
        take_counts = _compute_training_sizes(int(np.median([len(rows) for rows in strata])))
        max_subject_count = len(dataset.people) - math.ceil(len(dataset.people) / FOLD_COUNT)
        has_subject_curve = evaluation.protocol == "people" and max_subject_count > 1
        subject_counts = _compute_training_sizes(max_subject_count) if has_subject_curve else []
        return cls(
            _compute_curve(evaluation, fold_indices, "takes", take_counts),
            _compute_curve(evaluation, fold_indices, "people", subject_counts),
        )

    @property
    def advice(self) -> pd.DataFrame:
        """By gesture: the gain from the last doubling of each unit, and which to `record`."""
        gains = pd.DataFrame(
            {
                "takes": _compute_last_gain(self.by_takes),
                "people": _compute_last_gain(self.by_people),
            }
        )
        max_gains = gains.max(axis=1).fillna(0).to_numpy()
        gains["record"] = [_recommend_unit(*row) for row in gains.to_numpy()]
        return gains.iloc[np.argsort(-max_gains, kind="stable")]

    @property
    def verdict(self) -> str:
        """A summary of `advice` over all gestures."""
        take_gain = float(_compute_last_gain(self.by_takes).mean())
        subject_gain = float(_compute_last_gain(self.by_people).mean())
        if np.isnan(subject_gain):
            return (
                "Record more people first: with fewer than three, their effect cannot be measured."
            )
        summary = f"Doubling the people gained {100 * subject_gain:.1f} points"
        if not np.isnan(take_gain):
            summary += f", and doubling the takes per person {100 * take_gain:.1f}"
        unit = _recommend_unit(take_gain, subject_gain)
        return f"{summary}. " + (f"Record more {unit}." if unit else "More would add little.")


def _compute_curve(
    evaluation: Evaluation, fold_indices: Array, unit: Literal["takes", "people"], sizes: list[int]
) -> pd.DataFrame:
    """Return each gesture's accuracy after subsampling the training set to each of `sizes`."""
    dataset = evaluation.dataset
    rng = np.random.default_rng(0)
    all_classes = list(range(len(dataset.gestures)))
    draw_count = DRAW_COUNT if len(fold_indices) <= LARGE_TAKE_COUNT else 1
    points = []
    for size in report_progress(sizes, f"Subsampling {unit}", len(sizes)):
        fold_outcomes = []
        for fold_index in np.unique(fold_indices).repeat(draw_count):
            train_rows = rng.permutation(np.flatnonzero(fold_indices != fold_index))
            subjects = dataset.person_indices[train_rows]
            if unit == "people":
                sampled_subjects = rng.permutation(np.unique(subjects))[:size]
                train_rows = train_rows[np.isin(subjects, sampled_subjects)]
            else:
                strata = group_indices(dataset.labels[train_rows] * len(dataset.people) + subjects)
                train_rows = train_rows[np.concatenate([rows[:size] for rows in strata])]
            test_rows = np.flatnonzero(fold_indices == fold_index)
            fold_outcomes.append(
                evaluation.cross_validation.refit_and_score(all_classes, train_rows, test_rows)
            )
        rows, is_correct = map(np.concatenate, zip(*fold_outcomes, strict=True))
        accuracies, take_counts = compute_group_accuracy(
            is_correct, dataset.labels[rows], len(all_classes)
        )
        points.append(np.where(take_counts, accuracies, np.nan))
    return pd.DataFrame(
        points, pd.Index(sizes, name=unit), pd.Index(dataset.gestures, name="gesture")
    )


def _compute_training_sizes(max_size: int) -> list[int]:
    """Return `max_size` and its successive halves, rounded up, in ascending order."""
    return sorted({math.ceil(max_size / 2**exponent) for exponent in range(MAX_POINT_COUNT)})


def _compute_last_gain(curve: pd.DataFrame) -> pd.Series[float]:
    if len(curve) < 2:
        return pd.Series(np.nan, curve.columns)
    return pd.Series(curve.to_numpy()[-1] - curve.to_numpy()[-2], curve.columns)


def _recommend_unit(take_gain: float, subject_gain: float) -> str:
    """Return "people" or "takes", or "" if both gains are below MIN_ACCURACY_GAIN."""
    take_gain, subject_gain = np.nan_to_num([take_gain, subject_gain])
    if max(take_gain, subject_gain) < MIN_ACCURACY_GAIN:
        return ""
    return "people" if subject_gain >= take_gain else "takes"
