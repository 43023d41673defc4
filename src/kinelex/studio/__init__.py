"""A local web application for selecting, recording and testing gestures."""

from kinelex.studio.server import serve_studio

__all__ = ["serve_studio"]
