"""Parses column names: metadata roles such as `gesture` or `time`, vector components and units."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from kinelex.data.joint_names import split_words
from kinelex.errors import KinelexError
from kinelex.formats.options import ReadOptions, create_option_value_error

type Vectors = dict[str, dict[str, int]]  # column indices by vector name, then by component

ANGLE_ROLES = ("roll", "pitch", "yaw")
TIME_ROLES = ("time", "frame")
NUMERIC_ROLES = (*TIME_ROLES, *ANGLE_ROLES, "fps")
TAKE_KEY_ROLES = ("session", "person", "take")

# If a table has several names for one role, the first in this list wins.
_ROLE_STEMS = frozendict(
    take_name="takename",
    gesture="gesture label class sign action activity letter category target",
    person="person subject participant user signer performer actor",
    take="take trial repetition rep sequence seq recording clip video instance attempt run",
    session="session",
    file="file path filepath image picture photo",
    time="time timestamp t seconds secs sec ms millis milliseconds micros microseconds "
    "nanos nanoseconds elapsed elapsedtime datetime",
    frame="frame framecount",
    landmark="landmark joint jointtype keypoint marker bodypart lm",
    part="type component",
    hand="hand handedness",
    events="events",
    origin="origin",
    fps="fps",
    roll="roll",
    pitch="pitch",
    yaw="yaw",
)
_ROLE_SUFFIXES = ("", "name", "label", "id", "index", "idx", "number", "num", "no", "nr")
_ROLE_NAMES = frozendict(
    (role, tuple(stem + suffix for stem in stems.split() for suffix in _ROLE_SUFFIXES))
    for role, stems in _ROLE_STEMS.items()
)
_METADATA_NAMES = frozenset({"unnamed0", "id", "row", "rowid", "sample", ""}).union(
    *(_ROLE_NAMES[role] for role in ("gesture", "person", "take", *TIME_ROLES))
)
_SENSOR_STEMS = "sensor|device|imu|node"
_SENSOR_PATTERN = re.compile(rf"({_SENSOR_STEMS})(|id|index|idx|number|num|no|nr|name|type)")
_ID_PATTERN = re.compile(
    rf"({_SENSOR_STEMS}|body|skeleton|player|track|tracking)(id|index|idx|number|num|no|nr|type)"
)

_UNIT_SUFFIX_PATTERN = re.compile(r"\s*[(\[]([^\W\d]\S{0,12})[)\]]$")
_TIME_WITH_UNIT_PATTERN = re.compile(
    r"(?:time|timestamp|t|elapsed)(s|secs?|seconds|[mμun]s|msec|millis|milliseconds)"
)
_TIME_UNIT_SPELLINGS = frozendict(
    min=("min", "mins", "minutes"),
    s=("s", "sec", "secs", "seconds"),
    ms=("ms", "msec", "millis", "milliseconds"),
    us=("us", "μs", "micros", "microseconds"),
    ns=("ns", "nanos", "nanoseconds"),
)

# The minimum value for a tracked joint. MediaPipe extrapolates joints that are out of view.
_VISIBILITY_THRESHOLDS = frozendict(
    dict.fromkeys(("visibility", "vis", "v", "presence"), 0.5)
    | dict.fromkeys(("trackingstate", "state", "tracked"), 1e-6)
    | dict.fromkeys(("confidence", "conf", "c", "score", "likelihood"), 1e-6)
)
_COMPONENTS = "|".join(["tracking[ _]state", *_VISIBILITY_THRESHOLDS, *"xyzw"])
_COMPONENT_PATTERNS = tuple(
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"()({_COMPONENTS})()",  # x
        rf"(.+?)[\W_]+({_COMPONENTS})()",  # wrist_x
        rf"(|.+[\W_])({_COMPONENTS})[\W_]*([0-9]+)",  # hand_x0
        rf"()({_COMPONENTS})[\W_]+(.+)",  # x_wrist
        r"(.+?)(trackingstate|state|visibility|confidence|[xyzw])()",  # WristX
    )
)
_NON_POSITION_PATTERN = re.compile(
    r"(.* )?(acc|accel\w*|gyr|gyro\w*|mag|magnet\w*|gravity|rot|rotation|orientation"
    r"|quat\w*|euler|vel|velocity|normal|direction|color|depth)( .*)?"
)
_SENSOR_INITIALS = frozenset("agmqv")  # as in ax, ay, az, unless points are named a, b, c

_NAME_CACHE_SIZE = 4096  # the files of a directory usually share one header


@lru_cache(_NAME_CACHE_SIZE)
def normalize_column_name(name: str) -> str:
    """Return the casefolded letters and digits of `name`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def find_role_columns(header: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """Return the column index of each role in `header`. Names in `options` take precedence."""
    columns_by_name = {
        normalize_column_name(_strip_unit(name)): column
        for column, name in reversed(list(enumerate(header)))
    }
    role_columns = {}
    for role in ("gesture", "person", "take", "time", "sensor"):
        parameter = f"{role}_column"
        if (requested_name := getattr(options, parameter)) is not None:
            if (name := normalize_column_name(_strip_unit(requested_name))) not in columns_by_name:
                raise create_option_value_error(parameter, requested_name, filter(None, header))
            role_columns[role] = columns_by_name.pop(name)

    def find_role_name(role: str) -> str | None:
        return next((name for name in _ROLE_NAMES[role] if name in columns_by_name), None)

    for role in _ROLE_NAMES:
        if role not in role_columns and (role_name := find_role_name(role)):
            role_columns[role] = columns_by_name.pop(role_name)
    time_columns = (
        column
        for name, column in columns_by_name.items()
        if _TIME_WITH_UNIT_PATTERN.fullmatch(name) or _is_time_name(header[column])
    )
    if "time" not in role_columns and (time_column := min(time_columns, default=None)) is not None:
        role_columns["time"] = time_column
    # A second take column, such as `rep` next to `trial`, is part of a composite key.
    if options.take_column is None and (second_take_name := find_role_name("take")):
        role_columns.setdefault("session", columns_by_name[second_take_name])
    return role_columns


def is_metadata_column(name: str, cells: list[str]) -> bool:
    """Return whether a column is a counter, id or label, which as a channel would leak labels."""
    normalized_name = normalize_column_name(name)
    if normalized_name == "index":  # may be a glove's index finger
        return all(map(str.isdigit, cells)) and cells[:2] in (["0", "1"], ["1", "2"])
    return (
        normalized_name in _METADATA_NAMES
        or _is_time_name(name)
        or bool(_ID_PATTERN.fullmatch(normalized_name))
    )


def is_counter_column(name: str) -> bool:
    normalized_name = normalize_column_name(name)
    match = re.search("index|idx|count|sample|seq|packet|parity", normalized_name)
    return bool(match) and not _ID_PATTERN.fullmatch(normalized_name)


def is_sensor_column(name: str) -> bool:
    return bool(_SENSOR_PATTERN.fullmatch(normalize_column_name(name)))


@lru_cache(_NAME_CACHE_SIZE)
def _is_time_name(name: str) -> bool:
    return not {"time", "timestamp", "elapsed"}.isdisjoint(split_words(name))


def parse_unit(name: str, unit_cell: str) -> str:
    """Return the unit in brackets after `name`, or else the one in `unit_cell`."""
    match = _UNIT_SUFFIX_PATTERN.search(name)
    return (match[1] if match else unit_cell.strip("([ ])")).casefold()


def parse_time_unit(name: str) -> str | None:
    match = _TIME_WITH_UNIT_PATTERN.fullmatch(normalize_column_name(name))
    words = {match[1]} if match else set(split_words(name))
    for unit, spellings in _TIME_UNIT_SPELLINGS.items():
        if not words.isdisjoint(spellings):
            return unit
    return None


def _strip_unit(name: str) -> str:
    return _UNIT_SUFFIX_PATTERN.sub("", name)


@lru_cache(_NAME_CACHE_SIZE)
def _split_component(name: str) -> tuple[str, str] | None:
    """Return the vector name and the component: ("wrist", "x") for `Wrist.X` or `x_wrist`."""
    name = _strip_unit(name)
    name = name.casefold() if name.isupper() or name.istitle() else name
    for pattern in _COMPONENT_PATTERNS:
        if match := pattern.fullmatch(name):
            prefix, component, suffix = match.groups()
            return re.sub(r"\s+", "_", prefix + suffix), normalize_column_name(component)
    return None


def has_point_columns(header: list[str]) -> bool:
    return {"x", "y"} <= {parts[1] for parts in map(_split_component, header) if parts}


def find_vectors(names_by_column: dict[int, str]) -> Vectors:
    """Group columns into vectors that have at least two of the axes x, y and z."""
    vectors: Vectors = defaultdict(dict)
    first_spellings: dict[str, str] = {}
    for column, name in names_by_column.items():
        if parts := _split_component(name):
            spelling, component = parts
            vector_name = first_spellings.setdefault(spelling.casefold(), spelling)
            if vectors[vector_name].setdefault(component, column) != column and component in "xyz":
                raise KinelexError(f"Two columns are named {name!r}. Rename or remove one.")
    return {
        name: components
        for name, components in vectors.items()
        if len(components.keys() & set("xyz")) > 1
    }


def select_positions(vectors: Vectors) -> Vectors:
    """Return `vectors` without rotations, accelerations and other non-position quantities."""
    sensor_initials = () if "b" in map(str.casefold, vectors) else _SENSOR_INITIALS
    positions = {
        name: components
        for name, components in vectors.items()
        if not {"w", "z"} <= components.keys()
        and name.casefold() not in sensor_initials
        and is_position_name(name)
    }
    # Next to gyroscope columns, unnamed x, y and z columns are an accelerometer's.
    if list(positions) == [""] and any(name.casefold().startswith("g") for name in vectors):
        return {}
    return positions


def is_position_name(name: str) -> bool:
    return not _NON_POSITION_PATTERN.fullmatch(" ".join(split_words(name)))


def find_visibility_column(
    components: dict[str, int], *, is_unnamed: bool
) -> tuple[int, float] | None:
    """Return the index of a point's visibility column, and its minimum value if tracked."""
    # Without a joint name, `v` is more likely a velocity, and `state` a pen state.
    candidates = components.keys() - ({"v", "c", "state"} if is_unnamed else set())
    for component, threshold in _VISIBILITY_THRESHOLDS.items():
        if component in candidates:
            return components[component], threshold
    return None
