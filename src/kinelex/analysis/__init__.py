"""Separability analysis, evaluation and selection of gesture vocabularies."""

from kinelex.analysis.analysis import Analysis, analyze
from kinelex.analysis.evaluation import Evaluation, evaluate

__all__ = ["Analysis", "Evaluation", "analyze", "evaluate"]
