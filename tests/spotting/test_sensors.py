"""Spotting on synthetic glove, accelerometer and cursor signals."""

import numpy as np
import pytest

import kinelex as kx
from tests.spotting.stream_builder import collect_labels

FLEXIONS = frozendict(fist=(1, 1, 1, 1, 1), open=(0, 0, 0, 0, 0), point=(1, 0, 1, 1, 1))
REST_FLEXION = (0.4, 0.5, 0.5, 0.4, 0.5)


def build_signal_take(values, noise_level, seed, **metadata):
    values = values + np.random.default_rng(seed).normal(0, noise_level, values.shape)
    return kx.Take.from_signals(values, fps=50, **metadata)


@pytest.mark.parametrize("sensor_offset", [0, 300])
@pytest.mark.parametrize("is_declared_static", [False, True])
def test_spot_detects_glove_poses(sensor_offset, is_declared_static):
    def build_glove_take(flexions, seed, **metadata):
        return build_signal_take(
            sensor_offset + 500 * np.repeat(flexions, 60, 0), 4, seed, **metadata
        )

    takes = [
        build_glove_take([flexion], seed, label=name)
        for name, flexion in FLEXIONS.items()
        for seed in (1, 2, 3)
    ]
    still = dict.fromkeys(FLEXIONS, True) if is_declared_static else None
    spotter = kx.Spotter(kx.Recognizer(still=still).fit(takes))
    flexion_sequence = [flexion for name in FLEXIONS for flexion in (REST_FLEXION, FLEXIONS[name])]
    assert collect_labels(spotter.spot(build_glove_take(flexion_sequence, 0))) == list(FLEXIONS)


@pytest.mark.parametrize("has_missing_channel", [False, True])
def test_spot_detects_accelerometer_motions(has_missing_channel):
    def build_burst(axis, cycle_count, frame_count):
        times = np.linspace(0, 1, frame_count)
        wave = 8 * np.sin(2 * np.pi * cycle_count * times) * np.sin(np.pi * times)
        return np.pad(np.outer(wave, np.eye(4)[axis]), ((10, 10), (0, 0)))

    motions = {"shake": (0, 3), "lift": (2, 1), "jab": (1, 1)}
    gravity = np.array([0, 0, 9.8, 20])
    training_offsets = gravity * (1, 1, 1, np.nan if has_missing_channel else 1)
    takes = [
        build_signal_take(
            training_offsets + build_burst(*motion, frame_count), 0.1, frame_count, label=name
        )
        for name, motion in motions.items()
        for frame_count in (40, 45, 52)
    ]
    stream_signals = [
        segment
        for motion in motions.values()
        for segment in (build_burst(*motion, 48), np.zeros((60, 4)))
    ]
    spotter = kx.Spotter(kx.Recognizer().fit(takes))
    matches = spotter.spot(build_signal_take(gravity + np.concatenate(stream_signals), 0.1, 0))
    assert collect_labels(matches) == list(motions)


def test_spot_detects_motions_of_large_loaded_model(tmp_path):
    waypoints = np.random.default_rng(0).normal(0, 1, (250, 3, 6))

    def build_motion(class_index, frame_count):
        keyframes = np.pad(waypoints[class_index], ((1, 1), (0, 0)))
        return np.transpose(
            [
                np.interp(np.linspace(0, 4, frame_count), range(5), channel)
                for channel in keyframes.T
            ]
        )

    takes = [
        build_signal_take(
            build_motion(class_index, frame_count), 0.01, frame_count, label=str(class_index)
        )
        for class_index in range(250)
        for frame_count in (40, 50)
    ]
    kx.Recognizer().fit(takes).save(tmp_path / "large.kxm")
    spotter = kx.Spotter(kx.Recognizer.load(tmp_path / "large.kxm"))
    stream_signals = np.concatenate(
        [np.pad(build_motion(class_index, 45), ((40, 40), (0, 0))) for class_index in (3, 120, 249)]
    )
    matches = spotter.spot(build_signal_take(stream_signals, 0.01, 0))
    assert collect_labels(matches) == ["3", "120", "249"]


def test_cursor_rejection_reason_names_no_joints():
    phases = np.linspace(0, 2 * np.pi, 40)
    circle = kx.Take(np.c_[np.cos(phases), np.sin(phases)], ["cursor"], label="circle")
    spotter = kx.Spotter(kx.Recognizer().fit([circle]))
    for x in np.r_[np.zeros(30), np.linspace(0, 4, 30), np.full(30, 4)]:
        assert not spotter.push([x, 0])
    assert spotter.rejected.reason == "Too far from circle."
