"""The array type, and the array helpers that all layers share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

EPSILON = 1e-12
MAX_COSTS_PER_BLOCK = 4_000_000  # bounds memory: pairwise costs are computed in blocks


def compute_norm(vectors: Array, *, keepdims: bool = False) -> Array:
    """Return the Euclidean norm along the last axis, several times faster than `linalg.norm`."""
    norms: Array = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return norms[..., None] if keepdims else norms


def fill_masked(values: Any) -> Any:
    """Return `values` with NaN for masked elements, whose mask `np.array` would discard."""
    if type(values) is np.ndarray:
        return values
    if isinstance(values, list | tuple):
        is_flat = all(type(value) in (float, int) for value in values)
        return values if is_flat else [fill_masked(value) for value in values]
    if isinstance(values, np.ndarray) and np.ma.is_masked(values):
        return np.ma.filled(values.astype(float), np.nan)
    return values


def group_indices(codes: Array) -> list[Array]:
    """Return the indices of each distinct value of `codes`, in ascending order of value."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def subsample_evenly(rows: Array, max_count: int) -> Array:
    """Return at most `max_count` evenly spaced `rows`, as a deterministic sample."""
    if len(rows) <= max_count:
        return rows
    return rows.take(np.linspace(0, len(rows) - 1, max_count).round().astype(int), 0)
