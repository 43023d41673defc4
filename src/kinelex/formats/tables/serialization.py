"""Converts takes to a table, with one row per frame, that `read_table` restores exactly."""

import json
from typing import Any

import numpy as np
import pandas as pd

from kinelex.arrays import Array
from kinelex.data import Layout, Take
from kinelex.errors import KinelexError
from kinelex.formats.constant_channels import drop_constant_channels, find_optional_channels
from kinelex.formats.options import ReadOptions
from kinelex.formats.tables.cells import escape_formula
from kinelex.formats.tables.column_names import ANGLE_ROLES
from kinelex.formats.tables.header import find_header
from kinelex.formats.tables.repair import MAX_GAP_ROW_COUNT
from kinelex.formats.tables.schema import POINT_PREFIX, SIGNAL_PREFIX, infer_columns, is_periodic
from kinelex.formats.tables.source import HEAD_ROW_COUNT
from kinelex.formats.tables.timestamps import find_faster_unit, infer_time_unit


def build_table(takes: list[Take]) -> pd.DataFrame:
    hidden_names = takes[0].hidden_channels.keys()
    if hidden_names and all(take.hidden_channels.keys() == hidden_names for take in takes):
        takes = [take.restore_channels() for take in takes]
    take_names = [take.name for take in takes]
    has_unique_names = all(take_names) and len(set(take_names)) == len(take_names)
    take_ids = take_names if has_unique_names else range(1, len(takes) + 1)
    frame_counts = [len(take.frames) for take in takes]
    times = np.concatenate([take.times for take in takes])
    optional_columns = build_optional_columns(takes)
    if not has_unique_names:
        optional_columns["take_name"] = take_names
    if any(take.fps != take.replace(times=take.times, fps=None).fps for take in takes):
        optional_columns["fps"] = [take.fps for take in takes]
    columns: dict[str, Any] = {
        "take": np.repeat(np.array(take_ids, object), frame_counts),
        **_build_label_columns(takes),
        "person": np.repeat(np.array([take.person for take in takes], object), frame_counts),
        "time" if _is_read_as_seconds(times) else "time_s": times,
        **{
            name: pd.Series(values).repeat(frame_counts).array
            for name, values in optional_columns.items()
        },
    }
    values = np.concatenate([take.frames.reshape(len(take.frames), -1) for take in takes])
    value_names = _build_value_names(takes, list(columns), set(hidden_names))
    return pd.concat([pd.DataFrame(columns), pd.DataFrame(values, columns=value_names)], axis=1)


def build_optional_columns(takes: list[Take]) -> dict[str, list[Any]]:
    """Return the optional columns, with one value per take, that are set for any take."""
    columns: dict[str, list[Any]] = {
        "hand": [take.hand for take in takes],
        **{
            role: [take.angles and take.angles[axis] for take in takes]
            for axis, role in enumerate(ANGLE_ROLES)
        },
        "origin": [take.origin for take in takes],
    }
    return {
        name: values
        for name, values in columns.items()
        if any(value is not None for value in values)
    }


def _is_read_as_seconds(times: Array) -> bool:
    return infer_time_unit(times) == "s" and not find_faster_unit(
        times, "s", len(times), is_gesture=True
    )


def _build_label_columns(takes: list[Take]) -> dict[str, Any]:
    """Return the `gesture` column and, if labeled rows cannot represent all events, `events`."""
    label_chunks = []
    event_chunks = []
    for take in takes:
        label_cells = np.full(len(take.frames), take.label, object)
        event_cells = np.full(len(take.frames), None, object)
        if _has_separable_events(take):
            for label, start, end in take.events:
                label_cells[start:end] = label
        elif take.events:
            event_cells[0] = json.dumps(take.events, ensure_ascii=False)
        label_chunks.append(label_cells)
        event_chunks.append(event_cells)
    events = np.concatenate(event_chunks)
    return {"gesture": np.concatenate(label_chunks)} | ({"events": events} if any(events) else {})


def _has_separable_events(take: Take) -> bool:
    """Return whether no gap before an event would be filled, and no timestamp repeats."""
    previous_ends = [0, *(event.end for event in take.events)]
    gaps = (event.start - end for end, event in zip(previous_ends, take.events, strict=False))
    has_long_gaps = all(gap > MAX_GAP_ROW_COUNT for gap in gaps)
    return take.label is None and has_long_gaps and bool(np.diff(take.times).all())


def _is_interleaving_plausible(takes: list[Take]) -> bool:
    """Return whether repeated timestamps or a periodic channel could be read as interleaving."""
    if any(not np.diff(take.times).all() for take in takes):
        return True
    if takes[0].kind != "signals":
        return False
    head = np.concatenate([take.frames[:HEAD_ROW_COUNT, :, 0] for take in takes[:HEAD_ROW_COUNT]])
    return any(is_periodic(channel) for channel in head[: HEAD_ROW_COUNT - 1].T.tolist())


def _build_value_names(
    takes: list[Take], metadata_names: list[str], hidden_names: set[str]
) -> list[str]:
    """Return plain column names if the reader infers the same layout, or else prefixed names."""
    layout = Layout.from_take(takes[0])
    axis_suffixes = [""] if layout.kind == "signals" else ["_x", "_y", "_z"][: layout.dims]
    names = [joint + suffix for joint in layout.skeleton.joints for suffix in axis_suffixes]
    try:
        header = find_header([[*metadata_names, *map(escape_formula, names)]])
        schema = infer_columns(header.names, [], ReadOptions())
        _, dropped_names = drop_constant_channels(takes, find_optional_channels(names))
        if (
            tuple(schema.joint_names) == layout.skeleton.joints
            and set(dropped_names) <= hidden_names
            and not _is_interleaving_plausible(takes)
            and len(schema.value_columns[0]) == len(axis_suffixes)
            and set(metadata_names).isdisjoint(names)
        ):
            return names
    except KinelexError:
        pass
    prefix = SIGNAL_PREFIX if layout.kind == "signals" else POINT_PREFIX
    return [prefix + name for name in names]
