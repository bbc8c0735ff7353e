"""What one table shows, and to whom. Nothing comes here until it is stored."""

from collections.abc import Iterator
from typing import Any

from affray_protocol.views import View
from affray_server.engine.audiences import Viewer, plain_viewer
from affray_server.engine.facts import Change, State, apply
from affray_server.engine.kinds import COMBATANT, CONTROL, ONLINE, SEAT
from affray_server.engine.reader import EVERY, Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.history.event_log import NOTHING, RECENT_LINES, EventLog, StateAt, now
from affray_server.net.connection import Connection, TurnedAway
from affray_server.net.edition import Edition, Receipt
from affray_server.net.feed import Feed
from affray_server.net.gallery import Gallery
from affray_server.views.projection import RenderPass

DELETED = "The host has deleted this table."
_GROUPS_FROM = ((COMBATANT.name, EVERY), (CONTROL.name, EVERY))


class Stage:
    def __init__(self, ruleset: Ruleset[Any], event_log: EventLog) -> None:
        self.ruleset, self._event_log = ruleset, event_log
        self._passing: State = {}  # laid over the stored facts: who is online, the clock, any trouble
        self.shown = event_log.latest.state
        self._feeds: dict[str, Feed] = {}  # by seat; "" is for players who have none yet
        self._gallery: Gallery | None = None
        self.seats_elsewhere, self.gm_elsewhere = frozenset[str](), False  # on other nodes

    @property
    def empty(self) -> bool:
        return not self._feeds and not self._gallery

    @property
    def seats(self) -> frozenset[str]:
        return frozenset(seat for seat, feed in self._feeds.items() if seat and feed.connections)

    @property
    def gm_present(self) -> bool:
        return self.gm_elsewhere or self.gm_here

    @property
    def gm_here(self) -> bool:
        return any(feed.connections and feed.projection.viewer.role == "gm" for feed in self._feeds.values())

    @property
    def delay(self) -> int:
        return Reader(self.ruleset, self.shown).options.stream_delay * 1000

    def connections(self) -> Iterator[Connection]:
        for feed in [*self._feeds.values(), self._gallery]:
            yield from list(feed.connections) if feed else ()

    def feed_of(self, connection: Connection) -> Feed | None:
        return self._gallery if connection.role == "spectator" else self._feeds.get(connection.seat)

    def feed_with(self, connection: Connection) -> Feed:
        """`feed_of`, for a connection that must still be in it."""
        feed = self.feed_of(connection)
        if feed is None or connection not in feed.connections:
            raise TurnedAway("This connection has lost its seat.")
        return feed

    def lay_over(self, *changes: Change) -> bool:
        """Changes the passing facts, and says whether that made a difference. The next `show` shows it."""
        before, self._passing = self._passing, apply(self._passing, changes)
        return before != self._passing

    def refresh(self) -> None:
        self.show(self._event_log.latest._replace(entry=NOTHING))

    def show(self, moment: StateAt, receipt: Receipt | None = None) -> None:
        before, self.shown = self.shown, {**moment.state, **self._passing}
        render = RenderPass(self.ruleset, before, self.shown)
        edition = Edition(render, moment.n, moment.entry.told, receipt)
        regrouped = not render.changed.isdisjoint(_GROUPS_FROM)
        for seat, feed in self._feeds.items():
            feed.follow(edition, self._viewer(seat) if regrouped else None)
        edition.settle()
        if gallery := self._gallery:
            gallery.delay = self.delay
            gallery.offer(moment if gallery.delay else moment._replace(state=self.shown), render)

    async def prepare(self, connection: Connection) -> Feed:
        """Makes sure of the connection's feed. It follows the table while its older lines are fetched."""
        if feed := self.feed_of(connection):
            return feed
        if connection.role == "spectator":
            feed = self._gallery = await self._open_gallery()
        else:
            viewer = self._viewer(connection.seat)
            feed = self._feeds[connection.seat] = Feed(
                self.ruleset, self.shown, self._event_log.latest.n, viewer, self._feeds.values()
            )
        try:
            lines, more = await self._event_log.lines(feed.projection.viewer, feed.opened_at, 0, RECENT_LINES)
        except BaseException:
            self.close_if_unused(connection)
            raise
        feed.remember_older(lines, more=more)
        return feed

    def enter(self, connection: Connection, feed: Feed, fresher: View) -> None:
        """Subscribes and sends the snapshot in one go, so that no patch falls between the two."""
        feed.connections.add(connection)
        connection.send(feed.snapshot(fresher))

    def leave(self, connection: Connection) -> None:
        feed = self.feed_of(connection)
        if feed and connection in feed.connections:
            feed.connections.remove(connection)
            self.close_if_unused(connection)

    def presence(self, seat: str) -> Change:
        online = seat in self._feeds or seat in self.seats_elsewhere
        return ONLINE.put(seat, True) if online else ONLINE.drop(seat)

    def close_if_unused(self, connection: Connection) -> None:
        if not (feed := self.feed_of(connection)) or feed.connections:
            return
        if connection.role != "spectator":
            del self._feeds[connection.seat]
        elif self._gallery:
            self._gallery.stop()
            self._gallery = None

    def _viewer(self, seat: str) -> Viewer:
        table = Reader(self.ruleset, self.shown)
        return table.viewer_at(seat) if table.get(SEAT, seat) else plain_viewer("player")

    async def _open_gallery(self) -> Gallery:
        """With a stream delay it starts in the past, so that connecting afresh shows nothing early."""
        event_log = self._event_log
        if not self.delay:
            return Gallery(self.ruleset, event_log.latest._replace(state=self.shown))
        start = await event_log.last_commit_by(now() - self.delay)
        moments = [StateAt(start, 0, (await event_log.states_up_to(start))[start])]
        while moments[-1].n < event_log.latest.n:
            moments += [each async for each in event_log.read(moments[-1].n, event_log.latest.n)]
        gallery = Gallery(self.ruleset, moments[0])
        gallery.delay = self.delay
        for moment in moments[1:]:
            gallery.offer(moment)
        return gallery
