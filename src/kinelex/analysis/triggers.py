"""Causes of false triggers in live use: background, and motions that are prefixes of others."""

from collections.abc import Iterator, Sequence
from copy import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from kinelex.analysis.streams import MAX_DELAY_SECONDS, evaluate_streams
from kinelex.arrays import subsample_evenly
from kinelex.data import Take
from kinelex.errors import KinelexError
from kinelex.recognizer import Recognizer
from kinelex.training.background import find_background_spans
from kinelex.training.dataset import Dataset
from kinelex.training.detector_data import DetectorTrainingSet
from kinelex.training.model import create_method
from kinelex.training.splits import split_into_halves
from kinelex.training.templates import TemplateStatistics

MAX_SCAN_MINUTES = 10.0
SEGMENT_SECONDS = 20.0  # background is assigned to folds in segments of about this duration


def false_triggers(
    corpus: Dataset, *, joints: Sequence[str] | None = None, max_minutes: float = MAX_SCAN_MINUTES
) -> pd.Series[float]:
    """Return each gesture's false triggers per minute of background; empty without background.

    The rates come from two-fold cross-validation over the background. At most `max_minutes` are
    scanned, sampled evenly, and `attrs["minutes"]` is the duration scanned.
    """
    _check_dataset(corpus)
    segments = [] if corpus.layout.kind == "picture" else list(_segment_background(corpus))
    trigger_counts = pd.Series(0.0, corpus.gestures if segments else [])
    still = dict(zip(corpus.gestures, corpus.is_static, strict=True))
    max_fold_seconds = max_minutes * 30
    scanned_minutes = 0.0
    for train_segments, test_segments in split_into_halves(segments):
        if not test_segments:
            continue
        fraction = min(max_fold_seconds / sum(segment.duration for segment in test_segments), 1)
        sample_size = max(1, int(fraction * len(test_segments)))
        indices = subsample_evenly(np.arange(len(test_segments)), sample_size)
        recognizer = Recognizer(joints=joints, still=still)
        recognizer.fit(corpus.takes, background=train_segments)
        score = evaluate_streams(recognizer, [test_segments[index] for index in indices])
        trigger_counts += score.by_gesture.false_triggers.reindex(
            trigger_counts.index, fill_value=0
        )
        scanned_minutes += score.duration_minutes
    rates = trigger_counts / (scanned_minutes or 1)
    rates = rates.rename("false_triggers_per_minute").rename_axis("gesture")
    rates.attrs["minutes"] = scanned_minutes
    return rates


def beginnings(corpus: Dataset, *, joints: Sequence[str] | None = None) -> list[tuple[str, str]]:
    """Return the pairs of motions in which the first is a prefix of the second."""
    _check_dataset(corpus)
    motion_names = [
        name
        for name, is_static in zip(corpus.gestures, corpus.is_static, strict=True)
        if not is_static
    ]
    if len(motion_names) < 2:
        return []
    context = create_method(corpus, joints=joints).context
    training_set = DetectorTrainingSet.from_dataset(replace(corpus, streams=[]), context)
    pairs = np.argwhere(TemplateStatistics(training_set).compute_containment().is_prefix)
    return [(motion_names[prefix_index], motion_names[index]) for prefix_index, index in pairs]


def _check_dataset(corpus: object) -> None:
    if not isinstance(corpus, Dataset):
        raise KinelexError(
            f"corpus must be analyze(takes).dataset, not a {type(corpus).__name__}.",
            parameter="corpus",
        )


def _segment_background(corpus: Dataset) -> Iterator[Take]:
    """Yield background segments, with a margin around events because their bounds are inexact."""
    for stream in corpus.streams:
        margin_frame_count = max(round(MAX_DELAY_SECONDS * stream.fps), 1)
        min_segment_count = 1 if stream.events else 2
        for span_start, span_end in find_background_spans(stream, MAX_DELAY_SECONDS):
            span_seconds = (span_end - span_start) / stream.fps
            segment_count = max(min_segment_count, round(span_seconds / SEGMENT_SECONDS))
            boundaries = np.linspace(span_start, span_end, segment_count + 1).astype(int)
            for start, end in pairwise(boundaries):
                if end - start > margin_frame_count and stream.tracked[start:end].any():
                    yield stream.cut(start, end)
