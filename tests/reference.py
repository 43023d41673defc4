"""Unoptimized reference implementations, against which the kernels are tested."""

import numpy as np


def compute_path_cost(query, template, compute_frame_cost, band=None):
    n = len(query)
    m = len(template)
    costs = np.full((n + 1, m + 1), np.inf)
    costs[0, 0] = 0
    for i in range(n):
        for j in range(m):
            if band is None or min(m - n, 0) - band <= j - i <= max(m - n, 0) + band:
                previous_cost = min(costs[i, j], costs[i, j + 1], costs[i + 1, j])
                costs[i + 1, j + 1] = compute_frame_cost(query[i], template[j]) + previous_cost
    return costs[n, m]


def dtw(query, template, band=None):
    return compute_path_cost(query, template, lambda a, b: np.sum((a - b) ** 2), band) ** 0.5


def joint_weighted_dtw(query, template, weights, band=None):
    return compute_path_cost(
        query, template, lambda a, b: weights @ np.linalg.norm(a - b, axis=1), band
    )


def compute_within_between_costs(costs, labels):
    """Return the mean within-class cost and the mean between-class cost."""
    pairs = [(i, j) for i in range(len(labels)) for j in range(len(labels)) if i != j]
    return (
        np.mean([costs[i][j] for i, j in pairs if labels[i] == labels[j]]),
        np.mean([costs[i][j] for i, j in pairs if labels[i] != labels[j]]),
    )
