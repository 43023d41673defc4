"""The input types that the browser can capture, and their compatibility with a layout."""

from typing import Literal

from kinelex.data import Layout
from kinelex.preprocessing.retargeting import map_joints
from kinelex.vision.targets import SKELETONS

type InputType = Literal["hand", "hands", "body", "pointer", "pictures"]


def get_tracking_target(input_type: InputType) -> str:
    return "hand" if input_type == "pictures" else input_type


def list_compatible_inputs(layout: Layout | None) -> list[str]:
    """Return the input types that record takes of `layout`: all of them if it is None."""
    if layout is None:
        return [*SKELETONS, "pointer", "pictures"]
    if layout.kind == "picture":
        return ["pictures"]
    if (layout.kind, len(layout.skeleton), layout.dims) == ("points", 1, 2):
        return ["pointer"]
    return [
        target
        for target, skeleton in SKELETONS.items()
        if len(skeleton) == len(layout.skeleton)
        and not map_joints(skeleton, layout.skeleton).missing_joints
    ]
