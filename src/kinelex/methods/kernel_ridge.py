"""Fits and calibrates a `KernelRidgeClassifier`."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kinelex.arrays import Array
from kinelex.methods import ridge_solver
from kinelex.methods.base import CrossValidator, Trainer
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.methods.ridge_cross_validation import ExactCrossValidator, NystroemCrossValidator
from kinelex.runtime.calibration import Calibration
from kinelex.runtime.classifiers.kernel_ridge import Kernel, KernelRidgeClassifier

INVERSE_TEMPERATURE = 8.5
# Each scales a median held-out score to about the threshold that suits a new person.
_LEAVE_PERSON_OUT_FACTOR = 0.52
_LEAVE_TAKE_OUT_FACTOR = 0.44
_LEAVE_CLASS_OUT_FACTOR = 1.2


@dataclass(frozen=True)
class KernelRidgeTrainer(Trainer[KernelRidgeClassifier]):
    kernel: Kernel

    def fit(self, data: LabeledFeatures) -> KernelRidgeClassifier:
        anchors, gram_matrix = ridge_solver.build_anchors(self.kernel, data, is_rounded=True)
        inverse_gram = np.linalg.inv(ridge_solver.add_regularization(gram_matrix))
        if len(gram_matrix) == len(data.labels):
            weights = inverse_gram @ data.one_hot_targets
        else:
            weights = ridge_solver.solve_weights(anchors, gram_matrix, data)
        return KernelRidgeClassifier(
            anchors,
            ridge_solver.REGULARIZATION,
            inverse_gram.astype(np.float32),
            weights.astype(np.float32),
            data.class_counts,
        )

    def create_cross_validator(self, data: LabeledFeatures) -> CrossValidator:
        is_exact = len(data.labels) <= ridge_solver.MAX_EXACT_TAKES
        return (ExactCrossValidator if is_exact else NystroemCrossValidator)(
            self, data, self.kernel
        )

    def score_leave_one_out(self, data: LabeledFeatures) -> Array:
        return self.create_cross_validator(data).score_leave_one_out()

    def fit_calibration(
        self, classifier: KernelRidgeClassifier, data: LabeledFeatures, person_indices: Array
    ) -> Calibration:
        """Take the geometric mean of three thresholds: a prior, from positives, from negatives."""
        rows = ridge_solver.select_anchor_rows(data.labels)
        labels = data.labels[rows]
        anchor_data = LabeledFeatures(classifier.anchors.vectors, labels, data.class_count)
        score_folds = partial(
            ridge_solver.score_folds_in_closed_form, classifier.inverse_gram, anchor_data
        )
        takes_per_class = min(len(rows) / data.class_count, 8)
        prior = 0.51 * takes_per_class**0.25 * (1 + 0.4 / data.class_count)
        from_positives = prior
        from_negatives = prior
        splits = (
            [(person_indices[rows], _LEAVE_PERSON_OUT_FACTOR)]
            if np.ptp(person_indices[rows])
            else []
        )
        for fold_indices, factor in (*splits, (np.arange(len(rows)), _LEAVE_TAKE_OUT_FACTOR)):
            scores = score_folds(fold_indices)
            is_correct = (scores.argmax(1) == labels) & np.isfinite(scores.max(1))
            if is_correct.sum() > 2:
                from_positives = factor * np.median(scores[is_correct].max(1))
                break
        if data.class_count > 2:  # each class in turn stands for a gesture outside the vocabulary
            from_negatives = _LEAVE_CLASS_OUT_FACTOR * np.median(score_folds(labels).max(1))
        estimates = np.maximum([prior, from_positives, from_negatives], prior / 2)
        threshold = 1.1 * float(estimates.prod()) ** (1 / 3)
        return Calibration(threshold, 0.6 * threshold, INVERSE_TEMPERATURE)
