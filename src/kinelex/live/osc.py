"""Receives frames and sends events as Open Sound Control (OSC) messages over UDP."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from pythonosc.osc_message_builder import build_msg

from kinelex.data import Layout
from kinelex.errors import KinelexError, emit_warning, format_list
from kinelex.live.addresses import Address, check_binding
from kinelex.live.events import SCHEMA_VERSION, Event
from kinelex.live.frames import Frame, reshape_values
from kinelex.live.osc_decoding import Message, Timetag, split_messages
from kinelex.live.osc_patterns import matches_pattern

FRAME_ADDRESS = "/kinelex/frame"
TIMED_FRAME_ADDRESS = "/kinelex/frame_at"
WEKINATOR_ADDRESS = "/wek/inputs"
WEKINATOR_PORT = 6448

_MAX_PACKET_BYTES = 65535
_RECEIVE_TIMEOUT_SECONDS = 0.2  # closing a socket does not wake a thread that is blocked on it


class OscListener:
    """`pattern` is an address or address pattern for frames, which replaces the default ones."""

    def __init__(self, address: Address, layout: Layout, pattern: str | None = None) -> None:
        self.patterns = (
            [pattern] if pattern else [FRAME_ADDRESS, TIMED_FRAME_ADDRESS, WEKINATOR_ADDRESS]
        )
        self._layout = layout
        self._has_frames = False
        self._socket = socket.socket(address.family, socket.SOCK_DGRAM)
        try:
            with check_binding(address, "OSC has no authentication, so they can all send frames."):
                self._socket.bind(address)
        except BaseException:
            self.close()
            raise
        self._socket.settimeout(_RECEIVE_TIMEOUT_SECONDS)
        self.address = address._replace(port=self._socket.getsockname()[1])

    def receive_packets(self) -> Iterator[bytes]:
        while self._socket.fileno() >= 0:
            with suppress(OSError):
                yield self._socket.recv(_MAX_PACKET_BYTES)

    def parse_packet(self, packet: bytes) -> list[Frame]:
        """Return the frames in `packet`. Other messages are errors only before the first frame."""
        messages = list(split_messages(packet))
        frames = [
            self._build_frame(message, address)
            for message in messages
            if (address := self._find_address(message))
        ]
        self._has_frames |= bool(frames)
        if messages and not self._has_frames:
            raise KinelexError(
                f"A message has the OSC address {messages[0].address!r:.60}, "
                f"not {format_list(self.patterns)}. "
                f"If it is a frame, use the source osc:{self.address.port}/ADDRESS."
            )
        return frames

    def close(self) -> None:
        self._socket.close()

    def _find_address(self, message: Message) -> str | None:
        """Return only the first match, so that one message never gives two frames."""
        if message.address in self.patterns:
            return message.address
        for address in self.patterns:
            if matches_pattern(message.address, address) or matches_pattern(
                address, message.address
            ):
                return address
        return None

    def _build_frame(self, message: Message, address: str) -> Frame:
        arguments = message.decode_arguments()
        time = None
        if arguments and isinstance(arguments[0], Timetag):
            time = arguments.pop(0).seconds
        elif arguments and address == TIMED_FRAME_ADDRESS:
            time = arguments.pop(0)
        hand = arguments.pop() if arguments and isinstance(arguments[-1], str) else None
        return Frame(_arrange_values(arguments, self._layout), time, hand)


class OscSender:
    """Never blocks: an event is dropped if nothing listens or the send buffer is full."""

    is_closed = False

    def __init__(self, address: Address) -> None:
        if not address.port:
            raise KinelexError("OSC cannot be sent to port 0. Use the receiver's port.")
        try:
            address_infos = socket.getaddrinfo(*address, address.family, socket.SOCK_DGRAM)
        except OSError, UnicodeError:
            raise KinelexError(
                f"The host {address.host!r} cannot be resolved. Check its name."
            ) from None
        self._address = address
        self._socket_address = address_infos[0][4]
        self._socket = socket.socket(address.family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._has_warned = False

    def send(self, event: Event) -> None:
        for name, values in _build_messages(event):
            try:
                self._socket.sendto(_encode_message(name, *values), self._socket_address)
            except OSError as error:
                if not self._has_warned:
                    emit_warning(f"OSC cannot be sent to {self._address}: {error.strerror}.")
                self._has_warned = True

    def close(self, timeout_seconds: float | None = None) -> None:
        self._socket.close()


def _arrange_values(arguments: list[Any], layout: Layout) -> Any:
    """Return rows of joints from flat numbers or one array for each joint, in an array or not."""
    if len(arguments) == 1 and isinstance(arguments[0], list):
        arguments = arguments[0]
    values = list(_flatten_arrays(arguments))
    for index, value in enumerate(values):
        if isinstance(value, str | Timetag):
            type_name = "string" if isinstance(value, str) else "timetag"
            raise KinelexError(f"Value {index + 1} of a frame is a {type_name}. Send a number.")
    # Flattening points would misalign the axes if an array had the wrong length.
    if layout.dims > 1 and any(isinstance(argument, list) for argument in arguments):
        return arguments
    return reshape_values(values, layout)


def _flatten_arrays(arguments: list[Any]) -> Iterator[Any]:
    for argument in arguments:
        yield from _flatten_arrays(argument) if isinstance(argument, list) else [argument]


def _build_messages(event: Event) -> Iterator[tuple[str, list[Any]]]:
    """Yield address suffixes and arguments. Timestamps are omitted: float32 is too imprecise."""
    if event["type"] == "state":
        yield "position", event["position"] or []
        for name, key in (("progress", "progress"), ("confidence", "confidences")):
            yield from ((name, [label, value]) for label, value in event[key].items())
    elif event["type"] == "rejection":
        yield "rejection", [event["nearest"], event["reason"]]
    else:
        yield event["type"], [event["label"], event["confidence"], event["end"] - event["start"]]


@lru_cache(4096)  # a state is two messages for each gesture, and most repeat the last state's
def _encode_message(name: str, *values: Any) -> bytes:
    arguments = [_sanitize_string(value) if isinstance(value, str) else value for value in values]
    return build_msg(f"/kinelex/v{SCHEMA_VERSION}/{name}", arguments).dgram


def _sanitize_string(text: str) -> str:
    """Replace surrogates and NULs with `?`, because OSC strings are NUL-terminated UTF-8."""
    return text.encode(errors="replace").decode().replace("\0", "?")
