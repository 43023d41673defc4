"""NTU RGB+D .skeleton files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kinelex.arrays import Array
from kinelex.data.skeleton_presets import KINECT_V2
from kinelex.files import read_nonempty_lines
from kinelex.formats import limits
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import ReadResult, create_invalid_file_error

_FILE_NAME_PATTERN = re.compile(r"S\d{3}C\d{3}(P\d{3})R\d{3}(A\d{3})")
_TRACKING_STATE_COLUMN = 11

type BodyTrack = dict[int, Array]  # positions of shape (25, 3), by frame index


def read_file(path: Path, options: ReadOptions) -> ReadResult:
    try:
        frame_count, tracks = _parse_tracks(iter(read_nonempty_lines(path)))
    except (ValueError, IndexError, StopIteration) as error:
        cause = str(error) or "it ends before its last frame"
        raise create_invalid_file_error("NTU skeleton", cause) from None
    frames = np.full((frame_count, len(KINECT_V2), 3), np.nan)
    # The Kinect's false detections, such as furniture, are stationary.
    for index, positions in max(tracks.values(), key=_compute_displacement, default={}).items():
        frames[index] = positions
    match = _FILE_NAME_PATTERN.search(path.stem)
    person, label = match.groups() if match else (None, None)
    result = ReadResult(units={"m"})
    if len(tracks) > 1:
        result.notes.add("Of several bodies, the one that moves most was read.")
    result.add_take(
        frames, KINECT_V2, label=label, person=person, fps=30, source=str(path), name=path.stem
    )
    return result


def _parse_tracks(lines: Iterator[str]) -> tuple[int, dict[str, BodyTrack]]:
    """Return the frame count, and the track of each body id."""
    frame_count = max(int(next(lines)), 0)
    limits.check_shape(frame_count, len(KINECT_V2))
    tracks: dict[str, BodyTrack] = defaultdict(dict)
    for frame_index in range(frame_count):
        for _ in range(int(next(lines))):
            body_id = next(lines).split()[0]
            if (joint_count := int(next(lines))) != len(KINECT_V2):
                raise ValueError(
                    f"a body in frame {frame_index + 1} has {joint_count} joints, not 25"
                )
            values = np.array([next(lines).split() for _ in KINECT_V2], float)
            is_valid = (values[:, [_TRACKING_STATE_COLUMN]] > 0) & (np.abs(values[:, :3]) < 1e9)
            tracks[body_id][frame_index] = np.where(is_valid, values[:, :3], np.nan)
    return frame_count, tracks


def _compute_displacement(track: BodyTrack) -> float:
    frames = np.array(list(track.values()))
    return float(np.nansum(np.abs(frames - frames[0])))
