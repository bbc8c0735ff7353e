"""What a table does by itself, in the background."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from affray_protocol.errors import Refused
from affray_server.net.connection import TurnedAway
from affray_server.store import StoreUnavailable

log = logging.getLogger(__name__)


class Chores:
    def __init__(self, table: str) -> None:
        self._table = table
        self._running: set[asyncio.Task[None]] = set()

    def start(self, chore: Coroutine[Any, Any, None]) -> None:
        self._running.add(task := asyncio.create_task(chore))
        task.add_done_callback(self._done)

    def stop(self) -> None:
        for task in self._running - {asyncio.current_task()}:
            task.cancel()

    def _done(self, task: asyncio.Task[None]) -> None:
        """Being refused or turned away only means that play has moved on."""
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Refused | TurnedAway):
            traceback = None if isinstance(error, StoreUnavailable) else error
            log.error("Table %s: %s", self._table, error, exc_info=traceback)
