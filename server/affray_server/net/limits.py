"""What one client may use: connections and tries by address, frames, and processor time."""

import asyncio
import ipaddress
import time
import types
from collections import Counter
from collections.abc import Callable, Coroutine, Generator, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from websockets.datastructures import Headers

from affray_protocol.errors import Refused
from affray_server.live.subscriber import ConnectionRejected
from affray_server.net.http import header, is_loopback
from affray_server.settings import Settings
from affray_server.threads import CHARGE

UNKNOWN, LOCAL = "unknown", "local"  # in place of an address
FORWARDED = "forwarded"  # all the addresses that a tunnel names, which a client may have made up
FORWARDED_LIMITS, FORWARDED_CPU = 10, 2  # together they get so many times what one address does
_PROXY_HEADERS = ("X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Forwarded", "Via")

FRAME_BURST_SECONDS = 5
CPU_BURST_SECONDS = 2.0  # of processor time, which an address with no debt may spend at once


Addresses = tuple[str, ...]  # that a client counts under, its own first
Peer = tuple[Any, ...] | None  # a socket's remote address


class TooManyConnections(ConnectionRejected):
    """It comes before the hello has been read."""


# By address


class AddressLimits:
    """Counts connections, wrong secrets and processor time for each address.

    What looks local is one more address, since a visitor who comes through a TCP tunnel can look so too.
    A tunnel's clients all come from this machine. Most tunnels add each one's address to X-Forwarded-For.
    Others, such as `ssh -R`, pass on what the client wrote. A request without that header shows this.
    """

    def __init__(self, settings: Settings) -> None:
        self._limits, self._behind_proxy = settings.limits, settings.behind_proxy
        self._raw_tunnel = False  # one has been seen that adds no address, so any header may be forged
        self._handshakes: Counter[str] = Counter()
        self._connections: Counter[str] = Counter()
        self._wrong_secrets: Counter[str] = Counter()  # in this minute
        self._minute = 0
        # They outlast a connection, or reconnecting would wipe a debt.
        self._cpu_quotas: dict[str, CpuQuota] = {}
        self._forwarded_quota = CpuQuota(self._limits.busy_percent * FORWARDED_CPU)

    @contextmanager
    def count_handshake(self, peer: Peer) -> Iterator[bool]:
        """For as long as an HTTP request takes. It gives whether there is room for it."""
        address = _peer_address(peer)
        # A proxy that reads HTTP sends whole requests, and only it knows yet who is calling.
        exempt = self._behind_proxy and not (self._raw_tunnel and is_loopback(address))
        shared = is_loopback(address) and not self._raw_tunnel  # by all the visitors of a tunnel
        most = self._limits.connections_per_address * (FORWARDED_LIMITS if shared else 1)
        with _counting(self._handshakes, (address,)):
            yield exempt or self._handshakes[address] <= most

    def identify(self, peer: Peer, headers: Headers, own_proxys_header: str = "") -> Addresses:
        """A proxy that the server runs itself is known to name each visitor truly, in that header."""
        address, forwarded = _peer_address(peer), _forwarded_address(headers)
        visitor = _normalized(header(headers, own_proxys_header))
        if visitor and is_loopback(address):
            return (visitor,)
        if forwarded and self._behind_proxy:
            return (forwarded,)
        if not is_loopback(address):
            return (address,)
        if not _is_relayed(headers):
            return (LOCAL,)
        self._raw_tunnel |= "X-Forwarded-For" not in headers
        return (forwarded, FORWARDED) if forwarded and not self._raw_tunnel else (UNKNOWN,)

    @contextmanager
    def count_connection(self, addresses: Addresses) -> Iterator["CpuQuota"]:
        """For as long as a WebSocket is open. It gives the address's CPU quota."""
        self._expire_old_counts()
        if most := _limit_reached(self._connections, addresses, self._limits.connections_per_address):
            raise TooManyConnections(
                f"Your address has {most} connections open already. Close some.", retry=True
            )
        parent = self._forwarded_quota if FORWARDED in addresses else None
        cpu_quota = self._cpu_quotas.setdefault(addresses[0], CpuQuota(self._limits.busy_percent, parent))
        with _counting(self._connections, addresses):
            yield cpu_quota

    def check_wrong_secrets(self, addresses: Addresses) -> None:
        """Call it at each hello, so that sockets which were opened beforehand get no more tries."""
        self._expire_old_counts()
        if _limit_reached(self._wrong_secrets, addresses, self._limits.wrong_secrets_per_minute):
            raise ConnectionRejected(
                "Too many wrong links came from your address. Wait a minute.", retry=True
            )

    def count_wrong_secret(self, addresses: Addresses) -> None:
        self._wrong_secrets.update(addresses)

    def _expire_old_counts(self) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._wrong_secrets = minute, Counter()
            self._cpu_quotas = {
                address: cpu_quota
                for address, cpu_quota in self._cpu_quotas.items()
                if address in self._connections or cpu_quota.in_debt
            }


def _limit_reached(counts: Counter[str], addresses: Addresses, limit: int) -> int:
    """The limit that one of the addresses has reached, or 0."""
    limits = {each: limit * (FORWARDED_LIMITS if each == FORWARDED else 1) for each in addresses}
    return next((most for each, most in limits.items() if counts[each] >= most), 0)


@contextmanager
def _counting(counts: Counter[str], addresses: Addresses) -> Iterator[None]:
    counts.update(addresses)
    try:
        yield
    finally:
        for address in addresses:
            counts[address] -= 1
            if not counts[address]:
                del counts[address]


def _peer_address(peer: Peer) -> str:
    address: str = peer[0] if peer else ""
    return _normalized(address) or address


def _forwarded_address(headers: Headers) -> str:
    """The last one: a proxy wrote that, and the client any before it. Empty if it is this machine's."""
    address = _normalized(header(headers, "X-Forwarded-For").rpartition(",")[2].strip())
    return "" if is_loopback(address) else address


def _is_relayed(headers: Headers) -> bool:
    """Whether a request from this machine shows that it began on another."""
    named = [f"//{header(headers, 'Host')}", *headers.get_all("Origin")]
    return any(name in headers for name in _PROXY_HEADERS) or not all(
        is_loopback(urlsplit(each).hostname) for each in named
    )


def _normalized(text: str) -> str:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return ""
    if isinstance(address, ipaddress.IPv6Address):
        if address.ipv4_mapped or address.is_loopback:
            return str(address.ipv4_mapped or address)
        return str(ipaddress.ip_network((address, 64), strict=False))  # one household has all of these
    return str(address)


# Frames


class FrameRate:
    """A token bucket for one connection."""

    def __init__(self, per_second: int) -> None:
        self._per_second, self._burst = per_second, float(per_second * FRAME_BURST_SECONDS)
        self._tokens, self._refilled = self._burst, time.monotonic()

    def count_frame(self) -> None:
        now = time.monotonic()
        self._tokens = min(self._tokens + (now - self._refilled) * self._per_second, self._burst)
        self._refilled = now
        if self._tokens < 1:
            raise Refused("Too many messages a second. Slow down, and send that again.")
        self._tokens -= 1


# Processor time


class CpuQuota:
    def __init__(self, percent: int, parent: "CpuQuota | None" = None) -> None:
        """What it spends also counts against its `parent`."""
        self._fraction, self._parent = percent / 100, parent
        self._paid_off = float("-inf")  # when all that it has spent will have been earned back
        self._queue = asyncio.Lock()

    @property
    def in_debt(self) -> bool:
        return self._paid_off > time.monotonic()

    def charge(self, seconds: float) -> None:
        self._paid_off = max(self._paid_off, time.monotonic()) + seconds / self._fraction
        if self._parent:
            self._parent.charge(seconds)

    async def wait_turn(self) -> None:
        """Waits out any debt. The address's connections queue, or all would go ahead when it is paid."""
        async with self._queue:
            if (wait := self._paid_off - time.monotonic() - CPU_BURST_SECONDS / self._fraction) > 0:
                await asyncio.sleep(wait)
            if self._parent:
                await self._parent.wait_turn()


@types.coroutine
def metered(work: Coroutine[Any, Any, None], charge: Callable[[float], None]) -> Generator[Any, Any, None]:
    """Awaits `work`, and charges for each stretch that it runs: not for what others do in between.

    It is charged for its time in worker threads too.
    """
    CHARGE.set(charge)
    interruption: BaseException | None = None
    while True:
        began = time.thread_time()
        try:
            awaited = work.throw(interruption) if interruption else work.send(None)
        except StopIteration:
            return
        finally:
            charge(time.thread_time() - began)
        try:
            interruption = yield awaited
        except BaseException as error:
            interruption = error
