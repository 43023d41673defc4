"""A named source must be readable, and a command never writes into its own source."""

import json

import numpy as np
import pytest

import kinelex as kx
from kinelex.formats import write


@pytest.fixture
def directory(motions, tmp_path, monkeypatch):
    """The working directory, with six takes in `rec/GESTURE/N.csv`."""
    monkeypatch.chdir(tmp_path)
    for index, take in enumerate(motions[:6]):
        path = tmp_path / "rec" / "ab"[index // 3] / f"{index}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        write([take], path)
    return tmp_path


def read_all_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("model.kxm", "model.kxm: It is a model"),
        ("notes.docx", "notes.docx: It is in no format"),
        ("empty.csv", "empty.csv: It is empty"),
        ("nothing", "nothing holds no recordings"),
    ],
)
@pytest.mark.parametrize("prefix", [[], ["--background"]])
def test_train_rejects_unreadable_named_source(command, directory, name, expected_message, prefix):
    for file_name in ("model.kxm", "notes.docx", "empty.csv"):
        (directory / file_name).touch()
    (directory / "nothing").mkdir()
    result = command("train", "rec", *prefix, name, "-o", "out.kxm")
    assert (result.status, (directory / "out.kxm").exists()) == (2, False)
    assert expected_message in result.err
    with pytest.raises(kx.KinelexError, match=expected_message):
        kx.read([name, "rec"])


@pytest.mark.parametrize("sources", [["notes"], ["notes/a.docx"], ["rec", "notes/a.docx"]])
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_inspect_fails_if_source_has_no_takes(command, directory, sources, flags):
    (directory / "notes").mkdir()
    (directory / "notes/a.docx").touch()
    result = command("inspect", *sources, *flags)
    assert result.status == 2
    assert "a.docx" in result.out
    assert "a.docx: It is in no format" in result.err


@pytest.mark.parametrize(
    "arguments",
    [
        "analyze rec --csv rec/a/1.csv",
        "analyze rec --csv rec/ranking.csv",
        "analyze rec --report rec/a/1.csv",
        "analyze . --csv ranking.csv",
        "analyze rec --csv alias/a/1.csv",
        "analyze rec --csv link.csv",
        "analyze linked --csv rec/a/1.csv",
        "analyze linked --csv rec/b/new.csv",
        "analyze rec/a --background rec/b --csv rec/b/3.csv",
        "evaluate rec/a --streams rec/b --csv rec/b/3.csv",
        "recognize link.csv rec/b --csv link.csv",
        "select rec -k 2 -o rec/a/1.csv",
        "train rec -o rec/a/1.csv",
        "export rec rec/all.csv",
        "export rec rec/a/all.parquet",
        "export rec rec/pictures",
        "export rec/a rec",
        "analyze catalogue:rec/a/1.csv --csv rec/a/1.csv",
    ],
)
def test_command_rejects_output_inside_source(command, directory, arguments):
    (directory / "alias").symlink_to("rec")
    (directory / "link.csv").symlink_to("rec/a/1.csv")
    (directory / "linked").mkdir()
    (directory / "linked/1.csv").symlink_to("../rec/a/1.csv")
    (directory / "linked/b").symlink_to("../rec/b")
    files = read_all_files(directory)
    result = command(*arguments.split(), "--overwrite")
    assert result.status == 2
    assert "outside the source" in result.err
    assert read_all_files(directory) == files


def test_recognize_matches_given_labels_in_any_case(command, directory, motions):
    assert command("train", "rec", "-o", "model.kxm").status == 0
    write([motions[0].replace(label=motions[0].label.upper())], "new.csv")
    assert "1 of 1 agree" in command("recognize", "model.kxm", "new.csv").out


def test_model_and_report_may_be_written_inside_source_directory(command, directory):
    assert command("train", "rec", "-o", "rec/model.kxm").status == 0
    assert command("analyze", "rec", "--report", "rec/report.html").status == 0
    assert json.loads(command("inspect", "rec", "--json").out)["takes"] == 6


@pytest.mark.parametrize("flags", [[], ["--only", "left wave,left swipe,left push up"]])
def test_evaluate_does_not_count_untaught_gestures_as_misses(command, motions, tmp_path, flags):
    trained_labels = ("left wave", "left swipe", "left push up")
    write([take for take in motions[:108] if take.label in trained_labels], tmp_path / "takes.csv")
    stream_takes = [
        take for take in motions[108:] if take.label in (*trained_labels[:2], "right raise")
    ]
    segments = [np.pad(take.frames, ((25, 25), (0, 0), (0, 0)), "edge") for take in stream_takes]
    end_indices = np.cumsum([len(piece) for piece in segments])
    events = [
        (take.label.title(), end - 25 - len(take.frames), end - 25)
        for take, end in zip(stream_takes, end_indices, strict=True)
    ]
    stream = kx.Take(np.concatenate(segments), stream_takes[0].skeleton, events=events)
    write([stream], tmp_path / "stream.csv")
    arguments = [tmp_path / "takes.csv", "--method", "auto", "--streams", tmp_path / "stream.csv"]
    spotting = json.loads(command("evaluate", *arguments, *flags, "--json").out)["spotting"]
    assert (spotting["events"], spotting["misses"], spotting["f1"]) == (6, 0, 1)
    assert spotting["untaught"] == ["Right Raise"]
    assert "as background: Right Raise" in command("evaluate", *arguments).out
