"""Writes events as JSON lines to standard output, and queues them for slow consumers."""

import json
import os
import sys
import threading
import time
from collections import deque

from kinelex.errors import KinelexError, emit_warning, is_broken_pipe
from kinelex.live.events import Event

MAX_QUEUED_EVENT_COUNT = 100_000
MAX_LAG_SECONDS = 0.1  # a shorter lag may be only thread scheduling


class EventQueue:
    """A bounded queue that never blocks the producer. When full, it drops the oldest event.

    Once it has been non-empty for MAX_LAG_SECONDS, a new event replaces a trailing `state`.
    """

    def __init__(self) -> None:
        self.dropped_count = 0
        self._events: deque[Event] = deque(maxlen=MAX_QUEUED_EVENT_COUNT)
        self._last_empty_time = 0.0

    def __bool__(self) -> bool:
        return bool(self._events)

    def put(self, event: Event) -> None:
        if not self._events:
            self._last_empty_time = time.monotonic()
        elif (
            self._events[-1]["type"] == "state"
            and time.monotonic() - self._last_empty_time > MAX_LAG_SECONDS
        ):
            self._events.pop()
        self.dropped_count += len(self._events) == MAX_QUEUED_EVENT_COUNT
        self._events.append(event)

    def pop_json(self) -> str:
        return encode_event(self._events.popleft())


class JsonLinesWriter:
    """Blocks until each event is written, which suits a file source. A write error closes it."""

    is_closed = False
    _write_error: OSError | None = None

    def send(self, event: Event) -> None:
        self._write_line(encode_event(event))

    def close(self, timeout_seconds: float | None = None) -> None:
        if self._write_error and not is_broken_pipe(self._write_error):
            raise KinelexError(f"Events cannot be written: {self._write_error.strerror}.")

    def _write_line(self, line: str) -> None:
        # Bypasses the buffer of sys.stdout, whose lock a blocked thread would hold at exit.
        remaining_bytes = f"{line}\n".encode()
        try:
            while remaining_bytes and not self.is_closed:
                remaining_bytes = remaining_bytes[os.write(sys.stdout.fileno(), remaining_bytes) :]
        except OSError as error:
            self._write_error = error
            self.is_closed = True


class BufferedJsonLinesWriter(JsonLinesWriter):
    """Writes from a thread, so that a slow reader does not block a live source."""

    def __init__(self) -> None:
        self._queue = EventQueue()
        self._condition = threading.Condition()
        self._is_closing = False
        self._thread = threading.Thread(target=self._drain_queue, daemon=True)
        self._thread.start()

    def send(self, event: Event) -> None:
        with self._condition:
            self._queue.put(event)
            self._condition.notify()

    def close(self, timeout_seconds: float | None = None) -> None:
        """Wait up to `timeout_seconds`, or without limit if None, for the queue to drain."""
        with self._condition:
            self._is_closing = True
            self._condition.notify()
        self._thread.join(timeout_seconds)
        if dropped_count := self._queue.dropped_count:
            emit_warning(
                f"{dropped_count:,} events were dropped, because standard output was not read."
            )
        super().close()

    def _drain_queue(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._queue or self._is_closing)
                if not self._queue:
                    return
                line = self._queue.pop_json()
            self._write_line(line)


def encode_event(event: Event) -> str:
    """Return one line of JSON. It is ASCII, so the consumer's encoding does not matter."""
    return json.dumps(event)
