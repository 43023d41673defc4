import subprocess
import sys

import joblib
import numpy as np
import pytest
from PIL import ExifTags, Image

from kinelex import progress
from kinelex.vision import track_files
from kinelex.vision.batch import track_files_with_errors


@pytest.fixture(autouse=True)
def cache_directory(tracker_models, tmp_path, monkeypatch):
    monkeypatch.setenv("KINELEX_CACHE", str(tmp_path / "cache"))
    with joblib.parallel_config(n_jobs=1):
        yield tmp_path / "cache"


@pytest.fixture
def photo_path(palm_image, tmp_path):
    Image.fromarray(palm_image).save(tmp_path / "palm.png")
    return tmp_path / "palm.png"


def count_cache_misses(paths, **settings):
    completed_counts = []
    with progress.use_progress_callback(lambda task, count, total: completed_counts.append(count)):
        track_files(paths, **settings)
    return max(completed_counts, default=0)


def run_python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_track_files_returns_take_or_message_in_input_order(
    photo_path, palm_image, write_video, tmp_path
):
    video_path = write_video("CLIP.MP4", [palm_image] * 3, times_ms=[0, 30, 100])
    empty_path = write_video("empty.mp4", [np.zeros((48, 64, 3), np.uint8)])
    for name in ("text.jpg", "text.mov"):
        (tmp_path / name).write_text("not an image")
    invalid_paths = [
        empty_path,
        tmp_path / "text.jpg",
        tmp_path / "text.mov",
        tmp_path / "missing.png",
    ]
    with joblib.parallel_config(n_jobs=2):
        photo_take, *messages, video_take, repeated_take = track_files(
            [photo_path, *invalid_paths, video_path, photo_path]
        )

    assert (photo_take.hand, photo_take.label) == ("right", None)
    assert photo_take.source == str(photo_path)
    assert photo_take.origin == video_take.origin == "mediapipe-0.10.33/hand"
    assert video_take.times == pytest.approx([0, 0.03, 0.1])
    np.testing.assert_allclose(video_take.frames[-1, :, :2], photo_take.frames[0, :, :2], atol=0.04)
    np.testing.assert_array_equal(repeated_take.frames, photo_take.frames)
    expected_causes = [
        "shows no hand",
        "not a readable photo",
        "not a readable video",
        "cannot be read",
    ]
    for path, cause, message in zip(invalid_paths, expected_causes, messages, strict=True):
        assert path.name in message and cause in message


def test_track_files_with_errors_separates_path_from_reason(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (64, 48)).save("blank.png")
    for name in ("text.jpg", "text.mov"):
        (tmp_path / name).write_text("not an image")
    expected_reasons = {
        "blank.png": "The file shows no hand",
        "text.jpg": "The file is not a readable photo",
        "text.mov": "The file is not a readable video",
        "missing.png": "The file cannot be read",
    }
    errors = track_files_with_errors(expected_reasons)
    for error, (name, expected_reason) in zip(errors, expected_reasons.items(), strict=True):
        assert error.path == name
        assert error.reason.startswith(expected_reason) and name not in error.reason
    assert track_files(expected_reasons) == [str(error) for error in errors]


def test_track_files_accepts_exif_rotation_cmyk_and_alpha(photo_path, tmp_path):
    upright_image = Image.open(photo_path)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upright_image.resize((3200, 1800)).rotate(90, expand=True).save(
        tmp_path / "phone.jpg", exif=exif
    )
    upright_image.convert("CMYK").save(tmp_path / "print.jpg")
    upright_image.convert("RGBA").save(tmp_path / "alpha.png")
    expected_take, *takes = track_files(
        [photo_path, *(tmp_path / name for name in ("phone.jpg", "print.jpg", "alpha.png"))]
    )
    for take in takes:
        np.testing.assert_allclose(take.frames, expected_take.frames, atol=0.03)


def test_track_files_keeps_active_hand_and_drops_resting_hand(shared):
    [take] = track_files([shared / "data/videos/asl/yes.mkv"])  # the resting left is detected first
    x = take.frames[take.tracked[:, 0], 0, 0]
    assert take.hand == "right" and len(x) > 30 and (x < 0.6).all()


def test_cache_key_depends_on_content_and_settings(photo_path, palm_image):
    assert count_cache_misses([photo_path]) == 1
    renamed_path = photo_path.rename(photo_path.with_name("new_name.png"))
    assert count_cache_misses([renamed_path]) == 0
    assert track_files([renamed_path])[0].source == str(renamed_path)
    assert count_cache_misses([renamed_path], mirrored=True) == 1
    assert count_cache_misses([renamed_path], track="hands") == 1
    Image.fromarray(palm_image * 0).save(renamed_path)
    assert [count_cache_misses([renamed_path]), count_cache_misses([renamed_path])] == [1, 0]


def test_track_files_tolerates_corrupt_or_unwritable_cache(
    photo_path, cache_directory, monkeypatch
):
    [expected_take] = track_files([photo_path])
    [entry_path] = cache_directory.rglob("*.npz")
    content = entry_path.read_bytes()
    for corrupt_content in (b"", content[:-40], content[:250] + bytes(20) + content[270:]):
        entry_path.write_bytes(corrupt_content)
        np.testing.assert_array_equal(track_files([photo_path])[0].frames, expected_take.frames)
    monkeypatch.setenv("KINELEX_CACHE", str(photo_path))
    np.testing.assert_array_equal(track_files([photo_path])[0].frames, expected_take.frames)


def test_track_files_logs_nothing_and_skips_imports_when_cached(photo_path):
    code = """
import sys
from kinelex.vision import track_files
print(track_files(sys.argv[1:])[0].hand, {"mediapipe", "av", "cv2"}.isdisjoint(sys.modules))
"""
    first_run = run_python(code, photo_path)
    second_run = run_python(code, photo_path)
    assert (first_run.stdout, first_run.stderr) == ("right False\n", "")
    assert second_run.stdout == "right True\n"


def test_tracker_reports_install_command_without_camera_extra():
    code = """
import sys
sys.modules["mediapipe"] = None
from kinelex.vision import Tracker
Tracker()
"""
    assert run_python(code).stderr.endswith('pip install ".[camera]"\n')
