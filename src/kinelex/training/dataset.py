"""A user's takes, validated together and indexed for training."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha1
from pathlib import PurePath
from typing import Self

import numpy as np

from kinelex.arrays import Array, group_indices, subsample_evenly
from kinelex.data import Layout, Take
from kinelex.data.details import normalize_name
from kinelex.data.take import SIMULATED, collect_labels, cut_gestures, validate_takes
from kinelex.data.time_jumps import check_time_steps
from kinelex.errors import KinelexError, create_unknown_name_error, format_list
from kinelex.features.wrist_angles import has_true_depth
from kinelex.preprocessing.imputation import fill_missing_joints
from kinelex.preprocessing.retargeting import conform_take
from kinelex.preprocessing.static_poses import extract_static_pose, is_static_take

type StaticGestures = bool | Mapping[str, bool] | Iterable[str] | None
"""The `still` parameter: for all gestures, by gesture, or the names of the static ones."""

UNKNOWN_PERSON = "unknown"
_MAX_SAMPLE_TAKES = 300
_MAX_STILLNESS_TAKES = 15  # of a gesture, to decide whether it is static
_MEDIAPIPE_HAND_JOINT_COUNT = 21


@dataclass(frozen=True)
class Dataset:
    takes: list[Take]
    """One gesture each, all in `layout`."""
    layout: Layout
    gestures: list[str]
    labels: Array
    """For each take, its index in `gestures`."""
    people: list[str]
    person_indices: Array
    """For each take, its index in `people`."""
    is_static: tuple[bool, ...]
    """For each gesture, whether it is a held shape."""
    streams: list[Take]
    """Uncut recordings: those with events, and background, which has none."""
    source_takes: list[Take]
    """The takes before any was cut, followed by the background."""

    @classmethod
    def from_takes(
        cls,
        takes: Iterable[Take],
        background: Iterable[Take] | None = None,
        still: StaticGestures = None,
    ) -> Self:
        """Cut the events out of labelled streams. Takes with no label count as background."""
        takes = validate_takes(takes)
        background = validate_takes(() if background is None else background)
        if not any(take.label or take.events for take in takes):
            raise KinelexError(
                f"{describe_sources(takes)} has no take with a gesture. Name each take's gesture "
                "in a `gesture` column, by its directory, or with `label=`."
            )
        source_takes = takes + [take.replace(label=None) for take in background]
        for take in source_takes:
            check_time_steps(take)
        layout, source_takes = _conform_to_common_layout(source_takes)
        cut_takes = [*cut_gestures(take) for take in source_takes[: len(takes)]]
        gestures, labels = _encode_names([take.label or "" for take in cut_takes])
        people, person_indices = _encode_names(_list_people(cut_takes))
        return cls(
            takes=cut_takes,
            layout=layout,
            gestures=gestures,
            labels=labels,
            people=people,
            person_indices=person_indices,
            is_static=_resolve_static_gestures(cut_takes, gestures, labels, still),
            streams=[take for take in source_takes if take.events or take.label is None],
            source_takes=source_takes,
        )

    @property
    def location(self) -> str:
        return describe_sources(self.takes)

    @property
    def simulated_count(self) -> int:
        return sum(take.origin == SIMULATED for take in self.takes)

    @cached_property
    def duplicate_of(self) -> Array:
        """For each take, the index of the first with identical frames, which may be itself."""
        first_rows: dict[bytes, int] = {}
        digests = (sha1(take.frames.tobytes(), usedforsecurity=False) for take in self.takes)
        return np.array(
            [first_rows.setdefault(one.digest(), row) for row, one in enumerate(digests)]
        )

    def detect_estimated_depth(self) -> bool:
        """Return whether these are a plain camera's hand landmarks, or have z on another scale."""
        skeleton = self.layout.skeleton
        if (
            self.layout.dims != 3
            or not skeleton.is_hand
            or len(skeleton) % _MEDIAPIPE_HAND_JOINT_COUNT
        ):
            return False
        if any(take.origin for take in self.takes):
            return True
        poses = np.array([extract_static_pose(take) for take in self._sample_takes()])
        return int(poses.std(1).sum(0).argmin()) == 2 and not has_true_depth(poses, skeleton)

    def compute_signal_scale(self) -> float:
        """Return the RMS deviation of the signals from their means, or 1 for other data."""
        if self.layout.kind != "signals":
            return 1.0
        frames = [
            fill_missing_joints(t.frames, t.times, t.skeleton)[0] for t in self._sample_takes()
        ]
        return float(np.sqrt(np.concatenate(frames).var(0, dtype=float).mean())) or 1.0

    def get_gesture_index(self, gesture: str, parameter: str | None = None) -> int:
        """`parameter` is the argument that an error is attributed to."""
        if (name := normalize_name(gesture)) not in self.gestures:
            raise create_unknown_name_error("gesture", gesture, self.gestures, parameter=parameter)
        return self.gestures.index(name)

    def get_gesture_indices(
        self, gestures: Iterable[str], parameter: str | None = None
    ) -> list[int]:
        """Return the sorted, distinct indices of `gestures`, which may be a single name."""
        return sorted({self.get_gesture_index(name, parameter) for name in list_names(gestures)})

    def _sample_takes(self) -> list[Take]:
        rows = subsample_evenly(np.arange(len(self.takes)), _MAX_SAMPLE_TAKES)
        return [self.takes[row] for row in rows]


def list_names(names: Iterable[str]) -> list[str]:
    """Return `names` as a list. A single string counts as a list of one."""
    return [names] if isinstance(names, str) else list(names)


def select_gestures(takes: list[Take], gestures: Iterable[str]) -> list[Take]:
    """Drop the takes of other gestures. In a stream, their events become background."""
    known_names = collect_labels(takes)
    names = {normalize_name(name) for name in gestures}
    for name in names - known_names:
        raise create_unknown_name_error("gesture", name, known_names)
    return [
        take.replace(events=[one for one in take.events if one.label in names])
        if take.events
        else take
        for take in takes
        if take.label is None or take.label in names
    ]


def describe_sources(takes: Sequence[Take]) -> str:
    """Return the file or directory that `takes` came from, for a message."""
    sources = sorted({take.source for take in takes if take.source})
    if len(sources) == 1:
        return sources[0]
    for directory in PurePath(sources[0]).parents if sources else ():
        if directory.name and PurePath(sources[-1]).is_relative_to(directory):
            return str(directory)
    return format_list(sources, 2) or "The input"


def _list_people(takes: list[Take]) -> list[str]:
    """Spell `Ana` and `ana` alike, or she would be tested on her own takes."""
    spellings: dict[str, str] = {}
    names = (take.person or UNKNOWN_PERSON for take in takes)
    return [spellings.setdefault(name.casefold(), name) for name in names]


def _encode_names(names: list[str]) -> tuple[list[str], Array]:
    """Return the distinct names in natural order, and the index of each of `names` among them."""

    def get_natural_key(name: str) -> tuple[list[str | int], str]:
        parts = re.split(r"([0-9]{1,18})", name.casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)], name

    distinct_names = sorted(set(names), key=get_natural_key)
    indices = {name: index for index, name in enumerate(distinct_names)}
    return distinct_names, np.array([indices[name] for name in names], np.intp)


def _conform_to_common_layout(takes: list[Take]) -> tuple[Layout, list[Take]]:
    """Return the most common layout, and `takes` in it. Joints may differ in order and spelling."""
    layout_counts = Counter(map(Layout.from_take, takes))
    common_layout = layout_counts.most_common(1)[0][0]
    if len(layout_counts) == 1:
        return common_layout, takes
    reference = next(take for take in takes if Layout.from_take(take) == common_layout)
    # Simulated hands have a depth that real landmarks often lack.
    real_dims = {take.frames.shape[2] for take in takes if take.origin != SIMULATED}
    layout = replace(common_layout, dims=min(real_dims, default=common_layout.dims))
    for take in takes:
        extra_count = len(take.skeleton) - len(layout.skeleton)
        has_same_count = -len(take.hidden_channels) <= extra_count <= len(reference.hidden_channels)
        if not has_same_count or (
            len(real_dims) > 1 and take.frames.shape[2] != common_layout.dims
        ):
            raise KinelexError(
                f"{take.location} has {Layout.from_take(take)}, but {reference.location} has "
                f"{common_layout}. Use recordings of one kind, with the same joints."
            )
    return layout, [conform_take(take, layout, reference.location) for take in takes]


def _resolve_static_gestures(
    takes: list[Take], gestures: list[str], labels: Array, still: StaticGestures
) -> tuple[bool, ...]:
    if isinstance(still, bool):
        still = dict.fromkeys(gestures, still)
    elif not isinstance(still, Mapping):
        still = dict.fromkeys(list_names(still or ()), True)
    overrides = {normalize_name(name): bool(is_static) for name, is_static in still.items()}
    for name in overrides.keys() - set(gestures):
        raise create_unknown_name_error("gesture", name, gestures, parameter="still")
    if takes[0].kind == "picture":
        if not all(overrides.values()):
            raise KinelexError(
                "A picture cannot be a motion. Use clips, or declare no gesture as moving.",
                parameter="still",
            )
        return (True,) * len(gestures)

    def is_mostly_static(rows: Array) -> bool:
        sample_rows = subsample_evenly(rows, _MAX_STILLNESS_TAKES)
        return bool(np.mean([is_static_take(takes[row]) for row in sample_rows]) > 0.5)

    return tuple(
        overrides[gesture] if gesture in overrides else is_mostly_static(rows)
        for gesture, rows in zip(gestures, group_indices(labels), strict=True)
    )
