"""Serialization of takes to column values, and their digests.

Text is stored as ASCII JSON, which holds any Python string, even an undecodable file name.
"""

import hashlib
import json
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from kinelex.arrays import Array
from kinelex.data import Layout, Skeleton, Take
from kinelex.data.picture import PICTURE_SIZE
from kinelex.data.take import Kind

# The annotations that both an import and an edit can set.
EDITABLE_FIELDS = ("label", "person")


@dataclass(frozen=True)
class Entry:
    """A take without its arrays. `frames` and `duration` are those of the whole recording, and
    `trim` is the half-open range of frames in use."""

    id: int
    label: str | None
    person: str | None
    name: str | None
    kind: Kind
    frames: int
    duration: float
    enabled: bool = True
    trim: tuple[int, int] | None = None


def build_entry(id: int, take: Take) -> Entry:
    return Entry(id, take.label, take.person, take.name, take.kind, len(take.frames), take.duration)


def encode_entry(entry: Entry) -> str:
    return json.dumps({name: value for name, value in vars(entry).items() if name != "id"})


def decode_entry(id: int, entry_json: str) -> Entry:
    fields = json.loads(entry_json)
    return Entry(id, **fields | {"trim": fields["trim"] and tuple(fields["trim"])})


def encode_imported_values(entry: Entry) -> str:
    """Return the initial value of `takes.imported` for a take imported as `entry`."""
    return json.dumps({name: [getattr(entry, name)] for name in EDITABLE_FIELDS})


def encode_layout(layout: Layout) -> str:
    return json.dumps({"kind": layout.kind, "joints": layout.skeleton.joints, "dims": layout.dims})


@lru_cache(8)  # so that the takes of a project share one skeleton
def decode_layout(layout_json: str) -> Layout:
    fields = json.loads(layout_json)
    return Layout(fields["kind"], Skeleton(fields["joints"]), fields["dims"])


def extract_details(take: Take) -> dict[str, Any]:
    """Return the JSON object of `recordings.details`, in the types that `json.loads` returns."""
    return {
        "fps": take.fps,
        "hand": take.hand,
        "events": [list(event) for event in take.events],
        "source": take.source,
        "origin": take.origin,
        "angles": take.angles and [None if math.isnan(angle) else angle for angle in take.angles],
    }


def encode_array(array: Array) -> bytes:
    return array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()


def decode_take(
    entry: Entry, layout: Layout, details_json: str, times: bytes, frames: bytes
) -> Take:
    """Return the untrimmed take, with the label and person of `entry`."""
    details: Any = json.loads(details_json)
    details |= {"label": entry.label, "person": entry.person, "name": entry.name}
    details["times"] = np.frombuffer(times, "<f8")
    if layout.kind == "picture":
        picture = np.frombuffer(frames, np.uint8).reshape(PICTURE_SIZE, PICTURE_SIZE)
        return Take.from_finished_picture(picture, **details)
    values = np.frombuffer(frames, "<f4").reshape(-1, len(layout.skeleton), layout.dims)
    if layout.kind == "signals":
        return Take.from_signals(values[..., 0], layout.skeleton, **details)
    return Take(values, layout.skeleton, **details)


def apply_trim(take: Take, trim: tuple[int, int] | None) -> Take:
    """Clip events to `trim` as well: a stream without its events would count as background."""
    if trim is None:
        return take
    start, end = trim
    events = [
        (event.label, max(event.start, start) - start, min(event.end, end) - start)
        for event in take.events
        if event.start < end and event.end > start
    ]
    return take.cut(start, end, events=events)


def compute_digest(take: Take) -> bytes:
    """Hash the arrays and annotations of `take`, but not its `source` or `name`."""
    annotations = json.dumps([take.label, take.person, take.hand, take.angles, take.events])
    frames = _encode_without_nan(take.frames)
    return _hash_bytes(annotations.encode() + encode_array(take.times) + frames)


def compute_recording_digest(kind: Kind, times: bytes, frames: bytes) -> bytes:
    """Hash the encoded arrays alone."""
    if kind != "picture":
        # `count` tolerates a truncated blob, so that one corrupt take cannot block a migration.
        frames = _encode_without_nan(np.frombuffer(frames, "<f4", count=len(frames) // 4))
    return _hash_bytes(times + frames)


def _encode_without_nan(frames: Array) -> bytes:
    """NaN has many bit patterns, so it is hashed as infinity."""
    return encode_array(np.where(np.isnan(frames), np.inf, frames).astype("f4"))


def _hash_bytes(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
