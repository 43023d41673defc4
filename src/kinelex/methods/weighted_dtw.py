"""Celebi et al. (2013): each gesture weights the joints by how much it moves them."""

from dataclasses import dataclass

import numpy as np

from kinelex.arrays import EPSILON, Array, compute_norm, group_indices
from kinelex.errors import KinelexError
from kinelex.methods.dtw import (
    DtwTrainer,
    compute_mean_costs,
    compute_pairwise_costs,
    normalize_weights,
    sample_each_class,
)
from kinelex.methods.labeled_features import LabeledFeatures
from kinelex.runtime.classifiers.metrics import BetaSearch, DtwMetric

CLAMP_PERCENTILES = (25, 85)  # below is tracker jitter; above, a hand would dominate its elbow
BETA_CANDIDATE_COUNT = 9


@dataclass(frozen=True)
class WeightedDtwTrainer(DtwTrainer):
    """`clamp` is (T1, T2) or (T1, T2, D_a, D_b). Either parameter is fitted if it is None."""

    clamp: tuple[float, ...] | None = None
    beta: float | None = None

    def fit_metric(self, data: LabeledFeatures) -> DtwMetric:
        activity = compute_joint_activity(data)
        clamp = _resolve_clamp(self.clamp, activity[np.unique(data.labels)])
        activity = clamp_activity(activity, *clamp)
        betas = _list_beta_candidates(self.beta, activity)
        sample = sample_each_class(data)
        weights = [compute_joint_weights(activity, beta) for beta in betas]
        ratios = np.array([_compute_discriminant_ratio(sample, one) for one in weights])
        index = np.nan_to_num(ratios).argmax()
        return DtwMetric(weights[index], BetaSearch(clamp, float(betas[index]), betas, ratios))


def compute_joint_activity(data: LabeledFeatures) -> Array:
    """Return `[class, joint]`: the mean length of the joint's path in a take of the class."""
    activity = np.zeros((data.class_count, data.features.shape[2]))
    for rows in group_indices(data.labels):
        steps = compute_norm(np.diff(data.features[rows], axis=1))
        activity[data.labels[rows[0]]] = steps.sum(1).mean(0)
    return activity


def clamp_activity(activity: Array, t1: float, t2: float, d_a: float, d_b: float) -> Array:
    """Return D_a below T1, D_b from T2, and a linear interpolation between."""
    return np.asarray(np.interp(activity, (t1, t2), (d_a, d_b)))


def compute_joint_weights(activity: Array, beta: float) -> Array:
    return normalize_weights(-np.expm1(-beta * activity))


def _compute_discriminant_ratio(sample: LabeledFeatures, joint_weights: Array) -> float:
    """Return R = D_B / D_W, or NaN with one class or with one take of each."""
    means = compute_mean_costs(
        compute_pairwise_costs(DtwMetric(joint_weights), sample), sample.labels
    )
    return np.nan if means is None else means[1] / max(means[0], EPSILON)


def _resolve_clamp(clamp: tuple[float, ...] | None, activity: Array) -> tuple[float, ...]:
    """Return T1, T2, D_a and D_b. By default D_a is T1 / 2 and D_b is T2."""
    values = tuple(np.percentile(activity, CLAMP_PERCENTILES).tolist()) if clamp is None else clamp
    values = (*values, values[0] / 2, values[1]) if len(values) == 2 else values
    if len(values) != 4 or not (
        0 <= values[0] <= values[1] and 0 <= values[2] <= values[3] < np.inf
    ):
        raise KinelexError(
            f"clamp must be T1, T2 or T1, T2, D_a, D_b, each pair ascending from 0, not {clamp}.",
            parameter="clamp",
        )
    return values


def _list_beta_candidates(beta: float | None, activity: Array) -> Array:
    """Return `beta`, or a grid from weights proportional to activity up to equal weights."""
    if beta is None:
        maximum = activity.max() or 1
        return np.geomspace(
            0.02 / maximum, 8 / max(activity.min(), maximum / 1000), BETA_CANDIDATE_COUNT
        )
    if not 0 < beta < np.inf:
        raise KinelexError(f"beta must be above 0, not {beta}.", parameter="beta")
    return np.array([beta], float)
