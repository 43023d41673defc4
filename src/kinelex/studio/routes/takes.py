"""Endpoints that list, edit and delete takes. `expect` is the version that the client last saw."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from kinelex.data import Take
from kinelex.data.details import normalize_name
from kinelex.data.take import SIMULATED
from kinelex.errors import KinelexError
from kinelex.report.clips import JsonObject, build_full_clip, build_preview_clip
from kinelex.store import Entry
from kinelex.studio.routes.dispatch import replace_surrogates
from kinelex.studio.workspace import Workspace

type Name = Annotated[str, Field(max_length=200)]
type TakeFilter = Literal["all", "suspect", "off", "background"]

PAGE_SIZE = 40


class TakeEdits(BaseModel, extra="forbid"):
    label: Name | None = None
    person: Name | None = None
    enabled: bool = True
    trim: tuple[int, int] | None = None


def check_takes(workspace: Workspace) -> int:
    """Update `workspace.suspects`, and return their count."""
    context = workspace.get_analysis_context()
    table = context.analysis.suspects[["reason", "detail", "suggestion"]]
    records = zip(table.index, table.to_dict("records"), strict=True)
    workspace.suspects = {context.take_ids[row]: record for row, record in records}
    return len(workspace.suspects)


def list_takes(
    workspace: Workspace,
    show: TakeFilter = "all",
    gesture: str | None = None,
    page: Annotated[int, Field(ge=0)] = 0,
) -> JsonObject:
    """Return one page of takes: suspects first, then by descending id. `page` is clamped."""
    suspects = workspace.suspects

    def matches_filter(entry: Entry) -> bool:
        is_match_by_filter = {
            "all": True,
            "suspect": entry.id in suspects,
            "off": not entry.enabled,
            "background": not entry.label,
        }
        return is_match_by_filter[show] and gesture in (None, entry.label)

    entries = sorted(
        filter(matches_filter, workspace.get_entries().values()),
        key=lambda entry: (entry.id not in suspects, -entry.id),
    )
    page_index = min(page, max(len(entries) - 1, 0) // PAGE_SIZE)
    offset = page_index * PAGE_SIZE
    takes = [
        _serialize_entry(workspace, entry, take) | {"clip": build_preview_clip(take)}
        for entry in entries[offset : offset + PAGE_SIZE]
        if (take := _read_take_if_exists(workspace, entry.id, is_trimmed=True))
    ]
    return {"total": len(entries), "first": offset, "page": page_index, "takes": takes}


def show_take(workspace: Workspace, id: int) -> JsonObject | None:
    """Return the untrimmed take, or None if it was deleted."""
    entry = workspace.get_entries().get(id)
    take = _read_take_if_exists(workspace, id, is_trimmed=False)
    if entry is None or take is None:
        return None
    return _serialize_entry(workspace, entry, take) | {
        "clip": build_full_clip(take),
        "source": replace_surrogates(take.source or ""),
        "simulated": take.origin == SIMULATED,
    }


def edit_take(workspace: Workspace, id: int, edits: TakeEdits, expect: int) -> None:
    if edits.label is not None and not edits.label.strip():
        raise KinelexError("Give the gesture a name, or make the take background.")
    workspace.project.edit(id, expect, **edits.model_dump(exclude_unset=True))
    workspace.suspects.pop(id, None)


def rename_gesture(workspace: Workspace, old: str, new: Name, expect: int) -> None:
    """Relabel every take of `old`, even if disabled. An existing `new` merges the gestures."""
    if not (new_label := normalize_name(new)):
        raise KinelexError("Give the gesture a name.")
    event_labels = {event.label for take in workspace.get_takes().values() for event in take.events}
    if old in event_labels:
        raise KinelexError(
            f"{old} is marked within a stream. Rename it in the file, and import that."
        )
    entries = workspace.get_entries().values()
    take_ids = [entry.id for entry in entries if entry.label == old]
    workspace.project.edit_all(take_ids, expect, label=new_label)
    if new_label not in event_labels | {entry.label for entry in entries}:
        workspace.copy_label_choices(old, new_label)


def filter_existing_takes(workspace: Workspace, ids: list[int]) -> list[int]:
    entries = workspace.get_entries()
    return [id for id in ids if id in entries]


def delete_takes(workspace: Workspace, ids: list[int], expect: int) -> None:
    workspace.project.delete(ids, expect)


def _read_take_if_exists(workspace: Workspace, id: int, *, is_trimmed: bool) -> Take | None:
    """A concurrent request may delete a take after it is listed."""
    try:
        return workspace.project.take(id, trimmed=is_trimmed)
    except KinelexError:
        if id in workspace.get_entries():
            raise
        return None


def _serialize_entry(workspace: Workspace, entry: Entry, take: Take) -> JsonObject:
    return vars(entry) | {"events": len(take.events), "suspect": workspace.suspects.get(entry.id)}


CALLS = (
    check_takes,
    list_takes,
    show_take,
    edit_take,
    rename_gesture,
    filter_existing_takes,
    delete_takes,
)
