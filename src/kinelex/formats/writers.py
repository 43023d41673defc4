"""Writes takes in a form that `read` restores exactly, and tables that are safe in spreadsheets."""

import re
import secrets
import shutil
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from kinelex.data import Layout, Take
from kinelex.errors import KinelexError
from kinelex.files import PathLike, check_output_path, write_atomically
from kinelex.files.writing import copy_permissions, create_exists_error
from kinelex.formats.result import wrap_parser_errors
from kinelex.formats.tables.cells import escape_formula
from kinelex.formats.tables.serialization import build_optional_columns, build_table
from kinelex.preprocessing.retargeting import conform_take
lazy from kinelex.data.picture import save_picture

_SIDECAR_NAME = "takes.csv"


def write(takes: Iterable[Take], path: PathLike, overwrite: bool = False) -> None:
    """Write a .csv or .parquet table or, for pictures, a directory of PNGs and a sidecar table."""
    takes = _conform_takes(list(takes))
    path = Path(path)
    suffix = path.suffix.casefold()
    has_pictures = takes[0].kind == "picture"
    if has_pictures == (suffix in (".csv", ".parquet")):
        expected_output = "a directory for pictures" if has_pictures else "a .csv or .parquet file"
        raise KinelexError(
            f"These takes cannot be written to {path}. Specify {expected_output}.", parameter="path"
        )
    if has_pictures:
        _write_pictures(takes, path, overwrite)
        return
    check_output_path(path, overwrite=overwrite)
    table = build_table(takes)
    if suffix == ".csv":
        write_results(table, path, overwrite)
        return
    with wrap_parser_errors("Parquet"), write_atomically(path, overwrite=overwrite) as temp_path:
        table.to_parquet(temp_path, index=False)


def write_results(table: pd.DataFrame, path: PathLike, overwrite: bool = False) -> None:
    """Write `table` as CSV with formulas escaped. An unnamed integer index is omitted."""
    if any(table.index.names) or table.index.dtype.kind not in "iu":
        table = table.reset_index(allow_duplicates=True)
    columns = {
        index: column if column.dtype.kind in "fiubmM" else column.map(_escape_cell)
        for index, (_, column) in enumerate(table.items())
    }
    header = [escape_formula(str(name)) for name in table.columns]
    with write_atomically(path, overwrite=overwrite) as temp_path:
        # Excel needs the byte-order mark to detect UTF-8.
        pd.DataFrame(columns).to_csv(
            temp_path, header=header, index=False, encoding="utf-8-sig", lineterminator="\r\n"
        )


def _conform_takes(takes: list[Take]) -> list[Take]:
    if not takes:
        raise KinelexError("There are no takes to write.", parameter="takes")
    # The largest layout rejects takes that lack joints. A smaller one would drop joints silently.
    reference_take = max(takes, key=lambda take: take.frames[0].size)
    layout = Layout.from_take(reference_take)
    return [conform_take(take, layout, reference_take.location) for take in takes]


def _escape_cell(cell: Any) -> Any:
    return _escape_text(cell) if isinstance(cell, str) else cell


@lru_cache(16)  # every row of a take repeats the same text
def _escape_text(text: str) -> str:
    if re.search("[\0\ud800-\udfff]", text):
        raise KinelexError(
            f"{text!r} contains a NUL or surrogate character, which CSV cannot store. Rename it."
        )
    return escape_formula(text)


def _write_pictures(takes: list[Take], directory: Path, overwrite: bool) -> None:
    directory = directory.resolve()
    _check_output_directory(directory, overwrite)
    file_names = [
        f"{_sanitize_directory_name(take.label)}/{number:06}.png"
        for number, take in enumerate(takes, 1)
    ]
    sidecar_columns = {
        "file": file_names,
        "gesture": [take.label for take in takes],
        "person": [take.person for take in takes],
        "take_name": [take.name for take in takes],
        **build_optional_columns(takes),
    }
    temp_directory = directory.with_name(f".{secrets.token_hex(6)}")
    backup_directory = directory.with_name(f".{secrets.token_hex(6)}")
    try:
        temp_directory.mkdir(0o700 if directory.exists() else 0o777)
        for take, file_name in zip(takes, file_names, strict=True):
            picture_path = temp_directory / file_name
            picture_path.parent.mkdir(parents=True, exist_ok=True)
            save_picture(take.frames[0], picture_path)
        write_results(pd.DataFrame(sidecar_columns), temp_directory / _SIDECAR_NAME)
        _check_output_directory(directory, overwrite)  # another process may have written to it
        if directory.exists():
            copy_permissions(directory, temp_directory)
            if overwrite:
                directory.rename(backup_directory)
            else:
                directory.rmdir()
        temp_directory.rename(directory)  # fails, like `rmdir`, if `directory` is no longer empty
        shutil.rmtree(backup_directory, ignore_errors=True)
    except OSError as error:
        raise KinelexError(
            f"It cannot be written: {error.strerror or error}.", path=directory
        ) from None
    finally:
        shutil.rmtree(temp_directory, ignore_errors=True)


def _check_output_directory(directory: Path, overwrite: bool) -> None:
    """Reject a `directory` that contains anything but an export, even with `overwrite`."""
    if not directory.exists():
        check_output_path(directory, overwrite=False)
    file_names = {
        path.relative_to(directory).as_posix() for path in directory.rglob("*") if not path.is_dir()
    }
    is_export = _SIDECAR_NAME in file_names and all(
        re.fullmatch(r"[^/]+/\d{6}\.png|(.*/)?\.DS_Store", file_name)
        for file_name in file_names - {_SIDECAR_NAME}
    )
    if (directory.exists() and not directory.is_dir()) or (file_names and not is_export):
        raise KinelexError(
            "It exists and is not an export of pictures. Specify a new directory.", path=directory
        )
    if file_names and not overwrite:
        raise create_exists_error(directory)


def _sanitize_directory_name(label: str | None) -> str:
    """Return a name that is valid on every platform. The sidecar table keeps the exact label."""
    name = re.sub(r"[^\w-]", "_", label or "")[:40].strip("_") or "gesture"
    return f"{name}_" if re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name) else name
