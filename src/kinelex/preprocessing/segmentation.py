"""Segments one recording of a gesture, repeated with pauses, into takes."""

from itertools import compress, pairwise
from numbers import Integral

import numpy as np
lazy from scipy.ndimage import median_filter, uniform_filter1d

from kinelex.arrays import EPSILON, Array, compute_norm
from kinelex.data import Take
from kinelex.errors import KinelexError, format_count
from kinelex.preprocessing.imputation import fill_missing_joints
from kinelex.preprocessing.normalization import compute_radius
from kinelex.preprocessing.resampling import interpolate_frames, resample_by_arc_length
from kinelex.preprocessing.static_poses import compute_max_displacement

SAMPLE_RATE_HZ = 30
SMOOTHING_WINDOW_TICKS = 5
SPEED_THRESHOLD_FRACTION = 0.2  # of the range between the 10th and 97th percentiles of speed
MIN_AMPLITUDE_FRACTION = 0.3  # of the median amplitude; a smaller movement is not a repetition
MAX_HOLD_DISPLACEMENT = 0.4  # as a fraction of the tolerance for a whole static take
MAX_HAND_HOLD_DISPLACEMENT = 0.2  # lower, as the tolerance for hands is already large
MIN_PAUSE_SECONDS = 0.25
MIN_HOLD_SECONDS = 0.5
MAX_TRACKING_GAP_SECONDS = 0.4
PADDING_SECONDS = 0.15
MAX_DURATION_SECONDS = 4 * 3600

type Span = tuple[int, int]  # a half-open range of indices


def cut_repetitions(
    take: Take, count: int | None = None, *, still: bool | None = None
) -> list[Take]:
    """Return a take for each repetition of a motion, or for each interval in which a pose is held.

    With `count`, any other number of repetitions is an error. `still` states whether the gesture
    is a static pose; by default that is inferred.
    """
    if not isinstance(take, Take) or take.kind == "picture":
        raise KinelexError(
            "take must be one Take of joints or signals to be cut into repetitions.",
            parameter="take",
        )
    if count is not None and (not isinstance(count, Integral) or count < 1):
        raise KinelexError(
            f"count must be an integer, 1 or more, not {count!r}.", parameter="count"
        )
    if take.duration > MAX_DURATION_SECONDS:
        raise KinelexError(f"{take.location} lasts over 4 hours. Check that its times are seconds.")
    segmenter = _Segmenter(take)
    holds = [] if still is False else segmenter.find_holds()
    motions = [] if still else segmenter.find_motions(count)
    if still is None:
        still = segmenter.is_static_gesture(holds, motions)
    spans = holds if still else motions
    if not spans or count not in (None, len(spans)):
        expected = f", not {count}" if count else ""
        raise KinelexError(
            f"{take.location} shows {format_count(len(spans), 'repetition')}{expected}. "
            "Record it again, with a second's pause after each."
        )
    prefix = f"{take.name}." if take.name else ""
    return [
        take.cut(*segmenter.convert_to_frame_span(span), name=f"{prefix}{number}")
        for number, span in enumerate(spans, 1)
    ]


class _Segmenter:
    """A take resampled to SAMPLE_RATE_HZ and smoothed. Spans are in ticks of that rate."""

    def __init__(self, take: Take) -> None:
        frames, times = fill_missing_joints(take.frames, take.times, take.skeleton)
        self._take = take
        self._timestamps = np.arange(
            take.times[0], take.times[-1] + 0.5 / SAMPLE_RATE_HZ, 1 / SAMPLE_RATE_HZ
        )
        frames = interpolate_frames(self._timestamps, times, frames)
        frames = median_filter(frames, (3, 1, 1), mode="nearest")
        self._frames: Array = uniform_filter1d(
            frames, SMOOTHING_WINDOW_TICKS, axis=0, mode="nearest"
        )
        edges = np.r_[take.times[0] - 1e-6, times, take.times[-1] + 1 / SAMPLE_RATE_HZ]
        gaps = np.diff(edges)[np.searchsorted(edges, self._timestamps - 1e-7).clip(1) - 1]
        self._is_tracked = gaps < max(MAX_TRACKING_GAP_SECONDS, 2 * np.median(np.diff(edges)))
        padded_frames = np.pad(self._frames.reshape(len(frames), -1), ((2, 2), (0, 0)), "edge")
        speeds = compute_norm(padded_frames[4:] - padded_frames[:-4])
        tracked_speeds = speeds[self._is_tracked] if self._is_tracked.any() else speeds
        noise_floor, peak_speed = np.quantile(tracked_speeds, [0.1, 0.97])
        threshold = noise_floor + SPEED_THRESHOLD_FRACTION * (peak_speed - noise_floor)
        # Jitter alone does not stay above twice the noise floor for long.
        self._is_moving = self._is_tracked & (speeds > max(threshold, 2 * noise_floor, EPSILON))

    def find_motions(self, expected_count: int | None) -> list[Span]:
        bursts = _find_runs(self._is_moving)
        spans = self._drop_small_motions(_merge_spans(bursts, MIN_PAUSE_SECONDS * SAMPLE_RATE_HZ))
        spans = self._merge_round_trips(spans)
        if expected_count and len(spans) != expected_count:
            # Split at the longest pauses, if they are clearly longer than the remaining ones.
            bursts = self._drop_small_motions(_merge_spans(bursts, 2))
            pauses = [*sorted(_compute_gaps(bursts), reverse=True), 0]
            if expected_count == 1 and not self._is_repetitive(spans):
                spans = _merge_spans(bursts, np.inf)
            elif (
                1 < expected_count <= len(bursts)
                and pauses[expected_count - 2] > 1.3 * pauses[expected_count - 1]
            ):
                regrouped_spans = _merge_spans(bursts, pauses[expected_count - 2])
                lengths = np.diff(regrouped_spans)
                spans = regrouped_spans if lengths.max() < 1.8 * np.median(lengths) else spans
        return self._pad_spans(spans)

    def find_holds(self) -> list[Span]:
        """Find the holds of the most frequent pose. Of two that alternate, omit the initial one."""
        skeleton = self._take.skeleton
        tick_count = len(self._frames)
        min_length = round(MIN_HOLD_SECONDS * SAMPLE_RATE_HZ)
        windows = (self._frames[max(tick - 2, 0) : tick + 5] for tick in range(0, tick_count, 3))
        threshold = MAX_HAND_HOLD_DISPLACEMENT if skeleton.is_hand else MAX_HOLD_DISPLACEMENT
        is_stationary = np.repeat(
            [compute_max_displacement(window, skeleton) < threshold for window in windows], 3
        )
        runs = _find_runs(is_stationary[:tick_count] & self._is_tracked)
        spans = [(start, end) for start, end in runs if end - start >= min_length]
        if len(spans) < 2:
            return spans
        poses = np.array([self._compute_median_pose(span) for span in spans])
        candidates = poses[:: len(poses) // 50 + 1]
        is_match = np.array(
            [[self._is_same_pose(pose, candidate) for pose in poses] for candidate in candidates]
        )
        votes = is_match.sum(1) - 1.5 * is_match[:, 0] * (spans[0][0] < min_length)
        return list(compress(spans, is_match[votes.argmax()]))

    def is_static_gesture(self, holds: list[Span], motions: list[Span]) -> bool:
        """Return whether `holds` are the gesture, and not the rest pose between `motions`."""
        if len(self._take.skeleton) == 1 or not holds:
            return False
        if not motions:
            return len(holds) > 1
        hold_ticks = np.diff(holds).sum()
        motion_ticks = np.diff(motions).sum()
        has_tracking_gap = [
            not self._is_tracked[end:start].all() for (_, end), (start, _) in pairwise(holds)
        ]
        if has_tracking_gap and np.mean(has_tracking_gap) > 0.5:
            return bool(hold_ticks > 0.5 * self._is_tracked.sum())
        if len(holds) < 2 or not self._take.skeleton.is_hand:
            return False
        is_within_motion = [
            any(motion_start < start and end < motion_end for motion_start, motion_end in motions)
            for start, end in holds
        ]
        # A pose that is held from the start is more likely the rest pose.
        min_ratio = 1 if holds[0][0] < MIN_HOLD_SECONDS * SAMPLE_RATE_HZ else 0.5
        # Repetitions of a motion are similar, but the transitions between holds are not.
        return bool(
            np.mean(is_within_motion) > 0.5
            or (hold_ticks > min_ratio * motion_ticks and not self._is_repetitive(motions))
        )

    def convert_to_frame_span(self, span: Span) -> Span:
        """Return the range of the take's original frames that covers `span`."""
        start_time, end_time = self._timestamps[[span[0], span[1] - 1]]
        start = int(np.searchsorted(self._take.times, start_time + 1e-6)) - 1
        return start, int(np.searchsorted(self._take.times, end_time - 1e-6)) + 1

    def _drop_small_motions(self, spans: list[Span]) -> list[Span]:
        if not spans:
            return []
        amplitudes = np.array([self._compute_amplitude(span) for span in spans])
        # The median is weighted by amplitude, so that many small movements do not lower it.
        ascending = np.sort(amplitudes)
        median = ascending[np.searchsorted(ascending.cumsum(), ascending.sum() / 2)]
        return list(compress(spans, amplitudes > MIN_AMPLITUDE_FRACTION * median))

    def _merge_round_trips(self, spans: list[Span]) -> list[Span]:
        """Merge a movement that ends far from its start with the next, if that one returns."""
        merged_spans: list[Span] = []
        for span in spans:
            if merged_spans and self._is_tracked[merged_spans[-1][1] : span[0]].all():
                previous = merged_spans[-1]
                union = (previous[0], span[1])
                displacement = self._compute_net_displacement(previous)
                if (
                    displacement > 0.6 * self._compute_amplitude(previous)
                    and self._compute_net_displacement(union) < 0.5 * displacement
                ):
                    merged_spans[-1] = union
                    continue
            merged_spans.append(span)
        return merged_spans

    def _pad_spans(self, spans: list[Span]) -> list[Span]:
        """Include each motion's slow start and end, up to the midpoint to its neighbor."""
        padding = round(PADDING_SECONDS * SAMPLE_RATE_HZ)
        midpoints = [(end + start) // 2 for (_, end), (start, _) in pairwise(spans)]
        limits = pairwise([0, *midpoints, len(self._frames)])
        return [
            (max(start - padding, min_start), min(end + padding, max_end))
            for (start, end), (min_start, max_end) in zip(spans, limits, strict=False)
        ]

    def _is_repetitive(self, spans: list[Span]) -> bool:
        """Return whether the median cosine similarity of consecutive trajectories exceeds 0.5."""
        if len(spans) < 2:
            return False
        paths = np.array(
            [
                resample_by_arc_length(self._frames[start:end], self._timestamps[start:end], 16)
                for start, end in spans
            ]
        )
        paths = (paths - paths.mean(1, keepdims=True)).reshape(len(spans), -1)
        paths /= compute_norm(paths, keepdims=True) + EPSILON
        return bool(np.median(np.sum(paths[1:] * paths[:-1], 1)) > 0.5)

    def _compute_amplitude(self, span: Span) -> float:
        """Return the maximum distance from the first frame of `span`."""
        displacements = self._frames[slice(*span)] - self._frames[span[0]]
        return float(np.linalg.norm(displacements, axis=(1, 2)).max())

    def _compute_net_displacement(self, span: Span) -> float:
        return float(np.linalg.norm(self._frames[span[1] - 1] - self._frames[span[0]]))

    def _compute_median_pose(self, span: Span) -> Array:
        """Joints are centered and scaled. Signals, which have one axis, are not."""
        pose: Array = np.median(self._frames[slice(*span)], 0)
        return (
            pose if pose.shape[1] == 1 else (pose - pose.mean(0)) / (compute_radius(pose) + EPSILON)
        )

    def _is_same_pose(self, pose: Array, other: Array) -> bool:
        return compute_max_displacement(np.array([pose, other]), self._take.skeleton) < 1


def _find_runs(mask: Array) -> list[Span]:
    edges = np.flatnonzero(np.diff(np.r_[0, mask, 0])).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _merge_spans(spans: list[Span], min_gap: float) -> list[Span]:
    merged_spans = spans[:1]
    for start, end in spans[1:]:
        if start - merged_spans[-1][1] < min_gap:
            start = merged_spans.pop()[0]
        merged_spans.append((start, end))
    return merged_spans


def _compute_gaps(spans: list[Span]) -> list[int]:
    return [start - end for (_, end), (start, _) in pairwise(spans)]
