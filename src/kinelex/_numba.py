"""Compilation options and threading for the Numba kernels."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, cast

import numba
from numba.core import event


def compile_kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use and cache on disk. `fastmath` is off, as it assumes no NaN."""
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    # Numba raises if neither the source directory nor the user's cache directory is writable.
    with suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def compile_inline[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a helper that is inlined into kernels and cannot be called from Python."""
    dispatcher = numba.njit(
        forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
    )(function)
    return cast(Function, dispatcher)


class _CompilationListener(event.Listener):  # type: ignore[misc]
    """Logs a warning at the first compilation of a kinelex kernel, to explain the delay."""

    has_warned = False

    def on_start(self, compile_event: Any) -> None:
        dispatcher = compile_event.data["dispatcher"]
        if not self.has_warned and dispatcher.__module__.startswith("kinelex."):
            self.has_warned = True
            logging.getLogger("kinelex").warning("Compiling for this machine. This happens once.")

    def on_end(self, compile_event: Any) -> None:
        pass


event.register("numba:compile", _CompilationListener())


def run_in_threads[Result](
    function: Callable[..., Result], max_worker_count: int, *arguments: object
) -> list[Result]:
    """Call `function(*arguments, worker_index, worker_count)` once on each worker thread.

    Python threads, unlike Numba's threading layers, are safe after a fork and in threaded callers.
    """
    worker_count = max(1, min(max_worker_count, numba.config.NUMBA_NUM_THREADS))
    if worker_count == 1:
        return [function(*arguments, 0, 1)]
    with ThreadPoolExecutor(worker_count - 1) as pool:
        futures = [
            pool.submit(function, *arguments, worker_index, worker_count)
            for worker_index in range(1, worker_count)
        ]
        return [function(*arguments, 0, worker_count), *(future.result() for future in futures)]
