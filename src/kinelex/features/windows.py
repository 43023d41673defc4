"""Features of a stream's recent past: causal dilated convolutions, pooled over trailing windows."""

from dataclasses import dataclass

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import Count
from kinelex.preprocessing.stream_resampling import RingBuffer
lazy from kinelex.features._streaming_kernels import pool_windows

_BLOCK_TICKS = 256


@dataclass(frozen=True, eq=False)
class WindowParameters:
    dilations: tuple[Count, ...]
    """Ticks between a filter's taps."""
    filters: Array
    """float32 `[dilation, tap, tick feature, filter]`. Tap 0 is the newest tick."""
    window_ticks: tuple[Count, ...]
    """Ascending window lengths."""


class WindowExtractor:
    """The state of one stream."""

    def __init__(self, parameters: WindowParameters) -> None:
        dilation_count, tap_count, _, filter_count = parameters.filters.shape
        offsets = np.outer(parameters.dilations, range(tap_count))
        self._filters = parameters.filters.reshape(dilation_count, -1, filter_count)
        self._window_ticks = np.array(parameters.window_ticks, np.int64)
        self._tap_indices = offsets.max() + np.arange(_BLOCK_TICKS)[:, None] - offsets[:, None]
        self._recent_features = RingBuffer(int(offsets.max()))
        self._recent_responses = RingBuffer(max(parameters.window_ticks))

    def extract_windows(self, tick_features: Array, tick_indices: Array) -> Array:
        """Append `tick_features`, and return a row for each of its ticks at `tick_indices`."""
        rows = self._recent_features.append_rows(tick_features)
        tick_count = len(tick_features)
        responses = np.empty((tick_count, *self._filters.shape[::2]), np.float32)
        for start in range(0, tick_count, _BLOCK_TICKS):
            taps = rows.take(self._tap_indices[:, : tick_count - start] + start, 0)
            block = taps.reshape(*taps.shape[:2], -1) @ self._filters
            responses[start : start + _BLOCK_TICKS] = block.swapaxes(0, 1)
        history = self._recent_responses.append_rows(responses.reshape(tick_count, -1))
        end_indices = tick_indices + len(history) - tick_count
        return pool_windows(history, end_indices, self._window_ticks).reshape(len(end_indices), -1)
