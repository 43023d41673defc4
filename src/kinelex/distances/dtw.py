"""Dynamic time warping: the public functions, which validate input and call the kernel."""

import math
from collections.abc import Sequence
from itertools import accumulate
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinelex.arrays import MAX_COSTS_PER_BLOCK, Array, fill_masked
from kinelex.distances._backtracking import backtrack_path
from kinelex.distances._kernel import NO_BAND, compute_cost_matrix
from kinelex.distances._rescaling import rescale_values
from kinelex.errors import KinelexError

type Series = Sequence[ArrayLike] | Array

MAX_PATH_CELL_COUNT = 500_000_000  # backtracking needs the whole cost matrix, at 4 bytes per cell
MIN_QUERY_BATCH_SIZE = 256  # amortizes packing the templates again for each batch
_EMPTY_MATRIX = np.empty((0, 0), np.float32)


class Alignment(NamedTuple):
    path: Array
    """The matched (query frame, template frame) pairs, first to last."""
    cost: float


def dtw(queries: Series, templates: Series | None = None, *, band: int | None = None) -> Array:
    """Return the DTW distances, with shape (query_count, template_count).

    Each series has shape (frame_count, feature_count) or (frame_count,), and any length. The
    distance is the square root of the summed squared differences along the optimal path, as in
    dtaidistance and tslearn. Without `templates`, the queries are compared with each other. `band`
    is the Sakoe-Chiba radius in frames, widened by the difference in length.
    """
    templates = queries if templates is None else templates
    if not _get_length(queries, "queries") * _get_length(templates, "templates"):
        return np.empty((len(queries), len(templates)))
    return _compute_costs(queries, templates, None, band)


def joint_weighted_dtw(
    queries: Series, templates: Series, joint_weights: ArrayLike, *, band: int | None = None
) -> Array:
    """Return the DTW costs of Celebi et al., with shape (query_count, template_count).

    Each series has shape (frame_count, joint_count, axis_count). The frame cost is the sum of the
    joints' distances, weighted by the template's row of `joint_weights`, which has shape
    (template_count, joint_count) or (joint_count,). The cost is the sum along the optimal path.
    """
    if joint_weights is None:
        raise KinelexError(
            "joint_weights must be an array, not None. For unweighted distances, call dtw.",
            parameter="joint_weights",
        )
    if not _get_length(queries, "queries") * _get_length(templates, "templates"):
        return np.empty((len(queries), len(templates)))
    return _compute_costs(queries, templates, joint_weights, band)


def nearest_dtw(
    queries: Series,
    templates: Series,
    joint_weights: ArrayLike | None = None,
    *,
    band: int | None = None,
) -> tuple[Array, Array]:
    """Return the index and the cost of each query's nearest template.

    The costs are those of `dtw` or `joint_weighted_dtw`, but early abandoning makes it faster.
    """
    if not _get_length(templates, "templates"):
        raise KinelexError("There are no templates. Pass at least one.", parameter="templates")
    if not _get_length(queries, "queries"):
        return np.empty(0, int), np.empty(0)
    batch_size = max(MIN_QUERY_BATCH_SIZE, MAX_COSTS_PER_BLOCK // len(templates))
    nearest_indices = []
    min_costs = []
    query_list = list(queries)
    for start in range(0, len(query_list), batch_size):
        batch = query_list[start : start + batch_size]
        costs = _compute_costs(batch, templates, joint_weights, band, is_nearest_only=True)
        nearest_indices.append(costs.argmin(1))
        min_costs.append(costs.min(1))
    return np.concatenate(nearest_indices), np.concatenate(min_costs)


def dtw_path(
    query: ArrayLike,
    template: ArrayLike,
    joint_weights: ArrayLike | None = None,
    *,
    band: int | None = None,
) -> Alignment:
    """Return the optimal warping path, and its cost as in `dtw` or `joint_weighted_dtw`."""
    row_count = _get_length(query, "query")
    column_count = _get_length(template, "template")
    if row_count * column_count > MAX_PATH_CELL_COUNT:
        raise KinelexError(
            f"A path between {row_count:,} and {column_count:,} frames needs more than "
            f"{MAX_PATH_CELL_COUNT:,} cells. Resample the series to fewer frames."
        )
    cumulative_costs = np.full((row_count, column_count), np.inf, np.float32)
    cost = _compute_costs(
        [query], [template], joint_weights, band, cumulative_costs=cumulative_costs
    ).item()
    return Alignment(backtrack_path(cumulative_costs), cost)


def _compute_costs(
    queries: Series,
    templates: Series,
    joint_weights: ArrayLike | None,
    band: int | None,
    is_nearest_only: bool = False,
    cumulative_costs: Array = _EMPTY_MATRIX,
    is_extended: bool = False,
) -> Array:
    """Compute in float32, then in extended precision for the pairs that lost precision."""
    values, query_offsets, template_offsets, weights, scale = _pack_series(
        queries, templates, joint_weights, is_extended
    )
    # Templates fill the lanes, and the unweighted distance is symmetric.
    is_transposed = len(query_offsets) > len(template_offsets) and not (
        weights.size or is_nearest_only
    )
    if is_transposed:
        query_offsets, template_offsets = template_offsets, query_offsets
    costs, has_precision_loss = compute_cost_matrix(
        values,
        query_offsets,
        template_offsets,
        weights,
        scale,
        is_extended,
        _validate_band(band),
        is_nearest_only,
        cumulative_costs,
    )
    costs = costs.T if is_transposed else costs
    if not has_precision_loss:
        return costs
    query_list = list(queries)
    template_list = list(templates)
    is_imprecise = np.signbit(costs)
    np.abs(costs, out=costs)
    for row, column in np.argwhere(is_imprecise & (costs == 0)):
        is_imprecise[row, column] = not np.array_equal(query_list[row], template_list[column])
    rows = np.flatnonzero(is_imprecise.any(1))
    # An imprecise cost may have caused any other template to be abandoned.
    columns = np.flatnonzero(is_imprecise.any(0) | is_nearest_only)
    if len(rows):
        costs[np.ix_(rows, columns)] = _compute_costs(
            [query_list[row] for row in rows],
            [template_list[column] for column in columns],
            weights[columns] if weights.size else None,
            band,
            is_nearest_only,
            cumulative_costs,
            is_extended=True,
        )
    return costs


def _pack_series(
    queries: Series, templates: Series, joint_weights: ArrayLike | None, is_extended: bool
) -> tuple[Array, Array, Array, Array, float]:
    """Return the concatenated float32 frames, query and template offsets, weights and scale."""
    is_self_comparison = templates is queries
    is_weighted = joint_weights is not None
    all_series: list[Any] = [*queries] if is_self_comparison else [*queries, *templates]
    try:
        frames = np.concatenate([*map(fill_masked, all_series)], dtype=float)
        lengths = [*map(len, all_series)]
    except TypeError, ValueError:
        frames = np.empty(0)
        lengths = []
    if not frames.size or 0 in lengths or frames.ndim not in ((3,) if is_weighted else (1, 2)):
        raise KinelexError(_describe_invalid_series(all_series, len(queries), is_weighted))
    weights = _EMPTY_MATRIX
    if joint_weights is not None:
        weights = _validate_weights(joint_weights, len(templates), frames.shape[1])
    frames = np.ascontiguousarray(frames.reshape(len(frames), -1))
    values: Array = np.empty(frames.shape, float if is_extended else np.float32)
    scale = rescale_values(frames, values)
    if math.isnan(scale):
        index = np.searchsorted(np.cumsum(lengths), np.abs(frames).max(1).argmax(), "right")
        raise KinelexError(
            f"{_format_series_name(int(index), len(queries))} contains NaN, a masked value, "
            "infinity or a value near the float32 limit. Impute or drop those frames."
        )
    if is_extended:
        high = values.astype(np.float32)
        values = np.stack([high, values - high], 2, dtype=np.float32).reshape(len(values), -1)
    offsets = np.array([0, *accumulate(lengths)], np.int64)
    query_offsets = offsets[: len(queries) + 1]
    template_offsets = query_offsets if is_self_comparison else offsets[len(queries) :]
    return values, query_offsets, template_offsets, weights, scale


def _describe_invalid_series(all_series: list[Any], query_count: int, is_weighted: bool) -> str:
    """Return the error message for the first series with a wrong type or shape."""
    expected = "[frames, joints, dims]" if is_weighted else "[frames, features]"
    for index, series in enumerate(all_series):
        name = _format_series_name(index, query_count)
        try:
            shape = np.asarray(series).astype(float, casting="same_kind").shape
        except TypeError, ValueError:
            return f"{name} must be a numeric array of shape {expected}."
        if not shape:
            return f"{name} is a scalar. Pass lists of series: one pair is ([a], [b])."
        if 0 in shape or len(shape) not in ((3,) if is_weighted else (1, 2)):
            return f"{name} must be {expected}, and not empty, but its shape is {list(shape)}."
        if shape[1:] != np.shape(all_series[0])[1:]:
            break
    return (
        f"{name} has shape {list(shape)} but query 0 has shape {list(np.shape(all_series[0]))}. "
        "Only the first dimension may differ."
    )


def _format_series_name(index: int, query_count: int) -> str:
    return f"Query {index}" if index < query_count else f"Template {index - query_count}"


def _get_length(sequence: Any, parameter: str) -> int:
    try:
        return len(sequence)
    except TypeError:
        raise KinelexError(
            f"{parameter} must be a sequence, not {sequence!r}.", parameter=parameter
        ) from None


def _validate_weights(joint_weights: ArrayLike, template_count: int, joint_count: int) -> Array:
    try:
        weights = np.broadcast_to(
            np.asarray(fill_masked(joint_weights), np.float32), (template_count, joint_count)
        )
    except TypeError, ValueError:
        raise KinelexError(
            f"joint_weights must have shape [{template_count} templates, {joint_count} joints] "
            f"or [{joint_count} joints].",
            parameter="joint_weights",
        ) from None
    if not ((weights >= 0) & (weights < np.inf)).all():
        raise KinelexError(
            "joint_weights must be finite and non-negative.", parameter="joint_weights"
        )
    return np.array(weights, order="C")


def _validate_band(band: int | None) -> int:
    if band is None:
        return NO_BAND
    if not isinstance(band, Integral) or band < 0:
        raise KinelexError(
            f"band must be a non-negative integer number of frames, not {band!r}.", parameter="band"
        )
    return min(int(band), 2**23)  # the kernel stores it in a float32
