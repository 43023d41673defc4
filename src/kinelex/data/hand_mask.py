"""Segments a hand from a plain background of any color, which may be unevenly lit."""

from functools import lru_cache

import numpy as np
lazy from scipy import ndimage

from kinelex.arrays import Array, compute_norm
from kinelex.errors import KinelexError

MIN_SIDE_PIXELS = 16
# Contrasts and residuals are RGB distances, in 8-bit levels.
MIN_CONTRAST = 20.0  # above the amplitude of JPEG ringing
MAX_BACKGROUND_RESIDUAL = 24.0  # median over the border, against the fitted surface
LUMINANCE_WEIGHT = 0.3  # of a brightness difference, where the hand also differs in chroma
OUTLINE_CONTRAST_FRACTION = 0.45  # of the median foreground contrast, on a lit background
_HINT = "Use a plain background, an alpha channel or a mask file."


class HandMaskError(KinelexError):
    """The hand cannot be segmented from the background."""


def compute_hand_mask(rgb: Array) -> Array:
    """Mask the largest connected region that differs from the background at the border.

    `rgb` has shape (height, width, 3), and the boolean result (height, width).
    """
    height, width = rgb.shape[:2]
    if min(height, width) < MIN_SIDE_PIXELS:
        raise KinelexError(
            f"The picture is too small to show a hand: {width}×{height} pixels. "
            f"Use at least {MIN_SIDE_PIXELS} pixels on each side."
        )
    pixels = rgb.reshape(-1, 3).astype(np.float32)
    background, residual = _fit_background(pixels, height, width)
    if residual > MAX_BACKGROUND_RESIDUAL:
        raise HandMaskError(f"The background is not plain, so the hand cannot be found. {_HINT}")
    is_lit = compute_norm(np.einsum("ij->j", background)) / len(pixels) >= 2 * MIN_CONTRAST
    if is_lit:
        contrast = _compute_shadow_suppressed_contrast(pixels, background)
    else:
        contrast = compute_norm(pixels - background)
    contrast = contrast.reshape(height, width)
    threshold = max(MIN_CONTRAST, 3 * residual)
    if is_lit and (contrast > threshold).any():
        # Excludes glare and color bleed. On black, it would exclude shaded parts of the hand.
        median_contrast = float(np.median(contrast[contrast > threshold]))
        threshold = max(threshold, OUTLINE_CONTRAST_FRACTION * median_contrast)
    regions, region_count = ndimage.label(contrast > threshold)
    areas = np.bincount(regions.ravel())
    if not region_count or not 0.005 < areas[1:].max() / len(pixels) < 0.9:
        raise HandMaskError(f"No hand stands out from the background. {_HINT}")
    return _fill_small_holes(regions == 1 + areas[1:].argmax())


def _fit_background(pixels: Array, height: int, width: int) -> tuple[Array, float]:
    """Fit a quadratic surface to each color channel by least squares, rejecting outliers.

    Return its color at every pixel, and the median residual over the border.
    """
    design_matrix, sample_indices, is_border = _build_sample_grid(height, width)
    colors = pixels[sample_indices]
    sample_terms = design_matrix[sample_indices]
    residuals = compute_norm(colors - np.median(colors[is_border], 0))
    is_inlier = is_border
    # The first fit uses only the border. Later fits add the interior samples that agree with it.
    for is_eligible in (is_border, True, True):
        threshold = max(2.5 * float(np.median(residuals[is_inlier])), MIN_CONTRAST / 2)
        is_inlier = (residuals <= threshold) & is_eligible
        inlier_terms = sample_terms[is_inlier]
        coefficients = np.linalg.solve(
            inlier_terms.T @ inlier_terms + 1e-3 * np.eye(len(inlier_terms.T)),
            inlier_terms.T @ colors[is_inlier],
        )
        residuals = compute_norm(colors - sample_terms @ coefficients)
    return design_matrix @ coefficients.astype(np.float32), float(np.median(residuals[is_border]))


@lru_cache(maxsize=8)
def _build_sample_grid(height: int, width: int) -> tuple[Array, Array, Array]:
    """Return each pixel's 6 quadratic terms, the indices of a 32×32 grid, and its border mask."""
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    design_matrix = np.stack([np.ones_like(x), x, y, x * y, x * x, y * y], -1).reshape(-1, 6)
    rows, columns = (np.linspace(0, side - 1, 32).astype(int) for side in (height, width))
    sample_indices = (rows[:, None] * width + columns).ravel()
    is_border = np.pad(np.zeros((28, 28), bool), 2, constant_values=True).ravel()
    return design_matrix.astype(np.float32), sample_indices, is_border


def _compute_shadow_suppressed_contrast(pixels: Array, background: Array) -> Array:
    """Weight chroma above luminance, unless under 2% of the pixels differ in chroma."""
    distance = compute_norm(pixels - background)
    background_direction = background / np.maximum(compute_norm(background, keepdims=True), 1)
    luminance = np.einsum("ij,ij->i", pixels - background, background_direction)
    chroma = np.sqrt(np.maximum(distance**2 - luminance**2, 0))
    if (chroma > MIN_CONTRAST / 2).mean() < 0.02:
        return distance
    has_chroma = chroma > MIN_CONTRAST / 4
    contrast: Array = 2 * chroma + LUMINANCE_WEIGHT * np.abs(luminance) * has_chroma
    return contrast


def _fill_small_holes(mask: Array) -> Array:
    """Fill dark creases and highlights, but not the ring of an OK sign."""
    holes, _ = ndimage.label(~mask)
    is_small = np.bincount(holes.ravel()) < 0.004 * mask.sum()
    filled_mask: Array = mask | is_small[holes]
    return filled_mask
