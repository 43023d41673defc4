import json
import os
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect
lazy from playwright.sync_api import expect

import kinelex as kx
from kinelex.formats import write
from kinelex.live.access_policy import AccessPolicy, parse_origin
from kinelex.live.addresses import Address
from kinelex.live.websocket import WebSocketSender
from tests.live.samples import (
    PEAK,
    RING,
    ZIGZAG,
    draw_strokes,
    encode_json_lines,
    summarize_events,
    summarize_gestures,
)

EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "examples"
URL_PATTERN = r"(ws://127\.0\.0\.1:\S+)"
HELLO_EVENT = {"type": "hello"}
connect_client = partial(connect, proxy=None)


@pytest.fixture
def server():
    policy = AccessPolicy(
        origins=frozenset([parse_origin("https://Kiosk.test:443/start")]),
        allow_loopback_origins=True,
    )
    sender = WebSocketSender(Address.from_string("0"), policy, HELLO_EVENT)
    yield sender
    sender.close()


def assert_forbidden(url, **options):
    with pytest.raises(InvalidStatus, match="403"), connect_client(url, **options):
        pass


@pytest.mark.parametrize("origin", [None, "http://localhost:5173", "https://kiosk.test"])
def test_server_accepts_allowed_origins_only_with_token(server, origin):
    with connect_client(server.url, origin=origin) as connection:
        assert json.loads(connection.recv(30)) == HELLO_EVENT
    for url in (server.url.partition("?")[0], server.url[:-1], f"{server.url}%C3%A9"):
        assert_forbidden(url, origin=origin)


@pytest.mark.filterwarnings("ignore::kinelex.KinelexWarning")
@pytest.mark.parametrize(
    "origin", ["null", "https://other.test", "http://localhost.other.test", "http://kiosk.test"]
)
def test_server_rejects_other_origins_with_valid_token(server, origin):
    assert_forbidden(server.url, origin=origin)


def test_server_rejects_other_host_header(server):
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as client_socket:
        assert_forbidden(server.url.replace("127.0.0.1", "rebound.test"), sock=client_socket)


def test_default_policy_allows_only_same_origin():
    policy = AccessPolicy()
    get_reason = partial(policy.get_rejection_reason, host="127.0.0.1:81", token=policy.token)
    assert get_reason(origin="http://127.0.0.1:81") is None
    assert "origin" in get_reason(origin="http://127.0.0.1:82")
    assert policy.token not in (AccessPolicy().token, repr(policy))
    with pytest.raises(kx.KinelexError, match="not an origin"):
        parse_origin("*")


def test_server_drops_only_states_for_stalled_client(server, monkeypatch):
    monkeypatch.setattr("kinelex.live.outputs.MAX_LAG_SECONDS", 0)
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port)) as malformed_client:
        malformed_client.sendall(b"\xff nonsense\r\n\r\n")
    with (
        connect_client(server.url, max_queue=1) as stalled_client,
        connect_client(server.url) as fast_client,
    ):
        assert stalled_client.recv(30) == fast_client.recv(30)
        fast_client.send("ignored")
        for index in range(300):  # far more than the socket buffers hold
            server.send({"type": "state", "padding": "x" * 100_000})
            assert json.loads(fast_client.recv(30))["type"] == "state"
            server.send({"type": "gesture", "index": index})
            assert json.loads(fast_client.recv(30))["index"] == index
        delayed_events = [json.loads(stalled_client.recv(30))]
        while delayed_events[-1].get("index") != 299:
            delayed_events.append(json.loads(stalled_client.recv(30)))
    assert [event["index"] for event in delayed_events if "index" in event] == list(range(300))
    assert len(delayed_events) < 600


def test_spot_delays_recording_until_client_connects(start_spot, stroke_model_path, tmp_path):
    write([kx.Take(draw_strokes(RING, ZIGZAG), ["cursor"])], tmp_path / "stream.csv")
    environment = os.environ | {"KINELEX_TOKEN": "a token of my own & more"}
    process = start_spot(
        stroke_model_path, tmp_path / "stream.csv", "--websocket", 0, env=environment
    )
    url = process.wait_for_stderr(URL_PATTERN)
    assert url.endswith("own%20%26%20more")
    with connect_client(url) as connection:
        hello, *events = map(json.loads, connection)
    assert sorted(hello["gestures"]) == sorted([RING, PEAK, ZIGZAG])
    assert summarize_events(events) == summarize_gestures(RING, ZIGZAG)
    assert process.wait() == 0


@pytest.fixture
def site_url():
    handler = partial(SimpleHTTPRequestHandler, directory=EXAMPLES_DIRECTORY)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as file_server:
        threading.Thread(target=file_server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{file_server.server_port}"
        file_server.shutdown()


def test_example_page_counts_gestures(start_spot, stroke_model_path, page, site_url):
    process = start_spot(stroke_model_path, "-", "--websocket", 0, "--states")
    url = process.wait_for_stderr(URL_PATTERN)
    process.stdout.close()  # it keeps running, because it has another output

    def open_example(base_url):
        page.goto(f"{base_url}/react.html")
        page.get_by_label("Address").fill(url)
        page.keyboard.press("Enter")

    open_example(EXAMPLES_DIRECTORY.as_uri())
    assert process.wait_for_stderr(r"--allow-origin (\S+)") == "null"
    expect(page.get_by_text("See the terminal")).to_be_visible()
    assert "403" in page.errors.pop()

    open_example(site_url)
    expect(page.get_by_role("listitem")).to_have_count(3)
    process.write(encode_json_lines(draw_strokes(PEAK, RING, PEAK)))
    for label, count in ((PEAK, "2"), (RING, "1"), (ZIGZAG, "0")):
        card = page.get_by_role("listitem").filter(has_text=label)
        expect(card.locator("output")).to_have_text(count, timeout=30_000)
    assert process.stop_with_signal() == (0, "")
    expect(page.get_by_text("Not connected")).to_be_visible()
