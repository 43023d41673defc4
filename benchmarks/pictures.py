"""The shape paper's analysis of 20,000 simulated pictures, compared with scikit-learn."""

import numpy as np
lazy from sklearn.decomposition import PCA
lazy from sklearn.metrics import pairwise_distances
lazy from sklearn.neighbors import NearestNeighbors

import kinelex as kx
from benchmarks.measurement import format_table, get_peak_gigabytes, measure_min_seconds
from kinelex.features.wrist_angles import PAPER_RANGES
from kinelex.simulate import catalogue


def analyze_with_kinelex(takes: list[kx.Take]) -> tuple[float, float]:
    analysis = kx.analyze(takes, "pca", protocol="paper")
    return analysis.accuracy, analysis.ranking["class_score"].mean()


def analyze_with_sklearn(takes: list[kx.Take]) -> tuple[float, float]:
    pixels = np.array([take.picture.ravel() for take in takes], np.float32)
    gestures, labels = np.unique([take.label for take in takes], return_inverse=True)
    spreads = []
    centroids = []
    for class_pixels in (pixels[labels == label] for label in range(len(gestures))):
        pair_count = len(class_pixels) * (len(class_pixels) - 1)
        spreads.append(pairwise_distances(class_pixels).sum() / pair_count)
        centroids.append(class_pixels.mean(0))
    centroid_distances = pairwise_distances(centroids) + np.diag([np.inf] * len(gestures))
    conflicts = np.add.outer(spreads, spreads) / centroid_distances
    class_scores = conflicts.sum(1) / (len(gestures) - 1)
    projections = PCA(100, random_state=0).fit_transform(pixels)
    neighbors = NearestNeighbors(n_neighbors=1).fit(projections)
    neighbor_indices = neighbors.kneighbors(return_distance=False)[:, 0]
    return (labels[neighbor_indices] == labels).mean(), class_scores.mean()


def run() -> str:
    takes = catalogue("jfs", pictures=True, people=4, takes=122, ranges=PAPER_RANGES)
    # kinelex runs first, as peak memory is a maximum over the lifetime of the process.
    results = [
        (*analyze(takes), get_peak_gigabytes())
        for analyze in (analyze_with_kinelex, analyze_with_sklearn)
    ]
    durations = measure_min_seconds(
        lambda: analyze_with_kinelex(takes), lambda: analyze_with_sklearn(takes), round_count=3
    )
    rows = [
        [name, f"{seconds:.2f} s", f"{gigabytes:.2f} GB", f"{accuracy:.2%}", f"{class_score:.3f}"]
        for name, seconds, (accuracy, class_score, gigabytes) in zip(
            ("kinelex", "scikit-learn"), durations, results, strict=True
        )
    ]
    table = format_table(
        [f"{len(takes):,} pictures", "time", "peak memory", "accuracy", "class score"], rows
    )
    return f"{table}kinelex is {durations[1] / durations[0]:.1f}× as quick."
