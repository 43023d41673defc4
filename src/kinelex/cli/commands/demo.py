"""`kinelex demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from kinelex.cli import options
from kinelex.cli.commands.analyze import print_analysis
from kinelex.cli.commands.select import print_selection
from kinelex.cli.output import (
    print_heading,
    print_message,
)
lazy from kinelex.analysis import analyze
lazy from kinelex.report import write_report
lazy from kinelex.simulate import catalogue, simulate_motions

VOCABULARY_SIZE = 6
MAX_ROW_COUNT = 3


def run_demo(
    output_directory: Annotated[
        Path, Option("--folder", metavar="FOLDER", help="The directory for the two reports.")
    ] = Path(),
    overwrite: options.Overwrite = False,
) -> None:
    """Analyse simulated shapes and motions."""
    for kind, takes in (("motions", simulate_motions()), ("shapes", catalogue("interface"))):
        print_message(f"━━ Simulated {kind} ━━", "bold cyan")
        analysis = analyze(takes)
        print_analysis(analysis, MAX_ROW_COUNT)
        selection = analysis.select(VOCABULARY_SIZE)
        print_selection(selection)
        report_path = output_directory / f"kinelex-demo-{kind}.html"
        write_report(analysis, report_path, overwrite=overwrite, selection=selection)
        print_message(f"Open {report_path} to see it.")
        print_message()
    print_heading("Next")
    print_message("kinelex studio my.kinelex    record your own gestures in the browser")
    print_message("kinelex analyze SOURCE       the same on your table, directory or videos")
