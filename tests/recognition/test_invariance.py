"""The transforms that `auto` is invariant to, and those that it must distinguish."""

import numpy as np
import pytest

import kinelex as kx
from kinelex.preprocessing.resampling import interpolate_frames

rng = np.random.default_rng(0)


def resample_take(take, times):
    return take.replace(interpolate_frames(times, take.times, take.frames), times=times)


def pad_with_rest(take):
    frames = np.pad(take.frames, ((45, 70), (0, 0), (0, 0)), mode="edge")
    return take.replace(frames + rng.normal(0, 0.002, frames.shape), fps=30)


def rotate_about_y(take, angle=1.1):
    cos = np.cos(angle)
    sin = np.sin(angle)
    return take.replace(take.frames @ np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]))


TRANSFORMS = frozendict(
    {
        "size and units": lambda take: take.replace(take.frames * 700),
        "position": lambda take: take.replace(take.frames + np.array([3, -2, 40])),
        "15 fps": lambda take: resample_take(take, np.arange(0, take.duration, 1 / 15)),
        "60 fps": lambda take: resample_take(take, np.arange(0, take.duration, 1 / 60)),
        "uneven times": lambda take: resample_take(
            take, np.sort(rng.uniform(0, take.duration, 90))
        ),
        "slower": lambda take: take.replace(fps=20),
        "rest": pad_with_rest,
        "facing": rotate_about_y,
        "z up": lambda take: take.replace(take.frames[..., [0, 2, 1]] * np.array([1, -1, 1])),
        "joint order": lambda take: take.replace(
            take.frames[:, ::-1], kx.Skeleton(take.skeleton.joints[::-1])
        ),
    }
)


@pytest.fixture(scope="module")
def recognizer_and_takes(motions):
    similar_labels = ("right raise", "right wipe", "right brush aside")
    takes = [take for take in motions if take.label not in similar_labels]
    return kx.Recognizer().fit(takes[27:]), takes[:27]


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_motion_label_is_invariant_to_transform(recognizer_and_takes, transform):
    recognizer, takes = recognizer_and_takes
    matches = recognizer.recognize_all(map(TRANSFORMS[transform], takes))
    assert [match.label for match in matches] == [take.label for take in takes]


@pytest.mark.parametrize("hand", ["left", "right"])
def test_swipe_direction_is_independent_of_hand(shapes, hand):
    def build_swipe(direction, side):
        displacements = np.linspace(0, direction, 20)[:, None, None] * np.ptp(shapes[0].frames)
        frames = shapes[0].frames + displacements * np.array([2, 0, 0])
        return shapes[0].replace(frames, fps=30, label=str(direction), hand=side)

    recognizer = kx.Recognizer().fit([build_swipe(-1, "right"), build_swipe(1, "right")])
    assert recognizer.predict([build_swipe(-1, hand), build_swipe(1, hand)]).tolist() == ["-1", "1"]


@pytest.mark.parametrize("kind", ["shapes", "pictures"])
def test_recognize_mirrors_only_known_left_hand(kind, request):
    takes = request.getfixturevalue(kind)
    recognizer = kx.Recognizer().fit(takes[1:])
    take = takes[0]
    mirrored_frames = (
        take.frames[..., ::-1] if kind == "pictures" else take.frames * np.array([-1, 1, 1])
    )
    original_match, left_match, unknown_hand_match = recognizer.recognize_all(
        [take, take.replace(mirrored_frames, hand="left"), take.replace(mirrored_frames, hand=None)]
    )
    assert left_match.margin == pytest.approx(original_match.margin, abs=1e-3)
    assert unknown_hand_match.margin < original_match.margin - 0.5


def test_evaluate_separates_thumbs_up_from_thumbs_down(shapes):
    takes = [take for take in shapes if take.label.startswith("thumbs")]
    assert kx.evaluate(takes).accuracy == 1


def test_model_trained_in_3d_accepts_2d_landmarks(shapes):
    recognizer = kx.Recognizer().fit(shapes)
    assert recognizer.score([take.replace(take.frames[..., :2]) for take in shapes]) == 1


@pytest.mark.parametrize("scale", [0.001, 9810])
def test_signal_recognition_is_independent_of_unit(scale):
    def build_oscillation(cycle_count, offset):
        phases = np.linspace(0, 2 * np.pi * cycle_count, 80)
        signals = np.sin(phases)[:, None] * [1, 0.3] + [0, offset]
        return kx.Take.from_signals(
            scale * (signals + rng.normal(0, 0.03, signals.shape)), label=f"{cycle_count} {offset}"
        )

    cases = [(1, 1), (4, 1), (4, -1)]
    recognizer = kx.Recognizer().fit([build_oscillation(*case) for case in cases * 2])
    assert recognizer.score([build_oscillation(*case) for case in cases]) == 1


def build_noisy_takes(signals_by_label):
    return [
        kx.Take.from_signals(
            signals + rng.normal(0, 0.002, signals.shape), label=label, person=person
        )
        for label, signals in signals_by_label.items()
        for person in "abc"
    ]


def test_evaluate_separates_signals_by_level():
    takes = build_noisy_takes({level: np.full((20, 5), level) for level in (0.1, 0.5, 0.9)})
    assert kx.evaluate(takes).accuracy == 1


def test_evaluate_separates_signals_by_amplitude():
    signals = np.sin(np.linspace(0, 6, 40))[:, None] * [1, 0, 0]
    assert kx.evaluate(build_noisy_takes({"soft": signals, "hard": 8 * signals})).accuracy == 1


def test_evaluate_separates_poses_by_true_depth(shapes):
    planar_frames = (shapes[0].frames - shapes[0].frames[:, :1]) * np.array([1, 1, 0])

    def build_tilted_take(angle, person):
        rotation = np.array([[1, 0, 0], [0, np.cos(angle), np.sin(angle)], [0, 0, 0]])
        noise = rng.normal(0, 0.005 * np.ptp(planar_frames), planar_frames.shape)
        frames = planar_frames @ rotation + noise
        return kx.Take(frames, shapes[0].skeleton, label=angle, person=person)

    takes = [build_tilted_take(angle, person) for angle in (0.5, -0.5) for person in "abcd" * 3]
    assert kx.evaluate(takes).accuracy == 1


@pytest.fixture(scope="module")
def poses(motions):
    """The middle frame of each take of two left-arm motions."""
    return [
        take.cut(len(take.frames) // 2, len(take.frames) // 2 + 1, label=f"{take.label} pose")
        for take in motions
        if take.label in ("left wave", "left swipe")
    ]


def test_body_pose_label_is_invariant_to_facing(poses):
    matches = kx.Recognizer().fit(poses).recognize_all(map(rotate_about_y, poses))
    assert [match.label for match in matches] == [take.label for take in poses]


def test_small_or_padded_motions_are_not_classified_as_poses(motions, poses):
    def build_head_motion(axis, take):
        frames = take.frames[:1] + rng.normal(0, 0.001, (30, 20, 3))
        frames[:, 3, axis] += 0.05 * np.sin(np.linspace(0, 4 * np.pi, 30))
        return take.replace(frames, fps=30, label=f"head {axis}")

    takes = [build_head_motion(axis, take) for axis in (0, 2) for take in motions[::12]]
    takes += motions[::36] + motions[3::36]
    recognizer = kx.Recognizer().fit(takes + poses)
    padded_takes = [
        take.replace(np.pad(take.frames, ((0, 600), (0, 0), (0, 0)), "edge"), fps=30)
        for take in takes[-8:]
    ]
    assert sum(recognizer.model.is_static) == 2
    assert recognizer.score(takes) == 1
    assert recognizer.score(padded_takes) == 1


def test_recognize_accepts_stroke_sampled_only_at_corners():
    corners = {"Z": [(0, 0), (1, 0), (0, 1), (1, 1)], "N": [(0, 1), (0, 0), (1, 1), (1, 0)]}
    takes = [kx.Take(points, ["cursor"], label=label, fps=3) for label, points in corners.items()]
    recognizer = kx.Recognizer().fit([resample_take(take, np.linspace(0, 1, 40)) for take in takes])
    assert [match.label for match in recognizer.recognize_all(takes)] == ["Z", "N"]


def test_single_outlier_frame_keeps_gesture_static(shapes):
    frames = shapes[0].frames.repeat(30, 0)
    frames[15] = shapes[-1].frames[0]
    assert kx.Recognizer().fit([shapes[0].replace(frames, fps=30)]).model.is_static == (True,)
