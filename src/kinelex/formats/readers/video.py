"""Videos and photos, converted to joint positions by the landmark tracker."""

from collections.abc import Sequence
from pathlib import Path

from kinelex.errors import KinelexError
from kinelex.formats.options import ReadOptions
from kinelex.formats.readers.pictures import find_mask_paths
from kinelex.formats.result import ReadResult
from kinelex.vision.batch import track_files_with_errors


def read_files(paths: Sequence[Path], options: ReadOptions) -> dict[Path, ReadResult]:
    mask_paths = set(find_mask_paths(paths).values())
    media_paths = [path for path in paths if path not in mask_paths]
    outcomes = track_files_with_errors(media_paths, options.track or "hand", options.mirrored)
    results = {}
    for path, outcome in zip(media_paths, outcomes, strict=True):
        if isinstance(outcome, KinelexError):
            results[path] = ReadResult.from_skipped_file(path, outcome.reason)
        else:
            results[path] = ReadResult([outcome.replace(source=str(path), name=path.stem)])
    return results
