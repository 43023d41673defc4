"""Redo, the history's depth, and the erasure of takes that leave it."""

import random
import re

import numpy as np
import pytest

import kinelex as kx
from kinelex.store import Project
from tests.store.samples import JOINTS, build_take, build_varied_takes, snapshot_project

SECRET_TAKE = kx.Take(
    np.random.default_rng(0).random((900, 2, 3)),
    ["secret_joint", "other_joint"],
    label="secret_label",
    person="secret_person",
    source="secret_directory/file.csv",
    name="secret_name",
)


def read_directory_bytes(path):
    return b"".join(file.read_bytes() for file in path.parent.iterdir())


def count_secret_fragments(path):
    contents = read_directory_bytes(path)
    frame_count = sum(frame.tobytes() in contents for frame in SECRET_TAKE.frames)
    return frame_count + contents.count(b"secret")


@pytest.fixture
def deleted_take_project(empty_project):
    empty_project.add([SECRET_TAKE])
    empty_project.edit(1, None, label="secret_second_label")
    empty_project.delete([1], None)
    return empty_project


def test_redo_restores_several_changes_across_restarts(project, path):
    project.edit(1, None, label="push", trim=(1, 5), enabled=False)
    project.delete([2], None)
    expected = snapshot_project(project)
    descriptions = [project.undo(None) for _ in range(3)]
    assert (project.entries(), project.layout, project.last_change) == ([], None, None)
    project.close()
    for description in reversed(descriptions):
        with Project.open(path) as reopened:
            version = reopened.version
            assert reopened.last_undone_change == description
            assert reopened.redo(expect=version) == description
            assert (reopened.last_change, reopened.version) == (description, version + 1)
    with Project.open(path) as reopened:
        assert snapshot_project(reopened) == expected
        assert reopened.last_undone_change is None
        with pytest.raises(kx.KinelexError, match="nothing to redo"):
            reopened.redo(None)


def test_undone_takes_are_imported_as_new_and_redo_stack_is_discarded(project):
    project.undo(None)
    assert project.undone_take_count == 4
    assert project.add(build_varied_takes()) == [5, 6, 7, 8]
    assert (project.last_undone_change, project.undone_take_count) == (None, 0)


def test_undone_take_count_excludes_undone_deletes_and_edits(project):
    project.edit(1, None, label="push")
    project.delete([2], None)
    counts = []
    for _ in range(3):
        project.undo(None)
        counts.append(project.undone_take_count)
    assert counts == [0, 0, 4]


def test_settings_no_ops_and_failures_keep_redo_stack(project):
    project.add([build_take(9)])
    project.undo(None)
    project.set_setting("vocabulary", [])
    project.add(build_varied_takes())
    project.edit(1, None, label="wave")
    with pytest.raises(kx.KinelexError, match="has no take 5"):
        project.delete([5], None)
    assert project.redo(None) == "Add 1 take"


def test_history_keeps_last_100_changes(project):
    for index in range(101):
        project.edit(1, None, label=index)
    for _ in range(100):
        project.undo(None)
    assert (project.last_change, project.take(1).label, len(project.entries())) == (None, "0", 4)


def test_deleted_take_is_erased_when_delete_leaves_history(deleted_take_project, path):
    project = deleted_take_project
    (id,) = project.add([build_take(0)])
    for index in range(98):
        project.edit(id, None, label=index)
    assert count_secret_fragments(path) > 800
    project.edit(id, None, label="last")
    assert count_secret_fragments(path) == 0


def test_undone_take_is_erased_when_redo_stack_is_discarded(deleted_take_project, path):
    for _ in range(3):
        deleted_take_project.undo(None)
    assert count_secret_fragments(path) > 800
    assert deleted_take_project.add([build_take(0)]) == [2]
    assert count_secret_fragments(path) == 0


@pytest.mark.parametrize("undo_count", [0, 3])
def test_clear_history_erases_takes_and_compacts_file(deleted_take_project, path, undo_count):
    project = deleted_take_project
    for _ in range(undo_count):
        project.undo(None)
    original_size = path.stat().st_size
    assert project.clear_history(expect=3 + undo_count) == 1
    assert (project.last_change, project.last_undone_change) == (None, None)
    assert count_secret_fragments(path) == 0
    assert path.stat().st_size < original_size
    assert project.add([build_take(0)], expect=4 + undo_count) == [2]


def test_erasure_leaves_no_stale_row_copies_after_page_rebalancing(empty_project, path):
    project = empty_project
    generator = random.Random(0)
    for batch in range(30):
        project.add(
            kx.Take(
                np.full((generator.randint(1, 40), 3, 3), 1 + 30 * batch + index),
                JOINTS,
                label=f"marker_{batch}_{index}",
            )
            for index in range(30)
        )
        ids = [entry.id for entry in project.entries()]
        project.edit_all(generator.sample(ids, 25), None, person="p" * generator.randint(1, 90))
        project.delete(generator.sample(ids, 20), None)
    for index in range(100):
        project.edit(project.entries()[0].id, None, person=index)
    found_labels = set(re.findall(rb'"(marker_\w+)"', read_directory_bytes(path)))
    assert found_labels == {entry.label.encode() for entry in project.entries()}
