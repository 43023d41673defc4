import numpy as np
import pytest

from kinelex.simulate.shapes.camera import find_occluded_joints, simulate_landmarks
from kinelex.simulate.shapes.rasterizer import BACKGROUND_DEPTH, draw_capsule, render_capsules

SIZE = 40
FRONT_LIGHT = np.array([[0, 0, -1.0]])


def compute_reference_depth(first, second):
    """Return the minimum depth over 400 spheres interpolated from `first` to `second`."""
    x, y, z, radius = np.linspace(first, second, 400).T[..., None, None]
    rows, columns = np.indices((SIZE, SIZE))
    squared_heights = radius**2 - (columns - x) ** 2 - (rows - y) ** 2
    return np.where(
        squared_heights > 0, z - np.sqrt(squared_heights.clip(0)), BACKGROUND_DEPTH
    ).min(0)


@pytest.mark.parametrize("seed", range(30))
def test_draw_capsule_matches_reference_depth(seed):
    rng = np.random.default_rng(seed)
    first, second = rng.uniform([0, 0, -20, 5], [SIZE, SIZE, 20, 7], (2, 4)).astype(np.float32)
    if seed % 2:
        second[:2] = first[:2] + seed // 8 * 0.4  # viewed along or near its axis
    depth = np.full((SIZE, SIZE), BACKGROUND_DEPTH)
    draw_capsule(first, second, depth)
    expected = compute_reference_depth(first, second)
    is_overlap = (depth < BACKGROUND_DEPTH) & (expected < BACKGROUND_DEPTH)
    assert (
        is_overlap.sum()
        >= 0.99 * ((depth < BACKGROUND_DEPTH) | (expected < BACKGROUND_DEPTH)).sum()
    )
    assert np.abs(depth - expected)[is_overlap].mean() < 0.01


def test_render_equalizes_gray_levels():
    [picture] = render_capsules(
        np.array([[[20, 20, 0, 18]]]), np.array([[0, 0]]), FRONT_LIGHT + 0.3, SIZE
    )
    assert np.percentile(picture[picture > 0], [25, 50, 75]) == pytest.approx([64, 128, 191], abs=4)


def test_occlusion_is_independent_of_draw_order():
    spheres = np.array([[[20, 20, -10, 14], [20, 20, 20, 4]]])
    front_only = render_capsules(spheres, np.array([[0, 0]]), FRONT_LIGHT, SIZE)
    assert front_only[0, 20, 20] > front_only[0, 20, 33] > front_only[0, 20, 35] == 0
    for order in ([[0, 0], [1, 1]], [[1, 1], [0, 0]]):
        assert (render_capsules(spheres, np.array(order), FRONT_LIGHT, SIZE) == front_only).all()


def test_surface_facing_light_is_brighter():
    spheres = np.full((2, 1, 4), [20, 20, 0, 14])
    lights = np.array([[1, 0, -1.0], [0, 1, -1.0]])
    from_right, from_below = render_capsules(spheres, np.array([[0, 0]]), lights, SIZE)
    assert from_right[20, 30] > from_right[20, 10]
    assert from_below[30, 20] > from_below[10, 20]


def test_capsules_outside_picture_draw_nothing():
    spheres = np.array([[[-90, 20, 0, 5], [20, 900, 0, 5], [900, 20, 0, 5]]])
    assert not render_capsules(spheres, np.array([[0, 0], [1, 1], [2, 2]]), FRONT_LIGHT, SIZE).any()


def test_occluded_fingertip_has_more_landmark_noise():
    hand = np.array(
        [[0, 0, 0]]
        + [[0.4 - finger / 5, 1 + joint / 3, 0] for finger in range(5) for joint in range(4)]
    )
    hand[12] = [0, 0.5, 0.5]
    rotated_hand = hand * [-1, 1, -1]
    assert find_occluded_joints(np.array([hand, rotated_hand]))[:, 12].tolist() == [True, False]
    rng = np.random.default_rng(0)
    occluded_x, visible_x = (
        simulate_landmarks(np.tile(pose, (200, 1, 1)), rng)[:, 12, 0]
        for pose in (hand, rotated_hand)
    )
    assert occluded_x.std() > 2 * visible_x.std()
