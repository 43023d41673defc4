"""The formulas of Celebi et al. and of their baselines."""

import numpy as np
import pytest

import kinelex as kx
from kinelex.features.coordinates import compute_motion_coordinates
from kinelex.methods.lda_dtw import fit_discriminant
from tests import reference

JOINTS = ["shoulder_left", "shoulder_right", "hand_left", "hand_right"]


def build_reach(label, left_rise, right_rise, scale=1.0, offset=0.0):
    """Return a take in which the hands rise by the given number of shoulder widths."""
    frames = np.tile([[-0.5, 0], [0.5, 0], [-1, -1], [1, -1]], (32, 1, 1))
    frames[:, 2:, 1] += np.linspace(0, [left_rise, right_rise], 32)
    return kx.Take(scale * frames + offset, JOINTS, label=label)


@pytest.fixture(scope="module")
def noisy_takes():
    rng = np.random.default_rng(0)
    takes = [build_reach(label, *rise) for label, rise in [("a", (2, 0)), ("b", (0.5, 1))] * 2]
    return [take.replace(take.frames + rng.normal(0, 0.02, take.frames.shape)) for take in takes]


def test_motion_coordinates_remove_shoulder_center_and_width():
    expected = build_reach("a", 2, 0).frames
    np.testing.assert_allclose(
        compute_motion_coordinates(build_reach("a", 2, 0, 0.3, 5)), expected, atol=1e-5
    )


def test_weighted_dtw_weights_match_worked_example():
    takes = [build_reach("a", 1, 0), build_reach("a", 3, 0), build_reach("b", 0.75, 9)]
    weights = kx.Recognizer("weighted-dtw", clamp=(0.5, 4.5, 0, 2), beta=2).fit(takes).weights_
    # The mean activities 2, 0.75 and 9 are clamped to 0.75, 0.125 and 2.
    assert weights.table.loc["a"].tolist() == pytest.approx([0, 0, 1, 0])
    raw_weights = 1 - np.exp(-2 * np.array([0.125, 2]))
    assert weights.table.loc["b", JOINTS[2:]].tolist() == pytest.approx(
        raw_weights / raw_weights.sum(), 1e-4
    )


def test_beta_maximizes_between_to_within_cost_ratio(noisy_takes):
    weights = kx.Recognizer("weighted-dtw", clamp=(0, 100)).fit(noisy_takes).weights_
    motions = [compute_motion_coordinates(take) for take in noisy_takes]
    labels = [take.label for take in noisy_takes]
    path_lengths = np.array(
        [np.linalg.norm(np.diff(motion, axis=0), axis=2).sum(0) for motion in motions]
    )
    activity = {"a": path_lengths[::2].mean(0), "b": path_lengths[1::2].mean(0)}
    for beta in weights.curve.index[::4]:
        raw_weights = [1 - np.exp(-beta * activity[label].astype(float)) for label in labels]
        costs = [
            [
                reference.joint_weighted_dtw(query, template, joint_weights / joint_weights.sum())
                for template, joint_weights in zip(motions, raw_weights, strict=True)
            ]
            for query in motions
        ]
        within_cost, between_cost = reference.compute_within_between_costs(costs, labels)
        assert weights.curve[beta] == pytest.approx(between_cost / within_cost, 1e-4)
    assert weights.beta == weights.curve.idxmax()


def test_beta_grid_reaches_both_limits(motions):
    curve = kx.Recognizer("weighted-dtw").fit(motions).weights_.curve
    min_beta_weights, near_zero_beta_weights, max_beta_weights = (
        kx.Recognizer("weighted-dtw", beta=beta).fit(motions).weights_.table
        for beta in (curve.index[0], 1e-9, curve.index[-1])
    )
    np.testing.assert_allclose(min_beta_weights, near_zero_beta_weights, rtol=0.02)
    np.testing.assert_allclose(max_beta_weights, 1 / 20, rtol=0.02)


def test_global_dtw_weights_match_per_joint_costs(noisy_takes):
    motions = [compute_motion_coordinates(take) for take in noisy_takes]
    gains = []
    for joint in range(4):
        trajectories = [motion[:, [joint]] for motion in motions]
        costs = [
            [reference.joint_weighted_dtw(query, template, np.ones(1)) for template in trajectories]
            for query in trajectories
        ]
        within_cost, between_cost = reference.compute_within_between_costs(
            costs, [take.label for take in noisy_takes]
        )
        gains.append(max(0, (between_cost - within_cost) / between_cost))
    table = kx.Recognizer("global-dtw").fit(noisy_takes).weights_.table
    np.testing.assert_allclose(table, [np.divide(gains, sum(gains))] * 2, atol=1e-4)


def test_discriminant_is_proportional_to_separation_and_non_negative():
    within_class_costs = np.array([[1, 5, 4], [1, 5, 4.0]])
    weights = fit_discriminant(within_class_costs, within_class_costs + np.array([3, 1, -2]))
    assert (weights / weights.sum()).tolist() == pytest.approx([0.75, 0.25, 0])


@pytest.mark.parametrize("method", ["weighted-dtw", "lda-dtw"])
def test_largest_weight_is_on_moving_arm(motions, method):
    table = kx.Recognizer(method).fit(motions).weights_.table
    np.testing.assert_allclose(table.sum(axis=1), 1)
    for side in ("left", "right"):
        assert table.loc[f"{side} wave"].idxmax() in (
            f"hand_{side}",
            f"wrist_{side}",
            f"elbow_{side}",
        )


def fit_joint_names(takes, joints):
    return set(kx.Recognizer("equal-dtw", joints=joints).fit(takes).weights_.table)


def test_joints_arms_selects_six_arm_joints(motions):
    expected = {
        f"{part}_{side}" for part in ("elbow", "wrist", "hand") for side in ("left", "right")
    }
    assert fit_joint_names(motions, "arms") == expected


def test_joints_accepts_alternative_spellings(motions):
    assert fit_joint_names(motions, ["Head", "RightHand"]) == {"head", "hand_right"}


def test_joints_rejects_unknown_name(motions):
    with pytest.raises(kx.KinelexError, match="Did you mean 'head'"):
        fit_joint_names(motions, ["haed"])


def test_dtw_spread_and_conflict_match_reference():
    rises = {"a": [1, 1.2, 2], "b": [3, 3.1, 4.5]}
    takes = [build_reach(label, rise, 0) for label in rises for rise in rises[label]]
    series = [compute_motion_coordinates(take).reshape(32, -1) for take in takes]
    spreads = [
        np.mean([reference.dtw(series[i], series[j]) for i in rows for j in rows if i < j])
        for rows in (range(3), range(3, 6))
    ]
    analysis = kx.analyze(takes, "dtw")
    assert analysis.ranking["spread"][["a", "b"]].tolist() == pytest.approx(spreads, 1e-4)
    expected = sum(spreads) / reference.dtw(series[1], series[4])
    assert analysis.conflicts.loc["a", "b"] == pytest.approx(expected, 1e-4)
