"""Cross-subject spotting after training on three takes by one real subject, with no background."""

import numpy as np
import pytest

import kinelex as kx
from benchmarks import data
from kinelex.analysis.streams import evaluate_streams

GESTURES = ("swipe_left", "throw", "push", "draw_triangle")


def concatenate_takes(takes):
    """Join `takes` into one labeled stream, with one second of interpolation before each."""
    segments = [takes[0].frames[:1]]
    events = []
    for take in takes:
        segments.append(np.linspace(segments[-1][-1], take.frames[0], 30))
        start = sum(map(len, segments))
        segments.append(take.frames)
        events.append((take.label, start, start + len(take.frames)))
    return kx.Take(np.concatenate(segments), takes[0].skeleton, fps=30, events=events)


@pytest.mark.usefixtures("shared")
def test_spot_detects_motions_of_unseen_subjects():
    takes = [
        take
        for take in data.split_by_person(data.load_takes("utd_mhad"))[0]
        if take.label in GESTURES
    ]
    train_takes, *test_takes_by_subject = (
        [take for take in takes if take.person == person]
        for person in sorted({take.person for take in takes})
    )
    recognizer = kx.Recognizer().fit(data.sample_takes(train_takes, 3, 0))
    score = evaluate_streams(recognizer, map(concatenate_takes, test_takes_by_subject))
    # Measured: 41 of 48 events and no false trigger. Each floor allows one more error.
    assert score.recall > 0.83
    assert score.precision > 0.97
