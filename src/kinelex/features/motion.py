"""Features of a motion: random dilated convolutions over its views, pooled over time.

This follows ROCKET (Dempster, Petitjean and Webb, 2020), with six pooling operators.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import ClassVar

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import Count, Index, NonNegative, Positive, Scale
from kinelex.data import Layout, Take
from kinelex.features.base import BatchedExtractor
from kinelex.features.motion_filters import ViewFilters
from kinelex.features.motion_views import VIEW_FUNCTIONS, MotionViews, ViewConfig, normalize_motions
from kinelex.features.pose import PoseExtractor
from kinelex.preprocessing.imputation import fill_missing_joints
from kinelex.preprocessing.retargeting import mirror_left_hand
from kinelex.preprocessing.static_poses import DEFAULT_STILLNESS, StillnessConfig, is_static_take


@dataclass(frozen=True)
class MotionConfig:
    dilations: tuple[Count, ...] = (1, 3, 6)
    """Frames between a filter's three taps."""
    output_scale: Positive = 0.79
    """Brings distances to the range that the classifier's kernel expects."""
    amplitude_weight: NonNegative = 1.0
    """Of each signal's standard deviation. Unlike a body's size, a signal's amplitude counts."""
    pose_weight: NonNegative = 1.5
    """Of the pose features, in a vocabulary with static gestures too."""
    views: ViewConfig = field(default_factory=ViewConfig)
    stillness: StillnessConfig = DEFAULT_STILLNESS


@dataclass(frozen=True, eq=False)
class MotionExtractor(BatchedExtractor):
    type_tag: ClassVar = "motion"

    joint_indices: tuple[Index, ...]
    layout: Layout
    """The joints at `joint_indices`."""
    signal_scale: Scale
    config: MotionConfig
    view_filters: tuple[ViewFilters, ...]
    pose_extractor: PoseExtractor | None

    def extract_batch(self, takes: Sequence[Take]) -> Array:
        motions = [self._prepare_motion(take) for take in takes]
        blocks = [self._convolve_and_pool(motions)]
        if self.layout.kind == "signals":
            deviations = np.array([frames[..., 0].std(0) for frames, _ in motions])
            scale = self.signal_scale * len(self.joint_indices)
            blocks.append(self.config.amplitude_weight * np.sqrt(deviations / scale))
        if self.pose_extractor:
            blocks.append(self.config.pose_weight * self.pose_extractor.extract_batch(takes))
        return np.concatenate(blocks, 1, dtype=np.float32)

    def _prepare_motion(self, take: Take) -> tuple[Array, Array]:
        frames, times = fill_missing_joints(take.frames, take.times, take.skeleton)
        # A left hand's pose is mirrored, but its motion is not: "swipe left" stays leftward.
        may_be_mirrored = take.hand == "left" and self.pose_extractor
        if may_be_mirrored and is_static_take(take, self.config.stillness):
            frames = mirror_left_hand(frames, take.skeleton, take.hand)
        return frames.take(self.joint_indices, 1), times

    def _convolve_and_pool(self, motions: list[tuple[Array, Array]]) -> Array:
        config = self.config
        skeleton = self.layout.skeleton
        views = MotionViews(
            normalize_motions(motions, skeleton, config.views), skeleton, config.views
        )
        take_count = len(motions)
        frame_count = config.views.frame_count
        view_count = len(self.view_filters)
        dilation_count, _, filter_count = self.view_filters[0].filters.shape
        tap_indices = _build_tap_indices(config.dilations, frame_count, take_count)
        # Time comes first, so that pooling runs over long rows.
        row_count = frame_count * take_count
        responses: Array = np.empty(
            (row_count, view_count, dilation_count, filter_count), np.float32
        )
        for view, output in zip(self.view_filters, responses.transpose(1, 2, 0, 3), strict=True):
            series = VIEW_FUNCTIONS[view.view](views).reshape(take_count, -1, frame_count)
            taps = series.mT.reshape(row_count, -1).take(tap_indices, 0)
            np.matmul(taps.reshape(dilation_count, row_count, -1), view.filters, out=output)
        responses = responses.reshape(frame_count, take_count * view_count, -1)
        # Each filter is correlated with one of the same kind at the next dilation.
        features = _pool_responses(responses, partner_offset=filter_count + 2)
        features = features.reshape(len(features), take_count, view_count, -1)
        features *= self._view_weights
        return features.swapaxes(0, 1).reshape(take_count, -1)

    @cached_property
    def _view_weights(self) -> Array:
        dilation_count, _, filter_count = self.view_filters[0].filters.shape
        scale = self.config.output_scale / (dilation_count * filter_count) ** 0.5
        return np.array([[scale * view.weight] for view in self.view_filters], np.float32)


def _pool_responses(responses: Array, partner_offset: int) -> Array:
    """Pool `[frame, series, filter]` to `[6, series, filter]`, overwriting `responses`.

    The statistics are temporal order, maximum, minimum, magnitude, crest factor and correlation.
    """
    frame_count = len(responses)
    taper, mean_weights = _build_time_weights(frame_count)
    tapered = responses * taper[:, None, None]
    first_half, second_half = tapered.reshape(2, -1, *responses.shape[1:]).max(1)
    maximum = np.maximum(first_half, second_half)
    minimum = tapered.min(0)
    order = first_half - second_half
    order *= 0.25 / (np.sqrt(_compute_mean_square(order)) + 0.1)
    mean_square = (_compute_mean_square(maximum) + _compute_mean_square(minimum)) / 2
    amplitude_scale = np.sqrt(np.sqrt(mean_square) + 0.05)
    mean_magnitude = _sum_over_time(taper / frame_count, np.abs(tapered, out=tapered))
    magnitude = 3.5 * np.sqrt(mean_magnitude + 0.01)
    responses -= _sum_over_time(mean_weights, responses)
    deviation = np.sqrt(_sum_over_time(mean_weights, np.square(responses, out=tapered))) + 0.02
    crest_factor = 0.5 * (responses.max(0) - responses.min(0)) / deviation
    responses *= _roll_filters(responses, partner_offset, tapered)
    covariance = _sum_over_time(mean_weights, responses)
    correlation = covariance / (deviation * _roll_filters(deviation, partner_offset))
    extremes = (maximum / amplitude_scale, minimum / amplitude_scale)
    return np.array([order, *extremes, magnitude, crest_factor, correlation])


def _sum_over_time(weights: Array, responses: Array) -> Array:
    return np.asarray(weights @ responses.reshape(len(weights), -1)).reshape(responses.shape[1:])


def _compute_mean_square(values: Array) -> Array:
    return np.asarray(np.vecdot(values, values)[:, None] / values.shape[1])


def _roll_filters(values: Array, offset: int, out: Array | None = None) -> Array:
    return np.concatenate([values[..., -offset:], values[..., :-offset]], -1, out=out)


@cache
def _build_time_weights(frame_count: int) -> tuple[Array, Array]:
    """Return a sine taper, as people differ most at a motion's ends, and uniform weights."""
    window = np.sin(np.pi * (np.arange(frame_count, dtype=np.float32) + 0.5) / frame_count)
    return np.sqrt(window / window.mean()), np.full(frame_count, 1 / frame_count, np.float32)


@cache
def _build_tap_indices(dilations: tuple[int, ...], frame_count: int, take_count: int) -> Array:
    """Return `[dilation, frame, take, tap]`: indices into the concatenated frames of all takes."""
    offsets = np.outer(dilations, [-1, 0, 1])[:, None]
    indices = (np.arange(frame_count)[:, None] + offsets).clip(0, frame_count - 1)
    return np.asarray(indices[:, :, None] + frame_count * np.arange(take_count)[:, None])
