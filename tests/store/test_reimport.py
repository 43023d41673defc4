"""Importing a file again after correcting its annotations."""

import numpy as np
import pytest

import kinelex as kx
from kinelex.store import Project
from tests.store.samples import (
    build_take,
    build_varied_takes,
    extract_attributes,
    get_labels,
    snapshot_project,
)


def build_motion(label, source="data/takes.csv", **details):
    return build_take(0, label, source=source, **details)


def build_pose(label, source="data/takes.csv", **details):
    return build_take(0, label, frame_count=1, source=source, **details)


@pytest.mark.parametrize(
    "correction",
    [
        {"label": "push"},
        {"person": "bo"},
        {"hand": "right"},
        {"angles": (0, np.nan, 5)},
        {"label": None, "events": [("wave", 2, 4)]},
    ],
)
def test_correction_updates_take_within_one_undoable_change(project, correction):
    project.edit(1, None, trim=(1, 5), enabled=False)
    before = snapshot_project(project)
    corrected = build_varied_takes()[0].replace(**correction)
    assert project.add([corrected, *build_varied_takes()[1:], build_take(9)]) == [5]
    assert extract_attributes([project.take(1, trimmed=False)]) == extract_attributes([corrected])
    assert (project.entries()[0].trim, project.entries()[0].enabled) == ((1, 5), False)
    after = snapshot_project(project)
    assert project.import_takes([corrected]).unchanged_count == 1
    assert project.import_takes([project.take(1)]).unchanged_count == 1
    assert project.undo(expect=3) == "Add 1 take, update 1 take"
    assert snapshot_project(project) == before
    project.redo(None)
    assert snapshot_project(project) == after


@pytest.mark.parametrize("build", [build_motion, build_pose])
def test_correction_can_be_reverted_in_file(empty_project, build):
    for label in "ABAB":
        empty_project.add([build(label)])
        assert get_labels(empty_project) == [label]


def test_undone_correction_can_be_imported_again(empty_project):
    empty_project.add([build_motion("A")])
    empty_project.add([build_motion("B")])
    empty_project.undo(None)
    assert empty_project.import_takes([build_motion("B")]).updated_ids == [1]


def test_file_overrides_only_fields_that_changed_in_it(empty_project):
    empty_project.add([build_motion("A", person="ana")])
    empty_project.edit(1, None, label="edited", person="edited")
    empty_project.add([build_motion("B", person="ana")])
    assert [(entry.label, entry.person) for entry in empty_project.entries()] == [("B", "edited")]


def test_unchanged_files_never_revert_edit(empty_project):
    empty_project.add([build_motion("A")])
    empty_project.edit(1, None, label="B")
    assert empty_project.add([build_motion("B")]) == []
    empty_project.edit(1, None, label="C")
    for label in "AB":
        assert empty_project.add([build_motion(label)]) == []
        assert (get_labels(empty_project), empty_project.version) == (["C"], 3)


@pytest.mark.parametrize("trim", [None, (1, 5)])
def test_original_and_edited_copy_in_one_import_add_nothing(empty_project, trim):
    empty_project.add([build_motion("A")])
    empty_project.edit(1, None, label="B", trim=trim)
    takes = [empty_project.take(1), build_motion("A")]
    assert empty_project.add(takes) == []
    assert get_labels(empty_project) == ["B"]


@pytest.mark.parametrize("source", ["renamed.csv", None])
def test_motion_is_corrected_from_any_source(empty_project, source):
    empty_project.add([build_motion("A")])
    assert empty_project.add([build_motion("B", source)]) == []
    assert get_labels(empty_project) == ["B"]


@pytest.mark.parametrize(
    "sources", [("a.csv", "b.csv"), ("ana/poses.csv", "bo/poses.csv"), (None, None)]
)
def test_equal_poses_from_different_files_are_separate_takes(empty_project, sources):
    empty_project.add([build_pose("A", sources[0], person="ana")])
    assert empty_project.add([build_pose("B", sources[1], person="bo")]) == [2]
    assert get_labels(empty_project) == ["A", "B"]


@pytest.mark.parametrize("source", ["takes.csv", "/home/data/takes.csv", "..\\data\\takes.csv"])
def test_pose_is_corrected_through_another_path_to_its_file(empty_project, source):
    empty_project.add([build_pose("A"), build_pose("B", "other.csv")])
    assert empty_project.add([build_pose("B", source)]) == []
    assert get_labels(empty_project) == ["B", "B"]


def test_correction_among_equal_poses_updates_take_with_same_name(empty_project):
    empty_project.add(build_pose(label, name=index) for index, label in enumerate("AAB"))
    takes = [build_pose(label, name=index) for index, label in enumerate("BABC")]
    assert empty_project.add(takes) == [4]
    assert get_labels(empty_project) == ["B", "A", "B", "C"]


def test_equal_frames_under_two_labels_in_one_import_are_both_kept(empty_project):
    takes = [build_motion("A"), build_motion("B")]
    assert empty_project.add(takes) == [1, 2]
    assert empty_project.add(takes[::-1]) == empty_project.add(takes[1:]) == []
    assert get_labels(empty_project) == ["A", "B"]


def test_missing_values_do_not_clear_stored_values(project):
    expected = snapshot_project(project)
    takes = [
        take.replace(label=None, person=None, hand=None, angles=None, events=())
        for take in build_varied_takes()
    ]
    assert project.add(takes) == []
    assert snapshot_project(project) == expected


def test_picture_is_corrected_after_moving_to_another_directory(empty_project):
    take = kx.Take.from_picture(np.eye(20), np.ones((20, 20)), label="v", source="v/1.png")
    empty_project.add([take])
    assert empty_project.add([take.replace(label="u", source="u/1.png")]) == []
    assert get_labels(empty_project) == ["u"]


def write_session(path, labels):
    """Write 10 rows for each of `labels`, with continuous timestamps and no take column."""
    rows = (f"{labels[n // 10]},{n / 30},{n},{n * n}\n" for n in range(10 * len(labels)))
    path.write_text("gesture,time,x,y\n" + "".join(rows))
    return path


def test_correction_that_joins_takes_disables_superseded_takes(command, tmp_path):
    path = tmp_path / "a.kinelex"
    for labels in (["wave", "push", "wave"], ["wave", "wave", "wave"]):
        assert command("import", path, write_session(tmp_path / "a.csv", labels)).status == 0
    assert [(take.label, len(take.frames)) for take in kx.read(path)] == [("wave", 30)]
    with Project.open(path) as project:
        project.undo(expect=None)
    assert [take.label for take in kx.read(path)] == ["wave", "push", "wave"]


def test_label_column_equal_to_new_file_name_is_correction(command, tmp_path):
    for label in ("wave", "push"):
        command("import", tmp_path / "a.kinelex", write_session(tmp_path / f"{label}.csv", [label]))
    assert [take.label for take in kx.read(tmp_path / "a.kinelex")] == ["push"]
