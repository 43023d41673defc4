import json
import re
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest

import kinelex as kx
from kinelex.formats import write

HEADER = "take,gesture,a_x,a_y,b_x,b_y\n"
STROKE_ROWS = "".join(
    f"{index // 8},{index % 8},{(index % 8) ** 2 + index // 8}\n" for index in range(24)
)


@pytest.fixture(scope="module")
def table_path(motions, tmp_path_factory):
    write(motions, path := tmp_path_factory.mktemp("table") / "motions.csv")
    return path


def test_demo_marks_motions_and_shapes_as_simulated(command, tmp_path):
    result = command("demo", "--folder", tmp_path)
    assert result.out.count("takes are simulated") == 2
    assert len(list(tmp_path.glob("*.html"))) == 2
    assert command("demo", "--folder", tmp_path).status == 0


def test_analyze_text_json_and_csv_agree(command, table_path, tmp_path):
    output = command("analyze", table_path, "--curves", "--csv", tmp_path / "ranking.csv").out
    for expected_text in (
        "right for a new person",
        "right push up / right raise",
        "What to record next",
    ):
        assert expected_text in output
    result = json.loads(command("analyze", table_path, "--json", "--curves").out)
    assert f"{result['accuracy']:.1%}" in output
    assert len(result["conflicts"]) == 66
    csv_lines = (tmp_path / "ranking.csv").read_text("utf-8-sig").splitlines()
    assert csv_lines[1].startswith(result["ranking"][0]["gesture"])


def test_evaluate_compares_methods(command, table_path):
    arguments = [
        "evaluate",
        table_path,
        "--method",
        "dtw,weighted-dtw",
        "--joints",
        "arms",
        "--beta",
        1,
    ]
    output = command(*arguments).out
    for expected_text in ("simulated 3", "What dtw took each gesture for", "hand_left"):
        assert expected_text in output
    methods = json.loads(command(*arguments, "--json").out)["methods"]
    assert [method["weights"] and method["weights"]["beta"] for method in methods] == [None, 1]
    assert sum(map(sum, methods[0]["confusion"])) == 144


def test_select_respects_keep_and_like(command, table_path):
    constraints = ["--keep", "left wave,right wipe", "--like", "left swipe=1"]
    arguments = ["select", table_path, "-k", 3, *constraints]
    selected_gestures = json.loads(command(*arguments, "--json").out)["chosen"]
    assert selected_gestures == ["left swipe", "left wave", "right wipe"]
    assert "Runners-up" in command(*arguments).out


def test_barometers_table_matches_json(command, table_path):
    arguments = ["barometers", table_path, "--gestures", "left swipe,left wave,right wipe"]
    barometers = json.loads(command(*arguments, "--json").out)["barometers"]
    assert barometers["variation"] is None, "simulated motions have no wrist angles"
    lines = command(*arguments).out.splitlines()
    header_index = lines.index("With 3 of 12 gestures") + 1
    rows = [line.split() for line in lines[header_index : lines.index("", header_index)]]
    assert rows[1:] == [
        [name, "–", "unknown"]
        if value is None
        else [name, f"{value:.2f}", *("█" * round(20 * value)).split()]
        for name, value in barometers.items()
    ]
    assert {"Best to add", "Best to drop"} <= set(lines)


def test_barometers_reports_cost_of_excluded_gesture(command, table_path):
    result = json.loads(command("barometers", table_path, "--without", "right raise", "--json").out)
    [candidate] = [row for row in result["candidates"] if not row["chosen"]]
    assert (candidate["gesture"], candidate["collides_with"]) == ("right raise", "right push up")
    assert candidate["change"] < 0


def test_select_trains_model_on_selection(command, table_path, tmp_path):
    output = command("select", table_path, "-k", 3, "-o", tmp_path / "m.kxm", "--json").out
    assert kx.Recognizer.load(tmp_path / "m.kxm").classes_.tolist() == json.loads(output)["chosen"]


def build_stream(takes, *, is_labeled):
    """Concatenate `takes`, each with 20 static frames before and after it."""
    segments = [np.pad(take.frames, ((20, 20), (0, 0), (0, 0)), mode="edge") for take in takes]
    end_indices = np.cumsum([len(segment) for segment in segments]) - 20
    events = [
        (take.label, end - len(take.frames), end)
        for take, end in zip(takes, end_indices, strict=True)
    ]
    return takes[0].replace(
        np.concatenate(segments), fps=30, label=None, events=events if is_labeled else []
    )


@pytest.fixture
def takes_by_person(motions):
    return [motions[start : start + 36] for start in range(0, 144, 36)]


def test_evaluate_cross_validates_labeled_streams(command, takes_by_person, tmp_path):
    streams = [build_stream(takes[:12], is_labeled=True) for takes in takes_by_person]
    write(streams, tmp_path / "streams.csv")
    result = command("evaluate", tmp_path / "streams.csv", "--method", "auto", "--json")
    spotting = json.loads(result.out)["spotting"]
    assert (spotting["events"], spotting["left_out"]) == (48, "people")
    assert spotting["f1"] > 0.9


def test_select_avoids_gesture_that_background_triggers(command, takes_by_person, tmp_path):
    write([*takes[:12] for takes in takes_by_person], tmp_path / "takes.csv")
    background_takes = takes_by_person[0][:3] + takes_by_person[0][18:21]
    write([build_stream(background_takes, is_labeled=False)], tmp_path / "background.csv")
    arguments = [tmp_path / "takes.csv", "--background", tmp_path / "background.csv", "--json"]
    trigger_rates = json.loads(command("analyze", *arguments).out)["false_triggers"]
    assert next(iter(trigger_rates)) == "left push up"
    assert trigger_rates["left push up"] > 0 == trigger_rates["left wave"]
    assert "left push up" not in json.loads(command("select", "-k", 3, *arguments).out)["chosen"]


def test_ranges_reports_widest_range(command):
    assert "holds for roll" in command("ranges", "catalogue:interface", "--target", 0.9).out


def test_barometers_respects_roll_range(command):
    result = json.loads(
        command("barometers", "catalogue:interface", "--roll", "-10:10", "--json").out
    )
    assert 0.5 < result["barometers"]["variation"] < 0.8


def test_study_reports_top_k_baseline(command):
    assert "paper's top k" in command("study", "catalogue:interface", "--method", "pca").out


def test_recognize_accepts_trained_gestures_and_rejects_others(command, table_path, tmp_path):
    model_path = tmp_path / "model.kxm"
    assert (
        command("train", table_path, "-o", model_path, "--only", "left wave,left swipe").status == 0
    )
    rows = json.loads(command("recognize", model_path, table_path, "--json").out)
    assert {row["label"] for row in rows if row["given"] == "left wave"} == {"left wave"}
    assert {row["label"] for row in rows if row["given"] == "right raise"} == {None}
    assert "24 of 24 agree" in command("recognize", model_path, table_path).out
    original_content = table_path.read_bytes()
    assert command("train", table_path, "-o", table_path).status == 2
    assert table_path.read_bytes() == original_content


def test_inspect_prints_skeleton_and_gestures(command, table_path):
    output = command("inspect", table_path).out
    for expected_text in ("20 joints in 3-D, a body", "+y", "right brush aside"):
        assert expected_text in output


def test_analyze_escapes_markup_and_control_characters_in_labels(command, tmp_path):
    rows = [
        f"{index},{label},0,0,{index % 2 + 1},{index}\n"
        for index, label in enumerate(["[/b] :smile:", "\x1b[2Jx"] * 2)
    ]
    (tmp_path / "odd.csv").write_text(HEADER + "".join(rows))
    output = command("analyze", tmp_path / "odd.csv").out
    assert "[/b] :smile:" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("files", "expected_message"),
    [
        ({}, "holds no recordings"),
        ({"a.csv": HEADER + "1,wave,1,2,3,4\n2,wave,1,2,3,5\n"}, "only the gesture 'wave'"),
        ({"a.csv": HEADER + "1,wave,1,2,3,4\n2,push,1,2,3,5\n"}, "no gesture with two takes"),
        ({"a.csv": HEADER + "1,wave,1,2,3,4\n2,push,1,oops,3,5\n"}, "oops"),
        (
            {
                "a.csv": HEADER + "1,wave,1,2,3,4\n2,wave,1,2,3,5\n",
                "b.csv": "take,gesture,c_x,c_y\n1,push,1,2\n",
            },
            "b.csv, take 1 has 1 joint",
        ),
    ],
)
def test_analyze_reports_invalid_input_in_one_line(command, tmp_path, files, expected_message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = command("analyze", tmp_path)
    assert (result.status, result.out) == (2, "")
    assert len(result.err.splitlines()) == 1
    assert str(tmp_path) in result.err
    assert expected_message in result.err


@pytest.mark.parametrize("arguments", [["--help"], ["analyze", "--help"]])
def test_help_imports_no_numerical_library(arguments):
    program = (
        "import atexit, sys, kinelex.cli\n"
        "libraries = {'numpy', 'pandas', 'numba', 'sklearn'}\n"
        "atexit.register(lambda: print(libraries & set(sys.modules)))\n"
        "kinelex.cli.main()"
    )
    lines = subprocess.check_output(
        [sys.executable, "-c", program, *arguments], text=True
    ).splitlines()
    assert lines[0].startswith("Usage: kinelex")
    assert lines[-1] == "set()"


def test_analyze_labels_unlabeled_file_by_its_name(command, tmp_path):
    (tmp_path / "zig.csv").write_text("take,x,y\n" + STROKE_ROWS)
    (tmp_path / "zag.csv").write_text("take,y,x\n" + STROKE_ROWS)
    result = command("analyze", tmp_path / "zig.csv", tmp_path / "zag.csv", "--json").out
    assert json.loads(result)["gestures"] == ["zag", "zig"]


def test_inspect_suggests_take_column_option(command, tmp_path):
    (tmp_path / "a.csv").write_text("go,x,y\n" + STROKE_ROWS)
    assert "--take-column go" in command("inspect", tmp_path / "a.csv").err
    result = command("inspect", tmp_path / "a.csv", "--take-column", "go", "--signals", "--json")
    summary = json.loads(result.out)
    assert (summary["takes"], summary["skeletons"][0]["kind"]) == (3, "signals")


@pytest.mark.parametrize(
    ("name", "option"), [("train", "-o"), ("analyze", "--csv"), ("analyze", "--report")]
)
def test_output_never_replaces_source(command, table_path, name, option):
    original_content = table_path.read_bytes()
    result = command(name, table_path, option, table_path, "--overwrite")
    assert (result.status, result.out) == (2, "")
    assert f"{table_path} is an input of this command" in result.err
    assert table_path.read_bytes() == original_content


@pytest.mark.parametrize(
    ("name", "options"), [("select", ["-k", 3, "-o"]), ("analyze", ["--report"])]
)
def test_existing_output_is_rejected_before_any_write(command, table_path, tmp_path, name, options):
    existing_path = tmp_path / "existing"
    existing_path.write_text("notes")
    result = command(name, table_path, *options, existing_path, "--csv", tmp_path / "ranking.csv")
    assert result.status == 2
    assert str(existing_path) in result.err
    assert re.search("exists.*--overwrite", result.err)
    assert list(tmp_path.iterdir()) == [existing_path]
    assert existing_path.read_text() == "notes"


def test_output_never_replaces_other_output(command, table_path, tmp_path):
    path = tmp_path / "output"
    result = command("analyze", table_path, "--csv", path, "--report", path, "--overwrite")
    assert result.status == 2
    assert f"{path} is given for two outputs" in result.err
    assert not path.exists()


def test_output_never_replaces_source_given_with_tilde(command, table_path, monkeypatch):
    monkeypatch.setenv("HOME", str(table_path.parent))
    original_content = table_path.read_bytes()
    result = command("analyze", f"~/{table_path.name}", "--csv", table_path, "--overwrite")
    assert result.status == 2
    assert f"{table_path} is an input of this command" in result.err
    assert table_path.read_bytes() == original_content


def test_evaluate_writes_csv_despite_closed_stdout(table_path, tmp_path):
    program = [sys.executable, "-u", "-m", "kinelex", "evaluate", table_path, "--method", "auto"]
    with subprocess.Popen(
        [*program, "--csv", tmp_path / "a.csv"], stdout=subprocess.PIPE
    ) as process:
        process.stdout.close()
    assert "left wave" in (tmp_path / "a.csv").read_text()


def test_table_aligns_columns_with_wide_characters(command, tmp_path):
    rows = [f"{index},{label},0,0,1,{index}\n" for index, label in enumerate(["指文字", "wave"])]
    (tmp_path / "a.csv").write_text(HEADER + "".join(rows))
    lines = command("inspect", tmp_path / "a.csv").out.splitlines()
    expected_lines = {"gesture  takes  people", "指文字       1       0", "wave         1       0"}
    assert expected_lines <= set(lines)


def test_version_prints_package_version(command):
    assert command("--version") == (0, f"kinelex {version('kinelex')}\n", "")


def test_table_wraps_last_column_on_terminal(command, table_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    lines = command("inspect", table_path).out.splitlines()
    line_index = next(index for index, line in enumerate(lines) if line.startswith("joints"))
    assert len(lines[line_index]) <= 60
    assert lines[line_index + 1].startswith(" " * len("frames a second  "))
