"""Live input and output: frames from a camera, standard input or OSC, and the resulting events."""

# Lazy, because the access policy and the outputs do not need the recogniser.
lazy from kinelex.live.feed import Feed

__all__ = ["Feed"]
