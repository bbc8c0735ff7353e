"""Tasks that outlive whoever started them."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Hashable
from contextvars import Context
from typing import Any, Generic, TypeVar

from affray_protocol.errors import Refused
from affray_server.live.subscriber import ConnectionRejected
from affray_server.store import StoreUnavailable

log = logging.getLogger(__name__)
K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class BackgroundTasks:
    """A table's own work, which runs until the table closes."""

    def __init__(self, table: str) -> None:
        self._table = table
        self._running: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Whoever set it off is not charged for its processor time."""
        self._running.add(task := asyncio.create_task(work, context=Context()))
        task.add_done_callback(self._on_done)

    def cancel(self) -> None:
        for task in self._running - {asyncio.current_task()}:
            task.cancel()

    def _on_done(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Refused | ConnectionRejected):  # those mean that play has moved on
            traceback = None if isinstance(error, StoreUnavailable) else error
            log.error("Table %s: %s", self._table, error, exc_info=traceback)


async def result_of(task: asyncio.Task[T]) -> T:
    """Like `asyncio.shield`, which from Python 3.14 on logs a failure that comes after its caller left."""
    await asyncio.wait([task])
    return task.result()


class SingleFlight(Generic[K, T]):
    """Callers that want the same thing at the same time share one task, which goes on if they give up."""

    def __init__(self) -> None:
        self.running: dict[K, asyncio.Task[T]] = {}

    async def run(self, key: K, work: Callable[[K], Coroutine[Any, Any, T]]) -> T:
        if (task := self.running.get(key)) is None:
            self.running[key] = task = asyncio.create_task(self._work_then_forget(key, work))
            # Those who wait report a failure. If they have all gone, asyncio would log it as a bug.
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await result_of(task)

    async def _work_then_forget(self, key: K, work: Callable[[K], Coroutine[Any, Any, T]]) -> T:
        try:
            return await work(key)
        finally:
            del self.running[key]
