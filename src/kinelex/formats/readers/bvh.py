"""Biovision Hierarchy files. Forward kinematics converts their joint angles to positions."""

import shutil
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

lazy from pybvh import read_bvh_file

from kinelex.data.joint_names import normalize_rig_names
from kinelex.files import open_text
from kinelex.formats import limits
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import ReadResult, wrap_parser_errors


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    _check_declared_size(path)
    with (
        wrap_parser_errors("BVH"),
        TemporaryDirectory() as directory,
        warnings.catch_warnings(action="ignore"),
    ):
        # pybvh accepts only a path, and decodes it as UTF-8.
        utf8_path = Path(directory, "motion.bvh")
        with open_text(path, options.encoding) as file, utf8_path.open("w", newline="") as copy:
            shutil.copyfileobj(file, copy)
        motion = read_bvh_file(utf8_path)
        frames = motion.joint_positions()
        joint_names = motion.joint_names
        fps = motion.fps
    result = ReadResult()
    result.add_take(
        frames, normalize_rig_names(joint_names), fps=fps, source=str(path), name=path.stem
    )
    return result


def _check_declared_size(path: Path) -> None:
    joint_count = 0
    with path.open("rb") as file:
        for line in file:
            keyword, *arguments = line.split() or [b""]
            joint_count += keyword in (b"ROOT", b"JOINT")
            limits.JOINT_COUNT.check_count(joint_count)
            if keyword == b"Frames:" and arguments and arguments[0].isdigit():
                limits.check_shape(int(arguments[0][:30]), joint_count)
                return
