"""Detects output paths that would modify a source."""

import os
from pathlib import Path

from kinelex.formats.directories import is_ignored, walk_directory
from kinelex.formats.options import ReadOptions
from kinelex.formats.readers.delimited import get_class_names_path
from kinelex.formats.registry import SCHEME_READERS, find_format


def is_part_of_source(output_path: Path, source: str, *, is_directory: bool = False) -> bool:
    """Return whether reading `source` reads `output_path`, or would once that is written.

    With `is_directory`, the output is a directory of pictures, which is replaced as a whole.
    """
    scheme, _, name = source.partition(":")
    source = name.removesuffix(":pictures") if name and scheme in SCHEME_READERS else source
    source_path = Path(os.path.expanduser(source))  # noqa: PTH111 - `Path` raises for an unknown ~user
    resolved_output = output_path.resolve()
    if not source_path.exists():
        return False
    paths = [source_path]
    if source_path.is_dir():
        # A symbolic link can put a file or directory from anywhere into the source.
        paths += filter(_is_followed_link, walk_directory(source_path))
    elif source_path.suffix.casefold() == ".csv":
        paths.append(get_class_names_path(source_path))
    is_readable = is_directory or find_format(resolved_output, ReadOptions()) is not None
    for path in filter(Path.exists, paths):
        if _find_relative_parts(path.resolve(), resolved_output) is not None:
            return True
        parts = _find_relative_parts(resolved_output, path)
        if parts and is_readable and not any(map(is_ignored, parts)):
            return True
    return False


def _is_followed_link(path: Path) -> bool:
    is_link = path.is_symlink() and not is_ignored(path.name)
    return is_link and (path.is_dir() or find_format(path, ReadOptions()) is not None)


def _find_relative_parts(path: Path, ancestor: Path) -> tuple[str, ...] | None:
    """Return the parts of `path` below `ancestor`. File identity also covers letter case."""
    for candidate in (path, *path.parents) if ancestor.exists() else ():
        if candidate.exists() and candidate.samefile(ancestor):
            return path.relative_to(candidate).parts
    return None
