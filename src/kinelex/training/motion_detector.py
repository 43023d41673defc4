"""Trains the detector of motions on a synthetic stream."""

import numpy as np

from kinelex.arrays import Array, subsample_evenly
from kinelex.features.windows import WindowExtractor
from kinelex.runtime.streaming.motion_detector import MotionDetectorConfig, MotionDetectorParameters
from kinelex.training.augmentation import NEGATIVE
from kinelex.training.detector_data import DetectorTrainingSet
from kinelex.training.stream_features import fit_window_parameters
from kinelex.training.templates import TemplateStatistics
from kinelex.training.window_regression import fit_window_regression

MAX_POSITIVE_TICKS = 4000
MAX_NEGATIVE_TICKS = 6000
MIN_CROSS_SUBJECT_COST = 0.5  # about the lowest threshold that takes by several people give
MAX_THRESHOLD_WIDENING = 1.7


def train_motion_detector(training_set: DetectorTrainingSet) -> MotionDetectorParameters:
    statistics = TemplateStatistics(training_set)
    stream = statistics.stream
    ticks = np.r_[
        subsample_evenly(np.flatnonzero(stream.targets >= 0)[::2], MAX_POSITIVE_TICKS),
        subsample_evenly(np.flatnonzero(stream.targets == NEGATIVE)[::3], MAX_NEGATIVE_TICKS),
    ]
    # A last entry of -1 serves the index NEGATIVE.
    labels = np.array([*(segment.label for segment in stream.segments), -1])
    folds = np.array([*(segment.fold for segment in stream.segments), -1])
    performances = stream.targets[ticks]
    cost_thresholds = statistics.cost_thresholds
    targets = (labels[performances][:, None] == np.arange(len(cost_thresholds))).astype(np.float32)
    windows = fit_window_parameters(
        statistics.stream_features,
        statistics.tick_extractor.group_widths,
        [*map(len, statistics.take_features)],
    )
    features = WindowExtractor(windows).extract_windows(statistics.stream_features, ticks)
    regression = fit_window_regression(features, targets, folds[performances])
    peak_scores = np.zeros(len(labels))
    np.maximum.at(peak_scores, performances, (regression.held_out_scores * targets).sum(1))
    skeleton = statistics.tick_extractor.skeleton
    # Takes of one body are too alike, so only background justifies the highest thresholds.
    max_peak_score = 0.6 if training_set.background_clips or len(skeleton) == 1 else 0.35
    if skeleton.find_pair("shoulder"):
        cost_thresholds = _widen_cost_thresholds(cost_thresholds)
    hands = {segment.hand for segment in training_set.motions}
    return MotionDetectorParameters(
        config=MotionDetectorConfig(),
        ticks=statistics.tick_extractor,
        windows=windows,
        kernel=regression.kernel,
        regression_weights=regression.weights,
        regression_threshold=_fit_threshold(peak_scores, labels, folds, max_peak_score),
        templates=statistics.templates,
        cost_thresholds=cost_thresholds,
        template_weight=statistics.compute_template_weight(),
        is_contained=statistics.compute_containment().is_contained,
        mirrored_hand="left" if hands == {"right"} else "right" if hands == {"left"} else None,
    )


def _widen_cost_thresholds(cost_thresholds: Array) -> Array:
    """Scale `cost_thresholds` so that their median approaches MIN_CROSS_SUBJECT_COST.

    Single-subject data underestimates the DTW cost across subjects.
    """
    factor = np.clip(MIN_CROSS_SUBJECT_COST / np.median(cost_thresholds), 1, MAX_THRESHOLD_WIDENING)
    return cost_thresholds * float(factor)


def _fit_threshold(peak_scores: Array, labels: Array, folds: Array, max_peak_score: float) -> float:
    """Return a linear function of the median held-out peak, over motions with several folds."""
    is_testable = np.isin(labels, labels[folds > 0])
    median_score = float(np.median(peak_scores[is_testable])) if is_testable.any() else 0.3
    return 0.24 + 0.42 * min(median_score, max_peak_score)
