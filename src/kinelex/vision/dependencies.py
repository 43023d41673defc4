"""Imports the libraries of the `camera` extra, and redirects their native logs."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from kinelex.errors import KinelexError

_STDERR_DESCRIPTOR = 2
_redirect_lock = threading.RLock()

# Otherwise a camera can take minutes to open on Windows. It must be set before cv2 is imported,
# which MediaPipe or the calling program may do first, so `kinelex.vision` imports this eagerly.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")


def import_dependency(module_name: str) -> Any:
    """Import an optional module. If that fails, the error gives the installation command."""
    try:
        return import_module(module_name)
    except ModuleNotFoundError:
        raise create_missing_extra_error() from None
    except (ImportError, OSError) as error:
        raise create_missing_library_error(error) from None


def create_missing_extra_error() -> KinelexError:
    return KinelexError('Tracking needs the camera extra. Install it: pip install ".[camera]"')


def create_missing_library_error(cause: Exception) -> KinelexError:
    return KinelexError(
        f"The tracker cannot load a system library ({cause}). "
        "On Debian or Ubuntu: apt-get install libegl1 libgles2 libgl1 libglib2.0-0"
    )


@contextmanager
def suppress_native_stderr() -> Iterator[None]:
    with Path(os.devnull).open("wb") as null_device, redirect_native_stderr(null_device):
        yield


@contextmanager
def redirect_native_stderr(file: IO[bytes]) -> Iterator[None]:
    """Redirect file descriptor 2, which native code writes to directly, for all threads."""
    with _redirect_lock:
        original_descriptor = os.dup(_STDERR_DESCRIPTOR)
        try:
            os.dup2(file.fileno(), _STDERR_DESCRIPTOR)
            yield
        finally:
            os.dup2(original_descriptor, _STDERR_DESCRIPTOR)
            os.close(original_descriptor)
