"""All the tables. One is loaded when somebody comes to it, and leaves memory when it has stood empty."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.views import Role
from affray_server.commands import moves
from affray_server.commands.seats import FIRST_GM
from affray_server.content.scenarios import Scenario, read_scenario
from affray_server.engine.audiences import plain_viewer
from affray_server.engine.facts import State
from affray_server.engine.game import Game
from affray_server.engine.plugins import ruleset_named
from affray_server.engine.random_source import RandomSource, SeededRandomSource, SystemRandomSource
from affray_server.engine.ruleset import Ruleset
from affray_server.history.codec import encode_commit
from affray_server.history.event_log import EventLog, now
from affray_server.history.transfers import Transfers
from affray_server.net import links
from affray_server.net.broadcast import DELETED
from affray_server.net.forecasts import ForecastSlots
from affray_server.net.limits import StorageQuotas, WrongSecret
from affray_server.net.settings import Settings
from affray_server.net.table import LiveTable
from affray_server.store import Commit, Store

NO_SUCH_LINK = "This link does not open any table here. Check that it is whole, or ask the GM for a new one."
STOPPING = "The server is stopping."


def new_table_id() -> str:
    return SystemRandomSource().token("") + SystemRandomSource().token("")


class TableRegistry:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self._settings = store, settings
        self.limits, self.uploads = settings.limits, Transfers()
        self._slots = ForecastSlots(settings.limits)
        self._quotas = StorageQuotas(settings.limits.seat_bytes_per_day)
        self.live: dict[str, LiveTable] = {}
        self._loading: dict[str, asyncio.Task[LiveTable]] = {}
        self._visitors: Counter[str] = Counter()
        self._evictions: dict[str, asyncio.TimerHandle] = {}

    @asynccontextmanager
    async def visit(self, id: str) -> AsyncIterator[LiveTable]:
        self._visitors[id] += 1
        if eviction := self._evictions.pop(id, None):
            eviction.cancel()
        try:
            yield await self._table(id)
        finally:
            self._visitors[id] -= 1
            if not self._visitors[id]:
                del self._visitors[id]
                if id in self.live:
                    idle = self._settings.limits.idle_seconds
                    self._evictions[id] = asyncio.get_running_loop().call_later(idle, self._evict, id)

    async def open_table(
        self, scenario: Scenario, *first: moves.Move, start: bool
    ) -> tuple[str, dict[links.Kind, str]]:
        """Returns the new table's id and the secrets of its links. `first` are the GM's, before the start."""
        id, random_source = new_table_id(), self.random_source(0)
        state: State = {}
        commits: list[Commit] = []
        for move in [moves.open_table(scenario), *first, *[moves.run_command(Answer("start"))] * start]:
            game = Game(
                scenario.ruleset, state, len(commits), plain_viewer("gm", FIRST_GM), random_source, {}
            )
            body, state = encode_commit(scenario.ruleset, moves.decide(game, move), state), game.state
            commits.append(Commit(id, len(commits) + 1, now(), f"opening/{len(commits)}", body))
        return id, await self.create(id, scenario.ruleset.id, scenario.title, commits)

    async def create(
        self, id: str, ruleset: str, title: str, commits: Sequence[Commit]
    ) -> dict[links.Kind, str]:
        if await self.store.count_tables() >= (most := self._settings.limits.tables):
            raise Refused(f"This server holds {most:,} tables already. Delete one first.")
        secrets: dict[links.Kind, str] = {kind: links.new_secret() for kind in ("gm", *links.SHARED)}
        stored = [
            links.stored_link(id, kind, each, FIRST_GM * (kind == "gm")) for kind, each in secrets.items()
        ]
        await self.store.create_table(id, ruleset, title, commits, stored)
        return secrets

    async def delete(self, id: str) -> None:
        await self.store.delete_table(id)
        if table := self.live.pop(id, None):
            table.close(DELETED)

    def roles_by_table(self) -> list[list[Role]]:
        return [[each.role for each in table.broadcaster.connections()] for table in self.live.values()]

    def on_news(self, id: str | None) -> None:
        """Another node has written to that table or, if news may have been missed, to any."""
        for table in self.live.values() if id is None else filter(None, [self.live.get(id)]):
            table.tasks.start(table.catch_up())
        for each, loading in self._loading.items():
            if id in (None, each):
                loading.add_done_callback(partial(self._news_for_the_loaded, each))

    def _news_for_the_loaded(self, id: str, _: object) -> None:
        self.on_news(id)

    def close(self) -> None:
        for eviction in self._evictions.values():
            eviction.cancel()
        while self.live:
            self.live.popitem()[1].close(STOPPING, retry=True)

    async def _table(self, id: str) -> LiveTable:
        if (table := self.live.get(id)) and not table.closed:
            return table
        if id not in self._loading:
            self._loading[id] = asyncio.create_task(self._load(id))
            # A failure is for its visitors to tell. If they have all gone, asyncio would log it as a bug.
            self._loading[id].add_done_callback(lambda load: load.cancelled() or load.exception())
        return await asyncio.shield(self._loading[id])

    async def _load(self, id: str) -> LiveTable:
        try:
            record = await self.store.table(id)
            if record is None:
                raise WrongSecret(NO_SUCH_LINK)
            event_log = EventLog(self.store, id, ruleset := ruleset_named(record.ruleset))
            await event_log.load()
            random_source = self.random_source(event_log.latest.n)
            stored = await self.store.links(id)
            table = LiveTable(ruleset, event_log, stored, random_source, self._slots, self._quotas)
            await table.list_title(record.title)
            self.live[id] = table
            return table
        finally:
            del self._loading[id]

    def _evict(self, id: str) -> None:
        del self._evictions[id]
        if table := self.live.pop(id, None):
            table.close(STOPPING, retry=True)

    def random_source(self, n: int) -> RandomSource:
        seed = self._settings.seed
        return SystemRandomSource() if seed is None else SeededRandomSource(seed, since=n)


LEARNER = "learner"  # the id of the seat


def lesson_of(ruleset: Ruleset[Any]) -> Scenario | None:
    return read_scenario(ruleset.lesson.read_text(encoding="utf-8")) if ruleset.lesson else None


async def open_lesson(registry: TableRegistry, ruleset: Ruleset[Any]) -> tuple[str, dict[links.Kind, str]]:
    """Returns the new table's id and the secrets of its links, the learner's seat among them."""
    if (scenario := lesson_of(ruleset)) is None:
        raise Refused(f"{ruleset.name} has no guided first fight.")
    seated = moves.take_seat(LEARNER, scenario.combatants[0][0].name, "player")  # which claims its namesake
    opposed = moves.run_command(Answer("autopilot", {"who": ("monsters",)}))
    id, secrets = await registry.open_table(scenario, seated, opposed, start=True)
    secrets["seat"] = links.new_secret()
    await registry.store.replace_links(id, (), [links.stored_link(id, "seat", secrets["seat"], LEARNER)])
    return id, secrets
