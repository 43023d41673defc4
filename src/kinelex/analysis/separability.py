"""The measures of Shimada et al. (2012): conflict, class score, friendliness and barometers."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean

import numpy as np
import pandas as pd

from kinelex.arrays import Array
from kinelex.methods.calibration import get_true_class_scores
from kinelex.methods.labeled_features import Geometry

MAX_CONFLICT = 1000.0  # assigned to two gestures that coincide
HALF_SEPARATION_CONFLICT = 3.0  # gives a separation of 0.5, and is close to the paper's mean


def compute_conflicts(geometry: Geometry) -> Array:
    """Return E_ij = (d_i + d_j) / D_ij, which is 0 on the diagonal and for an empty class."""
    spread_sums = geometry.spread[:, None] + geometry.spread
    conflicts = np.divide(
        spread_sums,
        geometry.distance,
        out=np.full(spread_sums.shape, MAX_CONFLICT),
        where=geometry.distance * MAX_CONFLICT > spread_sums,
    )
    conflicts[np.isnan(geometry.distance) | np.eye(len(conflicts), dtype=bool)] = 0
    return np.asarray(conflicts)


def compute_class_scores(conflicts: Array) -> Array:
    """Return S_i, each gesture's mean conflict with the others."""
    return np.asarray(conflicts.sum(1) / max(len(conflicts) - 1, 1))


def compute_friendliness(accuracies: Array, class_scores: Array) -> Array:
    """Return C_i = A_i / S_i."""
    return np.asarray(accuracies / np.maximum(class_scores, 1 / MAX_CONFLICT))


def rank_gestures(
    by_gesture: pd.DataFrame, spreads: Array, conflicts: Array, is_static: Sequence[bool]
) -> pd.DataFrame:
    """Return the rows of `Evaluation.by_gesture` with their measures, by falling friendliness."""
    class_scores = compute_class_scores(conflicts)
    columns = {
        "spread": spreads,
        "class_score": class_scores,
        "accuracy": by_gesture["accuracy"],
        "friendliness": compute_friendliness(by_gesture["accuracy"].to_numpy(), class_scores),
        "tested": by_gesture["tested"],
        "still": is_static,
    }
    return pd.DataFrame(columns).sort_values(["friendliness", "tested"], ascending=False)


def find_worst_conflicts(
    conflicts: Array, confusion: Array, gestures: list[str], pair_count: int
) -> pd.DataFrame:
    """Return the `pair_count` pairs of highest conflict, with their confusion rates."""
    pairs = np.array(np.triu_indices(len(gestures), 1))
    first, second = pairs[:, np.argsort(-conflicts[*pairs], kind="stable")[:pair_count]]
    names = np.array(gestures, object)
    columns = {
        "first": names[first],
        "second": names[second],
        "conflict": conflicts[first, second],
        "mixed_up": _compute_confusion_rates(confusion, confusion.sum(1))[first, second],
    }
    return pd.DataFrame(columns)


@dataclass(frozen=True)
class Barometers:
    """Five ratings of a vocabulary. Each is in [0, 1], and higher is better."""

    number: float
    """The fraction of all gestures that is selected."""
    variation: float | None
    """The fraction of the recorded wrist range that is allowed; None if angles are unknown."""
    separation: float
    accuracy: float
    total: float
    """The geometric mean of the others, so one low rating dominates it."""


def compute_barometers(
    selected_fraction: float, variation: float | None, conflicts: Array, is_correct: Array
) -> Barometers:
    """Rate a vocabulary from its own conflict matrix and the outcome of each of its takes."""
    # The mean conflict alone would hide one inseparable pair in a large vocabulary.
    conflict = (compute_class_scores(conflicts).mean() + conflicts.max(1).mean()) / 2
    separation = float(1 / (1 + (conflict / HALF_SEPARATION_CONFLICT) ** 2))
    ratings = (selected_fraction, variation, separation, float(is_correct.mean()))
    known_ratings = [rating for rating in ratings if rating is not None]
    return Barometers(*ratings, geometric_mean(known_ratings) if all(known_ratings) else 0.0)


def rank_candidates(
    scores: Array, labels: Array, conflicts: Array, vocabulary: list[int], gestures: list[str]
) -> pd.DataFrame:
    """Return the accuracy of `vocabulary` after adding or removing each gesture, best first.

    `scores` has shape (take_count, gesture_count). Gestures with no take in `labels` are omitted.
    """
    gesture_count = len(gestures)
    classes = np.arange(gesture_count)
    is_selected = np.isin(classes, vocabulary)
    take_counts = np.bincount(labels, minlength=gesture_count)
    is_outscored = (scores >= get_true_class_scores(scores, labels)[:, None]) & (
        labels[:, None] != classes
    )
    accuracy, toggled_accuracies = _compute_toggled_accuracies(
        is_outscored, labels, is_selected, take_counts
    )

    error_counts = np.stack(
        [np.bincount(labels, column, gesture_count) for column in is_outscored.T], 1
    )
    confusion_rates = _compute_confusion_rates(error_counts, take_counts)
    is_competitor = is_selected & ~np.eye(gesture_count, dtype=bool)
    similarities = np.where(is_competitor, confusion_rates + 1e-6 * conflicts, -1)  # breaks ties
    nearest_classes = similarities.argmax(1)
    has_competitor = is_competitor.any(1)
    table = pd.DataFrame(
        {
            "chosen": is_selected,
            "accuracy": toggled_accuracies,
            "change": toggled_accuracies - accuracy,
            "collides_with": [
                gestures[nearest_classes[index]] if has_competitor[index] else None
                for index in classes
            ],
            "mixed_up": np.where(has_competitor, confusion_rates[classes, nearest_classes], 0),
            "conflict": np.where(has_competitor, conflicts[classes, nearest_classes], 0),
        },
        pd.Index(gestures, name="gesture"),
    )
    # At equal accuracy, remove the gesture of highest conflict first, and add that of lowest.
    tie_breakers = np.where(is_selected, -1, 1) * table["conflict"]
    order = np.lexsort((tie_breakers, -toggled_accuracies))
    return table.iloc[order[take_counts[order] > 0]]


def _compute_toggled_accuracies(
    is_outscored: Array, labels: Array, is_selected: Array, take_counts: Array
) -> tuple[float, Array]:
    """Return the current accuracy, and the accuracy after toggling each gesture in `is_selected`.

    `is_outscored[take, gesture]` is True if that gesture scores at least as high as the true one.
    """
    competitor_counts = is_outscored[:, is_selected].sum(1)
    correct_counts = np.bincount(labels, competitor_counts == 0, len(is_selected))
    # Adding a gesture loses the correct takes that it outscores. Removing one recovers the takes
    # that only it outscored.
    lost_counts = is_outscored[is_selected[labels] & (competitor_counts == 0)].sum(0)
    recovered_counts = is_outscored[is_selected[labels] & (competitor_counts == 1)].sum(0)
    correct_count = correct_counts[is_selected].sum()
    take_count = take_counts[is_selected].sum()
    new_correct_counts = correct_count + np.where(
        is_selected, recovered_counts - correct_counts, correct_counts - lost_counts
    )
    new_take_counts = take_count + np.where(is_selected, -take_counts, take_counts)
    return (
        correct_count / take_count if take_count else 1,
        np.where(new_take_counts > 0, new_correct_counts / np.maximum(new_take_counts, 1), 1),
    )


def _compute_confusion_rates(error_counts: Array, take_counts: Array) -> Array:
    """Return, for each pair of gestures, the fraction of their takes confused with the other."""
    pair_take_counts = np.maximum(take_counts[:, None] + take_counts, 1)
    return np.asarray((error_counts + error_counts.T) / pair_take_counts)
