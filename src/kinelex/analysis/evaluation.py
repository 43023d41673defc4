"""Cross-validated accuracy and its confidence interval."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, Unpack

import numpy as np
import pandas as pd
lazy from scipy.special import stdtrit

from kinelex.analysis.cross_validation import CrossValidationResult, compute_group_accuracy
from kinelex.arrays import Array
from kinelex.data import Take
from kinelex.errors import KinelexError
from kinelex.methods.base import Method
from kinelex.methods.calibration import get_true_class_scores
from kinelex.methods.dtw import DtwTrainer
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.runtime.joint_weights import JointWeights, tabulate_joint_weights
from kinelex.training.dataset import Dataset, StaticGestures
from kinelex.training.model import MethodOptions, create_method, list_suitable_methods
from kinelex.training.splits import Folds, split_dataset

_Z_SCORE = 1.96  # two-sided 95%


def evaluate(
    takes: Iterable[Take],
    method: str = "auto",
    *,
    protocol: str = "auto",
    still: StaticGestures = None,
    joints: Sequence[str] | None = None,
    clamp: Sequence[float] | None = None,
    beta: float | None = None,
) -> Evaluation:
    """Cross-validate `method` on `takes`.

    `protocol` is "people" (leave one subject out), "takes", "paper" (leave one take out), or
    "auto", which is "people" where subjects are known. `still`, `joints`, `clamp` and `beta` are
    as for `Recognizer`.
    """
    dataset = Dataset.from_takes(takes, still=still)
    configured_method = create_method(dataset, method, joints, clamp, beta)
    return Evaluation.from_dataset(dataset, configured_method, protocol)


def compare_methods(
    takes: Iterable[Take],
    methods: Sequence[str] | None = None,
    *,
    protocol: str = "auto",
    still: StaticGestures = None,
    **tuning: Unpack[MethodOptions],
) -> list[Evaluation]:
    """Evaluate each of `methods`: by default `auto` and the paper's, or every one for ["all"]."""
    dataset = Dataset.from_takes(takes, still=still)
    if not methods:
        methods = (
            ["auto", "pca"] if all(dataset.is_static) else ["auto", "equal-dtw", "weighted-dtw"]
        )
    names = list_suitable_methods(dataset) if "all" in methods else list(dict.fromkeys(methods))
    # If weighted-dtw is compared, `clamp` and `beta` apply only to it.
    baseline_tuning = tuning | {"clamp": None, "beta": None} if "weighted-dtw" in names else tuning
    configured_methods = [
        create_method(dataset, name, **(tuning if name == "weighted-dtw" else baseline_tuning))
        for name in names
    ]
    return [Evaluation.from_dataset(dataset, method, protocol) for method in configured_methods]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The cross-validation results of one method."""

    dataset: Dataset
    folds: Folds
    cross_validation: CrossValidationResult

    @classmethod
    def from_dataset(cls, dataset: Dataset, method: Method, protocol: str = "auto") -> Self:
        if len(dataset.gestures) < 2:
            raise KinelexError(
                f"{dataset.location} has only the gesture {dataset.gestures[0]!r}. "
                "Record a second one to compare it with."
            )
        if len(dataset.takes) == len(dataset.gestures):
            raise KinelexError(
                f"{dataset.location} has no gesture with two takes. Record each at least twice, "
                "so that one take can be tested against another."
            )
        folds = split_dataset(dataset, protocol)
        labeled_features = LabeledFeatures(
            method.extractor.extract_features(dataset.takes), dataset.labels, len(dataset.gestures)
        )
        result = CrossValidationResult(
            method,
            method.trainer.create_cross_validator(labeled_features),
            folds.fold_indices,
            is_leave_one_out=protocol == "paper",
        )
        if not result.is_tested.any():
            raise KinelexError(
                f"{dataset.location} has only copies of one take of each gesture. "
                "Record them again."
            )
        return cls(dataset, folds, result)

    @property
    def method(self) -> str:
        return self.cross_validation.method.name

    @property
    def protocol(self) -> str:
        return self.folds.protocol

    @cached_property
    def predictions(self) -> Array:
        """For each take, the index of its predicted gesture."""
        return np.asarray(self.cross_validation.scores.argmax(1))

    @property
    def accuracy(self) -> float:
        return float(self._is_correct[self._is_scored].mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of `accuracy`."""
        fold_indices = self.folds.fold_indices[self.cross_validation.is_tested]
        is_scored = self._is_scored
        return compute_confidence_interval(self._is_correct[is_scored], fold_indices[is_scored])

    @cached_property
    def paper_accuracy(self) -> float:
        """The leave-one-take-out accuracy of Shimada et al., which is optimistically biased."""
        scores = self.cross_validation.leave_one_out_scores
        is_correct = scores.argmax(1) == self.dataset.labels
        return float(
            is_correct[np.isfinite(get_true_class_scores(scores, self.dataset.labels))].mean()
        )

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Take counts, with true gestures as rows and predicted gestures as columns."""
        gestures = self.dataset.gestures
        is_tested = self.cross_validation.is_tested
        take_counts = np.zeros((len(gestures), len(gestures)), int)
        np.add.at(take_counts, (self.dataset.labels[is_tested], self.predictions[is_tested]), 1)
        return pd.DataFrame(
            take_counts, pd.Index(gestures, name="gesture"), pd.Index(gestures, name="taken_for")
        )

    @cached_property
    def by_gesture(self) -> pd.DataFrame:
        return self._tabulate_accuracy("gesture", self.dataset.gestures, self.dataset.labels)

    @cached_property
    def by_person(self) -> pd.DataFrame:
        table = self._tabulate_accuracy("person", self.dataset.people, self.dataset.person_indices)
        return table[table["tested"] > 0]

    @cached_property
    def weights(self) -> JointWeights | None:
        """The joint weights fitted on all takes; None if the method has none."""
        method = self.cross_validation.method
        if not isinstance(method.trainer, DtwTrainer):
            return None
        metric = method.trainer.fit_metric(self.cross_validation.labeled_features)
        return tabulate_joint_weights(metric, self.dataset.gestures, method.context.joint_names)

    @property
    def _is_correct(self) -> Array:
        """One value for each tested take."""
        return np.asarray(
            (self.predictions == self.dataset.labels)[self.cross_validation.is_tested]
        )

    @property
    def _is_scored(self) -> Array:
        """For each tested take, whether it counts toward `accuracy`."""
        return self.folds.get_scored_mask(self.cross_validation.is_tested)

    def _tabulate_accuracy(self, index_name: str, names: list[str], groups: Array) -> pd.DataFrame:
        accuracies, take_counts = compute_group_accuracy(
            self._is_correct, groups[self.cross_validation.is_tested], len(names)
        )
        return pd.DataFrame(
            {"accuracy": accuracies, "tested": take_counts}, pd.Index(names, name=index_name)
        )

    def __repr__(self) -> str:
        return f"Evaluation({self.method}: {self.accuracy:.1%} {self.folds.description})"


def compute_confidence_interval(is_correct: Array, fold_indices: Array) -> tuple[float, float]:
    """Return the 95% Wilson score interval of the accuracy.

    Outcomes within a fold are correlated, so the sample size is the effective one that the
    cluster-robust variance implies.
    """
    sample_size = len(is_correct)
    accuracy = float(is_correct.mean())
    clusters = np.unique(fold_indices, return_inverse=True)[1]
    cluster_count = clusters.max() + 1
    if cluster_count > 1 and 0 < accuracy < 1:
        squared_error = (np.bincount(clusters, is_correct - accuracy) ** 2).sum()
        variance = squared_error / sample_size**2 * cluster_count / (cluster_count - 1)
        variance *= (stdtrit(cluster_count - 1, 0.975) / _Z_SCORE) ** 2  # Student's t correction
        if variance:
            sample_size = min(sample_size, accuracy * (1 - accuracy) / variance)
    denominator = 1 + _Z_SCORE**2 / sample_size
    center = (accuracy + _Z_SCORE**2 / (2 * sample_size)) / denominator
    radicand = accuracy * (1 - accuracy) / sample_size + (_Z_SCORE / (2 * sample_size)) ** 2
    half_width = _Z_SCORE * np.sqrt(radicand) / denominator
    return (
        float(np.clip(center - half_width, 0, accuracy)),
        float(np.clip(center + half_width, accuracy, 1)),
    )
