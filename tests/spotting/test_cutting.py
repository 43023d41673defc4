import numpy as np
import pytest

import kinelex as kx
from kinelex.preprocessing.static_poses import is_static_take
from tests.spotting.stream_builder import HAND, StreamBuilder


def create_repetition_builder(motion, repetition_count=10, pause_seconds=1.0):
    builder = StreamBuilder().add_pause()
    for _ in range(repetition_count):
        builder.add_motion(motion).add_pause(pause_seconds)
    return builder


@pytest.mark.parametrize(("motion", "fps"), [("circle", 30), ("zigzag", 15), ("left", 90)])
def test_cut_repetitions_finds_span_of_each_repetition(motion, fps):
    builder = create_repetition_builder(motion)
    takes = kx.cut_repetitions(builder.build_take(fps, 0.3, label=motion, person="ana"))
    spans = np.array([take.times[[0, -1]] for take in takes])
    assert spans == pytest.approx(np.array([span for _, *span in builder.events]), abs=0.4)
    assert {(take.label, take.person) for take in takes} == {(motion, "ana")}


def test_cut_repetitions_ignores_small_movements():
    builder = StreamBuilder().add_pause()
    for _ in range(4):
        builder.add_motion("circle").add_pause().move_by(0.3, 0, 0.1).add_pause()
    assert len(kx.cut_repetitions(builder.build_take())) == 4


def test_cut_repetitions_ignores_return_strokes():
    builder = StreamBuilder().add_pause()
    for _ in range(4):
        builder.add_motion("right").add_pause(0.5).move_by(-3, 0, 1).add_pause(1.5)
    assert len(kx.cut_repetitions(builder.build_take())) == 4


def test_cut_repetitions_merges_segments_to_reach_count():
    builder = StreamBuilder().add_pause()
    for _ in range(3):
        builder.add_motion("circle").add_pause(0.8).add_motion("zigzag").add_pause(2)
    assert [take.duration > 3 for take in kx.cut_repetitions(builder.build_take(), count=3)] == [
        True
    ] * 3


@pytest.mark.parametrize("count", [1, 3, 4, 6, 20])
def test_cut_repetitions_rejects_mismatched_count(count):
    with pytest.raises(kx.KinelexError, match=f"5 repetitions, not {count}"):
        kx.cut_repetitions(create_repetition_builder("circle", 5).build_take(), count)


def test_cut_repetitions_splits_poses_at_tracking_gaps():
    cycle_frames = np.concatenate(
        [StreamBuilder("fist").add_pause().build_take().frames, np.full((20, 16, 2), np.nan)]
    )
    takes = kx.cut_repetitions(kx.Take(np.tile(cycle_frames, (4, 1, 1)), HAND))
    assert [take.tracked.all() and take.duration > 0.8 for take in takes] == [True] * 4


@pytest.mark.parametrize("interval_activity", ["moving", "relaxing"])
def test_cut_repetitions_finds_poses_between_other_activity(interval_activity):
    builder = StreamBuilder().add_pause(0.8)
    for motion in ("circle", "zigzag", "left", "hook"):
        builder.hold_pose("point", 1.5).change_pose("loose")
        if interval_activity == "moving":
            builder.add_motion(motion)
        else:
            builder.add_pause(0.8)
    takes = kx.cut_repetitions(builder.build_take())
    expected_spans = np.array([span for label, *span in builder.events if label == "point"])
    assert np.array([take.times[[0, -1]] for take in takes]) == pytest.approx(
        expected_spans, abs=0.35
    )
    assert all(map(is_static_take, takes))


def test_cut_repetitions_splits_motions_at_tracking_gaps():
    cycle_frames = np.concatenate(
        [
            create_repetition_builder("circle", 1, 0.3).build_take().frames[20:],
            np.zeros((30, 16, 2)),
        ]
    )
    takes = kx.cut_repetitions(kx.Take(np.tile(cycle_frames, (3, 1, 1)), HAND))
    assert [is_static_take(take) for take in takes] == [False] * 3


@pytest.mark.parametrize(
    "take",
    [StreamBuilder().add_pause(5).build_take(), StreamBuilder().add_pause(0.02).build_take()],
)
def test_cut_repetitions_rejects_recording_without_repetitions(take):
    with pytest.raises(kx.KinelexError, match="0 repetitions"):
        kx.cut_repetitions(take)


@pytest.mark.parametrize("count", [0, 2.5, "ten"])
def test_cut_repetitions_rejects_invalid_count(count):
    with pytest.raises(kx.KinelexError, match="integer"):
        kx.cut_repetitions(create_repetition_builder("left", 2).build_take(), count)
