"""Pictures of hands, each with an optional mask file."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

from kinelex import progress
from kinelex.data import Take
from kinelex.errors import KinelexError, format_option
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import ReadResult
lazy from kinelex.data.hand_mask import HandMaskError

_MASK_NAME_PATTERN = re.compile(r"(.+)[._]mask", re.IGNORECASE)


def read_files(paths: Sequence[Path], options: ReadOptions) -> dict[Path, ReadResult]:
    masks_by_picture = find_mask_paths(paths)
    mask_paths = set(masks_by_picture.values())
    picture_paths = [path for path in paths if path not in mask_paths]
    context = copy_context()  # worker threads need the caller's `format_option` formatter
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        results = pool.map(
            lambda path: context.copy().run(_read_picture, path, masks_by_picture.get(path)),
            picture_paths,
        )
        reported_results = progress.report_progress(results, "Reading pictures", len(picture_paths))
        return dict(zip(picture_paths, reported_results, strict=True))
    finally:
        pool.shutdown(cancel_futures=True)


def find_mask_paths(paths: Sequence[Path]) -> dict[Path, Path]:
    """Map each picture NAME.* to the NAME_mask.* or NAME.mask.* in its directory, if any."""
    masks = {
        (path.parent, match[1]): path
        for path in paths
        if (match := _MASK_NAME_PATTERN.fullmatch(path.stem))
    }
    return {
        path: masks[path.parent, path.stem] for path in paths if (path.parent, path.stem) in masks
    }


def _read_picture(path: Path, mask_path: Path | None) -> ReadResult:
    try:
        return ReadResult([Take.from_picture(path, mask_path, source=str(path), name=path.stem)])
    except HandMaskError as error:
        reason = f"{error.reason} Or pass {format_option('track', 'hand')} to use its joints."
    except KinelexError as error:
        reason = error.reason
    return ReadResult.from_skipped_file(path, reason)
