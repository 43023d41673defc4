"""Backtracking of the optimal warping path."""

import numpy as np

from kinelex._numba import compile_kernel
from kinelex.arrays import Array


@compile_kernel
def backtrack_path(costs: Array) -> Array:
    """Return the (query frame, template frame) pairs, first to last. Ties prefer the diagonal.

    `costs` is the cumulative cost matrix, of shape (query_length, template_length).
    """
    row_count, column_count = costs.shape
    path = np.zeros((row_count + column_count - 1, 2), np.int64)
    i = row_count - 1
    j = column_count - 1
    step = len(path) - 1
    while i or j:
        path[step, 0] = i
        path[step, 1] = j
        step -= 1
        if i and j and costs[i - 1, j - 1] <= min(costs[i - 1, j], costs[i, j - 1]):
            i -= 1
            j -= 1
        elif not j or (i and costs[i - 1, j] <= costs[i, j - 1]):
            i -= 1
        else:
            j -= 1
    return path[step:]
