import io
import tarfile
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from kinelex.vision import frames_of


@pytest.fixture(scope="session")
def read_clip(shared):
    return lambda name: [rgb for rgb, _ in frames_of(shared / "data/videos" / name)]


@pytest.fixture(scope="session")
def palm_image(read_clip):
    """640×360, not mirrored: an open right hand, palm to the camera, left of centre."""
    return read_clip("jfs/te.mp4")[40]


@pytest.fixture(scope="session")
def cropped_photos(shared):
    with tarfile.open(shared / "data/shapes/massey_asl.tar") as archive:
        names = sorted(name for name in archive.getnames() if name.endswith(".jpeg"))[::250]
        files = {name: io.BytesIO(archive.extractfile(name).read()) for name in names}
    return {name: np.asarray(Image.open(file).convert("RGB")) for name, file in files.items()}


@pytest.fixture
def write_video(tmp_path):
    """Return a function that encodes `images`, at `times_ms`, to a video file."""
    av = pytest.importorskip("av", reason="needs the camera extra")

    def write(name, images, times_ms=None, display_rotation=None, pixel_aspect_ratio=None):
        with av.open(str(tmp_path / name), "w") as container:
            stream = container.add_stream("libx264", rate=30, options={"crf": "12"})
            stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
            stream.codec_context.time_base = Fraction(1, 1000)
            if display_rotation:
                stream.set_display_rotation(**display_rotation)
            if pixel_aspect_ratio:
                stream.codec_context.sample_aspect_ratio = pixel_aspect_ratio
            for index, image in enumerate(images):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
                frame.pts = times_ms[index] if times_ms else 40 * index
                frame.time_base = Fraction(1, 1000)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return tmp_path / name

    return write
