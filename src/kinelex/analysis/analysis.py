"""`analyze` and `Analysis`: the public entry point to ranking, conflicts and selection."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np
import pandas as pd

from kinelex.analysis import angle_ranges, separability, triggers
from kinelex.analysis.angle_ranges import AngleLimits, AngleRanges
from kinelex.analysis.constraints import (
    AlternativeGroups,
    build_constraints,
    check_fraction,
    check_vocabulary_size,
    compute_preference_costs,
)
from kinelex.analysis.evaluation import Evaluation
from kinelex.analysis.learning_curves import LearningCurves
from kinelex.analysis.outliers import find_suspect_takes
from kinelex.analysis.selection import NestedCrossValidator, Selection
from kinelex.analysis.separability import Barometers
from kinelex.arrays import Array
from kinelex.data import Take
from kinelex.errors import KinelexError, format_list
from kinelex.features.wrist_angles import estimate_wrist_angles
from kinelex.recognizer import Recognizer
from kinelex.training.dataset import Dataset, StaticGestures, select_gestures
from kinelex.training.model import create_method

MAX_CACHED_MASK_COUNT = 8


def analyze(
    takes: Iterable[Take],
    method: str = "auto",
    *,
    background: Iterable[Take] | None = None,
    protocol: str = "auto",
    still: StaticGestures = None,
    joints: Sequence[str] | None = None,
    clamp: Sequence[float] | None = None,
    beta: float | None = None,
) -> Analysis:
    """Rank the gestures and find their conflicts.

    `background` holds takes of no gesture. The other parameters are those of `evaluate`.
    """
    dataset = Dataset.from_takes(takes, background, still)
    configured_method = create_method(dataset, method, joints, clamp, beta)
    return Analysis(Evaluation.from_dataset(dataset, configured_method, protocol))


class Analysis:
    """The results of `analyze`. Properties are computed on first access, and cached."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.dataset = evaluation.dataset
        self.gestures = self.dataset.gestures
        self._result = evaluation.cross_validation
        # Caching bound methods would create a reference cycle, and delay freeing gigabytes.
        cache = lru_cache(MAX_CACHED_MASK_COUNT)
        self._get_validator = cache(partial(_create_validator, evaluation))
        self._get_masked_conflicts = cache(partial(_compute_masked_conflicts, evaluation))

    @property
    def accuracy(self) -> float:
        """The cross-validated accuracy under `evaluation.protocol`."""
        return self.evaluation.accuracy

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """One row per gesture, best first. A gesture with one take has `tested` 0, and is last."""
        return separability.rank_gestures(
            self.evaluation.by_gesture,
            self._result.geometry.spread,
            self._result.conflicts,
            self.dataset.is_static,
        )

    @cached_property
    def conflicts(self) -> pd.DataFrame:
        """For each pair, the sum of their spreads divided by their distance. Lower is better."""
        index = pd.Index(self.gestures, name="gesture")
        return pd.DataFrame(self._result.conflicts, index, index.rename(None))

    def worst_conflicts(self, count: int = 10) -> pd.DataFrame:
        """Return the `count` pairs of highest conflict, with the fraction of takes confused."""
        return separability.find_worst_conflicts(
            self._result.conflicts, self.evaluation.confusion.to_numpy(), self.gestures, count
        )

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """Takes that are probably faulty, by their index in `dataset.takes`."""
        return find_suspect_takes(self.dataset, self._result.leave_one_out_scores)

    @cached_property
    def learning_curves(self) -> LearningCurves:
        return LearningCurves.from_evaluation(self.evaluation)

    @cached_property
    def false_triggers(self) -> pd.Series[float] | None:
        """False triggers per minute of background, highest first; None without background."""
        rates = triggers.false_triggers(
            self.dataset, joints=self._result.method.context.parameters.joints
        )
        return rates.sort_values(ascending=False, kind="stable") if len(rates) else None

    @cached_property
    def beginnings(self) -> list[tuple[str, str]]:
        """Pairs in which the first motion is a prefix of the second; empty without streams."""
        joints = self._result.method.context.parameters.joints
        return triggers.beginnings(self.dataset, joints=joints) if self.dataset.streams else []

    def barometers(
        self, gestures: Iterable[str] | None = None, ranges: AngleRanges = None
    ) -> Barometers:
        """Rate `gestures` (default: all) on the takes within the wrist `ranges` (default: all)."""
        vocabulary = self._encode_gestures(gestures)
        limits = self._parse_ranges(ranges)
        rows = self._find_tested_rows(vocabulary, limits)
        if limits and (empty_classes := np.setdiff1d(vocabulary, self.dataset.labels[rows])).size:
            raise self._create_no_takes_error(empty_classes.tolist(), limits)
        return separability.compute_barometers(
            len(vocabulary) / len(self.gestures),
            angle_ranges.compute_variation(limits, self.angles),
            self._get_conflicts(limits)[np.ix_(vocabulary, vocabulary)],
            self._result.score_vocabulary(vocabulary, rows),
        )

    def candidates(self, gestures: Iterable[str], ranges: AngleRanges = None) -> pd.DataFrame:
        """Return the effect of removing each of `gestures` or adding each other one, best first."""
        limits = self._parse_ranges(ranges)
        rows = self._find_tested_rows(self._encode_gestures(None), limits)
        vocabulary = self.dataset.get_gesture_indices(gestures, "gestures")
        return separability.rank_candidates(
            self._result.scores[rows],
            self._result.labels[rows],
            self._get_conflicts(limits),
            vocabulary,
            self.gestures,
        )

    def select(
        self,
        k: int | None = None,
        *,
        target: float | None = None,
        keep: Iterable[str] = (),
        avoid: Iterable[str] = (),
        liking: Mapping[str, float] | None = None,
        one_of: AlternativeGroups = (),
        ranges: AngleRanges = None,
    ) -> Selection:
        """Select the best `k` gestures, or as many as reach an estimated accuracy of `target`.

        `liking` rates gestures from 0 to 1, with a default of 0.5. Exactly one gesture is
        selected from each group in `one_of`.
        """
        if (k is None) == (target is None):
            raise KinelexError("Give either k, the number of gestures, or a target accuracy.")
        take_mask = self._compute_take_mask(self._parse_ranges(ranges))
        validator = self._get_validator(take_mask.tobytes())
        has_takes = np.isin(self._encode_gestures(None), self.dataset.labels[take_mask])
        constraints = build_constraints(self.dataset, keep, avoid, one_of, has_takes)
        size = max(2, constraints.feasible_sizes.start) if k is None else k
        check_vocabulary_size(size, constraints)
        trigger_rates: Array = np.zeros(len(self.gestures))
        if self.false_triggers is not None:
            trigger_rates = self.false_triggers[self.gestures].to_numpy()
        costs = compute_preference_costs(self.dataset, liking or {}, trigger_rates, self.beginnings)
        selection = Selection(validator, size, constraints, costs)
        if target is None:
            return selection
        return selection.maximize_size(check_fraction("target", target, parameter="target"))

    def recognizer(self, gestures: Iterable[str] | None = None) -> Recognizer:
        """Train on `gestures`, with the method, settings and background of this analysis."""
        method = self._result.method
        dataset = self.dataset
        still = {
            self.gestures[index]: dataset.is_static[index]
            for index in self._encode_gestures(gestures)
        }
        parameters = method.context.parameters
        tuning = {name: getattr(parameters, name) for name in ("joints", "clamp", "beta")}
        return Recognizer(method.name, still=still, **tuning).fit(
            select_gestures(dataset.source_takes, list(still))
        )

    @cached_property
    def angles(self) -> Array:
        """Roll, pitch and yaw in degrees, of shape (take_count, 3), with NaN where unknown."""
        return estimate_wrist_angles(
            self.dataset.takes, self.dataset.labels, np.array(self.dataset.is_static)
        )

    @cached_property
    def recorded_ranges(self) -> dict[str, tuple[float, float]]:
        """The minimum and maximum of each known wrist angle, in degrees."""
        return angle_ranges.compute_recorded_ranges(self.angles)

    def accuracy_by_angle(self, gestures: Iterable[str] | None = None) -> pd.DataFrame:
        """Return the accuracy of `gestures` in 10-degree bins of each wrist angle."""
        return angle_ranges.compute_accuracy_by_angle(*self._get_angles_and_outcomes(gestures))

    def widest_range(
        self, target: float = 0.95, gestures: Iterable[str] | None = None
    ) -> dict[str, tuple[float, float]]:
        """Return the wrist ranges in which the accuracy reaches `target`, even at the bounds."""
        angles, is_correct = self._get_angles_and_outcomes(gestures)
        target = check_fraction("target", target, parameter="target")
        return angle_ranges.find_widest_range(angles, is_correct, target)

    def __repr__(self) -> str:
        return f"Analysis({len(self.gestures)} gestures, {self.evaluation})"

    def _encode_gestures(self, gestures: Iterable[str] | None) -> list[int]:
        """Return the sorted class indices of `gestures`, or all indices for None."""
        if gestures is None:
            return list(range(len(self.gestures)))
        if not (classes := self.dataset.get_gesture_indices(gestures, "gestures")):
            raise KinelexError("Choose at least one gesture.", parameter="gestures")
        return classes

    def _parse_ranges(self, ranges: AngleRanges) -> AngleLimits:
        return angle_ranges.parse_ranges(ranges, self.angles) if ranges else ()

    def _find_tested_rows(self, classes: list[int], limits: AngleLimits) -> Array:
        is_tested = np.isin(self.dataset.labels, classes) & self._result.is_tested
        rows = np.flatnonzero(is_tested & self._compute_take_mask(limits))
        if not len(rows):
            raise self._create_no_takes_error(classes, limits)
        return rows

    def _create_no_takes_error(self, classes: list[int], limits: AngleLimits) -> KinelexError:
        names = format_list(self.gestures[index] for index in classes)
        if limits:
            return KinelexError(
                f"No take of {names} lies within that wrist range. Widen it.", parameter="ranges"
            )
        return KinelexError(f"No take of {names} can be tested. Record more.")

    def _get_angles_and_outcomes(self, gestures: Iterable[str] | None) -> tuple[Array, Array]:
        """Return the angles of the tested takes of `gestures`, and whether each is correct."""
        vocabulary = self._encode_gestures(gestures)
        rows = self._find_tested_rows(vocabulary, ())
        angle_ranges.check_angles_known(self.angles[rows])
        return self.angles[rows], self._result.score_vocabulary(vocabulary, rows)

    def _get_conflicts(self, limits: AngleLimits) -> Array:
        return self._get_masked_conflicts(self._compute_take_mask(limits).tobytes())

    def _compute_take_mask(self, limits: AngleLimits) -> Array:
        if not limits:  # avoids estimating the angles
            return np.ones(len(self.dataset.takes), bool)
        return angle_ranges.compute_range_mask(limits, self.angles)


# These take the mask as bytes because `lru_cache` needs hashable arguments.
def _create_validator(evaluation: Evaluation, mask_bytes: bytes) -> NestedCrossValidator:
    return NestedCrossValidator(evaluation, np.frombuffer(mask_bytes, bool))


def _compute_masked_conflicts(evaluation: Evaluation, mask_bytes: bytes) -> Array:
    return evaluation.cross_validation.compute_masked_conflicts(np.frombuffer(mask_bytes, bool))
