"""Socket addresses, written as `PORT` or `HOST:PORT`. The default host is loopback."""

import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from kinelex.errors import KinelexError, emit_warning
from kinelex.live.access_policy import is_loopback

LOOPBACK_HOST = "127.0.0.1"
MAX_PORT = 65535


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def from_string(cls, text: str) -> Self:
        match = re.fullmatch(r"(?:(?:\[([\w:%]+)\]|([\w.-]*)):)?(\d{1,5})", text.strip())
        if not match or int(match[3]) > MAX_PORT:
            raise KinelexError(f"{text!r} is not an address. Use PORT or HOST:PORT, such as 9000.")
        host = match[1] or match[2] or LOOPBACK_HOST
        return cls(LOOPBACK_HOST if host == "localhost" else host, int(match[3]))

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.host else socket.AF_INET

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@contextmanager
def check_binding(address: Address, exposure_warning: str) -> Iterator[None]:
    """Report a failure to bind `address` in the block, and warn if it is not a loopback address."""
    try:
        yield
    except (OSError, UnicodeError) as error:
        # `socket.create_server` appends " (while attempting to bind on address ...)".
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise KinelexError(f"Cannot listen on {address}: {cause}. Use another address.") from None
    if not is_loopback(address.host):
        emit_warning(f"Other machines can reach {address.host}. {exposure_warning}")
