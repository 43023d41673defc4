"""Opens the studio in a browser, without showing its token to other users of the machine."""

import html
import platform
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kinelex.studio.redirect_server import TCP_TABLE_PATH, serve_redirect


@contextmanager
def open_in_browser(url: str) -> Iterator[None]:
    """Open a private redirect to `url`, because any user can read a browser's command line.

    Snap and Flatpak browsers cannot read the temporary directory, so Linux redirects over loopback.
    Under WSL the browser runs on Windows, and its connection does not belong to the Linux user.
    """
    can_identify_peer = TCP_TABLE_PATH.exists() and "microsoft" not in platform.release().lower()
    redirect = serve_redirect if can_identify_peer else _write_redirect_file
    with redirect(url) as redirect_url:
        threading.Thread(target=webbrowser.open, args=[redirect_url], daemon=True).start()
        yield


@contextmanager
def _write_redirect_file(url: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="kinelex-") as directory:
        path = Path(directory, "studio.html")
        path.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">')
        yield path.as_uri()
