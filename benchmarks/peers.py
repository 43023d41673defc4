"""Baseline classifiers from other libraries, each as `predict_*(train, test) -> labels`."""

import warnings
from functools import cache

import numpy as np
lazy from aeon.classification.convolution_based import MiniRocketClassifier
lazy from sklearn.neighbors import KNeighborsClassifier
lazy from sklearn.neural_network import MLPClassifier

import kinelex as kx
from kinelex.features.coordinates import compute_motion_coordinates
from kinelex.preprocessing.imputation import fill_missing_joints
from kinelex.preprocessing.resampling import resample_frames


def get_labels(takes: list[kx.Take]) -> np.ndarray:
    return np.array([take.label for take in takes])


@cache
def compute_positions(take: kx.Take) -> np.ndarray:
    """Return normalized positions, shape (32, channel_count). A body's origin is its shoulders."""
    if take.skeleton.find_pair("shoulder"):
        return compute_motion_coordinates(take).reshape(32, -1).astype(float)
    return compute_centered_positions(take)


@cache
def compute_centered_positions(take: kx.Take) -> np.ndarray:
    """Return positions relative to the mean of the take, which preserves whole-body translation."""
    frames = resample_frames(
        *fill_missing_joints(take.frames, take.times, take.skeleton), 32
    ).astype(float)
    frames -= frames.mean((0, 1))
    return frames.reshape(32, -1) / frames.std()


def predict_nearest_dtw(
    train: list[kx.Take], test: list[kx.Take], extract_series=compute_positions
) -> np.ndarray:
    """1-NN with `kx.dtw`, which computes the same distances as dtaidistance in less time."""
    distances = kx.dtw(*([extract_series(take) for take in takes] for takes in (test, train)))
    return get_labels(train)[distances.argmin(1)]


def fit_minirocket(train: list[kx.Take]):
    with warnings.catch_warnings(action="ignore"):
        return MiniRocketClassifier(random_state=0).fit(
            stack_channels_first(train), get_labels(train)
        )


def predict_minirocket(train: list[kx.Take], test: list[kx.Take]) -> np.ndarray:
    return fit_minirocket(train).predict(stack_channels_first(test))


def stack_channels_first(takes: list[kx.Take]) -> np.ndarray:
    series = np.array([compute_positions(take).T for take in takes])
    # aeon rejects a constant channel, such as that of the joint at the origin.
    return series + np.random.default_rng(0).normal(0, 1e-4, series.shape)


def normalize_landmarks(takes: list[kx.Take]) -> np.ndarray:
    """Return wrist-relative landmarks with max-abs scaling, as is common with MediaPipe."""
    points = np.array([(take.frames[0] - take.frames[0, 0]).ravel() for take in takes])
    return points / np.abs(points).max(1, keepdims=True)


def predict_nearest_neighbor(train: list[kx.Take], test: list[kx.Take]) -> np.ndarray:
    return _fit_and_predict(KNeighborsClassifier(1), train, test)


def predict_mlp(train: list[kx.Take], test: list[kx.Take]) -> np.ndarray:
    return _fit_and_predict(MLPClassifier((64, 32), max_iter=1000, random_state=0), train, test)


def _fit_and_predict(classifier, train: list[kx.Take], test: list[kx.Take]) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        classifier.fit(normalize_landmarks(train), get_labels(train))
        return classifier.predict(normalize_landmarks(test))
