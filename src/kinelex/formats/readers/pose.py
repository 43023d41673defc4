"""The .pose files of the pose-format library, used in sign-language research."""

from pathlib import Path

import numpy as np
lazy from pose_format import Pose

from kinelex.formats import limits
from kinelex.formats.joints import create_numbered_names, resolve_joint_names
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import ReadResult, wrap_parser_errors


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    with wrap_parser_errors(".pose"):
        pose = Pose.read(path.read_bytes())
        limits.check_shape(len(pose.body.data), pose.body.data.shape[2])
        person_index = pose.body.confidence.sum((0, 2)).argmax()
        frames = np.array(pose.body.data.data[:, person_index])
        frames[pose.body.confidence[:, person_index] <= 0] = np.nan
        names = [
            *_qualify_point_names(component.name, component.points)
            for component in pose.header.components
        ]
    names_by_index = resolve_joint_names(names, include_faces=options.faces)
    result = ReadResult()
    result.add_take(
        frames[:, list(names_by_index)],
        list(names_by_index.values()),
        fps=pose.body.fps or options.fps,
        source=str(path),
        name=path.stem,
    )
    return result


def _qualify_point_names(component_name: str, point_names: list[str]) -> list[str]:
    """Make names unique across components. For example, both hands have a `WRIST`."""
    prefix = component_name.casefold()
    if "face" in prefix:
        return create_numbered_names("face", len(point_names))
    if "hand" in prefix and len(point_names) == 21:
        return create_numbered_names(prefix, len(point_names))
    if "world" in prefix:
        return [f"world_{name}" for name in point_names]
    if "pose" in prefix or "body" in prefix:
        return point_names
    return [f"{prefix}_{name}" for name in point_names]
