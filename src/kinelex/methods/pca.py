"""Principal component analysis of long vectors, and cross-validation that is invariant to it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm, subsample_evenly
from kinelex.methods.base import CrossValidator
from kinelex.runtime.classifiers.projection import PcaProjection

MAX_COMPONENTS = 100
_MAX_SAMPLE_ROWS = 2500  # they determine the components as well as all rows would
_SKETCH_SIZE = MAX_COMPONENTS + 28  # oversampling lets the leading components converge quickly
_POWER_ITERATION_COUNT = 2
_MIN_VARIANCE_RATIO = 1e-10  # to the largest variance; less is rounding error
REDUCIBLE_TAKE_COUNTS = range(300, 3001)  # fewer are fast anyway; more need too large a matrix
_CHOLESKY_JITTER = 1e-4  # of a take's squared norm; it covers float32 rounding


def fit_pca(vectors: Array) -> PcaProjection:
    sample = subsample_evenly(vectors, _MAX_SAMPLE_ROWS).astype(np.float32)
    mean = sample.mean(0)
    sample -= mean
    if len(sample) > _SKETCH_SIZE:
        sample = _sketch_rows(sample)
    # The eigenvectors of the small Gram matrix take far less time than an SVD of long rows.
    rows = sample.astype(float)
    eigenvalues, eigenvectors = np.linalg.eigh(rows @ rows.T)
    count = np.clip((eigenvalues > _MIN_VARIANCE_RATIO * eigenvalues[-1]).sum(), 1, MAX_COMPONENTS)
    components = rows.T @ eigenvectors[:, ::-1][:, :count]
    return PcaProjection(
        mean, (components / (compute_norm(components.T) + EPSILON)).astype(np.float32)
    )


@dataclass(frozen=True)
class ReducedCrossValidator(CrossValidator):
    """For trainers that begin with PCA: n takes span at most n dimensions, however many pixels."""

    parent: tuple[ReducedCrossValidator, Array] | None = None
    """The cross-validator that this one was selected from, and the rows."""

    def select_rows(self, rows: Array) -> ReducedCrossValidator:
        return ReducedCrossValidator(self.trainer, self.data.select_rows(rows), (self, rows))

    def score_folds(self, fold_indices: Array) -> Array:
        return self._projected_validator.score_folds(fold_indices)

    def predict_fold(self, train_rows: Array, test_rows: Array) -> Array:
        return self._projected_validator.predict_fold(train_rows, test_rows)

    @cached_property
    def _projected_validator(self) -> CrossValidator:
        if self.parent is not None:
            parent, rows = self.parent
            return CrossValidator(self.trainer, parent._projected_validator.data.select_rows(rows))
        features = _embed_isometrically(self.data.features)
        return CrossValidator(self.trainer, self.data._replace(features=features))


def _sketch_rows(sample: Array) -> Array:
    """Return a few rows with the same leading components: a randomized range finder."""
    if sample.shape[1] <= _SKETCH_SIZE:
        return np.asarray(np.linalg.qr(sample, "r"))
    basis = np.random.default_rng(0).standard_normal((len(sample), _SKETCH_SIZE), np.float32)
    for _ in range(_POWER_ITERATION_COUNT):
        basis = np.linalg.qr(sample @ (basis.T @ sample).T).Q
    return np.asarray(basis.T @ sample)


def _embed_isometrically(vectors: Array) -> Array:
    """Return rows with the same pairwise distances, and no more columns than rows."""
    if len(vectors) not in REDUCIBLE_TAKE_COUNTS or 2 * len(vectors) > vectors.shape[1]:
        return vectors
    centered = vectors - vectors.mean(0, dtype=np.float32)
    gram_matrix = (centered @ centered.T).astype(float)
    gram_matrix[np.diag_indices(len(vectors))] += (
        _CHOLESKY_JITTER * gram_matrix.diagonal() + EPSILON
    )
    return np.linalg.cholesky(gram_matrix).astype(np.float32)
