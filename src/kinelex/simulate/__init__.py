"""Synthetic takes of body motions and hand shapes. Each has `origin="simulated"`."""

from kinelex.simulate.motions import simulate_motions
from kinelex.simulate.shapes.takes import catalogue, shape_groups

__all__ = ["catalogue", "shape_groups", "simulate_motions"]
