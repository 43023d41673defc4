"""RGB images from a webcam, through OpenCV."""

import re
import tempfile
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from typing import Any

from kinelex.arrays import Array
from kinelex.errors import KinelexError, emit_warning
from kinelex.vision.dependencies import import_dependency, redirect_native_stderr

PERMISSION_TIMEOUT_SECONDS = 60.0
READ_TIMEOUT_SECONDS = 3.0

_OPEN_RETRY_SECONDS = 0.5
_READ_RETRY_SECONDS = 0.1
_CLOSE_TIMEOUT_SECONDS = 2.0  # the device must be released before it can be opened again
# On macOS, only OpenCV's log distinguishes an unanswered prompt from a denial or a missing camera.
_PERMISSION_PENDING_LOG = "not authorized to capture video (status 0), requesting"
_LOG_PREFIX = re.compile(r"^\[[^]]*\] (global )?\S+:\d+ \S+ ", re.MULTILINE)


def open_webcam(index: int) -> Generator[tuple[Array, float]]:
    """Open camera `index`, and return a generator of its newest image and time in seconds.

    Only reading moves to another thread: macOS shows its permission prompt from the main thread.
    """
    return iterate_newest(_read_images(_open_capture(index), index))


def _open_capture(index: int) -> Any:
    capture, log = _try_open_capture(index)
    if capture is None and _PERMISSION_PENDING_LOG in log:
        emit_warning(
            f"Waiting up to {PERMISSION_TIMEOUT_SECONDS:g} s for permission to use camera {index}. "
            "Allow it in the macOS dialog."
        )
        deadline = time.monotonic() + PERMISSION_TIMEOUT_SECONDS
        while capture is None and _PERMISSION_PENDING_LOG in log and time.monotonic() < deadline:
            time.sleep(_OPEN_RETRY_SECONDS)
            capture, log = _try_open_capture(index)
    if capture is None:
        raise _create_camera_error(index, log)
    return capture


def _try_open_capture(index: int) -> tuple[Any | None, str]:
    """Return the capture, or None if it did not open, and what OpenCV logged."""
    cv2 = import_dependency("cv2")
    with tempfile.TemporaryFile() as log_file:
        with redirect_native_stderr(log_file):
            capture = cv2.VideoCapture(index)
        log_file.seek(0)
        log = log_file.read().decode(errors="replace")
    return capture if capture.isOpened() else None, log


def _read_images(capture: Any, index: int) -> Generator[tuple[Array, float] | None]:
    """Yield None after a failed read, so that the reader thread can stop between retries."""
    cv2 = import_dependency("cv2")
    start_time = time.monotonic()
    deadline = None
    try:
        while deadline is None or time.monotonic() < deadline:
            try:
                _, bgr = capture.read()
            except cv2.error:
                bgr = None
            if bgr is None:
                deadline = deadline or time.monotonic() + READ_TIMEOUT_SECONDS
                yield None
                time.sleep(_READ_RETRY_SECONDS)
            else:
                deadline = None
                yield cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), time.monotonic() - start_time
    finally:
        capture.release()
    raise _create_camera_error(index)


def _create_camera_error(index: int, log: str = "") -> KinelexError:
    # After the native backend fails, the other backends log errors that explain nothing.
    lines = _LOG_PREFIX.sub("", log).strip().splitlines()
    lines[1:] = [line for line in lines[1:] if line.startswith("OpenCV: ")]
    explanation = "; ".join(line.removeprefix("OpenCV: ") for line in lines)
    return KinelexError(
        f"Camera {index} returns no images. Check that it is connected, that no other program "
        "is using it, and that this program has camera permission."
        + (f" OpenCV reports: {explanation:.500}" if explanation else "")
    )


def iterate_newest[Item](source: Generator[Item | None]) -> Generator[Item]:
    """Consume `source` in a thread, and yield its newest item each time. Older ones are dropped.

    `source` must yield None while it has no item, so that the thread can stop.
    """
    buffer: deque[Item] = deque(maxlen=1)
    errors: list[Exception] = []
    condition = threading.Condition()
    stop_event = threading.Event()

    def consume_source() -> None:
        try:
            with closing(source):
                for item in source:
                    if stop_event.is_set():
                        break
                    if item is None:
                        continue
                    with condition:
                        buffer.append(item)
                        condition.notify()
        except Exception as error:
            errors.append(error)
        with condition:
            stop_event.set()
            condition.notify()

    thread = threading.Thread(target=consume_source, daemon=True)
    thread.start()
    try:
        while True:
            with condition:
                condition.wait_for(lambda: buffer or stop_event.is_set())
                if not buffer:
                    break
                item = buffer.pop()
            yield item
    finally:
        stop_event.set()
        thread.join(_CLOSE_TIMEOUT_SECONDS)
    if errors:
        raise errors[0]
