import numpy as np
import pytest

from kinelex.vision.association import TRACK_TIMEOUT_SECONDS, Detection, TrackAssociator

LEFT = -0.9
RIGHT = 0.9


def build_hand(name, x, y=0.5, handedness=RIGHT, size=0.15, is_resting=False):
    """`name` replaces the joint array, to identify the detection in the results."""
    return Detection(name, np.array([x, y]), size, handedness, is_resting)


def associate_hands(sides, detection_sequence, fps=30):
    associator = TrackAssociator(sides)
    return [
        tuple(
            track and track.detection.frame
            for track in associator.update_tracks(detections, index / fps)
        )
        for index, detections in enumerate(detection_sequence)
    ]


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_associator_keeps_identity_of_crossing_hands_in_any_order(fps):
    rng = np.random.default_rng(0)
    detection_sequence = [
        [build_hand("l", 1 - x, handedness=LEFT), build_hand("r", x)][:: rng.choice([1, -1])]
        for x in np.linspace(0.2, 0.8, fps // 2)
    ]
    assert set(associate_hands(["left", "right"], detection_sequence, fps)) == {("l", "r")}


def test_associator_ignores_brief_handedness_errors():
    correct = [build_hand("l", 0.8, handedness=LEFT), build_hand("r", 0.3)]
    swapped = [build_hand("l", 0.8), build_hand("r", 0.3, handedness=LEFT)]
    assert set(associate_hands(["left", "right"], [correct] * 5 + [swapped] * 3)) == {("l", "r")}


def test_associator_corrects_wrong_initial_side():
    detection_sequence = [[build_hand("r", 0.3, handedness=-0.2)], [build_hand("r", 0.3)]]
    assert associate_hands(["left", "right"], detection_sequence) == [("r", None), (None, "r")]


def test_associator_recovers_tracks_after_missed_detections():
    left = build_hand("l", 0.8, handedness=LEFT)
    right = build_hand("r", 0.3)
    detection_sequence = [[left, right], [right], [], [right, left]]
    expected = [("l", "r"), (None, "r"), (None, None), ("l", "r")]
    assert associate_hands(["left", "right"], detection_sequence) == expected


@pytest.mark.parametrize(
    "bystander", [build_hand("s", 1.2), build_hand("s", 1.2, handedness=LEFT, size=0.05)]
)
def test_associator_rejects_bystander_as_second_hand(bystander):
    detection_sequence = [[build_hand("r", 0.3)], [bystander, build_hand("r", 0.3)]]
    assert associate_hands(["left", "right"], detection_sequence)[-1] == (None, "r")


def test_associator_selects_largest_hand_and_ignores_later_ones():
    performer = build_hand("performer", 0.3)
    far = build_hand("far", 1, size=0.1)
    near = build_hand("near", 1.4, 0.1, size=0.3)
    assert set(
        associate_hands([None], [[far, performer], [near, performer], [performer, near]])
    ) == {("performer",)}


def test_associator_switches_track_only_after_timeout():
    performer = build_hand("performer", 0.3)
    other = build_hand("other", 0.7)
    selected_names = associate_hands([None], [[performer], [performer, other]] + [[other]] * 30)
    assert set(selected_names[2 : int(TRACK_TIMEOUT_SECONDS * 30)]) == {(None,)}
    assert selected_names[-1] == ("other",)


def test_associator_keeps_one_track_during_fast_swipe():
    detection_sequence = [[build_hand("r", x)] for x in np.arange(0, 1.5, 0.3)]
    assert set(associate_hands([None], detection_sequence, fps=15)) == {("r",)}


def test_associator_replaces_resting_hand_only_with_raised_hand():
    resting = build_hand("resting", 0.8, 0.9, LEFT, is_resting=True)
    detection_sequence = [
        [resting],
        [resting, build_hand("r", 0.3, 0.85)],
        [resting, build_hand("r", 0.3, 0.7)],
    ]
    assert associate_hands([None], detection_sequence) == [("resting",), ("resting",), ("r",)]
