"""The tables of a project file, and the migration from format 1 to format 2."""

from sqlite3 import Connection

from kinelex.store import records

APPLICATION_ID = int.from_bytes(b"KNLX")
FORMAT_VERSION = 2

_FORMAT_1_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE project (version INTEGER NOT NULL);
INSERT INTO project VALUES (0);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE layouts (id INTEGER PRIMARY KEY, layout TEXT NOT NULL UNIQUE);
CREATE TABLE takes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, layout INTEGER NOT NULL REFERENCES layouts,
    entry TEXT NOT NULL, deleted INTEGER NOT NULL, first_digest BLOB NOT NULL, digest BLOB NOT NULL
);
CREATE TABLE recordings (
    take INTEGER PRIMARY KEY REFERENCES takes ON DELETE CASCADE,
    details TEXT NOT NULL, times BLOB NOT NULL, frames BLOB NOT NULL
);
CREATE TABLE changes (version INTEGER PRIMARY KEY, description TEXT NOT NULL);
CREATE TABLE former (
    change INTEGER REFERENCES changes ON DELETE CASCADE, take INTEGER, entry TEXT, digest BLOB,
    PRIMARY KEY (change, take)
) WITHOUT ROWID
"""
_FORMAT_2_ALTERATIONS = """
PRAGMA user_version = 2;
ALTER TABLE takes RENAME COLUMN first_digest TO recording_digest;
ALTER TABLE takes ADD COLUMN imported TEXT;
ALTER TABLE changes ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
ALTER TABLE former ADD COLUMN deleted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE former ADD COLUMN imported TEXT;
ALTER TABLE former ADD COLUMN details TEXT
"""


def get_format_version(connection: Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def create_tables(connection: Connection) -> None:
    """A new file goes through the migration too, so that format 2 has one definition."""
    _execute_statements(connection, _FORMAT_1_SCHEMA)
    migrate_to_format_2(connection)


def migrate_to_format_2(connection: Connection) -> None:
    """Convert a format 1 file in the caller's transaction, keeping every take and change."""
    _execute_statements(connection, _FORMAT_2_ALTERATIONS)
    # Format 1 never truncates its history, so the oldest entry of a take is the imported one.
    oldest_entries = dict(
        connection.execute(
            "SELECT take, entry FROM former WHERE entry NOTNULL ORDER BY change DESC"
        )
    )
    rows = connection.execute(
        "SELECT id, entry, times, frames FROM takes JOIN recordings ON take = id"
    )
    updates = []
    for id, entry_json, times, frames in rows:
        entry = records.decode_entry(id, oldest_entries.get(id, entry_json))
        recording_digest = records.compute_recording_digest(entry.kind, times, frames)
        updates.append((recording_digest, records.encode_imported_values(entry), id))
    connection.executemany(
        "UPDATE takes SET recording_digest = ?, imported = ? WHERE id = ?", updates
    )
    connection.execute("UPDATE former SET deleted = 1 WHERE entry ISNULL")
    connection.execute(
        "UPDATE former SET imported = (SELECT imported FROM takes WHERE id = take) "
        "WHERE entry NOTNULL"
    )


def _execute_statements(connection: Connection, script: str) -> None:
    """Unlike `executescript`, this does not commit the open transaction."""
    for statement in script.split(";"):
        connection.execute(statement)
