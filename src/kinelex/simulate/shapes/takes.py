"""Generates takes of the shapes in a table, for several simulated subjects."""

from collections.abc import Mapping, Sequence
from numbers import Integral

import numpy as np

from kinelex.arrays import Array
from kinelex.data.details import Details
from kinelex.data.take import SIMULATED, Take
from kinelex.errors import KinelexError, create_unknown_name_error
from kinelex.features.wrist_angles import AXES, build_rotation_matrices
from kinelex.files import PathLike
from kinelex.progress import report_progress
from kinelex.simulate.shapes.camera import render_pictures, simulate_landmarks
from kinelex.simulate.shapes.hand import SKELETON, Hand
from kinelex.simulate.shapes.table import Shape, read_shape_table

type AngleRanges = Mapping[str, tuple[float, float]]

# The approximate wrist rotation, in degrees, of people who show a shape to a camera.
DEFAULT_RANGES = frozendict(roll=(-35.0, 35.0), pitch=(-30.0, 30.0), yaw=(-20.0, 20.0))
MAX_TAKE_COUNT = 200_000


def catalogue(
    name: PathLike | list[Shape],
    *,
    pictures: bool = False,
    people: int = 10,
    takes: int = 5,
    ranges: AngleRanges = DEFAULT_RANGES,
    seed: int = 0,
    encoding: str | None = None,
) -> list[Take]:
    """Simulate takes of the shapes in "jfs", "asl", "interface" or the shape table at a path.

    Each of `people` right hands forms each shape `takes` times. Wrist angles are uniform within
    `ranges` in degrees, such as `{"roll": (-90, 70)}`. One `seed` gives the same poses as
    landmarks and as `pictures`.
    """
    shapes = name if isinstance(name, list) else read_shape_table(name, encoding)
    _check_arguments(len(shapes), people, takes, seed)
    angle_limits = _validate_ranges(ranges)
    return [
        *_simulate_subject(shapes, person, takes, angle_limits, seed, is_picture=pictures)
        for person in report_progress(range(1, people + 1), "Simulating hands", people)
    ]


def shape_groups(name: PathLike, *, encoding: str | None = None) -> dict[str, str]:
    """Map each shape's label to the direction in which it points: "up", "sideways" or "down"."""
    return {shape.label: shape.group for shape in read_shape_table(name, encoding)}


def _simulate_subject(
    shapes: Sequence[Shape],
    person: int,
    take_count: int,
    angle_limits: Array,
    seed: int,
    *,
    is_picture: bool,
) -> list[Take]:
    rng = np.random.default_rng([seed, person])
    hand = Hand.from_rng(rng)
    poses = hand.sample_poses(shapes, take_count, rng)
    angles = rng.uniform(angle_limits[:, 0], angle_limits[:, 1], (len(poses), 3))
    reference_axes = np.repeat([shape.palm_axes for shape in shapes], take_count, 0)
    joints = poses @ (reference_axes @ build_rotation_matrices(angles)).mT

    def build_details(row: int) -> Details:
        return Details(
            label=shapes[row // take_count].label,
            person=f"simulated {person}",
            hand="right",
            angles=angles[row],
            source="catalogue",
            name=str((person - 1) * len(joints) + row + 1),
            origin=SIMULATED,
        )

    if is_picture:
        return [
            Take.from_finished_picture(picture, **build_details(row))
            for row, picture in enumerate(render_pictures(joints, hand.thickness, rng))
        ]
    return [
        Take(landmarks, SKELETON, **build_details(row))
        for row, landmarks in enumerate(simulate_landmarks(joints, rng))
    ]


def _check_arguments(shape_count: int, people: int, takes: int, seed: int) -> None:
    for name, value, minimum in (("people", people, 1), ("takes", takes, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < minimum:
            raise KinelexError(
                f"{name} must be an integer of at least {minimum}, not {value!r}.", parameter=name
            )
    if (total_count := shape_count * people * takes) > MAX_TAKE_COUNT:
        raise KinelexError(
            f"A catalogue has at most {MAX_TAKE_COUNT:,} takes, not {total_count:,}. "
            "Reduce people or takes."
        )


def _validate_ranges(ranges: AngleRanges) -> Array:
    """Return (min, max) for each of AXES. An omitted axis has its default range."""
    limits = dict(DEFAULT_RANGES)
    for axis, bounds in ranges.items():
        if axis not in AXES:
            raise create_unknown_name_error("wrist axis", axis, AXES, parameter="ranges")
        if np.shape(bounds) != (2,) or not -180 <= bounds[0] <= bounds[1] <= 180:
            raise KinelexError(
                f"The range of {axis} must be (min, max) within ±180 degrees, not {bounds!r}.",
                parameter="ranges",
            )
        limits[axis] = bounds
    return np.array([limits[axis] for axis in AXES], float)
