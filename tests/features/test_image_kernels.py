import numpy as np
from scipy import ndimage

from kinelex.features._image_kernels import (
    NORMALIZED_SIZE,
    align_principal_axis,
    compute_gradient_channels,
)

HALF_WIDTH_SIGMAS = 2.5
WHITENING_STRENGTH = 0.85


def test_gradient_channels_sum_to_gradient():
    layers = (
        np.random.default_rng(0)
        .normal(size=(2, NORMALIZED_SIZE + 2, NORMALIZED_SIZE + 2))
        .astype(np.float32)
    )
    directions = np.array([(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)])
    unit_vectors = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    channels = compute_gradient_channels(layers)
    expected = 2 * np.array(np.gradient(layers, axis=(1, 2)))[:, :, 1:-1, 1:-1]
    np.testing.assert_allclose(
        np.einsum("kwij,wa->akij", channels, unit_vectors), expected, atol=1e-5
    )
    assert (channels >= 0).all()
    assert (channels > 0).sum(1).max() == 2


def test_align_principal_axis_matches_reference(pictures):
    picture = pictures[0].picture
    points = np.argwhere(picture)
    covariance = np.cov(points.T, bias=True)
    shrunk_covariance = WHITENING_STRENGTH * covariance + np.eye(2) * (
        (1 - WHITENING_STRENGTH) * covariance.trace() / 2 + 0.1
    )
    grid = (
        (
            np.indices((2 * NORMALIZED_SIZE, 2 * NORMALIZED_SIZE)).reshape(2, -1)
            - NORMALIZED_SIZE
            + 0.5
        )
        * HALF_WIDTH_SIGMAS
        / NORMALIZED_SIZE
    )
    coordinates = points.mean(0)[:, None] + np.linalg.cholesky(shrunk_covariance) @ grid
    silhouette = ndimage.map_coordinates(picture > 0, coordinates, order=0, mode="grid-constant")
    pooled = np.pad(silhouette.reshape(NORMALIZED_SIZE, 2, NORMALIZED_SIZE, 2).sum((1, 3)), 1)
    expected = ndimage.convolve(pooled, np.outer([1, 2, 1], [1, 2, 1]), mode="constant")
    np.testing.assert_allclose(
        align_principal_axis(picture, 0.0, HALF_WIDTH_SIGMAS, WHITENING_STRENGTH)[1], expected
    )
