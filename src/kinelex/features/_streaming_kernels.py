"""The two kernels that a spotter runs on every tick: window pooling and subsequence DTW."""

import numpy as np

from kinelex._numba import compile_kernel
from kinelex.arrays import Array


@compile_kernel
def pool_windows(responses: Array, ticks: Array, window_lengths: Array) -> Array:
    """Return the maximum, minimum and mean absolute response in windows that end at `ticks`.

    The shape is (tick_count, window_count, 3, filter_count). `window_lengths` must ascend, and
    `responses` must cover the longest window before each tick.
    """
    filter_count = responses.shape[1]
    out = np.empty((len(ticks), len(window_lengths), 3, filter_count), np.float32)
    for row, tick in enumerate(ticks):
        maxima = responses[tick].copy()
        minima = responses[tick].copy()
        absolute_sums = np.zeros(filter_count, np.float32)
        lag = 0
        for window_index, window_length in enumerate(window_lengths):
            while lag < window_length:
                values = responses[tick - lag]
                for k in range(filter_count):
                    value = values[k]
                    maximum = maxima[k]
                    minimum = minima[k]
                    maxima[k] = value if value > maximum else maximum
                    minima[k] = value if value < minimum else minimum
                    absolute_sums[k] += abs(value)
                lag += 1
            for k in range(filter_count):
                out[row, window_index, 0, k] = maxima[k]
                out[row, window_index, 1, k] = minima[k]
                out[row, window_index, 2, k] = absolute_sums[k] / np.float32(window_length)
    return out


@compile_kernel
def update_subsequence_costs(
    costs: Array,
    durations: Array,
    frame_costs: Array,
    motion_weights: Array,
    points_per_tick: Array,
    stall_penalty: float,
) -> tuple[Array, Array]:
    """Advance subsequence DTW by one step for each tick of `frame_costs`.

    `costs` and `durations`, of shape (point_count, template_count), hold the cost and the tick
    count of the best path to each template point, and are updated in place. `frame_costs` has
    shape (tick_count, point_count, template_count). A step advances 1 to 3 points and adds the
    frame cost of each. Or it stalls, and adds the template's `points_per_tick` × (the tick's
    `motion_weights` × the frame cost + `stall_penalty`).

    Return the costs and durations of complete matches, of shape (tick_count, template_count).
    """
    tick_count, point_count, template_count = frame_costs.shape
    match_costs = np.empty((tick_count, template_count), np.float32)
    match_durations = np.empty((tick_count, template_count), np.float32)
    step_costs = np.empty(template_count, np.float32)
    for tick in range(tick_count):
        for point in range(point_count - 1, -1, -1):
            best_costs = costs[point]
            best_durations = durations[point]
            point_costs = frame_costs[tick, point]
            for t in range(template_count):
                best_costs[t] += points_per_tick[t] * (
                    motion_weights[tick] * point_costs[t] + np.float32(stall_penalty)
                )
                best_durations[t] += np.float32(1)
                step_costs[t] = 0
            for step in range(1, min(3, point + 1) + 1):
                entered_costs = frame_costs[tick, point - step + 1]
                is_start = step > point
                previous_costs = costs[max(point - step, 0)]
                previous_durations = durations[max(point - step, 0)]
                for t in range(template_count):
                    step_costs[t] += entered_costs[t]
                    cost = step_costs[t] if is_start else step_costs[t] + previous_costs[t]
                    is_better = cost < best_costs[t]
                    duration = np.float32(1) if is_start else previous_durations[t] + np.float32(1)
                    best_durations[t] = duration if is_better else best_durations[t]
                    best_costs[t] = cost if is_better else best_costs[t]
        for t in range(template_count):
            match_costs[tick, t] = costs[-1, t]
            match_durations[tick, t] = durations[-1, t]
    return match_costs, match_durations
