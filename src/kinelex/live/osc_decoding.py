"""Decodes OSC 1.0 and 1.1 packets.

python-osc is not used for input: it skips `S`, `c`, `I` and unknown arguments, which misaligns the
later ones, and it never returns from a bundle element of negative size.
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kinelex.errors import KinelexError

_BUNDLE_PREFIX = b"#bundle\0"
_BUNDLE_HEADER_BYTES = 16
_MAX_BUNDLE_DEPTH = 8
_MAX_ARRAY_DEPTH = 2
_IMMEDIATE_TIMETAG = 1
_NUMBER_FORMATS = frozendict(i=">i", h=">q", f=">f", d=">d")
_CONSTANTS = frozendict(T=1.0, F=0.0, N=None, I=math.inf)
_MALFORMED_MESSAGE = "A packet is not OSC. Check what else sends to this port."


@dataclass(frozen=True)
class Timetag:
    """`seconds` counts from 1900, and is None for the value that means "immediately"."""

    seconds: float | None


@dataclass(frozen=True)
class Message:
    """`payload` is decoded on request, so a message to another address may hold any type."""

    address: str
    payload: bytes

    def decode_arguments(self) -> list[Any]:
        """Return one number, string, `Timetag`, None or list for each argument."""
        if not self.payload:  # early senders omit an empty type tag string
            return []
        cursor = _Cursor(self.payload)
        type_tags = cursor.read_string()
        if not type_tags.startswith(","):
            raise KinelexError(_MALFORMED_MESSAGE)
        if type_tags.endswith("f"):  # Reaktor omits the trailing zero bytes of a final float
            cursor.content += bytes(-len(self.payload) % 4)
        stack: list[list[Any]] = [[]]
        for tag in type_tags[1:]:
            if tag == "[" and len(stack) <= _MAX_ARRAY_DEPTH:
                stack.append([])
                stack[-2].append(stack[-1])
            elif tag == "]" and len(stack) > 1:
                stack.pop()
            elif tag in "[]":
                raise KinelexError(f"An OSC array is unopened, or over {_MAX_ARRAY_DEPTH} deep.")
            else:
                stack[-1].append(cursor.read_argument(tag))
        trailing_bytes = self.payload[cursor.offset :].rstrip(b"\0")
        is_padding = not trailing_bytes or len(self.payload) - cursor.offset < 4
        if len(stack) > 1 or not is_padding:
            raise KinelexError(f"The OSC type tags {type_tags!r:.60} do not match the arguments.")
        return stack[0]


def split_messages(packet: bytes, depth: int = 0) -> Iterator[Message]:
    """Yield the message in `packet`, or those of a bundle in order."""
    cursor = _Cursor(packet)
    if packet.startswith(b"/"):
        address = cursor.read_string()
        yield Message(address, packet[cursor.offset :])
    elif packet.startswith(_BUNDLE_PREFIX) and depth <= _MAX_BUNDLE_DEPTH:
        cursor.read_bytes(_BUNDLE_HEADER_BYTES)
        while cursor.offset < len(packet):
            yield from split_messages(cursor.read_bytes(cursor.read_number(">I")), depth + 1)
    else:
        raise KinelexError(_MALFORMED_MESSAGE)


@dataclass
class _Cursor:
    content: bytes
    offset: int = 0

    def read_argument(self, tag: str) -> Any:
        if tag in _NUMBER_FORMATS:
            return self.read_number(_NUMBER_FORMATS[tag])
        if tag in _CONSTANTS:
            return _CONSTANTS[tag]
        if tag in "sS":
            return self.read_string()
        if tag == "c":
            return self.read_bytes(4).strip(b"\0").decode(errors="replace")
        if tag == "t":
            ticks = self.read_number(">Q")
            return Timetag(None if ticks == _IMMEDIATE_TIMETAG else ticks / 2**32)
        raise KinelexError(f"A frame has an argument of OSC type {tag!r}. Send numbers.")

    def read_number(self, struct_format: str) -> Any:
        return struct.unpack(struct_format, self.read_bytes(struct.calcsize(struct_format)))[0]

    def read_string(self) -> str:
        size = self.content.find(b"\0", self.offset) - self.offset
        try:
            return self.read_bytes(size + 4 - size % 4 if size >= 0 else -1)[:size].decode()
        except UnicodeDecodeError:
            raise KinelexError(_MALFORMED_MESSAGE) from None

    def read_bytes(self, size: int) -> bytes:
        if not 0 <= size <= len(self.content) - self.offset:
            raise KinelexError(_MALFORMED_MESSAGE)
        self.offset += size
        return self.content[self.offset - size : self.offset]
