"""Training, and each model of a released format, give the results that release 0.1.0 gave."""

import json
from pathlib import Path

import numpy as np
import pytest

import kinelex as kx
from kinelex.data import Layout
from kinelex.data.skeleton_presets import HAND_JOINTS, KINECT_V1
from kinelex.methods.auto import create_auto_method
from kinelex.methods.base import MethodContext
from kinelex.runtime.model import MethodParameters
from tests.compatibility.cases import CASES, compute_results, train_recognizer

DIRECTORY = Path(__file__).parent
EXACT_KEYS = ("predictions", "labels", "event_labels")


def assert_pinned_results(recognizer, name, tolerance):
    expected = json.loads((DIRECTORY / "expected" / f"{name}.json").read_text())
    results = compute_results(recognizer, CASES[name])
    assert results.keys() == expected.keys()
    for key, values in results.items():
        if key in EXACT_KEYS:
            assert values == expected[key], key
        else:
            np.testing.assert_allclose(values, expected[key], tolerance, tolerance, err_msg=key)


@pytest.mark.parametrize("name", CASES)
def test_format_1_model_gives_pinned_results(name):
    assert_pinned_results(
        kx.Recognizer.load(DIRECTORY / f"models/version_1_{name}.kxm"), name, 1e-3
    )


@pytest.mark.parametrize("name", CASES)
def test_training_gives_pinned_results(name):
    # Training rounds to float16, which amplifies the differences between BLAS kernels.
    assert_pinned_results(train_recognizer(CASES[name]), name, 1e-2)


@pytest.mark.parametrize("name", ["cursor", "hand"])
def test_format_2_model_gives_pinned_results(name):
    assert_pinned_results(
        kx.Recognizer.load(DIRECTORY / f"models/version_2_{name}.kxm"), name, 1e-3
    )


def test_format_1_stroke_model_gives_pinned_margins():
    recognizer = kx.Recognizer.load(DIRECTORY / "models/version_1_strokes.kxm")
    steps = np.arange(10.0)
    match = recognizer.recognize(kx.Take(np.c_[-steps, 0.15 * steps**2], ["cursor"]))
    assert (match.label, match.margin) == ("-1", pytest.approx(2.7867, rel=1e-3))
    frames = np.pad(np.c_[steps, 0.1 * steps**2], ((30, 30), (0, 0)), "edge")
    [match] = kx.Spotter(recognizer).spot(kx.Take(frames, ["cursor"]))
    assert (match.label, match.margin) == ("1", pytest.approx(10.8397, rel=1e-3))


def build_waving_take(joints, frame_count):
    indices = np.arange(3 * len(joints)).reshape(-1, 3)
    times = np.arange(frame_count)[:, None, None]
    return kx.Take(np.sin(indices**2) + np.sin(times / 5 + indices), joints)


@pytest.mark.parametrize(
    ("take", "is_static", "expected_projection"),
    [
        (build_waving_take(KINECT_V1, 30), False, -0.4327),
        (build_waving_take(HAND_JOINTS, 30), False, 0.3068),
        (build_waving_take(HAND_JOINTS, 1), True, -0.5920),
        (kx.Take.from_signals(np.sin(np.arange(90).reshape(30, 3) / 4)), False, -1.3752),
        (
            kx.Take.from_finished_picture(np.tri(100, dtype="u1") * np.arange(100, dtype="u1")),
            True,
            -0.0802,
        ),
    ],
)
def test_auto_features_of_full_skeletons_are_pinned(take, is_static, expected_projection):
    layout = Layout.from_take(take)
    joint_indices = layout.skeleton.resolve_joints(None)
    context = MethodContext(MethodParameters(), layout, joint_indices, (is_static,), False, 1.0)
    [features] = create_auto_method(context).extractor.extract_features([take])
    projection = features @ np.cos(np.arange(len(features)) ** 2)
    assert projection == pytest.approx(expected_projection, abs=1e-3)
