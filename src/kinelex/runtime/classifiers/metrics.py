"""How a nearest-neighbor classifier compares takes: after PCA, by hash bits, or by DTW."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kinelex.arrays import Array
from kinelex.runtime.classifiers.projection import PcaProjection
lazy from kinelex.distances.dtw import dtw, joint_weighted_dtw, nearest_dtw


class Metric(ABC):
    def encode_features(self, features: Array) -> Array:
        """Return `features` in the form in which they are compared."""
        return features

    @abstractmethod
    def compute_costs(self, references: Array, labels: Array, queries: Array) -> Array:
        """Return `[reference, query]` for encoded rows. `labels` are the references' classes."""


@dataclass(frozen=True, eq=False)
class PcaMetric(Metric):
    """The squared Euclidean distance after PCA, as in Shimada et al. (2012)."""

    type_tag: ClassVar = "pca"

    projection: PcaProjection

    def encode_features(self, features: Array) -> Array:
        """Append the squared norm and a 1, so that one matrix product gives distances."""
        points = self.projection.project_features(features)
        return np.column_stack([points, (points**2).sum(1), np.ones(len(points), np.float32)])

    def compute_costs(self, references: Array, labels: Array, queries: Array) -> Array:
        factors = np.column_stack([-2 * queries[:, :-2], queries[:, -1], queries[:, -2]])
        return np.asarray(references @ factors.T)


@dataclass(frozen=True, eq=False)
class LshMetric(Metric):
    """One plus the Hamming distance between random-hyperplane hashes (Charikar, 2002)."""

    type_tag: ClassVar = "lsh"

    projection: PcaProjection
    hyperplanes: Array
    """`[component, bit]`."""

    def encode_features(self, features: Array) -> Array:
        bits = self.projection.project_features(features) @ self.hyperplanes > 0
        return np.packbits(bits, axis=1).view(np.uint64)

    def compute_costs(self, references: Array, labels: Array, queries: Array) -> Array:
        costs = np.ones((len(references), len(queries)), np.float32)
        for reference_words, query_words in zip(references.T, queries.T, strict=True):
            costs += np.bitwise_count(reference_words[:, None] ^ query_words)
        return costs


@dataclass(frozen=True, eq=False)
class BetaSearch:
    """How Celebi et al.'s weights were chosen. Inference does not read it."""

    clamp: tuple[float, ...]
    """T1, T2, D_a and D_b."""
    beta: float
    candidate_betas: Array
    discriminant_ratios: Array
    """R = D_B / D_W for each candidate."""


@dataclass(frozen=True, eq=False)
class DtwMetric(Metric):
    """Dynamic time warping between `[frame, joint, axis]` series."""

    type_tag: ClassVar = "dtw"

    joint_weights: Array | None = None
    """`[class, joint]`. Without weights, two frames cost their squared distance."""
    beta_search: BetaSearch | None = None

    def compute_costs(self, references: Array, labels: Array, queries: Array) -> Array:
        if self.joint_weights is None:
            return dtw(_flatten_joints(queries), _flatten_joints(references)).T
        return joint_weighted_dtw(queries, references, self.joint_weights[labels]).T

    def find_nearest(self, references: Array, labels: Array, queries: Array) -> Array:
        """Return the index of each query's nearest reference, with early abandoning."""
        if self.joint_weights is None:
            return nearest_dtw(_flatten_joints(queries), _flatten_joints(references))[0]
        return nearest_dtw(queries, references, self.joint_weights[labels])[0]


def _flatten_joints(series: Array) -> Array:
    return series.reshape(*series.shape[:2], -1)
