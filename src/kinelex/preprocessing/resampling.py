"""Resamples whole takes to an even rate or pace, whatever the sensor's rate and jitter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinelex.arrays import Array, compute_norm
from kinelex.bounds import Count, NonNegative, Positive


@dataclass(frozen=True)
class PacingConfig:
    rate_hz: Count = 60
    """The rate at which a take is smoothed, so that the sensor's own rate has no effect."""
    smoothing_seconds: Positive = 0.04
    """The standard deviation of the Gaussian filter."""
    max_frame_count: Count = 1024
    rest_fraction: NonNegative = 0.05
    """Rest ends at this fraction of the largest distance from the first or last pose."""

    @cached_property
    def gaussian_kernel(self) -> Array:
        radius = round(3 * self.smoothing_seconds * self.rate_hz)
        offsets = np.arange(-radius, radius + 1, dtype=np.float32)
        kernel = np.exp(-0.5 * (offsets / (self.smoothing_seconds * self.rate_hz)) ** 2)
        return np.asarray(kernel / kernel.sum())


DEFAULT_PACING = PacingConfig()


def interpolate_frames(query_times: Array, times: Array, frames: Array) -> Array:
    """Interpolate `frames`, sampled at `times`, linearly at `query_times`."""
    positions = np.interp(query_times, times, np.arange(len(frames), dtype=float))
    indices = positions.astype(np.intp)
    fractions = (positions - indices).astype(np.float32).reshape(-1, *[1] * (frames.ndim - 1))
    starts = frames.take(indices, 0)
    result: Array = starts + fractions * (frames.take(indices + 1, 0, mode="clip") - starts)
    return result


def resample_frames(frames: Array, times: Array, frame_count: int) -> Array:
    """Return `frame_count` frames, evenly spaced in time from the first to the last."""
    step = (times[-1] - times[0]) / max(frame_count - 1, 1)
    return interpolate_frames(times[0] + step * np.arange(frame_count, dtype=float), times, frames)


def resample_by_arc_length(
    frames: Array, times: Array, frame_count: int, config: PacingConfig = DEFAULT_PACING
) -> Array:
    """Return `frame_count` smoothed frames at an even pace, without the rest at either end."""
    duration = float(times[-1] - times[0])
    sample_count = min(round(duration * config.rate_hz) + 2, config.max_frame_count)
    rows = resample_frames(frames.reshape(len(frames), -1), times, sample_count)
    rows = _convolve_rows(rows, config.gaussian_kernel)
    rows = rows[slice(*find_motion_span(rows, config))]
    # Half by arc length, which evens out tempo, and half by time, which preserves pauses.
    steps = compute_norm(rows[1:] - rows[:-1])
    progress = np.zeros(len(rows))
    np.add.accumulate(steps / (steps.sum() or 1) + 1 / len(steps), dtype=float, out=progress[1:])
    return resample_frames(rows, progress, frame_count).reshape(frame_count, *frames.shape[1:])


def find_motion_span(frames: Array, config: PacingConfig = DEFAULT_PACING) -> tuple[int, int]:
    """Return the (start, end) frame indices between the initial and the final rest.

    Rest is measured by distance from the first and last pose. Unlike speed, that ignores jitter.
    """
    rows = frames.reshape(len(frames), -1)
    distances = compute_norm(rows - rows.take([[0], [-1]], 0))
    has_left_rest = distances > config.rest_fraction * distances.max(1, keepdims=True)
    start = max(int(has_left_rest[0].argmax()) - 1, 0)
    end = len(rows) - max(int(has_left_rest[1, ::-1].argmax()) - 1, 0)
    return (start, end) if end - start > 1 else (0, len(rows))


def _convolve_rows(rows: Array, kernel: Array) -> Array:
    radius = len(kernel) // 2
    padded = rows.take(np.arange(-radius, len(rows) + radius), 0, mode="clip")
    # Equivalent to `sliding_window_view`, whose checks take longer than the convolution.
    shape = (len(rows), len(kernel), rows.shape[1])
    strides = (padded.strides[0], *padded.strides)
    result: Array = kernel @ np.ndarray(shape, padded.dtype, padded, strides=strides)
    return result
