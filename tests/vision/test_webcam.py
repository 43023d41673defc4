"""Webcam capture, with a mock of OpenCV and a simulated clock."""

import itertools
import os
import subprocess
import sys
import threading
import time
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from kinelex import KinelexError, KinelexWarning
from kinelex.vision import frames_of
from kinelex.vision.webcam import iterate_newest

BGR_IMAGE = np.full((2, 2, 3), [1, 2, 3], np.uint8)
PENDING_LOG = "OpenCV: not authorized to capture video (status 0), requesting...\n"
DENIED_LOG = "OpenCV: camera access has been denied. Either run 'tccutil reset Camera' command\n"
VARIABLE_NAME = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"


class OpenCVError(Exception):
    pass


@pytest.fixture
def camera(monkeypatch):
    """Each open fails with the next of `open_logs`, if any. Each read takes the next of `reads`."""
    state = SimpleNamespace(
        open_logs=iter([]),
        reads=iter([BGR_IMAGE]),
        open_threads=[],
        captures=weakref.WeakSet(),
        released=threading.Event(),
        time_seconds=0.0,
    )

    class VideoCapture:
        def __init__(self, index):
            state.open_threads.append(threading.current_thread())
            state.captures.add(self)
            self.log = next(state.open_logs, "")
            os.write(2, self.log.encode())

        def isOpened(self):
            return not self.log

        def read(self):
            result = next(state.reads, None) if self.isOpened() else None
            if isinstance(result, Exception):
                raise result
            return result is not None, result

        def release(self):
            state.released.set()

    def advance_clock(seconds):
        state.time_seconds += seconds

    cv2 = SimpleNamespace(
        VideoCapture=VideoCapture,
        error=OpenCVError,
        COLOR_BGR2RGB=4,
        cvtColor=lambda image, _: image[..., ::-1],
    )
    monkeypatch.setitem(sys.modules, "cv2", cv2)
    monkeypatch.setattr(time, "sleep", advance_clock)
    monkeypatch.setattr(time, "monotonic", lambda: state.time_seconds)
    return state


def test_frames_of_opens_camera_on_calling_thread(camera):
    frames = frames_of(0)
    assert camera.open_threads == [threading.current_thread()]
    assert next(frames)[0][0, 0].tolist() == [3, 2, 1]


def test_frames_of_waits_for_macos_permission(camera):
    camera.open_logs = iter([PENDING_LOG] * 20)
    with pytest.warns(KinelexWarning, match="permission to use camera 0") as caught:
        image, _ = next(frames_of(0))
    assert (image.shape, len(caught)) == (BGR_IMAGE.shape, 1)


def test_frames_of_stops_waiting_when_permission_is_denied(camera):
    camera.open_logs = iter([PENDING_LOG, DENIED_LOG])
    with pytest.warns(KinelexWarning), pytest.raises(KinelexError, match="tccutil reset Camera"):
        next(frames_of(0))
    assert len(camera.open_threads) == 2


def test_frames_of_times_out_on_unanswered_prompt(camera):
    camera.open_logs = itertools.repeat(PENDING_LOG)
    with pytest.warns(KinelexWarning), pytest.raises(KinelexError, match="not authorized"):
        next(frames_of(0))
    assert camera.time_seconds == 60


def test_frames_of_reports_opencv_explanation_on_one_line(camera):
    camera.open_logs = iter(
        ["[ WARN:0@0.1] global cap_v4l.cpp:914 open busy\n> x\nOpenCV: failed\n"]
    )
    with pytest.raises(KinelexError, match=r"^Camera 2 returns no .* reports: busy; failed$"):
        next(frames_of(2))
    assert camera.time_seconds == 0


@pytest.mark.parametrize("failure", [None, OpenCVError()])
def test_frames_of_survives_failed_reads_until_timeout(camera, failure):
    camera.reads = iter(([failure] * 20 + [BGR_IMAGE]) * 3)
    frames = []
    with pytest.raises(KinelexError, match="Camera 0 returns no images"):
        frames.extend(frames_of(0))
    assert frames[-1][1] == pytest.approx(6)
    assert camera.time_seconds == pytest.approx(9, abs=0.2)
    assert camera.released.is_set()


def test_close_before_first_frame_drops_capture(camera):
    frames = frames_of(0)
    assert len(camera.captures) == 1
    frames.close()
    assert not camera.captures  # OpenCV's destructor releases the device


@pytest.mark.parametrize(("preset", "expected"), [({}, "0"), ({VARIABLE_NAME: "1"}, "1")])
def test_import_sets_msmf_default_before_opencv_loads(preset, expected):
    environment = {name: value for name, value in os.environ.items() if name != VARIABLE_NAME}
    code = (
        f"import os, sys, kinelex.vision; print(os.getenv('{VARIABLE_NAME}'), 'cv2' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], env=environment | preset)
    assert output.decode().split() == [expected, "False"]


def test_iterate_newest_yields_latest_item_before_source_error():
    resume_event = threading.Event()
    exhausted_event = threading.Event()

    def generate_items():
        yield 0
        resume_event.wait()
        yield from range(1, 100)
        exhausted_event.set()
        raise KinelexError("unplugged")

    items = iterate_newest(generate_items())
    assert next(items) == 0
    resume_event.set()
    exhausted_event.wait()
    assert next(items) == 99
    with pytest.raises(KinelexError, match="unplugged"):
        next(items)


def test_iterate_newest_closes_source_when_closed():
    closed_event = threading.Event()

    def generate_items():
        try:
            yield from itertools.count()
        finally:
            closed_event.set()

    items = iterate_newest(generate_items())
    next(items)
    items.close()
    assert closed_event.is_set()
