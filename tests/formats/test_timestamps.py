"""Inference of time units, and implausible timestamps."""

import numpy as np
import pandas as pd
import pytest

import kinelex as kx
from kinelex.formats import write

UNIX_SECONDS = 1_700_000_000
SIGNAL_COLUMNS = ["emg1", "emg2"]
SKELETON_COLUMNS = ["a_x", "a_y", "b_x", "b_y"]


def build_table(times, columns=SIGNAL_COLUMNS, **details):
    values = dict.fromkeys(columns, np.sin(np.arange(len(times)) / 50) + 2)
    details = {"take": 7, "gesture": "fist"} | details
    return pd.DataFrame({**details, "time": times, **values}).dropna(axis=1).to_csv(index=False)


@pytest.mark.parametrize("columns", [SIGNAL_COLUMNS, ["x", "y"]])
@pytest.mark.parametrize(
    ("times", "unit", "expected_rate"),
    [
        (np.arange(1000), "ms", 1000),
        (np.arange(1000) / 2, "ms", 2000),
        (np.arange(1000) // 2, "ms", 2000),
        (np.arange(1000) * 500, "us", 2000),
        (np.arange(1000) * 100, "us", 10_000),
    ],
)
def test_read_requires_time_unit_for_kilohertz_rate(read_csv, columns, times, unit, expected_rate):
    with pytest.raises(kx.KinelexError, match=f"'time' may count .*time_unit='{unit}'"):
        read_csv(build_table(times, columns))
    [take] = read_csv(build_table(times, columns), time_unit=unit)
    assert take.fps == pytest.approx(expected_rate, rel=0.01)


@pytest.mark.parametrize(
    ("ticks_per_second", "rate"), [(10**3, 1000), (10**6, 2000), (10**9, 2000)]
)
def test_read_infers_unit_of_unix_time(read_csv, ticks_per_second, rate):
    times = UNIX_SECONDS * ticks_per_second + np.arange(1000) * ticks_per_second // rate
    assert read_csv(build_table(times))[0].fps == pytest.approx(rate, rel=0.01)


def test_read_accepts_unambiguous_frame_numbers(read_csv):
    assert read_csv(build_table(np.arange(1000)), fps=200)[0].fps == 200
    assert read_csv(build_table(np.arange(300), SKELETON_COLUMNS))[0].fps == 30
    assert read_csv(build_table(np.arange(9000), SKELETON_COLUMNS, gesture=None))[0].fps == 30
    assert read_csv(build_table(np.arange(60)))[0].fps == 30


def test_read_requires_time_unit_for_1000_frame_skeleton_gesture(read_csv):
    with pytest.raises(kx.KinelexError, match="time_unit='ms'"):
        read_csv(build_table(np.arange(1000), SKELETON_COLUMNS))


@pytest.mark.parametrize(
    "times",
    [
        (65_000 + 20 * np.arange(50)) % 2**16,
        pd.date_range("23:59:59.5", periods=50, freq="20ms").strftime("%H:%M:%S.%f"),
    ],
)
def test_read_unwraps_timestamps(read_csv, times):
    [take] = read_csv(build_table(times))
    assert take.duration == pytest.approx(0.98)


def test_write_declares_time_unit_of_slow_sensor(tmp_path):
    write([kx.Take.from_signals(np.arange(400), fps=2)], tmp_path / "a.csv")
    assert kx.read(tmp_path / "a.csv")[0].fps == 2


@pytest.mark.parametrize("take", [7, None])
@pytest.mark.parametrize("jump", [86_400, UNIX_SECONDS])
@pytest.mark.parametrize(("row", "line"), [(0, "[23]"), (12, "14"), (29, "31")])
def test_read_rejects_time_jump_with_take_and_line(read_csv, take, jump, row, line):
    times = np.arange(30) / 30
    times[row] += jump
    with pytest.raises(kx.KinelexError, match=rf"In take {take or 'fist'}, .* at line {line}\b"):
        read_csv(build_table(times, take=take))


def test_read_accepts_pause_only_between_events(read_csv):
    times = np.arange(30) / 30 + np.repeat([0, 600], 15)
    [stream] = read_csv(build_table(times, gesture=np.repeat(["", "fist", "", ""], [5, 5, 10, 10])))
    assert stream.events == (("fist", 5, 10),)
    with pytest.raises(kx.KinelexError, match="jumps by 600 s at line 17"):
        read_csv(build_table(times, gesture=np.repeat(["", "fist", ""], 10)))


@pytest.mark.parametrize("is_background", [False, True])
def test_fit_rejects_time_jump_with_take_and_frame(motions, is_background):
    times = motions[0].times + UNIX_SECONDS * (np.arange(len(motions[0].times)) >= 5)
    invalid_takes = [motions[0].replace(times=times, name="broken")]
    takes = motions[:9] if is_background else motions[:9] + invalid_takes
    background = invalid_takes if is_background else []
    with pytest.raises(kx.KinelexError, match=r"take broken, the time jumps .* at frame 5"):
        kx.Recognizer().fit(takes, background=background)
