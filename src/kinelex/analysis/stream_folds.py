"""Cross-validation of the spotter on labeled streams."""

from collections.abc import Iterable
from copy import replace
from typing import Any

from kinelex.analysis.streams import (
    Detections,
    StreamScore,
    collect_detections,
    remove_unknown_events,
)
from kinelex.data import Take
from kinelex.data.take import validate_takes
from kinelex.errors import KinelexError
from kinelex.recognizer import Recognizer
from kinelex.training.dataset import describe_sources
from kinelex.training.splits import assign_groups_to_folds

FOLD_COUNT = 3


def cross_validate_streams(takes: Iterable[Take], **settings: Any) -> tuple[StreamScore, str]:
    """Return the score of the streams in `takes`, and the held-out unit: "people" or "streams".

    `settings` are passed to `Recognizer`.
    """
    takes = validate_takes(takes)
    streams = [take for take in takes if take.events]
    if len(streams) < 2:
        raise KinelexError(
            f"{describe_sources(takes)} needs two labelled streams, "
            "one for training and one for testing."
        )
    has_multiple_subjects = len({*map(_get_subject_key, streams)}) > 1
    get_key = _get_subject_key if has_multiple_subjects else id
    fold_by_key = assign_groups_to_folds(map(get_key, streams), FOLD_COUNT)
    scored_streams: list[Take] = []
    detections: list[Detections] = []
    static_labels: set[str] = set()
    unknown_labels: set[str] = set()
    for fold in sorted({*fold_by_key.values()}):
        train_takes = [take for take in takes if fold_by_key.get(get_key(take)) != fold]
        test_streams = [stream for stream in streams if fold_by_key[get_key(stream)] == fold]
        recognizer = Recognizer(**settings).fit(train_takes)
        test_streams, fold_unknown_labels = remove_unknown_events(
            test_streams, recognizer.model.gestures
        )
        unknown_labels |= fold_unknown_labels
        scored_streams += test_streams
        detections += collect_detections(recognizer, test_streams)
        static_labels.update(recognizer.model.static_gestures)
    score = StreamScore.from_detections(scored_streams, detections, static_labels)
    unit = "people" if has_multiple_subjects else "streams"
    return replace(score, untaught=tuple(sorted(unknown_labels))), unit


def _get_subject_key(take: Take) -> str:
    """Subject names are case-insensitive, as in `Dataset`."""
    return (take.person or "").casefold()
