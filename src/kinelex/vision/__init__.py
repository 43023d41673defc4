"""Tracks joints in photos, videos and webcam images. MediaPipe and PyAV load on first use."""

from kinelex.vision.batch import track_files
from kinelex.vision.targets import TRACKS, parse_tracker_origin
from kinelex.vision.tracker import Tracker, TrackingResult
from kinelex.vision.video import VIDEO_SUFFIXES, frames_of

__all__ = [
    "TRACKS",
    "VIDEO_SUFFIXES",
    "Tracker",
    "TrackingResult",
    "frames_of",
    "parse_tracker_origin",
    "track_files",
]
