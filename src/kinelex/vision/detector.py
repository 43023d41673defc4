"""Wraps MediaPipe's hand and pose landmarkers, which return the detections in one image."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kinelex.arrays import Array, compute_norm
from kinelex.data.skeleton_presets import BODY_JOINTS, HAND_JOINTS
from kinelex.errors import KinelexError
from kinelex.vision.association import Detection
from kinelex.vision.dependencies import (
    create_missing_library_error,
    import_dependency,
    suppress_native_stderr,
)
from kinelex.vision.targets import BODY_LANDMARK_INDICES

PHOTO_PADDING_FRACTION = 0.4  # of the shorter side; a hand that fills the image is often missed
MIN_VISIBILITY = 0.5
RESTING_Y_THRESHOLD = 0.75  # in image heights; a lower hand is probably on a desk or a lap
MIN_VIDEO_CONFIDENCE = 0.5
MIN_PHOTO_CONFIDENCE = 0.3  # lower, because a miss cannot be corrected in a later frame
# Also for track="hand": with 1, a resting hand that is detected first would hide the other.
MAX_HAND_COUNT = 2

_KNUCKLE_INDICES = [HAND_JOINTS.index(joint) for joint in HAND_JOINTS if joint.endswith("mcp")][1:]
_UPPER_BODY_INDICES = [
    BODY_JOINTS.index(joint) for joint in ("nose", "left_shoulder", "right_shoulder")
]


class Detector:
    def __init__(self, model_path: Path, *, is_body: bool, is_video: bool) -> None:
        self._is_body = is_body
        min_confidence = MIN_VIDEO_CONFIDENCE if is_video else MIN_PHOTO_CONFIDENCE
        with suppress_native_stderr():
            _trigger_one_time_warning(model_path, is_body)
            self._landmarker = _create_landmarker(model_path, is_body, is_video, min_confidence)

    def detect_in_video(self, rgb: Array, timestamp_ms: int) -> list[Detection]:
        result = self._landmarker.detect_for_video(_create_image(rgb), timestamp_ms)
        return self._build_detections(result, rgb, padding=0)

    def detect_in_photo(self, rgb: Array) -> list[Detection]:
        """Try with padding, which suits a tight crop, then without, which suits a small hand."""
        hand_padding = round(PHOTO_PADDING_FRACTION * min(rgb.shape[:2]))
        for padding in (0,) if self._is_body else (hand_padding, 0):
            padded_rgb = np.pad(rgb, ((padding, padding), (padding, padding), (0, 0)), mode="edge")
            result = self._landmarker.detect(_create_image(padded_rgb))
            if detections := self._build_detections(result, rgb, padding):
                return detections
        return []

    def close(self) -> None:
        self._landmarker.close()

    def _build_detections(self, result: Any, rgb: Array, padding: int) -> list[Detection]:
        if self._is_body:
            return [_build_body_detection(landmarks, rgb) for landmarks in result.pose_landmarks]
        return [
            _build_hand_detection(_convert_landmarks(landmarks, rgb, padding), categories[0])
            for landmarks, categories in zip(result.hand_landmarks, result.handedness, strict=True)
        ]


def is_resting_hand(points: Array) -> Array:
    """Return whether the knuckles are below the wrist or below RESTING_Y_THRESHOLD.

    `points` has shape (..., 21, 3), and the result has shape (...).
    """
    knuckle_y = points[..., _KNUCKLE_INDICES, 1].mean(-1)
    is_resting: Array = knuckle_y > np.minimum(points[..., 0, 1], RESTING_Y_THRESHOLD)
    return is_resting


def _convert_landmarks(landmarks: Any, rgb: Array, padding: int) -> Array:
    """Return points of shape (landmark_count, 3), in heights of the unpadded image `rgb`.

    MediaPipe normalises x and z by the padded width, and y by the padded height.
    """
    height, width = rgb.shape[:2]
    padded_size = np.array([width, height, width]) + 2 * padding
    normalized_points = np.array([(landmark.x, landmark.y, landmark.z) for landmark in landmarks])
    pixels = normalized_points * padded_size - (padding, padding, 0)
    points: Array = (pixels / height).astype(np.float32)
    return points


def _build_hand_detection(points: Array, category: Any) -> Detection:
    # The palm's position and size do not depend on finger pose. A hand is about two palms long.
    knuckles = points[_KNUCKLE_INDICES]
    size = 2 * float(compute_norm(knuckles - points[0]).mean())
    # Unlike MediaPipe's legacy API, the Tasks API labels the true side in an unmirrored image.
    sign = 1 if category.category_name == "Right" else -1
    handedness = max(2 * category.score - 1, 0.01) * sign
    return Detection(points, knuckles.mean(0)[:2], size, handedness, bool(is_resting_hand(points)))


def _build_body_detection(pose_landmarks: Any, rgb: Array) -> Detection:
    landmarks = [pose_landmarks[index] for index in BODY_LANDMARK_INDICES]
    points = _convert_landmarks(landmarks, rgb, padding=0)
    upper_body = points[_UPPER_BODY_INDICES, :2]
    # MediaPipe extrapolates joints that are occluded or outside the image.
    is_visible = [
        landmark.visibility >= MIN_VISIBILITY and 0 <= landmark.x <= 1 and 0 <= landmark.y <= 1
        for landmark in landmarks
    ]
    points[~np.array(is_visible)] = np.nan
    size = float(compute_norm(upper_body[1:] - upper_body[0]).mean())
    return Detection(points, upper_body.mean(0), size)


def _create_image(rgb: Array) -> Any:
    mediapipe = import_dependency("mediapipe")
    return mediapipe.Image(mediapipe.ImageFormat.SRGB, np.ascontiguousarray(rgb))


def _create_landmarker(
    model_path: Path, is_body: bool, is_video: bool, min_confidence: float
) -> Any:
    tasks = import_dependency("mediapipe").tasks
    vision = tasks.vision
    base_options = tasks.BaseOptions(model_asset_buffer=model_path.read_bytes())
    mode = vision.RunningMode.VIDEO if is_video else vision.RunningMode.IMAGE
    try:
        if is_body:
            options = vision.PoseLandmarkerOptions(
                base_options, mode, min_pose_detection_confidence=min_confidence
            )
            return vision.PoseLandmarker.create_from_options(options)
        options = vision.HandLandmarkerOptions(
            base_options, mode, MAX_HAND_COUNT, min_hand_detection_confidence=min_confidence
        )
        return vision.HandLandmarker.create_from_options(options)
    except OSError as error:
        raise create_missing_library_error(error) from None
    except RuntimeError, ValueError:
        raise KinelexError(
            "The file is not a model for this tracker. Download it again.", path=model_path
        ) from None


@cache
def _trigger_one_time_warning(model_path: Path, is_body: bool) -> None:
    """Force a detection in a blank image: MediaPipe logs a warning at a process's first detection.

    The alternative, redirecting stderr for every frame, would hide the output of other threads.
    """
    with _create_landmarker(model_path, is_body, is_video=False, min_confidence=0.0) as landmarker:
        landmarker.detect(_create_image(np.zeros((8, 8, 3), np.uint8)))
