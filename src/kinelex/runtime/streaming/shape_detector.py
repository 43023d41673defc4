"""Detects held shapes: one match when a shape is held, and one when it is released."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import Count, Positive
from kinelex.data import Match, SkeletonType
from kinelex.features.pose import PoseExtractor
from kinelex.preprocessing.retargeting import mirror_left_hand
from kinelex.preprocessing.static_poses import (
    DEFAULT_STILLNESS,
    StillnessConfig,
    compute_max_displacement,
)
from kinelex.preprocessing.stream_resampling import RingBuffer
from kinelex.runtime.calibration import Calibration, split_background_scores
from kinelex.runtime.classifiers.kernel_ridge import KernelRidgeClassifier


@dataclass(frozen=True)
class ShapeDetectorConfig:
    stride_ticks: Count = 3
    """Between two evaluations of the pose."""
    window_ticks: Count = 6
    """That one evaluation averages. It must be even."""
    confirmation_count: Count = 3
    """Consecutive evaluations that make a hold, or a release."""
    max_displacement: Positive = 0.45
    """Within a window, as a fraction of the tolerance in `stillness`."""
    max_hand_displacement: Positive = 0.27
    hysteresis_margin: Positive = 0.5
    """How far the margin of a held shape may fall."""
    hand_tilts_radians: tuple[float, ...] = (0.0, 0.2, -0.2)
    """Test-time augmentation: a hand is rarely held at exactly the angle of the takes."""
    stillness: StillnessConfig = DEFAULT_STILLNESS

    @cached_property
    def tilt_rotations(self) -> Array:
        pairs = zip(np.cos(self.hand_tilts_radians), np.sin(self.hand_tilts_radians), strict=True)
        return np.array([[[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]] for cos, sin in pairs])


@dataclass(frozen=True, eq=False)
class ShapeDetectorParameters:
    config: ShapeDetectorConfig
    extractor: PoseExtractor
    classifier: KernelRidgeClassifier
    calibration: Calibration
    is_final_pose: Array
    """`[motion, shape]`: whether the motion ends in the shape."""

    def score_pose(self, pose: Array) -> tuple[Array, Array]:
        """Return each shape's margin and confidence for one `[joint, axis]` pose."""
        layout = self.extractor.layout
        poses = pose[None, :, : layout.dims]
        if layout.skeleton_type is SkeletonType.HAND:
            poses = poses @ self.config.tilt_rotations[:, : layout.dims, : layout.dims]
        scores = self.classifier.compute_scores(self.extractor.extract_poses(poses))
        scores = scores.max(0, keepdims=True).astype(float)
        shape_count = self.is_final_pose.shape[1]
        margins, confidences = self.calibration.compute_margins(
            *split_background_scores(scores, shape_count)
        )
        return margins[0], confidences[0]


def is_stationary(frames: Array, extractor: PoseExtractor, config: ShapeDetectorConfig) -> bool:
    """Compare the means of the two halves of a window, in each of which jitter averages out."""
    halves = frames.reshape(2, -1, *frames.shape[1:]).mean(1)
    if extractor.layout.kind == "signals":  # a level near zero gets the tolerance of a typical one
        level = halves.mean(0)
        halves += np.maximum(np.abs(level), extractor.signal_scale) - level
    skeleton = extractor.layout.skeleton
    limit = config.max_hand_displacement if skeleton.is_hand else config.max_displacement
    return compute_max_displacement(halves, skeleton, config.stillness) < limit


class ShapeDetector:
    """The state of one stream."""

    def __init__(
        self, parameters: ShapeDetectorParameters, shapes: Sequence[str], tick_rate_hz: int
    ) -> None:
        self.confidences = np.zeros(len(shapes))
        self._parameters = parameters
        self._config = parameters.config
        self._shapes = shapes
        self._tick_rate_hz = tick_rate_hz
        self._recent_frames = RingBuffer(parameters.config.window_ticks - 1)
        self._tick_count = 0
        self._held_match: Match | None = None
        self._miss_count = 0
        self._candidate_index: int | None = None
        self._candidate_margin = -np.inf
        self._candidate_start = 0.0
        self._confirmation_count = 0

    def process_tick(
        self, frame: Array, time: float, hand: str | None, margin_offset: float
    ) -> tuple[Match | None, Match | None]:
        """Return the shape that is now released, and the one that is now held or rejected."""
        config = self._config
        extractor = self._parameters.extractor
        frames = self._recent_frames.append_rows(frame[None])
        self._tick_count += 1
        if self._tick_count % config.stride_ticks or self._tick_count < config.window_ticks:
            return None, None
        is_still = is_stationary(frames, extractor, config)
        if not is_still and not self._held_match:
            self._confirmation_count = 0
            self.confidences = np.zeros(len(self._shapes))
            return None, None
        pose = mirror_left_hand(frames.mean(0), extractor.layout.skeleton, hand)
        margins, self.confidences = self._parameters.score_pose(pose)
        margins += margin_offset
        if held := self._held_match:
            min_margin = margins.max(initial=0) - config.hysteresis_margin
            if margins[self._shapes.index(held.nearest)] > min_margin:
                self._hold_shape(replace(held, end=time))
                return None, None
        self._miss_count += 1
        released = self.release_shape() if self._miss_count >= config.confirmation_count else None
        return released, self._update_candidate(margins, is_still, time)

    def release_shape(self) -> Match | None:
        released = self._held_match
        self._held_match = None
        return released

    def _hold_shape(self, match: Match) -> None:
        self._held_match = match
        self._confirmation_count = 0
        self._miss_count = 0

    def _update_candidate(self, margins: Array, is_still: bool, time: float) -> Match | None:
        """One shape must be the nearest at each evaluation, and accepted at one of them."""
        config = self._config
        index = int(margins.argmax())
        candidate_index = index if margins[index] > -config.hysteresis_margin else None
        if candidate_index != self._candidate_index or not self._confirmation_count or not is_still:
            self._candidate_index = candidate_index
            self._candidate_margin = -np.inf
            self._candidate_start = time - (config.window_ticks - 1) / self._tick_rate_hz
            self._confirmation_count = 0
        self._confirmation_count += is_still
        self._candidate_margin = max(self._candidate_margin, float(margins[index]))
        match = Match(
            None,
            float(self.confidences[index]),
            self._shapes[index],
            self._candidate_margin,
            start=self._candidate_start,
            end=time,
        )
        if self._confirmation_count >= config.confirmation_count and match.margin >= 0:
            self._hold_shape(replace(match, label=match.nearest))
            return self._held_match
        # A rejected pose is reported again every second, as it may have changed.
        evaluations_per_second = max(self._tick_rate_hz // config.stride_ticks, 1)
        is_due = self._confirmation_count % evaluations_per_second == config.confirmation_count
        return match if is_due else None
