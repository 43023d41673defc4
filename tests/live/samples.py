"""Synthetic cursor strokes, simulated hand shapes, and event helpers."""

import json

import numpy as np

import kinelex as kx
from kinelex.simulate import catalogue

PHASE = np.linspace(0, 1, 24)
STROKES = {
    "ring": np.column_stack([np.sin(PHASE * 2 * np.pi), 1 - np.cos(PHASE * 2 * np.pi)]),
    "<b>が</b>": np.column_stack([2 * PHASE, 2 - np.abs(4 * PHASE - 2)]),
    "zigzag": np.column_stack([np.interp(PHASE * 3, range(4), [0, 2, 0, 2]), -2 * PHASE]),
}
RING, PEAK, ZIGZAG = STROKES


def build_stroke_takes():
    rng = np.random.default_rng(0)
    return [
        kx.Take(stroke * scale + rng.normal(0, 0.01, stroke.shape), ["cursor"], label=label)
        for label, stroke in STROKES.items()
        for scale in (0.9, 1.1)
    ]


def draw_strokes(*labels, rest_count=15):
    """Return (frame_count, 2) at 30 fps, with `rest_count` static frames around each stroke."""
    frames = [np.zeros(2)] * rest_count
    for label in labels:
        frames += list(frames[-1] + STROKES[label])
        frames += frames[-1:] * rest_count
    return np.array(frames)


def build_shape_takes():
    takes = catalogue("interface", people=4, takes=4)
    labels = list(dict.fromkeys(take.label for take in takes))[:3]
    return [take for take in takes if take.label in labels]


def encode_json_lines(messages):
    return "".join(json.dumps(message, default=np.ndarray.tolist) + "\n" for message in messages)


def summarize_events(events):
    return [(event["type"], event["label"]) for event in events]


def summarize_gestures(*labels):
    return [("gesture", label) for label in labels]
