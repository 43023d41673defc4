"""Splices augmented takes and background into one training stream with known motion ends."""

from collections.abc import Sequence
from functools import cache
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm, group_indices, subsample_evenly
from kinelex.data.layout import is_signal_array
from kinelex.preprocessing.normalization import compute_radius
from kinelex.preprocessing.resampling import interpolate_frames
from kinelex.preprocessing.stream_resampling import DEFAULT_TICK_RATE_HZ

# A tick's target is one of these, or else the index of the performance that has just ended.
NEGATIVE = -1
IGNORED = -2

MIN_PERFORMANCES = 3  # of each motion
MAX_PERFORMANCES = 30
SHARED_PERFORMANCES = 400  # divided among the motions
TARGET_BACKGROUND_TICKS = 15000  # less background is repeated, up to three times
# Standard deviations of the augmentations:
LOG_TEMPO_DEVIATION = 0.18
LOG_TRAVEL_DEVIATION = 0.2
TILT_DEVIATION_RADIANS = 0.12
PROPORTION_DEVIATION_RADII = 0.07
LOG_AMPLITUDE_DEVIATION = 0.25
# A motion is negative until the first fraction, and positive from the second.
NEGATIVE_UNTIL_FRACTION = 0.4
POSITIVE_FROM_FRACTION = 0.85
# After its end it is positive until the first count, and negative from the second.
POSITIVE_UNTIL_TICKS = 5
NEGATIVE_FROM_TICKS = 15
_MAX_SAMPLE_SEGMENTS = 100  # to estimate travel and jitter
_TEMPO_KNOTS = np.linspace(0, 1, 5)


class MotionSegment(NamedTuple):
    """One motion in ticks from `start` to `end`, with whatever was recorded around it."""

    frames: Array
    start: int
    end: int
    label: int
    """The index among the motions alone."""
    fold: int
    hand: str | None

    @property
    def motion_frames(self) -> Array:
        return self.frames[self.start : self.end]


class TrainingStream(NamedTuple):
    frames: Array
    targets: Array
    """For each tick, an index into `segments`, or NEGATIVE or IGNORED."""
    segments: list[MotionSegment]


class _Performance(NamedTuple):
    """Tick indices in the stream."""

    ignored_start: int
    positive_start: int
    end: int
    segment: MotionSegment


def count_performances(motion_count: int) -> int:
    """In a large vocabulary each motion needs fewer, as the others serve as its negatives."""
    return min(MIN_PERFORMANCES + SHARED_PERFORMANCES // motion_count, MAX_PERFORMANCES)


def synthesize_training_stream(
    segments: Sequence[MotionSegment],
    background_clips: Sequence[Array],
    shape_clips: Sequence[Array],
) -> TrainingStream:
    augmenter = _StreamAugmenter(segments, background_clips, shape_clips)
    class_rows = group_indices(np.array([segment.label for segment in segments]))
    count = count_performances(len(class_rows))
    rows = np.ravel([np.resize(subsample_evenly(rows, count), count) for rows in class_rows])
    for row in augmenter.random.permutation(rows):
        augmenter.append_negative()
        augmenter.append_motion(segments[row])
    if background_clips:
        repeat_count = int(
            np.clip(TARGET_BACKGROUND_TICKS // sum(map(len, background_clips)), 1, 3)
        )
        for clip in islice(cycle(background_clips), len(background_clips) * repeat_count):
            augmenter.append_clip(augmenter.augment_clip(clip))
    targets = np.full(augmenter.tick_count, NEGATIVE)
    for performance in augmenter.performances:
        targets[performance.ignored_start : performance.end + NEGATIVE_FROM_TICKS] = IGNORED
    for index, performance in enumerate(augmenter.performances):
        targets[performance.positive_start : performance.end + POSITIVE_UNTIL_TICKS] = index
    frames = np.concatenate(augmenter.clips, dtype=np.float32)
    return TrainingStream(frames, targets, [one.segment for one in augmenter.performances])


class _StreamAugmenter:
    def __init__(
        self,
        segments: Sequence[MotionSegment],
        background_clips: Sequence[Array],
        shape_clips: Sequence[Array],
    ) -> None:
        self.random = np.random.default_rng(0)
        self.clips = [segments[0].frames[:1]]
        self.tick_count = 1
        self.performances: list[_Performance] = []
        self._segments = segments
        self._background_clips = background_clips
        self._shape_clips = shape_clips
        self._is_signal = is_signal_array(segments[0].frames)
        joint_count = segments[0].frames.shape[1]
        self._centroid_weights = np.full(joint_count, 1 / joint_count, np.float32)
        rows = subsample_evenly(np.arange(len(segments)), _MAX_SAMPLE_SEGMENTS)
        motions = [segments[row].motion_frames for row in rows]
        extents = [np.ptp(self._centroid_weights @ motion, axis=0) for motion in motions]
        self._median_travel = np.median([compute_norm(extent) for extent in extents])
        roughness = [np.median(np.abs(np.diff(one, 3, axis=0))) for one in motions if len(one) > 3]
        self._jitter_deviation = np.median(roughness or [0]) / 6

    def append_motion(self, segment: MotionSegment) -> None:
        if self.random.random() < 0.3:  # without its recorded context
            segment = segment._replace(
                frames=segment.motion_frames, start=0, end=segment.end - segment.start
            )
        frames, source_positions = self._warp_time(segment.frames)
        start, end = np.searchsorted(source_positions, [segment.start - 0.5, segment.end - 1])
        self.append_clip(
            self._warp_space(frames), self._draw_integer(12) * (self.random.random() < 0.5)
        )
        steps = np.diff(frames[start : end + 1].reshape(-1, frames[0].size), axis=0)
        arc_lengths = compute_norm(steps).cumsum()
        time_fractions = np.arange(len(steps)) / max(len(steps) - 1, 1)
        progress = (arc_lengths / (arc_lengths[-1:] + EPSILON) + time_fractions) / 2
        offset = self.tick_count - len(frames)
        boundaries = np.searchsorted(progress, [NEGATIVE_UNTIL_FRACTION, POSITIVE_FROM_FRACTION])
        ignored_start, positive_start = offset + start + boundaries
        self.performances.append(
            _Performance(ignored_start, positive_start, offset + end + 1, segment)
        )
        if len(frames) - end < POSITIVE_UNTIL_TICKS and self.random.random() < 0.6:
            self._append_rest(self._draw_integer(3, 30))

    def append_negative(self) -> None:
        """Append a held shape, background, or two fragments of motions."""
        choice = self.random.random()
        tick_count = self._draw_integer(DEFAULT_TICK_RATE_HZ // 2, 2 * DEFAULT_TICK_RATE_HZ)
        if self._shape_clips and choice < 0.2:
            clip = self._draw_item(self._shape_clips)
            self.append_clip(self._warp_space(clip[: 2 * DEFAULT_TICK_RATE_HZ]))
            self._append_rest(DEFAULT_TICK_RATE_HZ // 2)
        elif self._background_clips and choice < 0.8:
            clip = self._draw_item(self._background_clips)
            start = self._draw_integer(max(1, len(clip) - tick_count))
            self.append_clip(self.augment_clip(clip[start : start + tick_count]))
        else:
            for _ in range(2):
                motion = self._draw_item(self._segments).motion_frames
                fragment = motion[self._draw_integer(len(motion)) :][: len(motion) // 3 + 1]
                direction = 2 * self._draw_integer(2) - 1
                self.append_clip(self.augment_clip(fragment[::direction]))

    def append_clip(self, frames: Array, rest_ticks: int = 0) -> None:
        """Translate `frames` to near the last frame, and append them after a smooth transition."""
        last_frame = self.clips[-1][-1]
        if not self._is_signal:
            step = 0.3 * self._median_travel * self.random.standard_normal(last_frame.shape[1])
            offset = self._centroid_weights @ (last_frame - frames[0]) + step * self.random.random()
            frames = frames + np.full(last_frame.shape, offset, np.float32)
        easing = _build_cosine_easing(self._draw_integer(6, 20))
        self._append_frames(last_frame + easing * (frames[0] - last_frame))
        self._append_rest(rest_ticks)
        self._append_frames(frames)

    def augment_clip(self, frames: Array) -> Array:
        return self._warp_space(self._warp_time(frames)[0])

    def _warp_time(self, frames: Array) -> tuple[Array, Array]:
        """Return `frames` at a random, drifting tempo, and each new tick's position in `frames`."""
        log_tempo = self.random.normal(0, LOG_TEMPO_DEVIATION)
        knot_tempos = log_tempo + self.random.normal(0, LOG_TEMPO_DEVIATION, len(_TEMPO_KNOTS))
        indices = np.arange(len(frames))
        times = np.exp(np.interp(indices, _TEMPO_KNOTS * len(frames), knot_tempos)).cumsum()
        positions = np.interp(np.arange(times[0], times[-1] + 1), times, indices)
        return interpolate_frames(positions, indices, frames), positions

    def _warp_space(self, frames: Array) -> Array:
        """Scale the travel and tilt the view. Also vary a skeleton's proportions and amplitude."""
        _, joint_count, dims = frames.shape
        travel_gain = np.float32(np.expm1(self.random.normal(0, LOG_TRAVEL_DEVIATION)))
        if self._is_signal:
            return np.asarray(frames + travel_gain * (frames - frames.mean(0)))
        start_pose = frames[0]
        displacements = frames - start_pose
        amplitude_gains = np.zeros(dims)
        if joint_count > 1:
            deviation = PROPORTION_DEVIATION_RADII * compute_radius(start_pose)
            start_pose = start_pose + self.random.normal(0, deviation, start_pose.shape)
            amplitude_gains = np.expm1(self.random.normal(0, LOG_AMPLITUDE_DEVIATION, dims))
        skew = self.random.normal(0, TILT_DEVIATION_RADIANS / 2**0.5, (dims, dims))
        skew = skew - skew.T
        rotation = np.eye(dims) + skew + skew @ skew / 2  # the exponential, to second order
        joint_transform = ((1 + amplitude_gains)[:, None] * rotation).astype(np.float32)
        travel_transform = ((travel_gain - amplitude_gains)[:, None] * rotation).astype(np.float32)
        warped = displacements.reshape(-1, dims) @ joint_transform
        warped += (self._centroid_weights @ displacements @ travel_transform).repeat(joint_count, 0)
        return np.asarray(warped.reshape(frames.shape) + (start_pose @ rotation).astype(np.float32))

    def _append_rest(self, tick_count: int) -> None:
        if tick_count:
            last_frame = self.clips[-1][-1]
            deviation = self.random.random() * self._jitter_deviation
            jitter = self.random.normal(0, deviation, (tick_count, *last_frame.shape))
            self._append_frames(last_frame + jitter.astype(np.float32))

    def _draw_integer(self, low: int, high: int | None = None) -> int:
        return int(self.random.integers(low, high))

    def _draw_item[Item](self, items: Sequence[Item]) -> Item:
        return items[self._draw_integer(len(items))]

    def _append_frames(self, frames: Array) -> None:
        self.clips.append(frames)
        self.tick_count += len(frames)


@cache
def _build_cosine_easing(tick_count: int) -> Array:
    """Return `[tick_count - 1, 1, 1]`, rising from just above 0 to 1."""
    return np.asarray(
        (1 - np.cos(np.linspace(0, np.pi, tick_count)))[1:, None, None] / 2, np.float32
    )
