"""Dynamic time warping with one template in each SIMD lane.

The recurrence is serial within a pair, so a vector spans a block of LANE_COUNT templates of
similar length, and a strip of STRIP_HEIGHT query frames is processed at a time. Row `i` is a query
frame, column `j` a template frame, `r` a row within a strip, and `k` an element of a frame. `q` and
`t` index the queries and the templates.

All series are concatenated in `values`, of shape (frame_count, width). An offsets array holds the
first frame of each series, and then the end of the last. The frame cost is the squared Euclidean
distance or, with `weights` of shape (template_count, joint_count), the weighted sum of the joints'
distances. There are three variants:

- Single template: too few templates would leave lanes empty, so each is a block of its own, and
  the lanes hold its successive frames while frame costs are computed.
- Dot products: for wide frames the cost is |q|² + |t|² − 2 q·t, which halves the arithmetic. It
  suffers from cancellation where two series nearly coincide, so such a pair is recomputed from
  differences.
- Extended precision: where float32 cannot represent the inputs precisely enough, the caller is
  notified, and can pass each value as an adjacent (high, low) pair of float32.

These kernels share a file because Numba's cache is not invalidated by a change in another file.
"""

from typing import NamedTuple

import numpy as np

from kinelex._numba import compile_inline, compile_kernel, run_in_threads
from kinelex.arrays import Array
from kinelex.distances._simd import (
    LANE_COUNT,
    STRIP_HEIGHT,
    Strip,
    Vector,
    align_stack,
    allocate_strip,
    broadcast,
    extract_first_lane,
    insert_compiler_barrier,
    is_all_greater,
    load,
    mask_to_infinity,
    minimum,
    multiply_add,
    multiply_subtract,
    splat,
    sqrt,
    store,
)

NO_BAND = -1
MIN_WORK_PER_THREAD = 3e7  # cells × width; less finishes before another thread has started
RECURRENCE_WORK = 40  # the time of one recurrence step, in frame elements per lane
MIN_DOT_PRODUCT_WIDTH = 8
# Dot products give 5 significant digits of a cost above this × √width × the pair's squared norms.
CANCELLATION_TOLERANCE = 0.005
# Inputs in float32 give 5 significant digits of a distance above this × the query's norm.
ROUNDING_TOLERANCE = 0.003
_NO_BOUNDS = np.empty(0, np.float32)


class _Block(NamedTuple):
    """The templates in the lanes, shortest first, and scratch buffers. Lanes vary fastest."""

    is_single_template: bool
    # True or None. None is a distinct Numba type, so the float32 kernel omits the other branch.
    is_extended: bool | None
    lengths: Array
    frames: Array
    weights: Array
    squared_norms: Array  # that of the whole template, then that of each frame
    row: Array  # the latest row of cumulative costs, then STRIP_HEIGHT scratch vectors
    band_limits: Array  # the minimum and the maximum of `j - i`
    costs: Array


def compute_cost_matrix(
    values: Array,
    query_offsets: Array,
    template_offsets: Array,
    weights: Array,
    scale: float,
    is_extended: bool,
    band: int,
    is_nearest_only: bool,
    cumulative_costs: Array,
) -> tuple[Array, bool]:
    """Return the costs, of shape (query_count, template_count), and whether any lost precision.

    A cost is `scale` × the optimal path's cost, or × its square root if unweighted. Its sign bit
    is set if it lost precision. With `is_nearest_only`, a cost that cannot be its query's minimum
    may be infinite (early abandoning). For one pair, a non-empty `cumulative_costs` is filled in.
    """
    out = np.empty((len(query_offsets) - 1, len(template_offsets) - 1))
    is_symmetric = query_offsets is template_offsets and not weights.size and not is_nearest_only
    upper_bounds = np.full(len(out), np.inf, np.float32) if is_nearest_only else _NO_BOUNDS
    row_count = query_offsets.item(-1) - query_offsets.item(0)
    column_count = template_offsets.item(-1) - template_offsets.item(0)
    work = row_count * column_count * values.shape[1]
    precision_loss_flags = run_in_threads(
        _fill_cost_matrix,
        min(int(work / MIN_WORK_PER_THREAD), out.size),
        values,
        query_offsets,
        template_offsets,
        weights,
        scale,
        is_extended or None,
        band,
        is_symmetric,
        upper_bounds,
        cumulative_costs,
        out,
    )
    return out, any(precision_loss_flags)


@compile_kernel
def _fill_cost_matrix(
    values: Array,
    query_offsets: Array,
    template_offsets: Array,
    weights: Array,
    scale: float,
    is_extended: bool | None,
    band: int,
    is_symmetric: bool,
    upper_bounds: Array,
    cumulative_costs: Array,
    out: Array,
    worker_index: int,
    worker_count: int,
) -> bool:
    """Fill this worker's part of `out`. If `is_symmetric`, each pair is computed only once."""
    width = values.shape[1]
    joint_count = weights.shape[1]
    order, max_length = _argsort_by_length(template_offsets)
    is_single_template = (
        len(order) * (RECURRENCE_WORK + width) < RECURRENCE_WORK + LANE_COUNT * width
    )
    block_size = 1 if is_single_template else LANE_COUNT
    allows_dot_products = (
        width >= MIN_DOT_PRODUCT_WIDTH
        and not is_single_template
        and not joint_count
        and band == NO_BAND
        and is_extended is None
    )
    block = _Block(
        is_single_template,
        is_extended,
        np.empty(LANE_COUNT, np.int64),
        _allocate_aligned((max_length * block_size + LANE_COUNT) * width),
        _allocate_aligned(joint_count * LANE_COUNT),
        _allocate_aligned((1 + max_length) * LANE_COUNT * allows_dot_products),
        _allocate_aligned((max_length + STRIP_HEIGHT) * LANE_COUNT),
        _allocate_aligned(2 * LANE_COUNT),
        _allocate_aligned(LANE_COUNT),
    )
    all_half_squares = _allocate_aligned(query_offsets[-1] - query_offsets[0])
    max_weight = 0.0
    has_precision_loss = False
    for weight in weights.flat:
        max_weight = max(max_weight, weight)
    for frame in range(len(all_half_squares)):
        all_half_squares[frame] = _compute_half_square(values[query_offsets[0] + frame])
    # With enough blocks, workers divide the blocks, so each is packed once. Else the queries.
    is_split_by_block = len(order) >= 16 * worker_count * block_size
    for block_index, block_start in enumerate(range(0, len(order), block_size)):
        if is_split_by_block and block_index % worker_count != worker_index:
            continue
        template_indices = order[block_start : block_start + block_size]
        _pack_block(block, values, template_offsets, weights, template_indices)
        query_count = min(block_start + block_size, len(out)) if is_symmetric else len(out)
        start, step = (
            (0, 1)
            if is_split_by_block
            else ((worker_index + block_index) % worker_count, worker_count)
        )
        for rank in range(start, query_count, step):
            q = order[rank] if is_symmetric else rank
            query = values[query_offsets[q] : query_offsets[q + 1]]
            half_squares = all_half_squares[
                query_offsets[q] - query_offsets[0] : query_offsets[q + 1] - query_offsets[0]
            ]
            # A query that is in the block would cancel completely against itself.
            use_dot_products = allows_dot_products and not (is_symmetric and rank >= block_start)
            upper_bound = upper_bounds[q] if len(upper_bounds) else np.inf
            query_norm = np.sqrt(
                _compute_block_costs(
                    block,
                    query,
                    half_squares,
                    use_dot_products,
                    band,
                    upper_bound,
                    cumulative_costs,
                )
            )
            min_precise_distance = (
                ROUNDING_TOLERANCE
                * query_norm
                * (max_weight * len(query) ** 0.5 if joint_count else 1)
            )
            for lane, t in enumerate(template_indices):
                cost = np.float64(block.costs[lane])
                distance = cost if joint_count else np.sqrt(cost)
                out[q, t] = scale * distance
                if (
                    distance < min_precise_distance
                    and is_extended is None
                    and query_offsets[q] != template_offsets[t]
                ):
                    out[q, t] = -out[q, t]
                    has_precision_loss = True
                if len(upper_bounds):
                    upper_bounds[q] = min(upper_bounds[q], cost)
                if is_symmetric:
                    out[t, q] = out[q, t]
    return has_precision_loss


@compile_inline
def _compute_block_costs(
    block: _Block,
    query: Array,
    half_squares: Array,
    use_dot_products: bool,
    band: int,
    upper_bound: float,
    cumulative_costs: Array,
) -> float:
    """Set `block.costs`, from differences where dot products cancel. Return |query|²."""
    costs = block.costs
    squared_norm = 0.0
    tolerance = CANCELLATION_TOLERANCE * np.sqrt(query.shape[1])
    for half_square in half_squares:
        squared_norm += 2 * half_square
    for lane, length in enumerate(block.lengths):
        block.band_limits[lane] = min(length - len(query), 0) - band
        block.band_limits[LANE_COUNT + lane] = max(length - len(query), 0) + band
        costs[lane] = np.nan
        if use_dot_products:
            upper_bound = max(upper_bound, tolerance * (squared_norm + block.squared_norms[lane]))
    is_done = False
    while not is_done:
        factor = 2 if use_dot_products else 1
        row_bound = np.float32(upper_bound / factor)
        is_complete = _run_recurrence(
            block, query, half_squares, use_dot_products, band, row_bound, cumulative_costs
        )
        is_done = True
        for lane, length in enumerate(block.lengths):
            cost = factor * block.row[(length - 1) * LANE_COUNT + lane] if is_complete else np.inf
            if use_dot_products and cost <= tolerance * (squared_norm + block.squared_norms[lane]):
                is_done = False
            elif np.isnan(costs[lane]):
                costs[lane] = cost
        use_dot_products = False
    return squared_norm


@compile_kernel
def _run_recurrence(
    block: _Block,
    query: Array,
    half_squares: Array,
    use_dot_products: bool,
    band: int,
    upper_bound: np.float32,
    cumulative_costs: Array,
) -> bool:
    """Leave the last row of cumulative costs in `block.row`, halved if `use_dot_products`.

    Costs never decrease, so it returns False as soon as a whole row exceeds `upper_bound`.
    """
    align_stack()
    row = block.row
    column_count = block.lengths[-1]
    width = query.shape[1]
    zero = splat(np.float32(0))
    infinity = splat(np.float32(np.inf))
    min_shift = load(block.band_limits, 0)
    max_shift = load(block.band_limits, LANE_COUNT)
    costs = allocate_strip()
    left = allocate_strip()
    for j in range(column_count):
        store(row, j * LANE_COUNT, infinity)
    # The first strip is padded with copies of row 0, any of which may begin a path.
    for i in range(-(-len(query) % STRIP_HEIGHT), len(query), STRIP_HEIGHT):
        start = 0
        end = column_count
        if band != NO_BAND:
            start = max(0, i + int(block.band_limits[0]))
            end = min(column_count, i + STRIP_HEIGHT + int(block.band_limits[-1]))
        diagonal = (
            zero if i <= 0 else infinity if start == 0 else load(row, (start - 1) * LANE_COUNT)
        )
        for r in range(STRIP_HEIGHT):
            left[r] = zero if i + r < 0 else infinity
        if use_dot_products:
            _run_dot_product_strip(block, query, half_squares, i)
        else:
            for j in range(start, end):
                if not block.is_single_template or j == start or j % LANE_COUNT == 0:
                    offset = (j // LANE_COUNT if block.is_single_template else j) * width
                    _compute_difference_costs(costs, block, offset, query, i)
                    if block.is_single_template:
                        for r in range(STRIP_HEIGHT):
                            store(row, (column_count + r) * LANE_COUNT, costs[r])
                if block.is_single_template:
                    for r in range(STRIP_HEIGHT):
                        costs[r] = broadcast(row, (column_count + r) * LANE_COUNT + j % LANE_COUNT)
                if band != NO_BAND:
                    for r in range(STRIP_HEIGHT):
                        shift = splat(np.float32(j - max(i + r, 0)))
                        costs[r] = mask_to_infinity(
                            costs[r], minimum(shift - min_shift, max_shift - shift)
                        )
                diagonal = _update_column(costs, left, diagonal, row, j)
                if cumulative_costs.size:
                    for r in range(STRIP_HEIGHT):
                        cumulative_costs[max(i + r, 0), j] = extract_first_lane(left[r])
        if upper_bound < np.inf:
            row_minimum = infinity
            for j in range(start, end):
                row_minimum = minimum(row_minimum, load(row, j * LANE_COUNT))
            if is_all_greater(row_minimum, splat(upper_bound)):
                return False
    return True


@compile_kernel
def _run_dot_product_strip(block: _Block, query: Array, half_squares: Array, i: int) -> None:
    """Process one strip. As a separate, branch-free function it has all registers: 10% faster."""
    zero = splat(np.float32(0))
    infinity = splat(np.float32(np.inf))
    costs = allocate_strip()
    left = allocate_strip()
    diagonal = zero if i <= 0 else infinity
    for r in range(STRIP_HEIGHT):
        left[r] = zero if i + r < 0 else infinity
    for j in range(block.lengths[-1]):
        _compute_dot_product_costs(costs, block, j, query, half_squares, i)
        diagonal = _update_column(costs, left, diagonal, block.row, j)


@compile_inline
def _update_column(costs: Strip, left: Strip, diagonal: Vector, row: Array, j: int) -> Vector:
    """Apply the recurrence down column `j` of a strip, and return the next column's `diagonal`."""
    next_diagonal = load(row, j * LANE_COUNT)
    above = next_diagonal
    for r in range(STRIP_HEIGHT):
        above = costs[r] + minimum(minimum(diagonal, left[r]), above)
        diagonal = left[r]
        left[r] = above
    store(row, j * LANE_COUNT, above)
    return next_diagonal


@compile_inline
def _compute_dot_product_costs(
    costs: Strip, block: _Block, j: int, query: Array, half_squares: Array, i: int
) -> None:
    """Set `costs` to half the squared distances, as |t|²/2 + |q|²/2 − q·t."""
    width = query.shape[1]
    squared_norms = load(block.squared_norms, (1 + j) * LANE_COUNT)
    for r in range(STRIP_HEIGHT):  # a plain addition would queue behind those of the last column
        costs[r] = multiply_add(
            squared_norms, splat(np.float32(0.5)), broadcast(half_squares, max(i + r, 0))
        )
    for k in range(max(width, MIN_DOT_PRODUCT_WIDTH)):  # `width`, but provably nonzero for LLVM
        elements = load(block.frames, (j * width + k) * LANE_COUNT)
        for r in range(STRIP_HEIGHT):
            costs[r] = multiply_subtract(
                elements, broadcast(query, max(i + r, 0) * width + k), costs[r]
            )
        insert_compiler_barrier()


@compile_inline
def _compute_difference_costs(
    costs: Strip, block: _Block, offset: int, query: Array, i: int
) -> None:
    """Set `costs` to the frame costs against the frame at vector `offset` of `block.frames`."""
    width = query.shape[1]
    joint_count = len(block.weights) // LANE_COUNT
    squares = allocate_strip()
    joint_width = width // max(joint_count, 1)
    for r in range(STRIP_HEIGHT):
        costs[r] = splat(np.float32(0))
    for joint in range(max(joint_count, 1)):
        for r in range(STRIP_HEIGHT):
            squares[r] = splat(np.float32(0))
        if block.is_extended is not None:
            for k in range(joint * joint_width, (joint + 1) * joint_width, 2):
                for r in range(STRIP_HEIGHT):
                    high = _subtract_element(block, offset, query, i + r, k)
                    low = _subtract_element(block, offset, query, i + r, k + 1)
                    difference = high + low
                    squares[r] = multiply_add(difference, difference, squares[r])
                insert_compiler_barrier()
        else:
            for k in range(joint * joint_width, (joint + 1) * joint_width):
                for r in range(STRIP_HEIGHT):
                    difference = _subtract_element(block, offset, query, i + r, k)
                    squares[r] = multiply_add(difference, difference, squares[r])
                insert_compiler_barrier()
        if joint_count:
            for r in range(STRIP_HEIGHT):
                costs[r] = multiply_add(
                    sqrt(squares[r]), load(block.weights, joint * LANE_COUNT), costs[r]
                )
        else:
            for r in range(STRIP_HEIGHT):
                costs[r] = squares[r]


@compile_inline
def _subtract_element(block: _Block, offset: int, query: Array, i: int, k: int) -> Vector:
    elements = load(block.frames, (offset + k) * LANE_COUNT)
    return elements - broadcast(query, max(i, 0) * query.shape[1] + k)


@compile_kernel
def _pack_block(
    block: _Block, values: Array, offsets: Array, weights: Array, template_indices: Array
) -> None:
    """Interleave the templates into `block`. The last one also fills any unused lanes."""
    width = values.shape[1]
    zero = splat(np.float32(0))
    for lane in range(LANE_COUNT):
        t = template_indices[min(lane, len(template_indices) - 1)]
        block.lengths[lane] = offsets[t + 1] - offsets[t]
        for joint in range(weights.shape[1]):
            block.weights[joint * LANE_COUNT + lane] = weights[t, joint]
    column_count = block.lengths[-1]
    if block.is_single_template:
        for j in range(-(-column_count // LANE_COUNT) * LANE_COUNT):
            frame = offsets[template_indices[0]] + min(j, column_count - 1)
            index = j // LANE_COUNT * width
            for k in range(width):
                block.frames[(index + k) * LANE_COUNT + j % LANE_COUNT] = values[frame, k]
        return
    flat_values = values.reshape(-1)
    # Loop tiling: all lanes of a vector are written while it is in the cache.
    for start in range(0, column_count * width, 256):
        stop = min(start + 256, column_count * width)
        for index in range(start, stop):
            store(block.frames, index * LANE_COUNT, zero)
        for lane in range(LANE_COUNT):
            t = template_indices[min(lane, len(template_indices) - 1)]
            source = flat_values[offsets[t] * width : offsets[t + 1] * width][start:stop]
            target = block.frames[start * LANE_COUNT + lane :]
            for index in range(len(source)):
                target[index * LANE_COUNT] = source[index]
    if len(block.squared_norms):
        total = zero
        for j in range(column_count):
            squared_norm = zero
            for k in range(j * width, (j + 1) * width):
                elements = load(block.frames, k * LANE_COUNT)
                squared_norm = multiply_add(elements, elements, squared_norm)
            store(block.squared_norms, (1 + j) * LANE_COUNT, squared_norm)
            total = total + squared_norm
        store(block.squared_norms, 0, total)


@compile_inline
def _compute_half_square(frame: Array) -> float:
    """Return |frame|²/2, rounded as in `_pack_block` so that costs are exactly symmetric."""
    squared_norm = splat(np.float32(0))
    for k in range(len(frame)):
        squared_norm = multiply_add(broadcast(frame, k), broadcast(frame, k), squared_norm)
    return float(extract_first_lane(squared_norm)) / 2


@compile_kernel
def _argsort_by_length(offsets: Array) -> tuple[Array, int]:
    """Return the order and the maximum length. Counting sort compiles faster than `np.argsort`."""
    series_count = len(offsets) - 1
    max_length = 0
    for index in range(series_count):
        max_length = max(max_length, offsets[index + 1] - offsets[index])
    next_ranks = np.zeros(max_length + 2, np.int64)
    order = np.empty(series_count, np.int64)
    for index in range(series_count):
        next_ranks[offsets[index + 1] - offsets[index] + 1] += 1
    for length in range(max_length):
        next_ranks[length + 1] += next_ranks[length]
    for index in range(series_count):
        order[next_ranks[offsets[index + 1] - offsets[index]]] = index
        next_ranks[offsets[index + 1] - offsets[index]] += 1
    return order, max_length


@compile_kernel
def _allocate_aligned(size: int) -> Array:
    """Allocate `size` float32 on a 64-byte boundary, so that no vector crosses a cache line."""
    buffer = np.empty(size + 16, np.float32)
    return buffer[16 - np.int64(buffer.ctypes.data) % 64 // 4 :][:size]
