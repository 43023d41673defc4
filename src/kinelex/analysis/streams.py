"""Scoring of a spotter's detections against the labeled events of continuous recordings."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import replace
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kinelex.data import Take
from kinelex.data.labels import choose_spellings, count_labels, rename_labels
from kinelex.data.take import validate_takes
from kinelex.errors import KinelexError
from kinelex.progress import report_progress
from kinelex.recognizer import Recognizer
from kinelex.spotter import Spotter

MAX_DELAY_SECONDS = 1.0  # after an event's end, for a detection to match it

type Detections = Sequence[tuple[float, str]]
"""The emission time in seconds and the label of each detection in one stream."""


class _Outcome(NamedTuple):
    """One event or one detection. The fields are columns of `StreamScore.by_gesture`."""

    gesture: str
    events: int = 0
    found: int = 0
    false_triggers: int = 0
    delay: float = np.nan


@dataclass(frozen=True)
class StreamScore:
    """Event-level detection metrics.

    A detection matches an event with the same label if it is emitted between the event's start
    and MAX_DELAY_SECONDS after its end. An event matches at most one detection, and every
    unmatched detection is a false trigger.
    """

    by_gesture: pd.DataFrame
    """Columns: events, found, misses, false_triggers, false_triggers_per_minute, f1, delay."""
    duration_minutes: float
    delay: float
    """The median time in seconds from a motion's end to its detection, clipped below at 0."""
    untaught: tuple[str, ...] = ()
    """Gestures in the streams that the model lacks. Their events count as background."""

    @classmethod
    def from_detections(
        cls,
        streams: Sequence[Take],
        detections: Iterable[Detections],
        static_labels: Iterable[str] = (),
    ) -> Self:
        """Score `detections`. `static_labels` count toward `delay` only if no motion matched."""
        outcomes = pd.DataFrame(
            [*_match_detections(*pair) for pair in zip(streams, detections, strict=True)],
            columns=list(_Outcome._fields),
        ).astype({"events": int, "found": int, "false_triggers": int, "delay": float})
        duration_minutes = sum(stream.duration + 1 / stream.fps for stream in streams) / 60
        groups = outcomes.groupby("gesture")
        table = groups[["events", "found", "false_triggers"]].sum()
        table.insert(2, "misses", table.events - table.found)
        table["false_triggers_per_minute"] = table.false_triggers / duration_minutes
        table["f1"] = 2 * table.found / (table.events + table.found + table.false_triggers)
        table["delay"] = groups.delay.median()
        matches = outcomes.dropna()
        motion_matches = matches[~matches.gesture.isin(list(static_labels))]
        delays = (motion_matches if len(motion_matches) else matches).delay
        return cls(table, duration_minutes, float(delays.median()))

    @property
    def events(self) -> int:
        return int(self.by_gesture.events.sum())

    @property
    def true_positives(self) -> int:
        return int(self.by_gesture.found.sum())

    @property
    def misses(self) -> int:
        return self.events - self.true_positives

    @property
    def false_triggers(self) -> int:
        return int(self.by_gesture.false_triggers.sum())

    @property
    def false_triggers_per_minute(self) -> float:
        return self.false_triggers / self.duration_minutes

    @property
    def precision(self) -> float:
        return self.true_positives / max(self.true_positives + self.false_triggers, 1)

    @property
    def recall(self) -> float:
        return self.true_positives / max(self.events, 1)

    @property
    def f1(self) -> float:
        detection_count = self.true_positives + self.false_triggers
        return 2 * self.true_positives / max(self.events + detection_count, 1)


def evaluate_streams(recognizer: Recognizer, streams: Iterable[Take]) -> StreamScore:
    """Score a spotter on `streams`. Events of gestures that the model lacks count as background."""
    if not (streams := validate_takes(streams)):
        raise KinelexError(
            "There is no stream to score. Give recordings with labelled events.",
            parameter="streams",
        )
    streams, unknown_labels = remove_unknown_events(streams, recognizer.model.gestures)
    detections = collect_detections(recognizer, streams)
    score = StreamScore.from_detections(streams, detections, recognizer.model.static_gestures)
    return replace(score, untaught=tuple(sorted(unknown_labels)))


def remove_unknown_events(
    streams: list[Take], gestures: Collection[str]
) -> tuple[list[Take], set[str]]:
    """Return `streams` with only the events of `gestures`, and the labels of the other events.

    A take with a label counts as one event.
    """
    streams = [
        stream.replace(events=[(stream.label, 0, len(stream.frames))])
        if stream.label and not stream.events
        else stream
        for stream in streams
    ]
    streams = rename_labels(streams, choose_spellings(count_labels(streams), gestures))
    unknown_labels = {event.label for stream in streams for event in stream.events} - {*gestures}
    streams = [
        stream.replace(
            events=[event for event in stream.events if event.label not in unknown_labels]
        )
        for stream in streams
    ]
    return streams, unknown_labels


def collect_detections(recognizer: Recognizer, streams: Sequence[Take]) -> list[Detections]:
    """Replay each stream frame by frame through a `Spotter`."""
    spotter = Spotter(recognizer)
    return [
        [(time, match.nearest) for time, match in spotter.replay(stream)]
        for stream in report_progress(streams, "Spotting", len(streams))
    ]


def _match_detections(stream: Take, detections: Detections) -> Iterator[_Outcome]:
    # For each label, a stack of (start, end) times with the earliest event on top.
    unmatched_spans: dict[str, list[tuple[float, float]]] = {}
    for label, start, end in reversed(stream.events):
        unmatched_spans.setdefault(label, []).append((stream.times[start], stream.times[end - 1]))
        yield _Outcome(label, events=1)
    for time, label in sorted(detections):
        spans = unmatched_spans.get(label, [])
        while spans and spans[-1][1] + MAX_DELAY_SECONDS < time:
            spans.pop()
        if spans and spans[-1][0] <= time:
            _, end_time = spans.pop()
            yield _Outcome(label, found=1, delay=max(time - end_time, 0.0))
        else:
            yield _Outcome(label, false_triggers=1)
