"""The .ts files of the UEA archive, aeon and sktime."""

import re
from pathlib import Path

import numpy as np

from kinelex.arrays import Array
from kinelex.files import check_decoded, open_text
from kinelex.formats import limits
from kinelex.formats.joints import create_numbered_names
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import NoRecordingsError, ReadResult, create_invalid_file_error

_COORDINATE_PATTERN = re.compile(r"# ?[0-9]+\. ([\w ]+), ([XYZ]) coordinate")


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    with open_text(path, options.encoding, errors="replace") as file:
        lines = [line.strip() for line in file]
    tags = [" ".join(line.casefold().split()[:2]) if line.startswith("@") else "" for line in lines]
    if "@data" not in tags:
        raise NoRecordingsError("It has no @data line, so it is not a UEA time series file.")
    if "@timestamps true" in tags:
        raise NoRecordingsError("UEA files with timestamps are not supported. Save it as a table.")
    # Files in the archive have undecodable comments.
    check_decoded(("" if line.startswith("#") else line for line in lines), file.encoding)
    data_start = tags.index("@data") + 1
    joint_names = _parse_joint_names(lines[:data_start])
    has_labels = "@classlabel true" in tags
    result = ReadResult()
    case_lines = (line for line in lines[data_start:] if line and not line.startswith("#"))
    for case_number, line in enumerate(case_lines, 1):
        series = line.split(":")
        label = series.pop() if has_labels else None
        values = _parse_case(series, case_number)
        has_points = 3 * len(joint_names) == len(series)
        frames = values.reshape(len(values), -1, 3 if has_points else 1)
        names = joint_names if has_points else create_numbered_names("channel", len(series))
        result.add_take(
            frames, names, label=label, fps=options.fps, source=str(path), name=str(case_number)
        )
    return result


def _parse_joint_names(header_lines: list[str]) -> list[str]:
    """Return the joints that the archive's motion datasets list in comments, or an empty list."""
    coordinates = [
        match.groups() for match in map(_COORDINATE_PATTERN.match, header_lines) if match
    ]
    names = list(dict.fromkeys(name for name, _ in coordinates))
    is_complete = coordinates == [(name, axis) for name in names for axis in "XYZ"]
    return ["_".join(name.casefold().split()) for name in names] if is_complete else []


def _parse_case(series: list[str], case_number: int) -> Array:
    """Return values of shape (frame_count, len(series))."""
    limits.JOINT_COUNT.check_count(len(series))
    try:
        values = np.array([text.replace("?", "nan").split(",") for text in series], float)
    except ValueError:
        values = np.empty(0)
    if not values.size:
        raise create_invalid_file_error(
            "UEA", f"case {case_number} does not consist of numeric series of equal length"
        )
    return values.T
