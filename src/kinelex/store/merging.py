"""Three-way merge of a re-imported take's annotations into the stored take."""

from dataclasses import replace

from kinelex.store import records
from kinelex.store.matching import IncomingTake, StoredTake, split_source


def merge_annotations(stored: StoredTake, incoming: IncomingTake) -> StoredTake:
    """Apply the fields that changed in the file, and keep the project's edits to the others."""
    if incoming.recording_digest != stored.recording_digest:
        return stored  # an export of the trimmed take
    entry = stored.entry
    details = dict(stored.details)
    imported = dict(stored.imported)
    for field in _list_specified_fields(stored, incoming):
        if field not in records.EDITABLE_FIELDS:
            details[field] = incoming.details[field]
            continue
        value = getattr(incoming.take, field)
        if value in imported[field]:
            continue
        if value == getattr(entry, field):
            # This may be an export, so the original file's value must stay a non-correction.
            imported[field] = [*imported[field], value]
        else:
            imported[field] = [value]
            entry = replace(entry, **{field: value})
    if entry == stored.entry and details == stored.details:
        return replace(stored, imported=imported)
    take = incoming.take.replace(
        label=entry.label,
        person=entry.person,
        hand=details["hand"],
        angles=details["angles"],
        events=details["events"],
    )
    digest = records.compute_digest(records.apply_trim(take, entry.trim))
    return StoredTake(entry, details, digest, stored.recording_digest, imported)


def _list_specified_fields(stored: StoredTake, incoming: IncomingTake) -> list[str]:
    """A missing value means unknown, so it never clears a stored value."""
    take = incoming.take
    fields = [field for field in ("person", "hand", "angles") if getattr(take, field)]
    has_label = take.label and not _has_fallback_label(stored, incoming)
    if has_label or take.events or incoming.is_background:
        fields += ["label", "events"]
    return fields


def _has_fallback_label(stored: StoredTake, incoming: IncomingTake) -> bool:
    """Detect a label that a reader took from the file name, because the file has none.

    It differs from the stored label when the file was renamed, or was first imported as part of
    a directory that gave the label. Neither is a correction.
    """
    if not incoming.take.is_labeled_by_file_name:
        return False
    path = split_source(incoming.take.source)
    stored_path = split_source(stored.details["source"])
    is_renamed = path[-1:] != stored_path[-1:]
    return is_renamed or any(label in stored_path[:-1] for label in stored.imported["label"])
