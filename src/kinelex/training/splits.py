"""Every rule that assigns takes to cross-validation folds."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from kinelex.arrays import Array, group_indices
from kinelex.data.take import SIMULATED
from kinelex.errors import KinelexError, create_unknown_name_error, format_list
from kinelex.training.dataset import Dataset

ProtocolName = Literal["auto", "people", "takes", "paper"]

MAX_PERSON_FOLDS = 30  # beyond that, several people are left out together
MAX_TAKE_FOLDS = 10  # also for the people of a large dataset
LARGE_TAKE_COUNT = 3000

_PROTOCOL_DESCRIPTIONS = frozendict(
    people="for a new person",
    takes="on takes left out",
    paper="by the paper's protocol, one take left out at a time",
)
_SAME_PEOPLE_WARNING = (
    "This is optimistic: the same people train and test. Expect less from a new person."
)


@dataclass(frozen=True)
class Folds:
    protocol: ProtocolName
    fold_indices: Array
    """For each take, the fold in which it is left out."""
    is_scored: Array
    """For each take, whether an estimate counts it: only real takes do, beside simulated ones."""
    warnings: tuple[str, ...] = ()
    """Why an estimate for new people may still be optimistically biased."""

    def get_scored_mask(self, rows: Array) -> Array:
        """Return which of the tested `rows` an estimate counts: all, if none is real."""
        is_scored: Array = self.is_scored[rows]
        return is_scored if is_scored.any() else ~is_scored

    @property
    def description(self) -> str:
        """What an accuracy under this protocol means, to follow the figure in a sentence."""
        return _PROTOCOL_DESCRIPTIONS[self.protocol]

    @property
    def caveat(self) -> str | None:
        same_people = () if self.protocol == "people" else (_SAME_PEOPLE_WARNING,)
        return " ".join(same_people + self.warnings) or None


def split_dataset(dataset: Dataset, protocol: str = "auto") -> Folds:
    """Leave out people where a gesture has two, and otherwise blocks of takes."""
    if protocol not in get_args(ProtocolName):
        raise create_unknown_name_error(
            "protocol", protocol, get_args(ProtocolName), parameter="protocol"
        )
    is_scored, warnings = _select_scored_takes(dataset)
    if protocol == "paper":
        return Folds("paper", np.arange(len(dataset.takes)), is_scored, warnings)
    is_large = len(dataset.takes) > LARGE_TAKE_COUNT
    person_folds = merge_folds(
        dataset.person_indices, MAX_TAKE_FOLDS if is_large else MAX_PERSON_FOLDS
    )
    # A take without a person may be by any named person, though not by a simulated one.
    has_person = np.array([take.person is not None for take in dataset.takes])
    is_distinct_person = has_person | ~(has_person & is_scored).any()
    class_rows = group_indices(dataset.labels)
    has_one_person = np.array(
        [len(set(person_folds[rows[is_distinct_person[rows]]])) < 2 for rows in class_rows]
    )
    if protocol == "people" and has_one_person.all():
        raise KinelexError(
            f"{dataset.location} has no gesture by two people, so no person can be left out. "
            "Name each take's person, or use the protocol 'takes'.",
            parameter="protocol",
        )
    # A duplicate is left out with its original, which would otherwise leak its label.
    originals = dataset.duplicate_of
    originals = np.where(
        dataset.labels[originals] == dataset.labels, originals, np.arange(len(originals))
    )
    take_folds = np.zeros(len(dataset.takes), np.intp)
    for rows in (rows[originals[rows] == rows] for rows in class_rows):
        take_folds[rows] = _split_into_blocks([dataset.takes[row].source or "" for row in rows])
    if protocol == "takes" or has_one_person.all():
        return Folds("takes", take_folds[originals], is_scored, warnings)
    if names := format_list(dataset.gestures[index] for index in np.flatnonzero(has_one_person)):
        warnings += (
            f"Only one person recorded {names}, so that is optimistic: takes were left out.",
        )
    if unnamed_count := (~is_distinct_person).sum():
        warnings += (f"Takes that name no person ({unnamed_count:,}) count as another person's.",)
    fold_indices = np.where(
        has_one_person[dataset.labels], MAX_PERSON_FOLDS + take_folds, person_folds
    )
    return Folds("people", fold_indices[originals], is_scored, warnings)


def merge_folds(fold_indices: Array, fold_count: int) -> Array:
    """Merge folds in rotation until there are at most `fold_count`."""
    return np.asarray(fold_indices % fold_count)


def assign_groups_to_folds[Group: Hashable](
    groups: Iterable[Group], fold_count: int
) -> dict[Group, int]:
    """Assign distinct `groups` to folds in rotation, in order of first appearance."""
    return {group: index % fold_count for index, group in enumerate(dict.fromkeys(groups))}


def split_by_person_or_take(person_indices: Array, fold_count: int) -> Array:
    """Return a fold for each take of one gesture: by person if there are several, else by take."""
    ranks = np.unique(person_indices, return_inverse=True)[1]
    return merge_folds(ranks if ranks.any() else np.arange(len(ranks)), fold_count)


def split_into_halves[Item](items: Sequence[Item]) -> list[tuple[Sequence[Item], Sequence[Item]]]:
    """Return both (train, test) pairs of the first and second half of a recording's pieces."""
    first = items[: len(items) // 2]
    second = items[len(items) // 2 :]
    return [(first, second), (second, first)]


def _select_scored_takes(dataset: Dataset) -> tuple[Array, tuple[str, ...]]:
    is_real = np.array([take.origin != SIMULATED for take in dataset.takes])
    if is_real.all() or not is_real.any():
        return np.ones(len(is_real), bool), ()
    warning = (
        "It rests on the real takes alone. A gesture that is only simulated may collide unseen."
    )
    return is_real, (warning,)


def _split_into_blocks(sources: list[str]) -> Array:
    """Keep whole files together, or else consecutive takes, as neighbors are correlated."""
    file_indices = np.unique(sources, return_inverse=True)[1]
    units = file_indices if file_indices.any() else np.arange(len(sources))
    unit_count = int(units.max()) + 1
    return np.asarray(units * min(unit_count, MAX_TAKE_FOLDS) // unit_count)
