"""A disk cache of arrays. A failed read is a cache miss, and a failed write is ignored."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from kinelex.arrays import Array
from kinelex.errors import KinelexError
from kinelex.files import write_atomically
from kinelex.vision.dependencies import import_dependency


def get_cache_directory() -> Path:
    directory = os.environ.get("KINELEX_CACHE")
    directory = directory or import_dependency("platformdirs").user_cache_dir("kinelex")
    return Path(directory).expanduser().absolute()


def compute_file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load_cached_arrays(key: str) -> dict[str, Array] | None:
    # A corrupt archive raises many exception types. Its CRCs detect corrupt array data.
    with suppress(Exception), _get_entry_path(key).open("rb") as file:
        return dict(np.load(file, allow_pickle=False))
    return None


def save_cached_arrays(key: str, arrays: dict[str, Any]) -> None:
    entry_path = _get_entry_path(key)
    with suppress(OSError, KinelexError):
        entry_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # holds personal data
        with write_atomically(entry_path, overwrite=True) as temporary_path:
            np.savez(temporary_path, **arrays)


def _get_entry_path(key: str) -> Path:
    return get_cache_directory() / "tracks" / f"{hashlib.sha256(key.encode()).hexdigest()}.npz"
