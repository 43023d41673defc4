"""The learned joint weights of a DTW method, by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from kinelex.runtime.classifiers.metrics import DtwMetric


@dataclass(frozen=True)
class JointWeights:
    table: pd.DataFrame
    """Gesture by joint. Each row sums to 1."""
    beta: float | None = None
    curve: pd.Series[float] | None = None
    """R = D_B / D_W at each beta that was tried."""
    clamp: tuple[float, ...] | None = None
    """T1, T2, D_a and D_b."""


def tabulate_joint_weights(
    metric: DtwMetric, gestures: Sequence[str], joint_names: Sequence[str]
) -> JointWeights | None:
    """Return None if `metric` has no weights."""
    if metric.joint_weights is None:
        return None
    index = pd.Index(list(gestures), name="gesture")
    table = pd.DataFrame(metric.joint_weights[: len(gestures)], index, list(joint_names))
    if (search := metric.beta_search) is None:
        return JointWeights(table)
    betas = pd.Index(search.candidate_betas, name="beta")
    curve = pd.Series(search.discriminant_ratios, betas, name="R")
    return JointWeights(table, search.beta, curve, search.clamp)
