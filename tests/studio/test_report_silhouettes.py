import base64
import io
import re

from PIL import Image

import kinelex as kx
from kinelex.report import write_report


def test_write_report_reduces_photos_to_silhouettes(pictures, tmp_path):
    write_report(kx.analyze([take.replace(origin=None) for take in pictures]), tmp_path / "r.html")
    encoded_images = re.findall(
        r"image\\?/png;base64,([\w+/=]+)", (tmp_path / "r.html").read_text()
    )
    color_counts = [
        len(Image.open(io.BytesIO(base64.b64decode(encoded))).getcolors(10**4))
        for encoded in encoded_images
    ]
    assert color_counts == [2] * 7
