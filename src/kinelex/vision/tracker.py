"""Tracks the joints of one performer in RGB images."""

import math
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from kinelex.arrays import Array
from kinelex.data.skeleton_presets import SIDES
from kinelex.errors import KinelexError
from kinelex.vision.association import TrackAssociator
from kinelex.vision.detector import Detector
from kinelex.vision.model_assets import fetch_model
from kinelex.vision.targets import SKELETONS, format_tracker_origin

_MAX_STEP_SECONDS = 60.0  # a longer gap has the same effect, and could overflow the timestamp


class TrackingResult(NamedTuple):
    """The joints in one image.

    `frame` has shape (joint_count, 3), in image heights from the top left corner, with x to the
    right, y down and z away from the camera. Untracked joints are NaN. `hand` is the performer's
    "left" or "right" if `track="hand"` and a hand is visible, and otherwise None.
    """

    frame: Array
    hand: str | None


class Tracker:
    """Tracks a "hand", both "hands" or a "body". Close it, or use it as a context manager.

    `mirrored=True` flips each image horizontally first. With `is_video=False`, images are treated
    as independent photos. `model_path` is a MediaPipe `.task` file that replaces the default.
    """

    def __init__(
        self,
        track: str = "hand",
        mirrored: bool = False,
        is_video: bool = True,
        *,
        model_path: Path | None = None,
    ) -> None:
        self.origin = format_tracker_origin(track)
        self.skeleton = SKELETONS[track]
        self._is_mirrored = mirrored
        self._is_video = is_video
        self._sides = SIDES if track == "hands" else (None,)
        self._associator = TrackAssociator(self._sides)
        self._previous_time: float | None = None
        self._timestamp_ms = 0
        self._detector = Detector(
            model_path or fetch_model(track), is_body=track == "body", is_video=is_video
        )
        self._is_closed = False

    def track(self, rgb: Array, time: float = 0.0) -> TrackingResult:
        """Return the joints in `rgb`, uint8 of shape (height, width, 3), at `time` seconds."""
        if self._is_closed:
            raise KinelexError("This tracker is closed. Create a new one.")
        rgb = _validate_image(rgb)[:, :: -1 if self._is_mirrored else 1]
        if self._is_video:
            timestamp_ms = self._advance_timestamp(time)
            detections = self._detector.detect_in_video(rgb, timestamp_ms)
            tracks = self._associator.update_tracks(detections, timestamp_ms / 1000)
        else:
            detections = self._detector.detect_in_photo(rgb)
            tracks = TrackAssociator(self._sides).update_tracks(detections, 0.0)
        nan_points = np.full((len(self.skeleton) // len(tracks), 3), np.nan, np.float32)
        frame = np.concatenate([track.detection.frame if track else nan_points for track in tracks])
        return TrackingResult(frame, tracks[0].side if len(tracks) == 1 and tracks[0] else None)

    def close(self) -> None:
        self._is_closed = True
        self._detector.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _advance_timestamp(self, time: float) -> int:
        """Return MediaPipe's timestamp, which must increase even if `time` repeats or restarts."""
        if not math.isfinite(time):
            raise KinelexError(
                f"time must be a finite number of seconds, not {time}.", parameter="time"
            )
        step_seconds = 0 if self._previous_time is None else time - self._previous_time
        self._previous_time = time
        self._timestamp_ms += round(max(min(step_seconds, _MAX_STEP_SECONDS) * 1000, 1))
        return self._timestamp_ms


def _validate_image(image: Array) -> Array:
    rgb = np.asarray(image)
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise KinelexError(
            "rgb must be a non-empty uint8 array of shape (height, width, 3), "
            f"not {rgb.dtype} of shape {rgb.shape}.",
            parameter="rgb",
        )
    return rgb
