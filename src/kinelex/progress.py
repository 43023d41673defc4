"""Progress reporting through a context-local callback."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

type ProgressCallback = Callable[[str, int, int], None]

_progress_callback: ContextVar[ProgressCallback] = ContextVar(
    "progress_callback", default=lambda task, completed_count, total: None
)


@contextmanager
def use_progress_callback(callback: ProgressCallback) -> Iterator[None]:
    """Within the block, each step calls `callback(task, completed_count, total)`."""
    token = _progress_callback.set(callback)
    try:
        yield
    finally:
        _progress_callback.reset(token)


def report_progress[Item](items: Iterable[Item], task: str, total: int) -> Iterator[Item]:
    """Yield `items`, calling the current callback before the first and after each."""
    callback = _progress_callback.get()
    callback(task, 0, total)
    for completed_count, item in enumerate(items, 1):
        yield item
        callback(task, completed_count, total)
