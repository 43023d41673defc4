"""Group-by operations on run-length encoded keys. A table has far fewer runs than rows."""

from functools import reduce

import numpy as np
import pandas as pd

from kinelex.arrays import Array


def is_constant(codes: Array) -> bool:
    return not np.count_nonzero(codes != codes[0])


def find_run_starts(*keys: Array) -> Array:
    """Return 0 and the index of each row at which one of `keys` changes."""
    is_change = reduce(np.logical_or, (key[1:] != key[:-1] for key in keys))
    return np.flatnonzero(np.concatenate([[len(keys[0]) > 0], is_change]))


def factorize_keys(*keys: Array) -> Array:
    """Return each row's code for its combination of `keys`, numbered in order of appearance."""
    _, run_lengths, run_codes = _encode_runs(keys)
    return np.repeat(run_codes.astype(np.int32), run_lengths)


def group_rows(*keys: Array) -> list[Array]:
    """Return the row indices of each combination of `keys`, in order of appearance."""
    run_starts, run_lengths, run_codes = _encode_runs(keys)
    order = np.argsort(run_codes, kind="stable")
    offsets = run_lengths[order].cumsum() - run_lengths[order]
    rows = np.repeat((run_starts[order] - offsets).astype(np.int32), run_lengths[order])
    rows += np.arange(len(rows), dtype=np.int32)
    return np.split(rows, offsets[find_run_starts(run_codes[order])[1:]])


def _encode_runs(keys: tuple[Array, ...]) -> tuple[Array, Array, Array]:
    """Return the start index, length and code of each run."""
    run_starts = find_run_starts(*keys)
    run_codes = np.zeros(len(run_starts), np.int64)
    for key in keys if len(run_starts) > 1 else ():
        key_codes, unique_values = pd.factorize(key[run_starts], use_na_sentinel=False)
        run_codes = pd.factorize(run_codes * len(unique_values) + key_codes)[0]
    return run_starts, np.diff(run_starts, append=len(keys[0])), run_codes
