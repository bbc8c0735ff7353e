"""Who is at a table, and by which link. Whoever's link or seat is gone is shown out at once."""

import asyncio
from collections import defaultdict

from affray_server.commands.seats import NO_NEWCOMERS
from affray_server.engine.kinds import CLOSED, SEAT
from affray_server.engine.reader import Reader
from affray_server.history.event_log import EventLog
from affray_server.net.connection import Connection, TurnedAway
from affray_server.net.stage import Stage
from affray_server.net.timekeeper import Timekeeper
from affray_server.store import Link

LINK_REPLACED = "This link has been replaced. Ask the GM for the new one."
KICKED = "The GM has removed this seat from the table."


class Company:
    def __init__(self, stage: Stage, event_log: EventLog, timekeeper: Timekeeper, links: list[Link]) -> None:
        self._stage, self._event_log, self._timekeeper = stage, event_log, timekeeper
        self.links = links
        self.minding_links = asyncio.Lock()  # or a slow, stale read would show out whoever has a new link
        self.sent_home: TurnedAway | None = None  # why, once the table has closed
        # One for each feed, so that a long search for one viewer's lines keeps nobody else out.
        self._doors: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def enter(self, connection: Connection) -> None:
        stage = self._stage
        async with self._doors[connection.seat or connection.role]:
            feed = await stage.prepare(connection)
            if refusal := self.sent_home or self._unwelcome(connection, self._truth):
                stage.close_if_unused(connection)
                raise refusal
            if connection.seat:
                self._note(connection.seat, gm_present=connection.role == "gm" or stage.gm_present)
            stage.enter(connection, feed, self._timekeeper.reading())

    def leave(self, connection: Connection) -> None:
        self._stage.leave(connection)
        if connection.seat and not self.sent_home:
            self._note(connection.seat, gm_present=self._stage.gm_present)

    def note_elsewhere(self, seats: frozenset[str], *, gm: bool) -> None:
        """Who is at this table on other nodes."""
        changed = seats ^ self._stage.seats_elsewhere
        self._stage.seats_elsewhere, self._stage.gm_elsewhere = seats, gm
        self._note(*changed, gm_present=self._stage.gm_present)

    def show_out_the_unwelcome(self, table: Reader) -> None:
        for connection in self._stage.connections():
            if refusal := self._unwelcome(connection, table):
                self._stage.leave(connection)
                connection.turn_away(str(refusal), cause=refusal.cause)

    def send_home(self, reason: str, *, retry: bool) -> None:
        self.sent_home = TurnedAway(reason, retry=retry)
        for connection in self._stage.connections():
            self._stage.leave(connection)
            connection.turn_away(reason, retry=retry)

    @property
    def _truth(self) -> Reader:
        return Reader(self._stage.ruleset, self._event_log.latest.state)

    def _unwelcome(self, connection: Connection, table: Reader) -> TurnedAway | None:
        if all(link.digest != connection.digest for link in self.links):
            return TurnedAway(LINK_REPLACED)
        if connection.seat:
            return None if table.get(SEAT, connection.seat) else TurnedAway(KICKED)
        locked_out = connection.role == "player" and table.get(CLOSED)
        return TurnedAway(NO_NEWCOMERS, cause="locked") if locked_out else None

    def _note(self, *seats: str, gm_present: bool) -> None:
        """The GM is told who is online, and the clock runs only while a GM is."""
        clock = self._timekeeper.update(self._truth, gm_present=gm_present)
        if self._stage.lay_over(*map(self._stage.presence, seats), *clock):
            self._stage.refresh()
