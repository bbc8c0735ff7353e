"""Who is at a table on other nodes. It is never stored: nodes tell each other, along with the store's news.

A node sends a note when its company changes, and answers one from a stranger. Only for a table that is on
several nodes does it repeat itself, and a neighbour that falls silent is forgotten.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from weakref import WeakKeyDictionary

import msgspec

from affray_server.net.hall import Hall
from affray_server.net.table import LiveTable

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


class _Circle:
    """What has been said about one table since it was loaded here."""

    def __init__(self) -> None:
        self.name, self.serial = secrets.token_urlsafe(6), 0
        self.seats: frozenset[str] | None = None  # as last told
        self.heard: dict[str, tuple[Note, float]] = {}  # by sender, with when


class Neighbours:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._circles: WeakKeyDictionary[LiveTable, _Circle] = WeakKeyDictionary()

    def note_company(self, table: LiveTable) -> None:
        """Call it when somebody has come or gone."""
        if self._hall.store.shared and not table.closed and self._circle(table).seats != table.stage.seats:
            self._tell(table)

    def on_news(self, news: str | None) -> None:
        if news and news.startswith("{"):
            with suppress(msgspec.DecodeError):  # from another version, during an upgrade
                self._hear(msgspec.json.decode(news, type=Note))
            return
        self._hall.on_news(news)
        if news is None:
            for table in self._hall.live.values():
                self._tell(table)

    async def keep_in_touch(self) -> None:
        while True:
            await asyncio.sleep(REPEAT_SECONDS)
            for table, circle in list(self._circles.items()):
                if circle.heard and not table.closed:
                    self._tell(table)
                    self._forget_the_silent(table, circle)

    def _circle(self, table: LiveTable) -> _Circle:
        return self._circles.get(table) or self._circles.setdefault(table, _Circle())

    def _tell(self, table: LiveTable) -> None:
        circle, stage = self._circle(table), table.stage
        circle.serial, circle.seats = circle.serial + 1, stage.seats
        clock = table.event_log.latest.n, table.timekeeper.time_left()
        note = Note(table.id, circle.name, circle.serial, stage.seats, stage.gm_here, *clock)
        self._hall.store.announce([msgspec.json.encode(note).decode()])

    def _hear(self, note: Note) -> None:
        table = self._hall.live.get(note.table)
        if table is None or table.closed:
            return
        circle = self._circle(table)
        known = circle.heard.get(note.sender)
        if known and known[0].serial > note.serial:
            return
        circle.heard[note.sender] = note, time.monotonic()
        if note.n == table.event_log.latest.n:
            table.timekeeper.hurry_to(table.truth, note.time_left)
        _show(table, circle)
        if not known:
            self._tell(table)

    def _forget_the_silent(self, table: LiveTable, circle: _Circle) -> None:
        since = time.monotonic() - SILENCE_SECONDS
        if silent := [sender for sender, (_, when) in circle.heard.items() if when < since]:
            for sender in silent:
                del circle.heard[sender]
            _show(table, circle)
            self._hall.on_news(table.id)  # it may have died with news unsent


def _show(table: LiveTable, circle: _Circle) -> None:
    notes = [note for note, _ in circle.heard.values()]
    seats = frozenset(seat for note in notes for seat in note.seats)
    table.company.note_elsewhere(seats, gm=any(note.gm for note in notes))
