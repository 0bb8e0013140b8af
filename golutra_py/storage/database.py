"""Opens the SQLite file safely, and runs transactions on it."""

import asyncio
import json
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import create_private
from golutra_py.storage.formats import MIGRATIONS

log = logging.getLogger(__name__)

_DISK_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_BUSY,
)
_INCREMENTAL = 2
_KEPT_LOG_BYTES = 8 * 2**20


def is_disk_error(error: BaseException) -> bool:
    """Say whether SQLite failed for want of a disk that it can write, and not for a mistake in a statement."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DISK_CODES


class Database:
    """The engine's one connection to its SQLite file."""

    def __init__(self, path: Path, migrations: tuple[str, ...] = MIGRATIONS) -> None:
        self.path = path
        self.set_aside: Path | None = None  # where a damaged file went
        try:
            version = self._inspect()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            self._set_aside()
            version = 0
        if version > len(migrations):
            raise RefusedError(
                f"{path} was written by a newer release of golutra-py (format {version}; this one reads up to "
                f"{len(migrations)}). It was left untouched. Install the newer release to open it."
            )
        self._connection = sqlite3.connect(create_private(path), isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        if version < len(migrations):
            self._migrate(version, migrations)
        self._allow_shrinking()
        for pragma in (
            *("journal_mode = WAL", f"journal_size_limit = {_KEPT_LOG_BYTES}"),
            *("synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"),
            "fullfsync = ON",  # on macOS, a plain flush ends in the drive's cache
        ):
            self._connection.execute(f"PRAGMA {pragma}")

    def close(self) -> None:
        self._connection.close()

    def add_function(self, function: Callable[..., str]) -> None:
        """Let queries call this function by its name."""
        self._connection.create_function(function.__name__, -1, function, deterministic=True)

    def all(self, sql: str, *parameters: object) -> list[Any]:
        return self._connection.execute(sql, [*map(_storable, parameters)]).fetchall()

    async def all_in_thread(self, sql: str, *parameters: object) -> list[Any]:
        """Run a query that may be long on a connection of its own, so that the event loop goes on."""

        def read() -> list[Any]:
            with closing(self._open_read_only()) as connection:
                return connection.execute(sql, parameters).fetchall()

        return await asyncio.to_thread(read)

    def one(self, sql: str, *parameters: object) -> Any:
        return self._connection.execute(sql, parameters).fetchone()

    def insert(self, table: str, **values: object) -> Any:
        """Add a row and return its id, which is of that table's own type."""
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self._connection.execute(sql, [*map(_storable, values.values())]).lastrowid

    def update(self, table: str, row_id: int, **values: object) -> None:
        self.all(
            f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?", *values.values(), row_id
        )

    @contextmanager
    def transaction(self, *, flush: bool = True) -> Iterator[None]:
        """Make the block's writes all or nothing. Without `flush` they survive our own crash, but not a power cut."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
        try:
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield
        finally:
            self._connection.execute("PRAGMA synchronous = NORMAL")

    def release_free_pages(self, most: int) -> bool:
        """Give some unused pages back to the file system. Return False once there are none."""
        self._connection.executescript(f"PRAGMA incremental_vacuum({most})")
        if self.one("PRAGMA freelist_count")[0] and self.one("PRAGMA auto_vacuum")[0] == _INCREMENTAL:
            return True
        self.all("PRAGMA wal_checkpoint(PASSIVE)")  # the file is cut only then
        return False

    def empty_log(self) -> bool:
        """Empty the write-ahead log, which has pages as they were before. Return False if a reader is in the way."""
        patience_ms = self.one("PRAGMA busy_timeout")[0]
        self.all("PRAGMA busy_timeout = 0")
        try:
            return not self.one("PRAGMA wal_checkpoint(TRUNCATE)")[0]
        finally:
            self.all(f"PRAGMA busy_timeout = {patience_ms}")

    def delete_copies(self, *, older_than_s: float | None = None) -> None:
        """Delete the copies that migrations have left."""
        for copy in self.path.parent.glob(f"{self.path.name}.format-*"):
            try:
                if older_than_s is None or time.time() - copy.stat().st_mtime > older_than_s:
                    copy.unlink()
            except OSError as error:
                log.warning("A copy of the database could not be deleted: %s", error)

    def _allow_shrinking(self) -> None:
        if self.one("PRAGMA auto_vacuum")[0] != _INCREMENTAL:
            with suppress(sqlite3.OperationalError):  # it needs room for a copy; the next start tries again
                self._connection.executescript(f"PRAGMA auto_vacuum = {_INCREMENTAL}; VACUUM")

    def _open_read_only(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self.path.absolute().as_uri()}?mode=ro", uri=True)

    def _inspect(self) -> int:
        """Check the file and return its format's version, without writing."""
        if not self.path.exists():
            return 0
        with closing(self._open_read_only()) as connection:
            version: int = connection.execute("PRAGMA user_version").fetchone()[0]
            if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                error = sqlite3.DatabaseError("quick_check failed")
                error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
                raise error
            return version

    def _set_aside(self) -> None:
        self.set_aside = self.path.with_name(f"{self.path.name}.damaged-{time.time_ns()}")
        for suffix in ("", "-wal", "-shm"):
            part = Path(f"{self.path}{suffix}")
            if part.exists():
                part.rename(f"{self.set_aside}{suffix}")
        log.error("The database was damaged. It is kept as %s, and a new one is started.", self.set_aside)

    def _migrate(self, version: int, migrations: tuple[str, ...]) -> None:
        if version:
            backup = self.path.with_name(f"{self.path.name}.format-{version}")
            with closing(sqlite3.connect(create_private(backup))) as copy:
                self._connection.backup(copy)
        steps = "".join(migrations[version:])
        try:
            self._connection.executescript(f"BEGIN; {steps}; PRAGMA user_version = {len(migrations)}; COMMIT;")
        except sqlite3.Error:
            self._connection.close()  # rolls back
            raise


def _storable(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump_json(exclude_defaults=True)
    return json.dumps(value, default=BaseModel.model_dump) if isinstance(value, list) else value
