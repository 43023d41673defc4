"""The Record and Try screens, in a real browser with a video file as its camera."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import kinelex as kx
from kinelex.vision.video import frames_of
from tests.studio.helpers import create_stroke_takes, generate_stroke, get_button, get_link

expect = pytest.importorskip("playwright.sync_api").expect


def draw_stroke(page, name, seed):
    box = page.get_by_role("application", name="Drawing pad").bounding_box()
    center = np.array([box["x"] + 300, box["y"] + 200])
    first_point, *remaining_points = generate_stroke(name, seed) + center
    page.mouse.move(*first_point)
    page.mouse.down()
    for point in remaining_points:
        page.mouse.move(*point)
    page.mouse.up()


def test_strokes_are_recorded_recognized_corrected_and_downloaded(
    start_studio, open_screen, tmp_path
):
    page = open_screen(start_studio(None))
    page.get_by_label("Name of the new project").fill("pen")
    page.keyboard.press("Enter")
    get_button(page, "Mouse").click()
    for name in ("circle", "swipe", "vee"):
        page.get_by_label("Gesture", exact=True).fill(name)
        for seed in range(2):
            draw_stroke(page, name, seed)
            expect(get_button(page, f"{name} {seed + 1}")).to_be_visible()

    get_link(page, "Try").click()
    page.wait_for_selector(".confidences")
    latest_event = page.get_by_role("list", name="Events").get_by_role("listitem").first
    for name in ("vee", "circle"):
        draw_stroke(page, name, 9)
        expect(latest_event.locator("strong")).to_have_text(name)
    page.get_by_label("Sensitivity").fill("0.2")
    draw_stroke(page, "zigzag", 0)
    expect(latest_event).to_contain_text("Too far from")
    expect(page.locator(".confidences .hint")).to_have_text(["0%"] * 3)
    latest_event.get_by_label("What it was").select_option("swipe")
    get_button(latest_event, "Add as a take").click()
    expect(page.get_by_text("Added a take of swipe")).to_be_visible()

    expect(page.get_by_label("Model")).to_contain_text("kinelex spot pen.kxm - --realtime")
    with page.expect_download() as download:
        get_button(page, "Download the model").click()
    model = kx.Recognizer.load(download.value.path())
    assert model.sensitivity == pytest.approx(0.2)
    assert model.recognize(kx.Take(generate_stroke("circle", 5), ["pointer"])).label == "circle"
    assert len(kx.read(tmp_path / "pen.kinelex")) == 7


def test_recent_takes_follow_undo_and_redo(start_studio, open_screen):
    page = open_screen(start_studio(create_stroke_takes()), "record")
    page.get_by_label("Gesture", exact=True).fill("zigzag")
    draw_stroke(page, "zigzag", 0)
    recent_takes = page.get_by_label("Just recorded").get_by_role("listitem")
    for action, expected_count in (("Delete this take", 0), ("Undo", 1), ("Undo", 0), ("Redo", 1)):
        get_button(page, action).click()
        expect(recent_takes).to_have_count(expected_count)


def test_long_label_does_not_wrap_event_details(start_studio, open_screen):
    name = "swipe to the right across the whole of the screen, and on"
    takes = [take.replace(label=name) for take in create_stroke_takes(["swipe"])]
    page = open_screen(start_studio(takes), "try")
    page.wait_for_selector(".confidences")
    draw_stroke(page, "swipe", 0)
    for selector in (".fired span", ".fired time"):
        assert page.locator(selector).bounding_box()["height"] < 25


def get_camera_flags(video_path):
    fake_device_flags = ("--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream")
    return (*fake_device_flags, f"--use-file-for-fake-video-capture={video_path}")


def write_mjpeg(video_path, images):
    """Chromium reopens `video_path` each time the camera starts."""
    buffer = io.BytesIO()
    for image in images:
        Image.fromarray(image).save(buffer, "JPEG")
    video_path.write_bytes(buffer.getvalue())


def extract_static_frames(shared, label):
    """Return frames of the lowest-variance 10-frame window in the middle half of a video."""
    images = [image for image, _ in frames_of(shared / f"data/videos/jfs/{label}.mp4")]
    thumbnails = np.array([image[::8, ::8] for image in images], float)
    start_indices = range(len(images) // 4, 3 * len(images) // 4 - 10)
    start_index = min(start_indices, key=lambda index: thumbnails[index : index + 10].std(0).mean())
    return images[start_index + 5 : start_index + 10] * 2  # the fingers may move in the first 5


def record_gesture(page, gesture, expected_text):
    get_button(page, "Turn on the camera").click()
    expect(page.get_by_text(re.compile("^(Hand|No hand) in view"))).to_be_visible()
    page.get_by_label("Gesture", exact=True).fill(gesture)
    get_button(page, "Record").click()
    expect(page.get_by_text(expected_text)).to_be_visible()
    get_button(page, "Turn off").click()


def test_camera_shapes_are_recorded_and_recognized_live(
    shared, tracker_models, start_studio, open_screen, tmp_path
):
    images_by_label = {label: extract_static_frames(shared, label) for label in ("u", "te")}
    video_path = tmp_path / "camera.mjpeg"
    write_mjpeg(video_path, images_by_label["u"])
    studio = start_studio()
    page = open_screen(studio, "record", *get_camera_flags(video_path))
    for label, images in images_by_label.items():
        write_mjpeg(video_path, images)
        record_gesture(page, label, re.compile(rf"Kept \d takes of {label}\."))
    takes = studio.read_takes().values()
    assert {(take.kind, take.frames.shape[1:]) for take in takes} == {("points", (21, 3))}

    write_mjpeg(video_path, images_by_label["u"] * 6 + images_by_label["te"] * 6)
    get_link(page, "Try").click()
    page.wait_for_selector(".confidences")
    get_button(page, "Turn on the camera").click()
    for label in images_by_label:
        expect(page.locator(".fired strong").get_by_text(label, exact=True).first).to_be_visible()


def test_picture_recording_stores_only_masked_hand(
    shared, tracker_models, start_studio, open_screen, tmp_path
):
    write_mjpeg(video_path := tmp_path / "camera.mjpeg", extract_static_frames(shared, "te"))
    studio = start_studio()
    page = open_screen(studio, "record", *get_camera_flags(video_path))
    page.get_by_label("Keep cut-out pictures").check()
    record_gesture(page, "te", re.compile(r"Kept \d takes of te\."))
    for take in studio.read_takes().values():
        assert 0.15 < (take.picture > 0).mean() < 0.7


def test_recording_without_hand_saves_no_takes(tracker_models, start_studio, open_screen, tmp_path):
    write_mjpeg(video_path := tmp_path / "wall.mjpeg", [np.full((240, 320, 3), 128, np.uint8)])
    studio = start_studio()
    page = open_screen(studio, "record", *get_camera_flags(video_path))
    record_gesture(page, "wave", "No joint is tracked")
    assert not studio.read_takes()
    page.errors[:] = [error for error in page.errors if "422" not in error]
