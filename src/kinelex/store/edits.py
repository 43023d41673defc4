"""Validation and description of edits to a take."""

from dataclasses import replace
from numbers import Integral
from typing import Any, TypedDict

from kinelex.data.details import normalize_name
from kinelex.errors import KinelexError, format_count
from kinelex.store.records import Entry


class Edits(TypedDict, total=False, closed=True):
    label: str | None
    person: str | None
    enabled: bool
    trim: tuple[int, int] | None


def apply_edits(entry: Entry, edits: Edits) -> Entry:
    if unknown_names := edits.keys() - Edits.__annotations__.keys():
        raise TypeError(f"edit got an unexpected keyword argument {min(unknown_names)!r}")
    return replace(
        entry,
        label=normalize_name(edits.get("label", entry.label)),
        person=normalize_name(edits.get("person", entry.person)),
        enabled=bool(edits.get("enabled", entry.enabled)),
        trim=_validate_trim(edits.get("trim", entry.trim), entry.frames),
    )


def describe_edits(entry_pairs: list[tuple[Entry, Entry]]) -> str:
    """Describe one edit, given each affected entry before and after it."""
    old, new = entry_pairs[0]
    actions_by_field = {
        "label": f"label as {new.label or 'background'}",
        "person": f"assign to {new.person or 'nobody'}",
        "enabled": "switch on" if new.enabled else "switch off",
        "trim": "trim" if new.trim else "remove the trim",
    }
    actions = [
        action
        for field, action in actions_by_field.items()
        if any(getattr(before, field) != getattr(after, field) for before, after in entry_pairs)
    ]
    take_count = len(entry_pairs)
    subject = format_count(take_count, "take") if take_count > 1 else f"Take {old.name or old.id}"
    return f"{subject}: {', '.join(actions)}"


def _validate_trim(trim: Any, frame_count: int) -> tuple[int, int] | None:
    match trim:
        case None:
            return None
        case [Integral(), Integral()] if 0 <= trim[0] < trim[1] <= frame_count:
            return None if trim[1] - trim[0] == frame_count else (int(trim[0]), int(trim[1]))
    raise KinelexError(
        f"A trim is (start, end) with integers 0 <= start < end <= {frame_count}, not {trim!r}."
    )
