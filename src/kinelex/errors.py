"""The error and warning types, and helpers that format their messages."""

import difflib
import errno
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy

type OptionFormatter = Callable[[str, object], str]


class KinelexError(Exception):
    """An expected failure. Its one-line message says what, where, and what to do.

    `path` is the file at fault and `parameter` the argument to change, where known. `reason` is
    the message without `path`. Code tests these fields or the subclass, never the text.
    """

    def __init__(
        self,
        reason: str,
        *,
        path: str | os.PathLike[str] | None = None,
        parameter: str | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.path = None if path is None else os.fspath(path)
        self.parameter = parameter

    def __str__(self) -> str:
        return self.reason if self.path is None else f"{self.path}: {self.reason}"


class KinelexWarning(UserWarning):
    """Part of the input was skipped or repaired, and processing continued."""


def emit_warning(message: str) -> None:
    warnings.warn(message, KinelexWarning, stacklevel=2)


@contextmanager
def add_error_context(source: str | os.PathLike[str]) -> Iterator[None]:
    """Attribute errors in the block to `source`: a path, or a description such as `line 3`.

    A `KinelexError` keeps its class and `parameter`. An `OSError` becomes a `KinelexError`.
    """
    path = source if isinstance(source, os.PathLike) else None
    try:
        try:
            yield
        except OSError as error:
            raise KinelexError(f"It cannot be read: {error.strerror or error}.") from None
    except KinelexError as error:
        if path is not None and error.path == os.fspath(path):
            raise
        located_error = copy(error)
        located_error.reason = str(error) if path is not None else f"{source}: {error}"
        located_error.path = None if path is None else os.fspath(path)
        raise located_error from None


def is_broken_pipe(error: OSError) -> bool:
    """Return whether a write failed because its reader has exited. Windows reports EINVAL."""
    is_windows_pipe = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_windows_pipe or isinstance(error, BrokenPipeError)


def _format_keyword_argument(name: str, value: object) -> str:
    return name if value is None else f"{name}={value!r}"


_option_formatter: ContextVar[OptionFormatter] = ContextVar(
    "option_formatter", default=_format_keyword_argument
)


def format_option(name: str, value: object = None) -> str:
    """Spell a parameter as the current interface does: `time_unit='ms'` or `--time-unit ms`."""
    return _option_formatter.get()(name, value)


def format_flag(name: str, value: object = None) -> str:
    """Spell a parameter as a command-line option. The value True is a switch."""
    flag = f"--{name.replace('_', '-')}"
    return flag if value is None or value is True else f"{flag} {value}"


@contextmanager
def use_option_formatter(formatter: OptionFormatter) -> Iterator[None]:
    """Within the block, `format_option` calls `formatter(name, value)`."""
    token = _option_formatter.set(formatter)
    try:
        yield
    finally:
        _option_formatter.reset(token)


def format_count(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def format_list(items: Iterable[object], max_count: int = 6) -> str:
    """Return `a, b, c and 7 more`, which keeps a message on one line."""
    texts = [str(item) for item in items]
    remainder = f" and {len(texts) - max_count} more" if len(texts) > max_count else ""
    return ", ".join(texts[:max_count]) + remainder


def create_unknown_name_error(
    category: str, name: object, known_names: Iterable[str], *, parameter: str | None = None
) -> KinelexError:
    """Return the error for a misspelled `name`, suggesting the closest of `known_names`."""
    names_by_key = {known_name.casefold(): known_name for known_name in known_names}
    if close_keys := difflib.get_close_matches(str(name).casefold(), names_by_key, n=1):
        hint = f"Did you mean {names_by_key[close_keys[0]]!r}?"
    else:
        hint = f"Use {format_list(names_by_key.values(), 12)}."
    return KinelexError(f"There is no {category} {name!r}. {hint}", parameter=parameter)
