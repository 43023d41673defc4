"""End-to-end spotting in real clips, with the real tracker and a model of other subjects' poses."""

from fractions import Fraction

import numpy as np
import pytest
lazy import av

import kinelex as kx
from benchmarks import data
from benchmarks.spotting import KANA_BY_FILE_NAME
from kinelex.vision import frames_of, track_files


@pytest.fixture(scope="module")
def spot_clips(shared, tracker_models):
    spotter = kx.Spotter(kx.Recognizer().fit(data.load_takes("jfs_syuwada", axis_count=2)))
    return lambda paths: [
        [match.label for match in spotter.spot(clip)] for clip in track_files(paths)
    ]


def test_spot_detects_static_kana_in_clips(spot_clips, shared):
    names = list(KANA_BY_FILE_NAME)[::6]
    labels_by_clip = spot_clips([shared / f"data/videos/jfs/{name}.mp4" for name in names])
    expected_by_clip = [[KANA_BY_FILE_NAME[name]] for name in names]
    is_correct = [
        labels == expected
        for labels, expected in zip(labels_by_clip, expected_by_clip, strict=True)
    ]
    assert np.mean(is_correct) > 0.7  # measured: 5 of 7 clips


def test_spot_is_invariant_to_mirroring_rotation_and_frame_rate(spot_clips, shared, tmp_path):
    def write_clip(name, pictures, fps=30, rotation_degrees=0):
        with av.open(str(tmp_path / name), "w") as container:
            stream = container.add_stream("libx264", rate=Fraction(fps), options={"crf": "12"})
            stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
            stream.set_display_rotation(rotation_degrees)
            for picture in pictures:
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return tmp_path / name

    pictures = [rgb for rgb, _ in frames_of(shared / "data/videos/jfs/na.mp4")]
    paths = [
        write_clip("mirrored.mp4", [picture[:, ::-1] for picture in pictures]),
        write_clip(
            "rotated.mp4", [np.rot90(picture) for picture in pictures], rotation_degrees=-90
        ),
        write_clip("slower.mp4", pictures[::2], fps=15),
    ]
    assert spot_clips(paths) == [["な"]] * 3
