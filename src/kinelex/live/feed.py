"""Runs a spotter on a source, and yields the events that `kinelex spot` prints."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any, Self

from kinelex.data import Match
from kinelex.errors import KinelexError, emit_warning
from kinelex.files import PathLike
from kinelex.live.events import Event, EventBuilder, build_hello_event
from kinelex.live.frames import Frame, Stream
from kinelex.live.sources import SourceOpener
from kinelex.recognizer import Recognizer
from kinelex.spotter import Spotter
lazy from kinelex.formats import ReadOptions

MAX_WARNING_COUNT = 5  # a sender's error repeats with every frame, and stderr may have no reader
# LONG_INTERVAL_COUNT consecutive long intervals between frames suggest times in milliseconds.
LONG_INTERVAL_SECONDS = 2.0
LONG_INTERVAL_COUNT = 10


class Feed:
    """An iterable context manager of the events of `source`, which is as for `kinelex spot`.

    `read_options` are those of `read`. `fps`, `mirrored` and `track` also apply to live sources.
    """

    def __init__(
        self,
        recognizer: Recognizer,
        source: PathLike,
        *,
        cooldown: float = 0.0,
        wake: str | None = None,
        awake_for: float = 5.0,
        realtime: bool = False,
        states: bool = False,
        rejections: bool = False,
        **read_options: Any,
    ) -> None:
        options = ReadOptions.from_dict(read_options)
        create_spotter = partial(
            Spotter, recognizer, cooldown=cooldown, wake=wake, awake_for=awake_for, fps=options.fps
        )
        # This temporary spotter rejects invalid settings before a camera is opened.
        spotter = create_spotter()
        self.hello_event = build_hello_event(spotter)
        with ExitStack() as exit_stack:
            opener = SourceOpener(
                recognizer.model, spotter.max_gap_seconds, exit_stack, realtime, read_options
            )
            frame_source = opener.open(os.fspath(source))
            self.spotter = create_spotter(
                skeleton=frame_source.skeleton,
                mirrored=options.mirrored and not frame_source.is_mirroring_corrected,
            )
            self._exit_stack = exit_stack.pop_all()
        self.is_live = frame_source.is_live
        self.notice = frame_source.notice
        self.frame_count = 0
        self.gesture_count = 0
        self.skipped_count = 0
        self._streams = frame_source.streams
        self._create_event_builder = partial(
            EventBuilder, self.spotter, include_states=states, include_rejections=rejections
        )
        self._event_builder = self._create_event_builder(None)
        self._warnings: list[str] = []
        self._last_time: float | None = None
        self._long_interval_count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()

    def __iter__(self) -> Iterator[Event]:
        return (*events for events in self.iterate_batches())

    def iterate_batches(self) -> Iterator[list[Event]]:
        """Yield a list of events, usually empty, for each frame, malformed message or timeout."""
        for stream in self._streams:
            yield from self._process_stream(stream)
        if self.skipped_count and not self.frame_count:
            raise KinelexError(f"No frame could be read. {self._warnings[0]}")

    def release_shape(self) -> list[Event]:
        """Return the `release` of a shape that is still held. Call it after stopping early."""
        return self._event_builder.release_shape()

    def _process_stream(self, stream: Stream) -> Iterator[list[Event]]:
        self.spotter.fps = stream.fps or self.spotter.fps
        self.spotter.reset()
        self._event_builder = self._create_event_builder(stream.name)
        self._last_time = None
        is_flushed = True
        for item in stream.items:
            if isinstance(item, KinelexError):
                yield self._skip_message(item)
            elif item is None:
                yield [] if is_flushed else self._flush_spotter()
                is_flushed = True
            else:
                yield self._push_frame(item)
                is_flushed = False
        yield [] if is_flushed else self._flush_spotter()

    def _push_frame(self, frame: Frame) -> list[Event]:
        previous_time = self._last_time
        time = frame.time
        if time is None:
            time = 0.0 if previous_time is None else previous_time + 1 / self.spotter.fps
        try:
            matches = self.spotter.push(frame.values, time, frame.hand)
        except KinelexError as error:
            return self._skip_message(error)
        self.frame_count += 1
        self._last_time = float(time)
        self._check_interval(0.0 if previous_time is None else time - previous_time)
        return self._build_events(matches)

    def _check_interval(self, interval_seconds: float) -> None:
        max_seconds = max(LONG_INTERVAL_SECONDS, 2 / self.spotter.fps)
        is_long = interval_seconds > max_seconds
        self._long_interval_count = self._long_interval_count + 1 if is_long else 0
        if self._long_interval_count == LONG_INTERVAL_COUNT:
            self._warn_once(
                f"Frames are over {max_seconds:g} s apart. Send their times in seconds."
            )

    def _flush_spotter(self) -> list[Event]:
        return self._build_events(self.spotter.flush())

    def _build_events(self, matches: list[Match]) -> list[Event]:
        self.gesture_count += len(matches)
        return self._event_builder.build_events(matches, self._last_time or 0.0)

    def _skip_message(self, error: KinelexError) -> list[Event]:
        self.skipped_count += 1
        self._warn_once(f"{error!s:.300}")
        return []

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings and len(self._warnings) < MAX_WARNING_COUNT:
            self._warnings.append(message)
            emit_warning(message)
