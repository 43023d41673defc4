"""Cross-subject accuracy, compared with the peers."""

from functools import partial
from statistics import geometric_mean

import numpy as np

import kinelex as kx
from benchmarks import data, peers
from benchmarks.measurement import format_table

MOTION_DATASETS = ("machete_kinect", "msr_action3d", "utd_mhad", "utkinect", "shrec17")
EASY_DATASETS = ("machete_vive", "machete_mouse")  # excluded from the error ratio
LANDMARK_DATASETS = ("jfs_syuwada", "massey_asl_landmarks", "ankara_digits_landmarks")
SEED_COUNT = 5


def predict_auto(train: list[kx.Take], test: list[kx.Take]) -> np.ndarray:
    return kx.Recognizer().fit(train).predict(test)


def measure_accuracy(predict, takes: list[kx.Take]) -> np.ndarray:
    """Return the accuracy in percent with 1, 3 and all training takes of each gesture."""
    train, test = data.split_by_person(takes)
    samples_by_size = [
        *([data.sample_takes(train, size, seed) for seed in range(SEED_COUNT)] for size in (1, 3)),
        [train],
    ]
    true_labels = peers.get_labels(test)
    return np.array(
        [
            100 * np.mean([predict(sample, test) == true_labels for sample in samples])
            for samples in samples_by_size
        ]
    )


def compute_error_ratio(results: dict[str, np.ndarray], peer_count: int) -> float:
    """Return the error of the last method over that of the best of the first `peer_count`.

    Each result has shape (method_count, 3). One point is added to each error, to avoid zeros.
    """
    ratios = [
        (101 - accuracies[-1]) / (101 - accuracies[:peer_count].max(0))
        for name, accuracies in results.items()
        if name not in EASY_DATASETS
    ]
    return geometric_mean(np.ravel(ratios))


def compare_methods(dataset_names: tuple[str, ...], methods: dict, axis_count: int) -> str:
    results = {}
    for name in dataset_names:
        takes = data.load_takes(name, axis_count=axis_count)
        results[name] = np.array([measure_accuracy(predict, takes) for predict in methods.values()])
    rows = [
        [name, *(" / ".join(f"{percent:.1f}" for percent in row) for row in accuracies)]
        for name, accuracies in results.items()
    ]
    min_lead = min(
        (accuracies[-1] - accuracies[:2].max(0)).min() for accuracies in results.values()
    )
    text = f"Error ratio against the first two columns: **{compute_error_ratio(results, 2):.3f}**. "
    text += f"The smallest lead of `auto` over them is {min_lead:+.1f} points."
    if len(methods) > 3:
        ratio = compute_error_ratio(results, 3)
        text += f" With the third column as a peer too, the ratio is {ratio:.3f}."
    return format_table(["set", *methods], rows) + text + "\n\n"


def score_official_split(label_key: str) -> float:
    takes = data.load_takes("shrec17", label_key)
    split = data.load_arrays("shrec17")["split"]
    train = [takes[index] for index in np.flatnonzero(split == "train")]
    test = [takes[index] for index in np.flatnonzero(split == "test")]
    return kx.Recognizer().fit(train).score(test)


def run() -> str:
    motion_methods = {
        "nearest neighbour, DTW": peers.predict_nearest_dtw,
        "MiniRocket": peers.predict_minirocket,
        "DTW from the mean point": partial(
            peers.predict_nearest_dtw, extract_series=peers.compute_centered_positions
        ),
        "`auto`": predict_auto,
    }
    shape_methods = {
        "nearest neighbour": peers.predict_nearest_neighbor,
        "MLP (64, 32)": peers.predict_mlp,
        "`auto`": predict_auto,
    }
    return (
        compare_methods(MOTION_DATASETS + EASY_DATASETS, motion_methods, 3)
        + f"SHREC'17, official split: **{score_official_split('labels'):.1%}** on 14 classes and "
        f"**{score_official_split('labels28'):.1%}** on 28.\n\n"
        + compare_methods(LANDMARK_DATASETS, shape_methods, 2)
    )
