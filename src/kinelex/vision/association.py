"""Associates MediaPipe's unordered detections across images, by gated linear assignment.

Distances are in sizes of the hand or person, so they do not depend on the range from the camera.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from kinelex.arrays import Array

TRACK_TIMEOUT_SECONDS = 0.5  # a track without a detection for longer is deleted
GATE_RADIUS = 1.0
MAX_SPEED_PER_SECOND = 20.0  # the rate at which the gate grows after a track's last detection
MIN_RAISE_DISTANCE = 1.0  # how far above a resting hand another must be to replace it
SIDE_MISMATCH_COST = 1.0
MAX_SIZE_RATIO = 2.0  # hands that differ more in size belong to different people
# Clipping the sum lets a wrong initial side be corrected, while a brief error cannot flip it.
MAX_HANDEDNESS_SUM = 8.0
# Finite, or the solver would accept one distant match that forces a second.
NEW_TRACK_COST = (
    2 * (GATE_RADIUS + SIDE_MISMATCH_COST) + MAX_SPEED_PER_SECOND * TRACK_TIMEOUT_SECONDS
)


class Detection(NamedTuple):
    """A hand or a person in one image. Lengths are in image heights."""

    frame: Array  # (joint_count, 3)
    center: Array  # x and y
    size: float
    handedness: float = 0.0  # from -1 (certainly left) to 1 (certainly right)
    is_resting: bool = False


@dataclass(eq=False)
class Track:
    """One hand or person over time. `detection` is the latest, at `time` seconds."""

    detection: Detection
    time: float
    handedness_sum: float

    @property
    def side(self) -> str | None:
        return "right" if self.handedness_sum > 0 else "left" if self.handedness_sum < 0 else None

    def compute_cost(self, detection: Detection, time: float) -> float:
        """Return the cost of assigning `detection` to this track: infinity outside the gate."""
        min_size, max_size = sorted((self.detection.size, detection.size))
        distance = math.dist(self.detection.center, detection.center) / max_size
        max_distance = GATE_RADIUS + MAX_SPEED_PER_SECOND * (time - self.time)
        if distance > max_distance or max_size > MAX_SIZE_RATIO * min_size:
            return math.inf
        side_mismatch = max(0, -detection.handedness * math.tanh(self.handedness_sum))
        return distance + SIDE_MISMATCH_COST * side_mismatch

    def add_detection(self, detection: Detection, time: float) -> None:
        self.detection = detection
        self.time = time
        total = self.handedness_sum + detection.handedness
        self.handedness_sum = min(max(total, -MAX_HANDEDNESS_SUM), MAX_HANDEDNESS_SUM)


class TrackAssociator:
    """Selects one track for each of `sides`: `["left", "right"]`, or `[None]` for any one."""

    def __init__(self, sides: Sequence[str | None]) -> None:
        self._selected_tracks: dict[str | None, Track | None] = dict.fromkeys(sides)
        self._tracks: list[Track] = []

    def update_tracks(self, detections: Sequence[Detection], time: float) -> list[Track | None]:
        """Return each side's track, or None if it has no detection. `time` must increase."""
        self._assign_detections(detections, time)
        visible_tracks = [track for track in self._tracks if track.time == time]
        for side, track in self._selected_tracks.items():
            if track and (track not in self._tracks or side not in (None, track.side)):
                self._selected_tracks[side] = None
        for side, track in self._selected_tracks.items():
            candidates = [other for other in visible_tracks if self._is_candidate(other, side)]
            self._selected_tracks[side] = _select_track(track, candidates)
        return [
            track if track in visible_tracks else None for track in self._selected_tracks.values()
        ]

    def _assign_detections(self, detections: Sequence[Detection], time: float) -> None:
        tracks = [track for track in self._tracks if time - track.time <= TRACK_TIMEOUT_SECONDS]
        costs = np.array(
            [[track.compute_cost(detection, time) for track in tracks] for detection in detections]
        ).reshape(len(detections), len(tracks))
        assignment = dict(zip(*linear_sum_assignment(costs.clip(max=NEW_TRACK_COST)), strict=True))
        for index, detection in enumerate(detections):
            if index in assignment and costs[index, assignment[index]] < NEW_TRACK_COST:
                tracks[assignment[index]].add_detection(detection, time)
            else:
                tracks.append(Track(detection, time, detection.handedness))
        self._tracks = tracks

    def _is_candidate(self, track: Track, side: str | None) -> bool:
        selected_tracks = [other for other in self._selected_tracks.values() if other]
        is_large_enough = all(
            track.detection.size * MAX_SIZE_RATIO >= other.detection.size
            for other in selected_tracks
        )
        return is_large_enough and side in (None, track.side) and track not in selected_tracks


def _select_track(current_track: Track | None, candidates: Sequence[Track]) -> Track | None:
    """Keep `current_track`, or take the largest candidate. A raised hand replaces a resting one."""
    candidates = sorted(candidates, key=lambda candidate: -candidate.detection.size)
    track = current_track or next(iter(candidates), None)
    if track is None or not track.detection.is_resting:
        return track
    max_y = track.detection.center[1] - MIN_RAISE_DISTANCE * track.detection.size
    return next((other for other in candidates if other.detection.center[1] < max_y), track)
