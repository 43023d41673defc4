"""Find out which gestures a machine will confuse, choose a vocabulary, and recognise it."""

from kinelex.errors import KinelexError, KinelexWarning

# Lazy, so that a program imports pandas or Numba only if it needs them.
lazy from kinelex.analysis import analyze, evaluate
lazy from kinelex.data import Match, Skeleton, Take
lazy from kinelex.distances.dtw import dtw, dtw_path, joint_weighted_dtw, nearest_dtw
lazy from kinelex.formats import read
lazy from kinelex.preprocessing.segmentation import cut_repetitions
lazy from kinelex.recognizer import Recognizer
lazy from kinelex.spotter import Spotter

__all__ = [
    "KinelexError",
    "KinelexWarning",
    "Match",
    "Recognizer",
    "Skeleton",
    "Spotter",
    "Take",
    "analyze",
    "cut_repetitions",
    "dtw",
    "dtw_path",
    "evaluate",
    "joint_weighted_dtw",
    "nearest_dtw",
    "read",
]
