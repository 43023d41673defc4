"""The experiment that Shimada et al. propose: selected against random vocabularies."""

import math
from collections.abc import Iterable
from numbers import Integral

import numpy as np
import pandas as pd

from kinelex.analysis.constraints import check_vocabulary_size
from kinelex.analysis.cross_validation import CrossValidationResult, compute_group_accuracy
from kinelex.analysis.evaluation import Evaluation
from kinelex.analysis.selection import NestedCrossValidator
from kinelex.analysis.separability import compute_class_scores, compute_friendliness
from kinelex.analysis.subset_search import UNGROUPED, SelectionConstraints, find_best_subsets
from kinelex.arrays import Array
from kinelex.data import Take
from kinelex.errors import KinelexError
from kinelex.progress import report_progress
from kinelex.training.dataset import Dataset, StaticGestures, list_names
from kinelex.training.model import create_method


def run_selection_study(
    takes: Iterable[Take],
    k: int | None = None,
    methods: Iterable[str] | None = None,
    *,
    draw_count: int = 200,
    still: StaticGestures = None,
) -> pd.DataFrame:
    """Return, by method, the error rates of random, top-friendliness and selected vocabularies.

    Each outer fold is held out from both selection and training. The `draw_count` random
    vocabularies are divided among the folds. `k` defaults to a third of the gestures.
    """
    dataset = Dataset.from_takes(takes, still=still)
    gesture_count = len(dataset.gestures)
    if not isinstance(draw_count, Integral) or draw_count < 1:
        raise KinelexError(
            f"draw_count must be a positive integer, not {draw_count!r}.", parameter="draw_count"
        )
    k = max(2, round(gesture_count / 3)) if k is None else k
    names = list_names(
        methods or ["pca" if all(dataset.is_static) else "dtw", "lsh", "forest", "auto"]
    )
    # Created first, so that every name is validated before the long work.
    configured_methods = [create_method(dataset, name) for name in names]
    constraints = SelectionConstraints((), np.full(gesture_count, UNGROUPED))
    records = []
    for method in configured_methods:
        evaluation = Evaluation.from_dataset(dataset, method)
        check_vocabulary_size(k, constraints)
        validator = NestedCrossValidator(evaluation, np.ones(len(dataset.takes), bool))
        records.append(_compute_error_rates(validator, k, constraints, draw_count))
    error_rates = pd.DataFrame(records, pd.Index(names, name="method"))
    error_rates.attrs = {
        "k": k,
        "meaning": validator.folds.description,
        "simulated_takes": dataset.simulated_count,
    }
    return error_rates


def _compute_error_rates(
    validator: NestedCrossValidator, k: int, constraints: SelectionConstraints, draw_count: int
) -> dict[str, float]:
    """Return the error rate of each selection strategy, pooled over the outer folds."""
    result = validator.evaluation.cross_validation
    folds = validator.outer_folds
    draws_per_fold = math.ceil(draw_count / len(folds))
    rng = np.random.default_rng(0)
    outcomes: dict[str, list[Array]] = {"random": [], "paper": [], "chosen": []}
    for train_rows, test_rows, costs in report_progress(
        folds, f"Studying {result.method.name}", len(folds)
    ):
        vocabularies_by_strategy = {
            "random": [rng.permutation(len(costs))[:k].tolist() for _ in range(draws_per_fold)],
            "paper": [_select_by_friendliness(result.select_rows(train_rows), k)],
            "chosen": find_best_subsets(costs, k, constraints),
        }
        for strategy, vocabularies in vocabularies_by_strategy.items():
            for vocabulary in vocabularies:
                _, is_correct = result.refit_and_score(vocabulary, train_rows, test_rows)
                outcomes[strategy].append(is_correct)
    return {strategy: 1 - np.concatenate(arrays).mean() for strategy, arrays in outcomes.items()}


def _select_by_friendliness(result: CrossValidationResult, k: int) -> list[int]:
    """Return the paper's selection: the `k` classes of highest leave-one-out friendliness."""
    is_correct = result.leave_one_out_scores.argmax(1) == result.labels
    accuracies, _ = compute_group_accuracy(
        is_correct, result.labels, result.labeled_features.class_count
    )
    friendliness = compute_friendliness(accuracies, compute_class_scores(result.conflicts))
    return list(np.argsort(-friendliness, kind="stable")[:k].tolist())
