"""Streaming subsequence DTW against motion templates, after SPRING (Sakurai et al., 2007)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array, compute_norm
from kinelex.bounds import Count, NonNegative
lazy from kinelex.features._streaming_kernels import update_subsequence_costs

_INITIAL_COST = 1e4


@dataclass(frozen=True, eq=False)
class TemplateParameters:
    """Every motion has equally many templates, each of equally many points."""

    feature_indices: Array
    """The tick features that are compared: the direction, and then the pose."""
    feature_weights: Array
    direction_width: Count
    point_count: Count
    scaled_points: Array
    """`[feature, point × motion × template]`: the weighted points, times -2."""
    squared_norms: Array
    points_per_tick: Array
    """`[motion, template]`: the pace of the take that the template was made from."""
    stall_penalty: NonNegative = 0.03
    """The cost of staying at a point, so that a partial match cannot wait indefinitely."""


class TemplateMatches(NamedTuple):
    costs: Array
    """`[tick, motion]`: the mean cost per point of the best match that ends at the tick."""
    span_ticks: Array
    """`[tick, motion]`: the length of that match."""
    movement: Array
    """`[tick]`: from 0 at rest to 1."""


class SubsequenceMatcher:
    """The state of one stream."""

    def __init__(self, parameters: TemplateParameters) -> None:
        self._parameters = parameters
        self._paces = parameters.points_per_tick.flatten()
        self._point_count = parameters.point_count
        self._costs = np.full((self._point_count, len(self._paces)), _INITIAL_COST, np.float32)
        self._span_ticks = np.zeros_like(self._costs)

    def update_costs(self, tick_features: Array) -> TemplateMatches:
        parameters = self._parameters
        features = tick_features[:, parameters.feature_indices] * parameters.feature_weights
        distances = features @ parameters.scaled_points
        distances += parameters.squared_norms
        distances += compute_norm(features, keepdims=True) ** 2
        distances = distances.reshape(len(features), *self._costs.shape)
        movement = compute_norm(features[:, : parameters.direction_width]) ** 2
        costs, spans = update_subsequence_costs(
            self._costs,
            self._span_ticks,
            distances,
            movement,
            self._paces,
            parameters.stall_penalty,
        )
        template_count = parameters.points_per_tick.shape[1]
        costs = costs.reshape(-1, template_count)
        best = (np.arange(len(costs)), costs.argmin(1))
        return TemplateMatches(
            costs[best].reshape(len(features), -1) / self._point_count,
            spans.reshape(-1, template_count)[best].reshape(len(features), -1),
            movement,
        )

    def compute_progress(
        self, cost_thresholds: Array, max_ticks: float, slack_ticks: float
    ) -> Array:
        """Return the fraction of each motion that matches within its threshold, in `max_ticks`.

        A prefix may take twice its usual duration, plus `slack_ticks`.
        """
        shape = self._parameters.points_per_tick.shape
        prefix_lengths = np.arange(1, self._point_count + 1)[:, None]
        gains = prefix_lengths * cost_thresholds.repeat(shape[1]) - self._costs
        max_spans = np.minimum(2 * prefix_lengths / self._paces + slack_ticks, max_ticks)
        gains[self._span_ticks > max_spans] = 0
        gains[:2] = 0  # so short a prefix also matches rest
        gains = gains.reshape(self._point_count, *shape).max(2)
        return np.where(gains.max(0) > 0, (gains.argmax(0) + 1) / self._point_count, 0)
