"""Imports takes as one change: inserts the new ones, and updates the corrected ones."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection

from kinelex import progress
from kinelex.data import Layout, Take
from kinelex.errors import format_count
from kinelex.store import history, layouts, records
from kinelex.store.matching import IncomingTake, StoredTake, match_takes
from kinelex.store.merging import merge_annotations
from kinelex.store.superseding import find_superseded_entries


@dataclass(frozen=True)
class ImportResult:
    added_ids: list[int]
    updated_ids: list[int]
    unchanged_count: int


def prepare_takes(
    connection: Connection, takes: Sequence[Take], background: Sequence[Take]
) -> list[IncomingTake]:
    all_takes = [*takes, *(take.replace(label=None) for take in background)]
    if not all_takes:
        return []
    all_takes = layouts.conform_takes(all_takes, layouts.get_layout(connection))
    return [
        IncomingTake(
            take,
            records.extract_details(take),
            records.compute_digest(take),
            records.compute_recording_digest(
                take.kind, records.encode_array(take.times), records.encode_array(take.frames)
            ),
            is_background=index >= len(takes),
        )
        for index, take in enumerate(all_takes)
    ]


def load_candidates(
    connection: Connection, incoming_takes: Sequence[IncomingTake]
) -> list[StoredTake]:
    """Load the stored takes that share a digest with one of `incoming_takes`."""
    digests = {incoming.digest for incoming in incoming_takes}
    recording_digests = {incoming.recording_digest for incoming in incoming_takes}
    candidates = []
    for id, digest, recording_digest in connection.execute(
        "SELECT id, digest, recording_digest FROM takes WHERE NOT deleted ORDER BY id"
    ):
        if digest in digests or recording_digest in recording_digests:
            entry_json, details_json, imported_json = connection.execute(
                "SELECT entry, details, imported FROM takes JOIN recordings ON take = id "
                "WHERE id = ?",
                (id,),
            ).fetchone()
            entry = records.decode_entry(id, entry_json)
            details = json.loads(details_json)
            imported = json.loads(imported_json)
            candidates.append(StoredTake(entry, details, digest, recording_digest, imported))
    return candidates


def list_other_labels(connection: Connection, candidates: Sequence[StoredTake]) -> set[str]:
    """Return the labels of the stored takes other than `candidates`, which may be corrected."""
    candidate_ids = {candidate.entry.id for candidate in candidates}
    labels = set()
    for id, entry_json, details_json in connection.execute(
        "SELECT id, entry, details FROM takes JOIN recordings ON take = id WHERE NOT deleted"
    ):
        if id not in candidate_ids:
            labels.add(json.loads(entry_json)["label"])
            labels.update(label for label, _, _ in json.loads(details_json)["events"])
    return labels - {None}


def save_takes(
    connection: Connection,
    incoming_takes: Sequence[IncomingTake],
    candidates: Sequence[StoredTake],
    *,
    disable_superseded: bool,
) -> ImportResult:
    matches = match_takes(incoming_takes, candidates)
    updated_takes = []
    # One import may hold a take both as first imported and as edited. Neither copy is new.
    edited_digests = Counter[bytes]()
    for incoming, stored in matches.items():
        merged = merge_annotations(stored, incoming)
        if (merged.entry, merged.details) != (stored.entry, stored.details):
            updated_takes.append(merged)
            continue
        if merged.imported != stored.imported:
            _update_take(connection, merged)  # nothing visible differs, so it is not a change
        if stored.digest != incoming.digest:
            edited_digests[stored.digest] += 1

    new_takes = [incoming.take for incoming in incoming_takes if incoming not in matches]
    matched_ids = {stored.entry.id for stored in matches.values()}
    superseded = (
        find_superseded_entries(connection, new_takes, matched_ids) if disable_superseded else []
    )

    added_ids = []
    layout_id = None
    for incoming in progress.report_progress(incoming_takes, "Saving takes", len(incoming_takes)):
        if incoming in matches:
            continue
        if edited_digests[incoming.digest]:
            edited_digests[incoming.digest] -= 1
            continue
        layout_id = layout_id or layouts.insert_layout(connection, Layout.from_take(incoming.take))
        added_ids.append(_insert_take(connection, incoming, layout_id))

    updated_ids = sorted(
        entry.id for entry in [*(take.entry for take in updated_takes), *superseded]
    )
    if added_ids or updated_ids:
        history.record_change(
            connection,
            _describe_import(len(added_ids), len(updated_ids)),
            added_ids=added_ids,
            modified_ids=updated_ids,
            include_details=True,
        )
    for merged in updated_takes:
        _update_take(connection, merged)
    connection.executemany(
        "UPDATE takes SET entry = ? WHERE id = ?",
        ((records.encode_entry(replace(entry, enabled=False)), entry.id) for entry in superseded),
    )
    unchanged_count = len(incoming_takes) - len(added_ids) - len(updated_takes)
    return ImportResult(added_ids, updated_ids, unchanged_count)


def _describe_import(added_count: int, updated_count: int) -> str:
    counts = {"add": added_count, "update": updated_count}
    actions = [f"{verb} {format_count(count, 'take')}" for verb, count in counts.items() if count]
    return ", ".join(actions).capitalize()


def _insert_take(connection: Connection, incoming: IncomingTake, layout_id: int) -> int:
    take = incoming.take
    entry = records.build_entry(0, take)
    id = connection.execute(
        "INSERT INTO takes (layout, entry, deleted, recording_digest, digest, imported) "
        "VALUES (?, ?, 0, ?, ?, ?)",
        (
            layout_id,
            records.encode_entry(entry),
            incoming.recording_digest,
            incoming.digest,
            records.encode_imported_values(entry),
        ),
    ).lastrowid
    assert id is not None
    arrays = map(records.encode_array, (take.times, take.frames))
    connection.execute(
        "INSERT INTO recordings VALUES (?, ?, ?, ?)", (id, json.dumps(incoming.details), *arrays)
    )
    return id


def _update_take(connection: Connection, stored: StoredTake) -> None:
    id = stored.entry.id
    connection.execute(
        "UPDATE takes SET entry = ?, digest = ?, imported = ? WHERE id = ?",
        (records.encode_entry(stored.entry), stored.digest, json.dumps(stored.imported), id),
    )
    connection.execute(
        "UPDATE recordings SET details = :details WHERE take = :id AND details != :details",
        {"details": json.dumps(stored.details), "id": id},
    )
