"""Generates the random convolution filters of `MotionExtractor`, which a model then stores."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kinelex.arrays import Array
from kinelex.bounds import NonNegative
from kinelex.data import Layout
from kinelex.features.motion_views import VIEW_FUNCTIONS, MotionViews, ViewConfig

TAP_COUNT = 3


class ViewSpec(NamedTuple):
    view: str
    """A key of `VIEW_FUNCTIONS`."""
    weight: float
    seed: str
    is_posture: bool = False
    """If False, every second filter has zero mean, so that it responds only to change."""


@dataclass(frozen=True, eq=False)
class ViewFilters:
    view: str
    weight: NonNegative
    filters: Array
    """float32 `[dilation, tap × axis × point, filter]`."""


@lru_cache(8)
def generate_view_filters(
    specs: Sequence[ViewSpec], layout: Layout, dilation_count: int, filters_per_dilation: int
) -> tuple[ViewFilters, ...]:
    config = ViewConfig()
    empty_batch = np.zeros((1, layout.dims, len(layout.skeleton), config.frame_count), np.float32)
    views = MotionViews(empty_batch, layout.skeleton, config)
    view_filters = []
    for spec in specs:
        _, axis_count, point_count, _ = VIEW_FUNCTIONS[spec.view](views).shape
        shape = (dilation_count, point_count + TAP_COUNT * axis_count, filters_per_dilation)
        weights = _generate_normal_numbers(spec.seed, int(np.prod(shape))).reshape(shape)
        # Rank one: a mixture of points times a pattern over taps and axes.
        patterns = weights[:, point_count:].reshape(dilation_count, TAP_COUNT, axis_count, 1, -1)
        filters = weights[:, None, None, :point_count] * patterns
        filters = filters.reshape(dilation_count, TAP_COUNT, -1, filters_per_dilation)
        if not spec.is_posture:
            filters[..., ::2] -= filters[..., ::2].mean(1, keepdims=True)
        filters *= np.sqrt(axis_count / (filters**2).sum((1, 2), keepdims=True))
        filters = filters.reshape(dilation_count, -1, filters_per_dilation).astype(np.float32)
        view_filters.append(ViewFilters(spec.view, spec.weight, filters))
    return tuple(view_filters)


def _generate_normal_numbers(seed: str, count: int) -> Array:
    """Box–Muller on SHAKE-128, which unlike NumPy's generators never changes between versions."""
    words = np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * count), "<u4")
    radii, angles = ((words + 0.5) / 2**32).reshape(2, count)
    numbers: Array = np.sqrt(-2 * np.log(radii)) * np.cos(2 * np.pi * angles)
    return numbers
