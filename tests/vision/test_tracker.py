import numpy as np
import pytest

from kinelex import KinelexError
from kinelex.vision import TRACKS, Tracker, parse_tracker_origin

pytestmark = pytest.mark.usefixtures("tracker_models")

BLANK_IMAGE = np.zeros((90, 120, 3), np.uint8)


def track_images(images, *args, **kwargs):
    with Tracker(*args, **kwargs) as tracker:
        return [tracker.track(rgb, index / 30) for index, rgb in enumerate(images)]


@pytest.mark.parametrize("track", TRACKS)
def test_track_returns_nan_for_blank_image(track):
    with Tracker(track) as tracker:
        frame, hand = tracker.track(BLANK_IMAGE, 0)
    assert frame.shape == (len(tracker.skeleton), 3) and frame.dtype == np.float32
    assert np.isnan(frame).all() and hand is None
    assert tracker.skeleton.is_hand == (track != "body")
    assert len(tracker.skeleton.parts) == len(tracker.skeleton)
    assert parse_tracker_origin(tracker.origin) == track


@pytest.mark.parametrize("origin", [None, "simulated", "other-1/hand", "mediapipe-0.10.33/face"])
def test_parse_tracker_origin_returns_none_for_other_origins(origin):
    assert parse_tracker_origin(origin) is None


def test_track_reports_true_side_and_corrects_mirroring(palm_image):
    [original] = track_images([palm_image])
    [flipped] = track_images([palm_image[:, ::-1]])
    [corrected] = track_images([palm_image[:, ::-1]], mirrored=True)
    assert (original.hand, flipped.hand, corrected.hand) == ("right", "left", "right")
    np.testing.assert_array_equal(corrected.frame, original.frame)


def test_track_coordinates_are_independent_of_image_width(palm_image):
    [wide] = track_images([palm_image])
    [square] = track_images([palm_image[:, 120:480]])
    np.testing.assert_allclose(square.frame + np.array([120 / 360, 0, 0]), wide.frame, atol=0.04)


def test_track_matches_published_landmarks_in_cropped_photos(shared, cropped_photos):
    reference = np.load(shared / "data/shapes/massey_asl_landmarks.npz")
    expected = dict(zip(reference["file"], reference["frames"] / 400, strict=True))
    with Tracker(is_video=False) as tracker:
        assert tracker.skeleton.joints == tuple(reference["joint_names"])
        for name in cropped_photos.keys() & expected.keys():
            frame, hand = tracker.track(cropped_photos[name])
            assert hand == "right"
            # The reference is from another MediaPipe version, and z is the noisiest axis.
            assert (np.abs(frame - expected[name]).mean(0) < [0.04, 0.04, 0.1]).all()


def test_track_keeps_first_of_two_hands(palm_image):
    hand = palm_image[:, 120:480]
    blank = np.zeros((360, 360, 3), np.uint8)
    image_pairs = (
        [(blank, hand)] * 2 + [(hand, hand)] * 3 + [(hand, blank)] * 3 + [(hand, hand)] * 2
    )
    wrist_x = np.array([frame[0, 0] for frame, _ in track_images(map(np.hstack, image_pairs))])
    assert (wrist_x[:5] > 1).all() and np.isnan(wrist_x[5:8]).all() and wrist_x[-1] > 1


def test_track_assigns_two_hands_to_their_sides(palm_image):
    right_image = palm_image[:, 120:480]
    with Tracker("hands") as tracker:
        frame, hand = tracker.track(np.hstack([right_image, right_image[:, ::-1]]), 0)
    x_by_joint = dict(zip(tracker.skeleton.joints, frame[:, 0], strict=True))
    assert x_by_joint["right_wrist"] < 1 < x_by_joint["left_wrist"] and hand is None


def test_track_body_reports_true_sides_and_omits_hidden_legs(read_clip):
    with Tracker("body") as tracker:
        frame, _ = tracker.track(read_clip("asl/yes.mkv")[30], 0)  # the right hand is raised
    points = dict(zip(tracker.skeleton.joints, frame, strict=True))
    assert points["right_shoulder"][0] < points["nose"][0] < points["left_shoulder"][0]
    assert points["right_wrist"][1] < points["right_elbow"][1] < points["left_wrist"][1]
    assert np.isnan([points["left_knee"], points["right_ankle"]]).all()


def test_track_accepts_repeated_decreasing_and_huge_times(palm_image):
    with Tracker() as tracker:
        assert {tracker.track(palm_image, time).hand for time in (5, 5, -1, 1.8e18)} == {"right"}


def test_tracker_rejects_invalid_arguments_and_use_after_close(tmp_path):
    with pytest.raises(KinelexError, match="Did you mean 'hands'"):
        Tracker("handss")
    (tmp_path / "bad.task").write_bytes(b"not a model")
    with pytest.raises(KinelexError, match="not a model for this tracker"):
        Tracker(model_path=tmp_path / "bad.task")
    with Tracker() as tracker:
        for image in (BLANK_IMAGE[..., 0], BLANK_IMAGE / 255, BLANK_IMAGE[:0]):
            with pytest.raises(KinelexError, match=r"uint8 array of shape \(height, width, 3\)"):
                tracker.track(image, 0)
        with pytest.raises(KinelexError, match="number of seconds"):
            tracker.track(BLANK_IMAGE, np.nan)
    with pytest.raises(KinelexError, match="closed"):
        tracker.track(BLANK_IMAGE, 0)
