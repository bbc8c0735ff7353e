"""Pings: spots that somebody is pointing at. They are shown for a few seconds, and never stored."""

import asyncio
import secrets
from collections import Counter

from msgspec import Struct, json

from affray_protocol.errors import Refused
from affray_protocol.field import Point
from affray_protocol.views import Ping
from affray_server.engine.audiences import EVERYONE, GM
from affray_server.engine.field import covering, layout_of
from affray_server.engine.kinds import PING, SEAT
from affray_server.engine.reader import Reader
from affray_server.geometry.points import rounded
from affray_server.live.broadcast import Broadcaster
from affray_server.store import Store

PING_SECONDS = 4.0
MOST_PINGS = 3  # of one seat's at a time
PING_PREFIX = '{"type":"Pinged"'


class Pinged(Struct, frozen=True, tag=True):
    """As it goes to other nodes."""

    table: str
    id: str
    ping: Ping
    gm_only: bool


class Pings:
    def __init__(self, table: str, broadcaster: Broadcaster, store: Store) -> None:
        self._table, self._broadcaster, self._store = table, broadcaster, store
        self._showing: Counter[str] = Counter()  # by name

    def send(self, seat: str, at: Point) -> None:
        table, at = Reader(self._broadcaster.ruleset, self._broadcaster.shown), rounded(*at)
        sender = table.need(SEAT, seat)
        if self._showing[sender.name] >= MOST_PINGS:
            raise Refused(f"You have {MOST_PINGS} pings showing. Wait for one to fade.")
        gm_only = sender.role == "gm" and bool(covering(layout_of(table), at))
        self.show(pinged := Pinged(self._table, secrets.token_urlsafe(6), Ping(sender.name, at), gm_only))
        if self._store.shared:
            self._store.announce([json.encode(pinged).decode()])

    def show(self, pinged: Pinged) -> None:
        self._showing[pinged.ping.name] += 1
        self._broadcaster.set_transient(
            PING.put(pinged.id, pinged.ping, to=GM if pinged.gm_only else EVERYONE)
        )
        self._broadcaster.refresh()
        asyncio.get_running_loop().call_later(PING_SECONDS, self._fade, pinged)

    def _fade(self, pinged: Pinged) -> None:
        self._showing -= Counter([pinged.ping.name])
        self._broadcaster.set_transient(PING.drop(pinged.id))
        self._broadcaster.refresh()
