"""Builds DTW templates, and measures how they match new takes, negatives and each other."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array, compute_norm, group_indices, subsample_evenly
from kinelex.preprocessing.resampling import resample_frames
from kinelex.runtime.model_file.archive import round_to_float16
from kinelex.runtime.streaming.subsequence_matching import SubsequenceMatcher, TemplateParameters
from kinelex.training.augmentation import NEGATIVE, synthesize_training_stream
from kinelex.training.detector_data import DetectorTrainingSet
from kinelex.training.stream_features import fit_tick_extractor

POINT_COUNT = 24
MAX_TEMPLATES_PER_MOTION = 5
POSE_WEIGHT = 0.4  # relative to the direction
_MAX_SAMPLE_TICKS = 6000
_MAX_SAMPLE_TAKES = 400  # each is compared with every motion
_BLOCK_TICKS = 256


def build_templates(
    takes: Sequence[Array], labels: Array, group_widths: Array
) -> TemplateParameters:
    """`takes` are `[tick, feature]`. A motion with fewer takes than others repeats some."""
    class_rows = group_indices(labels)
    count = min(MAX_TEMPLATES_PER_MOTION, max(map(len, class_rows)))
    takes = [
        takes[row] for rows in class_rows for row in np.resize(subsample_evenly(rows, count), count)
    ]
    group_ends = np.cumsum(group_widths)
    direction_width = int(group_ends[0])
    feature_indices = np.r_[:direction_width, group_ends[3] : group_ends[4]]
    weights = np.where(feature_indices < direction_width, 1, POSE_WEIGHT).astype(np.float32)
    templates = []
    for take in takes:
        # Progress is slow in pauses, so that the points go where the movement is.
        progress = (compute_norm(take[:, :direction_width]) ** 2 + 0.05).cumsum()
        templates.append(resample_frames(take[:, feature_indices] * weights, progress, POINT_COUNT))
    points = round_to_float16(np.stack(templates, 1).reshape(-1, len(feature_indices)))
    durations = np.array([*map(len, takes)], np.float32).reshape(-1, count)
    return TemplateParameters(
        feature_indices=feature_indices,
        feature_weights=weights,
        direction_width=direction_width,
        point_count=POINT_COUNT,
        scaled_points=np.ascontiguousarray(-2 * points.T),
        squared_norms=compute_norm(points) ** 2,
        points_per_tick=np.float32(POINT_COUNT) / durations,
    )


class Containment(NamedTuple):
    """`[short, long]`: whether one motion occurs within another, and whether it begins it."""

    is_contained: Array
    is_prefix: Array


class TemplateStatistics:
    def __init__(self, training_set: DetectorTrainingSet) -> None:
        segments = training_set.motions
        motions = [segment.motion_frames for segment in segments]
        self._labels = np.array([segment.label for segment in segments])
        self._folds = np.array([segment.fold for segment in segments])
        self.tick_extractor = fit_tick_extractor(motions, training_set.skeleton)
        self.take_features = self.tick_extractor.extract_recordings(motions)
        self.templates = build_templates(
            self.take_features, self._labels, self.tick_extractor.group_widths
        )
        self.stream = synthesize_training_stream(
            segments, training_set.background_clips, training_set.shape_clips
        )
        [self.stream_features] = self.tick_extractor.extract_recordings([self.stream.frames])

    @cached_property
    def negative_cost_quantiles(self) -> Array:
        """`[2, motion]`: the 1st percentile and the median of the costs at negative ticks."""
        features = self.stream_features[:_MAX_SAMPLE_TICKS]
        matcher = SubsequenceMatcher(self.templates)
        starts = range(0, len(features), _BLOCK_TICKS)
        blocks = [
            matcher.update_costs(features[start : start + _BLOCK_TICKS]).costs for start in starts
        ]
        costs = np.concatenate(blocks)[self.stream.targets[:_MAX_SAMPLE_TICKS] == NEGATIVE]
        return np.asarray(np.quantile(costs, [0.01, 0.5], axis=0).clip(1e-3))

    @cached_property
    def cost_thresholds(self) -> Array:
        """`[motion]`: a geometric mean of the costs of a new take and of the closest negatives."""
        negative_costs = self.negative_cost_quantiles[0]
        negative_cost = np.median(negative_costs)
        positive_cost = np.median(self._compute_held_out_costs() or [0.7 * negative_cost])
        # Takes of one session can be far more alike than later ones will be.
        return np.asarray(np.sqrt(1.3 * max(positive_cost, 0.45 * negative_cost) * negative_costs))

    def compute_template_weight(self) -> float:
        """Templates count for more, the better they separate motions from negatives."""
        separation = np.log(np.median(self.negative_cost_quantiles[1] / self.cost_thresholds))
        return float(np.clip(separation, 0.62, 1.1) ** 4)

    def compute_containment(self) -> Containment:
        columns = []
        for rows in group_indices(self._labels):
            votes = [
                self._find_parts(self.take_features[row]) for row in self._sample_rows(rows, 5)
            ]
            columns.append(np.mean(votes, 0) > 0.5)
        is_contained, is_prefix = np.stack(columns, 2)
        is_one_way = ~is_contained.T
        return Containment(is_contained & is_one_way, is_prefix & is_one_way)

    def _find_parts(self, take: Array) -> Array:
        """Return `[2, motion]`: which motions occur within `take`, and which begin it."""
        costs, spans, _ = SubsequenceMatcher(self.templates).update_costs(take)
        ends = np.arange(1, len(take) + 1)[:, None]
        is_match = costs < self.cost_thresholds
        best = (costs.argmin(0), np.arange(len(self.cost_thresholds)))
        is_contained = is_match[best] & (spans[best] < 0.75 * len(take))
        starts_early = (ends - spans < 0.15 * len(take)) & (costs < 1.3 * costs[best] + 0.02)
        is_prefix = (is_match & starts_early & (ends < 0.75 * len(take))).any(0)
        return np.array([is_contained, is_contained & is_prefix])

    def _compute_held_out_costs(self) -> list[float]:
        costs = []
        for rows in group_indices(self._labels):
            test_rows = self._sample_rows(rows, 8)
            for fold in np.unique(self._folds[test_rows]):
                if not (
                    takes := [self.take_features[row] for row in rows[self._folds[rows] != fold]]
                ):
                    continue
                templates = build_templates(
                    takes, np.zeros(len(takes)), self.tick_extractor.group_widths
                )
                for row in test_rows[self._folds[test_rows] == fold]:
                    matches = SubsequenceMatcher(templates).update_costs(self.take_features[row])
                    costs.append(float(matches.costs.min()))
        return costs

    def _sample_rows(self, rows: Array, max_count: int) -> Array:
        quota = _MAX_SAMPLE_TAKES // (self._labels.max() + 1)
        return subsample_evenly(rows, int(np.clip(quota, 1, max_count)))
