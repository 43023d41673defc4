"""The report file, opened from disk."""

import json
import re

import numpy as np
import pytest

import kinelex as kx
from kinelex.report import write_report
from tests.studio.helpers import HTML_LABEL, create_shape_takes, create_stroke_takes, get_button

expect = pytest.importorskip("playwright.sync_api").expect


def read_report_data(path):
    return json.loads(re.search(r'id="findings">(.*?)</script>', path.read_text())[1])


def test_report_renders_offline_with_recommendation_as_heading(new_page, tmp_path):
    takes = [
        take.replace(label=HTML_LABEL) if take.label == "y" else take
        for take in create_shape_takes()
    ]
    analysis = kx.analyze(takes)
    selection = analysis.select(4)
    write_report(analysis, path := tmp_path / "report.html", title=HTML_LABEL, selection=selection)
    page = new_page(offline=True)
    page.goto(path.as_uri())

    expect(page.get_by_role("heading", level=1)).to_have_text("Use 4 of these 6 gestures.")
    expect(page.locator(".lead")).to_contain_text(f"{selection.accuracy:.1%} accuracy for a new")
    expect(page.locator(".examples").first.locator("li")).to_have_text(selection.gestures)
    expect(page.get_by_text("Simulated data")).to_be_visible()
    assert page.title().startswith(HTML_LABEL)
    assert page.locator("img").count() == 0
    page.wait_for_function(
        "() => { const canvas = document.querySelector('canvas');"
        "return canvas.getContext('2d').getImageData(0, 0, 90, 90).data.some(Boolean) }"
    )
    page.get_by_role("application", name="Conflict map").press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Picked gestures").locator("li")).to_have_text(analysis.gestures[:2])


def test_report_is_downloadable_from_studio(start_studio, open_screen):
    page = open_screen(start_studio(create_stroke_takes()))
    with page.expect_download() as download:
        get_button(page, "Report").click()
    report_data = read_report_data(download.value.path())
    assert report_data["advice"]["gestures"] == ["circle", "swipe", "vee"]


def test_report_recommends_all_separable_gestures(page, tmp_path):
    write_report(kx.analyze(create_stroke_takes()), path := tmp_path / "report.html")
    page.goto(path.as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("Use all 3 gestures.")
    expect(page.get_by_text("None of them has to go")).to_be_visible()


def test_report_states_when_no_vocabulary_reaches_target(page, tmp_path):
    rng = np.random.default_rng(0)
    noise_takes = [
        kx.Take.from_signals(rng.normal(size=(20, 2)).cumsum(0), label=label, person=person)
        for label in "ab"
        for person in "pqr" * 4
    ]
    write_report(kx.analyze(noise_takes), path := tmp_path / "report.html")
    page.goto(path.as_uri())
    expect(page.get_by_role("heading", level=1)).to_contain_text("No vocabulary")


def test_report_has_one_example_per_gesture_and_omits_subjects_and_paths(tmp_path):
    takes = [
        take.replace(person=f"Secret {take.person}", source="/home/secret/hands")
        for take in create_shape_takes(("b", "l", "y"), pictures=True)
    ]
    write_report(kx.analyze([*takes, takes[0]]), path := tmp_path / "report.html")
    report_data = read_report_data(path)
    assert json.dumps(report_data).count("data:image/png") == 3
    assert report_data["suspects"]["duplicate"] == 1
    assert "secret" not in json.dumps(report_data).casefold()


def test_write_report_requires_overwrite_for_other_files(tmp_path):
    analysis = kx.analyze(create_stroke_takes())
    path = tmp_path / "page.html"
    path.write_text("<!doctype html><p>Mine")
    with pytest.raises(kx.KinelexError, match="exists"):
        write_report(analysis, path)
    assert path.read_text() == "<!doctype html><p>Mine"
    write_report(analysis, path, overwrite=True)
    write_report(analysis, path, title="Again")
    assert read_report_data(path)["title"] == "Again"
