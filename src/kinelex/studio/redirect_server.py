"""A single-use loopback redirect that answers only the current Linux user."""

import os
import secrets
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

TCP_TABLE_PATH = Path("/proc/net/tcp")

_HOST = "127.0.0.1"
_ESTABLISHED = "01"  # the table may list a closed socket under UID 0


@contextmanager
def serve_redirect(target_url: str) -> Iterator[str]:
    """Yield a URL that redirects once to `target_url`.

    Other users can read that URL and request it first, so the connection's UID is checked too.
    The random path keeps out web pages, which connect with the user's own UID.
    """
    path = f"/{secrets.token_urlsafe(16)}"
    single_use = threading.Lock()

    class RedirectHandler(BaseHTTPRequestHandler):
        timeout = 10

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self) -> None:
            is_allowed = self.path == path and _get_peer_uid(self.connection) == os.geteuid()
            if not (is_allowed and single_use.acquire(blocking=False)):
                self.send_error(HTTPStatus.FORBIDDEN, "Open the address that kinelex printed")
                return
            self.send_response(HTTPStatus.SEE_OTHER)
            self.send_header("Location", target_url)
            self.send_header("Cache-Control", "no-store")
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            """Keep requests off the terminal."""

    with ThreadingTCPServer((_HOST, 0), RedirectHandler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"http://{_HOST}:{server.server_address[1]}{path}"
        finally:
            server.shutdown()


def _get_peer_uid(connection: socket.socket) -> int | None:
    """Return the UID that owns the other end of `connection`, or None if it is not listed."""
    with suppress(OSError):
        expected_fields = [
            _format_endpoint(*connection.getpeername()),
            _format_endpoint(*connection.getsockname()),
            _ESTABLISHED,
        ]
        for line in TCP_TABLE_PATH.read_text().splitlines():
            fields = line.split()
            if fields[1:4] == expected_fields:
                return int(fields[7])
    return None


def _format_endpoint(host: str, port: int) -> str:
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
