"""In-process tests of `Feed`: its sources and its events."""

import re
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
lazy import cv2

import kinelex as kx
from benchmarks.data import load_takes
from kinelex.formats import write
from kinelex.live import Feed
from tests.live.samples import (
    PEAK,
    RING,
    ZIGZAG,
    build_shape_takes,
    build_stroke_takes,
    draw_strokes,
    encode_json_lines,
    summarize_events,
    summarize_gestures,
)


@pytest.fixture
def feed_stdin(tmp_path, monkeypatch):
    """Return a function that passes `text` to a feed on stdin, and returns the events."""

    def collect_events(recognizer, text, **options):
        (tmp_path / "input").write_bytes(text if isinstance(text, bytes) else text.encode())
        with (tmp_path / "input").open() as file:
            monkeypatch.setattr("sys.stdin", file)
            with Feed(recognizer, "-", **options) as feed:
                return list(feed)

    return collect_events


@pytest.mark.parametrize(
    "format_frame",
    [
        lambda x, y, time: [[x, y]],
        lambda x, y, time: [x, y, 0],
        lambda x, y, time: [{"x": x, "y": y, "visibility": 1}],
        lambda x, y, time: {"time": time, "frame": [x, y], "hand": "right"},
        lambda x, y, time: {"time": time, "cursor": [x, y], "battery": "low"},
        lambda x, y, time: {"frame": {"Cursor": {"x": x, "y": y}}},
        lambda x, y, time: {"cursor_y": y, "cursor_x": x},
        lambda x, y, time: {"x": x, "y": y},
    ],
)
def test_stdin_frame_formats_give_same_events(feed_stdin, stroke_recognizer, format_frame):
    frames = draw_strokes(RING, PEAK)
    expected_events = feed_stdin(stroke_recognizer, encode_json_lines(frames))
    assert summarize_events(expected_events) == summarize_gestures(RING, PEAK)
    text = encode_json_lines(format_frame(x, y, index / 30) for index, (x, y) in enumerate(frames))
    assert (
        feed_stdin(stroke_recognizer, "\ufeff" + text.replace("\n", "\r\n\r\n")) == expected_events
    )


def test_stdin_accepts_signals_as_numbers_or_by_name(feed_stdin):
    takes = [
        kx.Take.from_signals(take.frames[:, 0], ["acc_x", "acc_y"], label=take.label)
        for take in build_stroke_takes()
    ]
    recognizer = kx.Recognizer().fit(takes)
    frames = draw_strokes(RING)
    expected_events = feed_stdin(recognizer, encode_json_lines(frames))
    assert summarize_events(expected_events) == summarize_gestures(RING)
    assert (
        feed_stdin(recognizer, encode_json_lines({"acc_y": y, "acc_x": x} for x, y in frames))
        == expected_events
    )


@pytest.mark.parametrize(
    "invalid_line",
    [
        b"[1, 2",
        b"\xff\xfe\x00",
        b"[1, 2, 3, 4]",
        b'["a", "b"]',
        b'"text"',
        b"[[1], 2]",
        b'{"cursor": [1]}',
        b'{"cursor": {"x": {}, "y": 1}}',
        b'{"cursor_x": [1, 2]}',
        b'{"nose": [1, 2]}',
        b'{"time": "noon", "frame": [1, 2]}',
        b'{"time": NaN, "frame": [1, 2]}',
        b'{"hand": "third", "frame": [1, 2]}',
        pytest.param(b"[" + b"9" * 400 + b", 1]", id="huge"),
        pytest.param(b"[" * 100_000, id="deep"),
        pytest.param(b"[1, 2]" + b" " * 3_000_000 + b"[1, 2]", id="long"),
    ],
)
def test_stdin_skips_malformed_line_with_one_warning(feed_stdin, stroke_recognizer, invalid_line):
    valid_lines = encode_json_lines(draw_strokes(RING)).encode().splitlines()
    with pytest.warns(kx.KinelexWarning) as warnings:
        events = feed_stdin(
            stroke_recognizer,
            b"\n".join([invalid_line, *valid_lines[:25], invalid_line, *valid_lines[25:]]),
        )
    assert len(warnings) == 1
    assert events == feed_stdin(stroke_recognizer, b"\n".join(valid_lines))


def test_feed_raises_when_no_frame_is_valid(feed_stdin, stroke_recognizer):
    with pytest.warns(kx.KinelexWarning), pytest.raises(kx.KinelexError, match="Send 2 numbers"):
        feed_stdin(stroke_recognizer, "[1, 2, 3, 4]\n")


def test_feed_warns_about_times_in_milliseconds(feed_stdin, stroke_recognizer):
    with pytest.warns(kx.KinelexWarning, match="times in seconds"):
        feed_stdin(
            stroke_recognizer,
            encode_json_lines(
                {"time": index * 33, "frame": frame}
                for index, frame in enumerate(draw_strokes(RING))
            ),
        )


def test_feed_flushes_last_gesture_at_end_of_input(feed_stdin, stroke_recognizer):
    assert summarize_events(
        feed_stdin(stroke_recognizer, encode_json_lines(draw_strokes(RING)[:-15]))
    ) == summarize_gestures(RING)


def test_feed_applies_wake_and_cooldown(feed_stdin, stroke_recognizer):
    text = encode_json_lines(draw_strokes(PEAK, RING, ZIGZAG))
    events = feed_stdin(stroke_recognizer, text, wake=RING, rejections=True)
    assert summarize_events(event for event in events if event["label"]) == summarize_gestures(
        RING, ZIGZAG
    )
    assert [event["nearest"] for event in events if "Asleep" in event.get("reason", "")] == [PEAK]
    assert summarize_events(feed_stdin(stroke_recognizer, text, cooldown=2)) == summarize_gestures(
        PEAK, ZIGZAG
    )


def test_feed_releases_each_shape_before_next(feed_stdin, shape_recognizer):
    first = build_shape_takes()[0]
    second = build_shape_takes()[-1]
    frames = [first.frames[0]] * 40 + [second.frames[0]] * 40 + [None] * 30 + [first.frames[0]] * 40
    labels = (first.label, second.label, first.label)
    expected = [(event_type, label) for label in labels for event_type in ("gesture", "release")]
    assert summarize_events(feed_stdin(shape_recognizer, encode_json_lines(frames))) == expected


def test_event_fields_match_documentation(feed_stdin, stroke_recognizer, shape_recognizer):
    events = feed_stdin(
        stroke_recognizer,
        encode_json_lines(draw_strokes(PEAK, RING)),
        wake=RING,
        rejections=True,
        states=True,
    )
    events += feed_stdin(
        shape_recognizer, encode_json_lines([build_shape_takes()[0].frames[0]] * 40)
    )
    with Feed(stroke_recognizer, "-") as feed:
        events.append(feed.hello_event)
    assert {event["type"] for event in events} == {
        "gesture",
        "release",
        "rejection",
        "state",
        "hello",
    }
    documentation = (Path(__file__).parents[2] / "docs/live.md").read_text()
    for event in events:
        (row,) = re.findall(rf"^\| `{event['type']}` \|.*\|(.*)\|$", documentation, re.MULTILINE)
        common_keys = {"version", "type"} | (
            {"time", "position", "take"} if "time" in event else set()
        )
        assert event.keys() == common_keys | set(re.findall(r"`(\w+)`", row))
        assert event["version"] == 1


def test_file_source_matches_spotter_for_each_take(stroke_recognizer, tmp_path):
    takes = [kx.Take(draw_strokes(*labels), ["cursor"]) for labels in ([RING, PEAK], [ZIGZAG])]
    write(takes, tmp_path / "streams.csv")
    with Feed(stroke_recognizer, tmp_path / "streams.csv") as feed:
        events = list(feed)
    matches = [match for take in takes for match in kx.Spotter(stroke_recognizer).spot(take)]
    assert summarize_events(events) == summarize_gestures(RING, PEAK, ZIGZAG)
    assert [event["end"] for event in events] == pytest.approx(
        [match.end for match in matches], abs=1e-4
    )
    assert len({event["take"] for event in events}) == 2


def test_file_source_corrects_mirrored_table(stroke_recognizer, tmp_path):
    write([kx.Take(draw_strokes(ZIGZAG) * [-1, 1], ["cursor"])], tmp_path / "mirrored.csv")
    with Feed(stroke_recognizer, tmp_path / "mirrored.csv", mirrored=True) as feed:
        assert summarize_events(feed) == summarize_gestures(ZIGZAG)


def test_realtime_playback_never_precedes_frame_time(stroke_recognizer, tmp_path):
    write(
        [kx.Take(np.ones((10, 2)), ["cursor"], times=np.arange(10) / 30 + 900)], tmp_path / "a.csv"
    )
    with Feed(stroke_recognizer, tmp_path / "a.csv", realtime=True, states=True) as feed:
        start_time = time.perf_counter()
        lead_seconds = [event["time"] - 900 - (time.perf_counter() - start_time) for event in feed]
    assert max(lead_seconds) < 0.001


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.csv", "There is no file"),
        ("osc:port", "is not an address"),
        ("osc:70000", "is not an address"),
        ("clip.mp4", "that the tracker does not provide"),
    ],
)
def test_feed_rejects_invalid_source(stroke_recognizer, source, message):
    with pytest.raises(kx.KinelexError, match=message):
        Feed(stroke_recognizer, source)


@pytest.fixture
def kana_sample(shared, tracker_models):
    """A recogniser of kana shapes, and a real video of one of them by an unseen subject."""
    vowels = [take for take in load_takes("jfs_syuwada") if take.label in "あいう"]
    return kx.Recognizer().fit(vowels[::10]), shared / "data/videos/jfs/u.mp4"


def test_video_source_recognizes_real_shape(kana_sample):
    with pytest.warns(kx.KinelexWarning, match="Tracking with track='hand'"):
        feed = Feed(*kana_sample)
    with feed:
        assert summarize_events(feed) == [("gesture", "う"), ("release", "う")]


def test_camera_source_yields_events_until_disconnected(kana_sample, monkeypatch):
    recognizer, video_path = kana_sample
    capture = cv2.VideoCapture(str(video_path))
    events = []
    camera = SimpleNamespace(
        read=lambda: time.sleep(1 / 15) or capture.read(),
        release=capture.release,
        isOpened=capture.isOpened,
    )
    monkeypatch.setattr(cv2, "VideoCapture", {3: camera}.get)
    with (
        Feed(recognizer, "camera:3", track="hand") as feed,
        pytest.raises(kx.KinelexError, match="Camera 3 returns no images"),
    ):
        events.extend(feed)
    assert summarize_events(events)[:1] == summarize_gestures("う")
