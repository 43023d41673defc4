"""Kernel ridge regression on one-hot labels, interpreted as a Gaussian process.

With no intercept, the posterior mean falls to zero far from all training takes. A score is that
mean divided by the posterior standard deviation, and serves for label, confidence and rejection.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import Positive
from kinelex.runtime.classifiers.base import Classifier

_BLOCK_ROWS = 2048


@dataclass(frozen=True)
class Kernel:
    """exp(-gamma d²) if "gaussian", and exp(-gamma d) if "exponential", for a distance d."""

    family: Literal["gaussian", "exponential"]
    gamma: Positive

    def compute_values(self, squared_distances: Array) -> Array:
        distances = squared_distances if self.family == "gaussian" else np.sqrt(squared_distances)
        return np.asarray(np.exp(-self.gamma * distances))


@dataclass(frozen=True, eq=False)
class Anchors:
    """The training vectors that carry the model. Centering preserves float32's precision."""

    kernel: Kernel
    center: Array
    vectors: Array
    """`[anchor, feature]`, with `center` subtracted."""
    squared_norms: Array

    def compute_kernel_values(self, features: Array) -> Array:
        """Return `[take, anchor]`."""
        centered = features - self.center
        squared_norms = np.vecdot(centered, centered)[:, None] + self.squared_norms
        return self.kernel.compute_values(
            np.maximum(squared_norms - 2 * (centered @ self.vectors.T), 0)
        )


@dataclass(frozen=True, eq=False)
class KernelRidgeClassifier(Classifier):
    type_tag: ClassVar = "kernel_ridge"

    anchors: Anchors
    regularization: Positive
    inverse_gram: Array
    """`[anchor, anchor]`: the inverse of the regularized Gram matrix."""
    weights: Array
    """`[anchor, class]`."""
    class_counts: Array

    def compute_scores(self, features: Array) -> Array:
        parameters = (self.inverse_gram, self.weights, self.class_counts, self.regularization)
        blocks = map(self.anchors.compute_kernel_values, split_into_blocks(features))
        return np.concatenate([compute_posterior_scores(block, *parameters) for block in blocks])


def compute_posterior_scores(
    kernel_values: Array,
    inverse_gram: Array,
    weights: Array,
    class_counts: Array,
    regularization: float,
) -> Array:
    variance = np.maximum(1 - np.vecdot(kernel_values @ inverse_gram, kernel_values), 0)
    deviation = np.sqrt(variance + regularization)
    return np.where(class_counts > 0, kernel_values @ weights / deviation[:, None], -np.inf)


def split_into_blocks(rows: Array) -> Iterator[Array]:
    return (rows[start : start + _BLOCK_ROWS] for start in range(0, len(rows), _BLOCK_ROWS))
