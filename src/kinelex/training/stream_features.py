"""Fits the scales of tick features, and draws the filters of window features."""

from collections.abc import Sequence

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm, subsample_evenly
from kinelex.data import Skeleton
from kinelex.data.layout import is_signal_array
from kinelex.features.ticks import TickConfig, TickExtractor, concatenate_with_lag, measure_ticks
from kinelex.features.windows import WindowParameters
from kinelex.preprocessing.normalization import find_up_axis
from kinelex.preprocessing.stream_resampling import DEFAULT_TICK_RATE_HZ
from kinelex.runtime.model_file.archive import round_to_float16

MAX_SAMPLE_TICKS = 8000
DILATIONS = (1, 2, 4, 8)
TAP_COUNT = 3
FILTERS_PER_DILATION = 48
FILTER_RATIOS = (2, 1, 1, 1, 2, 1, 1)  # among the groups of tick features
WINDOW_FRACTIONS = (0.25, 0.6, 1.4)  # of the 70th percentile of motion durations
MAX_WINDOW_SECONDS = 10


def fit_tick_extractor(motions: Sequence[Array], skeleton: Skeleton) -> TickExtractor:
    """Measure the up axis and the mean speeds and postures of `[tick, joint, axis]` motions."""
    config = TickConfig()
    all_frames, lagged_indices = concatenate_with_lag(motions, config.velocity_lag_ticks)
    rows = subsample_evenly(np.arange(len(all_frames)), MAX_SAMPLE_TICKS)
    frames = all_frames[rows]
    up_axis = find_up_axis(frames, skeleton) if frames.shape[2] == 3 else None
    up_axis = np.zeros(0) if up_axis is None else up_axis
    channel_scales: Array = np.ones((len(skeleton), 1), np.float32)
    if is_signal_array(frames):
        channel_scales = frames.std(0) + 0.05 * frames.std(0).mean() + EPSILON
    groups = measure_ticks(
        frames, all_frames[lagged_indices[rows]], skeleton, up_axis, channel_scales
    )
    velocity, translation, articulation, *postures = groups
    mean_speed = np.mean(compute_norm(velocity.T)) + EPSILON
    speeds = [
        np.mean(compute_norm(one.T)) + 0.1 * mean_speed for one in (translation, articulation)
    ]
    # The floor keeps a posture that never varies in the takes from being required exactly.
    posture_scales = [
        np.full(len(posture), max(compute_norm(posture.std(1)), compute_norm(posture.T).mean() / 3))
        for posture in postures
    ]
    return TickExtractor(
        skeleton=skeleton,
        config=config,
        up_axis=up_axis,
        channel_scales=channel_scales,
        reference_speeds=np.array([mean_speed, *speeds])[:, None],
        posture_means=np.concatenate(postures).mean(1, keepdims=True),
        posture_scales=np.concatenate(posture_scales)[:, None] + EPSILON,
        group_widths=np.array([*map(len, groups[:3]), 3, *map(len, postures)]),
    )


def fit_window_parameters(
    tick_features: Array, group_widths: Array, duration_ticks: list[int]
) -> WindowParameters:
    lengths = np.array(WINDOW_FRACTIONS) * np.quantile(duration_ticks, 0.7)
    window_ticks = lengths.clip(2, MAX_WINDOW_SECONDS * DEFAULT_TICK_RATE_HZ).round().astype(int)
    filters = _draw_filters(tick_features, group_widths)
    return WindowParameters(DILATIONS, filters, tuple(window_ticks.tolist()))


def _draw_filters(tick_features: Array, group_widths: Array) -> Array:
    """Each filter reads one group that varies, and a third of them have zero mean."""
    random = np.random.default_rng(0)
    group_count = len(group_widths)
    feature_groups = np.repeat(np.arange(group_count), group_widths)
    deviations = subsample_evenly(tick_features, 2000).std(0)
    is_varying = np.bincount(feature_groups, deviations, group_count) > 1e-4
    ratios = FILTER_RATIOS[:group_count] * is_varying if is_varying.any() else 1
    group_sequence = np.repeat(np.arange(group_count), ratios)
    filter_groups = np.resize(group_sequence, (len(DILATIONS), 1, 1, FILTERS_PER_DILATION))
    shape = (len(DILATIONS), TAP_COUNT, len(feature_groups), FILTERS_PER_DILATION)
    filters = random.standard_normal(shape) * (feature_groups[:, None] == filter_groups)
    has_zero_mean = random.random(FILTERS_PER_DILATION) < 1 / 3
    filters[..., has_zero_mean] -= filters[..., has_zero_mean].mean(1, keepdims=True)
    return round_to_float16(filters / TAP_COUNT**0.5)
