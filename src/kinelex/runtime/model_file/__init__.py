"""Saves and loads a model: a zip of a JSON header and plain arrays, so loading runs no code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from kinelex.bounds import Bounds
from kinelex.data import Take
from kinelex.errors import KinelexError
from kinelex.files import PathLike
from kinelex.runtime.model import GestureModel
from kinelex.runtime.model_file.archive import (
    UnsupportedModelError,
    is_model_file,
    read_archive,
    write_archive,
)
from kinelex.runtime.model_file.serialization import deserialize_dataclass, serialize_dataclass
from kinelex.runtime.streaming.session import SpotterParameters
lazy from kinelex.runtime.model_file.format_1 import migrate_format_1

__all__ = ["SavedModel", "is_model_file", "load_model", "save_model"]


@dataclass(frozen=True, eq=False)
class SavedModel:
    """The content of a model file. Field names here and below are keys of the file format."""

    model: GestureModel
    spotter: SpotterParameters | None
    """None for a model of pictures."""
    sensitivity: Annotated[float, Bounds(0, 1)]
    classes: tuple[str | bool | int | float, ...]
    """For each gesture, the label that `predict` returns."""


def save_model(saved_model: SavedModel, path: PathLike, *, overwrite: bool) -> None:
    """Replace an earlier model at `path`, but another kind of file only with `overwrite`."""
    header, arrays = serialize_dataclass(saved_model)
    try:
        deserialize_dataclass(SavedModel, header, arrays)
    except ValueError as error:  # never replace a model with one that `load_model` refuses
        raise KinelexError(f"The model cannot be saved: {error}.", path=path) from None
    write_archive(path, header, arrays, overwrite=overwrite or is_model_file(path))


def load_model(path: PathLike) -> SavedModel:
    if not Path(path).is_file():
        raise KinelexError("There is no model file. Make one with `kinelex train`.", path=path)
    try:
        version, header, arrays = read_archive(path)
        if version == 1:  # serializing the result subjects it to the same validation
            header, arrays = serialize_dataclass(SavedModel(*migrate_format_1(header, arrays)))
        saved_model = deserialize_dataclass(SavedModel, header, arrays)
        _check_consistency(saved_model)
    except UnsupportedModelError:
        raise
    except Exception as error:  # a damaged file can make any library call fail in any way
        cause = " ".join(str(error).split())[:100].rstrip(".")
        raise KinelexError(
            f"It is damaged or not a kinelex model ({cause}). "
            "Name a file that `kinelex train` wrote.",
            path=path,
        ) from None
    return saved_model


def _check_consistency(saved_model: SavedModel) -> None:
    """Score one synthetic take, so that mismatched arrays fail on loading and not in use."""
    model = saved_model.model
    layout = model.layout
    if layout.kind == "picture":
        take = Take.from_picture(np.eye(20, dtype=np.uint8), np.ones((20, 20), np.uint8))
    elif layout.kind == "signals":
        take = Take.from_signals(model.class_prototypes[0, :, :, 0], layout.skeleton)
    else:
        take = Take(model.class_prototypes[0] + 1, layout.skeleton)
    with np.errstate(all="ignore"):
        scores, _ = model.compute_scores(model.conform_takes([take]))
    sequences = (model.gestures, model.is_static, model.class_prototypes, set(saved_model.classes))
    if {len(saved_model.classes), *map(len, sequences)} != {scores.shape[1]}:
        raise ValueError("its parts disagree on the number of gestures")
    if not np.isfinite(scores.max()):
        raise ValueError("its scores are not finite")
    spotter = saved_model.spotter
    detectors = (bool(spotter.motions), bool(spotter.shapes)) if spotter else None
    expected_detectors = (not all(model.is_static), any(model.is_static))
    if detectors != (None if layout.kind == "picture" else expected_detectors):
        raise ValueError("its detectors do not match its gestures")
    if spotter:
        _check_detectors(spotter, model)


def _check_detectors(spotter: SpotterParameters, model: GestureModel) -> None:
    """Check what would silence a gesture. Running the detectors would load Numba."""
    motion_count = len(model.dynamic_gestures)
    weights = []
    is_consistent = spotter.is_joint_trained.shape == (len(model.layout.skeleton),)
    if spotter.motions:
        weights.append(spotter.motions.regression_weights)
        is_consistent &= weights[-1].shape[1] == motion_count
    if spotter.shapes:
        weights.append(spotter.shapes.classifier.weights)
        shape = (motion_count, len(model.static_gestures))
        is_consistent &= spotter.shapes.is_final_pose.shape == shape
    if not is_consistent:
        raise ValueError("its detectors have the wrong number of joints or gestures")
    if not all(np.isfinite(array).all() for array in weights):
        raise ValueError("its detectors' weights are not finite")
