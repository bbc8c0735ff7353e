"""Limits by address. This machine's own is exempt: behind a tunnel, it stands for everybody."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from websockets.asyncio.server import ServerConnection

from affray_server.net.addresses import is_loopback, visitor_address
from affray_server.net.connection import TurnedAway
from affray_server.net.settings import Limits, Settings
from affray_server.net.share import Share


class Crowded(TurnedAway):
    pass


class Doorman:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._knocking: Counter[str] = Counter()
        self._connections: Counter[str] = Counter()
        self._wrong: Counter[str] = Counter()
        self._shares: dict[str, Share] = {}  # they outlast a connection, or reconnecting would wipe a debt
        self._minute = 0

    @contextmanager
    def knock(self, address: str) -> Iterator[bool]:
        """For as long as an HTTP request takes to arrive. Says whether there is room for it."""
        with _counted(self._knocking, address):
            yield is_loopback(address) or self._knocking[address] <= self._limits.connections_per_address

    @contextmanager
    def visit(self, address: str) -> Iterator[Share | None]:
        """For as long as a WebSocket is open. Gives the address's share of the server's time, if limited."""
        self._turn_the_minute()
        share = None
        if not is_loopback(address):
            if self._connections[address] >= (most := self._limits.connections_per_address):
                raise Crowded(f"Your address has {most} connections open already. Close some.", retry=True)
            share = self._shares.setdefault(address, Share(self._limits.busy_percent))
        with _counted(self._connections, address):
            yield share

    def allow_a_try(self, address: str) -> None:
        """Asked at each hello, so that sockets which were opened beforehand get no more tries."""
        self._turn_the_minute()
        if self._wrong[address] >= self._limits.wrong_secrets_per_minute and not is_loopback(address):
            raise TurnedAway("Too many wrong links came from your address. Wait a minute.", retry=True)

    def note_wrong_secret(self, address: str) -> None:
        self._wrong[address] += 1

    def _turn_the_minute(self) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._wrong = minute, Counter()
            self._shares = {
                address: share
                for address, share in self._shares.items()
                if address in self._connections or not share.rested
            }


class Caller(ServerConnection):
    """A socket that is counted from its first moment, so that one address cannot take all that there are."""

    def __init__(self, *arguments: Any, doorman: Doorman, settings: Settings, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._doorman, self._settings = doorman, settings

    async def handshake(self, *arguments: Any, **options: Any) -> None:
        if self._settings.behind_proxy:  # only the proxy knows yet who is calling
            return await super().handshake(*arguments, **options)
        with self._doorman.knock(visitor_address(self, self._settings)) as room:
            if not room:
                self.transport.abort()
            return await super().handshake(*arguments, **options)


@contextmanager
def _counted(counts: Counter[str], address: str) -> Iterator[None]:
    counts[address] += 1
    try:
        yield
    finally:
        counts[address] -= 1
        if not counts[address]:
            del counts[address]
