"""Rejects an implausible timestamp. Resampling across it would exhaust memory."""

from collections.abc import Callable

import numpy as np

from kinelex.data.take import Take
from kinelex.errors import KinelexError

MAX_GESTURE_STEP_SECONDS = 60.0
MAX_STREAM_STEP_SECONDS = 3600.0  # a logger may be paused between gestures


def check_time_steps(take: Take, locate_frame: Callable[[int], str] | None = None) -> None:
    """Refuse `take` if two consecutive frames are too far apart in time.

    `locate_frame` names the row of a frame index, where the take comes from a table.
    """
    if take.duration <= MAX_GESTURE_STEP_SECONDS:
        return
    steps = np.diff(take.times)
    max_steps = np.full(len(steps), MAX_STREAM_STEP_SECONDS)
    for _, start, end in take.events or ([(take.label, 0, len(take.times))] if take.label else ()):
        max_steps[start : end - 1] = MAX_GESTURE_STEP_SECONDS
    if (jumps := np.flatnonzero(steps > max_steps)).size:
        index = int(jumps[0])
        subject = f"take {take.name}" if locate_frame and take.name else take.location
        location = locate_frame(index + 1) if locate_frame else f"frame {index + 1}"
        raise KinelexError(
            f"In {subject}, the time jumps by {steps[index]:,.0f} s at {location}, past the limit "
            f"of {max_steps[index]:,.0f} s. Correct the time or its unit, or start a new take."
        )
