"""`auto` on a simulated data set of the size of a public sign-language dataset."""

import tempfile
from pathlib import Path

import numpy as np

import kinelex as kx
from benchmarks.measurement import format_table, get_peak_gigabytes, measure_seconds
from kinelex.simulate import catalogue

GESTURE_COUNT = 250
PERSON_COUNT = 20
FRAME_COUNT = 24


def simulate_signs(take_count: int) -> list[kx.Take]:
    """Each gesture moves a hand along a trajectory while interpolating between two poses."""
    rng = np.random.default_rng(0)
    hands = catalogue("asl", people=PERSON_COUNT, takes=1)
    poses = np.array([take.frames[0] / np.ptp(take.frames[0], axis=0).max() for take in hands])
    poses = poses.reshape(PERSON_COUNT, -1, 21, 3)
    pose_indices = rng.integers(poses.shape[1], size=(GESTURE_COUNT, 2))
    gesture_coefficients = rng.normal(size=(GESTURE_COUNT, 3, 3))
    person_offsets = rng.normal(0, 0.4, (PERSON_COUNT, GESTURE_COUNT, 3, 3))
    phase = np.linspace(0, 1, FRAME_COUNT)[:, None]
    sine_basis = np.sin(np.pi * phase * [0.5, 1, 2])
    takes = []
    for index in range(take_count):
        gesture = index % GESTURE_COUNT
        person = index // GESTURE_COUNT % PERSON_COUNT
        start_pose, end_pose = poses[person, pose_indices[gesture]]
        coefficients = gesture_coefficients[gesture] + person_offsets[person, gesture]
        trajectory = sine_basis @ (coefficients + rng.normal(0, 0.2, (3, 3)))
        frames = start_pose + phase[..., None] * (end_pose - start_pose) + trajectory[:, None]
        takes.append(
            kx.Take(frames, hands[0].skeleton, label=gesture, person=person, origin="simulated")
        )
    return takes


def measure_size(take_count: int) -> list[str]:
    takes = simulate_signs(take_count)
    results = {}

    def run_analysis() -> None:
        analysis = kx.analyze(takes)
        # These are computed on first access.
        results.update(
            accuracy=analysis.accuracy, ranking=analysis.ranking, suspects=analysis.suspects
        )

    analysis_seconds = measure_seconds(run_analysis)
    with tempfile.TemporaryDirectory() as directory:
        model_path = Path(directory, "model.kxm")
        training_seconds = measure_seconds(lambda: kx.Recognizer().fit(takes).save(model_path))
    return [
        f"{take_count:,}",
        f"{analysis_seconds:.0f} s",
        f"{training_seconds:.0f} s",
        f"{get_peak_gigabytes():.1f} GB",
        f"{results['accuracy']:.1%}",
    ]


def run() -> str:
    columns = ["simulated takes of 250 gestures", "analyse", "train", "peak memory", "accuracy"]
    return format_table(columns, map(measure_size, (10_000, 100_000)))
