"""Pairs the takes of an import with the stored takes that they repeat or correct."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from kinelex.data import Take
from kinelex.store.records import Entry

# With fewer distinct frames, two performances with quantized values can be equal by chance.
MIN_DISTINCT_FRAME_COUNT = 4

type PathParts = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class IncomingTake:
    take: Take
    details: dict[str, Any]
    digest: bytes
    recording_digest: bytes
    is_background: bool


@dataclass(frozen=True, eq=False)
class StoredTake:
    """`imported` lists, for `label` and `person`, the values that are not corrections."""

    entry: Entry
    details: dict[str, Any]
    digest: bytes
    recording_digest: bytes
    imported: dict[str, list[str | None]]


def match_takes(
    incoming_takes: Sequence[IncomingTake], stored_takes: Sequence[StoredTake]
) -> dict[IncomingTake, StoredTake]:
    """Match one to one, by the strongest evidence first. An unmatched incoming take is new."""
    matcher = _Matcher(incoming_takes, stored_takes)
    matcher.match_by("recording", "annotations", "source", "name")
    matcher.match_by("recording", "annotations", "source")
    matcher.match_by("digest", "source")
    matcher.match_by("recording", "source", "name")
    matcher.match_by("recording", "source")
    matcher.match_by("recording", "annotations")
    matcher.match_by("digest")
    matcher.match_by("recording", condition=_is_distinctive)
    return matcher.matches


@lru_cache(1024)
def split_source(source: str | None) -> PathParts:
    """Split at either separator, as a project may move between operating systems."""
    return tuple(part for part in PureWindowsPath(source or "").parts if part != "..")


class _Matcher:
    def __init__(
        self, incoming_takes: Sequence[IncomingTake], stored_takes: Sequence[StoredTake]
    ) -> None:
        self.matches: dict[IncomingTake, StoredTake] = {}
        self._incoming_takes = incoming_takes
        self._unmatched_stored_takes = dict.fromkeys(stored_takes)  # an ordered set
        self._sources = resolve_sources(
            {incoming.take.source for incoming in incoming_takes},
            {split_source(stored.details["source"]) for stored in stored_takes},
        )

    def match_by(self, *fields: str, condition: Callable[[Take], bool] = lambda _: True) -> None:
        """Pair unmatched takes that are equal in all `fields`, oldest first."""
        candidates: dict[Hashable, deque[StoredTake]] = defaultdict(deque)
        for stored in self._unmatched_stored_takes:
            for key in _build_stored_keys(stored, fields):
                candidates[key].append(stored)
        if not candidates:
            return
        for incoming in self._incoming_takes:
            if incoming in self.matches:
                continue
            queue = candidates.get(self._build_incoming_key(incoming, fields))
            while queue and queue[0] not in self._unmatched_stored_takes:
                queue.popleft()
            if queue and condition(incoming.take):
                self.matches[incoming] = queue[0]
                del self._unmatched_stored_takes[queue[0]]

    def _build_incoming_key(self, incoming: IncomingTake, fields: Sequence[str]) -> Hashable:
        take = incoming.take
        values = {
            "recording": incoming.recording_digest,
            "digest": incoming.digest,
            "annotations": (take.label, take.person, _encode_annotations(incoming.details)),
            "source": self._sources[take.source],
            "name": take.name,
        }
        return tuple(values[field] for field in fields)


def _build_stored_keys(stored: StoredTake, fields: Sequence[str]) -> Iterable[Hashable]:
    source = split_source(stored.details["source"])
    values: dict[str, Iterable[Hashable]] = {
        "recording": [stored.recording_digest],
        "digest": [stored.digest],
        "annotations": product(
            stored.imported["label"],
            stored.imported["person"],
            [_encode_annotations(stored.details)],
        ),
        "source": [source] if source else [],  # two unknown sources are not the same file
        "name": [stored.entry.name],
    }
    return product(*(values[field] for field in fields))


def _encode_annotations(details: dict[str, Any]) -> str:
    return json.dumps([details["hand"], details["angles"], details["events"]])


def resolve_sources(
    sources: set[str | None], stored_paths: set[PathParts]
) -> dict[str | None, PathParts]:
    """Map each source to the stored path of the same file, or else to its own path.

    A file may be named by an absolute path, a relative path or, in an upload, its name alone. So
    a path also denotes the stored path that it ends with, or the only one that ends with it.
    """
    paths_by_suffix = defaultdict(list)
    for path in stored_paths:
        for start in range(len(path)):
            paths_by_suffix[path[start:]].append(path)
    resolved = {}
    for source in sources:
        path = split_source(source)
        suffixes = (path[start:] for start in range(len(path)))
        candidates = [suffix for suffix in suffixes if suffix in stored_paths][:1]
        candidates = candidates or paths_by_suffix[path]
        resolved[source] = candidates[0] if len(candidates) == 1 else path
    return resolved


def _is_distinctive(take: Take) -> bool:
    """Whether equal arrays imply the same recording, even in another file."""
    if take.kind == "picture":
        return True
    distinct_frames = {frame.tobytes() for frame in np.nan_to_num(take.frames)}
    return len(distinct_frames) >= MIN_DISTINCT_FRAME_COUNT
