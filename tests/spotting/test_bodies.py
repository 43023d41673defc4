"""Spotting on a synthetic body, in meters, with some joints out of view."""

from functools import cache

import numpy as np
import pytest

import kinelex as kx
from tests.spotting.stream_builder import collect_labels

RIGHT_JOINT_POSITIONS = frozendict(
    {
        "shoulder": (0.19, 1.45),
        "elbow": (0.22, 1.15),
        "wrist": (0.23, 0.88),
        "hip": (0.12, 0.95),
        "knee": (0.12, 0.5),
        "ankle": (0.12, 0.08),
    }
)
BODY = kx.Skeleton(
    ["nose", *(f"{side}_{name}" for side in ("left", "right") for name in RIGHT_JOINT_POSITIONS)]
)
REST_POSE = np.array(
    [
        (0, 1.62, 0.1),
        *((sign * x, y, 0) for sign in (-1, 1) for x, y in RIGHT_JOINT_POSITIONS.values()),
    ]
)
# The positions of the right elbow and wrist.
ARM_POSES = frozendict(
    {
        "down": REST_POSE[8:10],
        "out": [(0.49, 1.45, 0), (0.76, 1.45, 0)],
        "up": [(0.22, 1.75, 0), (0.22, 2.02, 0)],
        "ahead": [(0.19, 1.45, 0.3), (0.19, 1.45, 0.57)],
        "across": [(0.1, 1.25, 0.2), (-0.15, 1.35, 0.25)],
    }
)
MOTIONS = frozendict(sweep=("out", "ahead", "across"), reach=("ahead", "up", "ahead"))
LEGS = ("knee", "ankle")
LEFT_ARM = ("left_elbow", "left_wrist")


def build_body_take(arm_poses, missing_joints=(), seed=0, noise_level=0.002, **metadata):
    """Interpolate between `arm_poses`, 0.4 s apart. `missing_joints` are name suffixes."""
    keyframes = np.array([REST_POSE] * len(arm_poses))
    keyframes[:, 8:10] = [ARM_POSES[arm_pose] for arm_pose in arm_poses]
    positions = np.arange(0, len(arm_poses) - 1, 1 / 12)
    weights = [
        np.interp(positions, range(len(arm_poses)), one_hot) for one_hot in np.eye(len(arm_poses))
    ]
    frames = np.tensordot(np.transpose(weights), keyframes, 1)
    frames += np.random.default_rng(seed).normal(0, noise_level, frames.shape)
    frames[:, [name.endswith(missing_joints) for name in BODY.joints]] = np.nan
    return kx.Take(frames, BODY, fps=30, **metadata)


@cache
def fit_motion_spotter(*missing_joints_by_take):
    """Fit on one take of each motion for each item of `missing_joints_by_take`."""
    takes = [
        build_body_take(["down", *arm_poses, "down"], missing_joints, seed, label=name)
        for name, arm_poses in MOTIONS.items()
        for seed, missing_joints in enumerate(missing_joints_by_take, 1)
    ]
    return kx.Spotter(kx.Recognizer().fit(takes))


def build_motion_stream(missing_joints):
    rest = ["down"] * 4
    return build_body_take(
        [*rest, *MOTIONS["sweep"], *rest, *MOTIONS["reach"], *rest], missing_joints
    )


@pytest.mark.parametrize(
    "missing_in_training", [[()] * 3, [LEGS] * 3, [(), LEGS, (*LEGS, *LEFT_ARM)]]
)
@pytest.mark.parametrize("missing_in_stream", [(), LEGS, (*LEGS, "hip", *LEFT_ARM)])
def test_spot_tolerates_missing_stationary_joints(missing_in_training, missing_in_stream):
    take = build_motion_stream(missing_in_stream)
    scaled_take = take.replace(0.7 * take.frames + 1)
    matches = fit_motion_spotter(*missing_in_training).spot(scaled_take)
    assert collect_labels(matches) == ["sweep", "reach"]


@pytest.mark.parametrize("occluded_frames", [slice(20), slice(50, None), slice(30, 140)])
def test_spot_tolerates_intermittently_missing_leg_joints(occluded_frames):
    frames = build_motion_stream(()).frames.copy()
    frames[occluded_frames] = build_motion_stream(LEGS).frames[occluded_frames]
    spotter = fit_motion_spotter((), (), ())
    assert collect_labels(spotter.spot(kx.Take(frames, BODY, fps=30))) == ["sweep", "reach"]


def fit_pose_spotter(missing_joints=(), noise_level=0.002):
    takes = [
        build_body_take([arm_pose] * 4, missing_joints, seed, noise_level, label=arm_pose)
        for arm_pose in ("out", "up", "across")
        for seed in (1, 2, 3)
    ]
    return kx.Spotter(kx.Recognizer().fit(takes))


POSE_SEQUENCE = [arm_pose for arm_pose in ("down", "up", "out", "down", "across") for _ in range(4)]


@pytest.mark.parametrize("missing_in_training", [(), LEGS])
@pytest.mark.parametrize("missing_in_stream", [(), LEGS])
def test_spot_detects_noisy_poses_with_or_without_legs(missing_in_training, missing_in_stream):
    matches = fit_pose_spotter(missing_in_training, 0.005).spot(
        build_body_take(POSE_SEQUENCE, missing_in_stream, noise_level=0.005)
    )
    assert collect_labels(matches) == ["up", "out", "across"]


def test_spot_detects_no_pose_when_arm_is_missing():
    stream = build_body_take(["down"] * 6, ("right_elbow", "right_wrist"))
    assert fit_pose_spotter().spot(stream) == []


@pytest.mark.parametrize("missing_joints", [(), (*LEGS, "hip")])
def test_cut_repetitions_splits_noisy_static_poses(missing_joints):
    recording = build_body_take(
        (["down"] * 2 + ["up"] * 5) * 4 + ["down"], missing_joints, noise_level=0.005
    )
    assert len(kx.cut_repetitions(recording, still=True)) == 4
