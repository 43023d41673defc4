"""From a classifier's scores to margins for rejection, and to probabilities."""

from dataclasses import dataclass
from numbers import Real
from typing import Annotated

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import Bounds, Positive
from kinelex.errors import KinelexError


@dataclass(frozen=True)
class Calibration:
    threshold: Annotated[float, Bounds(-1e3, 1e3)]
    """The top score below which a take is rejected."""
    margin_scale: Positive
    """The difference in score that is a margin of 1."""
    inverse_temperature: Positive
    """The factor on scores that makes their softmax a probability."""

    def compute_margins(self, scores: Array, background_scores: Array) -> tuple[Array, Array]:
        """Return the margins and confidences of `[take, gesture]` scores.

        "No gesture" competes for confidence from a margin of -1, where even the highest
        sensitivity rejects a take. So confidence does not depend on the sensitivity.
        """
        background_scores = background_scores[:, None]
        margins = (scores - np.maximum(background_scores, self.threshold)) / self.margin_scale
        rejection_scores = np.maximum(background_scores, self.threshold - self.margin_scale)
        probabilities = self.compute_probabilities(np.concatenate([scores, rejection_scores], 1))
        return margins, probabilities[:, :-1]

    def compute_probabilities(self, scores: Array) -> Array:
        logits = scores.astype(float) - scores.max(1, keepdims=True)
        odds = np.exp(self.inverse_temperature * logits)
        return np.asarray(odds / odds.sum(1, keepdims=True))


def split_background_scores(scores: Array, gesture_count: int) -> tuple[Array, Array]:
    """Return `[take, gesture]`, and each take's background score or -inf without that class."""
    return scores[:, :gesture_count], scores[:, gesture_count:].max(1, initial=-np.inf)


def compute_margin_offset(sensitivity: float) -> float:
    """Map a `sensitivity` from 0 to 1 to an offset of the margin, from -1 to 1."""
    if not isinstance(sensitivity, Real) or not 0 <= float(sensitivity) <= 1:
        raise KinelexError(
            f"sensitivity must be from 0 to 1, not {sensitivity!r}.", parameter="sensitivity"
        )
    return 2 * float(sensitivity) - 1
