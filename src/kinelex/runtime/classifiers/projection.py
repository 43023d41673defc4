"""Projection onto principal components."""

from dataclasses import dataclass

import numpy as np

from kinelex.arrays import Array

_BLOCK_ROWS = 128  # so that no centered copy of all rows is made


@dataclass(frozen=True, eq=False)
class PcaProjection:
    mean: Array
    components: Array
    """`[feature, component]`, by descending variance."""

    def project_features(self, features: Array) -> Array:
        starts = range(0, len(features), _BLOCK_ROWS)
        blocks = (features[start : start + _BLOCK_ROWS] for start in starts)
        return np.concatenate([(block - self.mean) @ self.components for block in blocks])
