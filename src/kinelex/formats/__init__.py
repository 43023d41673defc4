"""Reading and writing takes. To add a format, see `registry`."""

from kinelex.formats.loader import load_source, read
from kinelex.formats.options import TIME_UNITS, ReadOptions
from kinelex.formats.result import ReadResult, SkippedInput
from kinelex.formats.summary import inspect_source
lazy from kinelex.formats.writers import write, write_results

__all__ = [
    "TIME_UNITS",
    "ReadOptions",
    "ReadResult",
    "SkippedInput",
    "inspect_source",
    "load_source",
    "read",
    "write",
    "write_results",
]
