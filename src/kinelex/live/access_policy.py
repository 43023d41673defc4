"""Token, Host and Origin checks. Any web page can reach loopback, so a local server needs them."""

import re
import secrets
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from kinelex.errors import KinelexError


def create_token() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class AccessPolicy:
    """Allows requests that carry `token` and come from the same origin or one of `origins`.

    `allow_loopback_origins` also allows every loopback origin. `is_exposed` disables the Host
    check, for a server that is bound to a non-loopback address.
    """

    token: str = field(default_factory=create_token, repr=False)
    origins: frozenset[str] = frozenset()
    allow_loopback_origins: bool = False
    is_exposed: bool = False

    def get_rejection_reason(
        self, *, host: str | None, origin: str | None, token: str | None
    ) -> str | None:
        """Return why a request with these headers and `token` is rejected, or None to allow it."""
        if not self.is_valid_token(token):
            return "The token is missing or invalid. Use the URL that kinelex printed."
        if not self.is_allowed_host(host):
            return "The Host header must be 127.0.0.1 or localhost."
        if not self.is_allowed_origin(origin, host):
            return "Pages from this origin are not allowed."
        return None

    def is_valid_token(self, token: str | None) -> bool:
        token_bytes = (token or "").encode(errors="replace")
        return bool(token_bytes) and secrets.compare_digest(token_bytes, self.token.encode())

    def is_allowed_host(self, host: str | None) -> bool:
        """Require a loopback Host header, which prevents DNS rebinding."""
        return self.is_exposed or is_loopback(_parse_hostname(f"//{host or ''}"))

    def is_allowed_origin(self, origin: str | None, host: str | None) -> bool:
        """A request without an Origin header is a navigation, or is not from a browser."""
        if origin is None or origin in self.origins or origin == f"http://{host}":
            return True
        return self.allow_loopback_origins and is_loopback(_parse_hostname(origin))


def parse_origin(url: str) -> str:
    """Return the Origin header that browsers send for `url`. A local file's is "null"."""
    if url == "null":
        return url
    if not (match := re.match(r"(https?)://([^/?#*\s]+)(?:[/?#]|$)", url.strip().lower())):
        raise KinelexError(
            f"{url!r} is not an origin. Use one site's URL, such as https://example.com."
        )
    return f"{match[1]}://{match[2].removesuffix(':443' if match[1] == 'https' else ':80')}"


def is_loopback(hostname: str) -> bool:
    try:
        return hostname == "localhost" or ip_address(hostname).is_loopback
    except ValueError:
        return False


def _parse_hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
