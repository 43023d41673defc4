"""OpenPose output, which has one JSON file per frame."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kinelex.arrays import Array
from kinelex.data.details import DEFAULT_FPS
from kinelex.errors import add_error_context
from kinelex.formats import limits
from kinelex.formats.joints import create_numbered_names, resolve_joint_names
from kinelex.formats.options import ReadOptions
from kinelex.formats.readers.jsonl import parse_json
from kinelex.formats.result import ReadResult, create_invalid_file_error

_FILE_NAME_PATTERN = re.compile(r"(.*?)(?:_([0-9]{12}))?_keypoints", re.IGNORECASE | re.DOTALL)
_BODY_PARTS = ("pose", "face", "hand_left", "hand_right")

type Detection = dict[str, Array]  # one person's points of shape (point_count, 2), by body part


def read_files(paths: Sequence[Path], options: ReadOptions) -> dict[Path, ReadResult]:
    """Return one take per video, keyed by the virtual path VIDEO.json."""
    paths_by_video: dict[Path, dict[int, Path]] = defaultdict(dict)
    for path in paths:
        match = _FILE_NAME_PATTERN.fullmatch(path.stem)
        video_name, frame_number = match.groups("0") if match else ("", "0")
        paths_by_video[path.with_name(f"{video_name}.json")][int(frame_number)] = path
    return {
        video_path: _read_video(video_path, frame_paths, options)
        for video_path, frame_paths in paths_by_video.items()
    }


def _read_video(video_path: Path, frame_paths: dict[int, Path], options: ReadOptions) -> ReadResult:
    frame_numbers = np.array(sorted(frame_paths))
    track: list[Detection] = []
    previous: Detection = {}
    for frame_number in frame_numbers:
        with add_error_context(frame_paths[frame_number]):
            track.append(_select_detection(_read_detections(frame_paths[frame_number]), previous))
        previous = track[-1] or previous
    point_counts = {
        part: max(len(detection.get(part, ())) for detection in track) for part in _BODY_PARTS
    }
    names = [*create_numbered_names(part, count) for part, count in point_counts.items()]
    with add_error_context(video_path):
        names_by_index = resolve_joint_names(names, include_faces=options.faces) or {0: "pose"}
        limits.check_shape(len(track), len(names))
    frames = np.full((len(track), max(len(names), 1), 2), np.nan)
    offsets = dict(zip(_BODY_PARTS, np.cumsum([0, *point_counts.values()]), strict=False))
    for frame, detection in zip(frames, track, strict=True):
        for part, points in detection.items():
            frame[offsets[part] : offsets[part] + len(points)] = points
    has_gaps = (np.diff(frame_numbers) > 1).any()
    times = (frame_numbers - frame_numbers[0]) / (options.fps or DEFAULT_FPS) if has_gaps else None
    result = ReadResult(units={"pixels"})
    result.add_take(
        frames[:, list(names_by_index)],
        list(names_by_index.values()),
        times=times,
        fps=options.fps,
        source=str(frame_paths[frame_numbers[0]]),
        name=video_path.stem,
    )
    return result


def _read_detections(path: Path) -> list[Detection]:
    document = parse_json(path.read_text("utf-8-sig", "replace"))
    try:
        return [
            {part: _parse_points(person.get(f"{part}_keypoints_2d", [])) for part in _BODY_PARTS}
            for person in document["people"]
        ]
    except KeyError, TypeError, ValueError, AttributeError, OverflowError:
        raise create_invalid_file_error(
            "OpenPose", "it has no 'people' list with x, y and confidence per point"
        ) from None


def _parse_points(values: list[float]) -> Array:
    triples = np.array(values, float).reshape(-1, 3)
    return np.where((triples[:, 2:] > 0) & (np.abs(triples[:, :2]) < 1e9), triples[:, :2], np.nan)


def _select_detection(detections: list[Detection], previous: Detection) -> Detection:
    """Return the detection nearest to `previous`, or else the one with the most tracked points.

    OpenPose does not keep the order of people between frames.
    """

    def compute_cost(detection: Detection) -> float:
        pose = detection["pose"]
        if not previous or len(previous["pose"]) != len(pose):
            return -float(np.isfinite(pose).sum())
        distances = np.abs(pose - previous["pose"])
        return float(np.nanmean(distances)) if np.isfinite(distances).any() else np.inf

    return min(detections, key=compute_cost, default={})
