"""`kinelex spot` as a process: pipes, signals, and slow readers."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from pythonosc.osc_message import OscMessage

import kinelex as kx
from kinelex.formats import write
from tests.live.samples import (
    PEAK,
    RING,
    build_shape_takes,
    draw_strokes,
    encode_json_lines,
    summarize_events,
    summarize_gestures,
)


@pytest.fixture
def recording_path(tmp_path):
    write([kx.Take(draw_strokes(*[RING, PEAK] * 10), ["cursor"])], tmp_path / "stream.csv")
    return tmp_path / "stream.csv"


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_spot_releases_held_shape_on_signal(start_spot, shape_model_path, signal_number):
    process = start_spot(shape_model_path, "-")
    take = build_shape_takes()[0]
    process.write(encode_json_lines([take.frames[0]] * 40))
    # The event arrives while stdin is still open.
    assert summarize_events([process.read_event()]) == summarize_gestures(take.label)
    process.wait_for_stderr("(Reading)")
    assert process.stop_with_signal(signal_number) == (0, "")
    assert summarize_events(map(json.loads, process.stdout)) == [("release", take.label)]


def test_spot_exits_silently_when_stdout_closes(start_spot, stroke_model_path):
    process = start_spot(stroke_model_path, "-", "--realtime", "--fps", 30)
    process.wait_for_stderr("(Reading)")
    process.stdout.close()
    process.write(encode_json_lines(draw_strokes(RING)))
    assert (process.wait(), process.stderr.read()) == (0, "")


def test_spot_keeps_all_gestures_without_blocking_on_slow_reader(
    start_spot, stroke_model_path, udp_socket
):
    process = start_spot(
        stroke_model_path, "-", "--osc", udp_socket.getsockname()[1], pipesize=4096
    )
    labels = [RING, PEAK] * 30
    received_labels = []
    for start in range(0, len(labels), 20):  # in total, more events than a pipe holds
        process.write(encode_json_lines([*draw_strokes(*labels[start : start + 20]), *[None] * 20]))
        received_labels += [OscMessage(udp_socket.recv(999)).params[0] for _ in range(20)]
    assert received_labels == labels
    assert summarize_events(
        map(json.loads, process.communicate()[0].splitlines())
    ) == summarize_gestures(*labels)


def test_spot_reports_recording_without_gestures(start_spot, stroke_model_path, tmp_path):
    write([kx.Take([[1, 2]] * 40, ["cursor"])], tmp_path / "still.csv")
    stdout, stderr = start_spot(stroke_model_path, tmp_path / "still.csv").communicate()
    assert not stdout
    assert "No gesture in 40 frames" in stderr


def test_spot_exits_on_sigint_while_stdout_is_blocked(
    start_spot, stroke_model_path, recording_path
):
    process = start_spot(stroke_model_path, recording_path, "--states")
    # Skip the first frames, during which Numba may still be loading.
    assert "state" in {process.read_event()["type"] for _ in range(60)}
    assert process.stop_with_signal() == (130, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_spot_reports_full_disk(start_spot, stroke_model_path, recording_path):
    with Path("/dev/full").open("w") as full_device:
        process = start_spot(stroke_model_path, recording_path, stdout=full_device)
    assert process.wait() == 2
    assert process.stderr.read().startswith("Error: Events cannot be written")


def test_example_program_prints_gestures(stroke_model_path):
    example_path = Path(__file__).parents[2] / "examples/react.py"
    command = [sys.executable, example_path, stroke_model_path, "-"]
    text = encode_json_lines(draw_strokes(RING, RING))
    stdout = subprocess.check_output(command, input=text, text=True, timeout=90)
    assert stdout == "ring, number 1\nring, number 2\n"


def test_spot_sends_every_state_to_fast_reader(start_spot, stroke_model_path):
    process = start_spot(stroke_model_path, "-", "--states")
    frames = draw_strokes(*[RING, PEAK] * 10)
    events = map(json.loads, process.communicate(encode_json_lines(frames))[0].splitlines())
    assert len({event["time"] for event in events if event["type"] == "state"}) == len(frames)
