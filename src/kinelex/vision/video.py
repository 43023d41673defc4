"""Decodes photos and videos to RGB images in their display orientation."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import numpy as np
lazy from PIL import Image, ImageOps

from kinelex.arrays import Array
from kinelex.data.details import DEFAULT_FPS
from kinelex.errors import KinelexError
from kinelex.files import PathLike
from kinelex.vision.dependencies import import_dependency
from kinelex.vision.webcam import open_webcam

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv"}
    | {".flv", ".ogv", ".y4m"}
)
MAX_SIDE_PIXELS = 1280  # the networks' inputs are at most 256 pixels wide


def frames_of(source: PathLike | int) -> Generator[tuple[Array, float]]:
    """Return a generator of `(rgb, time)` for a video path or a camera index. Times are in seconds.

    A camera yields its newest image, so a slow consumer drops frames and accumulates no latency.
    This call opens the camera, so on macOS make it from the main thread.
    """
    return open_webcam(source) if isinstance(source, int) else _read_video(Path(source))


def read_photo(path: Path) -> Array:
    """Return uint8 RGB of shape (height, width, 3). Transparent pixels become black."""
    try:
        with Image.open(path) as file:
            file.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS), reducing_gap=1)
            photo = ImageOps.exif_transpose(file)
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        raise KinelexError(
            "The file is not a readable photo. Save it as JPEG or PNG.", path=path
        ) from None
    if photo.mode.startswith("I;16"):
        photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
    background = Image.new("RGBA", photo.size, "black")
    return np.asarray(Image.alpha_composite(background, photo.convert("RGBA")).convert("RGB"))


def _read_video(path: Path) -> Generator[tuple[Array, float]]:
    av = import_dependency("av")
    if not path.is_file():
        raise KinelexError(
            "The file does not exist. Pass a video path or a camera index.", path=path
        )
    try:
        # With the `file:` protocol, neither the name nor a playlist can make FFmpeg open a URL.
        with av.open(f"file:{path.absolute()}") as container:
            if not container.streams.video:
                raise KinelexError("The file has no video stream. Pass a video.", path=path)
            stream = container.streams.video[0]
            size = None
            display_matrix = None
            for frame, time in _add_timestamps(container.decode(stream), stream.guessed_rate):
                if size is None:
                    size = _compute_output_size(frame, stream)
                    display_matrix = frame.side_data.get("DISPLAYMATRIX")
                rgb = frame.reformat(*size, format="rgb24").to_ndarray()
                yield np.ascontiguousarray(_apply_display_matrix(rgb, display_matrix)), time
    except av.FFmpegError as error:
        raise KinelexError(
            f"The file is not a readable video ({error.strerror}). Save it again as MP4.", path=path
        ) from None


def _add_timestamps(frames: Iterator[Any], fps: float | None) -> Iterator[tuple[Any, float]]:
    """Pair each frame with the seconds since the first.

    Where a presentation time is missing or does not increase, the step is `1 / fps`.
    """
    elapsed_seconds = 0.0
    previous_time = None
    for index, frame in enumerate(frames):
        if index:
            step_seconds = 0 if None in (previous_time, frame.time) else frame.time - previous_time
            elapsed_seconds += step_seconds if step_seconds > 0 else 1 / float(fps or DEFAULT_FPS)
        previous_time = frame.time
        yield frame, elapsed_seconds


def _compute_output_size(frame: Any, stream: Any) -> tuple[int, int]:
    """Return the width and height in square pixels, each at most MAX_SIDE_PIXELS."""
    width = frame.width * float(stream.sample_aspect_ratio or 1)
    scale = min(1, MAX_SIDE_PIXELS / max(width, frame.height))
    return max(1, round(width * scale)), max(1, round(frame.height * scale))


def _apply_display_matrix(rgb: Array, display_matrix: Any) -> Array:
    """Rotate and flip by FFmpeg's display matrix, which maps (x, y) to (ax + cy, bx + dy)."""
    if display_matrix is None:
        return rgb
    a, b, _, c, d = np.frombuffer(display_matrix, np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return rgb.swapaxes(0, 1)[:: -1 if b < 0 else 1, :: -1 if c < 0 else 1]
    return rgb[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
