"""`kinelex study` and `kinelex paper-study`: the shape paper's experiments."""

from typing import Annotated

from typer import Option

from kinelex.cli import options
from kinelex.cli.options import (
    InputOptions,
    parse_names,
)
from kinelex.cli.output import (
    convert_to_records,
    format_percent,
    print_json,
    print_message,
    print_table,
)
lazy from kinelex.analysis.experiments import run_selection_study
lazy from kinelex.analysis.paper_study import run_paper_study


def compare_vocabularies(
    sources: options.Sources,
    input_options: InputOptions,
    k: Annotated[
        int | None, Option("-k", metavar="N", help="The number of gestures.  [default: a third]")
    ] = None,
    method: Annotated[list[str] | None, Option(metavar="NAMES", help="Methods, as a,b,c.")] = None,
    as_json: options.Json = False,
) -> None:
    """Compare selected vocabularies with random ones."""
    takes = input_options.read_training_takes(sources)
    error_rates = run_selection_study(takes, k, parse_names(method))
    attributes = error_rates.attrs
    if as_json:
        print_json({"errors": convert_to_records(error_rates)} | attributes)
        return
    print_message(f"Errors {attributes['meaning']}, with {attributes['k']} gestures", "bold")
    rows = [(name, *map(format_percent, rates)) for name, *rates in error_rates.itertuples()]
    print_table(["method", "random", "paper's top k", "chosen"], rows)
    if attributes["simulated_takes"]:
        print_message("These takes are simulated. Real people will differ.", "yellow")


def replicate_paper_study(
    pictures: Annotated[int, Option(metavar="N", help="The number to simulate.")] = 20_000,
    as_json: options.Json = False,
) -> None:
    """Rerun the shape paper's three cases, simulated."""
    cases = run_paper_study(picture_count=pictures)
    if as_json:
        print_json({"cases": convert_to_records(cases), "chosen": cases.attrs["chosen"]})
        return
    print_message("Our pictures are simulated; the paper's were real.", "yellow")
    rows = [
        (
            case["case"],
            case["rotations"],
            case["shapes"],
            format_percent(case["simulated_accuracy"]),
            format_percent(case["paper_accuracy"]),
            f"{case['simulated_class_score']:.2f}",
            f"{case['paper_class_score']:.2f}",
        )
        for case in convert_to_records(cases)
    ]
    print_table(["case", "rotations", "shapes", "right", "paper", "class score", "paper"], rows)
