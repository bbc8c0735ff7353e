"""The shared store: Postgres over asyncpg. Appends have their own connection, so no read delays them."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import asyncpg
from sqlalchemy import Connection, Table, event, func, select
from sqlalchemy.dialects.postgresql import Insert
from sqlalchemy.exc import DisconnectionError

from affray_server.store.address import Address, read_address
from affray_server.store.database import INSERT_COMMITS, CommitKey, Database, OnNews
from affray_server.store.hotline import Hotline
from affray_server.store.notifications import News
from affray_server.store.pool import Pool
from affray_server.store.records import Commit

# One array a column, so that one prepared statement serves batches of every size.
_INSERT_COMMITS = INSERT_COMMITS.format(
    rows="SELECT * FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::text[], $5::bytea[], $6::bigint[])"
)
_SCHEMA_LOCK = int.from_bytes(b"affray")
_ADVICE = {
    asyncpg.InvalidAuthorizationSpecificationError: "Check the user and password in the database URL.",
    asyncpg.InvalidCatalogNameError: "Create it with createdb, or name another in the database URL.",
    asyncpg.InsufficientPrivilegeError: "Make the URL's user the owner of the database.",
    ValueError: "Check the options in the database URL.",
}


class _PostgresPool(Pool):
    def __init__(self, address: Address, patience: float, size: int) -> None:
        self._dsn = address.dsn
        # asyncpg reads the URL itself, since SQLAlchemy refuses postgres:// and sslmode=.
        super().__init__(
            "postgresql+asyncpg://", address.description, patience, size, async_creator=self.connect
        )
        event.listen(self.engine, "checkout", _replace_if_closed)
        # A polite goodbye would wait for an answer, which a database that hangs never gives.
        event.listen(self.engine, "close", lambda connection, _: self.hang_up(connection.driver_connection))

    async def connect(self) -> Any:
        return await asyncpg.connect(self._dsn, server_settings={"application_name": "affray"})

    def hang_up(self, driver_connection: Any) -> None:
        driver_connection.terminate()


def _replace_if_closed(connection: Any, *_: object) -> None:
    """After a restart of Postgres, the pool reconnects instead of failing once for each connection."""
    if connection.driver_connection.is_closed():
        raise DisconnectionError


def _columns(commits: Sequence[Commit]) -> tuple[tuple[Any, ...], ...]:
    """Every node takes its tables in the same order, so that two batches cannot deadlock."""
    return tuple(zip(*map(Commit.row, sorted(commits, key=attrgetter("table"))), strict=True))


class Postgres(Database):
    shared = True

    def __init__(self, url: str, patience: float) -> None:
        address = read_address(url)
        self.pool = pool = _PostgresPool(address, patience, size=3)
        self._log = Hotline(pool, pool.connect)
        self._news = News(pool, pool.connect)

    def insert(self, table: Table) -> Insert:
        return Insert(table)

    def insert_commits(self, connection: Connection, commits: Sequence[Commit]) -> Iterable[CommitKey]:
        return map(tuple, connection.exec_driver_sql(_INSERT_COMMITS, [_columns(commits)]).all())

    async def append(self, commits: Sequence[Commit]) -> Iterable[CommitKey]:
        return map(tuple, await self._log.fetch(_INSERT_COMMITS, *_columns(commits)))

    def is_table_gone(self, error: BaseException | None) -> bool:
        return isinstance(error, asyncpg.ForeignKeyViolationError)

    def lock_schema(self, connection: Connection) -> None:
        connection.execute(select(func.pg_advisory_xact_lock(_SCHEMA_LOCK)))

    def advise(self, error: BaseException | None) -> str:
        fitting = (advice for kind, advice in _ADVICE.items() if isinstance(error, kind))
        return next(fitting, "Check that Postgres is running there, and the host and port in the URL.")

    def announce(self, tables: Iterable[str]) -> None:
        self._news.announce(tables)

    async def watch(self, on_news: OnNews) -> None:
        await self._news.watch(on_news)

    async def close(self) -> None:
        self._log.close()
        await self._news.close()
        await self.pool.close()
