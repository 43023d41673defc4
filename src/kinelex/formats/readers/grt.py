"""Gesture Recognition Toolkit training data: labeled time series, or labeled samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kinelex.arrays import Array
from kinelex.files import read_nonempty_lines
from kinelex.formats import limits
from kinelex.formats.joints import create_numbered_names
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import NoRecordingsError, ReadResult, create_invalid_file_error


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    lines = read_nonempty_lines(path)
    if not lines or not lines[0].startswith("GRT_LABELLED") or "CLASSIFICATION" not in lines[0]:
        raise NoRecordingsError("It is not labelled GRT classification data.")
    parse_examples = _parse_time_series if "TIME_SERIES" in lines[0] else _parse_samples
    try:
        examples = list(parse_examples(lines))
        declared_count = int(_get_field(lines, "TotalNumTrainingExamples", "TotalNumExamples"))
        if len(examples) != declared_count:
            raise ValueError(f"it declares {declared_count} examples but has {len(examples)}")
    except ValueError as error:
        raise create_invalid_file_error("GRT", str(error)) from None
    result = ReadResult()
    for number, (label, values) in enumerate(examples, 1):
        # GRT does not name its dimensions. Two are read as a cursor, and others as signals.
        is_cursor = values.shape[1] == 2
        frames = values[:, None] if is_cursor else values[..., None]
        names = ["cursor"] if is_cursor else create_numbered_names("channel", values.shape[1])
        result.add_take(
            frames, names, label=label, fps=options.fps, source=str(path), name=str(number)
        )
    return result


def _get_field(lines: list[str], *names: str) -> str:
    """Return the value of the first `NAME: VALUE` line whose name is in `names`."""
    for line in lines:
        name, _, value = line.partition(":")
        if name in names:
            return value.strip()
    raise ValueError(f"{names[0]} is missing")


def _parse_time_series(lines: list[str]) -> Iterator[tuple[str, Array]]:
    dimension_count = int(_get_field(lines, "NumDimensions"))
    for index, line in enumerate(lines):
        if line.startswith("TimeSeriesData"):
            header_lines = lines[max(index - 2, 0) : index]
            row_count = int(_get_field(header_lines, "TimeSeriesLength"))
            limits.check_shape(row_count, dimension_count, 1)
            data_lines = lines[index + 1 : index + 1 + row_count]
            values = np.array([row.split() for row in data_lines], float)
            if values.shape != (row_count, dimension_count):
                raise ValueError(
                    f"a series has shape {values.shape}, not {(row_count, dimension_count)}"
                )
            yield _get_field(header_lines, "ClassID"), values


def _parse_samples(lines: list[str]) -> Iterator[tuple[str, Array]]:
    dimension_count = int(_get_field(lines, "NumDimensions"))
    limits.JOINT_COUNT.check_count(dimension_count)
    data_start = next(
        (index + 1 for index, line in enumerate(lines) if line.endswith("Data:")), len(lines)
    )
    for label, *values in map(str.split, lines[data_start:]):
        if len(values) != dimension_count:
            raise ValueError(f"a sample has {len(values)} values, not {dimension_count}")
        yield label, np.array([values], float)
