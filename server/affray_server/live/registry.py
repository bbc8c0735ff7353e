"""Loads and deletes tables. One is in memory from its first use until it has been idle a while."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from affray_protocol.errors import Refused
from affray_protocol.views import Role
from affray_server.engine.plugins import ruleset_named
from affray_server.engine.random_source import RandomSource, SeededRandomSource, SystemRandomSource
from affray_server.engine.reader import Reader
from affray_server.history.event_log import EventLog
from affray_server.live import links
from affray_server.live.broadcast import DELETED
from affray_server.live.forecasts import ForecastSlots
from affray_server.live.picture_service import PictureService
from affray_server.live.quotas import StorageQuotas
from affray_server.live.subscriber import WrongSecret
from affray_server.live.table import LiveTable
from affray_server.live.tasks import SingleFlight
from affray_server.live.uploads import Uploads
from affray_server.settings import Settings
from affray_server.store import Store, TableRecord

STOPPING = "The server is stopping."


class TableRegistry:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.limits, self._seed = store, settings.limits, settings.seed
        self.live: dict[str, LiveTable] = {}
        self.uploads = Uploads()  # the host's
        self.pictures = PictureService(store.pictures, self.limits)
        self.forecast_slots = ForecastSlots(self.limits)
        self._quotas = StorageQuotas(self.limits.seat_bytes_per_day)
        self._loading: SingleFlight[str, LiveTable] = SingleFlight()
        self._users: Counter[str] = Counter()
        self._evictions: dict[str, asyncio.TimerHandle] = {}

    def random_source(self, n: int) -> RandomSource:
        """For a table that has `n` commits."""
        return SystemRandomSource() if self._seed is None else SeededRandomSource(self._seed, since=n)

    async def delete(self, id: str) -> None:
        await self.store.delete_table(id)
        if table := self.live.pop(id, None):
            table.close(DELETED)
        await self.store.pictures.sweep()

    async def read(self, id: str) -> Reader:
        """A table as it stands. One that is not in memory stays out, so its bots and its timer do not run."""
        if table := self.live.get(id):
            return table.truth
        if (record := await self.store.table(id)) is None:
            raise Refused("There is no such table.")
        event_log = await self._log_of(record)
        return Reader(event_log.ruleset, event_log.latest.state)

    async def _log_of(self, record: TableRecord) -> EventLog:
        event_log = EventLog(self.store, record.id, ruleset_named(record.ruleset))
        await event_log.load()
        return event_log

    @asynccontextmanager
    async def use(self, id: str) -> AsyncIterator[LiveTable]:
        """Loads the table if need be, and keeps it in memory meanwhile."""
        self._users[id] += 1
        if eviction := self._evictions.pop(id, None):
            eviction.cancel()
        try:
            yield await self._get(id)
        finally:
            self._users[id] -= 1
            if not self._users[id]:
                del self._users[id]
                if id in self.live:
                    idle = self.limits.idle_seconds
                    self._evictions[id] = asyncio.get_running_loop().call_later(idle, self._evict, id)

    async def _get(self, id: str) -> LiveTable:
        if (table := self.live.get(id)) and not table.closed:
            return table
        return await self._loading.run(id, self._load)

    async def _load(self, id: str) -> LiveTable:
        if (record := await self.store.table(id)) is None:
            raise WrongSecret(links.NO_SUCH_LINK)
        event_log = await self._log_of(record)
        random_source, stored = self.random_source(event_log.latest.n), await self.store.links(id)
        table = LiveTable(
            event_log, stored, record.title, random_source, self.forecast_slots, self._quotas, self.pictures
        )
        await table.update_listed_title()
        self.live[id] = table
        return table

    def _evict(self, id: str) -> None:
        del self._evictions[id]
        if table := self.live.pop(id, None):
            table.close(STOPPING, retry=True)

    def catch_up(self, id: str | None) -> None:
        """Another node has written to that table or, with None, may have written to any."""
        for each in [*self.live, *self._loading.running] if id is None else [id]:
            if loading := self._loading.running.get(each):  # it may have read the store before the write
                loading.add_done_callback(partial(self._catch_up_if_live, each))
            else:
                self._catch_up_if_live(each)

    def _catch_up_if_live(self, id: str, _: object = None) -> None:
        if table := self.live.get(id):
            table.tasks.spawn(table.catch_up())

    def roles_by_table(self) -> list[list[Role]]:
        return [[each.role for each in table.broadcaster.subscribers()] for table in self.live.values()]

    def close(self) -> None:
        self.uploads.close()
        self.pictures.close()
        for eviction in self._evictions.values():
            eviction.cancel()
        while self.live:
            self.live.popitem()[1].close(STOPPING, retry=True)
