"""`kinelex select`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kinelex.cli import options
from kinelex.cli.commands.summaries import (
    print_accuracy,
    print_dataset_summary,
    serialize_dataset,
)
from kinelex.cli.options import (
    InputOptions,
    PathRole,
    TrainingOptions,
    WristOptions,
    parse_names,
    parse_numbers,
)
from kinelex.cli.output import (
    format_percent,
    print_error,
    print_heading,
    print_json,
    print_message,
    print_table,
    write_csv,
)
from kinelex.errors import KinelexError
lazy from kinelex.analysis import analyze
lazy from kinelex.analysis.selection import Selection


def select_vocabulary(
    sources: options.Sources,
    wrist_options: WristOptions,
    training_options: TrainingOptions,
    input_options: InputOptions,
    k: Annotated[int | None, Option("-k", metavar="N", help="The number of gestures.")] = None,
    target: Annotated[
        float | None, Option(metavar="0..1", help="Or: as many as reach this accuracy.")
    ] = None,
    keep: Annotated[list[str] | None, Option(metavar="GESTURES", help="Always select.")] = None,
    avoid: Annotated[list[str] | None, Option(metavar="GESTURES", help="Never select.")] = None,
    like: Annotated[
        list[str] | None, Option(metavar="GESTURE=0..1", help="A preference; else 0.5.")
    ] = None,
    one_of: Annotated[
        list[str] | None, Option(metavar="A,B,C", help="Select exactly one of these.")
    ] = None,
    method: options.Method = "auto",
    background: options.Background = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="MODEL", help="Also train on the selection."),
        PathRole.MODEL_OUTPUT,
    ] = None,
    csv: options.Csv = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Select the best vocabulary, with runners-up."""
    if (k is None) == (target is None):
        raise KinelexError("Give either -k, the number of gestures, or --target, an accuracy.")
    takes = input_options.read_training_takes(sources)
    ranges = wrist_options.parse_ranges()
    background_takes = input_options.read_takes(background)
    settings = training_options.parse_settings(takes)
    analysis = analyze(takes, method, background=background_takes, **settings)
    selection = analysis.select(
        k,
        target=target,
        keep=parse_names(keep, analysis.gestures),
        avoid=parse_names(avoid, analysis.gestures),
        liking=dict(map(_parse_preference, like or ())),
        one_of=[parse_names([group], analysis.gestures) for group in one_of or ()],
        ranges=ranges,
    )
    write_csv(analysis.ranking.loc[selection.gestures], csv, overwrite)
    if output:
        analysis.recognizer(selection.gestures).save(output, overwrite=overwrite)
        print_error(f"Wrote {output}.")
    if as_json:
        print_json(serialize_dataset(analysis.dataset) | _serialize_selection(selection))
    else:
        print_dataset_summary(analysis.dataset)
        print_selection(selection)
        print_message(
            "This tests the choosing too, so it can be below these gestures' own figures.", "dim"
        )
        _print_alternatives(selection)


def print_selection(selection: Selection) -> None:
    print_heading(f"The best {selection.k}")
    print_message(", ".join(selection.gestures))
    print_accuracy(
        selection.accuracy, selection.interval, selection.protocol_description, selection.caveat
    )


def _parse_preference(text: str) -> tuple[str, float]:
    gesture, _, value = text.rpartition("=")
    return gesture, parse_numbers(value, "=", "--like", "wave=0.9")[0]


def _print_alternatives(selection: Selection) -> None:
    selected_gestures = set(selection.gestures)
    if selection.runners_up:
        print_heading("Runners-up")
    for runner_up in map(set, selection.runners_up):
        added_gestures = ", ".join(sorted(runner_up - selected_gestures))
        removed_gestures = ", ".join(sorted(selected_gestures - runner_up))
        print_message(f"{added_gestures} in place of {removed_gestures}")
    print_heading("With fewer or more")
    rows = [(k, format_percent(accuracy)) for k, accuracy in selection.curve.items()]
    print_table(["gestures", "right"], rows)
    print_message("Some sizes, estimated with no new training. They run a little low.", "dim")


def _serialize_selection(selection: Selection) -> dict[str, Any]:
    return {
        "chosen": selection.gestures,
        "accuracy": selection.accuracy,
        "interval": selection.interval,
        "protocol": selection.validator.folds.protocol,
        "caveat": selection.caveat,
        "runners_up": selection.runners_up,
        "curve": [{"k": k, "accuracy": accuracy} for k, accuracy in selection.curve.items()],
    }
