"""Empty gesture cells, and spellings of one gesture."""

import json

import numpy as np
import pytest

import kinelex as kx
from kinelex.formats import inspect_source, write


def build_table(*patterns, has_take_column=True):
    """Return one take per pattern. A letter is a row's gesture, and a dot is an empty cell."""
    lines = ["take,gesture,time,x,y"]
    for take, pattern in enumerate(patterns):
        lines += [
            f"{take},{label.strip('.')},{index / 30},{index},1"
            for index, label in enumerate(pattern)
        ]
    return "\n".join(line if has_take_column else line.partition(",")[2] for line in lines)


def summarize_labels(takes):
    return [take.label or [tuple(event) for event in take.events] for take in takes]


@pytest.mark.parametrize("has_take_column", [True, False])
@pytest.mark.parametrize(
    "pattern",
    [
        "aaaaa.aaaa",
        "a.aaaaaaaa",
        "aaaaa-aaaa",
        "aaaaaaa...aaaaaaaa",
        "aaaa.a.aaaaaaaaa",
        "a" * 30 + "." * 5 + "a" * 25,
        ".aaaaaaaaa",
        "aaaaaaaaa.",
    ],
)
def test_read_fills_label_gap_in_take(read_csv, pattern, has_take_column):
    takes = read_csv(build_table("b" * 10, pattern, "b" * 10, has_take_column=has_take_column))
    expected = [("a", len(pattern)), ("b", 10), ("b", 10)]
    assert sorted((take.label, len(take.frames)) for take in takes) == expected


@pytest.mark.parametrize(
    ("pattern", "expected_events"),
    [
        (".....aaaa.aaaaa.....", [("a", 5, 15)]),
        (".....aaaa.aaaaa.....aaaaaaaaaa", [("a", 5, 15), ("a", 20, 30)]),
        (".....aaaaa.aaaaa.....aaaaa", [("a", 5, 10), ("a", 11, 16), ("a", 21, 26)]),
        ("aaaaa.aaaaa.aaaaa", [("a", 0, 5), ("a", 6, 11), ("a", 12, 17)]),
        ("..aaaaa..aaaaa..", [("a", 2, 7), ("a", 9, 14)]),
        ("aaaaa.....aaaaa", [("a", 0, 5), ("a", 10, 15)]),
        ("a" * 40 + "." * 20 + "a" * 40, [("a", 0, 40), ("a", 60, 100)]),
        ("aaaaa.bbbbb", [("a", 0, 5), ("b", 6, 11)]),
    ],
)
def test_read_separates_repetitions_and_fills_gaps_in_stream(read_csv, pattern, expected_events):
    assert summarize_labels(read_csv(build_table(pattern))) == [expected_events]


def test_read_fills_long_gap_if_intact_takes_match_length(read_csv):
    assert summarize_labels(read_csv(build_table("a" * 60, "a" * 30 + "." * 10 + "a" * 20))) == [
        "a",
        "a",
    ]


def test_read_keeps_morse_labels_distinct(read_csv):
    assert summarize_labels(read_csv("take,gesture,x,y\n1,o-.,1,2\n2,o-..,1,2\n")) == [
        "o-.",
        "o-..",
    ]


def test_read_assigns_empty_take_cell_at_reset_to_next_take(read_csv):
    takes = read_csv(build_table("aaaaa", "bbbbb").replace("1,b,0.0,", ",b,0.0,"))
    assert [len(take.frames) for take in takes] == [5, 5]


def test_write_keeps_events_one_frame_apart(tmp_path):
    stream = kx.Take(np.ones((40, 2)), ["cursor"], events=[("a", 10, 20), ("a", 21, 30)])
    write([stream], tmp_path / "a.csv")
    assert kx.read(tmp_path / "a.csv")[0].events == stream.events


@pytest.mark.parametrize(
    ("labels", "expected_labels"),
    [
        (["Wave", "wave"], ["wave", "wave"]),
        (["Wave", "Wave", "WAVE."], ["Wave", "Wave", "Wave"]),
        (["Swipe  Left", "swipe left"], ["swipe left", "swipe left"]),
        (["ДА", "да"], ["да", "да"]),
        (["x²", "x2", "Maße", "Masse"], ["x²", "x2", "Maße", "Masse"]),
        (["A", "a", "draw A", "draw a"], ["A", "a", "draw A", "draw a"]),
    ],
)
def test_read_unifies_gesture_spellings(read_csv, labels, expected_labels):
    text = build_table(*([label] * 4 for label in labels)).replace("WAVE,", "WAVE.,")
    assert summarize_labels(read_csv(text)) == expected_labels
    assert summarize_labels(read_csv(text, case_sensitive=True)) == labels


def test_spelling_change_does_not_split_take(read_csv):
    [take] = read_csv(build_table(["Wave"] * 4 + ["wave"] * 4))
    assert (take.label, len(take.frames)) == ("wave", 8)


def test_import_uses_project_spelling_and_accepts_correction(write_file, tmp_path, command):
    project = tmp_path / "a.kinelex"
    for name, label, frame_count, expected_label in [
        ("1.csv", "WAVE", 8, "WAVE"),
        ("1.csv", "wave", 8, "wave"),
        ("2.csv", "Wave", 9, "wave"),
        ("2.csv", "Wave", 9, "wave"),
    ]:
        assert (
            command("import", project, write_file(name, build_table([label] * frame_count))).status
            == 0
        )
        assert {take.label for take in kx.read(project)} == {expected_label}
    assert len(kx.read(project)) == 2


def test_read_unifies_spellings_across_files(write_file, tmp_path, command):
    paths = [write_file(name, "x,y\n1,2\n3,4\n") for name in ("Wave.csv", "wave.tsv")]
    summary = inspect_source(tmp_path)
    assert summary["gestures"] == {"wave": {"": 2}}
    expected_note = "The gesture 'Wave' was read as 'wave' (override with case_sensitive=True)."
    assert expected_note in summary["notes"]
    result = command(
        "train", *paths, write_file("up.csv", "x,y\n1,2\n1,9\n"), "-o", tmp_path / "m", "--json"
    )
    assert list(json.loads(result.out)["still"]) == ["up", "wave"]
