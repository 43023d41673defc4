"""The container of every model format: `model.json` and raw little-endian arrays in a zip."""

import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from kinelex.arrays import Array
from kinelex.errors import KinelexError
from kinelex.files import PathLike, write_atomically

FORMAT_NAME = "kinelex-model"
FORMAT_VERSION = 2
MAX_BYTES = 2**31
MAX_HEADER_BYTES = 2**24
_HEADER_NAME = "model.json"


class UnsupportedModelError(KinelexError):
    """A model that may be intact, but is too new or too large."""


def round_to_float16(array: Array) -> Array:
    """Return float32 values that a model file stores in half the bytes."""
    limit = np.finfo(np.float16).max
    return np.asarray(array.clip(-limit, limit), np.float16).astype(np.float32)


def write_archive(
    path: PathLike, header: dict[str, Any], arrays: dict[str, Array], *, overwrite: bool
) -> None:
    if sum(array.nbytes for array in arrays.values()) > MAX_BYTES - MAX_HEADER_BYTES:
        raise KinelexError(
            f"The model is over {MAX_BYTES >> 30} GB. Use the method auto.", path=path
        )
    arrays = {name: _convert_for_storage(array) for name, array in arrays.items()}
    index = {
        name: {"type": array.dtype.str, "shape": array.shape} for name, array in arrays.items()
    }
    text = json.dumps({"format": FORMAT_NAME, "version": FORMAT_VERSION, **header, "arrays": index})
    with (
        write_atomically(path, overwrite=overwrite) as temporary_path,
        zipfile.ZipFile(temporary_path, "w") as archive,
    ):
        # `ZipInfo` has a fixed date, so the same takes give the same bytes.
        archive.writestr(zipfile.ZipInfo(_HEADER_NAME), text, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            # Deflating the large arrays would save little, and slow down loading.
            compression = zipfile.ZIP_DEFLATED if array.nbytes < 1 << 16 else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(name), array.tobytes(), compression)


def read_archive(path: PathLike) -> tuple[int, dict[str, Any], dict[str, Array]]:
    """Return the format version, the header and the arrays. A damaged file may raise anything."""
    with zipfile.ZipFile(path) as archive:
        header = _read_header(archive)
        if (version := header["version"]) > FORMAT_VERSION:
            raise UnsupportedModelError(
                f"It is a model of format {version}, and this kinelex reads up to "
                f"{FORMAT_VERSION}. Upgrade kinelex.",
                path=path,
            )
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise UnsupportedModelError(
                f"It is over the {MAX_BYTES >> 30} GB that a model may hold.", path=path
            )
        arrays = {}
        for name, description in header["arrays"].items():
            dtype = np.dtype(description["type"])
            byte_count = math.prod(map(int, description["shape"])) * dtype.itemsize
            if dtype.kind not in "biuf" or byte_count != archive.getinfo(name).file_size:
                raise ValueError(f"{name} does not match the header")
            array = np.frombuffer(archive.read(name), dtype).reshape(description["shape"])
            arrays[name] = array.astype(np.float32) if dtype == np.float16 else array
    return version, header, arrays


def is_model_file(path: PathLike) -> bool:
    """Return whether `path` is a model that this version reads, which training may replace."""
    try:
        with zipfile.ZipFile(Path(path)) as archive:
            return bool(_read_header(archive)["version"] <= FORMAT_VERSION)
    except Exception:  # whatever cannot be read as a model is not one
        return False


def _convert_for_storage(array: Array) -> Array:
    """Return `array` as little-endian, and as float16 where that is lossless."""
    if array.dtype == np.float32:
        with np.errstate(over="ignore"):
            half_precision = array.astype("<f2")
        if np.array_equal(half_precision, array):
            return half_precision
    return array.astype(array.dtype.newbyteorder("<"), copy=False)


def _read_header(archive: zipfile.ZipFile) -> dict[str, Any]:
    if archive.getinfo(_HEADER_NAME).file_size > MAX_HEADER_BYTES:
        raise ValueError("the header is too large")
    header: dict[str, Any] = json.loads(archive.read(_HEADER_NAME))
    if header["format"] != FORMAT_NAME:
        raise ValueError("it is another program's file")
    return header
