import numpy as np
import pytest

import kinelex as kx
from kinelex.features.wrist_angles import build_rotation_matrices, compute_palm_axes


def build_rotated_takes(shapes, max_roll, *, has_angles):
    """Return randomly rotated takes of two poses, which are identical above `max_roll` degrees."""
    rng = np.random.default_rng(0)
    labels = ("open", "fist")
    templates = {label: next(take for take in shapes if take.label == label) for label in labels}
    takes = []
    for index, angles in enumerate(rng.uniform((-80, -15, -15), (80, 15, 15), (800, 3))):
        label = labels[index % 2]
        template = templates["open" if angles[0] > max_roll else label]
        palm_axes = compute_palm_axes(template.frames, template.skeleton)[0]
        rotation = build_rotation_matrices(angles[None])[0]
        frames = (template.frames - template.frames[:, :1]) @ palm_axes @ rotation.T
        metadata = {
            "label": label,
            "person": index // 2 % 4,
            "angles": angles if has_angles else None,
        }
        takes.append(kx.Take(frames, template.skeleton, **metadata))
    return takes


@pytest.fixture(scope="module")
def analysis(shapes):
    return kx.analyze(build_rotated_takes(shapes, 25, has_angles=True))


@pytest.mark.parametrize("has_angles", [True, False])
@pytest.mark.parametrize("max_roll", [25, 50])
def test_widest_range_ends_where_shapes_become_identical(shapes, max_roll, has_angles):
    analysis = kx.analyze(build_rotated_takes(shapes, max_roll, has_angles=has_angles))
    ranges = analysis.widest_range(0.95)
    assert ranges["roll"] == pytest.approx((-80, max_roll), abs=10)
    assert ranges["pitch"] == pytest.approx((-15, 15), abs=10)
    by_roll = analysis.accuracy_by_angle().query("axis == 'roll'").set_index("angle")["accuracy"]
    assert by_roll[0] == 1
    assert by_roll[70] < 0.75


def test_limited_range_lowers_variation_and_raises_accuracy(analysis):
    unlimited = analysis.barometers()
    limited = analysis.barometers(ranges="limited")
    assert unlimited.variation == 1
    assert limited.variation == pytest.approx((40 / 160) ** (1 / 3), abs=0.02)
    assert limited.accuracy > 0.98 > unlimited.accuracy
    assert limited.separation > unlimited.separation


def test_select_scores_only_takes_within_ranges(analysis):
    assert analysis.select(2, ranges={"roll": (-60, 15)}).accuracy == 1


@pytest.mark.parametrize(
    ("ranges", "message"),
    [({"roll": (100, 120)}, "No take lies within"), ({"rol": (0, 1)}, "Did you mean 'roll'")],
)
def test_barometers_reject_invalid_ranges(analysis, ranges, message):
    with pytest.raises(kx.KinelexError, match=message) as raised:
        analysis.barometers(ranges=ranges)
    assert raised.value.parameter == "ranges"


@pytest.mark.parametrize("depth_scale", [None, 0, 0.2])
def test_angles_are_unknown_for_missing_or_misscaled_depth(shapes, depth_scale):
    takes = [
        take.replace(
            take.frames[..., :2]
            if depth_scale is None
            else take.frames * np.array([1, 1, depth_scale])
        )
        for take in build_rotated_takes(shapes, 90, has_angles=False)[:100]
    ]
    analysis = kx.analyze(takes)
    assert analysis.barometers().variation is None
    with pytest.raises(kx.KinelexError, match="unknown"):
        analysis.widest_range()
