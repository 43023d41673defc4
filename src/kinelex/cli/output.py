"""Results go to standard output; progress, warnings and errors go to standard error."""

import json
import math
import re
import shutil
import sys
import textwrap
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.cells import cell_len
lazy import pandas as pd
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from kinelex.errors import KinelexWarning
from kinelex.progress import use_progress_callback
lazy from kinelex.formats import write_results

PROGRESS_DELAY_SECONDS = 0.3  # a shorter task shows no progress bar
MIN_WRAP_WIDTH = 24  # in characters; the terminal wraps a narrower column itself


def print_message(text: str = "", style: str | None = None) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(_escape_control_characters(text), style=style, soft_wrap=True)


def print_heading(text: str) -> None:
    print_message()
    print_message(text, "bold")


def print_error(text: str) -> None:
    """Print an error, a warning or a status message to standard error."""
    print(_escape_control_characters(text), file=sys.stderr)


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, is_compact: bool = False
) -> None:
    """Print aligned columns. `rich.table` is not used, as it takes 0.5 ms for each row."""
    cells = [[_escape_control_characters(cell) for cell in row] for row in (columns, *rows)]
    padded_columns = [
        _pad_column(column, is_first=index == 0)
        for index, column in enumerate(zip(*cells, strict=True))
    ]
    separator = " " if is_compact else "  "
    indent = sum(cell_len(column[0] + separator) for column in padded_columns[:-1])
    wrap_width = shutil.get_terminal_size().columns - indent if sys.stdout.isatty() else 0
    header, *body = zip(*padded_columns, strict=True)
    print_message(separator.join(header).rstrip(), "dim")
    for *leading_cells, last_cell in body:
        if MIN_WRAP_WIDTH <= wrap_width < len(last_cell):
            last_cell = f"\n{' ' * indent}".join(textwrap.wrap(last_cell, wrap_width))
        print(separator.join([*leading_cells, last_cell]).rstrip())


def print_json(result: object) -> None:
    print(json.dumps(_convert_to_json_value(result), indent=2, allow_nan=False))


def write_csv(results: pd.DataFrame, path: Path | None, overwrite: bool) -> None:
    if path:
        write_results(results, path, overwrite=overwrite)


def format_percent(fraction: float) -> str:
    return "–" if math.isnan(fraction) else f"{fraction:.1%}"


def convert_to_records(table: pd.DataFrame) -> list[Any]:
    """Return the rows as dictionaries, including the index if it has a name."""
    return (table.reset_index() if table.index.name else table).to_dict("records")


@contextmanager
def show_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("default", KinelexWarning)
        warnings.showwarning = lambda message, *_, **__: print_error(f"Warning: {message}")
        yield


@contextmanager
def show_progress() -> Iterator[None]:
    progress_bar = _ProgressBar()
    try:
        with use_progress_callback(progress_bar.update_task):
            yield
    finally:
        progress_bar.close()


class _ProgressBar:
    """A transient bar for the outermost running task. Nested tasks are ignored."""

    def __init__(self) -> None:
        self._task: str | None = None
        self._start_time = 0.0
        self._progress: Progress | None = None

    def update_task(self, task: str, completed_count: int, total_count: int) -> None:
        if self._task is None:
            self._task = task
            self._start_time = time.monotonic()
        if task != self._task:
            return
        if completed_count >= total_count:
            self.close()
        elif self._progress is not None:
            self._progress.update(self._progress.task_ids[0], completed=completed_count)
        elif time.monotonic() - self._start_time > PROGRESS_DELAY_SECONDS and sys.stderr.isatty():
            console = Console(stderr=True)
            self._progress = Progress(console=console, transient=True, redirect_stdout=False)
            description = escape(_escape_control_characters(task))
            self._progress.add_task(description, completed=completed_count, total=total_count)
            self._progress.start()

    def close(self) -> None:
        if self._progress is not None:
            self._progress.stop()
        self._progress = None
        self._task = None


def _escape_control_characters(text: object) -> str:
    """A label read from a file may contain terminal escape sequences."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))


def _pad_column(column: Sequence[str], *, is_first: bool) -> list[str]:
    """Pad the cells to one display width. Numeric columns after the first are right-aligned."""
    width = max(map(cell_len, column))
    cells_with_padding = ((cell, " " * (width - cell_len(cell))) for cell in column)
    if not is_first and re.fullmatch(r"[-+.,%\d·–]*", "".join(column[1:])):
        return [padding + cell for cell, padding in cells_with_padding]
    return [cell + padding for cell, padding in cells_with_padding]


def _convert_to_json_value(value: Any) -> Any:
    """Replace NumPy values by built-in ones, and NaN and infinity by None."""
    if isinstance(value, dict):
        return {str(key): _convert_to_json_value(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_convert_to_json_value(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
