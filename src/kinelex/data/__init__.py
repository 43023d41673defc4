"""The value types that every layer shares: immutable, and validated on construction."""

from kinelex.data.details import Event
from kinelex.data.layout import Layout, SkeletonType
from kinelex.data.match import Match
from kinelex.data.skeleton import Skeleton
from kinelex.data.take import Take

__all__ = ["Event", "Layout", "Match", "Skeleton", "SkeletonType", "Take"]
