"""Takes in one file, with every change durable, versioned and undoable."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Self, Unpack

from kinelex.data import Layout, Take
from kinelex.data.labels import choose_spellings, count_labels, rename_labels
from kinelex.errors import KinelexError, emit_warning, format_count
from kinelex.files import PathLike
from kinelex.store import history, importing, layouts, records
from kinelex.store.database import Database
from kinelex.store.edits import Edits, apply_edits, describe_edits
from kinelex.store.importing import ImportResult
from kinelex.store.records import Entry

_SELECT_IDS = "SELECT id FROM takes WHERE NOT deleted"
_SELECT_TAKES = """
    SELECT takes.id, entry, layouts.layout, details, times, frames FROM takes
    JOIN layouts ON layouts.id = takes.layout JOIN recordings ON take = takes.id WHERE NOT deleted
"""


class StaleEdit(KinelexError):
    """The project's `version` is not the one passed as `expect`."""


class Project:
    """Thread-safe, and other processes may have the same file open.

    A change passes the `version` that it expects, for optimistic concurrency control. It is
    durable when the call returns. A change with no effect is not recorded.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self.path = database.path

    @classmethod
    def open(cls, path: PathLike, create: bool = False) -> Self:
        """With `create`, a project that does not exist is created."""
        return cls(Database(Path(path), create))

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def version(self) -> int:
        with self._database.begin_read() as connection:
            return history.get_version(connection)

    @property
    def last_change(self) -> str | None:
        """The description of the change that `undo` would revert."""
        with self._database.begin_read() as connection:
            change = history.get_change_to_undo(connection)
        return change.description if change else None

    @property
    def last_undone_change(self) -> str | None:
        """The description of the change that `redo` would apply."""
        with self._database.begin_read() as connection:
            change = history.get_change_to_redo(connection)
        return change.description if change else None

    @property
    def undone_take_count(self) -> int:
        """The number of takes that only `redo` can restore. The next change erases them."""
        with self._database.begin_read() as connection:
            return history.count_undone_takes(connection)

    @property
    def layout(self) -> Layout | None:
        """The layout of all takes, or None if there are none."""
        with self._database.begin_read() as connection:
            return layouts.get_layout(connection)

    def entries(self) -> list[Entry]:
        """Return every take's entry, enabled or not, oldest first."""
        with self._database.begin_read() as connection:
            rows = connection.execute("SELECT id, entry FROM takes WHERE NOT deleted ORDER BY id")
            return [records.decode_entry(*row) for row in rows]

    def get_digests(self) -> dict[int, bytes]:
        """Return a hash of each trimmed take's arrays and annotations by id, as a cache key."""
        with self._database.begin_read() as connection:
            return dict(connection.execute("SELECT id, digest FROM takes WHERE NOT deleted"))

    def take(self, id: int, trimmed: bool = True) -> Take:
        """Return the take with `id`. With `trimmed=False`, it has all of its frames."""
        with self._database.begin_read() as connection:
            entry, take = self._decode_row(self._select_row(connection, _SELECT_TAKES, id))
        return records.apply_trim(take, entry.trim) if trimmed else take

    def takes(self) -> dict[int, Take]:
        """Return the enabled takes by id, trimmed. One with no label or events is background."""
        with self._database.begin_read() as connection:
            rows = connection.execute(f"{_SELECT_TAKES} ORDER BY takes.id").fetchall()[::-1]
        takes = {}
        while rows:  # outside the transaction, which blocks writers; popping frees each blob
            entry, take = self._decode_row(rows.pop())
            if entry.enabled:
                takes[entry.id] = records.apply_trim(take, entry.trim)
        return takes

    def add(self, takes: Iterable[Take], expect: int | None = None) -> list[int]:
        """Call `import_takes`, and return the ids of the new takes."""
        return self.import_takes(takes, expect).added_ids

    def import_takes(
        self,
        takes: Iterable[Take],
        expect: int | None = None,
        *,
        background: Iterable[Take] = (),
        case_sensitive: bool = True,
        disable_superseded: bool = False,
    ) -> ImportResult:
        """Add new takes and update corrected ones, as one atomic change.

        `background` takes lose their label, and clear that of a stored take that they match.
        Unless `case_sensitive`, a label such as `Wave` takes the project's spelling, `wave`.
        `disable_superseded` switches off stored takes that their file now cuts differently.
        """
        takes = list(takes)
        background = list(background)
        with self._begin_change(expect) as connection:
            incoming_takes = importing.prepare_takes(connection, takes, background)
            with self._database.detect_corruption():
                candidates = importing.load_candidates(connection, incoming_takes)
                labels = (
                    () if case_sensitive else importing.list_other_labels(connection, candidates)
                )
            if labels and (replacements := choose_spellings(count_labels(takes), labels)):
                takes = rename_labels(takes, replacements)
                incoming_takes = importing.prepare_takes(connection, takes, background)
            return importing.save_takes(
                connection, incoming_takes, candidates, disable_superseded=disable_superseded
            )

    def edit(self, id: int, expect: int | None, **edits: Unpack[Edits]) -> None:
        """Set `label`, `person`, `enabled` or `trim`. The stored frames do not change."""
        self.edit_all([id], expect, **edits)

    def edit_all(self, ids: Iterable[int], expect: int | None, **edits: Unpack[Edits]) -> None:
        """Apply the same edit to several takes, as one change."""
        with self._begin_change(expect) as connection:
            entry_pairs = {}
            updates = []
            for id in ids:
                old, take = self._decode_row(self._select_row(connection, _SELECT_TAKES, id))
                if (new := apply_edits(old, edits)) != old:
                    entry_pairs[old.id] = (old, new)
                    take = records.apply_trim(take, new.trim)
                    digest = records.compute_digest(
                        take.replace(label=new.label, person=new.person)
                    )
                    updates.append((records.encode_entry(new), digest, old.id))
            if updates:
                description = describe_edits(list(entry_pairs.values()))
                history.record_change(connection, description, modified_ids=entry_pairs)
                connection.executemany(
                    "UPDATE takes SET entry = ?, digest = ? WHERE id = ?", updates
                )

    def delete(self, ids: Iterable[int], expect: int | None) -> None:
        """Hide takes. They are erased when this change leaves the undo history."""
        with self._begin_change(expect) as connection:
            rows = {self._select_row(connection, _SELECT_IDS, id) for id in ids}
            if rows:
                description = f"Delete {format_count(len(rows), 'take')}"
                history.record_change(connection, description, modified_ids=[id for (id,) in rows])
                connection.executemany("UPDATE takes SET deleted = 1 WHERE id = ?", rows)

    def undo(self, expect: int | None) -> str:
        """Revert the last import, edit or delete, and return its description."""
        with self._begin_write(expect) as connection:
            return history.undo_change(connection)

    def redo(self, expect: int | None) -> str:
        """Apply the last undone change again, and return its description."""
        with self._begin_write(expect) as connection:
            return history.redo_change(connection)

    def clear_history(self, expect: int | None) -> int:
        """Empty the undo and redo stacks and compact the file. Return the erased take count."""
        with self._begin_write(expect) as connection:
            erased_count = history.clear_changes(connection)
        try:
            self._database.vacuum()  # SQLite does not allow it within a transaction
        except KinelexError as error:
            raise KinelexError(
                f"The history is empty, but compaction failed and must be repeated: {error.reason}",
                path=self.path,
            ) from None
        return erased_count

    def setting(self, name: str, default: Any = None) -> Any:
        with self._database.begin_read() as connection:
            query = "SELECT value FROM settings WHERE name = ?"
            row = connection.execute(query, (name,)).fetchone()
            return json.loads(row[0]) if row else default

    def set_setting(self, name: str, value: Any, expect: int | None = None) -> None:
        """Store a JSON value, without affecting `version` or the undo history."""
        try:
            value_json = json.dumps(value, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise KinelexError(f"The setting {name!r} must be a JSON value: {error}.") from None
        with self._begin_write(expect) as connection:
            connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value_json))

    @contextmanager
    def _begin_write(self, expect: int | None) -> Iterator[Connection]:
        with self._database.begin_write() as connection:
            if expect is not None and expect != history.get_version(connection):
                raise StaleEdit(
                    "It was changed in another window or by a command. "
                    "Review its current state, then repeat the change.",
                    path=self.path,
                )
            yield connection

    @contextmanager
    def _begin_change(self, expect: int | None) -> Iterator[Connection]:
        """Begin a write that may truncate the history, and compact the file if it erases takes.

        `secure_delete` misses the stale copies of rows that B-tree rebalancing leaves in pages.
        """
        with self._begin_write(expect) as connection:
            initial_count = history.count_erased_takes(connection)
            yield connection
            has_erased_takes = history.count_erased_takes(connection) > initial_count
        if has_erased_takes:
            try:
                self._database.vacuum()
            except KinelexError as error:  # the change is committed, so the call must succeed
                emit_warning(
                    "The change was saved, but parts of erased takes may remain until "
                    f"`kinelex clear-history`, as compaction failed: {error}"
                )

    def _select_row(self, connection: Connection, query: str, id: int) -> tuple[Any, ...]:
        # Binding `id` as text accepts NumPy integers, and integers beyond 64 bits.
        cursor = connection.execute(f"{query} AND takes.id = ?", (str(id),))
        row: tuple[Any, ...] | None = cursor.fetchone()
        if row is None:
            raise KinelexError(
                f"It has no take {id}. The take may have been deleted.", path=self.path
            )
        return row

    def _decode_row(self, row: tuple[Any, ...]) -> tuple[Entry, Take]:
        id, entry_json, layout_json, *recording = row
        with self._database.detect_corruption():
            entry = records.decode_entry(id, entry_json)
            return entry, records.decode_take(entry, records.decode_layout(layout_json), *recording)
