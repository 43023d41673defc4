import numpy as np
import pytest

from kinelex.features._streaming_kernels import pool_windows, update_subsequence_costs


def test_pool_windows_matches_numpy():
    responses = np.random.default_rng(0).standard_normal((30, 11), np.float32)
    ticks = np.array([8, 9, 29])
    window_sizes = np.array([1, 4, 4, 9])
    windows = [[responses[tick + 1 - size : tick + 1] for size in window_sizes] for tick in ticks]
    expected = np.array(
        [
            [[window.max(0), window.min(0), np.abs(window).mean(0)] for window in row]
            for row in windows
        ]
    )
    assert pool_windows(responses, ticks, window_sizes) == pytest.approx(expected, abs=1e-6)


def test_update_subsequence_costs_matches_reference():
    rng = np.random.default_rng(0)
    local_costs = rng.random((20, 7, 20), np.float32)
    motion_weights, rates = rng.random((2, 20), np.float32)
    stall_penalty = 0.1
    costs = np.full((7, 20), 1e4, np.float32)
    end_costs, lengths = update_subsequence_costs(
        costs, np.zeros_like(costs), local_costs, motion_weights, rates, stall_penalty
    )
    for template, rate in enumerate(rates):
        column = [(0, 0)] + [(1e4, 0)] * 7  # (cost, length) before each point, and after the last
        for tick, point_costs in enumerate(local_costs[:, :, template]):
            next_column = [(0, 0)]
            for end in range(1, 8):
                stall_cost = rate * (motion_weights[tick] * point_costs[end - 1] + stall_penalty)
                stall = (column[end][0] + stall_cost, column[end][1] + 1)
                advances = [
                    (column[start][0] + point_costs[start:end].sum(), column[start][1] + 1)
                    for start in range(end)[-3:]
                ]
                next_column.append(min(stall, *advances))
            column = next_column
            if tick > 1:
                actual = (end_costs[tick, template], lengths[tick, template])
                assert actual == pytest.approx(column[-1], 1e-5)
