"""The trained model of segmented takes: features, classifier and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinelex.arrays import Array, compute_norm
from kinelex.data import Layout, Match, Take
from kinelex.errors import format_list
from kinelex.features.coordinates import (
    CoordinateExtractor,
    compute_motion_coordinates,
    compute_pose_coordinates,
)
from kinelex.features.image import ImageExtractor
from kinelex.features.motion import MotionExtractor
from kinelex.features.pose import PoseExtractor
from kinelex.preprocessing.retargeting import conform_take
from kinelex.runtime.calibration import Calibration, split_background_scores
from kinelex.runtime.classifiers.kernel_ridge import KernelRidgeClassifier
from kinelex.runtime.classifiers.nearest_neighbor import NearestNeighborClassifier
from kinelex.runtime.classifiers.tree_ensemble import TreeEnsembleClassifier

# The types that a model file can hold. Each has a `type_tag`.
type StoredExtractor = MotionExtractor | PoseExtractor | ImageExtractor | CoordinateExtractor
type StoredClassifier = KernelRidgeClassifier | NearestNeighborClassifier | TreeEnsembleClassifier

MAX_REPORTED_JOINTS = 3


@dataclass(frozen=True)
class MethodParameters:
    """The method that trained a model, and the arguments that the user gave it."""

    name: str = "auto"
    joints: tuple[str, ...] | None = None
    clamp: tuple[float, ...] | None = None
    beta: float | None = None


@dataclass(frozen=True, eq=False)
class GestureModel:
    method: MethodParameters
    gestures: tuple[str, ...]
    is_static: tuple[bool, ...]
    """For each gesture, whether it is a held shape."""
    layout: Layout
    extractor: StoredExtractor
    classifier: StoredClassifier
    calibration: Calibration
    class_prototypes: Array
    """`[gesture, frame, joint, axis]`: median normalized takes, to explain rejections."""
    tracker: str | None
    is_simulated: bool

    @property
    def static_gestures(self) -> list[str]:
        return [name for name, is_static in self._list_gestures() if is_static]

    @property
    def dynamic_gestures(self) -> list[str]:
        return [name for name, is_static in self._list_gestures() if not is_static]

    def conform_takes(self, takes: Sequence[Take]) -> list[Take]:
        """Return `takes` in the model's layout, as the other methods need them."""
        return [conform_take(take, self.layout, "the model") for take in takes]

    def compute_scores(self, takes: Sequence[Take]) -> tuple[Array, Array]:
        """Return `[take, gesture]`, and each take's score as background."""
        if not takes:
            return np.empty((0, len(self.gestures))), np.empty(0)
        scores = self.classifier.compute_scores(self.extractor.extract_features(takes))
        return split_background_scores(scores, len(self.gestures))

    def predict_gestures(self, takes: Sequence[Take]) -> Array:
        """Return the index of each take's best gesture, which is never the background."""
        if not takes or len(self.classifier.class_counts) > len(self.gestures):
            return np.asarray(self.compute_scores(takes)[0].argmax(1))
        return self.classifier.predict_classes(self.extractor.extract_features(takes))

    def match_takes(self, takes: Sequence[Take], margin_offset: float) -> list[Match]:
        scores, background_scores = self.compute_scores(takes)
        margins, confidences = self.calibration.compute_margins(scores, background_scores)
        matches = []
        for row, index in enumerate(scores.argmax(1).tolist()):
            margin = float(margins[row, index]) + margin_offset
            match = Match(None, float(confidences[row, index]), self.gestures[index], margin)
            if margin >= 0:
                matches.append(accept_match(match))
            else:
                is_background = background_scores[row] > self.calibration.threshold
                matches.append(
                    self.explain_rejection(match, takes[row], is_background=is_background)
                )
        return matches

    def explain_rejection(self, match: Match, take: Take, *, is_background: bool = False) -> Match:
        """Return `match` with a reason, and the joints that differ most from the prototype."""
        joints: tuple[str, ...] = ()
        if len(take.skeleton) > 1:
            index = self.gestures.index(match.nearest)
            prototype = self.class_prototypes[index]
            coordinates = compute_prototype_coordinates(take, self.is_static[index], len(prototype))
            order = np.argsort(-compute_norm(coordinates - prototype).mean(0))
            joints = tuple(take.skeleton.joints[joint] for joint in order[:MAX_REPORTED_JOINTS])
        cause = "More like the background than" if is_background else "Too far from"
        detail = f": it differs most at {format_list(joints)}" if joints else ""
        return replace(match, joints=joints, reason=f"{cause} {match.nearest}{detail}.")

    def _list_gestures(self) -> list[tuple[str, bool]]:
        return list(zip(self.gestures, self.is_static, strict=True))


def accept_match(match: Match) -> Match:
    return replace(match, label=match.nearest, reason=f"Like {match.nearest}.")


def compute_prototype_coordinates(take: Take, is_static: bool, frame_count: int) -> Array:
    """Return `take` as `[frame, joint, axis]`, in the form of a class prototype."""
    if is_static:
        return compute_pose_coordinates(take)[None].repeat(frame_count, 0)
    return compute_motion_coordinates(take, frame_count)
