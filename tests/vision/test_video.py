from fractions import Fraction

import numpy as np
import pytest

from kinelex import KinelexError
from kinelex.vision import frames_of

IMAGE = np.zeros((48, 64, 3), np.uint8)
# One red corner distinguishes all rotations and flips, and RGB from BGR.
IMAGE[:16, :32, 0] = 255


def read_single_image(path):
    [(rgb, _)] = frames_of(path)
    assert rgb.flags.c_contiguous
    return rgb


def is_similar(actual, expected):
    return actual.shape == expected.shape and np.abs(actual.astype(int) - expected).mean() < 5


def test_frames_of_yields_container_times_from_zero(write_video):
    path = write_video("uneven.mkv", [IMAGE] * 4, times_ms=[500, 520, 600, 900])
    assert [time for _, time in frames_of(path)] == pytest.approx([0, 0.02, 0.1, 0.4])


@pytest.mark.parametrize("is_flipped", [False, True])
@pytest.mark.parametrize("quarter_turn_count", range(4))
def test_frames_of_applies_display_matrix(write_video, quarter_turn_count, is_flipped):
    path = write_video(
        "phone.mp4",
        [IMAGE],
        display_rotation={"degrees": 90 * quarter_turn_count, "hflip": is_flipped},
    )
    assert is_similar(
        read_single_image(path), np.rot90(IMAGE, quarter_turn_count)[:, :: -1 if is_flipped else 1]
    )


def test_frames_of_resamples_to_square_pixels(write_video):
    path = write_video("camcorder.mp4", [IMAGE[:, ::2]], pixel_aspect_ratio=Fraction(2))
    assert is_similar(read_single_image(path), IMAGE)


def test_frames_of_accepts_non_utf8_metadata(write_video):
    path = write_video("old.mp4", [IMAGE])
    path.write_bytes(path.read_bytes().replace(b"VideoHandler", b"Vid\xe9oHandler"))
    assert is_similar(read_single_image(path), IMAGE)


def test_frames_of_accepts_special_characters_in_path(write_video, monkeypatch):
    path = write_video("plain.mp4", [IMAGE])
    monkeypatch.chdir(path.parent)
    assert is_similar(read_single_image(path.rename("take:1 あ%d.mp4")), IMAGE)


def test_frames_of_names_truncated_or_missing_file(write_video):
    path = write_video("truncated.mp4", [IMAGE])
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(KinelexError, match=r"truncated\.mp4: The file is not a readable video"):
        list(frames_of(path))
    with pytest.raises(KinelexError, match=r"missing\.mp4: The file does not exist"):
        list(frames_of(path.with_name("missing.mp4")))


def test_frames_of_reports_missing_camera_without_native_logs(capfd):
    pytest.importorskip("cv2", reason="needs the camera extra")
    with pytest.raises(KinelexError, match="Camera 97 returns no images"):
        next(frames_of(97))
    assert capfd.readouterr().err == ""
