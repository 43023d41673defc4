"""Moment normalization and gradient orientations of a masked hand picture."""

import numpy as np

from kinelex._numba import compile_kernel
from kinelex.arrays import Array

NORMALIZED_SIZE = 48  # of the normalized image, in pixels


@compile_kernel
def align_principal_axis(
    picture: Array, tilt: float, half_width_sigmas: float, whitening_strength: float
) -> Array:
    """Resample the shading and the silhouette by moment normalization, as in deslanting text.

    The result has shape `[layer, row, column]`, with a border of one pixel. It is rotated by
    `tilt` radians, and smoothed with a 3×3 binomial filter.
    """
    height, width = picture.shape
    center_y, center_x, yy, xy, xx = _compute_moments(picture)
    cos = np.cos(tilt)
    sin = np.sin(tilt)
    rotated_yy = cos * cos * yy + 2 * cos * sin * xy + sin * sin * xx
    rotated_xy = cos * sin * (xx - yy) + (cos * cos - sin * sin) * xy
    rotated_xx = sin * sin * yy - 2 * cos * sin * xy + cos * cos * xx
    isotropic_variance = (1 - whitening_strength) * (rotated_yy + rotated_xx) / 2 + 0.1
    # The Cholesky factor of the covariance keeps rows horizontal, so it never flips the hand.
    scale_y = np.sqrt(whitening_strength * rotated_yy + isotropic_variance)
    shear = whitening_strength * rotated_xy / scale_y
    scale_x = np.sqrt(whitening_strength * rotated_xx + isotropic_variance - shear * shear)
    layers = np.zeros((2, NORMALIZED_SIZE + 4, NORMALIZED_SIZE + 4), np.float32)
    for i in range(2 * NORMALIZED_SIZE):  # 2×2 supersampling, against aliasing
        normalized_y = (i - NORMALIZED_SIZE + 0.5) * (half_width_sigmas / NORMALIZED_SIZE)
        for j in range(2 * NORMALIZED_SIZE):
            v = scale_y * normalized_y
            u = shear * normalized_y + scale_x * (j - NORMALIZED_SIZE + 0.5) * (
                half_width_sigmas / NORMALIZED_SIZE
            )
            row = center_y + 0.5 + cos * v - sin * u
            column = center_x + 0.5 + sin * v + cos * u
            if 0 <= row < height and 0 <= column < width and picture[int(row), int(column)]:
                # The offset gives a dark finger an edge against the background.
                layers[0, 2 + i // 2, 2 + j // 2] += picture[int(row), int(column)] + 128
                layers[1, 2 + i // 2, 2 + j // 2] += 1
    out = np.zeros((2, NORMALIZED_SIZE + 2, NORMALIZED_SIZE + 2), np.float32)
    for layer in range(2):
        for i in range(NORMALIZED_SIZE + 2):
            for row_offset in range(3):
                line = layers[layer, i + row_offset]
                weight = np.float32(1 + row_offset % 2)
                for j in range(NORMALIZED_SIZE + 2):
                    out[layer, i, j] += weight * (line[j] + line[j + 1] + line[j + 1] + line[j + 2])
    return out


@compile_kernel
def compute_gradient_channels(layers: Array) -> Array:
    """Decompose each gradient into the nearest two of 8 directions: `[layer, 8, row, column]`."""
    out = np.zeros((2, 8, NORMALIZED_SIZE, NORMALIZED_SIZE), np.float32)
    for layer in range(2):
        for i in range(NORMALIZED_SIZE):
            for j in range(NORMALIZED_SIZE):
                dy = layers[layer, i + 2, j + 1] - layers[layer, i, j + 1]
                dx = layers[layer, i + 1, j + 2] - layers[layer, i + 1, j]
                if dx or dy:
                    axial_channel = int(dy > 0) if abs(dy) > abs(dx) else 2 + int(dx > 0)
                    out[layer, axial_channel, i, j] = abs(abs(dy) - abs(dx))
                    diagonal_channel = 4 + 2 * int(dy > 0) + int(dx > 0)
                    out[layer, diagonal_channel, i, j] = 2**0.5 * min(abs(dy), abs(dx))
    return out


@compile_kernel
def _compute_moments(picture: Array) -> tuple[float, float, float, float, float]:
    """Return the silhouette's centroid as y and x, and its covariance as yy, xy and xx."""
    area = sum_y = sum_x = sum_yy = sum_xy = sum_xx = 0
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            is_hand = int(picture[y, x] > 0)
            area += is_hand
            sum_y += is_hand * y
            sum_x += is_hand * x
            sum_yy += is_hand * y * y
            sum_xy += is_hand * x * y
            sum_xx += is_hand * x * x
    area = max(area, 1)
    center_y = sum_y / area
    center_x = sum_x / area
    yy = sum_yy / area - center_y * center_y
    xy = sum_xy / area - center_x * center_y
    xx = sum_xx / area - center_x * center_x
    return center_y, center_x, yy, xy, xx
