import numpy as np
import pytest
from PIL import Image, ImageDraw

import kinelex as kx

ARM_JOINTS = ["shoulder_left", "elbow_left", "wrist_left"]


@pytest.mark.parametrize(
    "names",
    [
        ["shoulder_left", "elbow_left", "wrist_left", "shoulder_right"],
        ["ShoulderLeft", "ElbowLeft", "WristLeft", "ShoulderRight"],
        ["LEFT_SHOULDER", "LEFT_ELBOW", "LEFT_WRIST", "RIGHT_SHOULDER"],
        ["LShoulder", "LElbow", "LWrist", "RShoulder"],
        ["lshoulder", "l elbow", "wrist.l", "r-shoulder"],
    ],
)
def test_skeleton_infers_bones_and_symmetries_from_names(names):
    skeleton = kx.Skeleton(names)
    assert set(skeleton.bones) == {(0, 1), (1, 2), (0, 3)}
    assert skeleton.symmetries == ((0, 3),)
    assert skeleton.index("LeftWrist") == 2


def test_skeleton_recognizes_hand_joint_names_of_each_tracker():
    for names in (
        ["WRIST", "INDEX_FINGER_MCP", "INDEX_FINGER_TIP", "PINKY_MCP", "PINKY_TIP"],
        ["palm", "indexA", "indexEnd", "pinkyA", "pinkyEnd"],
    ):
        assert set(kx.Skeleton(names).bones) == {(0, 1), (1, 2), (0, 3), (3, 4)}
        assert kx.Skeleton(names).is_hand


def test_single_joint_skeleton_has_no_bones():
    assert kx.Skeleton(["cursor"]).bones == ()


def test_take_marks_zero_frames_and_infinite_joints_untracked():
    frames = np.ones((3, 3, 3))
    frames[1] = 0
    frames[2, 0, 1] = np.inf
    assert kx.Take(frames, ARM_JOINTS).tracked.sum(1).tolist() == [3, 0, 2]


def test_take_keeps_single_joint_at_origin_tracked():
    assert kx.Take(np.zeros((3, 2)), ["cursor"]).tracked.all()


def test_take_copies_frames_and_makes_them_read_only():
    frames = np.ones((2, 3, 3), np.float32)
    take = kx.Take(frames, ARM_JOINTS)
    frames[:] = 2
    assert (take.frames == 1).all()
    with pytest.raises(ValueError, match="read-only"):
        take.frames[0] = 0


def test_take_normalizes_label_and_infers_fps():
    take = kx.Take(np.ones((2, 3, 3), np.float32), ARM_JOINTS, label=" か\u3099 ", times=[1, 1.5])
    assert (take.label, take.fps) == ("が", 2)


@pytest.mark.parametrize(
    ("frames", "metadata", "message"),
    [
        (np.ones((2, 4, 3)), {}, "3 joints"),
        (np.zeros((2, 3, 3)), {}, "No joint is tracked"),
        ([["a"]], {}, "numbers"),
        (np.ones((2, 3, 3)), {"times": [1, 0]}, r"non-decreasing, but times\[1\]=0"),
        (np.ones((2, 3, 3)), {"fps": 0}, "fps"),
        (np.ones((2, 3, 3)), {"hand": "both"}, "hand"),
        (np.ones((2, 3, 3)), {"events": [("wave", 1, 5)]}, "within"),
    ],
)
def test_take_rejects_invalid_input(frames, metadata, message):
    with pytest.raises(kx.KinelexError, match=message):
        kx.Take(frames, ARM_JOINTS, **metadata)


def draw_hand(background, x_offset=0, mode="RGB", colors=((200, 120, 90), (150, 80, 60))):
    picture = Image.new(mode, (160, 120), background)
    for box, color in zip([(40, 20, 59, 59), (40, 60, 79, 99)], colors, strict=True):
        ImageDraw.Draw(picture).rectangle(np.add(box, [x_offset, 0, x_offset, 0]).tolist(), color)
    return picture


def test_from_picture_masks_crops_and_equalizes():
    picture = kx.Take.from_picture(draw_hand("black")).picture
    assert picture.shape == (100, 100)
    assert picture[10, 70] == picture[50, 10] == 0
    # Each color maps to its midrank: 1/3 for the darker two thirds, and 5/6 for the rest.
    assert picture[80, 50] == pytest.approx(255 / 3, abs=5)
    assert picture[20, 35] == pytest.approx(255 * 5 / 6, abs=5)


@pytest.fixture
def mask():
    return draw_hand(0, mode="L", colors=(255, 255))


@pytest.fixture
def cluttered_picture(mask):
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 255, (120, 160, 3), np.uint8))
    picture.paste(draw_hand("black"), mask=mask)
    return picture


def test_from_picture_gives_same_hand_for_plain_background_alpha_and_mask(cluttered_picture, mask):
    expected = kx.Take.from_picture(draw_hand("black")).picture.astype(int)
    for take in (
        kx.Take.from_picture(draw_hand("white", x_offset=50)),
        kx.Take.from_picture(draw_hand((0, 0, 0, 0), mode="RGBA")),
        kx.Take.from_picture(cluttered_picture, mask),
    ):
        assert np.abs(take.picture - expected).mean() < 8


def test_from_picture_rejects_cluttered_background_without_mask(cluttered_picture):
    with pytest.raises(kx.KinelexError, match="not plain"):
        kx.Take.from_picture(cluttered_picture)


def test_skeleton_treats_rig_shoulder_as_clavicle():
    skeleton = kx.Skeleton(["LeftShoulder", "LeftArm", "LeftForeArm", "RightShoulder", "RightArm"])
    assert skeleton.find_pair("shoulder") == (1, 4)
    assert skeleton.index("mixamorig:LeftArm") == 1


def test_cut_accepts_repeated_timestamps():
    assert kx.Take(np.ones((4, 3, 3)), ARM_JOINTS, times=[0, 1, 1, 2]).cut(1, 3).times[0] == 1


def test_find_joint_skips_rig_link_joints():
    skeleton = kx.Skeleton(["LeftShoulder", "LeftArm", "LHipJoint", "LeftUpLeg"])
    assert (skeleton.find_joint("shoulder_left"), skeleton.find_joint("hip_left")) == (1, 3)
    assert kx.Skeleton(["LHipJoint"]).find_joint("hip_left") == 0
