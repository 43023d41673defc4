"""Open-set rejection: a third of the gestures withheld, 3 takes of the rest, unseen subjects."""

import numpy as np
from sklearn.metrics import roc_auc_score

import kinelex as kx
from benchmarks import data
from benchmarks.accuracy import EASY_DATASETS, LANDMARK_DATASETS, MOTION_DATASETS, SEED_COUNT
from benchmarks.measurement import format_table

BIN_COUNT = 10


def compute_calibration_error(confidences: np.ndarray, is_correct: np.ndarray) -> float:
    """Return the expected calibration error over BIN_COUNT bins of equal width."""
    bin_indices = np.minimum(confidences * BIN_COUNT, BIN_COUNT - 1).astype(int)
    return np.abs(np.bincount(bin_indices, confidences - is_correct)).sum() / len(is_correct)


def measure_rejection(dataset_name: str) -> list[float]:
    """Return the AUROC, the acceptance rate, the rejection rate and the calibration error."""
    train, test = data.split_by_person(data.load_takes(dataset_name))
    labels = sorted({take.label for take in train})
    metrics_by_seed = []
    known_confidences = []
    known_is_correct = []
    for seed in range(SEED_COUNT):
        known_labels = set(
            np.random.default_rng(seed).permutation(labels)[round(len(labels) / 3) :]
        )
        known_takes = [take for take in train if take.label in known_labels]
        matches = kx.Recognizer().fit(data.sample_takes(known_takes, 3, seed)).recognize_all(test)
        is_known = np.array([take.label in known_labels for take in test])
        is_correct = np.array(
            [match.nearest == take.label for match, take in zip(matches, test, strict=True)]
        )
        is_accepted = np.array([match.label is not None for match in matches])
        auroc = roc_auc_score(is_known, [match.margin for match in matches])
        metrics_by_seed.append(
            [auroc, is_accepted[is_correct].mean(), 1 - is_accepted[~is_known].mean()]
        )
        known_confidences.append(np.array([match.confidence for match in matches])[is_known])
        known_is_correct.append(is_correct[is_known])
    calibration_error = compute_calibration_error(
        np.concatenate(known_confidences), np.concatenate(known_is_correct)
    )
    return [*np.mean(metrics_by_seed, 0), calibration_error]


def run() -> str:
    results = {name: measure_rejection(name) for name in MOTION_DATASETS + LANDMARK_DATASETS}
    results["**mean of those**"] = np.mean(list(results.values()), 0)
    results |= {name: measure_rejection(name) for name in (*EASY_DATASETS, "massey_asl")}
    rows = [
        [name, f"{auroc:.3f}", f"{acceptance_rate:.1%}", f"{rejection_rate:.1%}", f"{error:.3f}"]
        for name, (auroc, acceptance_rate, rejection_rate, error) in results.items()
    ]
    return format_table(
        ["set", "AUROC", "known accepted", "unknown rejected", "calibration error"], rows
    )
