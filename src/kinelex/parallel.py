"""A parallel map through joblib, whose backend can be a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

lazy from joblib import Parallel, delayed, parallel_config

from kinelex.errors import KinelexError
from kinelex.progress import report_progress

CLUSTER_TIMEOUT_SECONDS = 10  # for the scheduler to respond, and for a worker to join it


def map_parallel[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], task: str
) -> Iterator[Result]:
    """Yield `function(item)` for each item in order, reporting progress as `task`.

    The default backend is sequential, since the kernels and BLAS already use every core.
    """
    if len(items) == 1:
        return iter([function(items[0])])
    results = Parallel(return_as="generator")(delayed(function)(item) for item in items)
    return report_progress(results, task, len(items))


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Within the block, `map_parallel` and video tracking run on the Dask cluster at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise KinelexError('A cluster needs Dask. Run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=CLUSTER_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise KinelexError(f"No Dask scheduler answers at {address}: {error}") from None
    with (
        client,
        parallel_config("dask", n_jobs=-1, wait_for_workers_timeout=CLUSTER_TIMEOUT_SECONDS),
    ):
        yield
