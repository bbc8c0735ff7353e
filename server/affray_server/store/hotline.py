"""A bare Postgres connection, for a statement that runs many times a second.

Going through the pool, its task and its greenlet would cost more than the statement does.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from asyncpg import ReadOnlySQLTransactionError

from affray_server.store.pool import CLOSED, SILENT, Pool
from affray_server.store.records import StoreUnavailable, TurnedDown


class Hotline:
    def __init__(self, pool: Pool, connect: Callable[[], Awaitable[Any]]) -> None:
        """It is as patient as the `pool`, and explains errors in its words."""
        self._pool, self._connect = pool, connect
        self._connection: Any = None
        self._closed = False

    async def fetch(self, statement: str, *arguments: object) -> list[Any]:
        """For one caller at a time."""
        if self._closed:
            raise self._pool.excuse(CLOSED)
        try:
            async with asyncio.timeout(self._pool.patience):
                if not self._is_up():
                    self._connection = await self._connect()
                rows: list[Any] = await self._connection.fetch(statement, *arguments)
                return rows
        except TimeoutError:
            self._hang_up()
            raise self._pool.excuse(SILENT.format(self._pool.patience)) from None
        except Exception as error:
            if isinstance(error, ReadOnlySQLTransactionError):  # a standby: the next try may find the primary
                self._hang_up()
            raise self._pool.explain(error, TurnedDown if self._is_up() else StoreUnavailable) from error
        finally:
            if self._closed:
                self._hang_up()

    def close(self) -> None:
        self._closed = True
        self._hang_up()

    def _is_up(self) -> bool:
        return self._connection is not None and not self._connection.is_closed()

    def _hang_up(self) -> None:
        if self._connection is not None:
            self._connection.terminate()
