"""`kinelex studio` with a stub browser that reports the URL on its command line."""

import http.client
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

TIMEOUT_SECONDS = 60
NOBODY_UID = 65534
LAUNCHER = """
import platform, sys, webbrowser
from kinelex.cli import main

kernel_release = sys.argv.pop()
platform.release = lambda: kernel_release
webbrowser.open = lambda url: print(url, flush=True)
main()
"""


@pytest.fixture
def start_studio(tmp_path):
    def start_studio(kernel_release="6.8.0-generic"):
        temporary_directory = tmp_path / "tmp"
        temporary_directory.mkdir()
        process = stack.enter_context(
            subprocess.Popen(
                [sys.executable, "-c", LAUNCHER, "studio", kernel_release],
                cwd=tmp_path,
                env=os.environ | {"TMPDIR": str(temporary_directory)},
                stdout=subprocess.PIPE,
                text=True,
                preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
            )
        )
        watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        stack.callback(watchdog.cancel)
        stack.callback(process.kill)
        return SimpleNamespace(
            process=process,
            url=process.stdout.readline().strip(),
            browser_url=process.stdout.readline().strip(),
            temporary_directory=temporary_directory,
        )

    with ExitStack() as stack:
        yield start_studio


def request_redirect(url, client_socket=None):
    """Return the status and the Location header."""
    parts = urlsplit(url)
    assert (parts.scheme, parts.hostname) == ("http", "127.0.0.1")
    with closing(http.client.HTTPConnection(parts.netloc, timeout=TIMEOUT_SECONDS)) as connection:
        if client_socket:
            client_socket.connect((parts.hostname, parts.port))
            connection.sock = client_socket
        connection.request("GET", parts.path)
        response = connection.getresponse()
        return response.status, response.getheader("Location")


def test_browser_is_redirected_once_without_file_or_token_in_url(start_studio):
    studio = start_studio()
    assert studio.url.partition("#token=")[2] not in studio.browser_url
    assert not any(studio.temporary_directory.iterdir())
    assert request_redirect(f"{studio.browser_url}x") == (403, None)
    assert request_redirect(studio.browser_url) == (303, studio.url)
    assert request_redirect(studio.browser_url) == (403, None)


def test_redirect_rejects_other_user(start_studio):
    if os.geteuid():
        pytest.skip("needs root to create a socket as another user")
    studio = start_studio()
    os.seteuid(NOBODY_UID)
    try:
        client_socket = socket.socket()
    finally:
        os.seteuid(0)
    with client_socket:
        assert request_redirect(studio.browser_url, client_socket) == (403, None)
    assert request_redirect(studio.browser_url) == (303, studio.url)


@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP"])
def test_redirect_file_is_private_and_removed_on_termination(start_studio, signal_name):
    studio = start_studio("6.6.87-microsoft-standard-WSL2")
    path = Path.from_uri(studio.browser_url)
    assert studio.url in path.read_text()
    assert path.parent.stat().st_mode & 0o077 == 0
    studio.process.send_signal(signal.Signals[signal_name])
    assert studio.process.wait() == 0
    assert not any(studio.temporary_directory.iterdir())
