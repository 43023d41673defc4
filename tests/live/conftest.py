import json
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

import kinelex as kx
from tests.live.samples import build_shape_takes, build_stroke_takes

TIMEOUT_SECONDS = 90  # a process that runs longer is killed, which fails its test


@pytest.fixture(scope="session")
def stroke_model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "strokes.kxm"
    kx.Recognizer().fit(build_stroke_takes()).save(path)
    return path


@pytest.fixture(scope="session")
def shape_model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "shapes.kxm"
    kx.Recognizer().fit(build_shape_takes()).save(path)
    return path


@pytest.fixture(scope="session")
def stroke_recognizer(stroke_model_path):
    return kx.Recognizer.load(stroke_model_path)


@pytest.fixture(scope="session")
def shape_recognizer(shape_model_path):
    return kx.Recognizer.load(shape_model_path)


@pytest.fixture
def udp_socket():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        bound_socket.settimeout(TIMEOUT_SECONDS)
        yield bound_socket


class SpotProcess(subprocess.Popen):
    def wait_for_stderr(self, pattern):
        """Return group 1 of the next stderr line that matches `pattern`."""
        return next(match[1] for line in self.stderr if (match := re.search(pattern, line)))

    def write(self, text):
        self.stdin.write(text)
        self.stdin.flush()

    def read_event(self):
        return json.loads(self.stdout.readline())

    def stop_with_signal(self, signal_number=signal.SIGINT):
        """Return the exit code and the remaining stderr. Stdout is not read meanwhile."""
        self.send_signal(signal_number)
        return self.wait(), self.stderr.read()


@pytest.fixture
def start_spot():
    """Return a function that starts `kinelex spot` as a subprocess."""

    def start_process(*arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        command = [sys.executable, "-m", "kinelex", "spot", *map(str, arguments)]
        process = stack.enter_context(
            SpotProcess(command, text=True, preexec_fn=restore_sigint_handler, **pipes)
        )
        watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        stack.callback(watchdog.cancel)
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        yield start_process


def restore_sigint_handler():
    """A shell's background jobs, and their children, inherit an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
