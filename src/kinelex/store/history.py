"""The undo and redo stacks.

`former` holds the state of each affected take on the other side of a change. Undo and redo both
swap it with the current state. A NULL column is one that the change does not affect.
"""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from kinelex.errors import KinelexError
from kinelex.store import schema

MAX_CHANGE_COUNT = 100


class Change(NamedTuple):
    version: int
    description: str


def get_version(connection: Connection) -> int:
    return int(connection.execute("SELECT version FROM project").fetchone()[0])


def get_change_to_undo(connection: Connection) -> Change | None:
    condition = "NOT undone" if _has_redo_stack(connection) else "TRUE"
    return _select_change(connection, f"WHERE {condition} ORDER BY version DESC")


def get_change_to_redo(connection: Connection) -> Change | None:
    if not _has_redo_stack(connection):
        return None
    return _select_change(connection, "WHERE undone ORDER BY version")


def count_undone_takes(connection: Connection) -> int:
    """Count the takes that exist only on the redo stack."""
    if not _has_redo_stack(connection):
        return 0
    row = connection.execute(
        "SELECT count(DISTINCT take) FROM changes CROSS JOIN former ON change = version "
        "JOIN takes ON id = take WHERE undone AND takes.deleted"
    ).fetchone()
    return int(row[0])


def count_erased_takes(connection: Connection) -> int:
    """Count the ids that were allocated and no longer have a row."""
    row = connection.execute(
        "SELECT seq - (SELECT count(*) FROM takes) FROM sqlite_sequence WHERE name = 'takes'"
    ).fetchone()
    return int(row[0]) if row else 0


def record_change(
    connection: Connection,
    description: str,
    *,
    added_ids: Iterable[int] = (),
    modified_ids: Iterable[int] = (),
    include_details: bool = False,
) -> None:
    """Push a change. Call it after inserting `added_ids`, and before updating `modified_ids`.

    It discards the redo stack and the changes beyond MAX_CHANGE_COUNT.
    """
    version = _increment_version(connection)
    connection.execute("INSERT INTO changes VALUES (?, ?, 0)", (version, json.dumps(description)))
    connection.executemany(
        "INSERT INTO former (change, take, deleted) VALUES (?, ?, 1)",
        ((version, id) for id in added_ids),
    )
    connection.executemany(
        "INSERT INTO former (change, take, entry, digest, deleted, imported, details) "
        "SELECT ?, id, entry, digest, deleted, imported, CASE WHEN ? THEN details END "
        "FROM takes JOIN recordings ON take = id WHERE id = ?",
        ((version, include_details, id) for id in modified_ids),
    )
    cursor = connection.execute(
        "DELETE FROM changes WHERE version NOT IN "
        "(SELECT version FROM changes WHERE NOT undone ORDER BY version DESC LIMIT ?)",
        (MAX_CHANGE_COUNT,),
    )
    if cursor.rowcount:
        _erase_unreachable_takes(connection)


def undo_change(connection: Connection) -> str:
    if (change := get_change_to_undo(connection)) is None:
        raise KinelexError("There is nothing to undo.")
    _swap_states(connection, change.version)
    return change.description


def redo_change(connection: Connection) -> str:
    if (change := get_change_to_redo(connection)) is None:
        raise KinelexError("There is nothing to redo.")
    _swap_states(connection, change.version)
    return change.description


def clear_changes(connection: Connection) -> int:
    """Empty both stacks, and return the number of takes erased."""
    if connection.execute("DELETE FROM changes").rowcount:
        _increment_version(connection)
    return _erase_unreachable_takes(connection)


def _has_redo_stack(connection: Connection) -> bool:
    return schema.get_format_version(connection) > 1


def _select_change(connection: Connection, clauses: str) -> Change | None:
    query = f"SELECT version, description FROM changes {clauses} LIMIT 1"
    row = connection.execute(query).fetchone()
    return Change(row[0], json.loads(row[1])) if row else None


def _swap_states(connection: Connection, version: int) -> None:
    for table, key, column in (
        ("takes", "id", "entry"),
        ("takes", "id", "digest"),
        ("takes", "id", "deleted"),
        ("takes", "id", "imported"),
        ("recordings", "take", "details"),
    ):
        rows = connection.execute(
            f"SELECT former.take, former.{column}, {table}.{column} FROM former "
            f"JOIN {table} ON {table}.{key} = former.take "
            f"WHERE change = ? AND former.{column} != {table}.{column}",  # never true for NULL
            (version,),
        ).fetchall()
        connection.executemany(
            f"UPDATE {table} SET {column} = ? WHERE {key} = ?",
            ((saved_value, id) for id, saved_value, _ in rows),
        )
        connection.executemany(
            f"UPDATE former SET {column} = ? WHERE change = ? AND take = ?",
            ((current_value, version, id) for id, _, current_value in rows),
        )
    connection.execute("UPDATE changes SET undone = NOT undone WHERE version = ?", (version,))
    _increment_version(connection)


def _erase_unreachable_takes(connection: Connection) -> int:
    """Delete the takes that no undo or redo can restore, and return their number."""
    erased_count = connection.execute(
        "DELETE FROM takes WHERE deleted AND id NOT IN (SELECT take FROM former)"
    ).rowcount
    connection.execute("DELETE FROM layouts WHERE id NOT IN (SELECT layout FROM takes)")
    return erased_count


def _increment_version(connection: Connection) -> int:
    connection.execute("UPDATE project SET version = version + 1")
    return get_version(connection)
