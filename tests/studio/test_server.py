"""The studio's server, over real sockets."""

import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import kinelex as kx
from kinelex.simulate import simulate_motions
from kinelex.store import Project
from kinelex.studio import serve_studio
from tests.live.conftest import restore_sigint_handler
from tests.studio.helpers import create_shape_takes, create_stroke_takes

CSV_CONTENT = b"take,gesture,time,p_x,p_y\n1,up,0,0,0\n1,up,1,0,1\n"


def connect_camera(studio, token=None, **options):
    query = f"token={token or studio.query['token']}&project=test.kinelex"
    return connect(f"ws://{studio.host}/api/camera?{query}", proxy=None, **options)


def upload_files(studio, files, **query):
    manifest = json.dumps([[name, len(content)] for name, content in files.items()]).encode()
    body = manifest + b"\n" + b"".join(files.values())
    status, response, _ = studio.send_request("/api/import", body, **query)
    return status, json.loads(response)


def test_api_requires_token_host_and_origin(start_studio):
    studio = start_studio()
    assert studio.send_request("/api/get_summary", b"{}")[0] == 200
    assert studio.send_request("/api/get_summary", b"{}", token="wrong")[0] == 403
    foreign_origin = {"Origin": "http://localhost:1"}
    assert studio.send_request("/api/get_summary", b"{}", foreign_origin)[0] == 403
    assert studio.send_request("/", headers={"Host": "elsewhere.invalid"})[0] == 403
    for options in ({"token": "wrong"}, {"origin": "http://localhost:1"}):
        with pytest.raises(InvalidStatus, match="403"):
            connect_camera(studio, **options)
    status, _, headers = studio.send_request("/", token="")
    assert status == 200
    assert "default-src 'self'" in headers["Content-Security-Policy"]


def test_paths_outside_directory_are_rejected(start_studio, tmp_path):
    studio = start_studio()
    assert studio.send_request("/api/get_summary", b"{}", project="../test.kinelex")[0] == 422
    assert studio.send_request("/studio/web/../server.py")[0] == 404
    assert "Name the project" in studio.call_api("create_project", 422, name="../out")["error"]
    assert "exists" in studio.call_api("create_project", 422, name="test")["error"]
    for name in ("../a.csv", str(tmp_path / "a.csv"), "C:a.csv", "b\\..\\..\\a.csv"):
        assert "not a relative file path" in upload_files(studio, {name: CSV_CONTENT})[1]["error"]


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"{}", b'{"id": "one"}', b'{"id": 1, "more": 2}', b'{"workspace": 1}']
)
def test_malformed_request_returns_single_line_error(start_studio, body):
    status, response, _ = start_studio().send_request("/api/show_take", body)
    assert status == 422
    assert "\n" not in json.loads(response)["error"]


def test_oversized_request_is_rejected_before_reading(start_studio):
    studio = start_studio()
    for endpoint in ("import", "get_summary"):
        status, response, _ = studio.send_request(
            f"/api/{endpoint}", b"", {"Content-Length": str(3 << 30)}
        )
        assert (status, b"MB at a time" in response) == (422, True)


def test_import_uses_relative_paths_and_skips_duplicates(start_studio):
    studio = start_studio()
    status, response = upload_files(studio, {"empty.csv": b"\0\1"})
    assert status == 422
    assert "empty.csv" in response["error"]
    assert "kinelex-" not in response["error"]
    assert upload_files(studio, {"a.csv": CSV_CONTENT})[1]["added"] == 1
    assert upload_files(studio, {"a.csv": CSV_CONTENT})[1]["known"] == 1
    assert [take.source for take in studio.read_takes().values()] == ["a.csv"]


def test_import_error_names_command_that_sets_encoding(start_studio):
    studio = start_studio()
    content = CSV_CONTENT.replace(b"up", "arrière".encode("cp1252"))
    status, response = upload_files(studio, {"legacy.csv": content})
    assert status == 422
    assert "legacy.csv" in response["error"]
    assert "save as CSV UTF-8" in response["error"]
    assert "`kinelex import --encoding`" in response["error"]
    assert not studio.read_takes()


def test_import_reports_progress_and_adds_nothing_when_canceled(start_studio):
    studio = start_studio()
    files = {f"up/{index}.csv": CSV_CONTENT for index in range(5000)}
    with ThreadPoolExecutor() as pool:
        import_future = pool.submit(upload_files, studio, files, job="j")
        while not (progress := json.loads(studio.send_request("/api/progress", b"", job="j")[1])):
            assert not import_future.done()
            time.sleep(0.01)
        studio.send_request("/api/cancel", b"", job="j")
    assert progress[0][2] == 5000
    assert import_future.result()[1]["error"].endswith("Cancelled.")
    assert not studio.read_takes()


def test_stale_change_returns_409(start_studio):
    studio = start_studio(create_stroke_takes())
    summary = studio.call_api("get_summary")
    with Project.open(studio.project_path) as project:
        project.edit(1, None, label="ring")
    studio.call_api("edit_take", 409, id=1, edits={"label": "loop"}, expect=summary["version"])
    assert studio.read_takes()[1].label == "ring"

    studio.call_api("save_choices", choices={"pinned": ["vee"]}, before=summary["choices"])
    studio.call_api("save_choices", 409, choices={"banned": ["vee"]}, before=summary["choices"])
    assert studio.call_api("get_summary")["choices"]["pinned"] == ["vee"]


def test_response_size_is_independent_of_take_count(start_studio):
    studio = start_studio(create_stroke_takes(takes_per_label=100))
    listing = studio.call_api("list_takes", page=99)
    assert (listing["total"], listing["first"], len(listing["takes"])) == (300, 280, 20)
    assert len(studio.call_api("list_confusions", first="vee", second="vee")["takes"]) == 12
    assert len(studio.call_api("get_overview")["gestures"]) == 3


def test_compare_gestures_returns_warping_path_and_joint_weights(start_studio):
    takes = simulate_motions(3, 2)
    studio = start_studio(takes)
    pair = studio.call_api("get_overview")["pairs"][0]
    comparison = studio.call_api("compare_gestures", first=pair["first"], second=pair["second"])
    steps = np.diff(comparison["path"], axis=0)
    assert (comparison["path"][0], steps.min(), steps.max()) == ([0, 0], 0, 1)
    for side, label in zip(comparison["sides"], (pair["first"], pair["second"]), strict=True):
        take = studio.read_takes()[side["id"]]
        assert take.label == label
        displacements = np.linalg.norm(np.ptp(take.frames, axis=0), axis=1)
        joint_weights = side["emphasis"]
        assert joint_weights[displacements.argmax()] > 0.9 > joint_weights[displacements.argmin()]


def test_show_take_is_invariant_to_up_axis(start_studio):
    take = simulate_motions(1, 1)[0]
    studio = start_studio([take, take.replace(take.frames[..., [1, 2, 0]])])
    upright, rotated = (
        np.array(studio.call_api("show_take", id=id)["clip"]["frames"]) for id in (1, 2)
    )
    np.testing.assert_allclose(upright, rotated, atol=0.002)
    assert upright[0, :, 1].argmin() == take.skeleton.index("head")


def test_save_capture_segments_repetitions_and_conforms_to_2d_layout(start_studio):
    pytest.importorskip("mediapipe", reason="needs the camera extra")
    hand = create_shape_takes()[0]
    studio = start_studio([hand.replace(hand.frames[..., :2])])
    offsets = np.r_[np.zeros(20), 0.3 * np.sin(np.linspace(0, np.pi, 30)), np.zeros(20)]
    captured_frames = [
        {"time": 100 + index / 30, "frame": (hand.frames[0] + np.array([offset, 0, 0])).tolist()}
        for index, offset in enumerate(np.tile(offsets, 3))
    ]
    capture = {"input": "hand", "samples": captured_frames}
    response = studio.call_api(
        "save_capture", capture=capture, label="nudge", person="", cut="repetitions", count=3
    )
    added_takes = [studio.read_takes()[item["id"]] for item in response["takes"]]
    assert [(take.label, take.frames.shape[2]) for take in added_takes] == [("nudge", 2)] * 3
    assert all(0.7 < take.duration < 2 for take in added_takes)


def test_camera_socket_reports_undecodable_image(tracker_models, start_studio):
    with connect_camera(start_studio()) as websocket:
        websocket.send('{"input": "hand"}')
        assert len(json.loads(websocket.recv())["figure"]["joints"]) == 21
        websocket.send(b"no picture at all")
        assert "no readable picture" in json.loads(websocket.recv())["error"]


def test_server_rejects_used_port_and_non_project_file(start_studio, tmp_path):
    port = int(start_studio(None).host.split(":")[1])
    with pytest.raises(kx.KinelexError, match=rf"Port {port} is in use"), serve_studio(port=port):
        pass
    (csv_path := tmp_path / "table.csv").write_bytes(CSV_CONTENT)
    with pytest.raises(kx.KinelexError, match=r"table\.csv"), serve_studio(csv_path):
        pass
    assert csv_path.read_bytes() == CSV_CONTENT


def test_command_prints_url_and_exits_on_sigint(tmp_path):
    command = [sys.executable, "-m", "kinelex", "studio", "new.kinelex", "--no-browser"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, preexec_fn=restore_sigint_handler
    ) as process:
        url = process.stdout.readline()
        process.send_signal(signal.SIGINT)
    assert url.startswith("http://127.0.0.1:")
    assert process.returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["new.kinelex"]


def test_summary_reflects_edits_deletion_and_undo(start_studio):
    studio = start_studio(create_stroke_takes())

    def get_counts():
        summary = studio.call_api("get_summary")
        take_counts = {gesture["name"]: gesture["takes"] for gesture in summary["gestures"]}
        return take_counts, summary["background"]

    snapshots = [get_counts()]
    with Project.open(studio.project_path) as project:
        for edits in ({"label": None}, {"trim": (0, 4)}, {"label": "vee"}, {"enabled": False}):
            project.edit(1, None, **edits)
            snapshots.append(get_counts())
        project.delete([2], None)
        assert get_counts()[0] == {"circle": 4, "swipe": 6, "vee": 6}
        assert (snapshots[1][1], snapshots[2][1]) == pytest.approx((15 / 30, 3 / 30), abs=0.04)
        assert snapshots[3][0]["vee"] == 7
        for expected_counts in reversed(snapshots):
            project.undo(None)
            assert get_counts() == expected_counts
