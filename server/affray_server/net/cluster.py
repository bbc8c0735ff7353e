"""Several nodes on one Postgres: catching up with their commits, and sharing who is at each table.

A node sends a note when a table's visitors change, and answers one from a node that it does not know. It
repeats itself only for a table that is on several nodes, and forgets a node that falls silent.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from weakref import WeakKeyDictionary

import msgspec

from affray_server.net.registry import TableRegistry
from affray_server.net.table import LiveTable
from affray_server.store import StoreUnavailable

ROUND_SECONDS = 5.0
SHORTEST_PAUSE = 0.05  # between two tables: a fuller hall makes the round longer, not the load heavier


async def is_behind(table: LiveTable) -> bool:
    """Two reads by key, which hold up nobody's command."""
    if await table.store.links(table.id) != table.presence.links:
        return True
    return bool(await table.store.commits(table.id, after=table.event_log.latest.n, limit=1))


async def poll_tables(registry: TableRegistry) -> None:
    """Looks in on each table in memory, slowly and for ever."""
    while True:
        ids = list(registry.live) or [""]
        for id in ids:
            await asyncio.sleep(max(ROUND_SECONDS / len(ids), SHORTEST_PAUSE))
            with suppress(StoreUnavailable):  # the next round will do
                if (table := registry.live.get(id)) and await is_behind(table):
                    registry.on_news(id)


REPEAT_SECONDS = 4.0
SILENCE_SECONDS = 10.0


class Note(msgspec.Struct, frozen=True):
    """For other nodes alone. The seats reach the GM, and the clock everybody, as they do on one node."""

    table: str
    sender: str
    serial: int  # notes that travel together may change places
    seats: frozenset[str]
    gm: bool
    n: int  # the commit that `time_left` goes with
    time_left: dict[str, float]


class _Peers:
    """What has been said about one table since it was loaded here."""

    def __init__(self) -> None:
        self.name, self.serial = secrets.token_urlsafe(6), 0
        self.seats: frozenset[str] | None = None  # as last told
        self.heard: dict[str, tuple[Note, float]] = {}  # by sender, with when


class Cluster:
    def __init__(self, registry: TableRegistry) -> None:
        self._registry = registry
        self._circles: WeakKeyDictionary[LiveTable, _Peers] = WeakKeyDictionary()

    def note_presence(self, table: LiveTable) -> None:
        """Call it when somebody has come or gone."""
        if (
            self._registry.store.shared
            and not table.closed
            and self._circle(table).seats != table.broadcaster.seats
        ):
            self._tell(table)

    def on_news(self, news: str | None) -> None:
        if news and news.startswith("{"):
            with suppress(msgspec.DecodeError):  # from another version, during an upgrade
                self._hear(msgspec.json.decode(news, type=Note))
            return
        self._registry.on_news(news)
        if news is None:
            for table in self._registry.live.values():
                self._tell(table)

    async def send_heartbeats(self) -> None:
        while True:
            await asyncio.sleep(REPEAT_SECONDS)
            for table, circle in list(self._circles.items()):
                if circle.heard and not table.closed:
                    self._tell(table)
                    self._forget_the_silent(table, circle)

    def _circle(self, table: LiveTable) -> _Peers:
        return self._circles.get(table) or self._circles.setdefault(table, _Peers())

    def _tell(self, table: LiveTable) -> None:
        circle, broadcaster = self._circle(table), table.broadcaster
        circle.serial, circle.seats = circle.serial + 1, broadcaster.seats
        clock = table.event_log.latest.n, table.timer.time_left()
        note = Note(table.id, circle.name, circle.serial, broadcaster.seats, broadcaster.gm_here, *clock)
        self._registry.store.announce([msgspec.json.encode(note).decode()])

    def _hear(self, note: Note) -> None:
        table = self._registry.live.get(note.table)
        if table is None or table.closed:
            return
        circle = self._circle(table)
        known = circle.heard.get(note.sender)
        if known and known[0].serial > note.serial:
            return
        circle.heard[note.sender] = note, time.monotonic()
        if note.n == table.event_log.latest.n:
            table.timer.hurry_to(table.truth, note.time_left)
        _show(table, circle)
        if not known:
            self._tell(table)

    def _forget_the_silent(self, table: LiveTable, circle: _Peers) -> None:
        since = time.monotonic() - SILENCE_SECONDS
        if silent := [sender for sender, (_, when) in circle.heard.items() if when < since]:
            for sender in silent:
                del circle.heard[sender]
            _show(table, circle)
            self._registry.on_news(table.id)  # it may have died with news unsent


def _show(table: LiveTable, circle: _Peers) -> None:
    notes = [note for note, _ in circle.heard.values()]
    seats = frozenset(seat for note in notes for seat in note.seats)
    table.presence.note_elsewhere(seats, gm=any(note.gm for note in notes))
