"""Limits by address, and which address a visitor counts under.

A tunnel's visitors all come from this machine. Most tunnels add each one's address to X-Forwarded-For.
Others, such as `ssh -R`, pass on what the visitor wrote, and their first honest visitor gives them away.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from websockets.asyncio.server import ServerConnection

from affray_server.net.addresses import forwarded_address, is_loopback, is_relayed, peer_address
from affray_server.net.connection import TurnedAway
from affray_server.net.settings import Settings
from affray_server.net.share import Share

# What a visitor counts under, their own address first. Empty for one who is exempt.
Addresses = tuple[str, ...]
UNKNOWN, LOCAL = "unknown", "local"
FORWARDED = "forwarded"  # all the addresses that a tunnel names, which a visitor may have made up
FORWARDED_LIMITS, FORWARDED_SHARES = 10, 2  # together they get so many times what one address does


class Crowded(TurnedAway):
    pass


class Doorman:
    def __init__(self, settings: Settings) -> None:
        self._limits, self._behind_proxy = settings.limits, settings.behind_proxy
        self._raw_tunnel = False  # one has been seen that adds no address, so any header may be forged
        self._knocking: Counter[str] = Counter()
        self._connections: Counter[str] = Counter()
        self._wrong: Counter[str] = Counter()
        self._shares: dict[str, Share] = {}  # they outlast a connection, or reconnecting would wipe a debt
        self._forwarded_share = Share(self._limits.busy_percent * FORWARDED_SHARES)
        self._minute = 0

    def identify(self, socket: ServerConnection) -> Addresses:
        assert socket.request
        peer, headers = peer_address(socket), socket.request.headers
        forwarded = forwarded_address(headers)
        if forwarded and self._behind_proxy:
            return (forwarded,)
        if not is_loopback(peer):
            return (peer,)
        if not is_relayed(headers):
            return (LOCAL,) if self._raw_tunnel else ()
        self._raw_tunnel |= "X-Forwarded-For" not in headers
        return (forwarded, FORWARDED) if forwarded and not self._raw_tunnel else (UNKNOWN,)

    @contextmanager
    def knock(self, peer: str) -> Iterator[bool]:
        """For as long as an HTTP request takes to arrive. Says whether there is room for it."""
        # A proxy that reads HTTP sends whole requests, and only it knows yet who is calling.
        exempt = not self._raw_tunnel if is_loopback(peer) else self._behind_proxy
        with _counted(self._knocking, (peer,)):
            yield exempt or self._knocking[peer] <= self._limits.connections_per_address

    @contextmanager
    def visit(self, addresses: Addresses) -> Iterator[Share | None]:
        """For as long as a WebSocket is open. Gives the address's share of the server's time, if limited."""
        self._turn_the_minute()
        if most := _reached(self._connections, addresses, self._limits.connections_per_address):
            raise Crowded(f"Your address has {most} connections open already. Close some.", retry=True)
        share = None
        if addresses:
            within = self._forwarded_share if FORWARDED in addresses else None
            share = self._shares.setdefault(addresses[0], Share(self._limits.busy_percent, within))
        with _counted(self._connections, addresses):
            yield share

    def allow_a_try(self, addresses: Addresses) -> None:
        """Asked at each hello, so that sockets which were opened beforehand get no more tries."""
        self._turn_the_minute()
        if _reached(self._wrong, addresses, self._limits.wrong_secrets_per_minute):
            raise TurnedAway("Too many wrong links came from your address. Wait a minute.", retry=True)

    def note_wrong_secret(self, addresses: Addresses) -> None:
        self._wrong.update(addresses)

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

    def __init__(self, *arguments: Any, doorman: Doorman, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._doorman = doorman

    async def handshake(self, *arguments: Any, **options: Any) -> None:
        with self._doorman.knock(peer_address(self)) as room:
            if not room:
                self.transport.abort()
            return await super().handshake(*arguments, **options)


def _reached(counts: Counter[str], addresses: Addresses, limit: int) -> int:
    """The limit that one of the addresses has reached, or 0."""
    limits = {each: limit * (FORWARDED_LIMITS if each == FORWARDED else 1) for each in addresses}
    return next((most for each, most in limits.items() if counts[each] >= most), 0)


@contextmanager
def _counted(counts: Counter[str], addresses: Addresses) -> Iterator[None]:
    counts.update(addresses)
    try:
        yield
    finally:
        for address in addresses:
            counts[address] -= 1
            if not counts[address]:
                del counts[address]
