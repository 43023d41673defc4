"""Parses and formats single cells, in the notations of spreadsheets and of different locales."""

import math
import re
import unicodedata
from collections.abc import Iterable

from kinelex.errors import KinelexError, format_option

MISSING_VALUES = (
    "", "nan", "NaN", "NA", "N/A", "#N/A", "None", "null", "NULL", "-", "?", "<NA>", "—"
)  # fmt: skip

_CASEFOLDED_MISSING_VALUES = frozenset(map(str.casefold, MISSING_VALUES))
# Replaces typographic minus signs, and deletes apostrophes and spaces that group digits.
_NUMBER_TRANSLATION = str.maketrans("−–", "--", "'\u2019\u00a0\u202f\u2009")
_NUMBER_PATTERN = re.compile(r"[-+−]?([0-9.,]*[0-9]|[0-9]+\.)([eE][-+]?[0-9]+)?")
_THOUSANDS_PATTERNS_BY_DECIMAL_MARK = frozendict(
    {
        ".": re.compile(r"[-+]?[1-9][0-9]{0,2}([, ][0-9]{3})+(\.[0-9]*)?"),
        ",": re.compile(r"[-+]?[1-9][0-9]{0,2}([. ][0-9]{3})+(,[0-9]*)?"),
    }
)
_AMBIGUOUS_NUMBER_PATTERN = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_DECIMAL_MARK_PATTERN = re.compile(
    r"[-+−]?(?:[0-9]*([.,])|[0-9]+\.[0-9.]+(,)|[0-9]+,[0-9,]+(\.))[0-9eE+-]+"
)
_FORMULA_PATTERN = re.compile(r"'*[=+\-@\t\r]")


def is_number(cell: str) -> bool:
    return bool(_NUMBER_PATTERN.fullmatch(cell.strip()))


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _CASEFOLDED_MISSING_VALUES


def detect_decimal_mark(cells: Iterable[str], *, is_comma_likely: bool) -> str | None:
    """Return the decimal mark of the first unambiguous number in `cells`."""
    ambiguous_cell = None
    for cell in map(str.strip, cells):
        if _AMBIGUOUS_NUMBER_PATTERN.fullmatch(cell):
            ambiguous_cell = cell
        elif match := _DECIMAL_MARK_PATTERN.fullmatch(cell):
            return match[match.lastindex or 0]
    if ambiguous_cell and is_comma_likely:
        raise KinelexError(_describe_ambiguity(ambiguous_cell), parameter="decimal")
    return None


def parse_number(cell: object, decimal_mark: str | None) -> float:
    """Return the value of `cell`, or NaN if it is missing. Raise `ValueError` if it is invalid."""
    if isinstance(cell, float):
        return cell
    text = unicodedata.normalize("NFKC", str(cell).translate(_NUMBER_TRANSLATION)).strip()
    if is_missing(text):
        return math.nan
    if decimal_mark is None and "," in text and _AMBIGUOUS_NUMBER_PATTERN.fullmatch(text):
        raise ValueError(_describe_ambiguity(text))
    if _THOUSANDS_PATTERNS_BY_DECIMAL_MARK[decimal_mark or "."].fullmatch(text):
        text = re.sub("[. ]" if decimal_mark == "," else "[, ]", "", text)
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{str(cell)[:40]!r} is not a number. Correct or clear it.") from None


def _describe_ambiguity(cell: str) -> str:
    return (
        f"{cell!r} may have a decimal mark or a thousands separator. "
        f"Set {format_option('decimal')} to '.' or ','."
    )


def format_cell(cell: object) -> str:
    """Return `cell` as a spreadsheet displays it. Spreadsheets store the label 1 as 1.0."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(int(cell) if cell.is_integer() else cell)
    return "" if cell is None else str(cell)


def escape_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate (CSV injection)."""
    return f"'{text}" if _FORMULA_PATTERN.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA_PATTERN.match(text) else text
