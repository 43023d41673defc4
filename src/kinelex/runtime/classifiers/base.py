"""The interface of a trained classifier."""

from abc import ABC, abstractmethod

import numpy as np

from kinelex.arrays import Array


class Classifier(ABC):
    class_counts: Array
    """`[class]`: the number of training takes. Background, if any, is the last class."""

    @abstractmethod
    def compute_scores(self, features: Array) -> Array:
        """Return `[take, class]`. Higher is more similar, and a class without takes has -inf."""

    def predict_classes(self, features: Array) -> Array:
        """Return the index of each take's best class. A subclass may avoid computing all scores."""
        return np.asarray(self.compute_scores(features).argmax(1))
