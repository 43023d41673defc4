"""Opens a source of frames: a recording, a video, a camera, standard input or OSC."""

import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kinelex.data import Layout, Skeleton, Take
from kinelex.data.details import DEFAULT_FPS
from kinelex.errors import KinelexError, emit_warning, format_option
from kinelex.live.addresses import Address
from kinelex.live.arrivals import MessageParser, receive_frames, try_parse_message
from kinelex.live.frames import (
    MAX_LINE_BYTES,
    Frame,
    Stream,
    describe_expected_values,
    parse_json_frame,
)
from kinelex.preprocessing.retargeting import map_joints
from kinelex.runtime.model import GestureModel
from kinelex.vision import VIDEO_SUFFIXES, Tracker, frames_of, parse_tracker_origin
from kinelex.vision.targets import SKELETONS
lazy from kinelex.formats import read
lazy from kinelex.live.osc import WEKINATOR_PORT, OscListener

TIMEOUT_FRAME_COUNT = 3  # the receive timeout at a low frame rate; it ends the current gesture


class Source(NamedTuple):
    streams: Iterable[Stream]
    is_live: bool = False  # frames arrive whether or not they are consumed
    notice: str | None = None  # tells the user which input is expected
    skeleton: Skeleton | None = None
    is_mirroring_corrected: bool = False


@dataclass
class SourceOpener:
    """Opens sources for `model`, and registers their resources on `exit_stack`."""

    model: GestureModel
    max_gap_seconds: float
    exit_stack: ExitStack
    is_realtime: bool
    read_options: dict[str, Any]

    def open(self, name: str) -> Source:
        if name == "-":
            return self._open_stdin()
        if match := re.fullmatch(r"osc(?::([^/]*)(/.*)?)?", name):
            return self._open_osc(match[1], match[2])
        if match := re.fullmatch(r"camera(?::(\d{1,3}))?", name):
            return self._open_video(int(match[1] or 0))
        if Path(name).suffix.casefold() in VIDEO_SUFFIXES:
            return self._open_video(name)
        return self._open_recordings(name)

    def _open_stdin(self) -> Source:
        layout = self.model.layout

        def parse_line(line: bytes) -> list[Frame]:
            return [parse_json_frame(line, layout)]

        lines = _read_stdin_lines()
        if self.is_realtime:
            stream = self._create_realtime_stream(lines, parse_line)
        else:
            stream = Stream(item for line in lines for item in try_parse_message(line, parse_line))
        notice = f"Reading JSON lines of {describe_expected_values(layout)}."
        return Source([stream], is_live=True, notice=notice)

    def _open_osc(self, address_text: str | None, pattern: str | None) -> Source:
        layout = self.model.layout
        address = Address.from_string(address_text or str(WEKINATOR_PORT))
        listener = self.exit_stack.enter_context(closing(OscListener(address, layout, pattern)))
        stream = self._create_realtime_stream(listener.receive_packets(), listener.parse_packet)
        notice = (
            f"Listening for OSC on {listener.address}, at {listener.patterns[0]}, "
            f"for {describe_expected_values(layout)}."
        )
        return Source([stream], is_live=True, notice=notice)

    def _open_video(self, source: str | int) -> Source:
        """Open a video path or a camera index."""
        tracker = self.exit_stack.enter_context(
            Tracker(self._select_track(), bool(self.read_options.get("mirrored")))
        )
        images = self.exit_stack.enter_context(closing(frames_of(source)))

        def track_images() -> Iterator[Frame]:
            has_detection = False
            for rgb, timestamp in images:
                frame, hand = tracker.track(rgb, timestamp)
                has_detection |= not np.isnan(frame).all()
                yield Frame(frame, timestamp, hand)
            if not has_detection:
                emit_warning(f"The tracker detected no hand or person in {source}.")

        is_camera = isinstance(source, int)
        return Source(
            [Stream(track_images() if is_camera else self._throttle_frames(track_images()))],
            is_live=is_camera,
            notice=f"Reading from camera {source}." if is_camera else None,
            skeleton=tracker.skeleton,
            is_mirroring_corrected=True,
        )

    def _open_recordings(self, name: str) -> Source:
        # The spotter corrects mirroring, because it can do so for tables too.
        overrides = {"track": self._get_track(), "mirrored": False, "keep_constants": True}
        takes = read(name, **self.read_options | overrides)
        streams = []
        for number, take in enumerate(self.model.conform_takes(takes), 1):
            stream_name = take.location if take.name else f"{take.source or name}, take {number}"
            frames = self._throttle_frames(_iterate_frames(take))
            streams.append(Stream(frames, stream_name, take.fps))
        return Source(streams)

    def _get_track(self) -> str | None:
        return self.read_options.get("track") or parse_tracker_origin(self.model.tracker)

    def _select_track(self) -> str:
        """Return `_get_track()`, or else the first target that has all the model's joints."""
        if track := self._get_track():
            return track
        layout = self.model.layout
        for track, skeleton in SKELETONS.items():
            if _has_all_joints(skeleton, layout):
                emit_warning(
                    "The model was not trained on this tracker's output. "
                    f"Tracking with {format_option('track', track)}."
                )
                return track
        raise KinelexError(
            f"The model has {layout} that the tracker does not provide. "
            "Train it on videos or photos."
        )

    def _create_realtime_stream(self, messages: Iterable[bytes], parser: MessageParser) -> Stream:
        fps = self.read_options.get("fps")
        timeout_seconds = max(self.max_gap_seconds, TIMEOUT_FRAME_COUNT / (fps or DEFAULT_FPS))
        return Stream(receive_frames(messages, parser, timeout_seconds, use_arrival_time=not fps))

    def _throttle_frames(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        """If `is_realtime`, delay each frame until its time, relative to the first frame."""
        clock_offset = None
        for frame in frames:
            if self.is_realtime and frame.time is not None:
                if clock_offset is None:
                    clock_offset = time.perf_counter() - frame.time
                time.sleep(max(0, clock_offset + frame.time - time.perf_counter()))
            yield frame


def _iterate_frames(take: Take) -> Iterator[Frame]:
    for values, timestamp in zip(take.frames, take.times, strict=True):
        yield Frame(values, float(timestamp), take.hand)


def _has_all_joints(skeleton: Skeleton, layout: Layout) -> bool:
    return layout.kind == "points" and not map_joints(skeleton, layout.skeleton).missing_joints


def _read_stdin_lines() -> Iterator[bytes]:
    """Yield the non-blank lines, truncated to MAX_LINE_BYTES + 1 bytes."""
    # A separate file object, because Python cannot exit while a thread blocks on sys.stdin.
    with open(sys.stdin.fileno(), "rb", closefd=False) as file:
        while line := file.readline(MAX_LINE_BYTES + 1):
            chunk = line
            while len(chunk) > MAX_LINE_BYTES and not chunk.endswith(b"\n"):
                chunk = file.readline(MAX_LINE_BYTES + 1)
            if line.strip():
                yield line
