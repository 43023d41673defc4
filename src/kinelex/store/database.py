"""The SQLite connection: header checks, transactions, and translation of errors."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kinelex.errors import KinelexError
from kinelex.files import check_output_path
from kinelex.store import schema

SUFFIX = ".kinelex"
BUSY_TIMEOUT_SECONDS = 30.0

_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = EXTRA",
    "fullfsync = ON",  # fsync on macOS does not flush the drive's cache; ignored elsewhere
    "secure_delete = ON",
    "trusted_schema = OFF",
)
_NOT_A_PROJECT_REASON = "It is not a kinelex project. Name another file."
_REASONS_BY_ERROR_CODE = frozendict(
    {
        sqlite3.SQLITE_BUSY: "It is in use by another program. Try again when that is done.",
        sqlite3.SQLITE_CANTOPEN: "It cannot be opened. Check file and directory permissions.",
        sqlite3.SQLITE_FULL: "It was not changed, as the disk is full. Free some space.",
        sqlite3.SQLITE_IOERR: "It was not changed, as the disk is full or failing. Check the disk.",
        sqlite3.SQLITE_NOTADB: _NOT_A_PROJECT_REASON,
        sqlite3.SQLITE_READONLY: "It is read-only, or was moved while open. Work on a copy.",
        sqlite3.SQLITE_TOOBIG: "It cannot hold a take of over 1 GB. Split the recording.",
    }
)


class Database:
    """One connection, shared between threads under a lock."""

    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        self._lock = threading.Lock()
        with self._translate_errors():
            if path.is_file() and path.stat().st_size:
                self._check_header_without_recovery()
            elif create:
                check_creatable(path)
            else:
                raise KinelexError(
                    "There is no project at this path. Create one with `kinelex import`.", path=path
                )
            self._connection = self._open_connection("mode=rwc" if create else "mode=rw")
        try:
            self._initialize_connection(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def begin_read(self) -> Iterator[sqlite3.Connection]:
        """Yield a consistent snapshot, which may be of format 1."""
        with self._begin_transaction("DEFERRED") as connection, self.detect_corruption():
            yield connection

    @contextmanager
    def begin_write(self) -> Iterator[sqlite3.Connection]:
        """Yield an atomic transaction on the current format."""
        with self._begin_transaction("IMMEDIATE") as connection:
            self._check_header(connection)  # another program may have migrated the file
            if schema.get_format_version(connection) == 1:
                with self.detect_corruption():
                    schema.migrate_to_format_2(connection)
            initial_change_count = connection.total_changes
            yield connection
            if connection.total_changes == initial_change_count:
                connection.rollback()  # a no-op must not lock older versions out of the file

    def vacuum(self) -> None:
        """Rewrite the file without its free pages and the unused bytes within pages."""
        with self._lock, self._translate_errors():
            self._connection.execute("VACUUM")

    @contextmanager
    def detect_corruption(self) -> Iterator[None]:
        """Report a decoding error as corruption: SQLite does not validate column values."""
        try:
            yield
        except LookupError, TypeError, ValueError:
            raise self._build_corruption_error("a record cannot be read") from None

    @contextmanager
    def _begin_transaction(self, mode: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._translate_errors(), self._connection as connection:
            connection.execute(f"BEGIN {mode}")
            yield connection

    def _open_connection(self, query: str) -> sqlite3.Connection:
        uri = self.path.resolve().as_uri()
        if not uri.startswith("file:///"):
            # SQLite rejects a host as the URI authority, so a UNC path goes in the URI's path.
            uri = uri.replace("file://", "file:////", 1)
        return sqlite3.connect(
            f"{uri}?{query}",
            timeout=BUSY_TIMEOUT_SECONDS,
            uri=True,
            isolation_level=None,
            check_same_thread=False,
        )

    def _check_header_without_recovery(self) -> None:
        """An ordinary connection would apply another program's journal to its file."""
        with closing(self._open_connection("mode=ro&immutable=1")) as connection:
            # Allows reading the header of a file that a crash left shorter than its page count.
            connection.execute("PRAGMA writable_schema = ON")
            self._check_header(connection)

    def _check_header(self, connection: sqlite3.Connection) -> None:
        if connection.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
            raise KinelexError(_NOT_A_PROJECT_REASON, path=self.path)
        format_version = schema.get_format_version(connection)
        if format_version > schema.FORMAT_VERSION:
            raise KinelexError(
                f"It is a project of format {format_version}, and this kinelex reads up "
                f"to {schema.FORMAT_VERSION}. Upgrade kinelex.",
                path=self.path,
            )

    def _initialize_connection(self, create: bool) -> None:
        with self._translate_errors():
            for pragma in _PRAGMAS:
                self._connection.execute(f"PRAGMA {pragma}")
            is_new = create and _is_empty(self._connection)
        with self._begin_transaction("IMMEDIATE" if is_new else "DEFERRED") as connection:
            if is_new and _is_empty(connection):  # another process may have won the race
                schema.create_tables(connection)
            self._check_header(connection)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:  # a bug in the caller, such as use after `close`
            raise
        except sqlite3.Error as error:
            reason = _REASONS_BY_ERROR_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if reason is None:
                raise self._build_corruption_error(error) from None
            raise KinelexError(reason, path=self.path) from None
        except OSError as error:
            raise KinelexError(f"It cannot be opened: {error.strerror}.", path=self.path) from None

    def _build_corruption_error(self, cause: object) -> KinelexError:
        return KinelexError(f"It is damaged ({cause}). Restore it from a backup.", path=self.path)


def check_creatable(path: Path) -> None:
    check_output_path(path, overwrite=True)
    if path.suffix.casefold() != SUFFIX:
        raise KinelexError(
            f"A project's name ends in {SUFFIX}. Use {path.stem}{SUFFIX}.", path=path
        )


def _is_empty(connection: sqlite3.Connection) -> bool:
    return not connection.execute("SELECT 1 FROM sqlite_schema").fetchone()
