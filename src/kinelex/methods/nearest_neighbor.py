"""Nearest-neighbor trainers: the shared part, and the PCA and LSH baselines."""

import math
from abc import abstractmethod

import numpy as np
lazy from sklearn.random_projection import GaussianRandomProjection

from kinelex.arrays import Array, subsample_evenly
from kinelex.methods.base import CrossValidator, Trainer
from kinelex.methods.calibration import calibrate_scores
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.methods.pca import ReducedCrossValidator, fit_pca
from kinelex.runtime.calibration import Calibration
from kinelex.runtime.classifiers.metrics import DtwMetric, LshMetric, PcaMetric
from kinelex.runtime.classifiers.nearest_neighbor import NearestNeighborClassifier

MAX_CALIBRATION_TAKES = 300  # with all takes, training would compare every pair
HASH_BIT_COUNT = 512


class NearestNeighborTrainer(Trainer[NearestNeighborClassifier]):
    @abstractmethod
    def fit_metric(self, data: LabeledFeatures) -> PcaMetric | LshMetric | DtwMetric: ...

    def fit(self, data: LabeledFeatures) -> NearestNeighborClassifier:
        metric = self.fit_metric(data)
        references = metric.encode_features(data.features)[np.argsort(data.labels, kind="stable")]
        return NearestNeighborClassifier(metric, references, data.class_counts)

    def score_leave_one_out(self, data: LabeledFeatures) -> Array:
        return self.fit(data).score_references(np.argsort(np.argsort(data.labels, kind="stable")))

    def fit_calibration(
        self, classifier: NearestNeighborClassifier, data: LabeledFeatures, person_indices: Array
    ) -> Calibration:
        indices = subsample_evenly(np.arange(len(data.labels)), MAX_CALIBRATION_TAKES)
        return calibrate_scores(
            classifier.score_references(indices), classifier.reference_labels[indices]
        )


class PcaTrainer(NearestNeighborTrainer):
    """Shimada et al. (2012): the nearest neighbor after PCA to 100 dimensions."""

    def fit_metric(self, data: LabeledFeatures) -> PcaMetric | LshMetric:
        return PcaMetric(fit_pca(data.features))

    def create_cross_validator(self, data: LabeledFeatures) -> CrossValidator:
        return ReducedCrossValidator(self, data)


class LshTrainer(PcaTrainer):
    """Locality-sensitive hashing of the principal components."""

    def fit_metric(self, data: LabeledFeatures) -> LshMetric:
        projection = fit_pca(data.features)
        component_count = projection.components.shape[1]
        hasher = GaussianRandomProjection(component_count, random_state=np.random.RandomState(0))
        # In batches, as scikit-learn warns of more hyperplanes than dimensions.
        batch_count = math.ceil(HASH_BIT_COUNT / component_count)
        batches = [hasher.fit(projection.components).components_ for _ in range(batch_count)]
        return LshMetric(projection, np.concatenate(batches)[:HASH_BIT_COUNT].T)
