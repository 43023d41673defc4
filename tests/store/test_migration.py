"""The fixtures of each file format, and the migration from format 1."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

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


@pytest.fixture
def format_1_path(path):
    return shutil.copy(Path(__file__).with_name("version_1.kinelex"), path)


def test_format_1_project_is_readable(path):
    shutil.copy(Path(__file__).with_name("version_1.kinelex"), path)
    with Project.open(path) as project:
        assert project.setting("vocabulary", None) == ["push"]
        assert (project.take(1).label, len(project.take(1).frames)) == ("push", 4)
        project.undo(expect=3)
        project.undo(expect=4)
        assert extract_attributes(project.takes().values()) == extract_attributes(
            build_varied_takes()
        )
        assert project.add(build_varied_takes()) == []


def test_reads_no_ops_and_failed_writes_do_not_modify_format_1_file(format_1_path):
    original_bytes = format_1_path.read_bytes()
    with Project.open(format_1_path, create=True) as project:
        assert (project.last_change, project.last_undone_change) == ("Delete 1 take", None)
        assert (project.undone_take_count, len(project.get_digests())) == (0, 3)
        assert project.add([build_varied_takes()[0], project.take(3)]) == []
        with pytest.raises(kx.KinelexError, match="has no take 99"):
            project.delete([99], None)
        with pytest.raises(kx.KinelexError, match="nothing to redo"):
            project.redo(None)
    assert format_1_path.read_bytes() == original_bytes


def test_format_1_changes_can_be_undone_and_redone(format_1_path):
    with Project.open(format_1_path) as project, Project.open(format_1_path) as other:
        snapshots = []
        while project.last_change:
            snapshots.append(snapshot_project(project))
            project.undo(None)
        assert (len(snapshots), other.entries(), other.undone_take_count) == (3, [], 4)
        for expected in reversed(snapshots):
            other.redo(None)
            assert snapshot_project(project) == expected


def test_migration_recovers_imported_label_of_edited_take(format_1_path):
    with Project.open(format_1_path) as project:
        result = project.import_takes([build_varied_takes()[0].replace(person="anna")])
        assert (result.added_ids, result.updated_ids) == ([], [1])
        entry = project.entries()[0]
        assert (entry.label, entry.person, entry.trim) == ("push", "anna", (1, 5))


def test_migration_keeps_history_beyond_limit_until_next_change(format_1_path):
    with closing(sqlite3.connect(format_1_path)) as connection, connection:
        for version in range(4, 120):
            connection.execute("INSERT INTO changes VALUES (?, '\"Edit\"')", (version,))
        connection.execute("UPDATE project SET version = 119")
    with Project.open(format_1_path) as project:
        project.set_setting("vocabulary", [])
        for _ in range(118):
            project.undo(None)
        assert extract_attributes(project.takes().values()) == extract_attributes(
            build_varied_takes()
        )


def test_corrupt_take_does_not_block_migration(format_1_path):
    with closing(sqlite3.connect(format_1_path)) as connection, connection:
        connection.execute("UPDATE recordings SET frames = x'00' WHERE take = 3")
    with Project.open(format_1_path) as project:
        project.delete([3], None)
        assert list(project.takes()) == [1, 4]


def test_clear_history_erases_free_pages_of_format_1_file(format_1_path):
    with closing(sqlite3.connect(format_1_path, autocommit=True)) as connection:
        connection.execute("PRAGMA secure_delete = OFF")
        connection.execute("INSERT INTO settings VALUES ('old', ?)", ["confidential" * 9000])
        connection.execute("DELETE FROM settings WHERE name = 'old'")
    assert b"confidential" in format_1_path.read_bytes()
    original_size = format_1_path.stat().st_size
    with Project.open(format_1_path) as project:
        expected = snapshot_project(project)
        assert project.clear_history(expect=3) == 1
        assert snapshot_project(project) == expected
    assert b"confidential" not in format_1_path.read_bytes()
    assert format_1_path.stat().st_size < original_size / 2


def test_format_2_project_is_readable(path):
    shutil.copy(Path(__file__).with_name("version_2.kinelex"), path)
    with Project.open(path) as project:
        assert project.setting("vocabulary") == ["push"]
        assert get_labels(project) == ["push", None, None]
        assert project.redo(expect=5) == "Add 1 take, update 1 take"
        assert (project.take(3).person, project.take(3).events) == ("cy", (("wave", 0, 3),))
        assert extract_attributes([project.take(5)]) == extract_attributes([build_take(4)])
        for _ in range(3):
            project.undo(None)
        assert extract_attributes(project.takes().values()) == extract_attributes(
            build_varied_takes()
        )
        assert project.add(build_varied_takes()) == []
