"""Maps file suffixes to readers.

To add a format, write a `FileReader` or `BatchReader` module in `readers/` and list it in
`FILE_FORMATS`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from kinelex import progress
from kinelex.errors import add_error_context
from kinelex.formats import limits
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import NoRecordingsError, ReadResult
from kinelex.vision import VIDEO_SUFFIXES
lazy from kinelex.formats.readers import (
    arrays,
    bvh,
    c3d,
    catalogue,
    delimited,
    excel,
    grt,
    jsonl,
    ntu,
    openpose,
    parquet,
    pictures,
    pose,
    project,
    uea,
    video,
)


class FileReader(Protocol):
    """A reader of one file at a time."""

    def read_file(self, path: Path, options: ReadOptions) -> ReadResult: ...


@runtime_checkable
class BatchReader(Protocol):
    """A reader of files that depend on each other, or that are read in parallel."""

    def read_files(self, paths: Sequence[Path], options: ReadOptions) -> dict[Path, ReadResult]: ...


@runtime_checkable
class RowReader(Protocol):
    """A reader whose files can also be the sidecar table of a directory."""

    def read_rows(self, path: Path, options: ReadOptions) -> Iterator[list[str]]: ...


class SchemeReader(Protocol):
    """A reader of sources that are written `SCHEME:NAME`."""

    def read_by_name(self, name: str, options: ReadOptions) -> ReadResult: ...


class FileFormat(NamedTuple):
    """`load_reader` is a function because evaluating a lazily imported name imports it."""

    name: str
    suffixes: tuple[str, ...]
    load_reader: Callable[[], FileReader | BatchReader]
    size_limit: limits.Limit = limits.IN_MEMORY_FILE_BYTES


_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
_PICTURE_FORMAT = FileFormat("picture", _PICTURE_SUFFIXES, lambda: pictures)
_TRACKED_PHOTO_FORMAT = FileFormat("tracked photo", _PICTURE_SUFFIXES, lambda: video)

# The first match wins, so `_keypoints.json` precedes `.json`.
FILE_FORMATS = (
    FileFormat(
        "CSV", (".csv", ".tsv", ".tab", ".txt"), lambda: delimited, limits.STREAMED_FILE_BYTES
    ),
    FileFormat("Excel", (".xlsx", ".xlsm", ".xls", ".ods"), lambda: excel),
    FileFormat("Parquet", (".parquet",), lambda: parquet, limits.STREAMED_FILE_BYTES),
    FileFormat("OpenPose", ("_keypoints.json",), lambda: openpose),
    FileFormat("JSON Lines", (".jsonl", ".ndjson", ".json"), lambda: jsonl),
    FileFormat("NumPy", (".npy",), lambda: arrays, limits.STREAMED_FILE_BYTES),
    FileFormat("BVH", (".bvh",), lambda: bvh),
    FileFormat("C3D", (".c3d",), lambda: c3d),
    FileFormat(".pose", (".pose",), lambda: pose),
    FileFormat("NTU skeleton", (".skeleton",), lambda: ntu),
    FileFormat("GRT", (".grt",), lambda: grt),
    FileFormat("UEA", (".ts",), lambda: uea),
    FileFormat("project", (".kinelex",), lambda: project, limits.STREAMED_FILE_BYTES),
    FileFormat("video", tuple(VIDEO_SUFFIXES), lambda: video, limits.STREAMED_FILE_BYTES),
    _PICTURE_FORMAT,
)
SCHEME_READERS: frozendict[str, Callable[[], SchemeReader]] = frozendict(
    catalogue=lambda: catalogue
)

_UNKNOWN_FORMAT_REASON = "It is in no format that kinelex reads. Save recordings as CSV."
_MODEL_FILE_REASON = "It is a model file, which has no recordings. Pass its training data instead."


def find_format(path: Path, options: ReadOptions) -> FileFormat | None:
    file_name = path.name.casefold()
    for file_format in FILE_FORMATS:
        if file_name.endswith(file_format.suffixes):
            is_tracked_photo = file_format is _PICTURE_FORMAT and options.track
            return _TRACKED_PHOTO_FORMAT if is_tracked_photo else file_format
    return None


def read_files(paths: Sequence[Path], options: ReadOptions) -> dict[Path, ReadResult]:
    """Read each of `paths` with the reader for its suffix. Unknown formats are skipped."""
    paths_by_format = defaultdict(list)
    results = {}
    for path in paths:
        if file_format := find_format(path, options):
            paths_by_format[file_format].append(path)
        else:
            is_model = path.suffix.casefold() == ".kxm"
            reason = _MODEL_FILE_REASON if is_model else _UNKNOWN_FORMAT_REASON
            results[path] = ReadResult.from_skipped_file(path, reason)
    for file_format, format_paths in paths_by_format.items():
        for path, result in _read_format(file_format, format_paths, options).items():
            if result.takes:
                result.formats.add(file_format.name)
            results[path] = result
    return results


def _read_format(
    file_format: FileFormat, paths: list[Path], options: ReadOptions
) -> dict[Path, ReadResult]:
    for path in paths:
        with add_error_context(path):
            file_format.size_limit.check_count(path.stat().st_size)
    reader = file_format.load_reader()
    if isinstance(reader, BatchReader):
        return reader.read_files(paths, options)
    results = {}
    for path in progress.report_progress(paths, "Reading files", len(paths)):
        with add_error_context(path):
            try:
                results[path] = reader.read_file(path, options)
            except NoRecordingsError as error:
                results[path] = ReadResult.from_skipped_file(path, error.reason)
    return results
