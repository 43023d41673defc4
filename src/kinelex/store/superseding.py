"""Finds stored takes that a corrected file now cuts differently, so that no take matches them."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from sqlite3 import Connection

import numpy as np

from kinelex.data import Take
from kinelex.store import records
from kinelex.store.matching import (
    MIN_DISTINCT_FRAME_COUNT,
    PathParts,
    resolve_sources,
    split_source,
)
from kinelex.store.records import Entry


def find_superseded_entries(
    connection: Connection, new_takes: Sequence[Take], matched_ids: Collection[int]
) -> list[Entry]:
    """Return the enabled, unmatched takes whose frames are mostly in `new_takes` of their file."""
    if not new_takes or new_takes[0].kind == "picture":
        return []
    entries_by_path: dict[PathParts, list[Entry]] = defaultdict(list)
    for id, entry_json, details_json in connection.execute(
        "SELECT id, entry, details FROM takes JOIN recordings ON take = id WHERE NOT deleted"
    ):
        if id not in matched_ids and (entry := records.decode_entry(id, entry_json)).enabled:
            entries_by_path[split_source(json.loads(details_json)["source"])].append(entry)
    paths = resolve_sources({take.source for take in new_takes}, set(entries_by_path))
    new_windows: dict[PathParts, set[int]] = defaultdict(set)
    for take in new_takes:
        if take.source and paths[take.source] in entries_by_path:
            frames = records.encode_array(take.frames)
            new_windows[paths[take.source]] |= _hash_windows(frames, len(take.frames))
    superseded = []
    for path, windows in new_windows.items():
        for entry in entries_by_path[path]:
            query = "SELECT frames FROM recordings WHERE take = ?"
            [frames] = connection.execute(query, (entry.id,)).fetchone()
            stored_windows = _hash_windows(frames, entry.frames)
            if len(stored_windows) > 1 and 2 * len(stored_windows & windows) > len(stored_windows):
                superseded.append(entry)
    return superseded


def _hash_windows(frames: bytes, frame_count: int) -> set[int]:
    """Hash each run of consecutive frames that is too long to recur by chance."""
    rows = np.frombuffer(frames, np.uint8).reshape(frame_count, -1)
    starts = range(frame_count - MIN_DISTINCT_FRAME_COUNT + 1)
    return {hash(rows[start : start + MIN_DISTINCT_FRAME_COUNT].tobytes()) for start in starts}
