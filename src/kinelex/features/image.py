"""Features of a hand's picture: histograms of oriented gradients (Dalal and Triggs, 2005)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, ClassVar

import numpy as np

from kinelex.arrays import EPSILON, Array
from kinelex.bounds import Bounds, Positive
from kinelex.data import Take
from kinelex.features.base import BatchedExtractor
from kinelex.preprocessing.static_poses import extract_static_pose
lazy from kinelex.features._image_kernels import align_principal_axis, compute_gradient_channels


@dataclass(frozen=True)
class ImageExtractor(BatchedExtractor):
    """Pools 8 gradient directions of the shading and of the silhouette over a grid of cells."""

    type_tag: ClassVar = "image"

    cells_per_side: Annotated[int, Bounds(1, 48)] = 8
    tilts_radians: tuple[Annotated[float, Bounds(-4, 4)], ...] = (0.0, -0.15, 0.15)
    tilt_weights: tuple[Positive, ...] = (1.0, 0.6, 0.6)
    half_width_sigmas: Positive = 2.5
    """Standard deviations of the silhouette, from the center to the border."""
    whitening_strength: Annotated[float, Bounds(0, 1)] = 0.85
    """Below 1, so that some slant and aspect ratio remain as features."""

    def extract_batch(self, takes: Sequence[Take]) -> Array:
        pictures = np.array([extract_static_pose(take) for take in takes])
        histograms = np.zeros((len(pictures), 2, 8 * self.cells_per_side**2), np.float32)
        for histogram, picture in zip(histograms, pictures, strict=True):
            for tilt, weight in zip(self.tilts_radians, self.tilt_weights, strict=True):
                layers = align_principal_axis(
                    picture, tilt, self.half_width_sigmas, self.whitening_strength
                )
                gradients = compute_gradient_channels(layers)
                size = gradients.shape[-1]
                pooling = _build_pooling_matrix(self.cells_per_side, size)
                rows = (gradients.reshape(-1, size) @ pooling.T).reshape(-1, size, len(pooling))
                histogram += weight * (pooling @ rows).reshape(2, -1)
        histograms /= 2 * histograms.sum(2, keepdims=True) + EPSILON
        # The square root (a Hellinger map) keeps strong edges from dominating faint ones.
        return np.sqrt(histograms).reshape(len(pictures), -1)


@cache
def _build_pooling_matrix(cell_count: int, pixel_count: int) -> Array:
    """Return `[cell, pixel]` Gaussian weights. Overlapping cells tolerate small finger shifts."""
    positions = (np.arange(pixel_count) + 0.5) * cell_count / pixel_count - 0.5
    return np.asarray(np.exp(-2 * (positions - np.arange(cell_count)[:, None]) ** 2), np.float32)
