import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kinelex as kx
from kinelex.store import Entry, Project, StaleEdit
from tests.store.samples import JOINTS, build_take, build_varied_takes, extract_attributes

TAKES_BY_KIND = {
    "points": build_varied_takes(),
    "odd text": [build_take(0, label="a\0b\udcff", source="\udce9.csv", person='"\n"')],
    "cursor": [kx.Take([[0, 0], [1e-30, -0.0]], ["cursor"], label="dot")],
    "signals": [kx.Take.from_signals([[0, 0], [np.nan, 1]], ["a", "b"], label="tap", fps=100)],
    "picture": [kx.Take.from_picture(np.eye(20), np.ones((20, 20)), label="v", hand="right")],
}


@pytest.mark.parametrize("takes", TAKES_BY_KIND.values(), ids=TAKES_BY_KIND)
def test_add_round_trips_every_attribute(path, takes):
    with Project.open(path, create=True) as project:
        ids = project.add(takes)
    with Project.open(path) as project:
        assert list(project.takes()) == ids
        assert extract_attributes(project.takes().values()) == extract_attributes(takes)
    assert extract_attributes(kx.read(path)) == extract_attributes(takes)
    assert list(path.parent.iterdir()) == [path]


def test_entries_describe_takes(project):
    assert project.entries()[0] == Entry(1, "wave", "ana", "a", "points", 6, 5 / 30, True, None)
    assert [entry.label for entry in project.entries()[2:]] == [None, None]


def test_add_skips_duplicates_from_another_file(project):
    renamed_takes = [
        take.replace(source="elsewhere.csv", name="other") for take in build_varied_takes()
    ]
    assert project.add(renamed_takes) == project.add([]) == []
    assert project.version == 1
    assert project.add([*renamed_takes, build_take(9)]) == [5]


def test_add_skips_original_and_edited_copy_of_edited_take(project):
    project.edit(1, expect=1, label="push", trim=(1, 4))
    assert project.add(build_varied_takes()) == project.add(project.takes().values()) == []


def test_add_keeps_equal_takes_within_one_import(empty_project):
    assert empty_project.add([build_take(0), build_take(0), build_take(0, person="bo")]) == [
        1,
        2,
        3,
    ]
    assert empty_project.add([build_take(0), build_take(0)]) == []


def test_add_accepts_previously_deleted_take(project):
    project.delete([2], expect=1)
    assert project.add(build_varied_takes()) == [5]


@pytest.mark.parametrize(
    "other",
    [
        kx.Take(np.ones((2, 2, 3)), JOINTS[:2]),
        kx.Take(np.ones((2, 4, 3)), [*JOINTS, "head"]),
        kx.Take(np.ones((2, 3, 2)), JOINTS),
        *TAKES_BY_KIND["picture"],
    ],
)
def test_add_rejects_whole_import_on_layout_mismatch(project, path, other):
    before = path.read_bytes()
    with pytest.raises(kx.KinelexError, match="but the project has 3 joints in 3-D"):
        project.add([build_take(9), other])
    assert path.read_bytes() == before


def test_add_converts_joint_order_and_spelling(project):
    reordered = kx.Take(build_take(9).frames[:, ::-1], ["LeftWrist", "LeftElbow", "LeftShoulder"])
    (id,) = project.add([reordered])
    assert extract_attributes([project.take(id)]) == extract_attributes([build_take(9, label=None)])


def test_emptied_project_accepts_new_layout_and_undo_restores_old_layout(project):
    project.delete([1, 2, 3, 4], expect=1)
    project.add(TAKES_BY_KIND["signals"])
    assert project.layout.kind == "signals"
    project.undo(expect=3)
    project.undo(expect=4)
    assert extract_attributes(project.takes().values()) == extract_attributes(build_varied_takes())


def test_trim_keeps_original_frames_and_shifts_events(project):
    project.edit(3, expect=1, trim=(2, 5))
    assert project.take(3).events == (("wave", 0, 1), ("=push", 2, 3))
    assert np.array_equal(project.takes()[3].frames, build_varied_takes()[2].frames[2:5])
    assert extract_attributes([project.take(3, trimmed=False)]) == extract_attributes(
        build_varied_takes()[2:3]
    )
    project.edit(3, expect=2, trim=None)
    assert extract_attributes(project.takes().values()) == extract_attributes(build_varied_takes())


@pytest.mark.parametrize("trim", [(3, 3), (-1, 2), (0, 7), (0.5, 2), (1,), "12", (2, 3)])
def test_edit_rejects_invalid_trim(project, trim):
    with pytest.raises(kx.KinelexError, match=r"A trim is|No joint is tracked"):
        project.edit(2, expect=1, trim=trim)
    assert project.version == 1


def test_disabled_take_is_in_entries_but_not_in_takes(project, path):
    project.edit(np.int64(2), expect=1, enabled=False)
    assert [entry.enabled for entry in project.entries()] == [True, False, True, True]
    assert list(project.takes()) == [1, 3, 4]
    assert len(kx.read(path)) == 3


def test_no_op_edit_is_not_recorded(project):
    project.edit(1, expect=1, label=" wave ", trim=(0, 6))
    project.delete([], expect=1)
    assert (project.version, project.last_change) == (1, "Add 4 takes")


def test_delete_with_unknown_id_rolls_back(project):
    with pytest.raises(kx.KinelexError, match="has no take"):
        project.delete([1, 10**30], expect=1)
    assert len(project.entries()) == 4


def test_undo_persists_across_restart_and_ids_are_not_reused(project, path):
    project.edit(1, expect=1, label=None, person="cy")
    project.delete([1, 2], expect=2)
    project.close()
    with Project.open(path) as reopened:
        assert reopened.last_change == "Delete 2 takes"
        assert [reopened.undo(expect=version) for version in (3, 4, 5)] == [
            "Delete 2 takes",
            "Take a: label as background, assign to cy",
            "Add 4 takes",
        ]
        with pytest.raises(kx.KinelexError, match="nothing to undo"):
            reopened.undo(expect=6)
        assert reopened.add([build_take(0)]) == [5]


@given(st.lists(st.tuples(st.sampled_from("alotdc"), st.integers(0, 4)), max_size=8))
def test_undo_and_redo_restore_every_state(tmp_path_factory, steps):
    with Project.open(tmp_path_factory.mktemp("undo") / "p.kinelex", create=True) as project:

        def get_state():
            return project.entries(), extract_attributes(project.takes().values())

        states = []
        for action, index in steps:
            before = get_state()
            version = project.version
            entries = project.entries()
            edits = {
                "l": {"label": index},
                "o": {"enabled": index % 2},
                "t": {"trim": (index, 6)},
            }
            if action == "a" or not entries:
                project.add([build_take(index), build_take(index + 1)])
            elif action == "c":
                project.add([build_take(index, label="corrected", hand="left")])
            elif action == "d":
                project.delete([entries[index % len(entries)].id], version)
            else:
                project.edit(entries[index % len(entries)].id, version, **edits[action])
            states += [before] * (project.version - version)
        final_state = get_state()
        for before in reversed(states):
            project.undo(project.version)
            assert get_state() == before
        assert get_state() == ([], [])
        for after in [*states, final_state][1:]:
            project.redo(project.version)
            assert get_state() == after


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.add([build_take(9)], expect=1),
        lambda project: project.edit(1, expect=1, label="late"),
        lambda project: project.delete([1], expect=1),
        lambda project: project.undo(expect=1),
        lambda project: project.redo(expect=1),
        lambda project: project.clear_history(expect=1),
        lambda project: project.set_setting("vocabulary", [], expect=1),
    ],
)
def test_change_with_stale_version_is_rejected(project, path, change):
    with Project.open(path) as other:
        other.edit(1, expect=1, label="first")
    with pytest.raises(StaleEdit):
        change(project)
    assert (project.version, project.take(1).label) == (2, "first")


def test_settings_are_independent_of_history(project):
    assert project.setting("vocabulary", "none") == "none"
    project.set_setting("vocabulary", {"chosen": ["が"]}, expect=1)
    assert project.undo(expect=1) == "Add 4 takes"
    with pytest.raises(kx.KinelexError, match="JSON"):
        project.set_setting("vocabulary", {1, 2})
    assert project.setting("vocabulary", None) == {"chosen": ["が"]}


def test_edit_all_is_one_atomic_change(empty_project):
    ids = empty_project.add([build_take(n, label="wvae") for n in range(3)])
    before = empty_project.entries()
    with pytest.raises(kx.KinelexError, match="no take 99"):
        empty_project.edit_all([*ids, 99], None, label="wave")
    assert empty_project.entries() == before

    empty_project.edit_all(ids[:2], empty_project.version, label="wave")
    assert [entry.label for entry in empty_project.entries()] == ["wave", "wave", "wvae"]
    assert empty_project.undo(empty_project.version) == "2 takes: label as wave"
    assert empty_project.entries() == before
