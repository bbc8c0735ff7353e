"""The embedded store: one SQLite file in the data folder, one connection, one server at a time."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Table, event
from sqlalchemy.dialects.sqlite import Insert

from affray_protocol.errors import AffrayError
from affray_server.folder import private_file
from affray_server.store.database import INSERT_COMMITS, CommitKey, Database, OnNews
from affray_server.store.pool import Pool, root_cause
from affray_server.store.records import Commit, StoreUnavailable, TurnedDown

FILE_NAME = "affray.sqlite"
LOCK_NAME = "affray.lock"
# fullfsync matters on macOS alone, where a plain fsync stops at the drive's cache.
PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON")


class SQLite(Database):
    shared = False

    def __init__(self, folder: Path, patience: float) -> None:
        if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
            raise AffrayError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Affray needs 3.35 or later. "
                "Use a newer Python, or Postgres with --database."
            )
        path = private_file(folder / FILE_NAME)  # SQLite gives its side files the same permissions
        self._lock = _lock(folder)
        url = URL.create("sqlite+aiosqlite", database=str(path))
        self.pool = Pool(url, f"SQLite at {path}", patience, size=1)
        event.listen(self.pool.engine, "connect", _prepare)

    def insert(self, table: Table) -> Insert:
        return Insert(table)

    def insert_commits(self, connection: Connection, commits: Sequence[Commit]) -> Iterable[CommitKey]:
        statement = INSERT_COMMITS.format(rows="VALUES " + ",".join(["(?,?,?,?,?,?)"] * len(commits)))
        values = tuple(chain.from_iterable(map(Commit.row, commits)))
        return map(tuple, connection.exec_driver_sql(statement, values).all())

    async def append(self, commits: Sequence[Commit]) -> Iterable[CommitKey]:
        def insert(connection: Connection) -> Iterable[CommitKey]:
            try:
                return self.insert_commits(connection, commits)
            except Exception as error:
                kind = StoreUnavailable if connection.invalidated else TurnedDown
                raise self.pool.explain(error, kind) from root_cause(error)

        return await self.pool.run(insert)

    def is_table_gone(self, error: BaseException | None) -> bool:
        return _error_name(error) == "SQLITE_CONSTRAINT_FOREIGNKEY"

    def lock_schema(self, connection: Connection) -> None:
        """The folder's lock has seen to it."""

    def advise(self, error: BaseException | None) -> str:
        if _error_name(error) in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            return "Put a backup in its place, or choose another folder with --data."
        return "Check that the folder can be written and its disk has room, or choose another with --data."

    def announce(self, tables: Iterable[str]) -> None:
        """There are no other nodes to tell."""

    async def watch(self, on_news: OnNews) -> None:
        """There are no other nodes to hear from."""

    async def close(self) -> None:
        await self.pool.close()
        self._lock.close()


def _prepare(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def _lock(folder: Path) -> sqlite3.Connection:
    """An open transaction on an empty database: a lock that works on every system and dies with us."""
    path = private_file(folder / LOCK_NAME)
    lock = None
    try:
        lock = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
        lock.execute("PRAGMA journal_mode=OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if lock:
            lock.close()
        if _error_name(error) == "SQLITE_BUSY":
            raise AffrayError(
                f"Another Affray server is already using {folder}. "
                "Stop it, or give this one its own folder with --data."
            ) from error
        raise AffrayError(f"Cannot lock {path}: {error}. Choose another folder with --data.") from error
    return lock


def _error_name(error: BaseException | None) -> str:
    return getattr(error, "sqlite_errorname", "")
