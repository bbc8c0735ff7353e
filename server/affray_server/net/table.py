"""A table that is being played: it decides one command at a time, stores it, and only then shows it."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import Any

from affray_protocol.errors import Refused
from affray_protocol.messages import Ack
from affray_protocol.prompts import Answer
from affray_protocol.text import printable
from affray_server.commands import moves
from affray_server.commands.moves import RuleFailure
from affray_server.engine.audiences import ANY_GM, GM, Viewer
from affray_server.engine.facts import State
from affray_server.engine.game import Game
from affray_server.engine.kinds import AUTOPILOT, CLOSED, DAMAGE, SEAT, TITLE, TROUBLE
from affray_server.engine.random_source import RandomSource
from affray_server.engine.reader import Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.seeds import SecretSeed, SeedsNeeded
from affray_server.engine.transaction import PastNeeded
from affray_server.history.event_log import Damaged, EventLog, StateAt, now
from affray_server.history.queries import HistoryQueries
from affray_server.net.background import BackgroundTasks, BotRunner, TurnTimer
from affray_server.net.broadcast import DELETED, Broadcaster, Receipt
from affray_server.net.connection import Connection
from affray_server.net.forecasts import ForecastSlots, TableForecast
from affray_server.net.limits import StorageQuotas, in_worker_thread
from affray_server.net.monitoring import COUNTERS
from affray_server.net.presence import Presence
from affray_server.store import Link, StoreUnavailable

DATABASE_AWAY = "The server cannot write to its database. Nothing is lost, and play will go on by itself."
log = logging.getLogger(__name__)


class Trouble:
    def __init__(self, table: str, broadcaster: Broadcaster) -> None:
        self._table, self._broadcaster = table, broadcaster

    def rules_failed(self, failure: RuleFailure) -> None:
        self._broadcaster.set_transient(TROUBLE.put("", str(failure), to=GM))
        self._broadcaster.refresh()

    def log_damaged(self, damage: Damaged, *, playable: bool) -> None:
        rest = "Its present state is sound." if playable else "It shows the game as it was before the damage."
        self._broadcaster.set_transient(
            DAMAGE.set(f"{damage} {rest}"), DAMAGE.put("gm", f"{damage.for_gm} {rest}", to=GM)
        )
        self._broadcaster.refresh()

    def database_away(self, error: StoreUnavailable) -> None:
        if not self._in_outage():
            log.warning("Table %s: %s", self._table, error)
            self._broadcaster.set_transient(TROUBLE.set(DATABASE_AWAY))
            self._broadcaster.refresh()

    def database_back(self) -> None:
        if self._in_outage():
            self.clear()
            self._broadcaster.refresh()

    def clear(self) -> None:
        """The stage's next `show` shows it."""
        if self._in_outage():
            log.warning("Table %s: the database is back.", self._table)
        self._broadcaster.set_transient(TROUBLE.drop())

    def _in_outage(self) -> bool:
        return Reader(self._broadcaster.ruleset, self._broadcaster.shown).get(TROUBLE) == DATABASE_AWAY


LONGEST_RETRY_PAUSE = 1.0
READ_ONLY = "This table is damaged, so it can be read and exported, but not played on."
DRAFT_GRACE = 0.3  # seconds; nodes' clocks differ by less


class LiveTable:
    def __init__(
        self,
        ruleset: Ruleset[Any],
        event_log: EventLog,
        links: list[Link],
        random_source: RandomSource,
        slots: ForecastSlots,
        quotas: StorageQuotas,
    ) -> None:
        self.id, self.store = event_log.table, event_log.store
        self.ruleset, self.event_log, self.random_source = ruleset, event_log, random_source
        self.broadcaster = Broadcaster(ruleset, event_log)
        self.timer = TurnTimer(self._time_out)
        self.presence = Presence(self.broadcaster, event_log, self.timer, links)
        self.archive = HistoryQueries(ruleset, event_log)
        self.forecast = TableForecast(self.broadcaster, slots)
        self.tasks = BackgroundTasks(self.id)
        self._bot = BotRunner(self.broadcaster, event_log, self.tasks, self.play)
        self._trouble = Trouble(self.id, self.broadcaster)
        self._quotas = quotas
        self._deciding = asyncio.Lock()
        self._recovering = False
        self._listed = self.truth.get(TITLE) or ""  # the title in the store's list of tables
        event_log.on_damage = self._show_damage
        self._show_damage()

    @property
    def truth(self) -> Reader:
        return Reader(self.ruleset, self.event_log.latest.state)

    # Commands

    async def play(self, command: str, move: moves.Move, receipt: Receipt | None = None) -> None:
        """Applies a move once, however often its `command` id comes. With no receipt, it is the table's.

        While the database is away this waits, and everybody is told why.
        """
        async with self._deciding:
            pause = 0.05
            while True:
                try:
                    await self._play(command, move, receipt)
                    break
                except moves.RuleFailure as failure:
                    self._trouble.rules_failed(failure)
                    raise
                except StoreUnavailable as error:
                    self._trouble.database_away(error)
                    if not self._recovering:  # this command may be given up before the database is back
                        self._recovering = True
                        self.tasks.start(self._await_database())
                    if receipt and not receipt.connection.open:  # its client will send it again
                        raise
                    await asyncio.sleep(pause := min(pause * 2, LONGEST_RETRY_PAUSE))
            await self.list_title(self._listed)

    async def list_title(self, listed: str) -> None:
        """The list of tables has a copy of the title. If this fails, the next move or load mends it."""
        self._listed, title = listed, self.truth.get(TITLE) or ""
        if title != listed:
            with suppress(StoreUnavailable):
                await self.store.rename_table(self.id, printable(title))
                self._listed = title

    def order_forecast(self, answer: Answer, receipt: Receipt) -> None:
        self.forecast.obey(self._viewer(receipt), answer)
        receipt.connection.send(Ack(receipt.id))

    def _time_out(self, prompt: str) -> None:
        self.tasks.start(self._answer_at_expiry(prompt))

    async def _answer_at_expiry(self, prompt: str) -> None:
        if self.store.shared and not self.timer.draft_for(prompt):
            await asyncio.sleep(DRAFT_GRACE)  # another node may hold one, and then goes first
        if self.timer.has_run_out(prompt):
            move = moves.time_out(prompt, self.timer.draft_for(prompt))
            # A prompt keeps its id through an undo, and may then run out again.
            await self.play(f"timer/{prompt}/{self.event_log.latest.n}", move)

    async def _play(self, command: str, move: moves.Move, receipt: Receipt | None) -> None:
        past: dict[int, State] = {}
        secret_seeds: dict[int, list[SecretSeed]] = {}  # by the commit up to which they were read
        while not (why_closed := self.presence.closed_by):
            if not self.event_log.writable:
                raise Refused(READ_ONLY)
            latest = self.event_log.latest
            try:
                game = Game(
                    self.ruleset, latest.state, latest.n, self._viewer(receipt), self.random_source, past
                )
                game.secret_seeds = secret_seeds.get(latest.n)
                if receipt:
                    self._quotas.check(self.id, game.by)
                    if (feed := self.broadcaster.feed_with(receipt.connection)).n == latest.n:
                        game.reuse(feed.projection.offers())
                if receipt and receipt.slow:
                    entry = await in_worker_thread(
                        partial(moves.decide, game, move), receipt.connection.cpu_quota
                    )
                else:
                    entry = moves.decide(game, move)
            except SeedsNeeded as needed:
                secret_seeds[needed.n] = await self.archive.secret_seeds(needed.n)
                continue
            except PastNeeded as needed:
                past |= await self.event_log.states_up_to(needed.n)
                continue
            except Refused:
                # Perhaps only because it has been applied already, or because this node is behind.
                if await self._was_applied(command, receipt):
                    return
                if self.event_log.latest is latest:
                    raise
                continue
            if size := await self.event_log.append(command, entry, game.state):
                COUNTERS.commits += 1
                COUNTERS.commit_ms += now() - self.event_log.latest.at
                if receipt:
                    self._quotas.charge(self.id, game.by, size)
                self._show(self.event_log.latest, receipt)
                return
            COUNTERS.conflicts += 1
            if await self._was_applied(command, receipt):
                return
            if (
                self.event_log.latest is latest and self.event_log.writable
            ):  # nobody else has written, so the table is no more
                self.close(DELETED)
        raise why_closed

    async def _was_applied(self, command: str, receipt: Receipt | None) -> bool:
        applied = await self.store.find_command(self.id, command) is not None
        await self._catch_up()
        if applied and receipt:
            receipt.connection.send(Ack(receipt.id))
        return applied

    def _viewer(self, receipt: Receipt | None) -> Viewer:
        return self.broadcaster.feed_with(receipt.connection).projection.viewer if receipt else ANY_GM

    def _show(self, moment: StateAt, receipt: Receipt | None = None) -> None:
        before, table = self.broadcaster.shown, Reader(self.ruleset, moment.state)
        if before[SEAT.name] is not moment.state[SEAT.name] or CLOSED.name in moment.state:
            self.presence.disconnect_revoked(table)
        if not self.timer.idle(table):
            self.broadcaster.set_transient(*self.timer.update(table, gm_present=self.broadcaster.gm_present))
        if TROUBLE.name in before:
            self._trouble.clear()
        self.broadcaster.show(moment, receipt)
        if AUTOPILOT.name in moment.state:
            self._bot.wake()

    def _show_damage(self) -> None:
        if damage := self.event_log.damage:
            self._trouble.log_damaged(damage, playable=self.event_log.writable)

    # Keeping up with the store

    async def catch_up(self) -> None:
        async with self._deciding:
            await self.reload_links()
            await self._catch_up()

    async def reload_links(self) -> None:
        async with self.presence.links_lock:
            self.presence.links = await self.store.links(self.id)
        if self.presence.links:
            self.presence.disconnect_revoked(self.truth)
        else:
            self.close(DELETED)

    async def _catch_up(self) -> None:
        async for moment in self.event_log.catch_up():
            self._show(moment)
        self._trouble.database_back()

    async def _await_database(self) -> None:
        while self._recovering and not self.closed:
            try:
                await self.catch_up()
                self._recovering = False
            except StoreUnavailable:
                await asyncio.sleep(LONGEST_RETRY_PAUSE)

    # Opening and closing

    async def enter(self, connection: Connection) -> None:
        await self.presence.enter(connection)
        self._bot.wake()

    def close(self, reason: str, *, retry: bool = False) -> None:
        self.timer.stop()
        self.forecast.stop()
        self.presence.disconnect_all(reason, retry=retry)
        self.tasks.stop()

    @property
    def closed(self) -> bool:
        return self.presence.closed_by is not None
