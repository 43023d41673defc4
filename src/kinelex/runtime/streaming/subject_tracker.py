"""Follows one person among several, imputes lost joints, and keeps two hands' identities."""

from dataclasses import dataclass

import numpy as np

from kinelex.arrays import Array, compute_norm
from kinelex.bounds import Positive
from kinelex.data import Skeleton
from kinelex.preprocessing.imputation import impute_from_pose, impute_from_rest_pose
from kinelex.preprocessing.normalization import compute_radius
from kinelex.preprocessing.retargeting import get_mirror_indices


@dataclass(frozen=True)
class SubjectConfig:
    max_gap_seconds: Positive = 0.4
    """A longer absence ends the stream, or starts a joint's decay to the rest pose."""
    joint_decay_seconds: Positive = 0.3
    max_jump_radii: Positive = 2.0
    """How far the subject may be from the last position, plus the distance at maximum speed."""
    max_speed_radii_per_second: Positive = 25.0


class SubjectTracker:
    """Starts with the largest of `people`, who is nearest to a camera.

    `frame` is the subject's latest `[joint, axis]` without NaN, and `last_seen_time` its time.
    """

    def __init__(
        self,
        people: Array,
        time: float,
        skeleton: Skeleton,
        rest_pose: Array,
        config: SubjectConfig,
    ) -> None:
        poses = np.array(
            [
                impute_from_rest_pose(one, ~np.isnan(one[:, 0]), rest_pose, skeleton)
                for one in people
            ]
        )
        largest_index = compute_radius(poses).argmax()
        self.frame: Array = poses[largest_index]
        self.last_seen_time = time
        self._skeleton = skeleton
        self._rest_pose = rest_pose
        self._config = config
        self._joint_seen_times = np.full(len(skeleton), -np.inf)
        self._bystanders = np.delete(people, largest_index, 0)
        has_two_hands = skeleton.is_hand and skeleton.symmetries
        self._swap_indices = get_mirror_indices(skeleton) if has_two_hands else None

    def update_subject(self, people: Array, time: float) -> bool:
        """Return whether the subject is among `people`. If so, `frame` is updated."""
        if not len(people):
            return False
        has_bystanders = len(people) > 1 or len(self._bystanders)
        frame = self._select_subject(people, time) if has_bystanders else people[0]
        if frame is None:
            return False
        if self._swap_indices is not None:
            swapped = frame[self._swap_indices]
            if 3 * _compute_distances(swapped, self.frame) < _compute_distances(frame, self.frame):
                frame = swapped
        is_known = ~np.isnan(frame[:, 0])
        self._joint_seen_times[is_known] = time
        self.frame = frame if is_known.all() else self._impute_joints(frame, is_known, time)
        self.last_seen_time = time
        return True

    def _impute_joints(self, frame: Array, is_known: Array, time: float) -> Array:
        """A lost joint follows its neighbor and, if it stays lost, decays to the rest pose."""
        at_rest = impute_from_rest_pose(frame, is_known, self._rest_pose, self._skeleton)
        as_before = impute_from_pose(frame, is_known, self.frame, self._skeleton)
        is_decaying = time - self._joint_seen_times > self._config.max_gap_seconds
        decay = min((time - self.last_seen_time) / self._config.joint_decay_seconds, 1)
        return np.asarray(as_before + is_decaying[:, None] * decay * (at_rest - as_before))

    def _select_subject(self, people: Array, time: float) -> Array | None:
        config = self._config
        distances = _compute_distances(people, self.frame)
        index = int(distances.argmin())
        travel_radii = config.max_speed_radii_per_second * (time - self.last_seen_time)
        max_distance = (config.max_jump_radii + travel_radii) * compute_radius(self.frame)
        is_too_far = bool(self._skeleton.bones) and distances[index] > max_distance
        bystander_distances = _compute_distances(self._bystanders, people[index])
        if is_too_far or (bystander_distances < distances[index] / 2).any():
            self._bystanders = people
            return None
        self._bystanders = np.delete(people, index, 0)
        return np.asarray(people[index])


def _compute_distances(frames: Array, frame: Array) -> Array:
    """Return the mean distance between the joints that both have, or NaN."""
    distances = compute_norm(frames - frame)
    counts = np.isfinite(distances).sum(-1)
    return np.asarray(np.nansum(distances, -1) / np.where(counts, counts, np.nan))
