"""Reshapes tables with one row per joint, or per sensor, to one row per frame."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from kinelex.arrays import Array
from kinelex.errors import KinelexError, format_option
from kinelex.formats import limits
from kinelex.formats.constant_channels import get_channel_stem
from kinelex.formats.joints import resolve_joint_names
from kinelex.formats.tables.column_names import TAKE_KEY_ROLES, is_position_name
from kinelex.formats.tables.parsed_table import ParsedTable, TextColumn
from kinelex.formats.tables.run_length import factorize_keys
from kinelex.formats.tables.timestamps import compute_median_step

MAX_INTERPOLATION_STEPS = 1.5  # in median time steps


def pivot_joints(table: ParsedTable, *, include_faces: bool) -> ParsedTable:
    """Convert a table from long format, with one row per joint and frame, to wide format."""
    recording_keys = [table.get_codes(role) for role in (*TAKE_KEY_ROLES, "gesture")]
    part_role = "part"
    joint_codes = factorize_keys(table.get_codes(part_role), table.get_codes("landmark"))
    timestamps = table.numeric_columns.get("frame", table.timestamps)
    if timestamps is None:
        series_codes = factorize_keys(*recording_keys, joint_codes)
        timestamps = pd.Series(joint_codes).groupby(series_codes).cumcount().to_numpy()
    frame_codes = factorize_keys(*recording_keys, timestamps)
    if "hand" in table.text_columns and _mark_duplicates(frame_codes, joint_codes).any():
        part_role = "hand"
        joint_codes = factorize_keys(table.get_codes(part_role), table.get_codes("landmark"))
    _check_unique_joints(table, frame_codes, joint_codes)
    frame_rows = np.unique(frame_codes, return_index=True)[1]
    limits.check_shape(len(frame_rows), int(joint_codes.max()) + 1)
    joint_rows = np.unique(joint_codes, return_index=True)[1]
    names, order = _build_joint_names(table, part_role, joint_rows)
    names_by_index = resolve_joint_names(names, include_faces=include_faces)
    frames = np.full((len(frame_rows), len(names), table.frames.shape[2]), np.nan, np.float32)
    frames[frame_codes, joint_codes] = table.frames[:, 0]
    wide_table = table.select_rows(frame_rows)
    wide_table.text_columns.pop(part_role, None)
    return replace(
        wide_table,
        frames=frames.take(order[list(names_by_index)], 1),
        joint_names=list(names_by_index.values()),
    )


def _mark_duplicates(frame_codes: Array, joint_codes: Array) -> Array:
    pair_codes = frame_codes.astype(np.int64) * (int(joint_codes.max()) + 1) + joint_codes
    return np.asarray(pd.Index(pair_codes).duplicated())


def _check_unique_joints(table: ParsedTable, frame_codes: Array, joint_codes: Array) -> None:
    if not (is_duplicate := _mark_duplicates(frame_codes, joint_codes)).any():
        return
    distinguishing_names = (
        name
        for name, key in table.key_columns.items()
        if not _mark_duplicates(factorize_keys(frame_codes, key.codes), joint_codes).any()
    )
    name = next(distinguishing_names, "NAME")
    raise KinelexError(
        f"{table.format_location(int(is_duplicate.argmax()))} repeats a joint within one frame. "
        f"If it belongs to another take or body, pass {format_option('take_column', name)} or "
        f"{format_option('person_column', name)}."
    )


def _build_joint_names(
    table: ParsedTable, part_role: str, joint_rows: Array
) -> tuple[list[str], Array]:
    """Return the joint names sorted by part and number, and the permutation of `joint_rows`."""
    landmarks = [(table.get_text("landmark", row) or "").removesuffix(".0") for row in joint_rows]
    if "" in landmarks:
        location = table.format_location(joint_rows[landmarks.index("")])
        raise KinelexError(f"{location} has no joint name. Fill it in.")
    numbers = [int(landmark[:9]) if landmark.isdecimal() else 0 for landmark in landmarks]
    order = np.lexsort((np.array(numbers), table.get_codes(part_role)[joint_rows]))
    names = [
        "_".join(filter(None, (table.get_text(part_role, joint_rows[index]), landmarks[index])))
        for index in order
    ]
    return names, order


def merge_sensors(table: ParsedTable, sensors: TextColumn) -> ParsedTable:
    """Join the rows of all `sensors` at the timestamps of each take's fastest sensor."""
    if not sensors.codes.all():
        location = table.format_location(int(sensors.codes.argmin()))
        raise KinelexError(f"{location} has no sensor name. Fill it in.")
    # Sorted by name, so that files that begin with different sensors have one layout.
    sensor_codes = sorted(np.unique(sensors.codes).tolist(), key=sensors.categories.__getitem__)
    axis_count = table.frames.shape[2]
    limits.check_shape(table.row_count, len(sensor_codes) * len(table.joint_names), axis_count)
    reference_groups = []
    merged_frames = []
    for key_rows in table.group_by_take_key():
        sensor_segments = [
            table.split_at_resets(key_rows[sensors.codes[key_rows] == code])
            for code in sensor_codes
        ]
        segment_counts = set(map(len, sensor_segments)) - {0}
        if len(segment_counts) > 1:
            raise KinelexError(
                f"From {table.format_location(key_rows[0])}, the sensors' timestamps restart a "
                "different number of times. Sort the rows by time, or add a take column."
            )
        for index in range(segment_counts.pop()):
            sensor_rows = [
                segments[index] if segments else key_rows[:0] for segments in sensor_segments
            ]
            reference_rows = max(sensor_rows, key=len)
            reference_groups.append(reference_rows)
            merged_frames.append(
                np.hstack([_align_frames(table, rows, reference_rows) for rows in sensor_rows])
            )
    frames = np.concatenate(merged_frames)
    sensor_names = [sensors.categories[code] for code in sensor_codes]
    joint_names = [
        sensor if joint == "point" else f"{sensor}_{joint}"
        for sensor in sensor_names
        for joint in table.joint_names
    ]
    if axis_count == 1:
        frames, joint_names = _merge_shared_columns(frames, joint_names, table.joint_names)
    elif not all(map(is_position_name, sensor_names)):
        joint_names = [f"{joint}_{axis}" for joint in joint_names for axis in "xyz"[:axis_count]]
        frames = frames.reshape(len(frames), -1, 1)
    merged_table = table.select_rows(np.concatenate(reference_groups))
    return replace(merged_table, frames=frames, joint_names=joint_names)


def _merge_shared_columns(
    frames: Array, channel_names: list[str], column_names: list[str]
) -> tuple[Array, list[str]]:
    """Keep one unprefixed copy of a column, such as `age`, that is equal for all sensors."""
    names_by_index = dict(enumerate(channel_names))
    stem_counts = Counter(map(get_channel_stem, column_names))
    for name in (name for name in column_names if stem_counts[get_channel_stem(name)] == 1):
        indices = range(column_names.index(name), len(channel_names), len(column_names))
        copies = frames[:, indices]
        if len(indices) > 1 and not (np.fmax.reduce(copies, 1) > np.fmin.reduce(copies, 1)).any():
            names_by_index[indices[0]] = name
            for index in indices[1:]:
                del names_by_index[index]
    return frames[:, list(names_by_index)], list(names_by_index.values())


def _align_frames(table: ParsedTable, rows: Array, reference_rows: Array) -> Array:
    """Interpolate the frames of `rows` linearly at the timestamps of `reference_rows`."""
    frames = table.frames[rows]
    shape = (len(reference_rows), *frames.shape[1:])
    if not len(rows):
        return np.full(shape, np.nan, np.float32)
    timestamps = table.line_numbers if table.timestamps is None else table.timestamps
    times = timestamps[rows]
    target_times = timestamps[reference_rows]
    median_step = compute_median_step(np.diff(times))
    if len(rows) == len(reference_rows) and (
        table.timestamps is None or np.abs(times - target_times).max() <= median_step
    ):
        return frames
    channels = frames.reshape(len(frames), -1).T
    aligned_frames = np.array(
        [np.interp(target_times, times, channel) for channel in channels], np.float32
    ).T
    # A sensor is untracked before its first sample, after its last, and during dropouts.
    next_indices = np.searchsorted(times, target_times).clip(max=len(times) - 1)
    distances = np.abs(times[[next_indices, (next_indices - 1).clip(0)]] - target_times).min(0)
    aligned_frames[distances > MAX_INTERPOLATION_STEPS * median_step] = np.nan
    return aligned_frames.reshape(shape)
