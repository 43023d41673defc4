"""Creates a method for a dataset, and trains the model of segmented takes with it."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

from kinelex.arrays import Array, group_indices, subsample_evenly
from kinelex.data import Layout
from kinelex.data.take import SIMULATED
from kinelex.errors import KinelexError, create_unknown_name_error, format_list, format_option
from kinelex.features.coordinates import DEFAULT_FRAME_COUNT
from kinelex.methods.base import Method, MethodContext
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.methods.registry import METHODS
from kinelex.preprocessing.retargeting import conform_take
from kinelex.runtime.model import GestureModel, MethodParameters, compute_prototype_coordinates
from kinelex.training.background import cut_background_takes
from kinelex.training.dataset import Dataset, list_names

_MAX_PROTOTYPE_TAKES = 9


class MethodOptions(TypedDict, total=False):
    """The keyword arguments of `create_method`, for the functions that pass them on."""

    joints: Sequence[str] | None
    clamp: Sequence[float] | None
    beta: float | None


def create_method(
    dataset: Dataset,
    name: str = "auto",
    joints: Iterable[str] | None = None,
    clamp: Iterable[float] | None = None,
    beta: float | None = None,
) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise create_unknown_name_error("method", name, METHODS, parameter="method")
    if name not in list_suitable_methods(dataset):
        raise _create_unsuitable_error(dataset, name)
    if (clamp is not None or beta is not None) and name != "weighted-dtw":
        raise KinelexError(
            f"clamp and beta are settings of weighted-dtw, not of {name}.", parameter="method"
        )
    parameters = MethodParameters(
        name,
        None if joints is None else tuple(map(str, list_names(joints))),
        None if clamp is None else tuple(map(float, clamp)),
        None if beta is None else float(beta),
    )
    context = MethodContext(
        parameters,
        dataset.layout,
        _resolve_joints(dataset.layout, parameters.joints),
        dataset.is_static,
        dataset.detect_estimated_depth(),
        dataset.compute_signal_scale(),
    )
    return METHODS[name].create_method(context)


def list_suitable_methods(dataset: Dataset) -> list[str]:
    is_static = all(dataset.is_static)
    return [
        name
        for name, spec in METHODS.items()
        if (spec.supports_static if is_static else spec.supports_dynamic)
    ]


def train_model(dataset: Dataset, method: Method) -> GestureModel:
    """Background, if there is any, is trained as one more class."""
    background = cut_background_takes(dataset)
    gesture_count = len(dataset.gestures)
    data = LabeledFeatures(
        method.extractor.extract_features(dataset.takes + background),
        np.concatenate([dataset.labels, np.full(len(background), gesture_count)]),
        gesture_count + bool(background),
    )
    classifier = method.trainer.fit(data)
    person_indices = np.concatenate([dataset.person_indices, np.zeros(len(background), np.intp)])
    trackers = {take.origin for take in dataset.takes} - {None, SIMULATED}
    return GestureModel(
        method=method.context.parameters,
        gestures=tuple(dataset.gestures),
        is_static=dataset.is_static,
        layout=method.context.layout,
        extractor=method.extractor,
        classifier=classifier,
        calibration=method.trainer.fit_calibration(classifier, data, person_indices),
        class_prototypes=_compute_class_prototypes(dataset, method.context.layout),
        tracker=min(map(str, trackers), default=None),
        is_simulated=bool(dataset.simulated_count),
    )


def _create_unsuitable_error(dataset: Dataset, name: str) -> KinelexError:
    pairs = zip(dataset.gestures, dataset.is_static, strict=True)
    if motions := [gesture for gesture, is_static in pairs if not is_static]:
        cause = f"still shapes, but these gestures move: {format_list(motions, 3)}"
    else:
        cause = "motions, but every gesture is still"
    alternatives = format_list(list_suitable_methods(dataset), 9)
    return KinelexError(
        f"{dataset.location}: {name} is for {cause}. Use {alternatives}.", parameter="method"
    )


def _resolve_joints(layout: Layout, names: tuple[str, ...] | None) -> tuple[int, ...]:
    if names is not None and layout.kind == "picture":
        raise KinelexError(
            f"Pictures have no joints. Leave out {format_option('joints')}.", parameter="joints"
        )
    if not (indices := layout.skeleton.resolve_joints(names)):
        raise KinelexError(
            f"These takes have none of the joints {list(names or ())}. Name some that exist.",
            parameter="joints",
        )
    return indices


def _compute_class_prototypes(dataset: Dataset, layout: Layout) -> Array:
    if layout.kind == "picture":
        return np.zeros((len(dataset.gestures), 0), np.float32)
    prototypes = []
    for rows, is_static in zip(group_indices(dataset.labels), dataset.is_static, strict=True):
        sample_rows = subsample_evenly(rows, _MAX_PROTOTYPE_TAKES)
        takes = (conform_take(dataset.takes[row], layout, "the model") for row in sample_rows)
        coordinates = [
            compute_prototype_coordinates(take, is_static, DEFAULT_FRAME_COUNT) for take in takes
        ]
        prototypes.append(np.median(coordinates, 0))
    return np.array(prototypes, np.float32)
