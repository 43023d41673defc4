"""`kx.dtw` compared with dtaidistance, aeon and tslearn, one thread each."""

import os
import subprocess
import sys
import warnings
from functools import partial

import numba
import numpy as np
from dtaidistance import dtw_ndim
lazy from aeon.distances import dtw_distance, dtw_pairwise_distance
lazy from tslearn import metrics

import kinelex as kx
from benchmarks import data
from benchmarks.measurement import format_table, measure_min_seconds

PROBLEM_SIZES = (  # query_count, template_count, frame_count, channel_count
    (128, 128, 60, 18),
    (128, 128, 60, 1),
    (128, 128, 60, 3),
    (64, 64, 60, 63),
    (32, 32, 60, 200),
    (128, 128, 10, 18),
    (1, 500, 60, 18),
    (1, 16, 1000, 3),
    (1, 1, 10, 1),
    (1, 1, 10, 200),
    (1, 1, 60, 18),
    (1, 1, 500, 200),
    (1, 1, 5000, 1),
    (1, 1, 5000, 18),
)


def run_dtaidistance(queries: list, templates: list) -> object:
    if len(queries) == len(templates) == 1:
        return dtw_ndim.distance_fast(queries[0], templates[0])
    block = ((0, len(queries)), (len(queries), len(queries) + len(templates)))
    return dtw_ndim.distance_matrix_fast(
        queries + templates, block=block, compact=True, parallel=False
    )


def compare_libraries(name: str, queries: list, templates: list) -> list[str]:
    # aeon expects the shape (channel_count, frame_count).
    aeon_queries = [np.ascontiguousarray(series.T) for series in queries]
    aeon_templates = [np.ascontiguousarray(series.T) for series in templates]
    if len(queries) == len(templates) == 1:
        peer_functions = (
            partial(dtw_distance, aeon_queries[0], aeon_templates[0]),
            partial(metrics.dtw, queries[0], templates[0]),
        )
    else:
        peer_functions = (
            partial(dtw_pairwise_distance, aeon_queries, aeon_templates),
            partial(metrics.cdist_dtw, queries, templates),
        )
    kinelex_seconds, dtaidistance_seconds = measure_min_seconds(
        partial(kx.dtw, queries, templates), partial(run_dtaidistance, queries, templates)
    )
    peer_seconds = [dtaidistance_seconds, *measure_min_seconds(*peer_functions, round_count=2)]
    ratios = (f"{seconds / kinelex_seconds:.1f}×" for seconds in peer_seconds)
    return [name, f"{1000 * kinelex_seconds:.3g} ms", *ratios]


def load_arm_series(name: str) -> list[np.ndarray]:
    return [
        np.nan_to_num(take.frames[:, take.skeleton.arms]).reshape(-1, 18).astype(float)
        for take in data.load_takes(name)
    ]


def measure_pruning_speedup() -> float:
    arm_series = load_arm_series("utd_mhad")
    queries = arm_series[::2]
    templates = arm_series[1::2]
    matrix_seconds, nearest_seconds = measure_min_seconds(
        partial(kx.dtw, queries, templates), partial(kx.nearest_dtw, queries, templates)
    )
    return matrix_seconds / nearest_seconds


def measure_with_threads(thread_count: int) -> float:
    """Return the seconds for a 400 × 400 matrix. Numba reads its thread count on import."""
    program = (
        "import numpy as np, kinelex as kx\n"
        "from benchmarks.measurement import measure_min_seconds\n"
        "queries, templates = np.random.default_rng(0).normal(size=(2, 400, 60, 18))\n"
        "print(measure_min_seconds(lambda: kx.dtw(queries, templates))[0])"
    )
    environment = os.environ | {"NUMBA_NUM_THREADS": str(thread_count)}
    return float(subprocess.check_output([sys.executable, "-c", program], env=environment))


def run() -> str:
    numba.config.NUMBA_NUM_THREADS = 1
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    rows = []
    for query_count, template_count, frame_count, channel_count in PROBLEM_SIZES:
        queries = list(rng.normal(size=(query_count, frame_count, channel_count)))
        templates = list(rng.normal(size=(template_count, frame_count, channel_count)))
        name = f"{query_count} × {template_count}, {frame_count} frames of {channel_count}"
        rows.append(compare_libraries(name, queries, templates))
    for name in ("utd_mhad", "msr_action3d"):
        arm_series = load_arm_series(name)[::3]
        rows.append(
            compare_libraries(
                f"{name}, uneven lengths, 18 numbers", arm_series[::2], arm_series[1::2]
            )
        )
    thread_speedup = measure_with_threads(1) / measure_with_threads(2)
    table = format_table(["pairs", "kinelex", "dtaidistance", "aeon", "tslearn"], rows)
    return (
        f"{table}Two threads are {thread_speedup:.2f}× as quick as one. On utd_mhad, "
        f"`nearest_dtw` is {measure_pruning_speedup():.1f}× as quick as the whole matrix."
    )
