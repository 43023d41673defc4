"""Importing and editing takes, in a real browser."""

import pytest

from kinelex.formats import write
from kinelex.store import Project
from tests.studio.helpers import create_stroke_takes, get_button

expect = pytest.importorskip("playwright.sync_api").expect


def read_labels(studio):
    return {take.name: take.label for take in studio.read_takes().values()}


def test_imported_suspect_take_is_relabeled_and_restored_by_undo(
    start_studio, open_screen, tmp_path
):
    takes = create_stroke_takes()
    takes[2] = takes[2].replace(label="vee")
    write(takes, csv_path := tmp_path / "strokes.csv", False)
    studio = start_studio()
    page = open_screen(studio, "takes")
    with page.expect_file_chooser() as chooser:
        get_button(page, "Import files").click()
    chooser.value.set_files(csv_path)
    expect(page.get_by_text("Added 18 takes.")).to_be_visible()

    expect(page.locator(".item").first).to_contain_text("mislabelled")
    get_button(page, "Relabel as circle").click()
    expect(page.get_by_text("None suspect")).to_be_visible()
    assert read_labels(studio)["circle2"] == "circle"

    get_button(page, "Undo").click()
    expect(get_button(page, "Relabel as circle")).to_be_visible()
    assert read_labels(studio)["circle2"] == "vee"


def test_keyboard_trims_disables_and_deletes_take(start_studio, open_screen):
    studio = start_studio(create_stroke_takes())
    page = open_screen(studio, "takes&take=1")
    page.get_by_label("Trim from").press("ArrowRight")
    expect(page.locator(".item[aria-current=true]")).to_contain_text("trimmed")
    assert len(studio.read_takes()[1].frames) == 15

    get_button(page, "Switch off").press("Enter")
    expect(get_button(page, "Switch on")).to_be_visible()
    assert 1 not in studio.read_takes()

    get_button(page, "Delete").press("Enter")
    expect(page.get_by_role("heading", name="17 takes")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(page.get_by_role("heading", name="18 takes")).to_be_visible()

    for change in ("Take circle0: switch off", "Take circle0: trim", "Add 18 takes"):
        expect(get_button(page, "Undo")).to_have_attribute("title", change)
        get_button(page, "Undo").click()
    expect(page.get_by_text("permanently erases 18 undone takes")).to_be_visible()
    get_button(page, "Redo").click()
    expect(page.get_by_text("Redone: Add 18 takes")).to_be_visible()
    assert len(studio.read_takes()) == 18


def test_dropped_directory_is_imported_and_external_change_is_shown(
    start_studio, open_screen, tmp_path
):
    for take in create_stroke_takes(takes_per_label=2):
        (directory := tmp_path / "drop" / take.label).mkdir(parents=True, exist_ok=True)
        write([take.replace(label=None)], directory / f"{take.name}.csv", False)
    studio = start_studio()
    page = open_screen(studio, "takes")
    expect(page.get_by_text("No takes yet")).to_be_visible()
    drag_data = {"items": [], "files": [str(tmp_path / "drop")], "dragOperationsMask": 1}
    cdp_session = page.context.new_cdp_session(page)
    for event_type in ("dragEnter", "dragOver", "dragOver", "drop"):
        cdp_session.send(
            "Input.dispatchDragEvent", {"type": event_type, "x": 300, "y": 300, "data": drag_data}
        )
        if event_type == "dragEnter":
            page.wait_for_selector(".drop")
    page.get_by_role("button", name="Several gestures").click()
    expect(page.get_by_text("Added 6 takes.")).to_be_visible()
    assert read_labels(studio)["vee1"] == "vee"
    assert studio.read_takes()[1].source.startswith("drop")

    with Project.open(studio.project_path) as project:
        project.add(create_stroke_takes(["zigzag"], 1))
    expect(page.get_by_role("heading", name="7 takes")).to_be_visible()


def test_rename_copies_choices_and_merge_can_be_undone(start_studio, open_screen):
    studio = start_studio(create_stroke_takes())
    original_labels = read_labels(studio)
    choices = studio.call_api("get_summary")["choices"]
    studio.call_api(
        "save_choices", choices={"excluded": ["vee"], "banned": ["vee"]}, before=choices
    )
    page = open_screen(studio, "takes")
    for old, new, action in (("vee", "tick", "Rename"), ("tick", "swipe", "Merge")):
        page.get_by_label("Of gesture").select_option(old)
        page.get_by_label("New name for all its takes").fill(new)
        get_button(page, action).click()
        expect(page.get_by_text(f"The takes of {old} are now {new}.")).to_be_visible()
        expect(page.locator(".item")).to_have_count(18)
        assert {read_labels(studio)[f"vee{index}"] for index in range(6)} == {new}
        assert studio.call_api("get_summary")["choices"]["banned"] == ["vee", "tick"]

    for name in ("swipe", "tick"):
        get_button(page, "Undo").click()
        expect(page.get_by_text(f"Undone: 6 takes: label as {name}")).to_be_visible()
    assert read_labels(studio) == original_labels


def test_rename_gesture_rejects_label_used_in_stream(start_studio):
    takes = create_stroke_takes()
    studio = start_studio([*takes, takes[0].replace(label=None, events=[("circle", 2, 9)])])
    response = studio.call_api("rename_gesture", 422, old="circle", new="ring", expect=1)
    assert "within a stream" in response["error"]
    assert "ring" not in read_labels(studio).values()


def test_directory_import_prompts_unless_name_is_known_label(start_studio, open_screen, tmp_path):
    def import_directory(takes):
        for take in takes:
            (directory := tmp_path / "vee" / take.person).mkdir(parents=True, exist_ok=True)
            write([take.replace(label=None, person=None)], directory / f"{take.name}.csv", True)
        with page.expect_file_chooser() as chooser:
            get_button(page, "Import a folder").click()
        chooser.value.set_files(tmp_path / "vee")

    studio = start_studio()
    takes = create_stroke_takes(["vee"], 4)
    page = open_screen(studio, "takes")
    import_directory(takes[:2])
    expect(page.get_by_role("dialog")).to_contain_text("p0, p1")
    page.keyboard.press("Escape")
    import_directory(takes[:3])
    page.get_by_role("button", name="Takes of one gesture").click()
    expect(page.get_by_text("Added 3 takes.")).to_be_visible()
    import_directory(takes)
    expect(page.get_by_text("Added 1 take.")).to_be_visible()
    imported = [(take.label, take.person) for take in studio.read_takes().values()]
    assert imported == [("vee", take.person) for take in takes]


def test_redo_shortcut_does_not_undo(start_studio, open_screen):
    studio = start_studio(create_stroke_takes())
    studio.call_api("delete_takes", ids=[1], expect=1)
    page = open_screen(studio, "takes&take=2")
    redo_event = {"key": "z", "metaKey": True, "shiftKey": True}  # macOS reports a lowercase key
    get_button(page, "Undo").dispatch_event("keydown", redo_event)
    get_button(page, "Delete").click()
    expect(page.get_by_text("Deleted the take.")).to_be_visible()
    assert len(studio.read_takes()) == 16


def test_labeled_stream_is_not_listed_as_background(start_studio, open_screen):
    stream = create_stroke_takes()[0].replace(
        label=None, events=[("circle", 2, 9), ("vee", 10, 15)]
    )
    expect(open_screen(start_studio([stream]), "takes").locator(".item")).to_contain_text(
        "Stream of 2 gestures"
    )
