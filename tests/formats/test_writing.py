import csv
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import kinelex as kx
from kinelex.formats import write, write_results

EDGE_CASE_TEXTS = [
    "=1+1",
    "'=1",
    "-1",
    "@a",
    "../x",
    "01",
    "NA",
    "あ",
    "a,b",
    'a"\nb',
    "a;b",
    "a\tb",
    "1.0",
]
TEXT = st.sampled_from(EDGE_CASE_TEXTS) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=6
).filter(str.strip)
JOINT = (
    st.sampled_from(["wrist", "x", "y", "time", "acc", "face_1", "label", "roll", "L_HAND"]) | TEXT
)
NUMBER = st.floats(-1e6, 1e6, width=32)
DETAILS = st.fixed_dictionaries(
    {name: st.none() | TEXT for name in ("label", "person", "name", "origin")}
    | {
        "origin": st.sampled_from([None, "simulated"]),
        "hand": st.sampled_from([None, "left", "right"]),
        "angles": st.none() | st.tuples(st.floats(-180, 180), st.just(np.nan), st.floats(-9, 9)),
    }
)


@st.composite
def generate_takes(draw):
    joints = draw(st.lists(JOINT.map(str.strip), min_size=1, max_size=3, unique=True))
    axis_count = draw(st.integers(1, 3))
    takes = []
    for frame_count in draw(st.lists(st.integers(1, 6), min_size=1, max_size=4)):
        frames = draw(
            arrays("f4", (frame_count, len(joints), axis_count), elements=NUMBER | st.just(np.nan))
        )
        frames[np.isnan(frames).any(2)] = np.nan
        frames[0, 0] = 1
        steps = draw(arrays(float, frame_count, elements=st.floats(1e-3, 50)))
        spans = draw(st.lists(st.tuples(TEXT, st.integers(0, frame_count - 1)), max_size=2))
        details = draw(DETAILS) | draw(st.sampled_from([{"times": steps.cumsum()}, {"fps": 29.97}]))
        details["events"] = [(label, start, min(start + 2, frame_count)) for label, start in spans]
        create_take = kx.Take.from_signals if axis_count == 1 else kx.Take
        takes.append(create_take(frames[..., 0] if axis_count == 1 else frames, joints, **details))
    return takes


def assert_takes_equal(actual, expected):
    np.testing.assert_equal(
        *([vars(take) | {"source": None} for take in takes] for takes in (actual, expected))
    )


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
@given(takes=generate_takes())
@example(takes=[kx.Take.from_signals([[1.0]], ["time"], name="1.0")])
def test_tables_round_trip(name, takes):
    with tempfile.TemporaryDirectory() as directory:
        write(takes, Path(directory, name))
        assert_takes_equal(kx.read(Path(directory, name)), takes)


@given(st.lists(DETAILS, min_size=1, max_size=3))
def test_pictures_round_trip_within_output_directory(details):
    gray = np.random.default_rng(0).integers(0, 256, (40, 30), np.uint8)
    takes = [
        kx.Take.from_picture(gray + offset, gray > 60, **take_details)
        for offset, take_details in enumerate(details)
    ]
    with tempfile.TemporaryDirectory() as directory:
        write(takes, Path(directory, "out"))
        assert [path.name for path in Path(directory).iterdir()] == ["out"]
        assert_takes_equal(kx.read(Path(directory, "out")), takes)


def read_cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_write_produces_native_table(tmp_path):
    write([kx.Take([[-1.5, 2]], ["cursor"], label="=1+1", name="7")], tmp_path / "a.csv")
    assert read_cells(tmp_path / "a.csv") == [
        ["take", "gesture", "person", "time", "cursor_x", "cursor_y"],
        ["7", "'=1+1", "", "0.0", "-1.5", "2.0"],
    ]


def test_write_results_escapes_formulas(tmp_path):
    results = pd.DataFrame({"=a": [-1.5], "b": ["@c"]}, pd.Index(["+d"], name="gesture"))
    write_results(results, tmp_path / "a.csv")
    assert read_cells(tmp_path / "a.csv") == [["gesture", "'=a", "b"], ["'+d", "-1.5", "'@c"]]


def test_write_keeps_existing_file_on_error(write_file, tmp_path):
    take = kx.Take([[1, 2]], ["cursor"])
    existing_path = write_file("a.csv", "existing")
    with pytest.raises(kx.KinelexError, match="overwrite=True"):
        write([take], existing_path)
    with pytest.raises(kx.KinelexError, match="lacks"):
        write([take, kx.Take([[1, 2]], ["pen"])], existing_path, overwrite=True)
    assert (list(tmp_path.iterdir()), existing_path.read_text()) == ([existing_path], "existing")
    write([take], existing_path, overwrite=True)
    assert len(kx.read(existing_path)) == 1


def test_write_replaces_only_previous_picture_export(write_file, tmp_path):
    picture = kx.Take.from_picture(np.eye(20), np.ones((20, 20)), label="a")
    write([picture] * 2, tmp_path / "out")
    with pytest.raises(kx.KinelexError, match="overwrite=True"):
        write([picture], tmp_path / "out")
    write([picture], tmp_path / "out", overwrite=True)
    assert len(kx.read(tmp_path / "out")) == 1
    existing_path = write_file("out/a/existing.png", "existing")
    with pytest.raises(kx.KinelexError, match="not an export"):
        write([picture], tmp_path / "out", overwrite=True)
    assert existing_path.exists()
