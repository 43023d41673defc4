"""Crashes, full disks, concurrency and foreign files, on real files and in real processes."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

import kinelex as kx
from kinelex.store import Project, StaleEdit
from tests.store.samples import build_take, build_varied_takes, extract_attributes

PRELUDE = """
import os, sys, time
import kinelex as kx
from kinelex.progress import use_progress_callback
from kinelex.store import Project, StaleEdit
from tests.store.samples import build_take
path = sys.argv[1]
"""


@contextmanager
def start_process(code, path):
    command = [sys.executable, "-uc", PRELUDE + code, path]
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def run_script(code, path):
    with start_process(code, path) as process:
        return process.communicate(timeout=60)[0]


def test_sigkill_keeps_committed_changes_and_rolls_back_pending_import(project, path):
    code = """
project = Project.open(path)
project.edit(1, expect=1, label="kept")
def pause_midway(task, completed_count, total):
    if completed_count == 30:
        print("midway")
        time.sleep(60)
with use_progress_callback(pause_midway):
    project.add([build_take(index, frame_count=5000) for index in range(40)])
"""
    with start_process(code, path) as process:
        assert process.stdout.readline() == "midway\n"
    assert path.stat().st_size > 1e6  # the import had reached the file itself
    with Project.open(path) as reopened:
        assert (reopened.version, len(reopened.takes()), reopened.take(1).label) == (2, 4, "kept")
    assert list(path.parent.iterdir()) == [path]


def test_cancelled_import_rolls_back(project):
    def cancel_import(task, completed_count, total):
        if completed_count == 2:
            raise KeyboardInterrupt

    with kx.progress.use_progress_callback(cancel_import), pytest.raises(KeyboardInterrupt):
        project.add([build_take(index) for index in range(10, 15)])
    assert (project.version, len(project.entries())) == (1, 4)
    assert len(project.add([build_take(10)])) == 1


def test_import_rolls_back_when_disk_is_full(project, path):
    code = """
import resource
project = Project.open(path)
_, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, hard_limit))
try:
    project.add([build_take(index, frame_count=2000) for index in range(10)])
except kx.KinelexError as error:
    print(error, project.version, len(project.takes()))
"""
    before = path.read_bytes()
    output = run_script(code, path)
    assert "was not changed, as the disk is full" in output
    assert output.endswith(" 1 4\n")
    assert path.read_bytes() == before


def test_concurrent_processes_create_one_project_and_lose_no_edit(path):
    code = """
project = Project.open(path, create=True)
completed_count = 0
project.add([build_take(0, label="0")])
while completed_count < 25:
    version = project.version
    try:
        project.edit(1, expect=version, label=int(project.take(1).label) + 1)
        completed_count += 1
    except StaleEdit:
        pass
"""
    with start_process(code, path) as first, start_process(code, path) as second:
        assert first.wait(60) == second.wait(60) == 0
    assert [take.label for take in kx.read(path)] == ["50"]


def test_one_of_concurrent_edits_with_same_version_succeeds(project):
    def edit_label(index):
        with suppress(StaleEdit):
            project.edit(1, expect=1, label=f"label {index}")
            return project.take(1).label

    with ThreadPoolExecutor(8) as pool:
        saved_labels = list(filter(None, pool.map(edit_label, range(16))))
    assert saved_labels == [project.take(1).label]


@pytest.mark.parametrize("format_version", [1, 2])
def test_read_only_project_allows_reads_and_rejects_writes(format_version):
    code = """
if os.getuid() == 0:  # root may write anything
    Project.open(path).takes()
    os.setuid(65534)
project = Project.open(path, create=True)
try:
    project.delete([1], expect=project.version)
except kx.KinelexError as error:
    print(len(project.takes()), project.last_change, error)
"""
    with tempfile.TemporaryDirectory() as directory:
        copy = Path(directory, "shared.kinelex")
        shutil.copy(Path(__file__).with_name(f"version_{format_version}.kinelex"), copy)
        copy.chmod(0o444)
        copy.parent.chmod(0o555)
        assert run_script(code, copy).startswith(f"3 Delete 1 take {copy}: It is read-only")


def write_newer_project(path):
    Project.open(path, create=True).close()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 3")


def write_crashed_database(path):
    """Write another program's database, with a WAL file that opening it would apply."""
    run_script(
        "import sqlite3; connection = sqlite3.connect(path)\n"
        "connection.executescript('PRAGMA journal_mode = WAL; CREATE TABLE t (x)'); os._exit(0)",
        path,
    )


@pytest.mark.parametrize(
    ("write_file", "message"),
    [
        (write_newer_project, "format 3, and this kinelex reads up to 2"),
        (write_crashed_database, "not a kinelex project"),
        (lambda path: path.write_text("take,gesture\n" * 99), "not a kinelex project"),
        (lambda path: path.write_text("x"), "not a kinelex project"),
    ],
)
def test_open_rejects_newer_or_foreign_file_without_modifying_it(path, write_file, message):
    write_file(path)
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.raises(kx.KinelexError, match=message) as raised:
        Project.open(path, create=True)
    assert raised.value.path == str(path)
    assert raised.value.reason.startswith("It is ")
    with pytest.raises(kx.KinelexError, match=f"kinelex: It is .*{message}"):
        kx.read(path)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_read_reports_corruption(project, path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE recordings SET frames = x'00' WHERE take = 2")
    with pytest.raises(kx.KinelexError, match="is damaged"):
        project.takes()
    assert extract_attributes([project.take(1)]) == extract_attributes(build_varied_takes()[:1])
    os.truncate(path, 5000)
    with pytest.raises(kx.KinelexError, match="is damaged"):
        kx.read(path)


@pytest.mark.parametrize(
    ("name", "create", "message"),
    [
        ("new.kinelex", False, "There is no project"),
        ("new.csv", True, "ends in .kinelex"),
        ("missing/new.kinelex", True, "no directory"),
        (".", True, "is a directory"),
    ],
)
def test_open_with_invalid_path_creates_no_file(tmp_path, name, create, message):
    with pytest.raises(kx.KinelexError, match=message):
        Project.open(tmp_path / name, create=create)
    assert not list(tmp_path.iterdir())


def test_open_accepts_unc_uri(project, path, monkeypatch):
    # As on Windows, the first component becomes the URI's host. POSIX reads //tmp as /tmp.
    uri = path.resolve().as_uri().replace("file:///", "file://")
    monkeypatch.setattr(Path, "as_uri", lambda _: uri)
    with Project.open(path) as reopened:
        assert reopened.entries() == project.entries()


def test_connection_enables_fullfsync(path, monkeypatch):
    connections = []
    connect = sqlite3.connect

    def record_connection(*arguments, **options):
        connections.append(connect(*arguments, **options))
        return connections[-1]

    monkeypatch.setattr(sqlite3, "connect", record_connection)
    with Project.open(path, create=True):
        assert connections[-1].execute("PRAGMA fullfsync").fetchone() == (1,)


def test_failed_compaction_keeps_change_and_is_reported(empty_project, path):
    empty_project.add([build_take(0)])
    empty_project.add([build_take(index, frame_count=2000) for index in range(2)])
    empty_project.undo(None)
    code = """
import functools, sqlite3, warnings

class FullDiskConnection(sqlite3.Connection):
    def execute(self, statement, *parameters):
        if statement == "VACUUM":
            error = sqlite3.OperationalError()
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error
        return super().execute(statement, *parameters)

sqlite3.connect = functools.partial(sqlite3.connect, factory=FullDiskConnection)
warnings.showwarning = lambda message, *_: print(message)
project = Project.open(path)
project.edit(1, None, label="kept")
try:
    project.clear_history(None)
except kx.KinelexError as error:
    print(error)
"""
    warning, error = run_script(code, path).splitlines()
    assert warning.startswith("The change was saved, but parts of erased takes may remain")
    assert error.startswith(f"{path}: The history is empty, but compaction failed")
    assert empty_project.take(1).label == "kept"
    assert build_take(0, frame_count=2000).frames[1000].tobytes() not in path.read_bytes()
