"""One continuous run of a subject's frames through the motion and shape detectors."""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, NamedTuple

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import Bounds, Count, Index, NonNegative
from kinelex.data import Match, Take
from kinelex.preprocessing.stream_resampling import (
    DEFAULT_TICK_RATE_HZ,
    RingBuffer,
    StreamResampler,
)
from kinelex.runtime.model import GestureModel, accept_match
from kinelex.runtime.streaming.motion_detector import MotionDetector, MotionDetectorParameters
from kinelex.runtime.streaming.peak_picking import PeakPicker
from kinelex.runtime.streaming.shape_detector import ShapeDetector, ShapeDetectorParameters
from kinelex.runtime.streaming.subject_tracker import SubjectConfig


@dataclass(frozen=True)
class StreamConfig:
    tick_rate_hz: Count = DEFAULT_TICK_RATE_HZ
    settling_seconds: NonNegative = 0.5
    """For this long after a motion, its final pose still belongs to it."""
    history_seconds: NonNegative = 6.0
    """The frames that are kept to explain a rejection."""
    subject: SubjectConfig = field(default_factory=SubjectConfig)


@dataclass(frozen=True, eq=False)
class SpotterParameters:
    """What a spotter needs besides a `GestureModel`."""

    config: StreamConfig
    fps: Annotated[float, Bounds(1e-4, 1e15)]
    """The median frame rate of the training takes."""
    is_joint_trained: Array
    """`[joint]`: whether some training take tracks the joint."""
    joint_indices: tuple[Index, ...]
    """The joints that the detectors read."""
    rest_pose: Array
    """`[joint, axis]`: where untracked joints are assumed to be."""
    motions: MotionDetectorParameters | None
    shapes: ShapeDetectorParameters | None


class Detection(NamedTuple):
    """For a motion or a shape, `match.label` is None if it was rejected."""

    kind: Literal["motion", "shape", "release"]
    match: Match


class StreamSession:
    def __init__(
        self, model: GestureModel, parameters: SpotterParameters, frame: Array, time: float
    ) -> None:
        rate_hz = parameters.config.tick_rate_hz
        self._model = model
        self._parameters = parameters
        self._motion_names = model.dynamic_gestures
        self._shape_names = model.static_gestures
        self._joint_indices = np.array(parameters.joint_indices)
        self._start_time = time
        self._resampler = StreamResampler(frame, time, rate_hz)
        self._history = RingBuffer(round(parameters.config.history_seconds * rate_hz))
        self._recent_ticks = frame[None]
        self._hand: str | None = None
        self._strengths = np.full(len(self._motion_names), -math.inf)
        self._last_motion: Match | None = None
        if shapes := parameters.shapes:
            self._shape_detector = ShapeDetector(shapes, self._shape_names, rate_hz)
        if motions := parameters.motions:
            self._motion_detector = MotionDetector(motions, rate_hz)
            self._peak_picker = PeakPicker(
                self._motion_names,
                motions.is_contained,
                self._motion_detector.compute_progress,
                motions.config.peaks,
                rate_hz,
            )

    def push_frame(
        self, frame: Array, time: float, hand: str | None, margin_offset: float
    ) -> list[Detection]:
        detections = []
        self._hand = hand or self._hand
        for tick, tick_time in self._resampler.push_frame(frame, time):
            self._recent_ticks = self._history.append_rows(tick[None])
            detections += self._detect_motion(tick, tick_time, margin_offset)
            detections += self._detect_shape(tick, tick_time, margin_offset)
        return detections

    def flush(self, margin_offset: float) -> list[Detection]:
        """End the session as if the subject had stopped in the last frame."""
        detections = []
        if motions := self._parameters.motions:
            end_time = self._resampler.time
            pause_end = end_time + motions.config.peaks.pause_seconds
            for tick, tick_time in self._resampler.push_frame(self._resampler.frame, pause_end):
                self._recent_ticks = self._history.append_rows(tick[None])
                detections += self._detect_motion(tick, tick_time, margin_offset)
            if match := self._peak_picker.fire_pending_peak(margin_offset):
                detections.append(Detection("motion", self._explain_match(match, end_time)))
            detections = [
                Detection(kind, _clip_times(match, end_time)) for kind, match in detections
            ]
        if self._parameters.shapes and (match := self._shape_detector.release_shape()):
            detections.append(
                Detection("release", self._explain_match(match, self._resampler.time))
            )
        return detections

    def compute_progress(self) -> dict[str, float]:
        if not self._parameters.motions:
            return {}
        fractions = self._peak_picker.compute_progress(self._resampler.time)
        return dict(zip(self._motion_names, fractions.tolist(), strict=True))

    def compute_confidences(self) -> dict[str, float]:
        confidences = []
        if motions := self._parameters.motions:
            confidences += motions.config.peaks.compute_confidences(self._strengths).tolist()
        if self._parameters.shapes:
            confidences += self._shape_detector.confidences.tolist()
        return dict(zip(self._motion_names + self._shape_names, confidences, strict=True))

    def _detect_motion(self, tick: Array, time: float, margin_offset: float) -> list[Detection]:
        if not self._parameters.motions:
            return []
        scores = self._motion_detector.score_tick(tick[self._joint_indices], self._hand)
        self._strengths = scores.strengths
        if not (match := self._peak_picker.process_tick(*scores, time, margin_offset)):
            return []
        self._last_motion = match
        return [Detection("motion", self._explain_match(match, time))]

    def _detect_shape(self, tick: Array, time: float, margin_offset: float) -> list[Detection]:
        if not (shapes := self._parameters.shapes):
            return []
        frame = tick[self._joint_indices]
        released, match = self._shape_detector.process_tick(frame, time, self._hand, margin_offset)
        detections = [Detection("release", self._explain_match(released, time))] if released else []
        if match and not self._belongs_to_last_motion(match, shapes.is_final_pose):
            detections.append(Detection("shape", self._explain_match(match, time)))
        return detections

    def _belongs_to_last_motion(self, shape: Match, is_final_pose: Array) -> bool:
        """A grab that ends in a fist is one gesture, not two."""
        motion = self._last_motion
        settling_seconds = self._parameters.config.settling_seconds
        if not motion or (shape.start or 0) > (motion.end or 0) + settling_seconds:
            return False
        if shape.label is None:  # it would replace the motion's own rejection too soon
            return (shape.end or 0) < (motion.end or 0) + 2 * settling_seconds
        motion_index = self._motion_names.index(motion.nearest)
        return bool(
            motion.label and is_final_pose[motion_index, self._shape_names.index(shape.nearest)]
        )

    def _explain_match(self, match: Match, time: float) -> Match:
        start = max(match.start or 0.0, self._start_time)
        match = replace(match, start=start)
        if match.label:
            return accept_match(match)
        tick_count = 1 + round((time - start) * self._parameters.config.tick_rate_hz)
        is_trained = self._parameters.is_joint_trained[:, None]
        frames = np.where(is_trained, self._recent_ticks[-tick_count:], np.nan)
        layout = self._model.layout
        if layout.kind == "signals":
            take = Take.from_signals(frames[..., 0], layout.skeleton)
        else:
            take = Take(frames, layout.skeleton, hand=self._hand)
        return self._model.explain_rejection(match, take)


def _clip_times(match: Match, max_time: float) -> Match:
    return replace(match, start=min(match.start or 0, max_time), end=min(match.end or 0, max_time))
