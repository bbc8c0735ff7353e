"""Several nodes on one Postgres: catching up with their commits, and sharing who is at each table.

A node sends its status when somebody comes to a table or leaves it, and in answer to a node that it does not
know. It sends heartbeats only for a table that is on several nodes, and forgets a node that falls silent.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from weakref import WeakKeyDictionary

import msgspec

from affray_server.live.pings import PING_PREFIX, Pinged
from affray_server.live.registry import TableRegistry
from affray_server.live.table import LiveTable
from affray_server.store import StoreUnavailable

POLL_SECONDS = 5.0  # for one pass over the tables in memory
SHORTEST_POLL_PAUSE = 0.05  # between two tables: more of them make the pass longer, not the load heavier
HEARTBEAT_SECONDS = 4.0
SILENCE_SECONDS = 10.0


class Status(msgspec.Struct, frozen=True):
    """One table on one node. Its seats reach the GM, and its clock everybody, as they do on a single node."""

    table: str
    sender: str
    serial: int  # statuses that travel together may change places
    seats: frozenset[str]
    gm: bool
    n: int  # the commit that `time_left` goes with
    time_left: dict[str, float]


class _Peers:
    """The statuses of one table that have been sent and received since it was loaded here."""

    def __init__(self) -> None:
        self.own_name, self.serial = secrets.token_urlsafe(6), 0
        self.seats_sent: frozenset[str] | None = None
        self.received: dict[str, tuple[Status, float]] = {}  # by sender, with its time of arrival


class Cluster:
    def __init__(self, registry: TableRegistry) -> None:
        self._registry = registry
        self._peers: WeakKeyDictionary[LiveTable, _Peers] = WeakKeyDictionary()

    def share_presence(self, table: LiveTable) -> None:
        """Call it when somebody has come or gone."""
        if not table.store.shared or table.closed:
            return
        if self._peers_of(table).seats_sent != table.broadcaster.seats:
            self._send_status(table)

    def on_notification(self, payload: str | None) -> None:
        """A status or a ping as JSON, or the id of a changed table; None if some may have been lost."""
        if payload and payload.startswith(PING_PREFIX):
            pinged = msgspec.json.decode(payload, type=Pinged)
            if table := self._registry.live.get(pinged.table):
                table.pings.show(pinged)
            return
        if payload and payload.startswith("{"):
            self._receive_status(msgspec.json.decode(payload, type=Status))
            return
        self._registry.catch_up(payload)
        if payload is None:
            for table in self._registry.live.values():
                self._send_status(table)

    async def poll_tables(self) -> None:
        """Finds the changes whose notification was never sent. It runs for ever."""
        while True:
            ids = list(self._registry.live) or [""]
            for id in ids:
                await asyncio.sleep(max(POLL_SECONDS / len(ids), SHORTEST_POLL_PAUSE))
                with suppress(StoreUnavailable):  # the next pass will do
                    if (table := self._registry.live.get(id)) and await table.is_behind():
                        self._registry.catch_up(id)

    async def send_heartbeats(self) -> None:
        """It runs for ever."""
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            for table, peers in list(self._peers.items()):
                if peers.received and not table.closed:
                    self._send_status(table)
                    self._forget_silent_nodes(table, peers)

    def _peers_of(self, table: LiveTable) -> _Peers:
        return self._peers.get(table) or self._peers.setdefault(table, _Peers())

    def _send_status(self, table: LiveTable) -> None:
        peers, seats, gm = self._peers_of(table), table.broadcaster.seats, table.broadcaster.gm_here
        peers.serial, peers.seats_sent = peers.serial + 1, seats
        n, time_left = table.event_log.latest.n, table.timer.time_left()
        status = Status(table.id, peers.own_name, peers.serial, seats, gm, n, time_left)
        table.store.announce([msgspec.json.encode(status).decode()])

    def _receive_status(self, status: Status) -> None:
        table = self._registry.live.get(status.table)
        if table is None or table.closed:
            return
        peers = self._peers_of(table)
        known = peers.received.get(status.sender)
        if known and known[0].serial > status.serial:
            return
        peers.received[status.sender] = status, time.monotonic()
        if status.n == table.event_log.latest.n:
            table.timer.sync_with(status.time_left)
        _show_presence(table, peers)
        if not known:
            self._send_status(table)

    def _forget_silent_nodes(self, table: LiveTable, peers: _Peers) -> None:
        since = time.monotonic() - SILENCE_SECONDS
        if silent := [sender for sender, (_, arrived) in peers.received.items() if arrived < since]:
            for sender in silent:
                del peers.received[sender]
            _show_presence(table, peers)
            self._registry.catch_up(table.id)  # the node may have died before it could notify


def _show_presence(table: LiveTable, peers: _Peers) -> None:
    statuses = [status for status, _ in peers.received.values()]
    seats = frozenset(seat for status in statuses for seat in status.seats)
    table.presence.set_elsewhere(seats, gm=any(status.gm for status in statuses))
