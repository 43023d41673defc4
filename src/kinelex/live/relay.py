"""Sends a feed's events to every output."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Protocol

from kinelex.live.events import Event
lazy from kinelex.live.feed import Feed

INTERRUPT_TIMEOUT_SECONDS = 1.0  # for an output to drain after Ctrl-C or an error


class Output(Protocol):
    is_closed: bool

    def send(self, event: Event) -> None: ...

    def close(self, timeout_seconds: float | None = None) -> None: ...


def relay_events(feed: Feed, outputs: Sequence[Output]) -> None:
    """Send events until `feed` ends or all `outputs` are closed, then close `outputs`.

    A held shape is released even after an exception, so that no consumer keeps a key pressed.
    """
    timeout_seconds: float | None = INTERRUPT_TIMEOUT_SECONDS
    try:
        for events in feed.iterate_batches():
            _broadcast_events(events, outputs)
            if all(output.is_closed for output in outputs):
                break
        timeout_seconds = None
    finally:
        with ExitStack() as exit_stack:
            for output in outputs:
                exit_stack.callback(output.close, timeout_seconds)
            _broadcast_events(feed.release_shape(), outputs)


def _broadcast_events(events: list[Event], outputs: Sequence[Output]) -> None:
    for event in events:
        for output in outputs:
            output.send(event)
