"""`kinelex inspect`."""

from typing import Any

from kinelex.cli import options
from kinelex.cli.options import (
    InputOptions,
    unwrap_single_source,
)
from kinelex.cli.output import (
    print_heading,
    print_json,
    print_message,
    print_table,
)
from kinelex.errors import KinelexError, format_count, format_list
lazy from kinelex.formats import inspect_source

MAX_PERSON_COUNT = 12


def inspect_sources(
    sources: options.Sources, input_options: InputOptions, as_json: options.Json = False
) -> None:
    """Show how a source is parsed."""
    summary = inspect_source(unwrap_single_source(sources), **input_options.get_keyword_arguments())
    if as_json:
        print_json(summary)
    else:
        _print_summary(summary)
    if summary["errors"]:
        raise KinelexError(summary["errors"][0])


def _print_summary(summary: dict[str, Any]) -> None:
    take_counts = f"{summary['takes']:,}"
    for key, kind in (("streams", "labelled streams"), ("unlabelled", "with no gesture")):
        if summary[key]:
            take_counts += f", {summary[key]:,} of them {kind}"
    rows = [
        ("takes", take_counts),
        ("made by", ", ".join(summary["origins"])),
        ("frames", _format_range(summary["frames"])),
        ("frames a second", _format_range(summary["fps"])),
        *(*_build_skeleton_rows(skeleton) for skeleton in summary["skeletons"]),
    ]
    print_table(["format", ", ".join(summary["formats"])], [row for row in rows if row[1]])
    if summary["gestures"]:
        _print_take_counts(summary["gestures"], summary["people"])
    for note in summary["notes"]:
        print_message(note, "yellow")
    if summary["skipped"]:
        print_heading(f"{format_count(len(summary['skipped']), 'thing')} skipped")
        print_table(["what", "why"], [tuple(entry.values()) for entry in summary["skipped"]])


def _format_range(statistics: dict[str, float] | None) -> str:
    if statistics is None:
        return ""
    minimum, median, maximum = (f"{round(value, 1):g}" for value in statistics.values())
    return minimum if minimum == maximum else f"{minimum} to {maximum}, mostly about {median}"


def _build_skeleton_rows(skeleton: dict[str, Any]) -> list[tuple[str, str]]:
    anatomy = f", a {skeleton['anatomy']}" if skeleton["anatomy"] else ""
    rows = [("skeleton", skeleton["description"] + anatomy)]
    if missing := skeleton["missing"]:
        gaps = f"{missing['share']:.1%}, in {format_count(missing['takes_with_gaps'], 'take')}"
        rows += [
            ("joints", format_list(skeleton["joints"], 25)),
            ("units", skeleton["units"] or "unknown"),
            ("up", skeleton["up"] or "unknown"),
            ("not tracked", gaps if missing["share"] else "nothing"),
        ]
    return rows


def _print_take_counts(counts_by_gesture: dict[str, dict[str, int]], people: list[str]) -> None:
    print_heading("Takes by gesture and person")
    person_columns = people if len(people) <= MAX_PERSON_COUNT else []
    rows = [
        (
            gesture,
            sum(counts_by_person.values()),
            len(counts_by_person.keys() - {""}),
            *(counts_by_person.get(person, "·") for person in person_columns),
        )
        for gesture, counts_by_person in counts_by_gesture.items()
    ]
    print_table(["gesture", "takes", "people", *person_columns], rows)
