"""What one table shows, and to whom. Nothing comes here until it is stored."""

from collections.abc import Iterator
from typing import Any

from affray_protocol.views import View
from affray_server.engine.audiences import Viewer, plain_viewer
from affray_server.engine.facts import Change, State, apply
from affray_server.engine.kinds import COMBATANT, CONTROL, ONLINE, SEAT
from affray_server.engine.projection import Easel
from affray_server.engine.reader import EVERY, Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.net.connection import Connection, TurnedAway
from affray_server.net.edition import Edition, Receipt
from affray_server.net.feed import RECENT_LINES, Feed
from affray_server.net.gallery import Gallery
from affray_server.net.ledger import Ledger, Moment, now

DELETED = "The host has deleted this table."
_BADGES_FROM = ((COMBATANT.name, EVERY), (CONTROL.name, EVERY))


class Stage:
    def __init__(self, ruleset: Ruleset[Any], ledger: Ledger) -> None:
        self.ruleset, self._ledger = ruleset, ledger
        self._passing: State = {}  # laid over the stored facts: who is online, the clock, any trouble
        self.shown = ledger.latest.state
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
        self.show(self._ledger.latest._replace(told=[]))

    def show(self, moment: Moment, receipt: Receipt | None = None) -> None:
        before, self.shown = self.shown, {**moment.state, **self._passing}
        easel = Easel(self.ruleset, before, self.shown)
        edition = Edition(easel, moment.n, moment.told, receipt)
        rebadged = not easel.changed.isdisjoint(_BADGES_FROM)
        for seat, feed in self._feeds.items():
            feed.follow(edition, self._viewer(seat) if rebadged else None)
        edition.settle()
        if gallery := self._gallery:
            gallery.delay = self.delay
            gallery.offer(moment if gallery.delay else moment._replace(state=self.shown), easel)

    async def prepare(self, connection: Connection) -> Feed:
        """Makes sure of the connection's feed. It follows the table while its older lines are fetched."""
        if feed := self.feed_of(connection):
            return feed
        if connection.role == "spectator":
            feed = self._gallery = await self._open_gallery()
        else:
            viewer = self._viewer(connection.seat)
            feed = self._feeds[connection.seat] = Feed(
                self.ruleset, self.shown, self._ledger.latest.n, viewer, self._feeds.values()
            )
        try:
            lines, more = await self._ledger.lines(feed.projection.viewer, feed.opened_at, 0, RECENT_LINES)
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
        ledger = self._ledger
        if not self.delay:
            return Gallery(self.ruleset, ledger.latest._replace(state=self.shown))
        moments = (await ledger.moments_up_to(await ledger.last_commit_by(now() - self.delay)))[-1:]
        while moments[-1].n < ledger.latest.n:
            later = [each async for each in ledger.moments_after(moments[-1], ledger.latest.n)]
            if not later:
                raise TurnedAway(DELETED)
            moments += later
        gallery = Gallery(self.ruleset, moments[0])
        gallery.delay = self.delay
        for moment in moments[1:]:
            gallery.offer(moment)
        return gallery
