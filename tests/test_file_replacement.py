"""Permissions and links of replaced files, and races between writers."""

import os
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kinelex as kx
from kinelex.files import write_atomically
from kinelex.formats import write

STROKE = kx.Take([[1, 2], [3, 4]], ["cursor"], label="a")
PICTURE = kx.Take.from_picture(np.eye(20), np.ones((20, 20)), label="a")


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o400, 0o600, 0o664])
def test_replaced_model_keeps_its_mode(shapes, tmp_path, mode):
    path = tmp_path / "model.kxm"
    kx.Recognizer().fit(shapes[:6]).save(path)
    path.chmod(mode)
    os.utime(path, (0, 0))
    kx.Recognizer().fit(shapes[:9]).save(path)
    assert (get_mode(path), len(kx.Recognizer.load(path).classes_)) == (mode, 3)
    assert path.stat().st_mtime > 0


def test_new_file_has_default_mode(tmp_path):
    (tmp_path / "plain").touch()
    write([STROKE], tmp_path / "a.csv")
    assert get_mode(tmp_path / "a.csv") == get_mode(tmp_path / "plain")


def test_replacement_of_private_file_is_private_during_write(tmp_path):
    (tmp_path / "a").touch(0o600)
    with write_atomically(tmp_path / "a", overwrite=True) as temporary_path:
        temporary_path.write_text("private")
        assert get_mode(temporary_path) == 0o600


@pytest.mark.parametrize(
    ("take", "name"), [(STROKE, "a.csv"), (STROKE, "a.parquet"), (PICTURE, "a")]
)
def test_export_through_symbolic_link_keeps_link_and_mode(tmp_path, take, name):
    target = tmp_path / "elsewhere" / name
    target.parent.mkdir()
    write([take], target)
    target.chmod(0o700)
    (tmp_path / name).symlink_to(target)
    write([take, take], tmp_path / name, overwrite=True)
    assert (tmp_path / name).is_symlink()
    assert (len(kx.read(target)), get_mode(target)) == (2, 0o700)


def test_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "a.csv")
    with pytest.raises(kx.KinelexError, match="a device or a pipe"):
        write([STROKE], tmp_path / "a.csv", overwrite=True)
    assert (tmp_path / "a.csv").is_fifo()


@pytest.mark.parametrize(("take", "name"), [(STROKE, "a.csv"), (PICTURE, "a")])
def test_only_one_of_two_simultaneous_exports_succeeds(tmp_path, monkeypatch, take, name):
    # Both writers have checked the name and written their data before either finishes.
    barrier = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(os, "fsync", lambda descriptor: barrier.wait())
    with ThreadPoolExecutor(2) as pool:
        futures = {count: pool.submit(write, [take] * count, tmp_path / name) for count in (1, 2)}
    [successful_count] = [count for count, future in futures.items() if not future.exception()]
    assert "exists" in str(futures[3 - successful_count].exception())
    assert len(kx.read(tmp_path / name)) == successful_count
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_exists_error_has_path_and_parameter(tmp_path):
    path = tmp_path / "a.csv"
    path.touch()
    with pytest.raises(kx.KinelexError, match="pass overwrite=True") as raised:
        write([STROKE], path)
    assert (raised.value.path, raised.value.parameter) == (str(path), "overwrite")
