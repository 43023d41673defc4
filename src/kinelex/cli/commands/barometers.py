"""`kinelex barometers` and `kinelex ranges`: measures of one vocabulary."""

from dataclasses import asdict
from typing import Annotated

from typer import Option
lazy import pandas as pd

from kinelex.cli import options
from kinelex.cli.commands.summaries import (
    print_dataset_summary,
    serialize_dataset,
)
from kinelex.cli.options import (
    InputOptions,
    TrainingOptions,
    WristOptions,
    parse_names,
)
from kinelex.cli.output import (
    convert_to_records,
    format_percent,
    print_heading,
    print_json,
    print_message,
    print_table,
)
from kinelex.errors import KinelexError, format_list
lazy from kinelex.analysis import analyze
lazy from kinelex.analysis.constraints import check_fraction

Vocabulary = Annotated[
    list[str] | None, Option(metavar="NAMES", help="The vocabulary, as a,b,c.  [default: all]")
]
BAR_WIDTH = 20  # in characters
MAX_ROW_COUNT = 10


def rate_vocabulary(
    sources: options.Sources,
    wrist_options: WristOptions,
    training_options: TrainingOptions,
    input_options: InputOptions,
    gestures: Vocabulary = None,
    without: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Exclude these, to see what they cost.")
    ] = None,
    method: options.Method = "auto",
    as_json: options.Json = False,
) -> None:
    """Rate a vocabulary, and suggest what to add or drop."""
    takes = input_options.read_training_takes(sources)
    analysis = analyze(takes, method, **training_options.parse_settings(takes))
    vocabulary = parse_names(gestures, analysis.gestures) or analysis.gestures
    excluded_codes = analysis.dataset.get_gesture_indices(parse_names(without, analysis.gestures))
    vocabulary = [
        name
        for name in vocabulary
        if analysis.dataset.get_gesture_index(name) not in excluded_codes
    ]
    ranges = wrist_options.parse_ranges()
    barometers = asdict(analysis.barometers(vocabulary, ranges))
    candidates = analysis.candidates(vocabulary, ranges)
    caveat = analysis.evaluation.folds.caveat
    if as_json:
        print_json(
            {
                **serialize_dataset(analysis.dataset),
                "chosen": vocabulary,
                "barometers": barometers,
                "candidates": convert_to_records(candidates),
                "caveat": caveat,
            }
        )
        return
    print_dataset_summary(analysis.dataset)
    print_heading(f"With {candidates['chosen'].sum()} of {len(analysis.gestures)} gestures")
    rows = [
        (name, "–", "unknown") if value is None else (name, f"{value:.2f}", _format_bar(value))
        for name, value in barometers.items()
    ]
    print_table(["barometer", "0 to 1", ""], rows)
    if caveat:
        print_message(caveat, "yellow")
    if untested := sorted(set(analysis.gestures) - set(candidates.index)):
        print_message(
            f"Too few takes to rate: {format_list(untested)}. Record two or more.", "yellow"
        )
    _print_candidates("Best to add", candidates[~candidates["chosen"]])
    _print_candidates("Best to drop", candidates[candidates["chosen"]])


def find_wrist_ranges(
    sources: options.Sources,
    training_options: TrainingOptions,
    input_options: InputOptions,
    gestures: Vocabulary = None,
    target: Annotated[float, Option(metavar="0..1", help="The minimum accuracy.")] = 0.95,
    method: options.Method = "auto",
    as_json: options.Json = False,
) -> None:
    """Find how far the wrist may rotate."""
    check_fraction("--target", target)
    takes = input_options.read_training_takes(sources)
    analysis = analyze(takes, method, **training_options.parse_settings(takes))
    vocabulary = parse_names(gestures, analysis.gestures) or None
    accuracy_by_angle = analysis.accuracy_by_angle(vocabulary)
    ranges = {}
    error_message = None
    try:
        ranges = analysis.widest_range(target, vocabulary)
    except KinelexError as error:  # the curves are printed even if no range reaches `target`
        error_message = str(error)
    if as_json:
        print_json(
            {
                **serialize_dataset(analysis.dataset),
                "target": target,
                "by_angle": convert_to_records(accuracy_by_angle),
                "widest": ranges or None,
                "failure": error_message,
            }
        )
        return
    print_dataset_summary(analysis.dataset)
    for axis, curve in accuracy_by_angle.groupby("axis", sort=False):
        print_heading(f"By {axis}")
        rows = [
            (f"{angle}°", format_percent(accuracy), take_count, _format_bar(accuracy))
            for _, angle, accuracy, take_count in curve.to_numpy()
        ]
        print_table(["angle", "right", "takes", ""], rows)
    text = ", ".join(f"{axis} {low:.0f}° to {high:.0f}°" for axis, (low, high) in ranges.items())
    print_heading(error_message or f"{target:.0%} holds for {text}.")


def _print_candidates(title: str, candidates: pd.DataFrame) -> None:
    rows = [
        (
            candidate["gesture"],
            format_percent(candidate["accuracy"]),
            f"{100 * candidate['change']:+z.1f}",
            candidate["collides_with"] if candidate["conflict"] else "–",
            format_percent(candidate["mixed_up"]),
        )
        for candidate in convert_to_records(candidates.head(MAX_ROW_COUNT))
    ]
    if rows:
        print_heading(title)
        print_table(["gesture", "then right", "points", "collides with", "mixed up"], rows)


def _format_bar(fraction: float) -> str:
    return "█" * round(BAR_WIDTH * fraction)
