"""Resamples a stream to a fixed rate. A resampled frame is called a tick."""

import numpy as np

from kinelex.arrays import Array
from kinelex.data import Take
from kinelex.preprocessing.imputation import fill_missing_joints
from kinelex.preprocessing.resampling import interpolate_frames

DEFAULT_TICK_RATE_HZ = 30


def resample_to_ticks(take: Take, rate_hz: int) -> Array:
    """Return `[tick, joint, axis]` for a whole take, with its gaps interpolated."""
    frames, times = fill_missing_joints(take.frames, take.times, take.skeleton)
    tick_count = round((times[-1] - times[0]) * rate_hz) + 1
    return interpolate_frames(times[0] + np.arange(tick_count) / rate_hz, times, frames)


class StreamResampler:
    """Interpolates ticks between consecutive frames. `frame` and `time` are the latest input."""

    def __init__(self, frame: Array, time: float, rate_hz: int) -> None:
        self.frame = frame
        self.time = time
        self._start_time = time
        self._rate_hz = rate_hz
        self._tick_count = 0

    def push_frame(self, frame: Array, time: float) -> list[tuple[Array, float]]:
        """Return the (tick, time) pairs that are due up to `time`."""
        ticks = []
        while (tick_time := self._start_time + self._tick_count / self._rate_hz) <= time + 1e-6:
            fraction = (tick_time - self.time) / (time - self.time) if tick_time < time else 1.0
            ticks.append((self.frame + max(fraction, 0.0) * (frame - self.frame), tick_time))
            self._tick_count += 1
        self.frame = frame
        self.time = time
        return ticks


class RingBuffer:
    """The last `size` rows of a stream, contiguous in memory. It starts filled with the first."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._end = 0
        self._rows = np.empty(0)

    def append_rows(self, rows: Array) -> Array:
        """Return the previous `size` rows followed by `rows`, valid until the next call."""
        if self._end + len(rows) > len(self._rows):
            history = self._rows[self._end - self._size : self._end] if self._end else rows[0]
            self._rows = np.empty((4 * self._size + len(rows), *rows.shape[1:]), rows.dtype)
            self._rows[: self._size] = history
            self._end = self._size
        start = self._end
        self._end += len(rows)
        self._rows[start : self._end] = rows
        return self._rows[start - self._size : self._end]
