"""The features of the papers' baselines: normalized positions or pixels, and nothing derived."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import Count, Index
from kinelex.data import Take
from kinelex.features.base import FeatureExtractor
from kinelex.preprocessing.imputation import fill_missing_joints
from kinelex.preprocessing.normalization import normalize_positions
from kinelex.preprocessing.resampling import resample_frames
from kinelex.preprocessing.static_poses import extract_static_pose

# One length for all takes, or DTW's summed cost would favor short references.
DEFAULT_FRAME_COUNT = 32


@dataclass(frozen=True)
class CoordinateExtractor(FeatureExtractor):
    type_tag: ClassVar = "coordinates"

    joint_indices: tuple[Index, ...]
    is_static: bool
    is_flattened: bool
    """If False, a motion's features are `[frame, joint, axis]`, as DTW needs."""
    frame_count: Count = DEFAULT_FRAME_COUNT

    def extract_features(self, takes: Sequence[Take]) -> Array:
        features = np.array([self._extract_take(take) for take in takes])
        return features.reshape(len(takes), -1) if self.is_flattened else features

    def _extract_take(self, take: Take) -> Array:
        if take.kind == "picture":
            return compute_pose_coordinates(take)
        if self.is_static:
            return compute_pose_coordinates(take).take(self.joint_indices, 0)
        return compute_motion_coordinates(take, self.frame_count).take(self.joint_indices, 1)


def compute_motion_coordinates(take: Take, frame_count: int = DEFAULT_FRAME_COUNT) -> Array:
    """Return normalized `[frame, joint, axis]`, evenly spaced in time."""
    frames, times = fill_missing_joints(take.frames, take.times, take.skeleton)
    return normalize_positions(resample_frames(frames, times, frame_count), take.skeleton)


def compute_pose_coordinates(take: Take) -> Array:
    """Return normalized `[joint, axis]`, or the pixels of a picture."""
    pose = extract_static_pose(take)
    return pose if take.kind == "picture" else normalize_positions(pose[None], take.skeleton)[0]
