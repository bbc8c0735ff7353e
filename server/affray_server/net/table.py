"""A table that is being played: it decides one command at a time, stores it, and only then shows it."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Coroutine
from typing import Any

from affray_protocol.errors import Refused
from affray_protocol.messages import Ack
from affray_protocol.prompts import Answer
from affray_server.engine import moves
from affray_server.engine.audiences import GM, REFEREE, Viewer
from affray_server.engine.autopilot import due_for_autopilot
from affray_server.engine.chance import Chance
from affray_server.engine.facts import State
from affray_server.engine.game import Game, PastNeeded
from affray_server.engine.kinds import AUTOPILOT, CLOSED, SEAT, TROUBLE
from affray_server.engine.reader import Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.net.archive import Archive
from affray_server.net.connection import Connection, TurnedAway
from affray_server.net.feed import Receipt
from affray_server.net.forecasts import Observatory, TableForecast
from affray_server.net.ledger import Ledger, Moment
from affray_server.net.stage import Stage
from affray_server.net.timekeeper import Timekeeper
from affray_server.store import Link, StoreUnavailable

DATABASE_AWAY = "The server cannot write to its database. Nothing is lost, and play will go on by itself."
DELETED = "The host has deleted this table."
LINK_REPLACED = "This link has been replaced. Ask the GM for the new one."
KICKED = "The GM has removed this seat from the table."
LOCKED = "The GM has locked the table. Ask them to unlock it, then open the link again."
BOT_PAUSE = 0.25  # seconds, so that people can follow
LONGEST_RETRY_PAUSE = 1.0
log = logging.getLogger(__name__)


class LiveTable:
    def __init__(
        self,
        ruleset: Ruleset[Any],
        ledger: Ledger,
        links: list[Link],
        chance: Chance,
        observatory: Observatory,
    ) -> None:
        self.id, self.ruleset, self.ledger, self.links, self.chance = (
            ledger.table,
            ruleset,
            ledger,
            links,
            chance,
        )
        self.store = ledger.store
        self.stage = Stage(ruleset, ledger)
        self.archive = Archive(ruleset, ledger)
        self.forecast = TableForecast(self.stage, observatory)
        self.timekeeper = Timekeeper(self._time_out)
        self._deciding = asyncio.Lock()
        # One for each feed, so that a long search for one viewer's lines keeps nobody else out.
        self._doors: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.minding_links = asyncio.Lock()  # or a slow, stale read would show out whoever has a new link
        self._chores: set[asyncio.Task[None]] = set()
        self._piloting = self._recovering = False
        self._closed: TurnedAway | None = None

    @property
    def truth(self) -> Reader:
        return Reader(self.ruleset, self.ledger.latest.state)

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
                    self.stage.lay_over(TROUBLE.put("", str(failure), to=GM))
                    self.stage.refresh()
                    raise
                except StoreUnavailable as error:
                    self._tell_trouble(error)
                    if not self._recovering:  # this command may be given up before the database is back
                        self._recovering = True
                        self.run_chore(self._await_database())
                    if receipt and not receipt.connection.open:  # its client will send it again
                        raise
                    await asyncio.sleep(pause := min(pause * 2, LONGEST_RETRY_PAUSE))

    def order_forecast(self, answer: Answer, receipt: Receipt) -> None:
        self.forecast.obey(self._viewer(receipt), answer)
        receipt.connection.send(Ack(receipt.id))

    async def _play(self, command: str, move: moves.Move, receipt: Receipt | None) -> None:
        past: dict[int, State] = {}
        while not self._closed:
            latest = self.ledger.latest
            try:
                game = Game(self.ruleset, latest.state, latest.n, self._viewer(receipt), self.chance, past)
                entry = moves.decide(game, move)
            except PastNeeded as needed:
                past |= {moment.n: moment.state for moment in await self.ledger.moments_up_to(needed.n)}
                if needed.n not in past:
                    raise TurnedAway(DELETED) from None
                continue
            except Refused:
                # Perhaps only because it has been applied already, or because this node is behind.
                if await self._was_applied(command, receipt):
                    return
                if self.ledger.latest is latest:
                    raise
                continue
            if await self.ledger.append(command, entry, game.state):
                self._show(self.ledger.latest, receipt)
                return
            if await self._was_applied(command, receipt):
                return
            if self.ledger.latest is latest:  # nobody else has written, so the table is no more
                self.close(DELETED)
        raise self._closed

    async def _was_applied(self, command: str, receipt: Receipt | None) -> bool:
        applied = await self.store.find_command(self.id, command) is not None
        await self._catch_up()
        if applied and receipt:
            receipt.connection.send(Ack(receipt.id))
        return applied

    def _viewer(self, receipt: Receipt | None) -> Viewer:
        if receipt is None:
            return REFEREE
        feed = self.stage.feed_of(receipt.connection)
        if feed is None or receipt.connection not in feed.connections:
            raise TurnedAway("This connection has lost its seat.")
        return feed.projection.viewer

    def _show(self, moment: Moment, receipt: Receipt | None = None) -> None:
        before, table = self.stage.shown, Reader(self.ruleset, moment.state)
        if before[SEAT.name] is not moment.state[SEAT.name] or CLOSED.name in moment.state:
            self._show_out_the_unwelcome(table)
        keeper = self.timekeeper
        clock = [] if keeper.idle(table) else keeper.update(table, gm_present=self.stage.gm_present)
        if clock or TROUBLE.name in before:
            self._note_trouble(None)
            self.stage.lay_over(*clock, TROUBLE.drop())
        self.stage.show(moment, receipt)
        if AUTOPILOT.name in moment.state:
            self._wake_bot()

    # Keeping up with the store

    async def catch_up(self) -> None:
        async with self._deciding:
            await self.reload_links()
            await self._catch_up()

    async def reload_links(self) -> None:
        async with self.minding_links:
            self.links = await self.store.links(self.id)
        if self.links:
            self._show_out_the_unwelcome(self.truth)
        else:
            self.close(DELETED)

    async def _catch_up(self) -> None:
        async for moment in self.ledger.catch_up():
            self._show(moment)
        self._tell_trouble(None)

    async def _await_database(self) -> None:
        while self._recovering and not self._closed:
            try:
                await self.catch_up()
                self._recovering = False
            except StoreUnavailable:
                await asyncio.sleep(LONGEST_RETRY_PAUSE)

    def _tell_trouble(self, error: StoreUnavailable | None) -> None:
        if self._note_trouble(error):
            self.stage.lay_over(TROUBLE.set(DATABASE_AWAY) if error else TROUBLE.drop())
            self.stage.refresh()

    def _note_trouble(self, error: StoreUnavailable | None) -> bool:
        """Logs the start and the end of an outage, and says whether this is either."""
        if (error is not None) == (Reader(self.ruleset, self.stage.shown).get(TROUBLE) == DATABASE_AWAY):
            return False
        log.warning("Table %s: %s", self.id, error or "the database is back.")
        return True

    # Company

    async def enter(self, connection: Connection) -> None:
        async with self._doors[connection.seat or connection.role]:
            feed = await self.stage.prepare(connection)
            if reason := self._closed or self.unwelcome(connection, self.truth):
                self.stage.close_if_unused(connection)
                raise TurnedAway(reason) if isinstance(reason, str) else reason
            if connection.seat:
                self._note_company(
                    connection.seat, gm_present=connection.role == "gm" or self.stage.gm_present
                )
            self.stage.enter(connection, feed, self.timekeeper.reading())
        self._wake_bot()

    def leave(self, connection: Connection) -> None:
        self.stage.leave(connection)
        if connection.seat and not self._closed:
            self._note_company(connection.seat, gm_present=self.stage.gm_present)

    def unwelcome(self, connection: Connection, table: Reader) -> str:
        if all(link.digest != connection.digest for link in self.links):
            return LINK_REPLACED
        if connection.seat:
            return "" if table.get(SEAT, connection.seat) else KICKED
        return LOCKED if connection.role == "player" and table.get(CLOSED) else ""

    def close(self, reason: str, *, retry: bool = False) -> None:
        self._closed = TurnedAway(reason, retry=retry)
        self.timekeeper.stop()
        self.forecast.stop()
        for connection in self.stage.connections():
            self.stage.leave(connection)
            connection.turn_away(reason, retry=retry)
        for chore in self._chores - {asyncio.current_task()}:
            chore.cancel()

    @property
    def closed(self) -> bool:
        return self._closed is not None

    def note_company_elsewhere(self, seats: frozenset[str], *, gm: bool) -> None:
        changed = seats ^ self.stage.seats_elsewhere
        self.stage.seats_elsewhere, self.stage.gm_elsewhere = seats, gm
        self._note_company(*changed, gm_present=self.stage.gm_present)

    def _note_company(self, *seats: str, gm_present: bool) -> None:
        if self.stage.lay_over(
            *map(self.stage.presence, seats), *self.timekeeper.update(self.truth, gm_present=gm_present)
        ):
            self.stage.refresh()

    def _show_out_the_unwelcome(self, table: Reader) -> None:
        for connection in self.stage.connections():
            if reason := self.unwelcome(connection, table):
                self.stage.leave(connection)
                connection.turn_away(reason)

    # What the table does by itself

    def run_chore(self, chore: Coroutine[Any, Any, None]) -> None:
        self._chores.add(task := asyncio.create_task(chore))
        task.add_done_callback(self._chore_done)

    def _chore_done(self, task: asyncio.Task[None]) -> None:
        self._chores.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Refused | TurnedAway):
            log.error(
                "Table %s: %s",
                self.id,
                error,
                exc_info=None if isinstance(error, StoreUnavailable) else error,
            )

    def _time_out(self, prompt: str) -> None:
        # A prompt keeps its id through an undo, and may then run out again.
        self.run_chore(self.play(f"timer/{prompt}/{self.ledger.latest.n}", moves.timing_out(prompt)))

    def _wake_bot(self) -> None:
        if not self._piloting and not self.stage.empty and due_for_autopilot(self.truth):
            self._piloting = True
            self.run_chore(self._pilot())

    async def _pilot(self) -> None:
        try:
            while not self.stage.empty and due_for_autopilot(self.truth):
                await asyncio.sleep(BOT_PAUSE)
                await self.play(f"bot/{self.ledger.latest.n}", moves.piloting)
        finally:
            self._piloting = False
