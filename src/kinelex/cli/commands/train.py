"""`kinelex train` and `kinelex recognize`."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from typer import Option
lazy import pandas as pd

from kinelex.cli import options
from kinelex.cli.options import (
    InputOptions,
    PathRole,
    TrainingOptions,
)
from kinelex.cli.output import (
    format_percent,
    print_json,
    print_message,
    print_table,
    write_csv,
)
from kinelex.errors import format_count, format_list
lazy from kinelex.data import Match, Take
lazy from kinelex.data.labels import choose_spellings, count_labels, rename_labels
lazy from kinelex.data.take import cut_gestures
lazy from kinelex.recognizer import Recognizer
lazy from kinelex.vision import parse_tracker_origin


def train_model(
    sources: options.Sources,
    output: Annotated[
        Path,
        Option("-o", "--output", metavar="MODEL", help="Such as model.kxm."),
        PathRole.MODEL_OUTPUT,
    ],
    training_options: TrainingOptions,
    input_options: InputOptions,
    only: options.Only = None,
    background: options.Background = None,
    method: options.Method = "auto",
    sensitivity: options.Sensitivity = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Train a recogniser, and save it as one file."""
    takes = input_options.read_training_takes(sources, only)
    recognizer = Recognizer(method, **training_options.parse_settings(takes))
    if sensitivity is not None:
        recognizer.sensitivity = sensitivity
    recognizer.fit(takes, background=input_options.read_takes(background))
    recognizer.save(output, overwrite=overwrite)
    model = recognizer.model
    if as_json:
        print_json(
            {
                "model": str(output),
                "method": method,
                "still": dict(zip(model.gestures, model.is_static, strict=True)),
                "simulated": model.is_simulated,
            }
        )
        return
    print_message(
        f"Wrote {output}, with {format_count(len(model.gestures), 'gesture')} ({model.layout})."
    )
    groups = {"Held shapes": model.static_gestures, "Motions": model.dynamic_gestures}
    for title, gestures in groups.items():
        if gestures:
            print_message(f"{title}: {format_list(gestures, 50)}")
    if model.is_simulated:
        print_message("It learned from simulated takes, wholly or in part.", "yellow")


def recognize_takes(
    model: options.Model,
    sources: options.Sources,
    input_options: InputOptions,
    sensitivity: options.Sensitivity = None,
    csv: options.Csv = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Label takes that are already segmented."""
    recognizer = Recognizer.load(model)
    if sensitivity is not None:
        recognizer.sensitivity = sensitivity
    gestures = recognizer.model.gestures
    input_options.track = input_options.track or parse_tracker_origin(recognizer.model.tracker)
    input_options.keep_constants = True  # the model determines which channels are used
    recordings = input_options.read_takes(sources)
    if not input_options.case_sensitive:
        recordings = rename_labels(recordings, choose_spellings(count_labels(recordings), gestures))
    takes = [*(cut_gestures(take) if take.events else [take]) for take in recordings]
    results = list(zip(takes, recognizer.recognize_all(takes), strict=True))
    records = [
        {"take": take.location, "person": take.person, "given": take.label}
        | {name: value for name, value in vars(match).items() if name not in ("start", "end")}
        for take, match in results
    ]
    if csv:  # pandas is imported only in this case
        write_csv(pd.DataFrame(records).drop(columns="joints").set_index("take"), csv, overwrite)
    if as_json:
        print_json(records)
    else:
        _print_matches(results, gestures)


def _print_matches(results: list[tuple[Take, Match]], gestures: Collection[str]) -> None:
    rows = [
        (take.location, take.person or "", take.label or "", *_format_match(match))
        for take, match in results
    ]
    print_table(["take", "person", "given as", "recognised as", "confidence", ""], rows)
    is_correct = [match.label == take.label for take, match in results if take.label in gestures]
    if is_correct:
        print_message(
            f"{sum(is_correct):,} of {len(is_correct):,} agree with the label that they came with.",
            "bold",
        )


def _format_match(match: Match) -> tuple[object, ...]:
    """Return the cells for the label, the confidence and the rejection reason."""
    if match.label:
        return match.label, format_percent(match.confidence), ""
    return "no gesture", "", match.reason
