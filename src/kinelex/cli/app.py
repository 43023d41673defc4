"""The Typer application and the entry point."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any
lazy from importlib import metadata

import typer

from kinelex.cli.commands.analyze import analyze_takes
from kinelex.cli.commands.barometers import find_wrist_ranges, rate_vocabulary
from kinelex.cli.commands.demo import run_demo
from kinelex.cli.commands.evaluate import evaluate_methods
from kinelex.cli.commands.inspect import inspect_sources
from kinelex.cli.commands.project import clear_history, export_takes, import_takes
from kinelex.cli.commands.select import select_vocabulary
from kinelex.cli.commands.spot import spot_gestures
from kinelex.cli.commands.studio import run_studio
from kinelex.cli.commands.study import compare_vocabularies, replicate_paper_study
from kinelex.cli.commands.train import recognize_takes, train_model
from kinelex.cli.options import check_output_paths
from kinelex.cli.output import print_error, show_progress, show_warnings
from kinelex.errors import KinelexError, format_flag, is_broken_pipe, use_option_formatter

type Command = Callable[..., None]

# `--help` lists the commands in this order.
COMMANDS: frozendict[str, Command] = frozendict(
    {
        "demo": run_demo,
        "inspect": inspect_sources,
        "analyze": analyze_takes,
        "evaluate": evaluate_methods,
        "barometers": rate_vocabulary,
        "ranges": find_wrist_ranges,
        "select": select_vocabulary,
        "study": compare_vocabularies,
        "paper-study": replicate_paper_study,
        "train": train_model,
        "recognize": recognize_takes,
        "spot": spot_gestures,
        "import": import_takes,
        "export": export_takes,
        "clear-history": clear_history,
        "studio": run_studio,
    }
)


def main(arguments: list[str] | None = None) -> None:
    atexit.register(gc.freeze)  # skips the interpreter's final collections, which take 0.1 s
    if isinstance(sys.stdout, io.TextIOWrapper):  # the console's code page may not encode a label
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with show_warnings(), use_option_formatter(format_flag), ExitStack() as stack:
            stack.callback(sys.stdout.flush)  # at interpreter exit, a failure could not be handled
            create_app()(arguments, prog_name="kinelex")
    except KinelexError as error:
        print_error(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        if not is_broken_pipe(error):
            raise
        # The reader, such as `head`, has exited. Python would flush and fail again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def create_app() -> typer.Typer:
    app = typer.Typer(
        callback=_declare_global_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in COMMANDS.items():
        app.command(name)(_wrap_command(command))
    return app


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"kinelex {metadata.version('kinelex')}")
        raise typer.Exit


def _declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find out which gestures a machine will confuse, choose some, and recognise them."""


def _wrap_command(command: Command) -> Command:
    """Replace each dataclass parameter of `command` by its fields, as Typer has no option groups.

    The wrapper checks the output paths, enters each group that is a context manager, and shows
    progress.
    """
    declared_parameters = signature(command).parameters
    group_types: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in declared_parameters.items()
        if is_dataclass(parameter.annotation)
    }
    fields_by_group = {name: signature(group).parameters for name, group in group_types.items()}
    parameters = [value for name, value in declared_parameters.items() if name not in group_types]
    parameters += [*fields.values() for fields in fields_by_group.values()]
    annotations = {parameter.name: parameter.annotation for parameter in parameters}

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        check_output_paths(arguments, annotations)
        with ExitStack() as stack:
            for name, fields in fields_by_group.items():
                group = group_types[name](**{field: arguments.pop(field) for field in fields})
                if isinstance(group, AbstractContextManager):
                    stack.enter_context(group)
                arguments[name] = group
            stack.enter_context(show_progress())
            command(**arguments)

    run_command.__signature__ = Signature(  # type: ignore[attr-defined]
        [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in parameters]
    )
    run_command.__annotations__ = annotations
    return run_command
