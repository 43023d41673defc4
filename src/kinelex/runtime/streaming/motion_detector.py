"""Scores, at every tick, how strongly each motion has just been performed.

A strength is the product of two scores. Kernel regression on trailing windows tells motions from
background and tolerates style. Subsequence DTW checks the order of strokes and finds the start.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from kinelex.arrays import Array, compute_norm
from kinelex.bounds import Count, NonNegative, Positive
from kinelex.features.ticks import TickExtractor
from kinelex.features.windows import WindowExtractor, WindowParameters
from kinelex.preprocessing.stream_resampling import RingBuffer
from kinelex.runtime.streaming.peak_picking import PeakConfig
from kinelex.runtime.streaming.subsequence_matching import SubsequenceMatcher, TemplateParameters


@dataclass(frozen=True, eq=False)
class LowRankKernel:
    """A Gaussian kernel that compares rows with anchors along principal components only.

    The residual counts as distance from every anchor, so values fall to zero for novel input.
    """

    feature_means: Array
    feature_scales: Array
    components: Array
    """`[window feature, component]`."""
    whitening_gains: Array
    """`[component]`: the squared gain, minus 1."""
    scaled_anchors: Array
    """`[component, anchor]`: the anchors times twice the squared gain."""
    anchor_squared_norms: Array

    def compute_values(self, features: Array) -> Array:
        """Return `[row, anchor]`."""
        standardized = (features - self.feature_means) * self.feature_scales
        coordinates = standardized @ self.components
        squared_norms = compute_norm(standardized) ** 2 + coordinates**2 @ self.whitening_gains
        products = coordinates @ self.scaled_anchors
        exponents = products - self.anchor_squared_norms - squared_norms[:, None]
        return np.asarray(np.exp(exponents.clip(-30, 0)))


@dataclass(frozen=True)
class MotionDetectorConfig:
    cost_memory_ticks: Count = 10
    """A template's best cost is held this long, as the two scores peak at different ticks."""
    movement_threshold: NonNegative = 0.5
    progress_slack_seconds: NonNegative = 0.5
    peaks: PeakConfig = field(default_factory=PeakConfig)


@dataclass(frozen=True, eq=False)
class MotionDetectorParameters:
    config: MotionDetectorConfig
    ticks: TickExtractor
    windows: WindowParameters
    kernel: LowRankKernel
    regression_weights: Array
    """`[anchor, motion]`."""
    regression_threshold: Positive
    templates: TemplateParameters
    cost_thresholds: Array
    """`[motion]`: the template cost at which its score is 1."""
    template_weight: Positive
    """The exponent on the template score."""
    is_contained: Array
    """`[short, long]`: whether one motion occurs within another."""
    mirrored_hand: Literal["left", "right"] | None
    """The hand whose posture is mirrored, because only the other one was trained."""


class DetectorScores(NamedTuple):
    strengths: Array
    """`[motion]`, with 1 at the threshold."""
    span_ticks: Array
    """`[motion]`: how many ticks ago the motion would have begun."""
    is_moving: bool


class MotionDetector:
    """The state of one stream."""

    def __init__(self, parameters: MotionDetectorParameters, tick_rate_hz: int) -> None:
        self._parameters = parameters
        self._slack_ticks = parameters.config.progress_slack_seconds * tick_rate_hz
        self._recent_frames = RingBuffer(parameters.ticks.config.velocity_lag_ticks)
        self._recent_costs = RingBuffer(parameters.config.cost_memory_ticks - 1)
        self._windows = WindowExtractor(parameters.windows)
        self._matcher = SubsequenceMatcher(parameters.templates)

    def score_tick(self, frame: Array, hand: str | None) -> DetectorScores:
        parameters = self._parameters
        lagged_frames = self._recent_frames.append_rows(frame[None])[:1]
        mirror_posture = hand is not None and hand == parameters.mirrored_hand
        features = parameters.ticks.extract_ticks(
            frame[None], lagged_frames, mirror_posture=mirror_posture
        )
        window_features = self._windows.extract_windows(features, np.zeros(1, np.int64))
        scores = parameters.kernel.compute_values(window_features) @ parameters.regression_weights
        matches = self._matcher.update_costs(features)
        costs = self._recent_costs.append_rows(matches.costs).min(0)
        thresholds = parameters.cost_thresholds
        template_scores = (thresholds / np.maximum(costs, thresholds / 2)).astype(float)
        regression_scores = scores[0].astype(float) / parameters.regression_threshold
        return DetectorScores(
            regression_scores * template_scores**parameters.template_weight,
            matches.span_ticks[0],
            matches.movement[0] > parameters.config.movement_threshold,
        )

    def compute_progress(self, max_ticks: float) -> Array:
        """Return, for each motion, the fraction that was performed in the last `max_ticks`."""
        thresholds = self._parameters.cost_thresholds
        return self._matcher.compute_progress(thresholds, max_ticks, self._slack_ticks)
