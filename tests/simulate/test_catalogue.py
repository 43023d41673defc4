from collections import Counter

import numpy as np
import pytest

import kinelex as kx
from kinelex.features.wrist_angles import (
    AXES,
    PAPER_RANGES,
    build_rotation_matrices,
    compute_palm_axes,
)
from kinelex.simulate import catalogue, shape_groups

ZERO_RANGES = dict.fromkeys(AXES, (0, 0))
WRIST, THUMB, INDEX, MIDDLE, RING, LITTLE = range(0, 21, 4)


def concatenate_frames(takes):
    return np.concatenate([take.frames for take in takes])


def compute_mean_hand(name, label):
    """Return the mean unrotated hand, in palm lengths from the wrist."""
    hand = concatenate_frames(
        [take for take in catalogue(name, ranges=ZERO_RANGES) if take.label == label]
    ).mean(0)
    return (hand - hand[WRIST]) / np.linalg.norm(hand[9] - hand[WRIST])


@pytest.mark.parametrize(("name", "shape_count"), [("jfs", 41), ("asl", 34), ("interface", 7)])
def test_catalogue_returns_labeled_simulated_right_hands(name, shape_count):
    takes = kx.read(f"catalogue:{name}")
    assert Counter(take.label for take in takes) == dict.fromkeys(shape_groups(name), 50)
    assert len(takes) == 50 * shape_count
    assert {(take.origin, take.hand, take.frames.shape) for take in takes} == {
        ("simulated", "right", (1, 21, 3))
    }
    assert {take.person for take in takes} == {f"simulated {number}" for number in range(1, 11)}


def test_shape_groups_follow_pointing_direction():
    groups = shape_groups("jfs")
    assert [groups[kana] for kana in "ひむふ"] == ["up", "sideways", "down"]
    assert not set("のもりをん") & set(groups)
    assert [shape_groups("asl")[letter] for letter in "bg"] == ["up", "sideways"]


def test_landmarks_are_unmirrored_with_y_down_and_z_away():
    hand = compute_mean_hand("interface", "open")
    assert hand[MIDDLE, 1] < -1.5
    assert hand[THUMB, 0] > hand[INDEX, 0] > hand[LITTLE, 0]
    assert compute_mean_hand("interface", "fist")[MIDDLE, 2] < 0
    assert compute_mean_hand("interface", "thumbs up")[:, 1].argmin() == THUMB
    assert compute_mean_hand("interface", "thumbs down")[:, 1].argmax() == THUMB


@pytest.mark.parametrize(
    ("digit", "tip"), [("6", LITTLE), ("7", RING), ("8", MIDDLE), ("9", INDEX)]
)
def test_thumb_tip_reaches_target_finger(digit, tip):
    hand = compute_mean_hand("asl", digit)
    assert np.linalg.norm(hand[THUMB] - hand[tip]) < 0.15


def test_angles_span_ranges_and_match_landmarks():
    takes = [
        take
        for take in catalogue("interface", takes=40, ranges=PAPER_RANGES)
        if take.label == "open"
    ]
    angles = np.array([take.angles for take in takes])
    limits = np.array(list(PAPER_RANGES.values()))
    assert (np.abs(angles.min(0) - limits[:, 0] - 2.5) <= 2.5).all()
    assert (np.abs(limits[:, 1] - angles.max(0) - 2.5) <= 2.5).all()
    skeleton = takes[0].skeleton
    reference_axes = compute_palm_axes(compute_mean_hand("interface", "open")[None], skeleton)
    expected_axes = reference_axes @ build_rotation_matrices(angles)
    cosines = (compute_palm_axes(concatenate_frames(takes), skeleton) * expected_axes).sum(1)
    assert np.median(np.degrees(np.arccos(cosines.clip(max=1)))) < 5


def test_bone_lengths_are_consistent_within_subject():
    takes = catalogue("jfs", people=6)
    bone_lengths = np.linalg.norm(
        concatenate_frames(takes)[:, 10] - concatenate_frames(takes)[:, 9], axis=1
    )
    split_half_means = bone_lengths.reshape(6, 41, 5)[..., :4].reshape(6, -1, 2).mean(1)
    assert np.ptp(split_half_means.mean(1)) > 5 * np.abs(np.diff(split_half_means)).mean()


@pytest.mark.parametrize("pictures", [False, True])
def test_catalogue_is_determined_by_seed(pictures):
    first, same_seed, other_seed = (
        concatenate_frames(catalogue("interface", pictures=pictures, people=2, takes=10, seed=seed))
        for seed in (3, 3, 4)
    )
    assert (first == same_seed).all()
    assert (first != other_seed).any((1, 2)).all()


def test_pictures_are_normalized_like_photos():
    takes = catalogue("jfs", pictures=True, people=1, takes=1, ranges=PAPER_RANGES)
    for take in takes:
        normalized = kx.Take.from_picture(take.picture, take.picture > 0).picture
        assert ((normalized > 0) == (take.picture > 0)).mean() > 0.97
        assert abs(take.picture[take.picture > 0].mean() - 128) < 2
    same_poses = catalogue("jfs", people=1, takes=1, ranges=PAPER_RANGES)
    assert [take.angles for take in takes] == [take.angles for take in same_poses]


@pytest.mark.parametrize("source", ["catalogue:interface", "catalogue:interface:pictures"])
def test_recognizer_generalizes_to_unseen_simulated_subjects(source):
    test_takes = catalogue("interface", pictures=source.endswith("pictures"), people=4, seed=1)
    assert kx.Recognizer().fit(kx.read(source)).score(test_takes) > 0.9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "jsf"}, "Did you mean 'jfs'"),
        ({"name": "none.csv"}, "none.csv: It cannot be read"),
        ({"people": 0}, "people must be"),
        ({"takes": 2.5}, "takes must be"),
        ({"seed": -1}, "seed must be"),
        ({"takes": 10**9}, "at most 200,000"),
        ({"ranges": {"rol": (0, 1)}}, "Did you mean 'roll'"),
        ({"ranges": {"yaw": (20, -20)}}, "range of yaw"),
        ({"ranges": {"yaw": 20}}, "range of yaw"),
    ],
)
def test_catalogue_rejects_invalid_arguments(arguments, message):
    with pytest.raises(kx.KinelexError, match=message):
        catalogue(**{"name": "asl"} | arguments)
