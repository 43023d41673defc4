import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from kinelex import KinelexError, progress
from kinelex.vision import model_assets

CONTENT = bytes(range(256)) * 1000


@pytest.fixture
def served_path(tmp_path, monkeypatch):
    """The path of the file that a loopback server serves as the hand model."""
    pytest.importorskip("pooch", reason="needs the camera extra")
    path = tmp_path / "site/hand_landmarker/hand_landmarker/float16/1/hand_landmarker.task"
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    asset = model_assets.MODEL_ASSETS["hand"]._replace(
        size_bytes=len(CONTENT), sha256=hashlib.sha256(CONTENT).hexdigest()
    )
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(model_assets, "BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(model_assets, "MODEL_ASSETS", {"hand": asset})
        monkeypatch.setenv("KINELEX_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("KINELEX_MODELS", raising=False)
        yield path
        server.shutdown()


def test_fetch_model_downloads_once_and_reports_progress(served_path):
    steps = []
    with progress.use_progress_callback(lambda *step: steps.append(step)):
        assert model_assets.fetch_model("hand").read_bytes() == CONTENT
    assert steps[-1] == ("Downloading hand_landmarker.task", 4, 4)
    served_path.unlink()
    assert model_assets.fetch_model("hand").read_bytes() == CONTENT


def test_fetch_model_replaces_corrupt_file(served_path):
    model_assets.fetch_model("hand").write_bytes(b"corrupt")
    assert model_assets.fetch_model("hand").read_bytes() == CONTENT


def test_fetch_model_discards_download_with_wrong_checksum(served_path, tmp_path):
    served_path.write_bytes(CONTENT[::-1])
    with pytest.raises(KinelexError, match="SHA-256 does not match"):
        model_assets.fetch_model("hand")
    assert not list((tmp_path / "cache/models").iterdir())


def test_fetch_model_suggests_models_directory_after_http_error(served_path):
    served_path.unlink()
    with pytest.raises(KinelexError, match=r"404.*KINELEX_MODELS"):
        model_assets.fetch_model("hand")


def test_fetch_model_uses_models_directory_instead_of_download(served_path, tmp_path, monkeypatch):
    monkeypatch.setenv("KINELEX_MODELS", str(tmp_path))
    with pytest.raises(KinelexError, match=r"no readable hand_landmarker\.task"):
        model_assets.fetch_model("hand")
    (tmp_path / served_path.name).write_bytes(b"local")
    assert model_assets.fetch_model("hand").read_bytes() == b"local"
