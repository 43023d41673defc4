"""The formulas of Shimada et al."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import kinelex as kx
from kinelex.analysis.separability import compute_friendliness
from kinelex.methods import pca
from kinelex.methods.base import CrossValidator
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.simulate import catalogue
from kinelex.training.dataset import Dataset
from kinelex.training.model import create_method


def test_ranking_matches_worked_example():
    readings = {"a": [0, 2], "b": [10, 14], "c": [3.5, 30.5]}
    takes = [
        kx.Take.from_signals([[value]], label=label)
        for label, values in readings.items()
        for value in values
    ]
    analysis = kx.analyze(takes, "pca", protocol="paper")
    # Spreads are 2, 4 and 27, and the means lie at 1, 12 and 17.
    conflict_ab = 6 / 11
    conflict_ac = 29 / 16
    conflict_bc = 31 / 5
    expected = [
        [0, conflict_ab, conflict_ac],
        [conflict_ab, 0, conflict_bc],
        [conflict_ac, conflict_bc, 0],
    ]
    np.testing.assert_allclose(analysis.conflicts, expected, 1e-6)
    ranking = analysis.ranking
    assert ranking.index.tolist() == ["a", "b", "c"]
    assert ranking["accuracy"].tolist() == [0.5, 1, 0]
    assert ranking["friendliness"].tolist() == pytest.approx(
        [1 / (conflict_ab + conflict_ac), 2 / (conflict_ab + conflict_bc), 0]
    )


def test_picture_ranking_matches_reference(pictures):
    pixels = np.array([take.picture.ravel() for take in pictures], float)
    labels = np.array([take.label for take in pictures])
    analysis = kx.analyze(pictures, "pca", protocol="paper")
    class_pixels = {name: pixels[labels == name] for name in analysis.gestures}
    means = {name: rows.mean(0) for name, rows in class_pixels.items()}
    spreads = {
        name: np.mean([np.linalg.norm(first - second) for first, second in combinations(rows, 2)])
        for name, rows in class_pixels.items()
    }
    points = PCA(min(100, len(pixels)), svd_solver="full").fit_transform(pixels)
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.diag([np.inf] * len(points))
    is_correct = labels[distances.argmin(1)] == labels
    for name, row in analysis.ranking.iterrows():
        conflicts = [
            (spreads[name] + spreads[other]) / np.linalg.norm(means[name] - means[other])
            for other in means
            if other != name
        ]
        assert row["spread"] == pytest.approx(spreads[name], 1e-4)
        assert row["class_score"] == pytest.approx(np.mean(conflicts), 1e-4)
        assert row["accuracy"] == pytest.approx(is_correct[labels == name].mean())
    assert analysis.ranking["friendliness"].is_monotonic_decreasing


def test_friendliness_reproduces_ranks_of_paper_case_3(shared):
    case = pd.read_csv(shared / "papers" / "shimada2012_tables.csv").query("case == 3")
    friendliness = compute_friendliness(case["accuracy"].to_numpy(), case["class_score"].to_numpy())
    paper_ranks = case["rank"].iloc[np.argsort(-friendliness, kind="stable")]
    assert paper_ranks.head(15).tolist() == list(range(1, 16))


def test_pca_cross_validation_matches_refitting():
    dataset = Dataset.from_takes(catalogue("interface", pictures=True, people=3, takes=15))
    method = create_method(dataset, "pca")
    folds = dataset.person_indices
    labeled_features = LabeledFeatures(
        method.extractor.extract_features(dataset.takes), dataset.labels, len(dataset.gestures)
    )
    assert len(folds) in pca.REDUCIBLE_TAKE_COUNTS
    fast_validator = method.trainer.create_cross_validator(labeled_features)
    reference_validator = CrossValidator(method.trainer, labeled_features)
    np.testing.assert_allclose(
        fast_validator.score_folds(folds), reference_validator.score_folds(folds), atol=0.01
    )
    rows = np.flatnonzero(folds > 0)
    expected = CrossValidator(method.trainer, labeled_features.select_rows(rows)).score_folds(
        folds[rows]
    )
    np.testing.assert_allclose(
        fast_validator.select_rows(rows).score_folds(folds[rows]), expected, atol=0.01
    )
