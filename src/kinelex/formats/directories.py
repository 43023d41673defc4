"""Directories of GESTURE/FILE or GESTURE/PERSON/FILE, with optional sidecar tables of metadata."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from kinelex.data.details import Details, normalize_name
from kinelex.errors import KinelexError, add_error_context
from kinelex.files import check_decoded
from kinelex.formats import limits
from kinelex.formats.options import ReadOptions
from kinelex.formats.registry import RowReader, find_format, read_files
from kinelex.formats.result import SYSTEM_FILE_REASON, NoRecordingsError, ReadResult, SkippedInput
from kinelex.formats.tables.cells import parse_number, unescape_formula
from kinelex.formats.tables.column_names import ANGLE_ROLES, find_role_columns, has_point_columns

_SYSTEM_FILE_PATTERN = re.compile(
    r"\..*|~\$.*|__macosx|thumbs\.db|desktop\.ini|icon\r", re.IGNORECASE
)
# Reading a project next to the files that it imported would duplicate every take.
_KINELEX_SUFFIXES = (".kinelex", ".kxm")
_DETAIL_NAMES_BY_ROLE = frozendict(gesture="label", take_name="name", hand="hand", origin="origin")
_MAX_SIDECAR_HEADER_LINE = 10


def read_directory(root: Path, options: ReadOptions) -> ReadResult:
    with add_error_context(root):
        file_paths, skipped = _list_files(root)
    sidecars = _SidecarIndex(root, file_paths, options)
    combined_result = ReadResult(skipped=skipped + sidecars.unmatched_entries)
    results = read_files([path for path in file_paths if path not in sidecars.table_paths], options)
    _skip_metadata_tables(results, root)
    sidecar_order = {path: index for index, path in enumerate(sidecars.details_by_path)}
    file_counts = Counter(path.parent for path, result in results.items() if result.takes)
    for path in sorted(
        results, key=lambda path: (sidecar_order.get(path, len(sidecar_order)), path.parts)
    ):
        result = results[path]
        path_parts = path.relative_to(root).parts
        if "OpenPose" in result.formats and len(path_parts) > 2 and file_counts[path.parent] == 1:
            path_parts = path_parts[:-1]  # a directory of one video's frames is not a person
        with add_error_context(path):
            _assign_details(result, path_parts, sidecars.details_by_path.get(path, {}))
        combined_result.extend(result)
    return combined_result


def is_ignored(name: str) -> bool:
    """Return whether a file or directory called `name` is never read as part of a directory."""
    return _is_system_file(name) or name.casefold().endswith(_KINELEX_SUFFIXES)


def walk_directory(
    directory: Path, visited: set[Path] | None = None, depth: int = 0
) -> Iterator[Path]:
    """Yield every entry below `directory`, following symbolic links to each directory once."""
    limits.NESTING_DEPTH.check_count(depth)
    visited = visited or set()
    visited.add(directory.resolve())
    for path in sorted(directory.iterdir()):
        yield path
        if not _is_system_file(path.name) and path.is_dir() and path.resolve() not in visited:
            yield from walk_directory(path, visited, depth + 1)


def _is_system_file(name: str) -> bool:
    return bool(_SYSTEM_FILE_PATTERN.fullmatch(name))


def _list_files(root: Path) -> tuple[list[Path], list[SkippedInput]]:
    file_paths = []
    skipped = []
    for path in walk_directory(root):
        if _is_system_file(path.name):
            skipped.append(SkippedInput(str(path), SYSTEM_FILE_REASON))
        elif is_ignored(path.name):
            skipped.append(SkippedInput(str(path), "It is a kinelex project or model."))
        elif path.is_file():
            file_paths.append(path)
            limits.FILE_COUNT.check_count(len(file_paths))
        elif not path.is_dir():
            skipped.append(SkippedInput(str(path), "It is a broken link or a special file."))
    return file_paths, skipped


def _skip_metadata_tables(results: dict[Path, ReadResult], root: Path) -> None:
    """Skip top-level files of signals, such as participant lists, next to points or pictures."""
    if any(take.kind != "signals" for result in results.values() for take in result.takes):
        for path, result in results.items():
            if path.parent == root and result.takes and result.takes[0].kind == "signals":
                results[path] = ReadResult.from_skipped_file(path, "It has no position columns.")


def _assign_details(
    result: ReadResult, path_parts: tuple[str, ...], sidecar_details: Details
) -> None:
    """Apply metadata in order of precedence: the sidecar, the file's content, the file's path."""
    path_details: Details = {}
    if not any(take.label or take.events for take in result.takes):
        if len(path_parts) > 1:
            path_details["label"] = path_parts[0]
        else:
            result.takes = [take.label_by_file_name(path_parts[0]) for take in result.takes]
    if len(path_parts) > 2 and not any(take.person for take in result.takes):
        path_details["person"] = path_parts[1]
    if changes := path_details | sidecar_details:
        result.takes = [take.replace(**changes) for take in result.takes]


class _SidecarIndex:
    """Metadata from top-level tables with a `file` column. `details_by_path` is in row order."""

    def __init__(self, root: Path, file_paths: Sequence[Path], options: ReadOptions) -> None:
        self.details_by_path: dict[Path, Details] = {}
        self.table_paths: set[Path] = set()
        self.unmatched_entries: list[SkippedInput] = []
        self._paths_by_key: dict[str, set[Path]] = defaultdict(set)
        for path in file_paths:
            relative_name = path.relative_to(root).as_posix()
            for name in (relative_name, f"{root.name}/{relative_name}", path.name, path.stem):
                self._paths_by_key[_normalize_path(name)].add(path)
        for path in file_paths:
            if path.parent != root or not (file_format := find_format(path, options)):
                continue
            reader = file_format.load_reader()
            if isinstance(reader, RowReader):
                with add_error_context(path):
                    try:
                        self._read_table(path, reader.read_rows(path, options), options)
                    except NoRecordingsError:
                        if path in self.table_paths:
                            raise

    def _read_table(
        self, table_path: Path, rows: Iterator[list[str]], options: ReadOptions
    ) -> None:
        numbered_rows = enumerate(rows, 1)
        for _, header in islice(numbered_rows, _MAX_SIDECAR_HEADER_LINE):
            role_columns = _find_sidecar_roles(header, options)
            if "file" in role_columns and len(role_columns) > 1:
                break
        else:
            return
        if has_point_columns(header) or "time" in role_columns:
            return
        self.table_paths.add(table_path)
        for line_number, row in numbered_rows:
            check_decoded(
                ["".join(row)], options.encoding or "utf-8", first_line_number=line_number
            )
            cells = {
                role: unescape_formula(row[column].strip()) if column < len(row) else ""
                for role, column in role_columns.items()
            }
            matching_paths = self._paths_by_key.get(_normalize_path(cells["file"]), set())
            if len(matching_paths) > 1:
                raise KinelexError(
                    f"line {line_number}: several files match {cells['file']}. "
                    "Include the directory in the name."
                )
            if matching_paths:
                details = self.details_by_path.setdefault(min(matching_paths), {})
                details.update(_parse_sidecar_row(cells, line_number))
            elif cells["file"]:
                reason = f"{table_path.name} lists it, but it is not in the directory."
                self.unmatched_entries.append(SkippedInput(cells["file"], reason))


def _normalize_path(name: str) -> str:
    return (normalize_name(name) or "").replace("\\", "/").removeprefix("./")


def _find_sidecar_roles(header: list[str], options: ReadOptions) -> dict[str, int]:
    try:
        return find_role_columns(header, options)
    except KinelexError:  # the column names in `options` may exist only in the recordings
        return find_role_columns(header, ReadOptions())


def _parse_sidecar_row(cells: dict[str, str], line_number: int) -> Details:
    values: Any = {
        name: cells[role] or None for role, name in _DETAIL_NAMES_BY_ROLE.items() if role in cells
    }
    details: Details = values
    # An empty gesture cell clears the label only in an export, which has a `take_name` column.
    if not cells.get("gesture") and "take_name" not in cells:
        details.pop("label", None)
    if cells.get("person"):
        details["person"] = cells["person"]
    angles = []
    for role in ANGLE_ROLES:
        try:
            angles.append(parse_number(cells.get(role, ""), None))
        except ValueError as error:
            raise KinelexError(f"line {line_number}, column {role!r}: {error}") from None
    if not all(map(math.isnan, angles)):
        details["angles"] = angles
    return details
