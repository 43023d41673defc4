"""Validation of the arguments of `Analysis.select`, and their conversion for the search."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real

import numpy as np

from kinelex.analysis.subset_search import EXCLUDED, UNGROUPED, SelectionConstraints
from kinelex.arrays import Array
from kinelex.errors import KinelexError, format_list
from kinelex.training.dataset import Dataset

type AlternativeGroups = Mapping[str, Iterable[str]] | Iterable[Iterable[str]]

DEFAULT_LIKING = 0.5

# In the units of the cost matrix, where halving a gesture's friendliness costs 0.35.
LIKING_WEIGHT = 0.5
FALSE_TRIGGER_COST = 0.1  # for each false trigger per minute
PREFIX_PAIR_COST = 0.3  # for a pair in which one gesture is a prefix of the other


def build_constraints(
    dataset: Dataset,
    keep: Iterable[str],
    avoid: Iterable[str],
    one_of: AlternativeGroups,
    has_takes: Array,
) -> SelectionConstraints:
    """Validate and encode the constraints. `has_takes` marks gestures within the wrist range."""
    required_classes = dataset.get_gesture_indices(keep, "keep")
    avoided_classes = dataset.get_gesture_indices(avoid, "avoid")

    def format_gestures(classes: Iterable[int]) -> str:
        return format_list(dataset.gestures[index] for index in classes)

    if overlap := sorted({*required_classes} & {*avoided_classes}):
        raise KinelexError(
            f"{format_gestures(overlap)} cannot be both kept and avoided. Choose one.",
            parameter="avoid",
        )
    if empty_classes := [index for index in required_classes if not has_takes[index]]:
        raise KinelexError(
            f"{format_gestures(empty_classes)} has no take within the wrist range. Widen it.",
            parameter="ranges",
        )
    is_excluded = ~has_takes
    is_excluded[avoided_classes] = True
    groups = np.full(len(dataset.gestures), UNGROUPED)
    entries = list(one_of.values() if isinstance(one_of, Mapping) else one_of)
    is_single_group = bool(entries) and all(isinstance(entry, str) for entry in entries)
    for group_index, names in enumerate([map(str, entries)] if is_single_group else entries):
        members = dataset.get_gesture_indices(names, "one_of")
        if overlap := [index for index in members if groups[index] != UNGROUPED]:
            raise KinelexError(
                f"{format_gestures(overlap)} is in two groups of alternatives. Keep it in one.",
                parameter="one_of",
            )
        if len(required_members := [index for index in members if index in required_classes]) > 1:
            raise KinelexError(
                f"{format_gestures(required_members)} are alternatives, so only one can be kept.",
                parameter="keep",
            )
        if is_excluded[members].all():
            raise KinelexError(
                f"None of the alternatives {format_gestures(members)} can be selected: "
                "each is avoided or outside the wrist range.",
                parameter="one_of",
            )
        groups[members] = group_index
    return SelectionConstraints(tuple(required_classes), np.where(is_excluded, EXCLUDED, groups))


def check_vocabulary_size(k: int, constraints: SelectionConstraints) -> None:
    sizes = constraints.feasible_sizes
    if not isinstance(k, Integral) or k < 2:
        raise KinelexError(f"k must be an integer of at least 2, not {k!r}.", parameter="k")
    if k < sizes.start:
        raise KinelexError(
            f"k is {k}, but the kept gestures and the groups of alternatives need {sizes.start}. "
            "Raise k.",
            parameter="k",
        )
    if k >= sizes.stop:
        raise KinelexError(
            f"k is {k}, but only {sizes.stop - 1} gestures can be selected. Lower k.", parameter="k"
        )


def check_fraction(description: str, value: float, *, parameter: str | None = None) -> float:
    """Return `value` as a float in [0, 1]. The error message calls it `description`."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise KinelexError(
            f"{description} must be from 0 to 1, not {value!r}.", parameter=parameter
        )
    return float(value)


def compute_preference_costs(
    dataset: Dataset,
    liking: Mapping[str, float],
    false_trigger_rates: Array,
    prefix_pairs: Iterable[tuple[str, str]],
) -> Array:
    """Return the cost matrix to add to the confusion costs. Rates are per minute."""
    ratings = np.full(len(dataset.gestures), DEFAULT_LIKING)
    for name, rating in liking.items():
        ratings[dataset.get_gesture_index(name, "liking")] = check_fraction(
            f"The liking for {name}", rating, parameter="liking"
        )
    costs = np.diag(FALSE_TRIGGER_COST * false_trigger_rates - LIKING_WEIGHT * ratings)
    for pair in prefix_pairs:
        first, second = dataset.get_gesture_indices(pair)
        costs[first, second] = costs[second, first] = PREFIX_PAIR_COST
    return costs
