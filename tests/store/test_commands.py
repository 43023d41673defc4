import json

import numpy as np
import pytest

import kinelex as kx
from kinelex.cli import main
from kinelex.formats import write
from kinelex.store import Project
from tests.store.samples import build_take, build_varied_takes, extract_attributes


@pytest.fixture
def run_command(capsys):
    def run_command(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return exit.value.code, "".join(capsys.readouterr())

    return run_command


@pytest.fixture
def table(tmp_path):
    write(build_varied_takes(), tmp_path / "takes.csv")
    return tmp_path / "takes.csv"


def test_export_round_trips_table_and_reimport_adds_nothing(run_command, path, table, tmp_path):
    assert run_command("import", path, table) == (
        0,
        f"Added 4 takes to {path}, which now holds 4.\n",
    )
    output = json.loads(run_command("import", path, table, "--json")[1])
    assert (output["added"], output["known"], output["takes"]) == (0, 4, 4)
    assert run_command("export", path, tmp_path / "out.csv")[0] == 0
    assert (tmp_path / "out.csv").read_bytes() == table.read_bytes()


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_export_includes_edits_and_reimport_adds_nothing(run_command, project, path, name):
    project.edit(3, expect=1, trim=(2, 6), person="cy")
    project.edit(4, expect=2, enabled=False)
    output_path = path.with_name(name)
    assert run_command("export", path, output_path) == (0, f"Wrote 3 takes to {output_path}.\n")
    assert extract_attributes(kx.read(output_path), ["source"]) == extract_attributes(
        project.takes().values(), ["source"]
    )
    assert run_command("import", path, output_path)[1].startswith("Added 0 takes")


def test_export_round_trips_pictures(run_command, empty_project, path, tmp_path):
    grayscale_images = np.random.default_rng(0).random((2, 30, 30))
    takes = [
        kx.Take.from_picture(image, image > 0.1, label="a/b", name=index)
        for index, image in enumerate(grayscale_images)
    ]
    empty_project.add(takes)
    assert run_command("export", path, tmp_path / "pictures")[0] == 0
    assert run_command("import", tmp_path / "copy.kinelex", tmp_path / "pictures")[0] == 0
    copied = kx.read(tmp_path / "copy.kinelex")
    assert extract_attributes(copied, ["source"]) == extract_attributes(takes, ["source"])


def test_import_removes_label_from_background(run_command, path, table, tmp_path):
    write([build_take(9, label="chatting")], tmp_path / "background.csv")
    assert run_command("import", path, table, "--background", tmp_path / "background.csv")[0] == 0
    assert [take.label for take in kx.read(path)[4:]] == [None]


@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize("text", ["gesture,x,y\na,1,2\na,2,3\n", "gesture,x,y\na,1,2\na,2,oops\n"])
def test_failed_import_changes_no_file(run_command, path, table, tmp_path, is_new, text):
    (tmp_path / "other.csv").write_text(text)
    if not is_new:
        Project.open(path, create=True).close()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    code, output = run_command("import", path, table, tmp_path / "other.csv")
    assert (code, "other.csv" in output) == (2, True)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_commands_reject_swapped_arguments_and_existing_output(run_command, project, path, table):
    before = table.read_bytes(), path.read_bytes()
    assert "not a kinelex project" in run_command("import", table, path)[1]
    assert "--overwrite" in run_command("export", path, table)[1]
    assert run_command("export", table, path, "--overwrite")[0] == 2
    assert (table.read_bytes(), path.read_bytes()) == before
    assert run_command("export", path, table, "--overwrite")[0] == 0


def test_import_deduplicates_sources_by_resolved_path(run_command, path, table, tmp_path):
    assert run_command("import", path, table, f"{tmp_path}/./{table.name}")[1].startswith(
        "Added 4 takes"
    )
    assert "Added 0 takes" in run_command("import", path, tmp_path)[1]


def test_export_rejects_empty_project(run_command, empty_project, path):
    code, output = run_command("export", path, path.with_name("out.csv"))
    assert (code, "Import, record or enable some" in output) == (2, True)


def test_import_reports_updated_takes(run_command, path, table):
    run_command("import", path, table)
    original_text = table.read_text()
    table.write_text(original_text.replace("wave", "swipe"))
    assert run_command("import", path, table) == (
        0,
        f"Added 0 takes to {path}, which now holds 4. Updated 2 takes. It had 2 already.\n",
    )
    assert kx.read(path)[0].label == "swipe"
    table.write_text(original_text)
    output = json.loads(run_command("import", path, table, "--json")[1])
    assert (output["added"], output["updated"], output["known"]) == (0, 2, 2)


def test_import_switches_file_between_gesture_and_background(run_command, path, table, tmp_path):
    source = tmp_path / "chat.csv"
    write([build_take(9, label="chatting")], source)
    run_command("import", path, table, source)
    assert "Updated 1 take." in run_command("import", path, table, "--background", source)[1]
    assert [take.label for take in kx.read(path)[4:]] == [None]
    assert "Updated 1 take." in run_command("import", path, source)[1]
    assert [take.label for take in kx.read(path)[4:]] == ["chatting"]


def test_label_from_file_name_does_not_replace_stored_label(run_command, path, tmp_path):
    source = tmp_path / "data" / "wave" / "first.csv"
    source.parent.mkdir(parents=True)
    write([build_take(9, label=None)], source)
    run_command("import", path, tmp_path / "data")
    run_command("import", path, source)
    run_command("import", path, source.rename(tmp_path / "copy.csv"))
    assert [take.label for take in kx.read(path)] == ["wave"]


def test_import_reports_discarded_undone_takes(run_command, project, path, table):
    project.undo(None)
    assert "4 undone takes can no longer be redone." in run_command("import", path, table)[1]


def test_clear_history_erases_deleted_takes(run_command, project, path):
    project.delete([1], None)
    assert b"a.csv" in path.read_bytes()
    assert run_command("clear-history", path) == (
        0,
        f"Cleared the history of {path}, and erased 1 take.\n",
    )
    assert b"a.csv" not in path.read_bytes()
    assert (project.last_change, list(project.takes())) == (None, [2, 3, 4])


def test_clear_history_rejects_missing_project(run_command, path):
    exit_code, output = run_command("clear-history", path)
    assert (exit_code, "There is no project" in output, path.exists()) == (2, True, False)


def test_import_matches_project_that_stores_constant_channel(
    run_command, empty_project, path, tmp_path
):
    values = [[0, 1, 30], [2, 3, 30], [4, 6, 30]]
    empty_project.add([kx.Take.from_signals(values, ["ax", "ay", "age"], label="tap")])
    source = tmp_path / "signals.csv"
    source.write_text("take,gesture,ax,ay,age\n1,tap,0,1,30\n1,tap,2,3,30\n1,tap,4,6,30\n")
    assert "It had 1 already." in run_command("import", path, source, "--signals")[1]
