"""Who is connected to a table, and by which link. A connection ends as soon as its link or seat is gone."""

import asyncio
from collections import defaultdict

from affray_server.commands.seats import NO_NEWCOMERS
from affray_server.engine.kinds import CLOSED, SEAT
from affray_server.engine.reader import Reader
from affray_server.history.event_log import EventLog
from affray_server.live.broadcast import Broadcaster
from affray_server.live.subscriber import ConnectionRejected, Subscriber
from affray_server.live.timer import TurnTimer
from affray_server.store import Link

LINK_REPLACED = "This link has been replaced. Ask the GM for the new one."
KICKED = "The GM has removed this seat from the table."


class Presence:
    def __init__(
        self, event_log: EventLog, broadcaster: Broadcaster, timer: TurnTimer, links: list[Link]
    ) -> None:
        self._event_log, self._broadcaster, self._timer = event_log, broadcaster, timer
        self.links = links
        self.links_lock = asyncio.Lock()  # or a slow, stale read would disconnect whoever has a new link
        self.closed_by: ConnectionRejected | None = None  # why, once the table has closed
        # One for each feed, so that a long search for one viewer's lines keeps nobody else out.
        self._entry_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def enter(self, subscriber: Subscriber) -> None:
        """Adds an admitted client to its feed, and sends its snapshot."""
        broadcaster = self._broadcaster
        async with self._entry_locks[subscriber.seat or subscriber.role]:
            feed, encoder = await broadcaster.prepare(subscriber)
            if rejection := self.closed_by or self._why_revoked(subscriber):
                broadcaster.close_if_unused(subscriber)
                raise rejection
            if subscriber.seat:
                self._announce(subscriber.seat, gm_entering=subscriber.role == "gm")
            broadcaster.enter(subscriber, feed, self._timer.current_clock(), encoder)

    def leave(self, subscriber: Subscriber) -> None:
        self._broadcaster.leave(subscriber)
        if subscriber.seat and not self.closed_by:
            self._announce(subscriber.seat)

    def set_elsewhere(self, seats: frozenset[str], *, gm: bool) -> None:
        """Who is at this table on other nodes."""
        changed = seats ^ self._broadcaster.seats_elsewhere
        self._broadcaster.seats_elsewhere, self._broadcaster.gm_elsewhere = seats, gm
        self._announce(*sorted(changed))

    def disconnect_revoked(self) -> None:
        for subscriber in self._broadcaster.subscribers():
            if rejection := self._why_revoked(subscriber):
                self._disconnect(subscriber, rejection)

    def disconnect_all(self, rejection: ConnectionRejected) -> None:
        self.closed_by = rejection
        for subscriber in self._broadcaster.subscribers():
            self._disconnect(subscriber, rejection)

    def _disconnect(self, subscriber: Subscriber, rejection: ConnectionRejected) -> None:
        self._broadcaster.leave(subscriber)
        subscriber.close(rejection.frame)

    def _why_revoked(self, subscriber: Subscriber) -> ConnectionRejected | None:
        table = Reader(self._event_log.ruleset, self._event_log.latest.state)
        if all(link.digest != subscriber.digest for link in self.links):
            return ConnectionRejected(LINK_REPLACED)
        if subscriber.seat:
            return None if table.get(SEAT, subscriber.seat) else ConnectionRejected(KICKED)
        locked_out = subscriber.role == "player" and table.get(CLOSED)
        return ConnectionRejected(NO_NEWCOMERS, cause="locked") if locked_out else None

    def _announce(self, *seats: str, gm_entering: bool = False) -> None:
        """The GM is told who is online, and the clock runs only while a GM is."""
        clock = self._timer.update(gm_present=gm_entering or self._broadcaster.gm_present)
        if self._broadcaster.set_transient(*map(self._broadcaster.presence, seats), *clock):
            self._broadcaster.refresh()
