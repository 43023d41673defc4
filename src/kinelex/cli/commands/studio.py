"""`kinelex studio`."""

import contextlib
import signal
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kinelex.cli.output import print_error
lazy from kinelex.studio import serve_studio
lazy from kinelex.studio.browser_launcher import open_in_browser


def run_studio(
    path: Annotated[
        Path | None, Argument(metavar="[PROJECT]", help="Such as mine.kinelex; created if new.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 selects any free port.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Choose, record and try gestures in a local web page."""
    _interrupt_on_termination()
    with contextlib.suppress(KeyboardInterrupt), serve_studio(path, port=port) as url:
        print(url, flush=True)
        print_error(
            "The studio is at this address. Every change is saved at once; Ctrl+C stops it."
        )
        with open_in_browser(url) if browser else contextlib.nullcontext():
            while True:  # on Windows Event.wait() without a timeout ignores Ctrl+C
                time.sleep(1)


def _interrupt_on_termination() -> None:
    """Clean up after SIGTERM and SIGHUP as after Ctrl+C, unless they are ignored, as by nohup."""
    for signal_number in signal.Signals:
        is_termination = signal_number.name in ("SIGTERM", "SIGHUP")
        if is_termination and signal.getsignal(signal_number) == signal.SIG_DFL:
            signal.signal(signal_number, signal.default_int_handler)
