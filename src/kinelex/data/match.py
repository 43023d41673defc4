"""A recogniser's result for a take, or for a span of a stream."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Match:
    label: str | None
    """The gesture, or None if the input was rejected as outside the vocabulary."""
    confidence: float
    """The probability that `nearest` is correct. "No gesture" competes from a margin of -1."""
    nearest: str
    margin: float
    """The score's distance above the threshold. `sensitivity` shifts it by up to 1 either way."""
    joints: tuple[str, ...] = ()
    """For a rejected take, the joints that differed most from `nearest`."""
    reason: str = ""
    start: float | None = None
    """In a stream, when the gesture began, in seconds."""
    end: float | None = None
