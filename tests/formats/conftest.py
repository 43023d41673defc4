import subprocess
import sys

import pytest

import kinelex as kx


@pytest.fixture
def write_file(tmp_path):
    """Return a function that writes text or bytes to a file under `tmp_path`."""

    def write_content(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_content


@pytest.fixture
def read_csv(write_file):
    """Return a function that reads takes from the content of a CSV file."""
    return lambda content, **options: kx.read(write_file("table.csv", content), **options)


@pytest.fixture
def read_without_package():
    """Return a function that reads a file with a package blocked, and returns the last error line.

    It needs a new process, because a lazy import is resolved only once.
    """

    def run_reader(path, package_name):
        script = "import sys, kinelex; sys.modules[sys.argv[2]] = None; kinelex.read(sys.argv[1])"
        process = subprocess.run(
            [sys.executable, "-c", script, path, package_name], capture_output=True, text=True
        )
        return process.stderr.splitlines()[-1]

    return run_reader
