"""Converts a table to takes: finds the header, parses and repairs the rows, and groups them."""

import json
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from kinelex.arrays import Array
from kinelex.data import Skeleton
from kinelex.data.details import DEFAULT_FPS, Details
from kinelex.data.time_jumps import check_time_steps
from kinelex.errors import KinelexError, format_list, format_option
from kinelex.formats.constant_channels import find_optional_channels
from kinelex.formats.joints import mask_absent_hands
from kinelex.formats.options import ReadOptions
from kinelex.formats.result import NoRecordingsError, ReadResult
from kinelex.formats.tables import repair
from kinelex.formats.tables.cells import detect_decimal_mark, is_number
from kinelex.formats.tables.column_names import (
    ANGLE_ROLES,
    NUMERIC_ROLES,
    parse_time_unit,
    parse_unit,
)
from kinelex.formats.tables.grouping import group_takes
from kinelex.formats.tables.header import Header, find_header
from kinelex.formats.tables.interleaving import find_sensor_key
from kinelex.formats.tables.parsed_table import ParsedTable
from kinelex.formats.tables.parser import parse_table
from kinelex.formats.tables.pivot import merge_sensors, pivot_joints
from kinelex.formats.tables.run_length import find_run_starts, is_constant
from kinelex.formats.tables.schema import TableSchema, infer_columns
from kinelex.formats.tables.source import TableSource
from kinelex.formats.tables.timestamps import (
    MAX_GESTURE_SECONDS,
    MAX_SHORT_TAKE_ROW_COUNT,
    build_timing_details,
    find_faster_unit,
    infer_time_unit,
    unwrap_timestamps,
)

_NO_DATA_REASON = "It has no numeric columns, such as wrist_x and wrist_y, under a header."
_LENGTH_UNITS = frozenset({"m", "cm", "mm"})
_RADIAN_UNITS = frozenset({"rad", "rads", "radian", "radians"})


def read_table(source: TableSource, options: ReadOptions) -> ReadResult:
    result = ReadResult()
    header = find_header(source.head_rows)
    schema, table = _parse_source(source, header, options)
    _repair_columns(table, options, result)
    table = _pivot_to_frames(table, schema, options, result)
    mask_absent_hands(table.frames, table.joint_names)
    units = list(map(parse_unit, header.names, header.unit_cells, strict=True))
    _apply_units(table, schema, units, result)
    if not (schema.has_points or schema.is_explicit):
        result.optional_channels = find_optional_channels(table.joint_names)
    if schema.unused_names:
        result.notes.add(f"These columns were not used: {format_list(schema.unused_names, 12)}.")
    skeleton = Skeleton.from_names(table.joint_names)
    timestamps = table.timestamps
    groups = _group_rows(table, schema, options, result)
    time_unit = _resolve_time_unit(table, schema, units, options, result, max(groups, key=len))
    for number, rows in enumerate(groups, 1):
        name = table.get_text("take", rows[0]) or table.get_text("file", rows[0])
        take_timestamps = None if timestamps is None else timestamps.take(rows)
        column_fps = _get_first_number(table, "fps", rows)
        details: Details = {
            "source": source.name,
            "name": name or (str(number) if len(groups) > 1 else Path(source.name).stem),
            **_build_label_details(table, rows),
            **build_timing_details(take_timestamps, time_unit, options.fps, column_fps),
            **_build_metadata_details(table, rows),
        }
        if take := result.add_take(table.frames.take(rows, 0), skeleton, **details):
            check_time_steps(take, partial(_locate_frame, table, rows))
    return result


def check_has_recordings(source: TableSource) -> None:
    """Raise `NoRecordingsError` unless the first rows of `source` have a header above numbers."""
    data_rows = source.head_rows[find_header(source.head_rows).first_data_row :]
    if not any(is_number(cell) for row in data_rows for cell in row):
        raise NoRecordingsError(_NO_DATA_REASON)


def _parse_source(
    source: TableSource, header: Header, options: ReadOptions
) -> tuple[TableSchema, ParsedTable]:
    sample_rows = list(map(header.resize_row, source.head_rows[header.first_data_row :]))
    schema = infer_columns(header.names, sample_rows, options) if sample_rows else None
    if schema is None or not schema.value_columns:
        raise NoRecordingsError(_NO_DATA_REASON)
    numeric_columns = [
        column for role, column in schema.role_columns.items() if role in NUMERIC_ROLES
    ]
    numeric_columns += [*columns for columns in schema.value_columns]
    numeric_cells = (row[column] for row in sample_rows for column in numeric_columns)
    decimal_mark = options.decimal or detect_decimal_mark(
        numeric_cells, is_comma_likely=source.is_decimal_comma_likely
    )
    table = parse_table(source, header, schema, decimal_mark)
    if not table.row_count:
        raise NoRecordingsError(_NO_DATA_REASON)
    if table.timestamps is not None and not (has_time := np.isfinite(table.timestamps)).all():
        location = table.format_location(int(has_time.argmin()))
        raise KinelexError(f"{location} has no time. Fill it in or delete it.")
    return schema, table


def _repair_columns(table: ParsedTable, options: ReadOptions, result: ReadResult) -> None:
    if "time" in table.numeric_columns:
        unwrap_timestamps(table.numeric_columns["time"], is_time_of_day=table.has_dates)
    repair.forward_fill_ids(table)
    repair.normalize_label_typos(table)
    if not options.case_sensitive:
        result.add_spelling_notes(repair.unify_gesture_spellings(table))


def _pivot_to_frames(
    table: ParsedTable, schema: TableSchema, options: ReadOptions, result: ReadResult
) -> ParsedTable:
    """Return `table` with one row per frame."""
    if schema.is_long:
        table = pivot_joints(table, include_faces=options.faces)
    if "sensor" in table.text_columns:
        return merge_sensors(table, table.text_columns["sensor"])
    if schema.is_long or schema.is_explicit or _is_pose_list(table, schema, options):
        return table
    if not (key_name := find_sensor_key(table)):
        return table
    schema.unused_names = [name for name in schema.unused_names if name != key_name]
    result.notes.add(
        f"The rows of each {key_name} were joined into frames "
        f"(override with {format_option('sensor_column')})."
    )
    return merge_sensors(table, table.key_columns[key_name])


def _apply_units(
    table: ParsedTable, schema: TableSchema, units: list[str], result: ReadResult
) -> None:
    """Record the length unit in `result`, and convert angles in radians to degrees."""
    result.units = {units[columns[0]] for columns in schema.value_columns} & _LENGTH_UNITS
    if len(result.units) > 1 and schema.has_points:
        raise KinelexError(
            f"Its positions are in {format_list(sorted(result.units))}. Use one unit."
        )
    for role in table.numeric_columns.keys() & ANGLE_ROLES:
        if units[schema.role_columns[role]] in _RADIAN_UNITS:
            table.numeric_columns[role] = np.degrees(table.numeric_columns[role])


def _is_pose_list(table: ParsedTable, schema: TableSchema, options: ReadOptions) -> bool:
    """Return whether each row is a separate static pose."""
    timestamps = table.timestamps
    return (
        (timestamps is None or timestamps.min() == timestamps.max())
        and len(table.joint_names) > 1
        and not schema.is_inertial
        and options.fps is None
        and "take" not in table.text_columns
        and "gesture" in table.text_columns
    )


def _group_rows(
    table: ParsedTable, schema: TableSchema, options: ReadOptions, result: ReadResult
) -> list[Array]:
    if _is_pose_list(table, schema, options):
        repair.forward_fill_pose_labels(table)
        return list(np.arange(table.row_count)[:, None])
    if repair.fill_label_gaps(table):
        result.notes.add("Empty gesture cells within a gesture were read as part of it.")
    return list(group_takes(table))


def _resolve_time_unit(
    table: ParsedTable,
    schema: TableSchema,
    units: list[str],
    options: ReadOptions,
    result: ReadResult,
    longest_take_rows: Array,
) -> str:
    """Return the declared or inferred time unit. Raise if it is ambiguous."""
    if (timestamps := table.numeric_columns.get("time")) is None:
        return "frames"
    if table.has_dates:
        return "dates"
    column = schema.role_columns["time"]
    name = schema.column_names[column]
    if unit := options.time_unit or parse_time_unit(name) or parse_time_unit(units[column]):
        return unit
    unit = infer_time_unit(timestamps)
    row_count = len(longest_take_rows)
    is_gesture = bool(table.get_codes("gesture")[longest_take_rows].all())
    is_signal = table.frames.shape[2] == 1
    if is_signal or len(table.joint_names) == 1:  # these are often sampled at 1 kHz or more
        is_timestamp = is_signal and "stamp" in name.casefold()
        is_high_rate_plausible = is_timestamp or row_count > MAX_SHORT_TAKE_ROW_COUNT
    else:
        is_high_rate_plausible = is_gesture and row_count / DEFAULT_FPS > MAX_GESTURE_SECONDS
    has_rate = unit == "frames" and (options.fps or "fps" in table.numeric_columns)
    faster_unit = find_faster_unit(timestamps, unit, row_count, is_gesture)
    if faster_unit and is_high_rate_plausible and not has_rate:
        raise KinelexError(
            f"The column {name!r} may count {unit}, or {faster_unit} of a high-rate sensor. Pass "
            f"{format_option('time_unit', unit)} or {format_option('time_unit', faster_unit)}.",
            parameter="time_unit",
        )
    if unit != "s":
        result.notes.add(
            f"The times were read as {unit} (override with {format_option('time_unit')})."
        )
    return unit


def _build_label_details(table: ParsedTable, rows: Array) -> Details:
    codes = table.get_codes("gesture").take(rows)
    if is_constant(codes):
        return {
            "label": table.get_text("gesture", rows[0]),
            "events": _parse_events_cell(table, rows[0]),
        }
    spans = pairwise([*find_run_starts(codes).tolist(), len(codes)])
    runs = ((table.get_text("gesture", rows[start]), start, end) for start, end in spans)
    return {"events": [(label, start, end) for label, start, end in runs if label]}


def _parse_events_cell(table: ParsedTable, row: int) -> Iterable[tuple[str, int, int]]:
    """Parse adjacent or overlapping events, which are stored as JSON instead of as labeled rows."""
    text = table.get_text("events", row) or ""
    try:
        return list(json.loads(text)) if text.startswith("[[") else ()
    except ValueError, RecursionError:
        raise KinelexError(
            f"{table.format_location(row)}, column 'events': invalid JSON. "
            'Write events as [["wave", 10, 40], ...].'
        ) from None


def _build_metadata_details(table: ParsedTable, rows: Array) -> Details:
    first_row = rows[0]
    details: Details = {
        "person": table.get_text("person", first_row),
        "origin": table.get_text("origin", first_row),
    }
    if "take_name" in table.text_columns:
        details["name"] = table.get_text("take_name", first_row)
    if "hand" in table.text_columns and (codes := table.get_codes("hand")[rows]).any():
        mode_code = np.bincount(codes[codes > 0]).argmax()
        side = table.text_columns["hand"].categories[mode_code].casefold()
        details["hand"] = side if side in ("left", "right", "l", "r") else None
    if table.numeric_columns.keys() & ANGLE_ROLES:
        details["angles"] = [_get_first_number(table, role, rows) for role in ANGLE_ROLES]
    return details


def _get_first_number(table: ParsedTable, role: str, rows: Array) -> float:
    """Return the first non-NaN value of the column for `role` in `rows`, or NaN."""
    if role not in table.numeric_columns:
        return np.nan
    values = table.numeric_columns[role][rows]
    return float(values[np.isnan(values).argmin()])


def _locate_frame(table: ParsedTable, rows: Array, frame_index: int) -> str:
    return table.format_location(rows[frame_index])
