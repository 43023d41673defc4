"""Cuts recordings of no gesture into takes, so that "no gesture" is trained as a class."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from kinelex.arrays import subsample_evenly
from kinelex.data import Take
from kinelex.training.dataset import Dataset

MAX_BACKGROUND_TAKES = 300


def find_background_spans(stream: Take, margin_seconds: float = 0.0) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) frames between a stream's events, `margin_seconds` clear of them."""
    start = 0
    margin = round(margin_seconds * stream.fps)
    for event in stream.events:
        if event.start - margin > start:
            yield start, event.start - margin
        start = max(start, event.end + margin)
    if start < len(stream.frames):
        yield start, len(stream.frames)


def cut_background_takes(dataset: Dataset) -> list[Take]:
    """Return half-overlapping windows of the background, about as long as the gestures."""
    durations = cycle(np.quantile([take.duration for take in dataset.takes], [0.5, 0.2, 0.8]))
    windows = []
    for stream in dataset.streams:
        for start, end in find_background_spans(stream):
            while start < end:
                frame_count = max(1, round(next(durations) * stream.fps))
                window_end = min(start + frame_count, end)
                if stream.tracked[start:window_end].any():
                    windows.append((stream, start, window_end))
                start = end if window_end == end else start + max(1, frame_count // 2)
    rows = subsample_evenly(np.arange(len(windows)), MAX_BACKGROUND_TAKES)
    return [stream.cut(start, end) for stream, start, end in (windows[row] for row in rows)]
