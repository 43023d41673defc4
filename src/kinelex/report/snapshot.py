"""Serializes an analysis for the browser, which only renders it."""

import json
from dataclasses import asdict
from typing import Any

import pandas as pd

from kinelex.analysis.analysis import Analysis
from kinelex.analysis.comparison import find_typical_takes
from kinelex.analysis.selection import Selection
from kinelex.report.clips import JsonObject, build_preview_clip, serialize_array

MAX_CONFLICT_PAIR_COUNT = 12


def build_overview(analysis: Analysis, *, is_public: bool = False) -> JsonObject:
    dataset = analysis.dataset
    evaluation = analysis.evaluation
    prototypes = zip(dataset.gestures, find_typical_takes(analysis), dataset.is_static, strict=True)
    ranking = analysis.ranking.assign(false_triggers=analysis.false_triggers)
    return {
        "gestures": [
            {
                "name": name,
                "clip": build_preview_clip(
                    dataset.takes[row], is_static=is_static, is_public=is_public
                ),
            }
            for name, row, is_static in prototypes
        ],
        "takes": len(dataset.takes),
        "people": len(dataset.people),
        "simulated": dataset.simulated_count,
        "method": evaluation.method,
        "accuracy": evaluation.accuracy,
        "interval": evaluation.interval,
        "meaning": evaluation.folds.description,
        "caveat": evaluation.folds.caveat,
        "ranking": serialize_table(ranking.reset_index()),
        "conflicts": serialize_array(analysis.conflicts.to_numpy(), 2),
        "confusion": evaluation.confusion.to_numpy().tolist(),
        "pairs": serialize_table(analysis.worst_conflicts(MAX_CONFLICT_PAIR_COUNT)),
        "ranges": analysis.recorded_ranges,
        "barometers": asdict(analysis.barometers()),
    }


def serialize_selection(selection: Selection) -> JsonObject:
    return {
        "gestures": selection.gestures,
        "accuracy": selection.accuracy,
        "interval": selection.interval,
        "meaning": selection.protocol_description,
        "caveat": selection.caveat,
        "curve": serialize_table(selection.curve.reset_index()),
    }


def serialize_table(table: pd.DataFrame) -> list[Any]:
    return list(json.loads(table.to_json(orient="records", double_precision=5)))
