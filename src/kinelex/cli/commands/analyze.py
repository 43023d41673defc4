"""`kinelex analyze`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from kinelex.cli import options
from kinelex.cli.commands.summaries import (
    print_accuracy,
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
)
from kinelex.cli.output import (
    convert_to_records,
    format_percent,
    print_error,
    print_heading,
    print_json,
    print_message,
    print_table,
    write_csv,
)
from kinelex.errors import format_count, format_list
lazy from kinelex.analysis import Analysis, analyze
lazy from kinelex.report import write_report

MAX_ROW_COUNT = 8


def analyze_takes(
    sources: options.Sources,
    training_options: TrainingOptions,
    input_options: InputOptions,
    method: options.Method = "auto",
    protocol: options.Protocol = "auto",
    only: options.Only = None,
    background: options.Background = None,
    curves: Annotated[bool, Option("--curves", help="Estimate what to record next.")] = False,
    report: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="Also write a report."),
        PathRole.REPORT_OUTPUT,
    ] = None,
    csv: options.Csv = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Rank the gestures, and find conflicts and suspect takes."""
    takes = input_options.read_training_takes(sources, only)
    background_takes = input_options.read_takes(background)
    settings = training_options.parse_settings(takes)
    analysis = analyze(takes, method, background=background_takes, protocol=protocol, **settings)
    write_csv(analysis.ranking, csv, overwrite)
    if report:
        write_report(analysis, report, overwrite=overwrite)
        print_error(f"Wrote {report}.")
    if as_json:
        print_json(_serialize_analysis(analysis, include_curves=curves))
    else:
        print_analysis(analysis)
        if curves:
            _print_learning_curves(analysis)


def print_analysis(analysis: Analysis, max_row_count: int = MAX_ROW_COUNT) -> None:
    evaluation = analysis.evaluation
    folds = evaluation.folds
    print_dataset_summary(analysis.dataset)
    print_message()
    description = f"{folds.description}, with {evaluation.method}"
    print_accuracy(evaluation.accuracy, evaluation.interval, description, folds.caveat)
    if evaluation.method == "pca" and folds.protocol != "paper":
        accuracy = format_percent(evaluation.paper_accuracy)
        print_message(f"By the paper's protocol, which is optimistically biased: {accuracy}.")
    _print_ranking(analysis)
    _print_conflicts(analysis, max_row_count)
    print_weights(evaluation.method, evaluation.weights)
    _print_false_triggers(analysis)
    _print_suspects(analysis, max_row_count)


def _print_ranking(analysis: Analysis) -> None:
    print_heading("Gestures, best first")
    ranking = analysis.ranking
    rows = [
        (
            gesture,
            format_percent(accuracy) if test_count else "–",
            f"{spread:.2f}",
            f"{class_score:.2f}",
            f"{friendliness:.2f}",
        )
        for gesture, spread, class_score, accuracy, friendliness, test_count, _ in (
            ranking.itertuples()
        )
    ]
    print_table(["gesture", "right", "spread", "class score", "friendliness"], rows)
    print_message(
        "Class score is the mean conflict with the others. Friendliness is accuracy over it.", "dim"
    )
    if len(untested := ranking.index[ranking["tested"] == 0]):
        print_message(f"Not tested, for lack of a second take: {format_list(untested)}.", "yellow")


def _print_conflicts(analysis: Analysis, max_row_count: int) -> None:
    print_heading("The worst conflicts")
    conflicts = analysis.worst_conflicts(max_row_count).to_numpy()
    rows = [
        (f"{first} / {second}", f"{conflict:.2f}", format_percent(confusion_rate))
        for first, second, conflict, confusion_rate in conflicts
    ]
    print_table(["pair", "conflict", "mixed up"], rows)
    print_message("Conflict is how much two gestures vary, over how far apart they are.", "dim")


def _print_false_triggers(analysis: Analysis) -> None:
    if (rates := analysis.false_triggers) is not None:
        print_heading("False triggers in the background")
        if rates.any():
            rows = [(gesture, f"{rate:.2f}") for gesture, rate in rates.items() if rate]
            print_table(["gesture", "a minute"], rows)
        else:
            print_message("None.")
    for prefix, gesture in analysis.beginnings:
        print_message(
            f"{gesture} begins like {prefix}, so {prefix} will come late or by mistake.", "yellow"
        )


def _print_suspects(analysis: Analysis, max_row_count: int) -> None:
    suspects = analysis.suspects
    if not len(suspects):
        return
    print_heading(f"{format_count(len(suspects), 'suspect take')} to look at")
    rows = suspects[["where", "gesture", "person", "detail"]].fillna("").head(max_row_count)
    print_table(["take", "gesture", "person", "why"], rows.to_numpy())
    if len(suspects) > max_row_count:
        print_message("--json lists them all.", "dim")


def _print_learning_curves(analysis: Analysis) -> None:
    curves = analysis.learning_curves
    print_heading("What to record next")
    print_message(curves.verdict)
    for unit, curve in (("takes from each person", curves.by_takes), ("people", curves.by_people)):
        if len(curve) > 1:
            row = ("right", *map(format_percent, curve.mean(axis=1)))
            print_table([unit, *map(str, curve.index)], [row])
    for unit in ("people", "takes"):
        if len(gestures := curves.advice.index[curves.advice["record"] == unit]):
            print_message(f"More {unit} would help: {format_list(gestures, MAX_ROW_COUNT)}.")


def _serialize_analysis(analysis: Analysis, *, include_curves: bool) -> dict[str, Any]:
    evaluation = analysis.evaluation
    trigger_rates = analysis.false_triggers
    result = {
        **serialize_dataset(analysis.dataset),
        **serialize_accuracy(evaluation),
        "paper_accuracy": evaluation.paper_accuracy,
        "ranking": convert_to_records(analysis.ranking),
        "conflicts": convert_to_records(analysis.worst_conflicts(len(analysis.gestures) ** 2)),
        "weights": serialize_weights(evaluation.weights),
        "suspects": convert_to_records(analysis.suspects),
        "false_triggers": None if trigger_rates is None else trigger_rates.to_dict(),
        "beginnings": analysis.beginnings,
    }
    if include_curves:
        curves = analysis.learning_curves
        result["learning"] = {
            "verdict": curves.verdict,
            "by_takes": curves.by_takes.to_dict("index"),
            "by_people": curves.by_people.to_dict("index"),
            "advice": convert_to_records(curves.advice),
        }
    return result
