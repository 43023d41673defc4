"""A reader that exits early, as `head` does. Windows reports that as EINVAL."""

import subprocess
import sys

import numpy as np
import pytest

import kinelex as kx
from kinelex.formats import write

# Only kinelex sees the other platform, as libraries choose their implementation by it.
MOCK_WINDOWS = """
import errno, io, os, sys
import kinelex.errors
from kinelex.cli import main

class Platform:
    platform = "win32"

def raise_einval(*_):
    raise OSError(errno.EINVAL, "Invalid argument")

class ClosedPipe(io.FileIO):
    def write(self, content):
        is_redirected = os.path.samestat(os.fstat(1), os.stat(os.devnull))
        return len(content) if is_redirected else raise_einval()

kinelex.errors.sys = Platform
os.write = raise_einval
sys.stdout = io.TextIOWrapper(io.BufferedWriter(ClosedPipe(1, "w", closefd=False)))
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def directory(motions, tmp_path_factory):
    directory = tmp_path_factory.mktemp("pipe")
    kx.Recognizer().fit(motions[:6]).save(directory / "model.kxm")
    frames = np.pad(motions[0].frames, ((20, 30), (0, 0), (0, 0)), "edge")
    write([motions[0].replace(frames, fps=30)], directory / "a.csv")
    return directory


@pytest.mark.parametrize(
    "launcher", [["-m", "kinelex"], ["-c", MOCK_WINDOWS]], ids=["posix", "windows"]
)
@pytest.mark.parametrize(
    ("arguments", "expected_status"),
    [("inspect a.csv", 1), ("inspect a.csv --json", 1), ("spot model.kxm a.csv", 0)],
)
def test_command_exits_silently_on_closed_pipe(directory, launcher, arguments, expected_status):
    command = [sys.executable, *launcher, *arguments.split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=directory, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == expected_status
