"""Group commit: whatever gathers while one batch is being written is the next batch.

There is no timer, so a lone commit goes at once and a busy server pays for one statement and one flush
for many tables.
"""

import asyncio
from functools import partial

from sqlalchemy import Connection

from affray_server.store.database import Database
from affray_server.store.pool import fail, root_cause, succeed
from affray_server.store.records import Commit, StoreUnavailable

BATCH_LIMIT = 1000  # well within the 32,766 parameters that SQLite takes
DRAIN_SECONDS = 1.5

Batch = list[tuple[Commit, asyncio.Future[bool]]]


class LogWriter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: Batch = []  # a batch stays here until it is settled
        self._task: asyncio.Task[None] | None = None

    def append(self, commit: Commit) -> asyncio.Future[bool]:
        stored: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((commit, stored))
        if self._task is None:
            self._task = asyncio.create_task(self._drain())
        return stored

    async def _drain(self) -> None:
        try:
            while self._waiting:
                batch = self._waiting[:BATCH_LIMIT]
                try:
                    await self._database.log_pool.run(partial(self._write, batch=batch))
                except StoreUnavailable as error:
                    self._fail_waiting(error)  # or each later batch would sit out the outage in its turn
                else:
                    del self._waiting[: len(batch)]
                self._database.announce([commit.table for commit, _ in batch])
        finally:
            self._task = None

    def _write(self, connection: Connection, batch: Batch) -> None:
        """Settles the batch. If the database turns it down, halves it until the row at fault is alone."""
        try:
            landed = set(self._database.insert_commits(connection, [commit for commit, _ in batch]))
        except Exception as error:
            if connection.invalidated:
                raise  # it may have landed, and a second try would take our own rows for a rival's
            if half := len(batch) // 2:
                self._write(connection, batch[:half])
                self._write(connection, batch[half:])
            elif self._database.is_table_gone(root_cause(error)):
                succeed(batch[0][1], False)
            else:
                fail(batch[0][1], self._database.log_pool.explain(error))
            return
        for commit, stored in batch:
            key = commit.table, commit.n, commit.command
            succeed(stored, key in landed)
            landed.discard(key)  # of twins in one batch, only the first landed

    def _fail_waiting(self, error: StoreUnavailable) -> None:
        for _, stored in self._waiting:
            fail(stored, error)
        self._waiting.clear()

    async def close(self) -> None:
        if task := self._task:
            await asyncio.wait([task], timeout=DRAIN_SECONDS)
            task.cancel()
        self._fail_waiting(
            StoreUnavailable(f"{self._database.pool.description} was closed before it answered.")
        )
