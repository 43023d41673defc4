"""Infers the unit of a time column, and converts timestamps or frame numbers to seconds."""

import numpy as np

from kinelex.arrays import Array
from kinelex.data.details import DEFAULT_FPS, Details
from kinelex.formats.options import TICKS_PER_SECOND

MIN_PLAUSIBLE_RATE_HZ = 8.0
MAX_PLAUSIBLE_RATE_HZ = 20_000.0
MAX_SENSOR_RATE_HZ = 10_000.0
MAX_GESTURE_SECONDS = 30.0
MAX_SHORT_TAKE_ROW_COUNT = 150  # at 1 kHz, too brief for a gesture

_STEP_LIMITS_BY_UNIT = frozendict({"s": 1.0, "ms": 1e3, "us": 1.5e5, "100ns": 1e6, "ns": np.inf})
_MIN_UNIX_SECONDS = 1e9  # 2001
_MAX_UNIX_SECONDS = 4e9  # 2096
_SAMPLE_ROW_COUNT = 100_000


def infer_time_unit(timestamps: Array) -> str:
    """Return the unit that gives `timestamps` a plausible frame rate."""
    steps = np.abs(np.diff(timestamps[:_SAMPLE_ROW_COUNT]))
    median_step = compute_median_step(steps)
    if unit := _find_unix_unit(timestamps[0], median_step):
        return unit
    if median_step == 1:
        # Whole seconds repeat from frame to frame, and frame numbers do not.
        return "s" if np.median(steps) == 0 else "frames"
    return next((unit for unit, limit in _STEP_LIMITS_BY_UNIT.items() if median_step < limit), "ns")


def find_faster_unit(timestamps: Array, unit: str, row_count: int, is_gesture: bool) -> str | None:
    """Return a unit that fits a kilohertz sensor, if `unit` means frames or a very low rate.

    `row_count` is that of the longest take, and `is_gesture` is whether that take has a label.
    """
    steps = np.abs(np.diff(timestamps[:_SAMPLE_ROW_COUNT]))
    median_step = compute_median_step(steps)
    if not median_step or _find_unix_unit(timestamps[0], median_step):
        return None
    if unit == "frames":
        return "ms"
    rows_per_step = len(steps) / np.count_nonzero(steps)
    rate_hz = TICKS_PER_SECOND[unit] * rows_per_step / median_step
    is_too_long = (
        is_gesture
        and rate_hz < 1.05e-3 * MAX_SENSOR_RATE_HZ
        and row_count / rate_hz > MAX_GESTURE_SECONDS
    )
    if is_too_long or (rate_hz < MIN_PLAUSIBLE_RATE_HZ and row_count > MAX_SHORT_TAKE_ROW_COUNT):
        return {"s": "ms", "ms": "us", "us": "ns"}.get(unit)
    return None


def _find_unix_unit(timestamp: float, step: float) -> str | None:
    """Return the unit in which `timestamp` is a current Unix time and `step` a frame interval."""
    for unit in ("s", "ms", "us", "ns"):
        ticks = TICKS_PER_SECOND[unit]
        is_frame_interval = ticks / MAX_PLAUSIBLE_RATE_HZ <= step <= ticks
        if is_frame_interval and _MIN_UNIX_SECONDS < timestamp / ticks < _MAX_UNIX_SECONDS:
            return unit
    return None


def unwrap_timestamps(timestamps: Array, *, is_time_of_day: bool) -> None:
    """Undo wraparound in place: at midnight or the hour, or of a 16-bit or 32-bit counter."""
    steps = np.diff(timestamps)
    if not (steps < 0).any():
        return
    max_step = 10 * compute_median_step(steps[:_SAMPLE_ROW_COUNT])
    for period in (86_400, 3600) if is_time_of_day else (2**16, 2**32):
        is_wrap = (steps < -period / 2) & (steps > -period) & (steps <= max_step - period)
        if is_wrap.any():
            timestamps[1:] += period * is_wrap.cumsum()


def compute_median_step(steps: Array) -> float:
    """Return the median of the positive `steps`, or 0 if there are none."""
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def build_timing_details(
    timestamps: Array | None, unit: str, option_fps: float | None, column_fps: float
) -> Details:
    """Return one take's `times` and `fps`. The unit "dates" means seconds with any origin."""
    declared_fps = column_fps if column_fps > 0 else None
    fps = option_fps or declared_fps
    if timestamps is None or (len(timestamps) > 1 and timestamps[0] == timestamps[-1]):
        return {"fps": fps}
    if unit == "s":
        return {"times": timestamps, "fps": declared_fps}
    if unit != "frames":
        times = (timestamps - timestamps[0]) / TICKS_PER_SECOND.get(unit, 1)
        return {"times": times, "fps": declared_fps}
    if (np.diff(timestamps) == 1).all():
        return {"fps": fps}
    return {"times": (timestamps - timestamps[0]) / (fps or DEFAULT_FPS), "fps": fps}
