"""OSC address patterns and argument types, sent over loopback UDP."""

import re
import struct
import warnings
from itertools import islice

import numpy as np
import pytest

import kinelex as kx
from kinelex.live import Feed
from tests.live.samples import RING, draw_strokes

FRAME_ADDRESS = "/kinelex/frame"
TIMED_FRAME_ADDRESS = "/kinelex/frame_at"
XY_BYTES = struct.pack(">2f", 1, 2)
NTP_SECONDS = 4_000_000_000
TIMETAG = struct.pack(">2I", NTP_SECONDS, 1 << 31)


def encode_string(text):
    return text.encode() + bytes(4 - len(text.encode()) % 4)


def encode_message(address, type_tags="ff", data=XY_BYTES):
    return encode_string(address) + encode_string(f",{type_tags}") + data


def encode_bundle(messages):
    return b"#bundle\0" + bytes(8) + b"".join(len(part).to_bytes(4) + part for part in messages)


def send_packet(udp_socket, feed, packet):
    udp_socket.sendto(packet, ("127.0.0.1", int(re.search(r"127\.0\.0\.1:(\d+)", feed.notice)[1])))


@pytest.fixture
def receive_packet(stroke_recognizer, udp_socket, monkeypatch):
    """Send one packet, and return the frames that reach the spotter and the warnings."""

    def receive_packet(packet, source="osc:0", recognizer=stroke_recognizer):
        frames = []
        with (
            Feed(recognizer, source, fps=30) as feed,
            warnings.catch_warnings(record=True, action="always") as caught,
        ):
            push = feed.spotter.push

            def record_frame(values, time, hand):
                matches = push(values, time, hand)
                frames.append((np.array(values, float).tolist(), time, hand))
                return matches

            monkeypatch.setattr(feed.spotter, "push", record_frame)
            send_packet(udp_socket, feed, packet)
            for _ in islice(feed.iterate_batches(), 20):
                if feed.frame_count or feed.skipped_count:
                    break
        return frames, " ".join(str(warning.message) for warning in caught)

    return receive_packet


@pytest.fixture(scope="module")
def fit_recognizer():
    def fit_recognizer(build_take):
        ramp = np.linspace(0, 1, 24)[:, None] * np.arange(1, 7)
        return kx.Recognizer().fit(
            [build_take(sign * size * ramp, str(sign)) for sign in (1, -1) for size in (1, 1.1)]
        )

    return fit_recognizer


@pytest.mark.parametrize(
    "pattern",
    [
        "/kinelex/fram?",
        "/kinelex/*",
        "/*/f*e",
        "/kinelex/[a-z]rame",
        "/kinelex/[!a]rame",
        "/kinelex/[f-]rame",
        "/{other,wek}/in{,put}s",
        "//frame",
        "/wek//inputs",
    ],
)
def test_incoming_pattern_matches_default_address(receive_packet, pattern):
    assert receive_packet(encode_message(pattern)) == ([([[1, 2]], 0, None)], "")


def test_incoming_pattern_matches_timed_address(receive_packet):
    packet = encode_message("/kinelex/*_at", "dff", struct.pack(">d", 7) + XY_BYTES)
    assert receive_packet(packet) == ([([[1, 2]], 7, None)], "")


@pytest.mark.parametrize(
    "pattern",
    [
        "/*",
        "/kinelex?frame",
        "/kinelex/frame?",
        "/kinelex/[!f]rame",
        "/kinelex/[g-z]rame",
        "/kinelex/fr.me",
        "/kinelex/[frame",
        "/kinelex/{frame",
        "/kinelex/frame/",
        pytest.param("/kinelex/" + "*{,}" * 2000 + "x", id="backtracking"),
        pytest.param("/" + "[" * 8000, id="brackets"),
        pytest.param("/" * 8000 + "x", id="slashes"),
    ],
)
def test_unmatched_pattern_gives_warning(receive_packet, pattern):
    frames, warning = receive_packet(encode_message(pattern))
    assert (frames, warning.startswith("A message has the OSC address")) == ([], True)


@pytest.mark.parametrize(
    ("address", "incoming", "frame_count"),
    [
        ("/glove/*", "/glove/1", 1),
        ("/glove/1", "/glove/[0-9]", 1),
        ("/glove[1]", "/glove[1]", 1),
        ("/glove/*", "/glove/1/battery", 0),
        ("/glove/*", FRAME_ADDRESS, 0),
    ],
)
def test_source_address_matches_as_pattern_or_literal(
    receive_packet, address, incoming, frame_count
):
    frames, _ = receive_packet(encode_message(incoming), f"osc:0{address}")
    assert len(frames) == frame_count


@pytest.mark.parametrize(
    ("address", "type_tags", "data", "expected"),
    [
        (FRAME_ADDRESS, "ffS", XY_BYTES + encode_string("left"), ([[1, 2]], 0, "left")),
        (FRAME_ADDRESS, "ffc", XY_BYTES + b"\0\0\0r", ([[1, 2]], 0, "r")),
        (FRAME_ADDRESS, "hd", struct.pack(">qd", -(2**33), 0.1), ([[-(2**33), 0.1]], 0, None)),
        (FRAME_ADDRESS, "TFi", struct.pack(">i", -3), ([[1, 0, -3]], 0, None)),
        (FRAME_ADDRESS, "Nff", XY_BYTES, ([[np.nan, 1, 2]], 0, None)),
        (FRAME_ADDRESS, "Iff", XY_BYTES, ([[np.inf, 1, 2]], 0, None)),
        (FRAME_ADDRESS, "[ff]s", XY_BYTES + encode_string("left"), ([[1, 2]], 0, "left")),
        (FRAME_ADDRESS, "ff", XY_BYTES[:-3], ([[1, 2]], 0, None)),
        (FRAME_ADDRESS, "ff", XY_BYTES + b"=q", ([[1, 2]], 0, None)),
        (FRAME_ADDRESS, "", b"", ([], 0, None)),
        (FRAME_ADDRESS, "tff", TIMETAG + XY_BYTES, ([[1, 2]], NTP_SECONDS + 0.5, None)),
        (TIMED_FRAME_ADDRESS, "tff", TIMETAG + XY_BYTES, ([[1, 2]], NTP_SECONDS + 0.5, None)),
        (TIMED_FRAME_ADDRESS, "tff", (1).to_bytes(8) + XY_BYTES, ([[1, 2]], 0, None)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_argument_types_keep_their_positions(receive_packet, address, type_tags, data, expected):
    np.testing.assert_equal(
        receive_packet(encode_message(address, type_tags, data)), ([expected], "")
    )


@pytest.mark.parametrize(
    ("type_tags", "data", "cause"),
    [
        ("Qff", XY_BYTES, "type 'Q'"),
        ("rff", bytes(4) + XY_BYTES, "type 'r'"),
        ("mff", bytes(4) + XY_BYTES, "type 'm'"),
        ("bff", bytes(4) + XY_BYTES, "type 'b'"),
        ("Sff", encode_string("abc") + XY_BYTES, "Value 1 of a frame is a string"),
        ("fft", XY_BYTES + TIMETAG, "Value 3 of a frame is a timetag"),
        ("ffS", XY_BYTES + encode_string("foot"), "hand must be"),
        ("ff", XY_BYTES + XY_BYTES, "do not match"),
        ("[ff", XY_BYTES, "do not match"),
        ("ff]", XY_BYTES, "unopened"),
        ("[[[ff]]]", XY_BYTES, "over 2 deep"),
        ("ff", XY_BYTES[:4], "not OSC"),
        ("ffs", XY_BYTES + b"left", "not OSC"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_arguments_skip_frame_with_cause(receive_packet, type_tags, data, cause):
    frames, warning = receive_packet(encode_message(FRAME_ADDRESS, type_tags, data))
    assert frames == []
    assert cause in warning


def test_other_address_may_hold_any_type(receive_packet):
    packet = encode_bundle([encode_message("/status", "Qb", b""), encode_message(FRAME_ADDRESS)])
    assert receive_packet(packet) == ([([[1, 2]], 0, None)], "")


def test_arrays_group_points_by_joint(receive_packet, fit_recognizer):
    recognizer = fit_recognizer(
        lambda values, label: kx.Take(values.reshape(-1, 3, 2), ["a", "b", "c"], label=label)
    )
    frame_counts = {"[ff][ff][ff]": 1, "[[ff][ff][ff]]": 1, "[ffffff]": 1, "[fff][fff]": 0}
    for type_tags, expected_count in frame_counts.items():
        frames, _ = receive_packet(
            encode_message(FRAME_ADDRESS, type_tags, XY_BYTES * 3), recognizer=recognizer
        )
        assert frames == [([[1, 2]] * 3, 0, None)] * expected_count


def test_arrays_group_signals_freely(receive_packet, fit_recognizer):
    recognizer = fit_recognizer(
        lambda values, label: kx.Take.from_signals(values, list("abcdef"), label=label)
    )
    frames, _ = receive_packet(
        encode_message(FRAME_ADDRESS, "[fff]f[ff]", XY_BYTES * 3), recognizer=recognizer
    )
    assert frames == [([[1], [2]] * 3, 0, None)]


def test_timetagged_frames_give_gesture(stroke_recognizer, udp_socket):
    messages = [
        encode_message(
            TIMED_FRAME_ADDRESS,
            "tff",
            struct.pack(">Q2f", (NTP_SECONDS << 32) + index * 2**32 // 30, *xy),
        )
        for index, xy in enumerate(draw_strokes(RING))
    ]
    with Feed(stroke_recognizer, "osc:0") as feed:
        send_packet(udp_socket, feed, encode_bundle(messages))
        [event] = next(filter(None, islice(feed.iterate_batches(), 100)))
    assert event["label"] == RING
    assert event["start"] - NTP_SECONDS == pytest.approx(0.5, abs=0.2)
