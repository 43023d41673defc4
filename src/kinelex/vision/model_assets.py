"""MediaPipe's model files: taken from KINELEX_MODELS, or downloaded once and verified."""

import math
import os
from pathlib import Path
from typing import NamedTuple
lazy from http.client import HTTPException
lazy from urllib.request import urlopen

from kinelex.errors import KinelexError
from kinelex.progress import report_progress
from kinelex.vision.cache import compute_file_digest, get_cache_directory
from kinelex.vision.dependencies import import_dependency

BASE_URL = "https://storage.googleapis.com/mediapipe-models"
_CHUNK_BYTES = 1 << 16
_TIMEOUT_SECONDS = 30


class ModelAsset(NamedTuple):
    family: str
    name: str
    size_bytes: int
    sha256: str

    @property
    def file_name(self) -> str:
        return f"{self.name}.task"

    @property
    def url(self) -> str:
        return f"{BASE_URL}/{self.family}/{self.name}/float16/1/{self.file_name}"


_HAND_ASSET = ModelAsset(
    "hand_landmarker",
    "hand_landmarker",
    7_819_105,
    "fbc2a30080c3c557093b5ddfc334698132eb341044ccee322ccf8bcf3607cde1",
)
_BODY_ASSET = ModelAsset(
    "pose_landmarker",
    "pose_landmarker_lite",
    5_777_746,
    "59929e1d1ee95287735ddd833b19cf4ac46d29bc7afddbbf6753c459690d574a",
)
MODEL_ASSETS = frozendict(hand=_HAND_ASSET, hands=_HAND_ASSET, body=_BODY_ASSET)


def fetch_model(track: str) -> Path:
    """Return the path of the model for `track`, downloading it if necessary."""
    return _find_local_model(MODEL_ASSETS[track]) or _download_model(MODEL_ASSETS[track])


def get_model_digest(track: str) -> str:
    """Return the SHA-256 of the file that `fetch_model` returns, without downloading it."""
    local_path = _find_local_model(MODEL_ASSETS[track])
    return compute_file_digest(local_path) if local_path else MODEL_ASSETS[track].sha256


def _find_local_model(asset: ModelAsset) -> Path | None:
    if not (directory := os.environ.get("KINELEX_MODELS")):
        return None
    path = Path(directory).expanduser().absolute() / asset.file_name
    if not (path.is_file() and os.access(path, os.R_OK)):
        raise KinelexError(
            f"KINELEX_MODELS is {directory}, which has no readable {asset.file_name}. "
            f"Save {asset.url} there."
        )
    return path


def _download_model(asset: ModelAsset) -> Path:
    def download_file(url: str, output_path: str, _: object) -> None:
        chunk_count = math.ceil(asset.size_bytes / _CHUNK_BYTES)
        task = f"Downloading {asset.file_name}"
        with (
            urlopen(url, timeout=_TIMEOUT_SECONDS) as response,
            Path(output_path).open("wb") as file,
        ):
            for _ in report_progress(range(chunk_count), task, chunk_count):
                file.write(response.read(_CHUNK_BYTES))

    pooch = import_dependency("pooch")
    pooch.get_logger().setLevel("WARNING")
    directory = get_cache_directory() / "models"
    try:
        path = pooch.retrieve(
            asset.url, asset.sha256, asset.file_name, directory, downloader=download_file
        )
    except (OSError, HTTPException, ValueError) as error:
        cause = "its SHA-256 does not match" if isinstance(error, ValueError) else error
        raise KinelexError(
            f"The tracker's model could not be downloaded: {cause}. Try again, or save "
            f"{asset.url} in a directory and set KINELEX_MODELS to that directory."
        ) from None
    return Path(path)
