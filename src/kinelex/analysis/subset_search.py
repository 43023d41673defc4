"""The cost matrix of a vocabulary, and a local search for the subset that minimizes it.

A cost matrix is symmetric, with unary costs on the diagonal and pairwise costs elsewhere.
"""

from dataclasses import dataclass

import numpy as np

from kinelex.analysis.cross_validation import CrossValidationResult, compute_group_accuracy
from kinelex.analysis.separability import compute_class_scores, compute_friendliness
from kinelex.arrays import EPSILON, Array, group_indices, subsample_evenly
from kinelex.methods.calibration import get_true_class_scores

UNGROUPED = -1
EXCLUDED = -2
MAX_START_COUNT = 64

SIGMOID_TEMPERATURE = 0.25  # as a fraction of the median absolute margin
MARGIN_SAMPLE_ROW_COUNT = 2000  # the median uses about this many rows' worth of margins
REFERENCE_CONFLICT = 3.0
REFERENCE_CONFLICT_COST = 0.2  # the cost grows with the fourth power of the conflict
MAX_RELATIVE_CONFLICT = 1.5
LOG_FRIENDLINESS_WEIGHT = 0.5
MIN_ACCURACY = 0.1  # also assigned to an untested gesture


@dataclass(frozen=True)
class SelectionConstraints:
    required_classes: tuple[int, ...]
    groups: Array
    """For each gesture UNGROUPED, EXCLUDED, or the index of a group that supplies exactly one."""

    @property
    def group_count(self) -> int:
        return len(np.unique(self.groups[self.groups >= 0]))

    @property
    def feasible_sizes(self) -> range:
        is_ungrouped = self.groups == UNGROUPED
        min_size = self.group_count + int(is_ungrouped[list(self.required_classes)].sum())
        max_size = self.group_count + int(is_ungrouped.sum())
        return range(min_size, max_size + 1)


def compute_confusion_costs(result: CrossValidationResult, take_mask: Array) -> Array:
    """Return the cost matrix estimated from the takes for which `take_mask` is True.

    Error counts would overfit the few recorded subjects. The cost therefore uses soft errors,
    conflicts, and friendliness, which depends on all pairs and has lower variance.
    """
    gesture_count = result.labeled_features.class_count
    rows = np.flatnonzero(result.is_tested & take_mask)
    labels = result.labels[rows]
    scores = result.scores[rows]
    error_rates = _compute_soft_error_rates(scores, labels, gesture_count)
    conflicts = result.compute_masked_conflicts(take_mask) if take_mask.any() else result.conflicts
    relative_conflicts = np.minimum(conflicts / REFERENCE_CONFLICT, MAX_RELATIVE_CONFLICT)
    costs = error_rates + error_rates.T + REFERENCE_CONFLICT_COST * relative_conflicts**4

    accuracies, _ = compute_group_accuracy(scores.argmax(1) == labels, labels, gesture_count)
    # A gesture with no take in the mask has zero conflicts, which must not favor it.
    class_scores = np.where(conflicts.any(1), compute_class_scores(conflicts), conflicts.max())
    friendliness = compute_friendliness(np.maximum(accuracies, MIN_ACCURACY), class_scores)
    np.fill_diagonal(costs, -LOG_FRIENDLINESS_WEIGHT * np.log(friendliness))
    return np.asarray(costs)


def find_best_subsets(
    costs: Array,
    k: int,
    constraints: SelectionConstraints,
    subset_count: int = 1,
    start_count: int = MAX_START_COUNT,
) -> list[list[int]]:
    """Return the `subset_count` cheapest subsets of size `k` that the search visits, best first.

    This is multi-start local search: greedy construction, then best-improvement swaps.
    """
    unary_costs = costs.diagonal()
    pair_costs = costs - np.diag(unary_costs)
    cost_by_subset: dict[tuple[int, ...], float] = {}
    eligible_classes = np.flatnonzero(constraints.groups != EXCLUDED)
    for start_class in subsample_evenly(eligible_classes, start_count):
        mask = _build_greedy_subset(pair_costs, unary_costs, k, constraints, start_class)
        while (subset := tuple(np.flatnonzero(mask).tolist())) not in cost_by_subset:
            cost_by_subset[subset] = mask @ unary_costs + mask @ pair_costs @ mask / 2
            deltas, removable = _compute_swap_deltas(pair_costs, unary_costs, mask, constraints)
            if deltas.min(initial=0) < -1e-12:
                row, added_class = divmod(int(deltas.argmin()), len(costs))
                mask[removable[row]] = False
                mask[added_class] = True

    # The neighbors of the optimum are also candidates for the runners-up.
    best_subset = min(cost_by_subset, key=cost_by_subset.__getitem__)
    mask = np.isin(np.arange(len(costs)), best_subset)
    deltas, removable = _compute_swap_deltas(pair_costs, unary_costs, mask, constraints)
    for flat_index in np.argsort(deltas, None)[:subset_count]:
        row, added_class = divmod(int(flat_index), len(costs))
        if np.isfinite(deltas[row, added_class]):
            neighbor = tuple(sorted({*best_subset, added_class} - {int(removable[row])}))
            cost_by_subset[neighbor] = cost_by_subset[best_subset] + deltas[row, added_class]
    subsets = sorted(cost_by_subset, key=cost_by_subset.__getitem__)
    return [list(subset) for subset in subsets[:subset_count]]


def _compute_soft_error_rates(scores: Array, labels: Array, gesture_count: int) -> Array:
    """Return the mean of sigmoid(-margin / temperature) for each (true, competing) gesture."""
    error_rates = np.zeros((gesture_count, gesture_count))
    if not len(labels):
        return error_rates
    margins = get_true_class_scores(scores, labels)[:, None] - scores
    stride = len(labels) // MARGIN_SAMPLE_ROW_COUNT + 1
    sample = np.abs(margins[np.isfinite(margins) & (margins != 0)][::stride])
    temperature = SIGMOID_TEMPERATURE * (np.median(sample) if len(sample) else 1) + EPSILON
    for class_rows in group_indices(labels):
        soft_errors = 0.5 - 0.5 * np.tanh(margins[class_rows] / (2 * temperature))
        error_rates[labels[class_rows[0]]] = soft_errors.mean(0)
    return error_rates


def _build_greedy_subset(
    pair_costs: Array,
    unary_costs: Array,
    k: int,
    constraints: SelectionConstraints,
    start_class: int,
) -> Array:
    """Return the mask of the required classes, `start_class`, and the cheapest additions."""
    groups = constraints.groups
    is_selected = np.zeros(len(unary_costs), bool)
    is_available = groups != EXCLUDED
    ungrouped_slot_count = k - constraints.group_count
    marginal_costs = unary_costs.copy()
    pending_classes = [*constraints.required_classes, start_class]
    for _ in range(k):
        if not ungrouped_slot_count:
            is_available &= groups != UNGROUPED
        pending_classes = [index for index in pending_classes if is_available[index]]
        if pending_classes:
            added_class = pending_classes[0]
        else:
            added_class = int(np.where(is_available, marginal_costs, np.inf).argmin())
        is_selected[added_class] = True
        is_available[added_class] = False
        marginal_costs += pair_costs[added_class]
        if groups[added_class] == UNGROUPED:
            ungrouped_slot_count -= 1
        else:
            is_available &= groups != groups[added_class]
    return is_selected


def _compute_swap_deltas(
    pair_costs: Array, unary_costs: Array, is_selected: Array, constraints: SelectionConstraints
) -> tuple[Array, Array]:
    """Return the cost change of each swap, and the removable classes that index its rows.

    The changes have shape (removable_count, gesture_count), and are inf for infeasible swaps.
    """
    marginal_costs = unary_costs + pair_costs @ is_selected
    is_removable = is_selected.copy()
    is_removable[list(constraints.required_classes)] = False
    removable = np.flatnonzero(is_removable)
    is_feasible = (constraints.groups[removable, None] == constraints.groups) & ~is_selected
    deltas = marginal_costs - marginal_costs[removable, None] - pair_costs[removable]
    return np.where(is_feasible, deltas, np.inf), removable
