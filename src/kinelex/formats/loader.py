"""Dispatches a source to its reader, and normalizes the takes of all its files together."""

import os
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd

from kinelex.data import Take
from kinelex.data.labels import choose_spellings, count_labels, rename_labels
from kinelex.data.take import collect_labels
from kinelex.errors import KinelexError, add_error_context, format_list, format_option
from kinelex.formats.constant_channels import drop_constant_channels
from kinelex.formats.options import ReadOptions
from kinelex.formats.registry import SCHEME_READERS, read_files
from kinelex.formats.result import SYSTEM_FILE_REASON, ReadResult, SkippedInput
lazy from kinelex.formats.directories import read_directory
lazy from kinelex.formats.readers.arrays import read_array, read_dataframe


def read(source: object, **options: Any) -> list[Take]:
    """Return the takes of a file, a directory, a DataFrame, a NumPy array, or a list of those.

    `options` are the fields of `ReadOptions`. Skipped input emits a `KinelexWarning`.
    """
    result = load_source(source, ReadOptions.from_dict(options))
    result.emit_skip_warnings()
    return result.takes


def load_source(source: object, options: ReadOptions | None = None) -> ReadResult:
    """Like `read`, but list skipped input in the result instead of emitting warnings."""
    result = collect_results(source, options or ReadOptions())
    if result.errors:
        raise result.errors[0]
    return result


def collect_results(source: object, options: ReadOptions) -> ReadResult:
    """Like `load_source`, but list a source without takes in `errors` instead of raising."""
    result = _read_source(source, options)
    if not options.case_sensitive:
        replacements = choose_spellings(count_labels(result.takes), result.fixed_labels)
        result.takes = rename_labels(result.takes, replacements)
        result.add_spelling_notes(replacements)
    if not options.keep_constants:
        result.takes, dropped_names = drop_constant_channels(result.takes, result.optional_channels)
        if dropped_names:
            reason = (
                "Each is constant within every take. To train on them, "
                f"pass {format_option('keep_constants', True)}."
            )
            location = f"the channels {format_list(dropped_names, 12)}"
            result.skipped.append(SkippedInput(location, reason))
    return result


def _read_source(source: object, options: ReadOptions) -> ReadResult:
    if isinstance(source, Take):
        return ReadResult([source], fixed_labels=collect_labels([source]))
    source_name = "The source"
    if isinstance(source, str | os.PathLike):
        source_name = os.fsdecode(source)
        result = _read_path(source_name, options)
    elif isinstance(source, list | tuple):
        result = ReadResult()
        for item in source:
            result.extend(_read_source(item, options))
    else:
        result = _read_object(source, options)
    if not result.takes and not result.errors:
        result.errors.append(_create_empty_source_error(source_name, result))
    return result


def _create_empty_source_error(source_name: str, result: ReadResult) -> KinelexError:
    skipped = [entry for entry in result.skipped if entry.reason != SYSTEM_FILE_REASON]
    if not skipped:
        return KinelexError(
            f"{source_name} holds no recordings. Pass a table, or a directory of GESTURE/FILE."
        )
    file_name, reason = skipped[0]
    if len(skipped) == 1 and Path(file_name) == Path(source_name):
        return KinelexError(reason, path=file_name)
    return KinelexError(f"{source_name} holds no usable recordings. {file_name}: {reason}")


def _read_path(source: str, options: ReadOptions) -> ReadResult:
    scheme, colon, name = source.partition(":")
    if colon and scheme in SCHEME_READERS:
        result = SCHEME_READERS[scheme]().read_by_name(name, options)
        result.formats.add(scheme)
        return result
    path = Path(os.path.expanduser(source))  # noqa: PTH111 - `Path` raises for an unknown ~user
    with add_error_context(path):
        is_directory = bool(source) and path.is_dir()
        is_file = path.is_file()
    if is_directory:
        return read_directory(path, options)
    if not is_file:
        raise KinelexError("There is no file or directory at this path.", path=source or None)
    return next(iter(read_files([path], options).values()))


def _read_object(source: object, options: ReadOptions) -> ReadResult:
    type_name = type(source).__name__
    if not isinstance(source, pd.DataFrame | np.ndarray):
        raise KinelexError(
            f"A source of type {type_name} cannot be read. "
            "Pass a path, a DataFrame or a NumPy array.",
            parameter="source",
        )
    with add_error_context(type_name):
        if isinstance(source, pd.DataFrame):
            result = read_dataframe(source, type_name, options)
        else:
            result = read_array(source, type_name, options)
    result.formats.add(type_name)
    return result
