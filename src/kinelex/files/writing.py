"""Atomic writes that keep a replaced file's permissions and replace only with `overwrite`."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kinelex.errors import KinelexError, format_option

type PathLike = str | os.PathLike[str]


@contextmanager
def write_atomically(target: PathLike, *, overwrite: bool) -> Iterator[Path]:
    """Yield a temporary path that replaces `target` only if the block succeeds.

    If `target` is a symbolic link, the file that it points to is replaced.
    """
    path = Path(target)
    check_output_path(path, overwrite=overwrite)
    real_path = path.resolve()
    temporary_path = real_path.with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        # The new content of a private file must not be readable while it is written.
        temporary_path.touch(0o600 if real_path.exists() else 0o666, exist_ok=False)
        yield temporary_path
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())
        if not overwrite:
            real_path.touch(exist_ok=False)  # fails if another process created it meanwhile
        elif real_path.exists():
            copy_permissions(real_path, temporary_path)
        temporary_path.replace(real_path)
    except FileExistsError:
        raise create_exists_error(path) from None
    except OSError as error:
        raise KinelexError(f"It cannot be written: {error.strerror or error}.", path=path) from None
    finally:
        if temporary_path.exists():
            temporary_path.unlink()


def copy_permissions(source: Path, destination: Path) -> None:
    """Copy the mode, access control list and, where the process may, the group and owner."""
    if hasattr(os, "chown"):
        status = source.stat()
        with suppress(OSError):
            os.chown(destination, -1, status.st_gid)
            os.chown(destination, status.st_uid, -1)
    shutil.copystat(source, destination)
    os.utime(destination)  # `copystat` also copies the modification time


def check_output_path(target: PathLike, *, overwrite: bool) -> None:
    """Reject a `target` that cannot be written. Call it before a long computation to fail early."""
    path = Path(target)
    if path.is_dir():
        raise KinelexError("It is a directory. Name a file.", path=path)
    if path.exists() and not path.is_file():
        raise KinelexError("It is a device or a pipe. Name a regular file.", path=path)
    if not path.parent.is_dir():
        raise KinelexError(f"It cannot be written: there is no directory {path.parent}.", path=path)
    if path.exists() and not overwrite:
        raise create_exists_error(path)


def create_exists_error(path: Path) -> KinelexError:
    return KinelexError(
        f"It exists. Choose another name, or pass {format_option('overwrite', True)}.",
        path=path,
        parameter="overwrite",
    )
