"""Detects truncated lines in delimited text, as left by a logger that stops while writing."""

import csv
import re
from collections import Counter

import numpy as np
import pandas as pd

from kinelex.formats.tables.cells import is_number
from kinelex.formats.tables.source import ChunkRequest

_TAIL_BYTES = 1 << 18
_TAIL_LINE_COUNT = 20
_MAX_RARE_FRACTION = 0.05  # frequent short rows omit missing values on purpose


def find_truncated_row(
    block: bytes, chunk: pd.DataFrame, separator: str, request: ChunkRequest
) -> int | None:
    """Return the index of a truncated row in `chunk`, which was parsed from `block`."""
    if not block.endswith((b"\n", b"\r")) and _is_last_line_truncated(block, separator):
        return len(chunk) - 1
    if not request.partial_lengths:
        return None
    # The parser pads short rows, so only rows that end in missing values need counting.
    candidate_rows = np.flatnonzero(chunk[max(request.partial_lengths)].isna())
    if not len(candidate_rows) or len(lines := block.splitlines()) != len(chunk):
        return None
    lengths = {row: lines[row].count(separator.encode()) + 1 for row in candidate_rows.tolist()}
    length_counts = Counter(lengths.values())
    max_count = max(1, _MAX_RARE_FRACTION * len(chunk))
    for row, length in lengths.items():
        is_rare = length in request.partial_lengths and length_counts[length] <= max_count
        if is_rare and re.search(rb"\d\.?\s*$", lines[row]) and length > 1:
            return row
    return None


def _is_last_line_truncated(block: bytes, separator: str) -> bool:
    """Compare an unterminated last line with the preceding lines."""
    lines = block[-_TAIL_BYTES:].decode(errors="ignore").rstrip("\0").splitlines()
    lines = lines[len(block) > _TAIL_BYTES :][-_TAIL_LINE_COUNT:]
    rows = [
        next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
        for line in filter(str.strip, lines)
    ]
    if len(rows) < 2:
        return False
    *complete_rows, last_row = rows
    if len(last_row) < min(map(len, complete_rows)):
        first_cell = complete_rows[-1][0]
        is_footer = not (is_number(last_row[0]) or first_cell.startswith(last_row[0]))
        # Separators after the last value are optional.
        return not is_footer and any("".join(row[len(last_row) :]) for row in complete_rows)
    cells = [row[-1] for row in complete_rows]
    last_cell = last_row[-1]
    if not last_cell:
        return all(cells) and len(last_row) > 1 and bool(last_row[-2])
    if not is_number(last_cell) and last_cell not in cells and cells[-1].startswith(last_cell):
        return True
    # A trailing zero shows that the column has a fixed number of decimals.
    decimal_counts = set(map(_count_decimals, cells))
    is_fixed = len(decimal_counts) == 1 and any(re.search(r"[.,]\d+0$", cell) for cell in cells)
    return len(cells) > 2 and is_fixed and _count_decimals(last_cell) < min(decimal_counts)


def _count_decimals(cell: str) -> float:
    """Return infinity for text, such as `nan`, that is not the beginning of a number."""
    match = re.fullmatch(r"[-+]?\d*(?:[.,](\d*))?", cell.strip())
    return len(match[1] or "") if match and cell.strip() else np.inf
