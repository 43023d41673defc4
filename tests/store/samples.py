"""Synthetic takes. `python -m tests.store.samples FILE` writes the current format's fixture."""

import sys
from dataclasses import fields

import numpy as np

import kinelex as kx
from kinelex.store import Project

JOINTS = ["shoulder_left", "elbow_left", "wrist_left"]


def build_take(index, label="wave", frame_count=6, **details):
    values = np.arange(frame_count * 9).reshape(frame_count, 3, 3) / 7 + index
    return kx.Take(values, JOINTS, label=label, **details)


def build_varied_takes():
    frames_with_gaps = build_take(1).frames.copy()
    frames_with_gaps[2] = np.nan
    frames_with_gaps[3, 1] = np.nan
    return [
        build_take(
            0, person="ana", hand="left", angles=(1.5, np.nan, -20), name="a", source="a.csv"
        ),
        kx.Take(
            frames_with_gaps,
            JOINTS,
            label="が'; --",
            times=[5, 5.1, 5.1, 5.35, 5.4, 6],
            origin="simulated",
        ),
        build_take(
            2, label=None, fps=59.94, events=[("wave", 1, 3), ("=push", 4, 6)], name="stream"
        ),
        build_take(3, label=None, person="bo", fps=12, times=np.arange(6) / 11),
    ]


def extract_attributes(takes, excluded_fields=()):
    """Return the fields of `takes` in a form that `==` compares exactly, NaN included."""

    def make_comparable(value):
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, value.tobytes()
        return repr(value)

    names = [field.name for field in fields(kx.Take) if field.name not in excluded_fields]
    return [{name: make_comparable(getattr(take, name)) for name in names} for take in takes]


def snapshot_project(project):
    entries = project.entries()
    return entries, extract_attributes(project.take(entry.id, trimmed=False) for entry in entries)


def get_labels(project):
    return [entry.label for entry in project.entries()]


if __name__ == "__main__":
    with Project.open(sys.argv[1], create=True) as project:
        project.add(build_varied_takes())
        project.edit(1, expect=1, label="push", trim=(1, 5))
        project.delete([2], expect=2)
        project.set_setting("vocabulary", ["push"])
        corrected = build_varied_takes()[2].replace(person="cy", events=[("wave", 0, 3)])
        project.add([corrected, build_take(4)])
        project.undo(expect=4)
