"""Every method by name.

To add one, write a `Trainer` and list it in `METHODS`. A new type of classifier or extractor must
also join `StoredClassifier` or `StoredExtractor` in `runtime.model`, so that it can be saved.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from kinelex.features.coordinates import CoordinateExtractor
from kinelex.methods.auto import create_auto_method
from kinelex.methods.base import Method, MethodContext, Trainer
lazy from kinelex.methods.dtw import DtwTrainer, EqualDtwTrainer, GlobalDtwTrainer
lazy from kinelex.methods.extra_trees import ExtraTreesTrainer
lazy from kinelex.methods.lda_dtw import LdaDtwTrainer
lazy from kinelex.methods.nearest_neighbor import LshTrainer, PcaTrainer
lazy from kinelex.methods.weighted_dtw import WeightedDtwTrainer


class MethodSpec(NamedTuple):
    create_method: Callable[[MethodContext], Method]
    supports_static: bool = True
    """Whether it accepts a vocabulary of held shapes alone."""
    supports_dynamic: bool = True


def _define_baseline(
    create_trainer: Callable[[MethodContext], Trainer[Any]],
    *,
    is_dtw: bool = False,
    supports_dynamic: bool = True,
) -> MethodSpec:
    """Return a method on plain coordinates. DTW takes a series, and the others a vector."""

    def create_method(context: MethodContext) -> Method:
        extractor = CoordinateExtractor(context.joint_indices, all(context.is_static), not is_dtw)
        return Method(context, extractor, create_trainer(context))

    return MethodSpec(create_method, not is_dtw, supports_dynamic)


METHODS = frozendict(
    {
        "auto": MethodSpec(create_auto_method),
        "dtw": _define_baseline(lambda _: DtwTrainer(), is_dtw=True),
        "equal-dtw": _define_baseline(lambda _: EqualDtwTrainer(), is_dtw=True),
        "global-dtw": _define_baseline(lambda _: GlobalDtwTrainer(), is_dtw=True),
        "weighted-dtw": _define_baseline(
            lambda context: WeightedDtwTrainer(context.parameters.clamp, context.parameters.beta),
            is_dtw=True,
        ),
        "lda-dtw": _define_baseline(lambda _: LdaDtwTrainer(), is_dtw=True),
        "pca": _define_baseline(lambda _: PcaTrainer(), supports_dynamic=False),
        "lsh": _define_baseline(lambda _: LshTrainer()),
        "forest": _define_baseline(
            lambda context: ExtraTreesTrainer(context.layout.kind == "picture")
        ),
    }
)
