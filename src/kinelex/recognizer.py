"""The public recogniser: a scikit-learn classifier of takes that can also answer "no gesture"."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
lazy from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

from kinelex.arrays import Array
from kinelex.data import Match, Take
from kinelex.data.details import normalize_name
from kinelex.data.take import validate_takes
from kinelex.errors import KinelexError, create_unknown_name_error
from kinelex.features.coordinates import CoordinateExtractor
from kinelex.files import PathLike
from kinelex.runtime.calibration import compute_margin_offset
from kinelex.runtime.classifiers.metrics import DtwMetric
from kinelex.runtime.model import GestureModel
from kinelex.runtime.model_file import SavedModel, load_model, save_model
from kinelex.runtime.streaming.session import SpotterParameters

# Lazy, so that loading a model and running it imports no training code.
lazy from kinelex.methods.base import Method
lazy from kinelex.runtime.joint_weights import JointWeights, tabulate_joint_weights
lazy from kinelex.training.dataset import Dataset
lazy from kinelex.training.model import create_method, train_model
lazy from kinelex.training.spotter import train_spotter


class Recognizer:
    """Learns gestures from takes, and labels new ones.

    `sensitivity` runs from 0, which rejects most takes, to 1, which accepts most; it can be changed
    after training. `joints` names the joints to use, or is "arms". `still` says which gestures are
    held shapes, overriding the inference. `clamp` and `beta` are parameters of "weighted-dtw".
    """

    _spotter_parameters: SpotterParameters | None
    _spotter_input: tuple[Dataset, Method] | None
    """Kept from `fit` until `prepare_spotter` has used it."""

    def __init__(
        self,
        method: str = "auto",
        *,
        sensitivity: float = 0.5,
        joints: Sequence[str] | None = None,
        still: bool | Mapping[str, bool] | Iterable[str] | None = None,
        clamp: Sequence[float] | None = None,
        beta: float | None = None,
    ) -> None:
        self.method = method
        self.sensitivity = sensitivity
        self.joints = joints
        self.still = still
        self.clamp = clamp
        self.beta = beta

    def fit(
        self,
        takes: Iterable[Take],
        y: Iterable[Any] | None = None,
        *,
        background: Iterable[Take] | None = None,
    ) -> Self:
        """`y` replaces the labels of `takes`. `background` holds takes of no gesture."""
        takes = validate_takes(takes)
        labels = [] if y is None else np.asarray(list(y)).tolist()
        if y is not None:
            if len(labels) != len(takes):
                raise KinelexError(
                    f"There are {len(takes)} takes, but y has {len(labels)} labels.", parameter="y"
                )
            takes = [take.replace(label=label) for take, label in zip(takes, labels, strict=True)]
        compute_margin_offset(self.sensitivity)  # validates it before the long work
        dataset = Dataset.from_takes(takes, background, self.still)
        method = create_method(dataset, self.method, self.joints, self.clamp, self.beta)
        labels_by_name = {normalize_name(label): label for label in labels}
        classes = [labels_by_name.get(name, name) for name in dataset.gestures]
        self._set_model(train_model(dataset, method), classes, None)
        self._spotter_input = None if dataset.layout.kind == "picture" else (dataset, method)
        return self

    def predict(self, takes: Iterable[Take]) -> Array:
        """Return the best label for each take. Unlike `recognize`, it never rejects one."""
        indices = self.model.predict_gestures(self.model.conform_takes(validate_takes(takes)))
        return np.asarray(self._gesture_classes[indices])

    def predict_proba(self, takes: Iterable[Take]) -> Array:
        """Return `[take, class]` probabilities, given that each take is one of `classes_`."""
        scores, _ = self.model.compute_scores(self.model.conform_takes(validate_takes(takes)))
        return self.model.calibration.compute_probabilities(scores)[:, self._class_order]

    def score(self, takes: Iterable[Take], y: Iterable[Any] | None = None) -> float:
        """Return the accuracy of `predict`."""
        takes = validate_takes(takes)
        expected = [take.label for take in takes] if y is None else map(normalize_name, y)
        pairs = zip(map(normalize_name, self.predict(takes)), expected, strict=True)
        return float(np.mean([predicted == label for predicted, label in pairs]))

    def recognize(self, take: Take) -> Match:
        """Return the match of one segmented take. Its `label` is None if the take is rejected."""
        if not isinstance(take, Take):
            raise KinelexError(
                f"take must be one Take, not {type(take).__name__}. Make it with kx.Take, "
                "or pass a list to recognize_all.",
                parameter="take",
            )
        return self.recognize_all([take])[0]

    def recognize_all(self, takes: Iterable[Take]) -> list[Match]:
        """Return a match for each take, faster than one by one."""
        takes = self.model.conform_takes(validate_takes(takes))
        return self.model.match_takes(takes, compute_margin_offset(self.sensitivity))

    @property
    def model(self) -> GestureModel:
        if not hasattr(self, "model_"):
            raise KinelexError("This recogniser is not trained. Call fit or load first.")
        return self.model_

    def prepare_spotter(self) -> SpotterParameters | None:
        """Train the stream detectors if that is still due, which takes longer than `fit`.

        `Spotter` and `save` call it. A model of pictures has none.
        """
        self.model  # noqa: B018 - raises if untrained
        if spotter_input := self._spotter_input:
            self._spotter_parameters = train_spotter(*spotter_input)
            self._spotter_input = None
        return self._spotter_parameters

    @property
    def weights_(self) -> JointWeights | None:
        """The joint weights that a weighted DTW method learned."""
        model = getattr(self, "model_", None)
        metric = getattr(model and model.classifier, "metric", None)
        if not (model and isinstance(metric, DtwMetric)):
            return None
        assert isinstance(model.extractor, CoordinateExtractor)
        joint_names = [
            model.layout.skeleton.joints[index] for index in model.extractor.joint_indices
        ]
        return tabulate_joint_weights(metric, model.gestures, joint_names)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Replace an earlier model at `path`, but another kind of file only with `overwrite`."""
        compute_margin_offset(self.sensitivity)
        spotter_parameters = self.prepare_spotter()
        classes = tuple(self._gesture_classes.tolist())
        saved_model = SavedModel(self.model, spotter_parameters, float(self.sensitivity), classes)
        save_model(saved_model, path, overwrite=overwrite)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a model file of any released format."""
        saved_model = load_model(path)
        model = saved_model.model
        recognizer = cls(
            model.method.name,
            sensitivity=saved_model.sensitivity,
            joints=model.method.joints,
            still=dict(zip(model.gestures, model.is_static, strict=True)),
            clamp=model.method.clamp,
            beta=model.method.beta,
        )
        recognizer._set_model(model, saved_model.classes, saved_model.spotter)
        return recognizer

    def _set_model(
        self,
        model: GestureModel,
        classes: Sequence[Any],
        spotter_parameters: SpotterParameters | None,
    ) -> None:
        self.model_ = model
        self._spotter_parameters = spotter_parameters
        self._spotter_input = None
        self._gesture_classes = np.array(classes)
        # scikit-learn's scorers expect sorted classes.
        self.classes_, self._class_order = np.unique(self._gesture_classes, return_index=True)
        if len(self.classes_) != len(model.gestures):
            raise KinelexError("Each gesture needs a distinct label.", parameter="y")

    # The estimator protocol, without the second that importing scikit-learn takes.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        signature = inspect.signature(Recognizer)
        return {name: getattr(self, name) for name in signature.parameters}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in self.get_params():
                raise create_unknown_name_error("parameter", name, self.get_params())
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=False),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(two_d_array=False),
        )

    def __repr__(self) -> str:
        return f"Recognizer(method={self.method!r}, sensitivity={self.sensitivity!r})"
