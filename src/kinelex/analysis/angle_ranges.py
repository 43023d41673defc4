"""Filtering of takes by wrist angle, and accuracy as a function of the angle.

`angles` has shape (take_count, 3): roll, pitch and yaw in degrees, with NaN where unknown.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kinelex.analysis.cross_validation import compute_group_accuracy
from kinelex.arrays import Array
from kinelex.errors import KinelexError, create_unknown_name_error, format_list
from kinelex.features.wrist_angles import AXES, LIMITED_RANGES

type AngleRanges = Mapping[str, tuple[float, float]] | str | None
"""Degrees for any of roll, pitch and yaw; "limited" for the paper's ±20°; None for no limit."""

type AngleLimits = tuple[tuple[int, float, float], ...]
"""Validated ranges, as (axis index, lower bound, upper bound)."""

BIN_WIDTH_DEGREES = 10
MIN_TAKE_COUNT = 50  # a range with fewer takes could reach the target by chance
_TOLERANCE = 1e-9


def check_angles_known(angles: Array) -> None:
    if not np.isfinite(angles).any():
        raise KinelexError(
            "Wrist angles are unknown for these takes. Give roll, pitch and yaw in the table, or "
            "record still hand landmarks with true depth."
        )


def parse_ranges(ranges: AngleRanges, angles: Array) -> AngleLimits:
    """Validate `ranges`, which must contain at least one take."""
    check_angles_known(angles)
    recorded_ranges = compute_recorded_ranges(angles)
    if isinstance(ranges, str):
        if ranges != "limited":
            raise create_unknown_name_error("range", ranges, ["limited"], parameter="ranges")
        ranges = {axis: LIMITED_RANGES[axis] for axis in recorded_ranges}
    limits = []
    for axis, bounds in (ranges or {}).items():
        if axis not in AXES:
            raise create_unknown_name_error("wrist angle", axis, AXES, parameter="ranges")
        if axis not in recorded_ranges:
            raise KinelexError(
                f"The {axis} is unknown for these takes, so it cannot be limited.",
                parameter="ranges",
            )
        if np.shape(bounds) != (2,) or not bounds[0] <= bounds[1]:
            raise KinelexError(
                f"The range of {axis} must be two angles, the lower one first, not {bounds!r}.",
                parameter="ranges",
            )
        limits.append((AXES.index(axis), float(bounds[0]), float(bounds[1])))
    if not compute_range_mask(tuple(limits), angles).any():
        spans = (f"{axis} {low:.0f} to {high:.0f}" for axis, (low, high) in recorded_ranges.items())
        raise KinelexError(
            f"No take lies within that wrist range. They span {format_list(spans)}.",
            parameter="ranges",
        )
    return tuple(sorted(limits))


def compute_range_mask(limits: AngleLimits, angles: Array) -> Array:
    """Return whether each take is within `limits`. A NaN angle is outside any limit on its axis."""
    mask = np.ones(len(angles), bool)
    for axis_index, low, high in limits:
        mask &= (low <= angles[:, axis_index]) & (angles[:, axis_index] <= high)
    return mask


def compute_recorded_ranges(angles: Array) -> dict[str, tuple[float, float]]:
    """Return the minimum and maximum of each axis that has a known angle."""
    return {
        axis: (float(known_degrees.min()), float(known_degrees.max()))
        for axis, degrees in zip(AXES, angles.T, strict=True)
        if len(known_degrees := degrees[np.isfinite(degrees)])
    }


def compute_variation(limits: AngleLimits, angles: Array) -> float | None:
    """Return the geometric mean, over known axes, of the allowed fraction of the recorded range."""
    if not (recorded_ranges := compute_recorded_ranges(angles)):
        return None
    product = 1.0
    for axis_index, low, high in limits:
        # Percentiles keep a single outlier from extending the range.
        min_angle, max_angle = np.nanpercentile(angles[:, axis_index], [1, 99])
        if max_angle > min_angle:
            product *= max(min(high, max_angle) - max(low, min_angle), 0) / (max_angle - min_angle)
    return float(product ** (1 / len(recorded_ranges)))


def compute_accuracy_by_angle(angles: Array, is_correct: Array) -> pd.DataFrame:
    records = []
    for axis, degrees in zip(AXES, angles.T, strict=True):
        is_known = np.isfinite(degrees)
        bins, groups = np.unique(
            np.round(degrees[is_known] / BIN_WIDTH_DEGREES), return_inverse=True
        )
        accuracies, take_counts = compute_group_accuracy(is_correct[is_known], groups, len(bins))
        for bin_index, accuracy, take_count in zip(bins, accuracies, take_counts, strict=True):
            records.append((axis, int(bin_index * BIN_WIDTH_DEGREES), accuracy, take_count))
    return pd.DataFrame(records, columns=["axis", "angle", "accuracy", "takes"])


def find_widest_range(
    angles: Array, is_correct: Array, target: float
) -> dict[str, tuple[float, float]]:
    """Return the box of angles that maximizes sum(is_correct - target), by coordinate ascent.

    This objective requires `target` up to the bounds. A constraint on the mean accuracy would let
    an accurate center compensate for angles at which recognition fails.
    """
    recorded_ranges = compute_recorded_ranges(angles)
    axis_indices = [AXES.index(axis) for axis in recorded_ranges]
    is_known = np.isfinite(angles[:, axis_indices]).all(1)
    points = angles[is_known][:, axis_indices]
    gains = is_correct[is_known] - target + _TOLERANCE
    bounds = np.array([*recorded_ranges.values()])
    while True:
        satisfies_bound = np.stack([points >= bounds[:, 0], points <= bounds[:, 1]], 2)
        is_inside = satisfies_bound.all((1, 2))
        objective = gains[is_inside].sum()
        moves = []
        for axis, side in np.ndindex(bounds.shape):
            satisfies_other_bounds = satisfies_bound.copy()
            satisfies_other_bounds[:, axis, side] = True
            rows = satisfies_other_bounds.all((1, 2))
            sign = 1 if side else -1
            positions, groups = np.unique(sign * points[rows, axis], return_inverse=True)
            objectives = np.bincount(groups, gains[rows]).cumsum()
            # The range must keep the neutral pose, at 0 degrees.
            objectives[positions < min(0, positions.max(initial=-np.inf))] = -np.inf
            if len(objectives):
                moves.append((objectives.max(), axis, side, sign * positions[objectives.argmax()]))
        best_objective, axis, side, bound = max(moves, default=(objective, 0, 0, 0))
        if best_objective <= objective + _TOLERANCE:
            break
        bounds[axis, side] = bound
    if objective <= 0 or is_inside.sum() < min(MIN_TAKE_COUNT, len(points) / 4):
        raise KinelexError(
            f"No wrist range reaches {target:.0%}. Lower the target, or use fewer shapes.",
            parameter="target",
        )
    return {
        name: (float(low), float(high))
        for name, (low, high) in zip(recorded_ranges, bounds, strict=True)
    }
