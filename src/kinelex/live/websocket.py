"""Sends events to WebSocket clients, from a server in a separate thread."""

import asyncio
import logging
import socket
import threading
from contextlib import suppress
from contextvars import copy_context
from http import HTTPStatus
from urllib.parse import parse_qs, quote, urlsplit

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from kinelex.errors import emit_warning, format_option
from kinelex.live.access_policy import AccessPolicy
from kinelex.live.addresses import Address, check_binding
from kinelex.live.events import Event
from kinelex.live.outputs import EventQueue

MAX_CLIENT_COUNT = 64
CLOSE_TIMEOUT_SECONDS = 1.0  # for clients to read the remaining events
_MAX_INCOMING_MESSAGE_BYTES = 1024  # incoming messages are ignored
_DRAIN_POLL_SECONDS = 0.01

# By default, websockets logs a traceback for every failed handshake.
_SILENT_LOGGER = logging.Logger(__name__, logging.CRITICAL + 1)


class WebSocketSender:
    """Sends `hello_event` to each new client, and then every later event."""

    is_closed = False

    def __init__(self, address: Address, policy: AccessPolicy, hello_event: Event) -> None:
        with check_binding(address, "The token and the events are sent unencrypted."):
            self._socket = socket.create_server(address, family=address.family)
        bound_address = address._replace(port=self._socket.getsockname()[1])
        self.url = f"ws://{bound_address}/?token={quote(policy.token, safe='')}"
        self.client_connected_event = threading.Event()
        self._policy = policy
        self._hello_event = hello_event
        self._has_warned = False
        self._wakeups_by_queue: dict[EventQueue, asyncio.Event] = {}  # one entry per client
        self._loop = asyncio.new_event_loop()
        self._stop_event = asyncio.Event()
        # The context carries the formatter that `format_option` uses.
        self._thread = threading.Thread(target=self._run_loop, daemon=True, context=copy_context())
        self._thread.start()

    def send(self, event: Event) -> None:
        self._loop.call_soon_threadsafe(self._enqueue_event, event)

    def close(self, timeout_seconds: float | None = None) -> None:
        """Stop the server. CLOSE_TIMEOUT_SECONDS applies instead of `timeout_seconds`."""
        self._loop.call_soon_threadsafe(self._stop_event.set)
        self._thread.join(2 * CLOSE_TIMEOUT_SECONDS)

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve_clients())

    async def _serve_clients(self) -> None:
        async with serve(
            self._handle_client,
            sock=self._socket,
            process_request=self._check_request,
            compression=None,
            max_size=_MAX_INCOMING_MESSAGE_BYTES,
            close_timeout=CLOSE_TIMEOUT_SECONDS,
            logger=_SILENT_LOGGER,
        ):
            await self._stop_event.wait()
            with suppress(TimeoutError):
                async with asyncio.timeout(CLOSE_TIMEOUT_SECONDS):
                    while any(self._wakeups_by_queue.keys()):
                        await asyncio.sleep(_DRAIN_POLL_SECONDS)

    def _check_request(self, connection: ServerConnection, request: Request) -> Response | None:
        host = ", ".join(request.headers.get_all("Host"))
        origin = ", ".join(request.headers.get_all("Origin"))
        token = parse_qs(urlsplit(request.path).query).get("token", [""])[0]
        reason = self._policy.get_rejection_reason(host=host, origin=origin or None, token=token)
        if reason:
            self._warn_about_origin(origin, token)
            return connection.respond(HTTPStatus.FORBIDDEN, f"{reason}\n")
        if len(self._wakeups_by_queue) >= MAX_CLIENT_COUNT:
            return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, "Too many clients.\n")
        return None

    def _warn_about_origin(self, origin: str, token: str) -> None:
        """Warn once, because browsers do not show a page why its handshake failed."""
        is_forbidden = origin and not self._policy.is_allowed_origin(origin, None)
        if is_forbidden and self._policy.is_valid_token(token) and not self._has_warned:
            self._has_warned = True
            option = format_option("allow_origin", origin[:100])
            emit_warning(f"A page was rejected for its origin. If it is yours, pass {option}")

    async def _handle_client(self, connection: ServerConnection) -> None:
        queue = EventQueue()
        queue.put(self._hello_event)
        wakeup = asyncio.Event()
        self._wakeups_by_queue[queue] = wakeup
        self.client_connected_event.set()
        send_task = asyncio.create_task(_send_events(connection, queue, wakeup))
        try:
            with suppress(ConnectionClosed):
                async for _ in connection:
                    pass
        finally:
            send_task.cancel()
            del self._wakeups_by_queue[queue]

    def _enqueue_event(self, event: Event) -> None:
        for queue, wakeup in self._wakeups_by_queue.items():
            queue.put(event)
            wakeup.set()


async def _send_events(
    connection: ServerConnection, queue: EventQueue, wakeup: asyncio.Event
) -> None:
    with suppress(ConnectionClosed):
        while True:
            wakeup.clear()
            while queue:
                await connection.send(queue.pop_json())
            await wakeup.wait()
