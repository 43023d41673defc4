import numpy as np
import pytest

import kinelex as kx
from kinelex.analysis.stream_folds import cross_validate_streams
from kinelex.analysis.streams import StreamScore, evaluate_streams
from kinelex.analysis.triggers import beginnings, false_triggers
from kinelex.training.dataset import Dataset
from tests.spotting.stream_builder import StreamBuilder, build_takes


def test_stream_score_matches_each_event_at_most_once():
    events = [("a", 10, 20), ("a", 100, 110), ("b", 200, 210), ("b", 300, 310)]
    stream = kx.Take(np.ones((600, 1, 2)), ["cursor"], fps=10, events=events)
    detections = [
        (2.3, "a"),  # within the allowed delay
        (2.5, "a"),  # duplicate
        (12.0, "a"),  # too late
        (19.9, "b"),  # before the event
        (20.5, "b"),  # during the event
        (30.5, "c"),  # wrong label
    ]
    score = StreamScore.from_detections([stream], [detections])
    assert (score.true_positives, score.misses, score.false_triggers) == (2, 2, 4)
    assert (score.precision, score.recall, score.f1) == pytest.approx((1 / 3, 0.5, 0.4))
    assert (score.false_triggers_per_minute, score.delay) == pytest.approx((4, 0.2))
    assert score.by_gesture.false_triggers.to_dict() == {"a": 2, "b": 1, "c": 1}


def test_evaluate_streams_scores_model_trained_on_streams():
    def build_stream(seed):
        builder = StreamBuilder(seed=seed).add_pause()
        for _ in range(2):
            builder.add_motion("left").add_pause().move_by(0, 2, 1).add_motion(
                "circle"
            ).add_pause().hold_pose("fist")
            builder.change_pose("loose").add_pause()
        return builder.build_take(has_events=True)

    score = evaluate_streams(
        kx.Recognizer().fit([build_stream(1), build_stream(2)]), [build_stream(3)]
    )
    assert (score.events, score.f1) == (6, 1) and score.delay < 0.3


def test_evaluate_streams_finds_no_false_triggers_at_rest(recognizer):
    score = evaluate_streams(recognizer, [StreamBuilder().add_pause(3).build_take()])
    assert (score.events, score.false_triggers_per_minute, score.f1) == (0, 0, 0)


def test_false_triggers_scans_held_out_background():
    # Only the second recording has swipes, and a spotter trained on it would ignore them.
    swipe_builder = StreamBuilder(seed=2).add_pause()
    for _ in range(4):
        swipe_builder.add_motion("right").add_pause().move_by(-3, 2, 3).add_pause()
    background = [StreamBuilder(seed=1).add_pause(24).build_take(), swipe_builder.build_take()]
    rates = false_triggers(Dataset.from_takes(build_takes("right", "circle", "fist"), background))
    assert rates.attrs["minutes"] == pytest.approx(0.8, abs=0.05)
    assert rates["right"] == pytest.approx(5, abs=1.5) and rates["circle"] == rates["fist"] == 0


def test_false_triggers_respects_max_minutes():
    dataset = Dataset.from_takes(
        build_takes("fist", "open"), [StreamBuilder().add_pause(300).build_take(5)]
    )
    assert 0.5 < false_triggers(dataset, max_minutes=1).attrs["minutes"] <= 1


def test_false_triggers_is_empty_without_background():
    assert false_triggers(Dataset.from_takes(build_takes("right", "fist"))).empty


def test_beginnings_finds_prefix_motion():
    dataset = Dataset.from_takes(build_takes("left", "right", "hook", "circle", "zigzag", "fist"))
    assert beginnings(dataset) == [("right", "hook")]


def test_beginnings_is_empty_for_static_gestures():
    assert beginnings(Dataset.from_takes(build_takes("fist", "open"))) == []


def test_beginnings_uses_only_selected_joints():
    def add_marker_joint(take):
        marker_offsets = np.linspace(0, 9 if take.label == "right" else -9, len(take.frames))
        points = [
            take.frames[:, 0],
            marker_offsets[:, None] * np.ptp(take.frames) + take.frames[0, 0],
        ]
        return kx.Take(np.stack(points, 1), ["a", "b"], label=take.label, times=take.times)

    dataset = Dataset.from_takes(
        map(add_marker_joint, build_takes("left", "right", "hook", "circle"))
    )
    assert ("right", "hook") in set(beginnings(dataset, joints=["a"])) - set(beginnings(dataset))


def test_cross_validate_streams_ignores_case_of_subject_names():
    streams = [
        StreamBuilder(seed=seed)
        .add_pause()
        .hold_pose("fist")
        .change_pose("loose")
        .add_pause()
        .build_take(has_events=True)
        for seed in range(2)
    ]
    for people, expected_unit in ((("Ana", "ana"), "streams"), (("Ana", "Ben"), "people")):
        score, unit = cross_validate_streams(
            stream.replace(person=person) for stream, person in zip(streams, people, strict=True)
        )
        assert (unit, score.events, score.true_positives) == (expected_unit, 2, 2)


@pytest.mark.parametrize("function", [false_triggers, beginnings])
def test_trigger_analysis_rejects_list_of_takes(function):
    with pytest.raises(kx.KinelexError, match=r"analyze\(takes\).dataset, not a list"):
        function([])
