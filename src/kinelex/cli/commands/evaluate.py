"""`kinelex evaluate`."""

from typing import Annotated, Any

from typer import Option
lazy import pandas as pd

from kinelex.cli import options
from kinelex.cli.commands.summaries import (
    format_interval,
    print_dataset_summary,
    print_weights,
    serialize_accuracy,
    serialize_dataset,
    serialize_weights,
)
from kinelex.cli.options import (
    InputOptions,
    PathRole,
    TrainingOptions,
    parse_names,
)
from kinelex.cli.output import (
    convert_to_records,
    format_percent,
    print_heading,
    print_json,
    print_message,
    print_table,
    write_csv,
)
from kinelex.errors import format_list
lazy from kinelex.analysis import Evaluation
lazy from kinelex.analysis.evaluation import compare_methods
lazy from kinelex.analysis.stream_folds import cross_validate_streams
lazy from kinelex.analysis.streams import evaluate_streams
lazy from kinelex.data import Take
lazy from kinelex.recognizer import Recognizer

MAX_PERSON_COUNT = 30
MAX_MATRIX_SIZE = 50


def evaluate_methods(
    sources: options.Sources,
    training_options: TrainingOptions,
    input_options: InputOptions,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAMES", help="Methods, as a,b,c, or: all.  [default: auto and the paper's]"
        ),
    ] = None,
    protocol: options.Protocol = "auto",
    only: options.Only = None,
    streams: Annotated[
        list[str] | None,
        Option(metavar="SOURCE", help="Also spot in these labelled streams."),
        PathRole.INPUT,
    ] = None,
    csv: options.Csv = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Compare methods, with confusion matrices."""
    takes = input_options.read_training_takes(sources, only)
    settings = training_options.parse_settings(takes)
    evaluations = compare_methods(takes, parse_names(method) or None, protocol=protocol, **settings)
    spotting_result = _evaluate_spotting(takes, input_options.read_takes(streams), settings)
    accuracy_by_method = {
        evaluation.method: evaluation.by_gesture["accuracy"] for evaluation in evaluations
    }
    write_csv(pd.DataFrame(accuracy_by_method), csv, overwrite)
    if as_json:
        print_json(
            {
                **serialize_dataset(evaluations[0].dataset),
                "methods": [_serialize_evaluation(evaluation) for evaluation in evaluations],
                "spotting": spotting_result,
            }
        )
        return
    print_dataset_summary(evaluations[0].dataset)
    _print_accuracy_by_method(evaluations)
    _print_accuracy_by_person(evaluations)
    for evaluation in evaluations:
        _print_confusion_matrix(evaluation)
        print_weights(evaluation.method, evaluation.weights)
    if spotting_result:
        _print_spotting_result(spotting_result)


def _evaluate_spotting(
    takes: list[Take], streams: list[Take], settings: dict[str, Any]
) -> dict[str, Any] | None:
    """Train on `takes` and test on `streams`, or else cross-validate the streams in `takes`."""
    spotter_settings = {name: settings[name] for name in ("joints", "still")}
    if streams:
        score = evaluate_streams(Recognizer(**spotter_settings).fit(takes), streams)
        held_out_unit = None
    elif sum(bool(take.events) for take in takes) >= 2:
        score, held_out_unit = cross_validate_streams(takes, **spotter_settings)
    else:
        return None
    return {
        "f1": score.f1,
        "events": score.events,
        "misses": score.misses,
        "false_triggers": score.false_triggers,
        "false_triggers_per_minute": score.false_triggers_per_minute,
        "delay": score.delay,
        "untaught": score.untaught,
        "left_out": held_out_unit,
        "by_gesture": convert_to_records(score.by_gesture),
    }


def _serialize_evaluation(evaluation: Evaluation) -> dict[str, Any]:
    return serialize_accuracy(evaluation) | {
        "confusion": evaluation.confusion.to_numpy(),
        "by_gesture": convert_to_records(evaluation.by_gesture),
        "by_person": convert_to_records(evaluation.by_person),
        "weights": serialize_weights(evaluation.weights),
    }


def _print_accuracy_by_method(evaluations: list[Evaluation]) -> None:
    folds = evaluations[0].folds
    print_heading(f"Right {folds.description}")
    rows = [
        (
            evaluation.method,
            format_percent(evaluation.accuracy),
            format_interval(evaluation.interval),
        )
        for evaluation in evaluations
    ]
    print_table(["method", "right", "likely"], rows)
    if folds.caveat:
        print_message(folds.caveat, "yellow")


def _print_accuracy_by_person(evaluations: list[Evaluation]) -> None:
    if len(evaluations[0].by_person) <= 1:
        return
    people = evaluations[0].by_person.sort_values("accuracy", kind="stable").index
    suffix = f" ({MAX_PERSON_COUNT} of {len(people)})" if len(people) > MAX_PERSON_COUNT else ""
    print_heading(f"By person, hardest first{suffix}")
    columns = [evaluation.by_person["accuracy"] for evaluation in evaluations]
    rows = [
        (person, *(format_percent(column[person]) for column in columns))
        for person in people[:MAX_PERSON_COUNT]
    ]
    print_table(["person", *(evaluation.method for evaluation in evaluations)], rows)


def _print_confusion_matrix(evaluation: Evaluation) -> None:
    gestures = evaluation.dataset.gestures
    counts = evaluation.confusion.to_numpy()
    print_heading(f"What {evaluation.method} took each gesture for")
    if len(gestures) > MAX_MATRIX_SIZE:
        print_message("The matrix is too large to print; --json has it.", "dim")
        return
    numbers = [f"{index + 1:>2}" for index in range(len(gestures))]
    rows = [
        (f"{numbers[index]} {gesture}", *(count or "·" for count in counts[index]))
        for index, gesture in enumerate(gestures)
    ]
    print_table(["", *numbers], rows, is_compact=True)


def _print_spotting_result(result: dict[str, Any]) -> None:
    suffix = f", with {result['left_out']} left out" if result["left_out"] else ""
    print_heading(f"Spotting in streams{suffix}")
    summary = f"F1 {result['f1']:.2f}"
    if result["delay"] >= 0:
        summary += f", {1000 * result['delay']:.0f} ms after a gesture ends"
    trigger_rate = result["false_triggers_per_minute"]
    print_message(f"{summary}, with {trigger_rate:.2f} false triggers a minute.")
    if labels := result["untaught"]:
        print_message(f"Not taught, so counted as background: {format_list(labels, 12)}.", "dim")
    rows = [
        (row["gesture"], row["events"], row["misses"], row["false_triggers"], f"{row['f1']:.2f}")
        for row in result["by_gesture"]
    ]
    print_table(["gesture", "events", "missed", "false triggers", "F1"], rows)
