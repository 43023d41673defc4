"""Tables in the layouts of real users' files."""

import pytest

import kinelex as kx
from kinelex.formats import load_source


@pytest.mark.parametrize(
    ("name", "expected_labels", "expected_shape"),
    [
        ("meta_channels", {"wave"}, (4, 3, 1)),
        ("two_sensors", {"wave"}, (4, 6, 1)),
        ("label_hole", {"wave"}, (10, 1, 2)),
        ("case", {"wave", "push"}, (4, 1, 2)),
    ],
)
def test_load_source_parses_real_table(shared, name, expected_labels, expected_shape):
    takes = load_source(shared / f"cases/tables/{name}.csv").takes
    assert {take.label for take in takes} == expected_labels
    assert {take.frames.shape for take in takes} == {expected_shape}


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("two_bodies", "body_id"),
        ("khz", "time_unit="),
        ("truncated", "line 5 is incomplete"),
        *((f"enc_{encoding}", "line 2 .*with encoding") for encoding in ("gbk", "cp949", "cp1250")),
    ],
)
def test_read_rejects_real_table(shared, name, expected_message):
    with pytest.raises(kx.KinelexError, match=expected_message):
        kx.read(shared / f"cases/tables/{name}.csv")
