"""ASGI middleware for access control, security headers and the wording of option hints."""

from dataclasses import dataclass, fields
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from kinelex.errors import format_flag, use_option_formatter
from kinelex.formats import ReadOptions
from kinelex.live.access_policy import AccessPolicy

SECURITY_HEADERS = frozendict(
    {
        "Content-Security-Policy": (
            "default-src 'self'; img-src 'self' data:; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'"
        ),
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-cache",
    }
)
_READ_OPTION_NAMES = frozenset(field.name for field in fields(ReadOptions))


@dataclass
class SecurityMiddleware:
    """Checks the host, origin and token of each request, and adds SECURITY_HEADERS."""

    app: ASGIApp
    access_policy: AccessPolicy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        app = self.app
        if reason := self._get_rejection_reason(HTTPConnection(scope)):
            if scope["type"] == "http":
                app = JSONResponse({"error": reason}, HTTPStatus.FORBIDDEN)
            else:
                app = WebSocketClose()
        await app(scope, receive, send_with_headers)

    def _get_rejection_reason(self, request: HTTPConnection) -> str | None:
        # Static files contain no user data, and the browser requests them without the token.
        is_static = request.scope["type"] == "http" and not request.scope["path"].startswith("/api")
        return self.access_policy.get_rejection_reason(
            host=request.headers.get("host"),
            origin=request.headers.get("origin"),
            token=self.access_policy.token if is_static else request.query_params.get("token"),
        )


@dataclass
class OptionFormatterMiddleware:
    """Applies `format_studio_option` to each request. Its worker threads inherit the context."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with use_option_formatter(format_studio_option):
            await self.app(scope, receive, send)


def format_studio_option(name: str, value: object = None) -> str:
    """Spell a reading option with the command that accepts it, because the studio has none."""
    flag = format_flag(name, value)
    return f"`kinelex import {flag}`" if name in _READ_OPTION_NAMES else flag
