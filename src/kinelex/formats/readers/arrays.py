"""DataFrames, NumPy arrays and .npy files."""

from pathlib import Path

import numpy as np
import pandas as pd

from kinelex.arrays import Array
from kinelex.errors import KinelexError
from kinelex.formats import limits
from kinelex.formats.joints import create_numbered_names, resolve_joint_names
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import ReadResult, wrap_parser_errors
from kinelex.formats.tables.cells import format_cell
from kinelex.formats.tables.header import infer_known_header
from kinelex.formats.tables.source import HEAD_ROW_COUNT, TableSource, move_index_to_columns
from kinelex.formats.tables.takes import read_table


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    with wrap_parser_errors("NumPy"):
        array = np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    return read_array(array, str(path), options)


def read_dataframe(dataframe: pd.DataFrame, source_name: str, options: ReadOptions) -> ReadResult:
    if dataframe.columns.equals(pd.RangeIndex(dataframe.shape[1])):
        return _read_unnamed_columns(dataframe, source_name, options)
    return _read_named_columns(move_index_to_columns(dataframe), source_name, options)


def read_array(array: Array, source_name: str, options: ReadOptions) -> ReadResult:
    """Read a 2D table, or an array of shape ([take_count,] frame_count, joint_count, 2 or 3)."""
    limits.VALUE_COUNT.check_count(array.size)
    if array.ndim == 2:
        return _read_unnamed_columns(pd.DataFrame(array), source_name, options)
    if array.ndim not in (3, 4) or array.shape[-1] not in (2, 3) or array.dtype.kind not in "fiu":
        raise KinelexError(
            f"It has dtype {array.dtype} and shape {array.shape}. "
            "Pass numbers of shape (frame_count, joint_count, 2 or 3)."
        )
    limits.check_shape(*array.shape[-3:])
    numbered_names = [str(index) for index in range(array.shape[-2])]
    joint_names = list(resolve_joint_names(numbered_names, include_faces=True).values())
    result = ReadResult()
    for number, frames in enumerate(array if array.ndim == 4 and array.size else [array], 1):
        result.add_take(frames, joint_names, fps=options.fps, source=source_name, name=str(number))
    return result


def _read_unnamed_columns(
    dataframe: pd.DataFrame, source_name: str, options: ReadOptions
) -> ReadResult:
    column_count = dataframe.shape[1]
    limits.COLUMN_COUNT.check_count(column_count)
    head_rows = [
        list(map(format_cell, row)) for row in dataframe.head(HEAD_ROW_COUNT).to_numpy(object)
    ]
    if column_count in (2, 3):
        default_names = list("xyz"[:column_count])
    else:
        default_names = create_numbered_names("channel", column_count)
    names = infer_known_header(head_rows, column_count) or default_names
    return _read_named_columns(dataframe.set_axis(names, axis=1), source_name, options)


def _read_named_columns(
    dataframe: pd.DataFrame, source_name: str, options: ReadOptions
) -> ReadResult:
    return read_table(TableSource.from_dataframes(lambda: iter([dataframe]), source_name), options)
