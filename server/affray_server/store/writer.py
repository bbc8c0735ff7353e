"""Group commit: whatever gathers while one batch is being written is the next batch.

There is no timer, so a lone commit goes at once and a busy server pays for one statement and one flush
for many tables.
"""

import asyncio
import time

from affray_server.store.database import Database
from affray_server.store.records import Commit, StoreUnavailable, WriteRejected

BATCH_LIMIT = 1000  # well within the 32,766 parameters that SQLite takes
DRAIN_SECONDS = 1.5

Batch = list[tuple[Commit, asyncio.Future[bool]]]


class LogWriter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: Batch = []  # a batch stays here until its futures are resolved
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
                    await self._write(batch, time.monotonic() + self._database.timeout)
                except StoreUnavailable as error:
                    self._fail_waiting(error)  # or each later batch would wait for its own time-out
                else:
                    del self._waiting[: len(batch)]
                self._database.announce([commit.table for commit, _ in batch])
        finally:
            self._task = None

    async def _write(self, batch: Batch, deadline: float) -> None:
        """Resolves the batch's futures. A rejected batch is halved until the row at fault is alone.

        After any other error it may have been stored, and a second try would take our own rows for a rival's.
        """
        try:
            inserted = set(await self._database.append([commit for commit, _ in batch]))
        except WriteRejected as rejection:
            if time.monotonic() > deadline:  # if it is slow to refuse every row, halving would take too long
                raise StoreUnavailable(rejection) from None
            if half := len(batch) // 2:
                await self._write(batch[:half], deadline)
                await self._write(batch[half:], deadline)
            elif self._database.is_table_gone(rejection.__cause__):
                _succeed(batch[0][1], False)
            else:
                _fail(batch[0][1], StoreUnavailable(rejection))
            return
        for commit, stored in batch:
            key = commit.table, commit.n, commit.command
            _succeed(stored, key in inserted)
            inserted.discard(key)  # of duplicates in one batch, only the first was inserted

    def _fail_waiting(self, error: StoreUnavailable) -> None:
        for _, stored in self._waiting:
            _fail(stored, error)
        self._waiting.clear()

    async def close(self) -> None:
        if task := self._task:
            await asyncio.wait([task], timeout=DRAIN_SECONDS)
            task.cancel()
        self._fail_waiting(StoreUnavailable(f"{self._database.description} was closed before it answered."))


def _succeed(stored: asyncio.Future[bool], result: bool) -> None:
    if not stored.done():  # its caller may have cancelled it
        stored.set_result(result)


def _fail(stored: asyncio.Future[bool], error: Exception) -> None:
    if not stored.done():
        stored.set_exception(error)
