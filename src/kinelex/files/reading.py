"""Opens text files, and reports decoding errors with their line number."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from kinelex.errors import KinelexError, format_option


class EncodingError(KinelexError):
    """A line is not valid in the stated encoding or, if none is stated, in Unicode."""


@contextmanager
def open_text(path: Path, encoding: str | None = None, errors: str = "strict") -> Iterator[TextIO]:
    """Open `path` in `encoding`, or else as Unicode. A few labels cannot identify a code page."""
    with path.open("rb") as binary_file:
        detected_encoding = json.detect_encoding(binary_file.read(4))  # UTF-8, UTF-16 or UTF-32
    # A byte-order mark overrides `encoding`, which applies to every file of a directory.
    codec = encoding if encoding and detected_encoding == "utf-8" else detected_encoding
    try:
        with path.open(encoding=codec, errors=errors, newline="") as file:
            yield file
    except UnicodeError:
        with path.open(encoding=codec, errors="replace") as file:
            check_decoded(file, codec)
        raise


def check_decoded(lines: Iterable[str], encoding: str, first_line_number: int = 1) -> None:
    """Raise `EncodingError` for the first of `lines` that has a replacement character."""
    for line_number, line in enumerate(lines, first_line_number):
        if "\N{REPLACEMENT CHARACTER}" in line:
            raise EncodingError(
                f"line {line_number} is not valid {encoding.upper()} text. Open the file and save "
                f"as CSV UTF-8, or name its encoding with {format_option('encoding')}, such as "
                "cp1252 or gbk.",
                parameter="encoding",
            ) from None


def read_nonempty_lines(path: Path) -> list[str]:
    """Return the stripped, non-empty lines of a format that is ASCII outside its comments."""
    text = path.read_text("utf-8-sig", "replace")
    return [line for line in map(str.strip, text.splitlines()) if line]
