"""Who is at a table, and by which link. Whoever's link or seat is gone is shown out at once."""

import asyncio
from collections import defaultdict

from affray_server.commands.seats import NO_NEWCOMERS
from affray_server.engine.kinds import CLOSED, SEAT
from affray_server.engine.reader import Reader
from affray_server.history.event_log import EventLog
from affray_server.net.background import TurnTimer
from affray_server.net.broadcast import Broadcaster
from affray_server.net.connection import Connection
from affray_server.net.limits import ConnectionRejected
from affray_server.store import Link

LINK_REPLACED = "This link has been replaced. Ask the GM for the new one."
KICKED = "The GM has removed this seat from the table."


class Presence:
    def __init__(
        self, broadcaster: Broadcaster, event_log: EventLog, timer: TurnTimer, links: list[Link]
    ) -> None:
        self._broadcaster, self._event_log, self._timer = broadcaster, event_log, timer
        self.links = links
        self.links_lock = asyncio.Lock()  # or a slow, stale read would show out whoever has a new link
        self.closed_by: ConnectionRejected | None = None  # why, once the table has closed
        # One for each feed, so that a long search for one viewer's lines keeps nobody else out.
        self._entry_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def enter(self, connection: Connection) -> None:
        broadcaster = self._broadcaster
        async with self._entry_locks[connection.seat or connection.role]:
            feed = await broadcaster.prepare(connection)
            if refusal := self.closed_by or self._why_revoked(connection, self._truth):
                broadcaster.close_if_unused(connection)
                raise refusal
            if connection.seat:
                self._note(connection.seat, gm_present=connection.role == "gm" or broadcaster.gm_present)
            broadcaster.enter(connection, feed, self._timer.reading())

    def leave(self, connection: Connection) -> None:
        self._broadcaster.leave(connection)
        if connection.seat and not self.closed_by:
            self._note(connection.seat, gm_present=self._broadcaster.gm_present)

    def note_elsewhere(self, seats: frozenset[str], *, gm: bool) -> None:
        """Who is at this table on other nodes."""
        changed = seats ^ self._broadcaster.seats_elsewhere
        self._broadcaster.seats_elsewhere, self._broadcaster.gm_elsewhere = seats, gm
        self._note(*changed, gm_present=self._broadcaster.gm_present)

    def disconnect_revoked(self, table: Reader) -> None:
        for connection in self._broadcaster.connections():
            if refusal := self._why_revoked(connection, table):
                self._broadcaster.leave(connection)
                connection.reject(str(refusal), cause=refusal.cause)

    def disconnect_all(self, reason: str, *, retry: bool) -> None:
        self.closed_by = ConnectionRejected(reason, retry=retry)
        for connection in self._broadcaster.connections():
            self._broadcaster.leave(connection)
            connection.reject(reason, retry=retry)

    @property
    def _truth(self) -> Reader:
        return Reader(self._broadcaster.ruleset, self._event_log.latest.state)

    def _why_revoked(self, connection: Connection, table: Reader) -> ConnectionRejected | None:
        if all(link.digest != connection.digest for link in self.links):
            return ConnectionRejected(LINK_REPLACED)
        if connection.seat:
            return None if table.get(SEAT, connection.seat) else ConnectionRejected(KICKED)
        locked_out = connection.role == "player" and table.get(CLOSED)
        return ConnectionRejected(NO_NEWCOMERS, cause="locked") if locked_out else None

    def _note(self, *seats: str, gm_present: bool) -> None:
        """The GM is told who is online, and the clock runs only while a GM is."""
        clock = self._timer.update(self._truth, gm_present=gm_present)
        if self._broadcaster.set_transient(*map(self._broadcaster.presence, seats), *clock):
            self._broadcaster.refresh()
