"""Validates pushed frames, and converts them to the model's joints and axes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kinelex.arrays import Array, compute_norm, fill_masked
from kinelex.data import Layout, Skeleton
from kinelex.data.details import parse_hand
from kinelex.data.take import MAX_MAGNITUDE
from kinelex.errors import KinelexError, format_list
from kinelex.preprocessing.retargeting import get_mirror_indices, map_joints


class FrameAdapter:
    def __init__(
        self, layout: Layout, input_skeleton: Skeleton | Sequence[str] | None, is_mirrored: bool
    ) -> None:
        skeleton = (
            layout.skeleton if input_skeleton is None else Skeleton.from_names(input_skeleton)
        )
        indices, missing_joints = map_joints(skeleton, layout.skeleton)
        if missing_joints:
            raise KinelexError(
                f"The frames lack {format_list(missing_joints, 3)}, which the model needs. "
                "Use the joints that it was trained on.",
                parameter="skeleton",
            )
        self._layout = layout
        self._is_signal = layout.kind == "signals"
        self._is_mirrored = is_mirrored and layout.kind == "points"
        self._input_joint_count = len(skeleton)
        self._joint_indices = np.array(indices)
        if self._is_mirrored:
            self._joint_indices = get_mirror_indices(skeleton)[self._joint_indices]
        self._hand_indices = _find_hand_joints(layout.skeleton)

    def convert_frame(self, frame: ArrayLike | None) -> Array:
        """Return `[person, joint, axis]` for everyone in view, with NaN for an untracked joint."""
        joint_count = self._input_joint_count
        dims = self._layout.dims
        try:
            points: Array = np.array([] if frame is None else fill_masked(frame), float)
        except TypeError, ValueError, OverflowError:
            raise self._create_shape_error("an array of numbers: {}") from None
        if not points.size or (points.ndim == 0 and not self._is_signal and np.isnan(points)):
            return np.empty((0, len(self._joint_indices), dims))
        shape = points.shape
        has_no_skeleton = self._is_signal or joint_count == 1
        if points.ndim < 2 and has_no_skeleton:
            points = points.reshape((-1, 1) if self._is_signal else (1, -1))
        valid_shapes = [(joint_count, count) for count in range(dims, 2 if self._is_signal else 4)]
        if points.ndim > 3 or points.shape[-2:] not in valid_shapes:
            raise self._create_shape_error(f"{{}}, not {list(shape)}")
        points = points.reshape(-1, *points.shape[-2:]).take(self._joint_indices, 1)[..., :dims]
        if self._is_mirrored:
            points[..., 0] *= -1
        if not np.abs(points).max() < MAX_MAGNITUDE:
            points[~(np.abs(points) < MAX_MAGNITUDE).all(2)] = np.nan
        elif len(points) == 1 and points.any():
            return points
        # In a skeleton, all zeros means "not tracked".
        return np.asarray(points[(np.abs(points) > (-1 if has_no_skeleton else 0)).any((1, 2))])

    def convert_hand(self, hand: str | None) -> str | None:
        if hand is None:
            return None
        if (side := parse_hand(hand)) is None:
            raise KinelexError(f"hand must be 'left' or 'right', not {hand!r}.", parameter="hand")
        return "left" if (side == "left") != self._is_mirrored else "right"

    def compute_hand_position(self, frame: Array) -> tuple[float, ...] | None:
        """Return the hand's centroid, in the coordinates that were pushed.

        Of a body's two hands it is the one further from the hips or, without hips, the right.
        """
        if self._is_signal:
            return None
        positions = np.array([frame[indices].mean(0) for indices in self._hand_indices])
        hips = self._layout.skeleton.find_pair("hip")
        index = compute_norm(positions - frame[hips, :].mean(0)).argmax() if hips else 0
        x, *other_axes = positions[index].tolist()
        return (-x if self._is_mirrored else x, *other_axes)

    def _create_shape_error(self, template: str) -> KinelexError:
        axes = "signals" if self._is_signal else f"joints, {self._layout.dims}"
        expected = template.format(f"[{self._input_joint_count} {axes}]")
        return KinelexError(f"A frame must be {expected}.", parameter="frame")


def _find_hand_joints(skeleton: Skeleton) -> list[list[int]]:
    """Return the joint indices of the right and left hand, or else one list of all joints."""
    hands = [
        [
            index
            for part, index in skeleton.parts.items()
            if part.side == side and (skeleton.is_hand or part.name in ("wrist", "hand"))
        ]
        for side in ("right", "left")
    ]
    return [indices for indices in hands if indices] or [list(range(len(skeleton)))]
