"""Simulates the eight gestures of Celebi et al., and four that conflict with them."""

import numpy as np
lazy from scipy.interpolate import CubicSpline

from kinelex.arrays import Array
from kinelex.data import Take
from kinelex.data.details import DEFAULT_FPS
from kinelex.data.take import SIMULATED
from kinelex.simulate.body import SIGNS_BY_SIDE, SKELETON, Body

# Wrist waypoints relative to the shoulder, as (outward, up, forward) in arm lengths.
REST_POSITION = (0.12, -0.95, 0.1)
_EITHER_HAND_WAYPOINTS = frozendict(
    {
        "push up": [(0.15, -0.45, 0.6), (0.15, 0.1, 0.65), (0.15, 0.8, 0.35)],
        "pull down": [(0.25, 0.1, 0.3), (0.2, 0.8, 0.35), (0.15, 0.1, 0.75), (0.15, -0.5, 0.65)],
        "swipe": [(0.7, -0.15, 0.5), (0.1, -0.1, 0.75), (-0.5, -0.15, 0.55)],
        "wave": [(0.5, 0.3, 0.35), (0.1, 0.35, 0.4)] * 3,
    }
)
_RIGHT_HAND_WAYPOINTS = frozendict(
    {
        "raise": [(0.2, -0.4, 0.55), (0.22, 0.15, 0.55), (0.22, 0.75, 0.3)],
        "brush aside": [(0.6, -0.25, 0.5), (0.1, -0.15, 0.7), (-0.35, -0.15, 0.55)],
        "wipe": [(0.5, 0.2, 0.45), (0.05, 0.25, 0.5)] * 3,
        "push forward": [(0.15, -0.1, 0.35), (0.1, 0, 0.98), (0.15, -0.15, 0.4)],
    }
)
GESTURES = frozendict(
    {
        f"{side} {name}": (side, waypoints)
        for side in SIGNS_BY_SIDE
        for name, waypoints in _EITHER_HAND_WAYPOINTS.items()
    }
    | {f"right {name}": ("right", waypoints) for name, waypoints in _RIGHT_HAND_WAYPOINTS.items()}
)
JITTER_STD_METERS = 0.004


def simulate_motions(people: int = 6, takes: int = 4, seed: int = 0) -> list[Take]:
    """Return `takes` takes of each gesture by each of `people` subjects.

    Subjects differ in size, position, speed, mean trajectory and variance.
    """
    rng = np.random.default_rng(seed)
    simulated_takes = []
    for person in range(1, people + 1):
        body = Body.from_rng(rng)
        segment_seconds = rng.uniform(0.3, 0.55)
        position_std = rng.uniform(0.03, 0.08)
        for label, (side, waypoints) in GESTURES.items():
            mean_waypoints = np.array(waypoints) * rng.normal(1, 0.08)
            mean_waypoints += rng.normal(0, position_std, 3)
            for number in range(1, takes + 1):
                take = Take(
                    _simulate_frames(
                        body, side, mean_waypoints, segment_seconds, position_std, rng
                    ),
                    SKELETON,
                    label=label,
                    person=f"simulated {person}",
                    name=f"{person}-{label}-{number}",
                    origin=SIMULATED,
                )
                simulated_takes.append(take)
    return simulated_takes


def _simulate_frames(
    body: Body,
    active_side: str,
    mean_waypoints: Array,
    segment_seconds: float,
    position_std: float,
    rng: np.random.Generator,
) -> Array:
    """Move one wrist from rest through noisy waypoints and back, while the other one drifts."""
    waypoints = mean_waypoints + rng.normal(0, position_std / 2, mean_waypoints.shape)
    active_path = _interpolate_waypoints(
        np.array([REST_POSITION, *waypoints, REST_POSITION]),
        segment_seconds * rng.uniform(0.85, 1.15),
        rng,
    )
    drift = np.linspace(0, 1, len(active_path))[:, None] * rng.normal(0, position_std, 3)
    wrist_paths = dict.fromkeys(SIGNS_BY_SIDE, REST_POSITION + drift) | {active_side: active_path}
    frames = body.compute_frames(wrist_paths)
    return np.asarray(frames + rng.normal(0, JITTER_STD_METERS, frames.shape))


def _interpolate_waypoints(
    waypoints: Array, segment_seconds: float, rng: np.random.Generator
) -> Array:
    """Sample a clamped cubic spline at DEFAULT_FPS, with a short rest at each end.

    `segment_seconds` is the mean duration of a segment of one arm length.
    """
    durations = segment_seconds * np.sqrt(np.linalg.norm(np.diff(waypoints, axis=0), axis=1))
    durations = durations * rng.uniform(0.8, 1.2, len(durations)) + 0.05
    knot_times = np.concatenate([[0], durations.cumsum()])
    leading_seconds, trailing_seconds = rng.uniform(0.05, 0.4, 2)
    times = np.arange(-leading_seconds, knot_times[-1] + trailing_seconds, 1 / DEFAULT_FPS)
    spline = CubicSpline(knot_times, waypoints, bc_type="clamped")
    return np.asarray(spline(times.clip(0, knot_times[-1])))
