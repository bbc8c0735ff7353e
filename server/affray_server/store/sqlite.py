"""The embedded store: one SQLite file, used by one server, through one connection on one thread."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection, StaticPool, Table, create_engine
from sqlalchemy.dialects.sqlite import Insert

from affray_protocol.errors import AffrayError
from affray_server.folder import private_file
from affray_server.store.database import INSERT_COMMITS, CommitKey, Database, T
from affray_server.store.records import Commit, WriteRejected

FILE_NAME = "affray.sqlite"
LOCK_NAME = "affray.lock"
PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "fullfsync=ON",  # for macOS, where a plain fsync stops at the drive's cache
    "foreign_keys=ON",
    "journal_size_limit=8000000",  # the write-ahead log shrinks again after a migration or a large import
)
BUSY_SECONDS = 2  # the wait for another program's write lock, which nothing can interrupt


class SQLite(Database):
    shared = False

    def __init__(self, folder: Path, timeout: float) -> None:
        if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
            raise AffrayError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Affray needs 3.35 or later. "
                "Use a newer Python, or Postgres with --database."
            )
        self._path = private_file(folder / FILE_NAME)  # SQLite gives its side files the same permissions
        super().__init__(f"SQLite at {self._path}", timeout)
        self._lock = _lock(folder)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sqlite")
        self._engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=StaticPool,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
        )
        self._interrupted = False

    def _connect(self) -> sqlite3.Connection:
        self._connection = sqlite3.connect(self._path, timeout=BUSY_SECONDS, isolation_level=None)
        self._connection.text_factory = lenient_text
        self._connection.set_progress_handler(lambda: self._interrupted, 100_000)
        try:
            for pragma in PRAGMAS:
                self._connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            self._connection.close()
            raise
        return self._connection

    def _execute(self, work: Callable[[Connection], T]) -> Awaitable[T]:
        def connect_and_work() -> T:
            with self._engine.connect() as connection:
                return work(connection)

        return asyncio.wrap_future(self._thread.submit(connect_and_work))

    async def _append(self, commits: Sequence[Commit]) -> Iterable[CommitKey]:
        # Straight to the driver: 0.6 ms of CPU for a batch of one, against 1.0 through the engine.
        try:
            return await asyncio.wrap_future(self._thread.submit(self._insert_commits, commits))
        except Exception as error:
            raise self.translate(error, WriteRejected) from error

    async def _disconnect(self) -> None:
        self._interrupted = True  # or a long migration would keep the thread, and so the process, alive
        self._thread.submit(self._engine.dispose)
        unlocked = self._thread.submit(self._lock.close)
        self._thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(unlocked))

    def insert(self, table: Table) -> Insert:
        return Insert(table)

    def insert_commits(self, connection: Connection, commits: Sequence[Commit]) -> Iterable[CommitKey]:
        return self._insert_commits(commits)  # the only connection is the one beneath `connection`

    def _insert_commits(self, commits: Sequence[Commit]) -> list[CommitKey]:
        statement = INSERT_COMMITS.format(rows="VALUES " + ",".join(["(?,?,?,?,?,?)"] * len(commits)))
        values = tuple(chain.from_iterable(map(Commit.row, commits)))
        return self._connection.execute(statement, values).fetchall()

    def is_table_gone(self, error: BaseException | None) -> bool:
        return _error_name(error) == "SQLITE_CONSTRAINT_FOREIGNKEY"

    def advise(self, error: BaseException | None) -> str:
        if _error_name(error) in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            return "Put a backup in its place, or choose another folder with --data."
        return "Check that the folder can be written and its disk has room, or choose another with --data."


def lenient_text(stored: bytes) -> str:
    """Lets damaged text fail its row's checksum. Strict decoding would fail the whole query."""
    return stored.decode(errors="replace")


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
