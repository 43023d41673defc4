"""The welcome, Choose and Compare screens, in a real browser."""

import re

import pytest

import kinelex as kx
from kinelex.simulate import simulate_motions
from tests.studio.helpers import (
    HTML_LABEL,
    create_shape_takes,
    create_stroke_takes,
    get_button,
    get_link,
)

expect = pytest.importorskip("playwright.sync_api").expect


def expect_radar(page, barometers):
    description = ", ".join(
        f"{name.title()} {int(100 * getattr(barometers, name) + 0.5)}"
        for name in ("total", "number", "variation", "separation", "accuracy")
    )
    expect(page.locator(".radar svg")).to_have_attribute("aria-label", f"Barometers: {description}")


def has_excluded_count(response, expected_count):
    choices = (response.request.post_data_json or {}).get("choices", {})
    return len(choices.get("excluded", ())) == expected_count


def test_radar_updates_on_click_and_shows_previous_outline(start_studio, open_screen):
    takes = create_shape_takes()
    analysis = kx.analyze(takes)
    page = open_screen(start_studio(takes))
    expect_radar(page, analysis.barometers())
    expect(page.get_by_text("Simulated data")).to_be_visible()
    expect(page.get_by_role("link", name="v and 2 are mixed up")).to_be_visible()
    initial_outline = page.locator(".radar path.now").get_attribute("d")

    get_button(page, "v").click()
    remaining_labels = ["2", "u", "b", "l", "y"]
    expect_radar(page, analysis.barometers(remaining_labels))
    expect(page.locator(".radar path.before")).to_have_attribute("d", initial_outline)

    get_button(page, "Limited ranges").click()
    expect_radar(page, analysis.barometers(remaining_labels, "limited"))
    page.get_by_label("roll to").fill("30")
    wider_ranges = {"roll": (-20, 30), "pitch": (-20, 20), "yaw": (-20, 20)}
    expect_radar(page, analysis.barometers(remaining_labels, wider_ranges))


def test_suggestion_respects_keyboard_pins_and_bans_and_is_saved(start_studio, open_screen):
    takes = create_shape_takes()
    expected_labels = kx.analyze(takes).select(3, keep=["u"], avoid=["y"]).gestures
    studio = start_studio(takes)
    page = open_screen(studio)
    page.wait_for_selector(".collision.warn")
    get_button(page, "u").focus()
    page.keyboard.press("Tab")
    if page.evaluate("document.activeElement.tagName") == "A":  # the card has a conflict link
        page.keyboard.press("Tab")
    page.keyboard.press("Space")
    get_button(page, "Ban y").press("Enter")
    page.get_by_label("Number of gestures").fill("3")
    with page.expect_response(lambda response: has_excluded_count(response, 3)) as response_info:
        page.keyboard.press("Enter")
    expect(page.locator(".card.in strong")).to_have_text(expected_labels)
    expect(page.locator(".curve .point")).to_have_count(4)

    response_info.value.finished()
    expect(open_screen(studio).locator(".card.in strong")).to_have_text(expected_labels)


def test_sample_conflict_links_to_takes_in_narrow_viewport(start_studio, open_screen, tmp_path):
    page = open_screen(
        start_studio(None), viewport={"width": 720, "height": 700}, color_scheme="dark"
    )
    page.get_by_role("button", name="Arm motions").click()
    conflict_map = page.get_by_role("application", name="Conflict map")
    conflict_map.press("ArrowRight")
    conflict_map.press("Enter")
    first, second = sorted({take.label for take in simulate_motions(1, 1)})[:2]
    expect(page.locator(".duet strong")).to_have_text([re.compile(first), re.compile(second)])
    expect(page.get_by_role("img", name="Warping path")).to_be_visible()
    expect(page.get_by_text("Most at").first).to_contain_text(re.compile("hand|wrist"))

    page.get_by_role("application", name="Confusion matrix").press("ArrowUp")
    page.keyboard.press("Enter")
    page.get_by_role("region", name=f"{first}, recognised").get_by_role("link").first.click()
    expect(page.get_by_text("The picked take")).to_be_visible()
    get_link(page, "Open take").first.click()
    expect(page.get_by_label("Gesture", exact=True)).to_have_value(first)
    assert (tmp_path / "sample-motions.kinelex").is_file()

    for screen, selector in (("Takes", ".detail"), ("Choose", ".card"), ("Compare", ".duet")):
        get_link(page, screen).click()
        page.wait_for_selector(selector)
        assert page.evaluate("document.documentElement.scrollWidth") <= 720


def test_labels_are_escaped_on_every_screen(start_studio, open_screen):
    new_labels = {"circle": HTML_LABEL, "swipe": "__proto__", "vee": "a&b=#%20"}
    takes = [
        take.replace(label=new_labels[take.label], person=HTML_LABEL)
        for take in create_stroke_takes()
    ]
    page = open_screen(start_studio(takes))
    for screen, selector in (
        ("Choose", ".card"),
        ("Compare", ".item"),
        ("Takes", ".item"),
        ("Record", ".tally"),
        ("Try", ".confidences"),
    ):
        get_link(page, screen).click()
        page.wait_for_selector(f"nav [aria-current=page]:text('{screen}')")
        for name in new_labels.values():
            expect(page.locator(selector, has_text=name).first).to_be_visible()
        assert page.locator("img").count() == 0


def test_empty_project_shows_hint_and_missing_project_shows_error(start_studio, open_screen):
    studio = start_studio()
    page = open_screen(studio)
    for screen in ("Takes", "Compare", "Try"):
        get_link(page, screen).click()
        expect(page.get_by_role("heading", name="No takes yet")).to_be_visible()
    page.goto(studio.url.replace("test.kinelex", "gone.kinelex"))
    expect(page.get_by_role("alert").first).to_contain_text("There is no project 'gone.kinelex'")
    page.errors[:] = [error for error in page.errors if "422" not in error]


def test_choices_propagate_to_second_tab(start_studio, open_screen):
    studio = start_studio(create_stroke_takes())
    first_tab = open_screen(studio, "choose")
    second_tab = open_screen(studio, "choose")
    expect(second_tab.get_by_role("heading", level=1)).to_have_text("3 of 3 gestures")
    get_button(first_tab, "vee").click()
    expect(second_tab.get_by_role("heading", level=1)).to_have_text("2 of 3 gestures")


def test_single_take_gesture_is_marked_untested(start_studio, open_screen):
    page = open_screen(
        start_studio(create_stroke_takes() + create_stroke_takes(["zigzag"], 1)), "choose"
    )
    expect(page.locator(".collision")).to_have_text(["distinct"] * 3 + ["untested"])


def test_cards_respond_during_analysis_and_stale_analysis_is_canceled(start_studio, open_screen):
    studio = start_studio(create_stroke_takes())
    pending_routes = []
    page = open_screen(studio, "record")
    page.route("**/api/get_overview*", lambda route: pending_routes.append(route))
    get_link(page, "Choose").click()
    get_button(page, "vee").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2 of 3 gestures")
    expect(page.locator(".radar")).to_have_count(0)

    with page.expect_request("**/api/get_overview*"), page.expect_request("**/api/cancel*"):
        studio.call_api("rename_gesture", old="swipe", new="dash", expect=1)
    expect(page.locator(".card.in strong")).to_have_text(["circle", "dash"])
    pending_routes[-1].continue_()
    expect(page.get_by_role("img", name="Number 67")).to_be_visible()


def test_suggestion_is_shown_before_accuracy_estimate(start_studio, open_screen):
    page = open_screen(start_studio(create_stroke_takes()))
    pending_routes = []
    page.route("**/api/estimate_accuracy*", lambda route: pending_routes.append(route))
    with page.expect_request("**/api/estimate_accuracy*"):
        get_button(page, "Suggest the best 2").click()
    expect(page.locator(".card.in")).to_have_count(2)
    expect(page.get_by_text("Testing the choice on")).to_be_visible()
    pending_routes[0].continue_()
    expect(page.get_by_text("had no part in the choice")).to_contain_text("Expect 100.0%")
