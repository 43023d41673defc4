import re
import struct
import time
from itertools import islice

import pytest
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage
from pythonosc.osc_message_builder import build_msg

import kinelex as kx
from kinelex.live import Feed
from kinelex.live.addresses import Address
from kinelex.live.osc import OscSender
from tests.live.samples import PEAK, RING, draw_strokes, summarize_events, summarize_gestures

PORT_PATTERN = r"OSC on 127\.0\.0\.1:(\d+)"
BUNDLE_HEADER = b"#bundle\0" + bytes(8)
MALFORMED_PACKETS = [
    b"",
    b"GET / HTTP/1.1\r\n\r\n",
    b"/\xff\xfe\0,f\0\0",
    b"/wek/inputs\0,Q\0\0",
    BUNDLE_HEADER + struct.pack(">i", -4),
    BUNDLE_HEADER + struct.pack(">i", 999) + b"/a\0\0",
    build_msg("/kinelex/frame", [1.0] * 7).dgram,
    build_msg("/kinelex/frame", [b"blob", "text"]).dgram,
    build_msg("/kinelex/frame_at", ["noon", 1.0, 2.0]).dgram,
]


def build_bundle(messages):
    builder = OscBundleBuilder(IMMEDIATELY)
    for message in messages:
        builder.add_content(message)
    return builder.build()


def get_listener_address(feed):
    return "127.0.0.1", int(re.search(PORT_PATTERN, feed.notice)[1])


def wait_for_events(feed):
    """The limit of 100 batches exceeds the frames and timeouts of any test."""
    return next(filter(None, islice(feed.iterate_batches(), 100)))


def test_spot_converts_osc_frames_to_osc_events(start_spot, stroke_model_path, udp_socket):
    process = start_spot(stroke_model_path, "osc:0", "--osc", udp_socket.getsockname()[1])
    address = "127.0.0.1", int(process.wait_for_stderr(PORT_PATTERN))
    for packet in MALFORMED_PACKETS:
        udp_socket.sendto(packet, address)
    start_time = time.perf_counter()
    for index, frame in enumerate(draw_strokes(RING, PEAK)):  # without times, as in Wekinator
        time.sleep(max(0, start_time + index / 30 - time.perf_counter()))
        udp_socket.sendto(build_msg("/wek/inputs", frame.tolist()).dgram, address)
    replies = [OscMessage(udp_socket.recv(9999)) for _ in range(2)]
    assert [(reply.address, reply.params[0]) for reply in replies] == [
        ("/kinelex/v1/gesture", RING),
        ("/kinelex/v1/gesture", PEAK),
    ]
    events = [process.read_event(), process.read_event()]
    assert summarize_events(events) == summarize_gestures(RING, PEAK)
    confidence = events[0]["confidence"]
    duration_seconds = events[0]["end"] - events[0]["start"]
    assert replies[0].params[1:] == pytest.approx([confidence, duration_seconds])
    exit_code, stderr = process.stop_with_signal()
    assert (exit_code, "Traceback" in stderr, "Skipped" in stderr) == (0, False, True)


def test_osc_source_flushes_bundled_frames_after_timeout(stroke_recognizer, udp_socket):
    frames = draw_strokes(RING)[:-15].tolist()
    messages = [
        build_msg("/kinelex/frame_at", [index / 30, *frame, "left"])
        for index, frame in enumerate(frames)
    ]
    with Feed(stroke_recognizer, "osc:0") as feed:
        udp_socket.sendto(
            build_bundle([build_msg("/battery", 1), build_bundle(messages)]).dgram,
            get_listener_address(feed),
        )
        assert summarize_events(wait_for_events(feed)) == summarize_gestures(RING)


def test_osc_source_warns_about_unknown_address_unless_configured(stroke_recognizer, udp_socket):
    packet = build_bundle(build_msg("/xy", frame) for frame in draw_strokes(RING).tolist()).dgram
    with (
        Feed(stroke_recognizer, "osc:0") as feed,
        pytest.warns(kx.KinelexWarning, match="has the OSC address '/xy'"),
    ):
        udp_socket.sendto(packet, get_listener_address(feed))
        assert next(feed.iterate_batches()) == []
    with Feed(stroke_recognizer, "osc:0/xy", fps=30) as feed:
        udp_socket.sendto(packet, get_listener_address(feed))
        assert summarize_events(wait_for_events(feed)) == summarize_gestures(RING)


def test_osc_source_drops_stale_frames(stroke_recognizer, udp_socket):
    with Feed(stroke_recognizer, "osc:0", states=True) as feed:
        events = (event for event in feed if event["position"])

        def send_frame(x):
            udp_socket.sendto(
                build_msg("/kinelex/frame", [x, 0.0]).dgram, get_listener_address(feed)
            )

        send_frame(1.0)
        assert next(events)["position"] == [1, 0]
        for _ in range(50):
            send_frame(2.0)
        time.sleep(1.2)
        send_frame(3.0)
        assert next(events)["position"] == [3, 0]


def test_osc_sender_encodes_states_and_rejections(udp_socket):
    sender = OscSender(Address(*udp_socket.getsockname()))
    state = {"position": [1.0, 2.0], "progress": {"a\0": 0.5}, "confidences": {"が": 0.25}}
    sender.send({"type": "state", **state})
    sender.send({"type": "rejection", "nearest": "a", "reason": "Too far."})
    sender.close()
    assert [str(OscMessage(udp_socket.recv(999))) for _ in range(4)] == [
        "/kinelex/v1/position 1.0 2.0",
        "/kinelex/v1/progress a? 0.5",
        "/kinelex/v1/confidence が 0.25",
        "/kinelex/v1/rejection a Too far.",
    ]


def test_osc_source_reports_port_in_use(stroke_recognizer, udp_socket):
    with pytest.raises(kx.KinelexError, match=r"Cannot listen on 127\.0\.0\.1"):
        Feed(stroke_recognizer, f"osc:{udp_socket.getsockname()[1]}")
