"""The interface of a feature extractor."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from kinelex.arrays import Array
from kinelex.data import Take
from kinelex.progress import report_progress

_BATCH_SIZE = 8  # takes whose intermediate arrays fit in the processor's cache


class FeatureExtractor(ABC):
    @abstractmethod
    def extract_features(self, takes: Sequence[Take]) -> Array:
        """Return a row for each take. It depends on that take alone, so it serves every fold."""


class BatchedExtractor(FeatureExtractor):
    """An extractor of float32 vectors that works on a few takes at a time."""

    @abstractmethod
    def extract_batch(self, takes: Sequence[Take]) -> Array: ...

    def extract_features(self, takes: Sequence[Take]) -> Array:
        first_batch = self.extract_batch(takes[:_BATCH_SIZE])
        if len(takes) <= _BATCH_SIZE:
            return first_batch
        features = np.empty((len(takes), first_batch.shape[1]), np.float32)
        features[:_BATCH_SIZE] = first_batch
        starts = range(_BATCH_SIZE, len(takes), _BATCH_SIZE)
        for start in report_progress(starts, "Extracting features", len(starts)):
            batch = slice(start, start + _BATCH_SIZE)
            features[batch] = self.extract_batch(takes[batch])
        return features
