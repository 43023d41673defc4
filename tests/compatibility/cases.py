"""Simulated vocabularies for each kind of data, and the results that are pinned for them.

The input is closed-form, so it depends neither on `kinelex.simulate` nor on a random generator.
"""

from typing import NamedTuple

import numpy as np

import kinelex as kx

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
HAND = {"wrist": (0, 0, 0)} | {
    f"{finger}_{segment}": (0.02 * column - 0.04, 0.05 + 0.03 * row, 0.002 * column * row)
    for column, finger in enumerate(FINGERS)
    for row, segment in enumerate(("mcp", "pip", "tip"))
}
TWO_HANDS = {
    f"{side}_{name}": (sign * (x + 0.15), y, z)
    for side, sign in (("left", -1), ("right", 1))
    for name, (x, y, z) in HAND.items()
    if "pip" not in name
}
ARM_AND_HIP = {"shoulder": (0.2, 1.4), "elbow": (0.25, 1.1), "wrist": (0.3, 0.9), "hip": (0.1, 0.9)}
# kinelex has no alias for `skull`, so it is a plain point.
BODY = {"head": (0, 1.7, 2), "skull": (0, 1.8, 2)} | {
    f"{name}_{side}": (sign * x, y, 2)
    for side, sign in (("left", -1), ("right", 1))
    for name, (x, y) in ARM_AND_HIP.items()
}
CURSOR = {"cursor": (400, 300)}
SIGNALS = {"ax": (0,), "ay": (0.5,), "az": (9.8,)}


class Case(NamedTuple):
    rest_pose: dict | None
    """Positions by joint name, or None for pictures."""
    amplitude: float
    is_static: tuple[bool, ...]
    """For each gesture. One more, like the last, is performed in tests but not trained."""
    parameters: dict = {}  # noqa: RUF012 - never mutated


MOTIONS = (False, False)
SHAPES = (True, True)
CASES = {
    "body": Case(BODY, 0.15, MOTIONS),
    "hand": Case(HAND, 0.02, SHAPES),
    "two_hands": Case(TWO_HANDS, 0.12, MOTIONS),
    "cursor": Case(CURSOR, 100, MOTIONS),
    "signals": Case(SIGNALS, 3, MOTIONS),
    "glove": Case(dict.fromkeys(FINGERS, (500,)), 300, SHAPES),
    "mixed": Case(HAND, 0.025, (True, True, False)),
    "pictures": Case(None, 1, SHAPES),
    "pca": Case(HAND, 0.02, SHAPES, {"method": "pca"}),
    "lsh": Case(HAND, 0.02, SHAPES, {"method": "lsh"}),
    "forest": Case(HAND, 0.02, SHAPES, {"method": "forest"}),
    "dtw": Case(CURSOR, 100, MOTIONS, {"method": "dtw"}),
    "weighted_dtw": Case(BODY, 0.15, MOTIONS, {"method": "weighted-dtw", "joints": ["arms"]}),
}


def build_pattern(shape, seed):
    return np.sin(np.arange(1, np.prod(shape) + 1).reshape(shape) * (1.7 + seed * 0.9) + seed)


def build_frames(case, gesture, person):
    """Return `[frame, joint, axis]` at 30 Hz. A motion begins and ends in the rest pose."""
    rest_pose = np.array(list(case.rest_pose.values()), float)
    is_static = case.is_static[min(gesture, len(case.is_static) - 1)]
    phase = np.linspace(0, 1, 24 + 3 * person)[:, None, None]
    if is_static:
        offsets = build_pattern(rest_pose.shape, gesture) * np.ones_like(phase)
    else:
        frequencies = 1 + (gesture + np.arange(rest_pose.shape[1])) % 3
        weights = 1 + build_pattern(rest_pose.shape, gesture)
        offsets = weights * np.sin(np.pi * phase) * np.sin(np.pi * frequencies * phase + gesture)
    offsets += 0.08 * build_pattern(rest_pose.shape, 10 + person)
    offsets += 0.005 * build_pattern(offsets.shape, 20 + person)
    return rest_pose + case.amplitude * offsets


def create_take(case, frames, **details):
    if frames.shape[2] == 1:
        return kx.Take.from_signals(frames[..., 0], list(case.rest_pose), **details)
    return kx.Take(frames, list(case.rest_pose), **details)


def build_take(case, gesture, person):
    details = {"label": f"g{gesture}", "person": f"p{person}"}
    if case.rest_pose is None:
        y, x = np.mgrid[-1:1:60j, -1:1:60j]
        radius = 0.6 + 0.25 * np.sin((3 + gesture) * np.arctan2(y, x) + 0.1 * person)
        return kx.Take.from_picture(2 + x + y * y, np.hypot(x, y) < radius, **details)
    return create_take(case, build_frames(case, gesture, person), **details)


def train_recognizer(case):
    """Train on two people. The mixed vocabulary also has background."""
    gestures = range(len(case.is_static))
    takes = [build_take(case, gesture, person) for gesture in gestures for person in (0, 2)]
    background = [build_take(case, 7, 0)] if len(set(case.is_static)) > 1 else []
    return kx.Recognizer(**case.parameters).fit(takes, background=background)


def build_test_takes(case):
    """Each gesture by a new person, then the first with a tracking gap and as a left hand."""
    takes = [build_take(case, gesture, 1) for gesture in range(len(case.is_static) + 1)]
    if case.rest_pose is not None:
        frames = takes[0].frames.copy()
        frames[5:9, -1] = np.nan
        takes.append(takes[0].replace(frames))
    return [*takes, takes[0].replace(hand="left")]


def build_stream(case):
    """Each gesture by a new person with pauses, and a joint that is lost for 10 frames."""
    gestures = range(len(case.is_static) + 1)
    pieces = [
        np.pad(build_frames(case, g, 1), ((20, 25), (0, 0), (0, 0)), "edge") for g in gestures
    ]
    frames = np.concatenate(pieces)
    frames[55:65, -1] = np.nan
    return create_take(case, frames)


def compute_results(recognizer, case):
    """Return the features, scores, matches and events of the test input, as JSON values."""
    model = recognizer.model
    takes = build_test_takes(case)
    features = model.extractor.extract_features(model.conform_takes(takes)).reshape(len(takes), -1)
    # Eight fixed projections depend on every feature, and keep the fixture small.
    projections = features @ build_pattern((features.shape[1], 8), 0)
    matches = recognizer.recognize_all(takes)
    events = [] if case.rest_pose is None else kx.Spotter(recognizer).replay(build_stream(case))
    return {
        "features": projections.tolist(),
        "scores": model.compute_scores(model.conform_takes(takes))[0].tolist(),
        "predictions": recognizer.predict(takes).tolist(),
        "labels": [[match.label, match.nearest, *match.joints] for match in matches],
        "confidences_and_margins": [[match.confidence, match.margin] for match in matches],
        "event_labels": [match.label for _, match in events],
        "event_times": [[time, match.start, match.end] for time, match in events],
        "event_confidences": [match.confidence for _, match in events],
    }
