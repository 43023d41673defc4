"""Input handling in `Spotter.push`: gaps, timestamps, multiple subjects and invalid values."""

import numpy as np
import pytest

import kinelex as kx
from tests.spotting.stream_builder import (
    HAND,
    StreamBuilder,
    build_takes,
    collect_labels,
    spot_labels,
)

TWO_HANDS = kx.Skeleton([f"{side}_{joint}" for side in ("left", "right") for joint in HAND.joints])


def build_circle_stream():
    return StreamBuilder().add_pause().add_motion("circle").add_pause().build_take()


def push_and_collect_labels(spotter, frames, **options):
    """Push `frames` without timestamps, and return the labels of all matches."""
    return [match.label for frame in frames for match in spotter.push(frame, **options)]


@pytest.mark.parametrize(
    "missing_frame", [None, np.full((16, 2), np.nan), np.zeros((16, 2)), [], np.nan]
)
def test_push_interpolates_short_gaps(spotter, missing_frame):
    frames = [
        missing_frame if index % 5 == 2 or 44 < index < 49 else frame
        for index, frame in enumerate(build_circle_stream().frames)
    ]
    assert push_and_collect_labels(spotter, frames) == ["circle"]


def test_push_tolerates_missing_joints(spotter):
    frames = build_circle_stream().frames.copy()
    frames[np.random.default_rng(0).random(frames.shape[:2]) < 0.2] = np.nan
    assert push_and_collect_labels(spotter, frames) == ["circle"]


def test_long_gap_terminates_motion(spotter):
    frames = list(build_circle_stream().frames)
    assert "circle" not in push_and_collect_labels(spotter, frames[:48] + [None] * 30 + frames[48:])
    swipe_frames = StreamBuilder().add_pause().add_motion("left").build_take().frames
    assert push_and_collect_labels(spotter, [*swipe_frames, *[None] * 30]) == ["left"]


def test_long_gap_releases_pose_and_allows_new_match(spotter):
    fist_frames = list(StreamBuilder("fist").add_pause().build_take().frames)
    assert push_and_collect_labels(spotter, fist_frames + [None] * 5 + fist_frames) == ["fist"]
    releases = [spotter.released for _ in range(30) if not spotter.push(None)]
    assert collect_labels(filter(None, releases)) == ["fist"] and spotter.held is None
    assert push_and_collect_labels(spotter, fist_frames) == ["fist"]


def test_push_ignores_position_jump_across_gap(spotter):
    rest_frames = StreamBuilder().add_pause().build_take().frames
    assert (
        push_and_collect_labels(
            spotter, [*rest_frames, *[None] * 20, *(rest_frames + np.array([3, 0]))]
        )
        == []
    )


def test_push_tolerates_repeated_late_and_restarted_timestamps(spotter):
    take = build_circle_stream()
    matches = []
    for frame, time in zip(take.frames, 1.8e9 + take.times, strict=True):
        for lag_seconds in (0, 0, 0.1):
            matches += spotter.push(frame + 50 * lag_seconds, time - lag_seconds)
    assert collect_labels(matches) == spot_labels(spotter, take) == ["circle"]


def test_push_tracks_one_of_several_subjects(spotter):
    subject_frames = build_circle_stream().frames
    swipe_frames = StreamBuilder().add_pause().add_motion("left").add_pause(3).build_take().frames
    bystander_frames = 0.7 * swipe_frames[: len(subject_frames)] + (9, 0)
    rng = np.random.default_rng(0)
    frames = [rng.permutation(pair) for pair in zip(subject_frames, bystander_frames, strict=True)]
    frames[40:44] = bystander_frames[40:44, None]  # the subject is briefly untracked
    assert push_and_collect_labels(spotter, frames) == ["circle"]


def build_two_hand_take(left_frames, right_frames, **metadata):
    """Mirror `left_frames`, and offset them 8 units from `right_frames`."""
    frames = np.hstack([left_frames * (-1, 1) - (8, 0), right_frames])
    return kx.Take(frames, TWO_HANDS, **metadata)


def test_push_corrects_swapped_hands():
    def add_stationary_left_hand(take):
        left_frames = np.broadcast_to(take.frames[0], take.frames.shape)
        return build_two_hand_take(left_frames, take.frames, label=take.label)

    takes = map(add_stationary_left_hand, build_takes("circle", "right"))
    spotter = kx.Spotter(kx.Recognizer().fit(takes))
    frames = add_stationary_left_hand(build_circle_stream()).frames.copy()
    frames[1::2] = np.roll(frames[1::2], len(HAND), 1)
    assert push_and_collect_labels(spotter, frames) == ["circle"]


def test_spot_distinguishes_one_hand_from_two():
    takes = [
        build_two_hand_take(take.frames, take.frames, label=take.label)
        for take in build_takes("fist", "left", "right")
    ]
    takes += [
        build_two_hand_take(np.nan * take.frames, take.frames, label="one fist")
        for take in build_takes("fist")
    ]
    right_frames = StreamBuilder("fist").add_pause(4).build_take().frames
    left_frames = right_frames.copy()
    left_frames[40:] = np.nan
    spotter = kx.Spotter(kx.Recognizer().fit(takes))
    matches = spotter.spot(build_two_hand_take(left_frames, right_frames))
    assert collect_labels(matches) == ["fist", "one fist"]


def test_left_hand_motion_suppresses_its_final_pose():
    def build_left_hand_take(seed, hold_seconds, **metadata):
        builder = (
            StreamBuilder(seed=seed).add_pause(0.5).add_motion("hook").change_pose("thumbs_up")
        )
        take = builder.add_pause(hold_seconds).build_take(hand="left", **metadata)
        return take.replace(take.frames * (-1, 1))

    takes = [build_left_hand_take(seed, 0.2, label="cheer") for seed in (1, 2, 3)]
    takes += build_takes("thumbs_up", "thumbs_down", "open")
    spotter = kx.Spotter(kx.Recognizer().fit(takes))
    assert collect_labels(spotter.spot(build_left_hand_take(0, 2))) == ["cheer"]


def test_push_mirrors_left_hand_pose(spotter):
    frames = StreamBuilder("thumbs_up").add_pause().build_take().frames * (-1, 1)
    assert push_and_collect_labels(spotter, frames, hand="left") == ["thumbs_up"]


def test_push_preserves_left_hand_motion_direction(spotter):
    frames = StreamBuilder().add_pause().add_motion("left").add_pause().build_take().frames
    centroids = frames.mean(1, keepdims=True)
    assert push_and_collect_labels(
        spotter, centroids + (frames - centroids) * (-1, 1), hand="left"
    ) == ["left"]


def test_mirrored_spotter_preserves_motion_direction(recognizer):
    frames = StreamBuilder().add_pause().add_motion("left").add_pause().hold_pose(
        "thumbs_up"
    ).build_take().frames * (-1, 1)
    spotter = kx.Spotter(recognizer, mirrored=True)
    assert push_and_collect_labels(spotter, frames, hand="left") == ["left", "thumbs_up"]
    assert spotter.position == pytest.approx(frames[-1].mean(0))


def test_push_ignores_extra_joints_and_depth(recognizer):
    frames = np.pad(
        build_circle_stream().frames[:, ::-1], ((0, 0), (1, 0), (0, 1)), constant_values=9
    )
    spotter = kx.Spotter(recognizer, skeleton=["elbow", *HAND.joints[::-1]])
    assert push_and_collect_labels(spotter, frames) == ["circle"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"frame": np.ones((5, 2))}, r"\[16 joints, 2\], not \[5, 2\]"),
        ({"frame": "hello"}, "numbers"),
        ({"frame": [[1, 2], [3]]}, "numbers"),
        ({"frame": None, "time": np.nan}, "seconds"),
        ({"frame": None, "time": "now"}, "seconds"),
        ({"frame": None, "hand": "both"}, "'left' or 'right'"),
    ],
)
def test_push_rejects_invalid_frame_without_changing_state(spotter, arguments, message):
    frames = build_circle_stream().frames
    push_and_collect_labels(spotter, frames[:45])
    with pytest.raises(kx.KinelexError, match=message):
        spotter.push(**arguments)
    assert push_and_collect_labels(spotter, frames[45:]) == ["circle"]


@pytest.mark.parametrize("value", [1e14, 1e300, np.inf, 1e-30, 1.0])
def test_push_recovers_after_out_of_range_values(spotter, value):
    noise_frames = value * np.random.default_rng(0).uniform(0.5, 1, (20, 16, 2))
    rest_frames = StreamBuilder().add_pause(3).build_take().frames
    push_and_collect_labels(spotter, [*noise_frames, *[np.full((16, 2), value)] * 30, *rest_frames])
    assert push_and_collect_labels(spotter, build_circle_stream().frames) == ["circle"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"wake": "circel"}, "Did you mean 'circle'"),
        ({"cooldown": -1}, "cooldown"),
        ({"awake_for": "long"}, "awake_for"),
        ({"fps": 0}, "fps"),
        ({"skeleton": ["wrist"]}, "lack thumb_1"),
    ],
)
def test_spotter_rejects_invalid_settings(recognizer, settings, message):
    with pytest.raises(kx.KinelexError, match=message):
        kx.Spotter(recognizer, **settings)


def test_spotter_rejects_unfitted_recognizer():
    with pytest.raises(kx.KinelexError, match="fit or load"):
        kx.Spotter(kx.Recognizer())


def test_spotter_rejects_picture_model():
    pictures = [np.eye(20, k=k, dtype=np.uint8) * 200 + 20 for k in (0, 5)]
    takes = [
        kx.Take.from_picture(picture, np.ones_like(picture), label=label)
        for label, picture in zip("ab", pictures, strict=True)
    ]
    with pytest.raises(kx.KinelexError, match="track='hand'"):
        kx.Spotter(kx.Recognizer().fit(takes))
