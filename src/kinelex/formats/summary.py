"""A JSON-serializable summary of a source. Its keys are the output of `inspect --json`."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from kinelex.arrays import Array, compute_norm, subsample_evenly
from kinelex.data import Layout, Skeleton, Take
from kinelex.formats.loader import collect_results
from kinelex.formats.options import ReadOptions
from kinelex.preprocessing.normalization import find_up_axis

_SHOULDER_WIDTH_METERS = 0.35
_HAND_EXTENT_METERS = 0.17
_UNITS_PER_METER = frozendict(m=1, cm=100, mm=1000)
_SAMPLE_TAKE_COUNT = 200
_SAMPLE_FRAMES_PER_TAKE = 20


def inspect_source(source: object, **options: Any) -> dict[str, Any]:
    """Summarize `source`. Unlike `read`, accept a source in which every file is skipped.

    `skeletons` has one entry per distinct layout.
    """
    result = collect_results(source, ReadOptions.from_dict(options))
    if result.errors and not (result.takes or result.skipped):
        raise result.errors[0]
    takes = result.takes
    takes_by_layout = defaultdict(list)
    person_counts = defaultdict[str, Counter[str]](Counter)
    for take in takes:
        takes_by_layout[Layout.from_take(take)].append(take)
        for label in filter(None, [take.label, *(event.label for event in take.events)]):
            person_counts[label][take.person or ""] += 1
    return {
        "formats": sorted(result.formats),
        "takes": len(takes),
        "streams": sum(bool(take.events) for take in takes),
        "unlabelled": sum(not take.label and not take.events for take in takes),
        "origins": sorted({take.origin for take in takes if take.origin}),
        "frames": _summarize_range([len(take.frames) for take in takes]),
        "fps": _summarize_range([take.fps for take in takes if len(take.frames) > 1]),
        "skeletons": [
            _summarize_layout(layout, layout_takes, result.units)
            for layout, layout_takes in takes_by_layout.items()
        ],
        "people": sorted({take.person for take in takes if take.person}),
        "gestures": {
            label: dict(sorted(person_counts[label].items())) for label in sorted(person_counts)
        },
        "notes": sorted(result.notes),
        "skipped": [entry._asdict() for entry in result.skipped],
        "errors": list(map(str, result.errors)),
    }


def _summarize_range(values: list[float]) -> dict[str, float] | None:
    if not values:
        return None
    minimum, median, maximum = np.percentile(values, [0, 50, 100]).round(3).tolist()
    return {"least": minimum, "median": median, "most": maximum}


def _summarize_layout(
    layout: Layout, takes: list[Take], declared_units: set[str]
) -> dict[str, Any]:
    summary = {"kind": layout.kind, "description": str(layout), "takes": len(takes)}
    if layout.kind == "picture":
        return summary | {"joints": [], "anatomy": None, "units": None, "up": None, "missing": None}
    skeleton = layout.skeleton
    take_indices = subsample_evenly(np.arange(len(takes)), _SAMPLE_TAKE_COUNT)
    frames = np.concatenate(
        [subsample_evenly(takes[index].frames, _SAMPLE_FRAMES_PER_TAKE) for index in take_indices]
    )
    up_vector = find_up_axis(frames, skeleton)
    # A downward y axis means image coordinates, which have no length unit.
    is_image_space = up_vector is not None and up_vector[1] < 0
    estimated_unit = None if is_image_space else _estimate_length_unit(frames, skeleton)
    anatomy = "hand" if skeleton.is_hand else "body" if skeleton.find_pair("shoulder") else None
    return summary | {
        "joints": list(skeleton.joints),
        "anatomy": anatomy,
        "units": ", ".join(sorted(declared_units)) or estimated_unit,
        "up": None if up_vector is None else _format_axis(up_vector),
        "missing": _summarize_missing_joints(takes, skeleton),
    }


def _format_axis(vector: Array) -> str:
    return ("-" if vector.sum() < 0 else "+") + "xyz"[int(np.abs(vector).argmax())]


def _estimate_length_unit(frames: Array, skeleton: Skeleton) -> str | None:
    """Return the metric unit that gives a body or hand a human size. Pixels can match too."""
    if shoulders := skeleton.find_pair("shoulder"):
        widths = compute_norm(frames[:, shoulders[0]] - frames[:, shoulders[1]])
        scales = widths / _SHOULDER_WIDTH_METERS
    else:
        scales = compute_norm(np.ptp(frames, axis=1)) / _HAND_EXTENT_METERS
    scales = scales[scales > 0]
    if frames.shape[2] < 3 or not scales.size or not (shoulders or skeleton.is_hand):
        return None
    for unit, units_per_meter in _UNITS_PER_METER.items():
        if 0.6 < np.median(scales) / units_per_meter < 1.5:
            return f"probably {unit}"
    return None


def _summarize_missing_joints(takes: list[Take], skeleton: Skeleton) -> dict[str, Any]:
    is_missing = ~np.concatenate([take.tracked for take in takes])
    fractions = dict(zip(skeleton.joints, is_missing.mean(0).tolist(), strict=True))
    return {
        "share": float(is_missing.mean()),
        "empty_frames": int(is_missing.all(1).sum()),
        "takes_with_gaps": sum(not take.tracked.all() for take in takes),
        "joints": {joint: fraction for joint, fraction in fractions.items() if fraction},
    }
