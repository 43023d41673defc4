"""Timing, memory measurement and Markdown tables for the benchmarks."""

import resource
import time
from collections.abc import Callable, Iterable, Sequence

MIN_ROUND_SECONDS = 0.02


def measure_seconds(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def measure_min_seconds(*functions: Callable[[], object], round_count: int = 5) -> list[float]:
    """Return the minimum time of one call of each function, after two warm-up calls.

    The functions are interleaved, so that system load affects all of them equally.
    """
    warm_up_seconds = [min(measure_seconds(function) for _ in range(2)) for function in functions]
    call_counts = [max(1, int(MIN_ROUND_SECONDS / seconds)) for seconds in warm_up_seconds]
    rounds = [
        [
            sum(measure_seconds(function) for _ in range(call_count)) / call_count
            for function, call_count in zip(functions, call_counts, strict=True)
        ]
        for _ in range(round_count)
    ]
    return [min(durations) for durations in zip(*rounds, strict=True)]


def get_peak_gigabytes() -> float:
    """Return the peak resident memory of this process. Linux reports `ru_maxrss` in KiB."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def format_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines) + "\n\n"
