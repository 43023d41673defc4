"""The values of `track`, their skeletons, and the `origin` string that records them."""

import re
from importlib import metadata

from kinelex.data import Skeleton
from kinelex.data.skeleton_presets import BODY_JOINTS, HAND_JOINTS, SIDES
from kinelex.errors import create_unknown_name_error
from kinelex.vision.dependencies import create_missing_extra_error

BODY_LANDMARK_INDICES = (0, *range(11, 33))  # omits MediaPipe's eyes, ears and mouth

SKELETONS = frozendict(
    hand=Skeleton(HAND_JOINTS),
    hands=Skeleton(f"{side}_{joint}" for side in SIDES for joint in HAND_JOINTS),
    body=Skeleton(BODY_JOINTS),
)
TRACKS = tuple(SKELETONS)


def format_tracker_origin(track: str) -> str:
    if track not in TRACKS:
        raise create_unknown_name_error("tracking target", track, TRACKS, parameter="track")
    try:
        return f"mediapipe-{metadata.version('mediapipe')}/{track}"
    except metadata.PackageNotFoundError:
        raise create_missing_extra_error() from None


def parse_tracker_origin(origin: str | None) -> str | None:
    """Return the `track` in `origin`, or None if `format_tracker_origin` did not produce it."""
    match = re.fullmatch(r"mediapipe-[^/]+/(\w+)", origin or "")
    return match[1] if match and match[1] in TRACKS else None
