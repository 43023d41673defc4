"""Infers the meaning of each column from its name and its first cells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from kinelex.errors import KinelexError, format_option
from kinelex.formats import limits
from kinelex.formats.joints import resolve_joint_names
from kinelex.formats.options import ReadOptions
from kinelex.formats.tables.cells import is_missing, is_number
from kinelex.formats.tables.column_names import (
    ANGLE_ROLES,
    TIME_ROLES,
    find_role_columns,
    find_vectors,
    find_visibility_column,
    is_metadata_column,
    normalize_column_name,
    select_positions,
)

# Column name prefixes that disable inference.
SIGNAL_PREFIX = "signal:"
POINT_PREFIX = "point:"
MAX_KEY_VALUE_COUNT = 16


@dataclass
class TableSchema:
    """Every `*_columns` attribute holds column indices."""

    column_names: list[str]
    role_columns: dict[str, int]
    joint_names: list[str] = field(default_factory=list)
    value_columns: list[list[int]] = field(default_factory=list)
    """Indexed by joint, then by axis. Signals have one axis."""
    visibility_columns: dict[int, tuple[int, float]] = field(default_factory=dict)
    """By joint index, a column and its minimum value for a tracked joint."""
    key_columns: list[int] = field(default_factory=list)
    """Columns with few distinct values, which may identify bodies or sensors."""
    unused_names: list[str] = field(default_factory=list)
    is_inertial: bool = False
    is_explicit: bool = False

    @property
    def has_points(self) -> bool:
        return bool(self.value_columns) and len(self.value_columns[0]) > 1

    @property
    def is_long(self) -> bool:
        """Whether the table has one row per joint and frame."""
        return "landmark" in self.role_columns and self.has_points and len(self.value_columns) == 1


def infer_columns(header: list[str], rows: list[list[str]], options: ReadOptions) -> TableSchema:
    """Return the schema of a table. `rows` are its first data rows, padded to `len(header)`."""
    schema = TableSchema(header, find_role_columns(header, options))
    _assign_take_column(schema, rows)
    unassigned_names = {
        column: name
        for column, name in enumerate(header)
        if name and column not in schema.role_columns.values()
    }
    explicit_names = {
        column: name
        for column, name in unassigned_names.items()
        if name.startswith((SIGNAL_PREFIX, POINT_PREFIX))
    }
    if explicit_names:
        _assign_explicit_columns(schema, explicit_names)
    elif options.signals or not _assign_point_columns(schema, unassigned_names, options):
        _assign_signal_columns(schema, unassigned_names, rows)
    limits.JOINT_COUNT.check_count(len(schema.joint_names))
    _check_take_boundaries(schema, rows)
    schema.key_columns = [] if explicit_names else _find_key_columns(schema, rows, options)
    return schema


def is_periodic(values: Sequence[object]) -> bool:
    """Return whether `values` cycle through a few distinct values."""
    period = len(set(values))
    max_period = min(MAX_KEY_VALUE_COUNT, len(values) - 1)
    return 1 < period <= max_period and values[period:] == values[:-period]


def _find_key_columns(
    schema: TableSchema, rows: list[list[str]], options: ReadOptions
) -> list[int]:
    candidates = {
        column for column, name in enumerate(schema.column_names) if name in schema.unused_names
    }
    if "part" in schema.role_columns and not schema.is_long:
        candidates.add(schema.role_columns["part"])
    channel_columns = set()
    if not (schema.has_points or options.signals):
        channel_columns = {column for [column] in schema.value_columns}
    key_columns = []
    for column in sorted(candidates | channel_columns):
        cells = [row[column] for row in rows if row[column]]
        is_discrete = not any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in cells)
        is_candidate = column in candidates and len(set(cells)) <= MAX_KEY_VALUE_COUNT
        if is_discrete and (is_candidate or is_periodic(cells)):
            key_columns.append(column)
    return key_columns


def _assign_take_column(schema: TableSchema, rows: list[list[str]]) -> None:
    """Use `id`, `sample` or the file column if its values repeat. Otherwise it numbers rows."""
    if "take" in schema.role_columns:
        return
    for column, name in enumerate(schema.column_names):
        is_id = normalize_column_name(name) in ("id", "sample", "sampleid")
        if is_id or column == schema.role_columns.get("file"):
            cells = [row[column] for row in rows if row[column]]
            if 2 * len(set(cells)) <= len(cells):
                schema.role_columns["take"] = column
                return


def _assign_explicit_columns(schema: TableSchema, names_by_column: dict[int, str]) -> None:
    columns_by_joint = defaultdict(list)
    for column, name in names_by_column.items():
        joint_name = name.partition(":")[2]
        if name.startswith(POINT_PREFIX):
            joint_name = joint_name[: -len("_x")]
        columns_by_joint[joint_name].append(column)
    axis_counts = set(map(len, columns_by_joint.values()))
    if axis_counts not in ({1}, {2}, {3}):
        raise KinelexError(
            f"Its points have axis counts {sorted(axis_counts)}. "
            "Give every point x and y, or every point x, y and z."
        )
    schema.is_explicit = True
    schema.joint_names = list(columns_by_joint)
    schema.value_columns = list(columns_by_joint.values())


def _assign_point_columns(
    schema: TableSchema, names_by_column: dict[int, str], options: ReadOptions
) -> bool:
    """Add the position columns to `schema`, and return whether there are any."""
    vectors = find_vectors(names_by_column)
    if not (positions := select_positions(vectors)):
        schema.is_inertial = bool(vectors)
        return False
    point_names = [name or "point" for name in positions]
    point_components = list(positions.values())
    names_by_index = resolve_joint_names(point_names, include_faces=options.faces)
    axes = "xyz" if any("z" in point_components[index] for index in names_by_index) else "xy"
    for index, joint_name in names_by_index.items():
        components = point_components[index]
        if missing_axes := [axis for axis in axes if axis not in components]:
            raise KinelexError(f"{point_names[index]} has no column for {missing_axes[0]}. Add it.")
        is_unnamed = point_names[index] == "point" and "landmark" not in schema.role_columns
        if visibility := find_visibility_column(components, is_unnamed=is_unnamed):
            schema.visibility_columns[len(schema.joint_names)] = visibility
        schema.joint_names.append(joint_name)
        schema.value_columns.append([components[axis] for axis in axes])
    used_columns = {*components.values() for components in point_components}
    schema.unused_names = [
        name for column, name in names_by_column.items() if column not in used_columns
    ]
    return True


def _assign_signal_columns(
    schema: TableSchema, names_by_column: dict[int, str], rows: list[list[str]]
) -> None:
    """Add the numeric columns as channels. Without points, roll, pitch and yaw are channels too."""
    role_columns = schema.role_columns
    angle_columns = [role_columns.pop(role) for role in ANGLE_ROLES if role in role_columns]
    for column in sorted([*names_by_column, *angle_columns]):
        name = schema.column_names[column]
        cells = [row[column] for row in rows if not is_missing(row[column])]
        # `(1.5)` and `1.5-` count as numbers here, so that the parser reports their line.
        number_count = sum(is_number(cell.strip("()").removesuffix("-")) for cell in cells)
        if is_metadata_column(name, cells) or 2 * number_count < len(cells):
            schema.unused_names.append(name)
        else:
            schema.joint_names.append(name)
            schema.value_columns.append([column])


def _check_take_boundaries(schema: TableSchema, rows: list[list[str]]) -> None:
    """Reject an unrecognized take column, without which a gesture's strokes would be merged."""
    has_boundaries = bool(schema.role_columns.keys() & {"take", *TIME_ROLES})
    if len(schema.joint_names) > 1 or schema.is_long or has_boundaries:
        return
    for name in schema.unused_names:
        cells = [row[schema.column_names.index(name)] for row in rows]
        if all(map(str.isdigit, cells)) and 4 * len(list(groupby(cells))) <= len(cells):
            raise KinelexError(
                f"It has no take or time column. If {name!r} identifies the takes, pass "
                f"{format_option('take_column', name)}. Otherwise add a take column.",
                parameter="take_column",
            )
