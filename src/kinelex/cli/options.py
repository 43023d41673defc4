"""Options that several commands share: their declarations, parsing and validation."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from typer import Argument, Option

from kinelex.errors import KinelexError, add_error_context
from kinelex.files import check_output_path
lazy from kinelex.data import Take
lazy from kinelex.data.labels import choose_spellings, count_labels, rename_labels
lazy from kinelex.data.take import collect_labels
lazy from kinelex.formats import read
lazy from kinelex.formats.output_paths import is_part_of_source
lazy from kinelex.parallel import on_cluster
lazy from kinelex.report.page import is_report
lazy from kinelex.runtime.model_file import is_model_file
lazy from kinelex.training.dataset import select_gestures


class PathRole(Enum):
    """`Annotated` metadata that marks a parameter for `check_output_paths`."""

    INPUT = auto()
    MODEL_OUTPUT = auto()
    EXPORT_OUTPUT = auto()
    TABLE_OUTPUT = auto()
    REPORT_OUTPUT = auto()


def create_option(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


Sources = Annotated[
    list[str],
    Argument(
        metavar="SOURCE...",
        help="Tables, directories, recordings, videos or a project; or, simulated, catalogue:asl, "
        "catalogue:jfs, catalogue:interface or catalogue:motions.",
    ),
    PathRole.INPUT,
]
Model = Annotated[
    Path, Argument(metavar="MODEL", help="A file from `kinelex train`."), PathRole.INPUT
]
Background = Annotated[
    list[str] | None, create_option("SOURCE", "Recordings of no gesture."), PathRole.INPUT
]
Method = Annotated[
    str,
    Option(
        metavar="NAME",
        help="auto, forest, lsh; for shapes pca; for motions dtw, equal-dtw, global-dtw, "
        "weighted-dtw, lda-dtw.",
    ),
]
Protocol = Annotated[
    str, Option(metavar="NAME", help="What is held out: people, takes, paper (one take), or auto.")
]
Only = Annotated[list[str] | None, create_option("GESTURES", "Use only these, as a,b,c.")]
Json = Annotated[bool, Option("--json", help="Print JSON instead of tables.")]
Csv = Annotated[
    Path | None,
    create_option("FILE", "Also write the main table to a CSV file."),
    PathRole.TABLE_OUTPUT,
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing output file.")]
Sensitivity = Annotated[
    float | None, create_option("0..1", "0 rejects most, 1 accepts most. A model starts at 0.5.")
]


@dataclass
class InputOptions:
    """How sources are read. As a context manager, it connects to the `scheduler`, if any."""

    gesture_column: Annotated[str | None, create_option("NAME", "The column of labels.")] = None
    person_column: Annotated[str | None, create_option("NAME", "The column of performers.")] = None
    take_column: Annotated[str | None, create_option("NAME", "The column of take ids.")] = None
    time_column: Annotated[str | None, create_option("NAME", "The column of timestamps.")] = None
    sensor_column: Annotated[str | None, create_option("NAME", "The column of sensor ids.")] = None
    time_unit: Annotated[
        str | None, create_option("UNIT", "min, s, ms, us, 100ns, ns, frames.")
    ] = None
    fps: Annotated[
        float | None, create_option("RATE", "The frame rate, where there are no timestamps.")
    ] = None
    decimal: Annotated[str | None, create_option("MARK", "The decimal mark: . or ,")] = None
    encoding: Annotated[str | None, create_option("NAME", "The text encoding.")] = None
    sheet: Annotated[str | None, create_option("NAME", "The sheet of a workbook.")] = None
    faces: Annotated[bool, Option("--faces", help="Keep face meshes.")] = False
    signals: Annotated[bool, Option("--signals", help="The columns are not positions.")] = False
    keep_constants: Annotated[
        bool, Option("--keep-constants", help="Use channels that are constant within each take.")
    ] = False
    case_sensitive: Annotated[
        bool, Option("--case-sensitive", help="Wave and wave are different gestures.")
    ] = False
    track: Annotated[
        str | None, create_option("WHAT", "In videos and photos: hand, hands or body.")
    ] = None
    mirrored: Annotated[bool, Option("--mirrored", help="The camera mirrors its image.")] = False
    scheduler: Annotated[str | None, create_option("ADDRESS", "Run on this Dask cluster.")] = None

    def get_keyword_arguments(self) -> dict[str, Any]:
        """Return the keyword arguments of `kinelex.read`."""
        return {name: value for name, value in asdict(self).items() if name != "scheduler"}

    def read_takes(self, sources: list[str] | None, only: list[str] | None = None) -> list[Take]:
        takes = (
            read(unwrap_single_source(sources), **self.get_keyword_arguments()) if sources else []
        )
        return _filter_by_label(takes, only)

    def read_training_takes(self, sources: list[str], only: list[str] | None = None) -> list[Take]:
        """Read takes. A file without any label is labeled by its file name, as in a directory."""
        takes = self.read_takes(sources)
        unlabeled_paths = {str(Path(source).expanduser()) for source in sources}
        unlabeled_paths -= {take.source for take in takes if take.label or take.events}
        labeled_takes = [
            take.label_by_file_name(take.source)
            if take.source and take.source in unlabeled_paths
            else take
            for take in takes
        ]
        given_labels = collect_labels(takes)
        if not self.case_sensitive and (new_labels := collect_labels(labeled_takes) - given_labels):
            counts = count_labels(labeled_takes)
            new_counts = {label: count for label, count in counts.items() if label in new_labels}
            labeled_takes = rename_labels(labeled_takes, choose_spellings(new_counts, given_labels))
        return _filter_by_label(labeled_takes, only)

    def __enter__(self) -> Self:
        self._exit_stack = ExitStack()
        if self.scheduler:
            self._exit_stack.enter_context(on_cluster(self.scheduler))
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()


@dataclass
class TrainingOptions:
    joints: Annotated[
        list[str] | None, create_option("NAMES", "Use only these joints, or: arms.")
    ] = None
    still: Annotated[
        list[str] | None, create_option("GESTURES", "These are held shapes, or: all.")
    ] = None
    moving: Annotated[
        list[str] | None, create_option("GESTURES", "These are motions, or: all.")
    ] = None
    clamp: Annotated[str | None, create_option("T1,T2[,Da,Db]", "For weighted-dtw.")] = None
    beta: Annotated[float | None, create_option("NUMBER", "For weighted-dtw; else tuned.")] = None

    def parse_settings(self, takes: list[Take]) -> dict[str, Any]:
        """Return the keyword arguments of `Recognizer`, `analyze` and `evaluate`."""
        labels = collect_labels(takes)
        still_labels = parse_names(self.still, labels)
        moving_labels = parse_names(self.moving, labels)
        if conflicting_labels := {*still_labels} & {*moving_labels}:
            raise KinelexError(f"{min(conflicting_labels)} cannot be both --still and --moving.")
        is_still = dict.fromkeys(still_labels, True) | dict.fromkeys(moving_labels, False)
        if "all" in is_still and "all" not in labels:
            is_still = dict.fromkeys(labels, is_still.pop("all")) | is_still
        clamp = None if self.clamp is None else parse_numbers(self.clamp, ",", "--clamp", "0.1,2")
        return {
            "joints": parse_names(self.joints, takes[0].skeleton.joints) or None,
            "still": is_still or None,
            "clamp": clamp,
            "beta": self.beta,
        }


@dataclass
class WristOptions:
    roll: Annotated[
        str | None, create_option("LOW:HIGH", "Only takes with this roll, in degrees.")
    ] = None
    pitch: Annotated[str | None, create_option("LOW:HIGH", "The same for pitch.")] = None
    yaw: Annotated[str | None, create_option("LOW:HIGH", "The same for yaw.")] = None
    limited: Annotated[bool, Option("--limited", help="The paper's 20 degrees either way.")] = False

    def parse_ranges(self) -> Any:
        """Return "limited", or `(low, high)` in degrees for each given axis."""
        ranges = {
            axis: parse_numbers(text, ":", f"--{axis}", "-20:45")
            for axis, text in (("roll", self.roll), ("pitch", self.pitch), ("yaw", self.yaw))
            if text
        }
        if self.limited and ranges:
            raise KinelexError(f"--limited cannot be combined with --{min(ranges)}. Remove one.")
        return "limited" if self.limited else ranges


def parse_names(values: Iterable[str] | None, known_names: Collection[str] = ()) -> list[str]:
    """Split the values of a repeated option at commas, except those that are in `known_names`."""
    names = [*([value] if value in known_names else value.split(",")) for value in values or ()]
    return [name.strip() for name in names if name.strip()]


def parse_numbers(text: str, separator: str, option: str, example: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in text.split(separator))
    except ValueError:
        raise KinelexError(f"{option} takes numbers such as {example}, not {text!r}.") from None


def unwrap_single_source(sources: list[str]) -> str | list[str]:
    return sources[0] if len(sources) == 1 else sources


def check_output_paths(arguments: Mapping[str, Any], annotations: Mapping[str, Any]) -> None:
    """Validate the arguments whose annotation has a `PathRole`, before any long computation.

    Even with --overwrite, an output may replace neither an input nor another output.
    """
    paths_by_role: dict[PathRole, list[Any]] = {role: [] for role in PathRole}
    for name, value in arguments.items():
        for role in get_args(annotations[name]):
            if isinstance(role, PathRole) and value:
                paths_by_role[role] += value if isinstance(value, list) else [value]
    sources = [str(source) for source in paths_by_role.pop(PathRole.INPUT)]
    resolved_paths = set[Path]()
    for role, paths in paths_by_role.items():
        for path in paths:
            if path.resolve() in resolved_paths:
                raise KinelexError(f"{path} is given for two outputs. Choose another path for one.")
            resolved_paths.add(path.resolve())
            for source in sources:
                _check_outside_source(path, role, source)
            if role is not PathRole.EXPORT_OUTPUT:  # may be a directory, which its writer checks
                overwrite = arguments["overwrite"] or _is_replaceable(path, role)
                check_output_path(path, overwrite=overwrite)


def _check_outside_source(path: Path, role: PathRole, source: str) -> None:
    is_table = path.suffix.casefold() in (".csv", ".parquet")
    is_directory = role is PathRole.EXPORT_OUTPUT and not is_table
    with add_error_context(source):
        is_inside = is_part_of_source(path, source, is_directory=is_directory)
    if is_inside:
        raise KinelexError(
            f"{path} is an input of this command, or would be read with {source} as a recording. "
            "Choose an output path outside the source."
        )


def _is_replaceable(path: Path, role: PathRole) -> bool:
    """A model or a report may replace a file of its own type without --overwrite."""
    if role is PathRole.REPORT_OUTPUT:
        return is_report(path)
    return role is PathRole.MODEL_OUTPUT and is_model_file(path)


def _filter_by_label(takes: list[Take], only: list[str] | None) -> list[Take]:
    return select_gestures(takes, parse_names(only, collect_labels(takes))) if only else takes
