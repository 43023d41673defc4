"""Receives messages in a thread, timestamps them, and drops those that have become stale."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kinelex.errors import KinelexError
from kinelex.live.frames import Frame, StreamItem

MAX_MESSAGE_AGE_SECONDS = 0.5
MAX_QUEUED_MESSAGE_COUNT = 2048

type MessageParser = Callable[[bytes], Iterable[Frame]]


class _Arrival(NamedTuple):
    message: bytes
    time: float  # from `time.perf_counter`


def try_parse_message(message: bytes, parser: MessageParser) -> list[Frame] | list[KinelexError]:
    """Return the frames in `message`, or only the error if it is malformed."""
    try:
        return list(parser(message))
    except KinelexError as error:
        return [error]


def receive_frames(
    messages: Iterable[bytes],
    parser: MessageParser,
    timeout_seconds: float,
    *,
    use_arrival_time: bool,
) -> Iterator[StreamItem]:
    """Yield each message's frames, and None after every `timeout_seconds` without a message.

    With `use_arrival_time`, a frame without a time gets its arrival time.
    """
    start_time = time.perf_counter()
    for arrival in _receive_messages(messages, timeout_seconds):
        if arrival is None:
            yield None
            continue
        for item in try_parse_message(arrival.message, parser):
            if use_arrival_time and isinstance(item, Frame) and item.time is None:
                item = item._replace(time=arrival.time - start_time)
            yield item


def _receive_messages(
    messages: Iterable[bytes], timeout_seconds: float
) -> Iterator[_Arrival | None]:
    """Read in a separate thread, so that arrival times are accurate while the consumer is busy."""
    queue: deque[_Arrival] = deque(maxlen=MAX_QUEUED_MESSAGE_COUNT)
    condition = threading.Condition()
    stop_event = threading.Event()

    def enqueue_messages() -> None:
        try:
            for message in messages:
                if stop_event.is_set():
                    break
                with condition:
                    queue.append(_Arrival(message, time.perf_counter()))
                    condition.notify()
        finally:
            with condition:
                stop_event.set()
                condition.notify()

    threading.Thread(target=enqueue_messages, daemon=True).start()
    try:
        while queue or not stop_event.is_set():
            with condition:
                condition.wait_for(lambda: queue or stop_event.is_set(), timeout_seconds)
                arrival = queue.popleft() if queue else None
            if arrival is None or time.perf_counter() - arrival.time <= MAX_MESSAGE_AGE_SECONDS:
                yield arrival
    finally:
        stop_event.set()
