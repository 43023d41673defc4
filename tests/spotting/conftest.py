import pytest

import kinelex as kx
from tests.spotting.stream_builder import build_takes


@pytest.fixture(scope="package")
def recognizer():
    """A model of three motions and five static poses, from three takes each and no background."""
    shapes = ("fist", "open", "point", "thumbs_up", "thumbs_down")
    return kx.Recognizer().fit(build_takes("left", "right", "circle", *shapes))


@pytest.fixture
def spotter(recognizer):
    recognizer.sensitivity = 0.5
    return kx.Spotter(recognizer)
