"""Turns detection strengths that rise and fall into one match for each motion performed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import NonNegative, Positive
from kinelex.data import Match


@dataclass(frozen=True)
class PeakConfig:
    margin_scale: Positive = 0.5
    """How far the sensitivity moves the threshold of 1, either way."""
    continuation_fraction: Positive = 0.5
    """Of the threshold. A fired motion that stays above it is still going on."""
    peak_hold_seconds: NonNegative = 0.09
    """A peak fires after this long without a higher strength."""
    min_interval_seconds: NonNegative = 0.2
    """Between the ends of two motions."""
    stall_timeout_seconds: NonNegative = 0.45
    """A longer motion that contains the peak's is awaited until it stalls for this long."""
    min_progress: NonNegative = 0.2
    """The fraction of the longer motion from which it is awaited."""
    pause_seconds: Positive = 0.3
    """Rest of this length ends a movement."""
    max_movement_seconds: Positive = 6.0
    """A movement that has not fired by then is reported as rejected."""
    confidence_midpoint: Positive = 0.9
    confidence_slope: Positive = 5.0

    def compute_confidences(self, strengths: Array) -> Array:
        """Apply a logistic function."""
        logits = self.confidence_slope * (strengths.clip(-1, 5) - self.confidence_midpoint)
        return np.asarray(1 / (1 + np.exp(-logits)))


class _Peak(NamedTuple):
    strength: float
    motion_index: int
    start: float
    end: float


class PeakPicker:
    """`is_contained[short, long]` says which motions occur within others.

    `compute_progress(tick_count)` returns the fraction of each motion within the last ticks.
    """

    def __init__(
        self,
        motions: Sequence[str],
        is_contained: Array,
        compute_progress: Callable[[float], Array],
        config: PeakConfig,
        tick_rate_hz: int,
    ) -> None:
        self._motions = motions
        self._is_contained = is_contained
        self._compute_progress = compute_progress
        self._config = config
        self._tick_rate_hz = tick_rate_hz
        self._pending_peak: _Peak | None = None
        self._fired_peak = _Peak(0.0, 0, -math.inf, -math.inf)
        self._best_rejected_peak: _Peak | None = None  # within the current movement
        self._progress = 0.0
        self._progress_time = -math.inf
        self._suppressed_until = np.full(len(motions), -math.inf)
        self._movement_time = -math.inf

    def process_tick(
        self,
        strengths: Array,
        span_ticks: Array,
        is_moving: bool,
        time: float,
        margin_offset: float,
    ) -> Match | None:
        """Return a motion that fires, or a movement that has ended without firing."""
        config = self._config
        threshold = 1 - config.margin_scale * margin_offset
        starts = time - span_ticks.astype(float) / self._tick_rate_hz
        midpoints = np.minimum((starts + time) / 2, time - config.min_interval_seconds)
        is_new = midpoints > self._suppressed_until
        fired = self._fired_peak
        floor = config.continuation_fraction * max(threshold, fired.strength / 1.5)
        if (
            fired.strength
            and not is_new[fired.motion_index]
            and strengths[fired.motion_index] > floor
        ):
            self._suppressed_until[fired.motion_index] = time
        strengths = np.where(is_new, strengths, -1)
        index = int(strengths.argmax())
        short_index = self._pending_peak.motion_index if self._pending_peak else index
        longer_strengths = np.where(self._is_contained[short_index], strengths, -1)
        if longer_strengths.max() >= threshold:
            index = int(longer_strengths.argmax())
        candidate = _Peak(float(strengths[index]), index, float(starts[index]), time)
        if candidate.strength >= threshold and self._replaces_pending_peak(candidate):
            self._pending_peak = candidate
            self._progress = 0.0
        if (peak := self._pending_peak) is None:
            return self._build_rejection(candidate, is_moving, margin_offset)
        if (
            self._is_awaiting_longer_motion(peak, time)
            or time - peak.end < config.peak_hold_seconds
        ):
            return None
        return self.fire_pending_peak(margin_offset)

    def fire_pending_peak(self, margin_offset: float) -> Match | None:
        peak = self._pending_peak
        self._pending_peak = None
        self._best_rejected_peak = None
        if peak is None:
            return None
        self._fired_peak = peak
        self._suppressed_until = np.maximum(self._suppressed_until, peak.end)
        return self._build_match(peak, margin_offset, self._motions[peak.motion_index])

    def compute_progress(self, time: float) -> Array:
        """Return the fraction of each motion that was performed since the last one fired."""
        seconds = time - self._fired_peak.end + self._config.pause_seconds
        return self._compute_progress(seconds * self._tick_rate_hz)

    def _replaces_pending_peak(self, candidate: _Peak) -> bool:
        peak = self._pending_peak
        if peak is None or self._is_contained[peak.motion_index, candidate.motion_index]:
            return True
        is_part = self._is_contained[candidate.motion_index, peak.motion_index]
        return candidate.strength > peak.strength and not is_part

    def _is_awaiting_longer_motion(self, peak: _Peak, time: float) -> bool:
        if not (is_longer := self._is_contained[peak.motion_index]).any():
            return False
        if (progress := self.compute_progress(time)[is_longer].max()) > self._progress:
            self._progress = progress
            self._progress_time = time
        has_stalled = time - self._progress_time >= self._config.stall_timeout_seconds
        return not has_stalled and bool(
            progress >= max(self._config.min_progress, self._progress / 2)
        )

    def _build_rejection(
        self, candidate: _Peak, is_moving: bool, margin_offset: float
    ) -> Match | None:
        """Track a movement's strongest candidate, and return it once the movement has ended."""
        pause = self._config.pause_seconds
        time = candidate.end
        best = self._best_rejected_peak
        if is_moving and time - self._fired_peak.end > 2 * pause:
            self._movement_time = time
            best = best or candidate._replace(start=time)
        if best is None:
            return None
        if candidate.strength > best.strength:
            best = candidate._replace(start=best.start)
        if (
            time - self._movement_time < pause
            and time - best.start < self._config.max_movement_seconds
        ):
            self._best_rejected_peak = best
            return None
        self._best_rejected_peak = None
        if self._movement_time - best.start < pause / 2:  # too brief to report
            return None
        return self._build_match(best._replace(end=self._movement_time), margin_offset, None)

    def _build_match(self, peak: _Peak, margin_offset: float, label: str | None) -> Match:
        confidence = float(self._config.compute_confidences(np.array(peak.strength)))
        margin = (peak.strength - 1) / self._config.margin_scale + margin_offset
        nearest = self._motions[peak.motion_index]
        return Match(label, confidence, nearest, margin, start=peak.start, end=peak.end)
