"""The matches that `Spotter` emits, their timing, and its state between frames."""

import copy
import tracemalloc

import numpy as np
import pytest

import kinelex as kx
from tests.spotting.stream_builder import (
    HAND,
    StreamBuilder,
    build_takes,
    collect_labels,
    push_frames,
    spot_labels,
)


def create_mixed_builder():
    builder = (
        StreamBuilder()
        .add_pause()
        .add_motion("left")
        .add_pause()
        .hold_pose("fist")
        .change_pose("loose")
        .add_pause()
    )
    return builder.add_motion("circle").add_pause().add_motion("right").add_pause()


MIXED_LABELS = ["left", "fist", "circle", "right"]


def test_spot_reports_start_and_end_of_motions_and_poses(spotter):
    builder = create_mixed_builder()
    matches = spotter.spot(builder.build_take())
    assert collect_labels(matches) == MIXED_LABELS
    for match, (name, start, end) in zip(matches, builder.events, strict=True):
        assert match.start == pytest.approx(start, abs=0.3)
        assert match.end == pytest.approx(start + 0.4 if name == "fist" else end, abs=0.3)
        assert match.confidence > 0.5 and match.margin > 0


def test_spot_matches_push_and_preserves_live_state(spotter):
    take = create_mixed_builder().build_take()
    pushed_matches = [*matches for matches in push_frames(spotter, take)]
    fist_take = (
        StreamBuilder("fist").add_pause().build_take().replace(times=20 + np.arange(30) / 30)
    )
    spot_labels(spotter, fist_take)
    assert spotter.spot(take) == pushed_matches
    assert spotter.held == "fist"


@pytest.mark.parametrize(("fps", "jitter"), [(15, 0), (60, 0), (120, 0), (30, 0.45)])
def test_spot_is_invariant_to_frame_rate_and_jitter(spotter, fps, jitter):
    assert (
        collect_labels(spotter.spot(create_mixed_builder().build_take(fps, jitter))) == MIXED_LABELS
    )


def test_push_derives_missing_timestamps_from_fps(recognizer):
    builder = create_mixed_builder()
    spotter = kx.Spotter(recognizer, fps=60)
    matches = [match for frame in builder.build_take(60).frames for match in spotter.push(frame)]
    assert collect_labels(matches) == MIXED_LABELS
    assert matches[-1].end == pytest.approx(builder.events[-1][2], abs=0.3)


def test_fps_defaults_to_training_frame_rate(recognizer):
    assert kx.Spotter(recognizer).fps == pytest.approx(30)


def test_spot_emits_one_match_per_repetition(spotter):
    builder = StreamBuilder().add_pause()
    for _ in range(5):
        builder.add_motion("circle").add_pause(0.2)
    assert collect_labels(spotter.spot(builder.build_take())) == ["circle"] * 5


def test_spot_emits_nothing_at_rest(spotter):
    assert spotter.spot(StreamBuilder().add_pause(20).build_take()) == []


def test_push_rejects_unknown_motion_with_reason(spotter):
    assert (
        spot_labels(
            spotter, StreamBuilder().add_pause().add_motion("zigzag").add_pause(0.35).build_take()
        )
        == []
    )
    rejection = spotter.rejected
    assert rejection.label is None and rejection.margin < 0 and rejection.joints
    assert rejection.nearest in rejection.reason and rejection.joints[0] in rejection.reason
    assert (rejection.start, rejection.end) == pytest.approx((1, 2.2), abs=0.3)


def test_push_rejects_unknown_pose_with_reason(spotter):
    assert spot_labels(spotter, StreamBuilder("loose").add_pause().build_take()) == []
    assert spotter.rejected.nearest in spotter.rejected.reason


def test_spot_works_with_single_take_per_gesture():
    recognizer = kx.Recognizer().fit(
        build_takes("left", "right", "circle", "fist", takes_per_gesture=1)
    )
    assert (
        collect_labels(kx.Spotter(recognizer).spot(create_mixed_builder().build_take()))
        == MIXED_LABELS
    )


def test_sensitivity_applies_to_running_spotter(spotter):
    skewed_swipes = StreamBuilder()
    for rise in np.arange(0, 1.4, 0.1):
        skewed_swipes.add_pause(0.7).move_by(2.6, rise, 0.7)
    match_counts = []
    for sensitivity in (0, 1):
        spotter.recognizer.sensitivity = sensitivity
        match_counts.append(spot_labels(spotter, skewed_swipes.build_take()).count("right"))
    assert 0 < match_counts[0] < match_counts[1]


def test_held_pose_matches_once_and_reports_release(spotter):
    take = (
        StreamBuilder()
        .add_pause()
        .hold_pose("fist", 3)
        .move_by(0, 1, 2)
        .change_pose("loose")
        .add_pause()
        .build_take()
    )
    steps = [
        (collect_labels(matches), spotter.held, spotter.released)
        for matches in push_frames(spotter, take)
    ]
    assert [*labels for labels, _, _ in steps] == ["fist"]
    (release,) = [match for _, _, match in steps if match]
    assert (release.label, release.end) == ("fist", pytest.approx(6.4, abs=0.3))
    assert [steps[30 * second][1] for second in (1, 2, 6, 7)] == [None, "fist", "fist", None]


def test_spot_ignores_transitional_poses(spotter):
    builder = (
        StreamBuilder()
        .add_pause()
        .change_pose("fist")
        .change_pose("point", 0.2)
        .add_pause(0.1)
        .hold_pose("open")
    )
    assert collect_labels(spotter.spot(builder.build_take())) == ["open"]


def test_spot_distinguishes_consecutive_poses_and_orientations(spotter):
    shapes = ["thumbs_up", "thumbs_down", "fist", "point", "fist"]
    builder = StreamBuilder()
    for shape in shapes:
        builder.hold_pose(shape)
    assert collect_labels(spotter.spot(builder.build_take())) == shapes


def test_motion_suppresses_its_final_pose():
    grabs = [
        StreamBuilder("open", seed)
        .add_pause(0.2)
        .change_pose("fist", 0.5)
        .add_pause(0.2)
        .build_take(label="grab")
        for seed in (1, 2)
    ]
    recognizer = kx.Recognizer(still={"grab": False}).fit(grabs + build_takes("fist"))
    spotter = kx.Spotter(recognizer)
    stream = StreamBuilder("open").add_pause().change_pose("fist", 0.5).add_pause(2).build_take()
    assert collect_labels(spotter.spot(stream)) == ["grab"]
    assert collect_labels(spotter.spot(StreamBuilder("fist").add_pause().build_take())) == ["fist"]


def test_prefix_motion_is_deferred_for_longer_motion():
    spotter = kx.Spotter(kx.Recognizer().fit(build_takes("left", "right", "hook")))
    builder = (
        StreamBuilder()
        .add_pause()
        .add_motion("hook")
        .add_pause()
        .add_motion("right")
        .add_pause()
        .add_motion("left")
        .add_pause()
    )
    timed_matches = spotter.replay(builder.build_take())
    assert [match.label for _, match in timed_matches] == ["hook", "right", "left"]
    assert timed_matches[1][0] < builder.events[1][2] + 0.7


def test_background_training_suppresses_false_triggers():
    def build_background(seed):
        builder = StreamBuilder(seed=seed)
        for _ in range(6):
            builder.move_by(2.4, 1, 0.7).add_pause(0.5).move_by(-2.4, -1, 2).hold_pose(
                "horns"
            ).change_pose("loose")
        return builder.build_take()

    takes = build_takes("right", "circle", "point")
    baseline_spotter = kx.Spotter(kx.Recognizer(sensitivity=0.8).fit(takes))
    background_spotter = kx.Spotter(
        kx.Recognizer(sensitivity=0.8).fit(takes, background=[build_background(1)])
    )
    assert baseline_spotter.spot(build_background(2)) and not background_spotter.spot(
        build_background(2)
    )
    gesture_stream = (
        StreamBuilder().add_pause().add_motion("right").add_pause().hold_pose("point").build_take()
    )
    assert collect_labels(background_spotter.spot(gesture_stream)) == ["right", "point"]


def test_progress_and_confidence_rise_during_motion_then_fall(spotter):
    builder = StreamBuilder().add_pause().add_motion("circle").add_pause(2)
    _, start, end = builder.events[0]
    states = [
        (spotter.progress, spotter.confidences) for _ in push_frames(spotter, builder.build_take())
    ]
    progress = np.array([by_gesture["circle"] for by_gesture, _ in states])
    confidences = np.array([by_gesture["circle"] for _, by_gesture in states])
    assert progress[round(15 * (start + end))] == pytest.approx(0.5, abs=0.2)
    assert progress[20] == progress[-1] == 0 and progress.max() > 0.9
    assert confidences.max() > 0.8 and max(confidences[20], confidences[-1]) < 0.1
    assert set(states[0][0]) == {"left", "right", "circle"} and len(states[0][1]) == 8


def test_position_is_centroid_of_latest_frame(spotter):
    frame = StreamBuilder().add_pause().build_take().frames[0] + (5, 7)
    spotter.push(frame)
    assert spotter.position == pytest.approx(frame.mean(0))
    spotter.push(None)
    assert spotter.position is None


def test_cooldown_rejects_early_matches(recognizer):
    spotter = kx.Spotter(recognizer, cooldown=2)
    builder = (
        StreamBuilder()
        .add_pause()
        .add_motion("left")
        .add_pause(0.6)
        .add_motion("right")
        .add_pause(0.3)
    )
    assert spot_labels(spotter, builder.build_take()) == ["left"]
    assert "Too soon" in spotter.rejected.reason
    stream = builder.add_pause(1).add_motion("circle").add_pause().build_take()
    assert collect_labels(spotter.spot(stream)) == ["left", "circle"]


def test_sleeping_spotter_emits_only_wake_gesture(recognizer):
    spotter = kx.Spotter(recognizer, wake="circle", awake_for=2)
    builder = (
        StreamBuilder().add_pause().add_motion("left").add_pause().add_motion("circle").add_pause()
    )
    builder.add_motion("right").add_pause(4).hold_pose("fist")
    steps = [
        (collect_labels(matches), spotter.awake)
        for matches in push_frames(spotter, builder.build_take())
    ]
    assert [*labels for labels, _ in steps] == ["circle", "right"]
    assert [steps[frame][1] for frame in (60, 140, -1)] == [False, True, False]
    assert spotter.held is None and "circle must come first" in spotter.rejected.reason


def test_flush_finalizes_stream_and_reset_clears_state(spotter):
    labels = spot_labels(spotter, StreamBuilder().add_pause().add_motion("left").build_take())
    assert labels + collect_labels(spotter.flush()) == ["left"]
    spotter.reset()
    assert spot_labels(spotter, StreamBuilder("fist").add_pause().build_take()) == ["fist"]
    assert spotter.flush() == [] and spotter.released.label == "fist" and spotter.held is None


@pytest.mark.parametrize("method", ["auto", "weighted-dtw"])
def test_loaded_model_gives_identical_matches(tmp_path, method):
    recognizer = kx.Recognizer(method).fit(
        build_takes("left", "right", "circle", "fist", takes_per_gesture=2)
    )
    recognizer.save(tmp_path / "model.kxm")
    loaded_recognizer = kx.Recognizer.load(tmp_path / "model.kxm")
    take = create_mixed_builder().build_take()
    assert kx.Spotter(loaded_recognizer).spot(take) == kx.Spotter(recognizer).spot(take)
    assert collect_labels(kx.Spotter(loaded_recognizer).spot(take)) == MIXED_LABELS


def test_spotter_rejects_corrupt_model(recognizer):
    corrupt_recognizer = copy.deepcopy(recognizer)
    templates = corrupt_recognizer.prepare_spotter().motions.templates
    object.__setattr__(templates, "points_per_tick", np.ones((3, 1), np.float32))
    with pytest.raises(kx.KinelexError, match="damaged"):
        kx.Spotter(corrupt_recognizer)


def test_spot_ignores_unselected_joints():
    joints = ["wrist", "index_1", "index_3", "pinky_1"]
    recognizer = kx.Recognizer(joints=joints).fit(build_takes("left", "circle"))
    frames = StreamBuilder().add_pause().add_motion("circle").add_pause().build_take().frames.copy()
    frames[:, HAND.index("thumb_3")] += np.random.default_rng(0).normal(0, 3, (len(frames), 2))
    assert collect_labels(kx.Spotter(recognizer).spot(kx.Take(frames, HAND))) == ["circle"]


@pytest.mark.parametrize("kind", ["cursor", "signals"])
def test_push_accepts_cursor_and_signal_frames(kind):
    def convert_take(take):
        path = take.frames.mean(1)
        if kind == "cursor":
            return kx.Take(100 * path, ["cursor"], label=take.label)
        return kx.Take.from_signals(np.diff(path, axis=0) * (1, 500), label=take.label)

    spotter = kx.Spotter(kx.Recognizer().fit(map(convert_take, build_takes("zigzag", "circle"))))
    stream = convert_take(
        StreamBuilder()
        .add_pause()
        .add_motion("circle")
        .add_pause()
        .add_motion("zigzag")
        .add_pause()
        .build_take()
    )
    matches = [match for frame in stream.frames for match in spotter.push(frame.ravel())]
    assert collect_labels(matches) == ["circle", "zigzag"]


def test_push_uses_constant_memory(spotter):
    frames = create_mixed_builder().build_take().frames
    allocated_bytes = []
    tracemalloc.start()
    for _ in range(5):
        for frame in frames:
            spotter.push(frame)
        allocated_bytes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert allocated_bytes[-1] - allocated_bytes[1] < 20_000
