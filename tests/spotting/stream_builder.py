"""Synthetic streams of a 2-D hand that follows a script of poses and motions."""

import numpy as np

import kinelex as kx

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
HAND = kx.Skeleton(["wrist", *(f"{finger}_{index}" for finger in FINGERS for index in (1, 2, 3))])

# The curl of each finger in [0, 1], then the rotation of the hand in radians.
POSES = frozendict(
    loose=(0.5, 0.45, 0.45, 0.45, 0.45, 0.7),
    fist=(1, 1, 1, 1, 1, 0),
    open=(0, 0, 0, 0, 0, 0),
    point=(1, 0, 1, 1, 1, 0),
    horns=(1, 0, 1, 1, 0, 0),
    thumbs_up=(0, 1, 1, 1, 1, -1),
    thumbs_down=(0, 1, 1, 1, 1, 2.1),
)
_PHASES = np.linspace(0, 2 * np.pi, 25)
# The waypoints of each motion, and its duration in seconds.
MOTIONS = frozendict(
    left=([(0, 0), (-3, 0)], 0.6),
    right=([(0, 0), (3, 0)], 0.6),
    circle=(1.5 * np.column_stack([np.cos(_PHASES) - 1, np.sin(_PHASES)]), 1.2),
    hook=([(0, 0), (3, 0), (3, -3), (1, -3)], 1.6),
    zigzag=([(0, 0), (0.5, 2), (1, 0), (1.5, 2), (2, 0)], 1.2),
)


def compute_joint_positions(pose):
    """Return the positions, of shape (16, 2), for a value of POSES."""
    *curls, rotation = pose
    joints = [0j]
    for angle, curl in zip((1.0, 0.3, 0, -0.3, -0.6), curls, strict=True):
        radii = 0.5 + np.array([0, 0.25 - 0.2 * curl, 0.5 - 0.7 * curl])
        joints.extend(radii * 1j * np.exp(1j * (angle + rotation)))
    return np.column_stack([np.real(joints), np.imag(joints)])


class StreamBuilder:
    """Keyframes of (x, y, *pose), which `build_take` samples at any frame rate."""

    def __init__(self, pose="loose", seed=0):
        self._rng = np.random.default_rng(seed)
        self._times = [0.0]
        self._states = [np.r_[0, 0, POSES[pose]]]
        self.events = []

    def add_pause(self, seconds=1.0):
        return self._add_keyframe(seconds, self._states[-1])

    def change_pose(self, pose, seconds=0.3):
        return self._add_keyframe(seconds, np.r_[self._states[-1][:2], POSES[pose]])

    def hold_pose(self, pose, seconds=1.0):
        """Change to `pose` and hold it, as an event."""
        self.change_pose(pose)
        self.events.append((pose, self._times[-1], self._times[-1] + seconds))
        return self.add_pause(seconds)

    def move_by(self, x, y, seconds):
        return self._add_keyframe(seconds, self._states[-1] + np.r_[x, y, np.zeros(6)])

    def add_motion(self, motion):
        """Perform `motion` at a random size and speed, as an event."""
        waypoints, seconds = MOTIONS[motion]
        size_scale, time_scale = self._rng.uniform(0.85, 1.15, 2)
        steps = np.diff(waypoints, axis=0) * size_scale
        start_time = self._times[-1]
        lengths = np.linalg.norm(steps, axis=1)
        for step, fraction in zip(steps, lengths / lengths.sum(), strict=True):
            self.move_by(*step, fraction * seconds * time_scale)
        self.events.append((motion, start_time, self._times[-1]))
        return self

    def build_take(self, fps=30, jitter=0.0, has_events=False, **metadata):
        """Sample the keyframes. `jitter` is the maximum timestamp error, in frames."""
        times = np.arange(0, self._times[-1], 1 / fps)
        times[1:] += self._rng.uniform(-jitter, jitter, len(times) - 1) / fps
        states = np.column_stack(
            [np.interp(times, self._times, values) for values in np.array(self._states).T]
        )
        frames = np.array([compute_joint_positions(state[2:]) + state[:2] for state in states])
        frames += self._rng.normal(0, 0.004, frames.shape)
        events = [
            (label, *np.searchsorted(times, span)) for label, *span in self.events if has_events
        ]
        return kx.Take(frames, HAND, times=times, events=events, **metadata)

    def _add_keyframe(self, seconds, state):
        self._times.append(self._times[-1] + seconds)
        self._states.append(state)
        return self


def build_takes(*gestures, takes_per_gesture=3):
    def create_builder(gesture, seed):
        if gesture in POSES:
            return StreamBuilder(gesture, seed).add_pause(0.5)
        return StreamBuilder(seed=seed).add_pause(0.2).add_motion(gesture).add_pause(0.2)

    return [
        create_builder(gesture, 100 + index).build_take(label=gesture, hand="right")
        for gesture in gestures
        for index in range(takes_per_gesture)
    ]


def collect_labels(matches):
    return [match.label for match in matches]


def push_frames(spotter, take):
    """Push each frame of `take` with its timestamp, and yield that frame's matches."""
    for frame, time in zip(take.frames, take.times, strict=True):
        yield spotter.push(frame, time)


def spot_labels(spotter, take):
    return [*collect_labels(matches) for matches in push_frames(spotter, take)]
