"""Redo, clearing the history, and corrected imports, in a real browser."""

import pytest

from kinelex.formats import write
from kinelex.store import Project
from tests.studio.helpers import create_stroke_takes, get_button, get_link

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.mark.parametrize("shortcut", ["Control+Shift+Z", "Meta+Shift+z", "Control+y"])
def test_shortcut_redoes_undone_import(start_studio, open_screen, shortcut):
    studio = start_studio(create_stroke_takes())
    page = open_screen(studio, "takes")
    expect(get_button(page, "Redo")).to_be_disabled()
    page.wait_for_selector(".item")
    page.keyboard.press("Control+z")
    expect(get_button(page, "Redo")).to_have_attribute("title", "Add 18 takes")
    assert not studio.read_takes()
    page.keyboard.press(shortcut)
    expect(page.get_by_role("heading", name="18 takes")).to_be_visible()
    assert list(studio.read_takes()) == list(range(1, 19))


def test_warning_is_shown_until_undone_takes_are_redone(start_studio, open_screen):
    studio = start_studio(create_stroke_takes())
    studio.call_api("delete_takes", ids=[1], expect=1)
    page = open_screen(studio, "takes")
    get_button(page, "Undo").evaluate("undo => (undo.click(), undo.click())")
    warning = page.get_by_text("permanently erases 18 undone takes")
    expect(warning).to_be_visible()
    get_link(page, "Try").click()
    page.reload()
    expect(warning).to_be_visible()
    get_button(page, "Redo “Add 18 takes”").click()
    expect(warning).to_be_hidden()
    assert len(studio.read_takes()) == 18
    # A query sent between the two undos may name a take that the second one removed.
    page.errors[:] = [error for error in page.errors if "status of 422" not in error]


def test_clear_history_requires_confirmation_and_erases_deleted_take(start_studio, open_screen):
    studio = start_studio(create_stroke_takes())
    studio.call_api("delete_takes", ids=[1], expect=1)
    page = open_screen(studio, "takes")
    get_button(page, "Clear history").click()
    get_button(page, "Cancel").last.click()
    assert studio.call_api("get_summary")["lastChange"] == "Delete 1 take"
    get_button(page, "Clear history").click()
    page.get_by_role("button", name="Clear it permanently").click()
    expect(get_button(page, "Undo")).to_be_disabled()
    assert b"circle0" not in studio.project_path.read_bytes()
    assert len(studio.read_takes()) == 17


def test_import_reports_updated_takes(start_studio, open_screen, tmp_path):
    takes = create_stroke_takes()
    studio = start_studio(takes)
    takes[2] = takes[2].replace(label="vee")
    write(takes, tmp_path / "strokes.csv")
    page = open_screen(studio, "takes")
    with page.expect_file_chooser() as chooser:
        get_button(page, "Import files").click()
    chooser.value.set_files(tmp_path / "strokes.csv")
    expect(page.get_by_text("Updated 1 take. 17 takes were here already.")).to_be_visible()
    assert [take.label for take in studio.read_takes().values()] == [take.label for take in takes]


def test_summary_reflects_corrected_events(start_studio):
    stream = create_stroke_takes(["zigzag"])[0].replace(label=None, events=[("old", 2, 9)])
    studio = start_studio([*create_stroke_takes(["vee"]), stream])
    gestures = studio.call_api("get_summary")["gestures"]
    assert [gesture["name"] for gesture in gestures] == ["old", "vee"]
    with Project.open(studio.project_path) as project:
        project.add([stream.replace(events=[("new", 2, 9)])])
    gestures = studio.call_api("get_summary")["gestures"]
    assert [gesture["name"] for gesture in gestures] == ["new", "vee"]


def test_opening_sample_keeps_undone_takes(start_studio):
    studio = start_studio(None)
    studio.query["project"] = studio.call_api("open_sample", name="interface")
    studio.call_api("undo_change", expect=1)
    studio.call_api("open_sample", name="interface")
    summary = studio.call_api("get_summary")
    assert summary["stored"] == 0
    assert summary["undoneTakeCount"] > 0
