"""Truncated files, and lines that are short on purpose."""

import pytest

import kinelex as kx

LINES = ["take,gesture,time,a_x,a_y,b_x,b_y"] + [
    f"1,wave,{index / 30:.3f},{index}.10,2.20,3.30,4.50" for index in range(30)
]
TEXT = "\n".join(LINES)


@pytest.mark.parametrize("padding", ["", "\0" * 40])
@pytest.mark.parametrize("length", [1, 4, 9, 15, 18, 19, 23, 26, 29, 30, 32])
def test_read_rejects_truncated_last_line(read_csv, length, padding):
    with pytest.raises(kx.KinelexError, match="line 31 is incomplete"):
        read_csv("\n".join([*LINES[:-1], LINES[-1][:length]]) + padding)


@pytest.mark.parametrize("ending", [",3.3", ",4.50"])
def test_read_rejects_line_ending_within_point(read_csv, ending):
    lines = [*LINES[:9], LINES[9].replace(",3.30,4.50", ending), *LINES[10:]]
    with pytest.raises(kx.KinelexError, match="line 10 is incomplete"):
        read_csv("\n".join(lines) + "\n")


def test_read_rejects_truncated_last_label(read_csv):
    with pytest.raises(kx.KinelexError, match="line 4 is incomplete"):
        read_csv("time,x,y,gesture\n0,1,2,push\n0.1,1,2,push\n0.2,1,2,pu")


def test_read_rejects_sensor_line_with_missing_cell(read_csv):
    with pytest.raises(kx.KinelexError, match="line 3 is incomplete"):
        read_csv("t,ax,ay,az\n0,1,2,3\n0.1,1,23\n0.2,1,2,3\n")


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT + "\nEnd of recording",
        TEXT.replace(",9.10,2.20,3.30,4.50", ",9.10,2.20") + "\n",
        TEXT.replace(",3.30,4.50", ",,"),
        TEXT.removesuffix("3.30,4.50") + ",",
        TEXT.replace("\n", ",\n"),
        TEXT.replace("4.50", "4.25").removesuffix(".25"),
    ],
)
def test_read_accepts_complete_file(read_csv, text):
    assert len(read_csv(text)[0].frames) == 30
