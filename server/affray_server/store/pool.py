"""Runs work on a database connection, with a limit on the wait and one kind of error.

Work is a plain function of a SQLAlchemy connection, which awaits the driver beneath it through a greenlet.
It runs in a task of its own: a caller that is cancelled never tears a transaction, and a database that
hangs never holds the caller.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError, StatementError
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.util import greenlet_spawn

from affray_protocol.errors import AffrayError
from affray_server.store.records import StoreUnavailable

T = TypeVar("T")

CLOSING_SECONDS = 0.5
CLOSED, SILENT = "has been closed", "did not answer in {:g} seconds"


class Pool:
    """Up to `size` connections, in autocommit. `options` go to SQLAlchemy."""

    def __init__(self, url: Any, description: str, patience: float, size: int, **options: Any) -> None:
        self.description = description
        self.patience = patience
        self.engine = create_async_engine(
            url,
            isolation_level="AUTOCOMMIT",
            pool_size=size,
            max_overflow=0,
            pool_timeout=None,
            hide_parameters=True,
            **options,
        ).sync_engine
        self._jobs: dict[asyncio.Task[None], Callable[[str], None]] = {}  # each with the way to give it up
        self._closed = False

    def hang_up(self, driver_connection: Any) -> None:
        """Cuts a connection that has stopped answering, where the driver can."""

    async def run(self, work: Callable[[Connection], T], slack: float = 1) -> T:
        """What `work` returns, within `slack` times the usual patience."""
        if self._closed:
            raise self.excuse(CLOSED)
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[T] = loop.create_future()
        borrowed: list[Any] = []
        seconds = self.patience * slack

        def connect_and_work() -> T:
            with self.engine.connect() as connection:
                borrowed.append(connection.connection.driver_connection)
                return work(connection)

        async def attempt() -> None:
            try:
                succeed(outcome, await greenlet_spawn(connect_and_work))
            except Exception as error:
                fail(outcome, self.explain(error))
            finally:
                timer.cancel()

        def give_up(why: str) -> None:
            fail(outcome, self.excuse(why))
            for driver_connection in borrowed:
                self.hang_up(driver_connection)
            job.cancel()

        timer = loop.call_later(seconds, give_up, SILENT.format(seconds))
        job = loop.create_task(attempt())
        self._jobs[job] = give_up
        job.add_done_callback(self._jobs.pop)
        return await outcome

    def excuse(self, why: str) -> StoreUnavailable:
        return StoreUnavailable(f"{self.description} {why}.")

    def explain(self, error: Exception, kind: type[StoreUnavailable] = StoreUnavailable) -> AffrayError:
        """A driver's error as one line."""
        if isinstance(error, AffrayError):
            return error
        cause = root_cause(error)
        words = "connection refused" if isinstance(cause, ConnectionRefusedError) else str(cause)
        words = words.partition("\n")[0].rstrip(".") or type(cause).__name__
        unavailable = kind(f"{self.description} failed: {words}.")
        unavailable.__cause__ = cause
        return unavailable

    async def close(self) -> None:
        self._closed = True
        if self._jobs:
            await asyncio.wait(self._jobs, timeout=CLOSING_SECONDS)
        for give_up in self._jobs.values():
            give_up("was closed before it answered")
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_SECONDS):
                await asyncio.gather(*self._jobs, return_exceptions=True)
                await greenlet_spawn(self.engine.dispose)


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    """All or nothing. SQLite takes its write lock at once, since it cannot wait for one halfway."""
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.dialect.name == "sqlite" else "BEGIN")
    try:
        yield
        connection.exec_driver_sql("COMMIT")
    except Exception:
        with suppress(SQLAlchemyError):  # a full disk or a lost connection has rolled back already
            connection.exec_driver_sql("ROLLBACK")
        raise


def root_cause(error: BaseException) -> BaseException:
    """The driver's own error, from under SQLAlchemy's wrappers."""
    if isinstance(error, StatementError) and error.orig:
        return error.orig.__cause__ or error.orig
    return error


def succeed(future: asyncio.Future[T], result: T) -> None:
    if not future.done():
        future.set_result(result)


def fail(future: asyncio.Future[T], error: Exception) -> None:
    if not future.done():
        future.set_exception(error)
