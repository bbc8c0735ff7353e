"""Limits on visitors: connections and wrong links by address, processor time, and what a seat may store.

A tunnel's visitors all come from this machine. Most tunnels add each one's address to X-Forwarded-For.
Others, such as `ssh -R`, pass on what the visitor wrote, and their first honest visitor gives them away.
"""

import asyncio
import math
import time
import types
from collections import Counter
from collections.abc import Callable, Coroutine, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from websockets.asyncio.server import ServerConnection

from affray_protocol.errors import AffrayError, Refused
from affray_protocol.messages import Cause
from affray_protocol.prompts import Answer
from affray_protocol.text import counted
from affray_server.engine.audiences import Viewer
from affray_server.net.settings import (
    Settings,
    forwarded_address,
    is_loopback,
    is_relayed,
    peer_address,
)


class ConnectionRejected(AffrayError):
    """Ends a connection. With `retry`, the cause will pass."""

    def __init__(self, reason: str, *, retry: bool = False, cause: Cause = "") -> None:
        super().__init__(reason)
        self.retry, self.cause = retry, cause


class WrongSecret(ConnectionRejected):
    pass


CPU_BURST_SECONDS = 2.0  # of processor time, which a rested address may spend at once
LONG_TEXT = 2_000  # characters; more than this can take the rules long enough for other tables to notice
T = TypeVar("T")
_WORKER = ThreadPoolExecutor(1, "long-text")  # one, since each further thread would slow the loop


class CpuQuota:
    def __init__(self, percent: int, within: "CpuQuota | None" = None) -> None:
        """What it spends also counts against the share that it is `within`."""
        self._fraction, self._within = percent / 100, within
        self._paid_off = float("-inf")  # when all that it has spent will have been earned back
        self._queue = asyncio.Lock()

    @property
    def rested(self) -> bool:
        return self._paid_off <= time.monotonic()

    def charge(self, seconds: float) -> None:
        self._paid_off = max(self._paid_off, time.monotonic()) + seconds / self._fraction
        if self._within:
            self._within.charge(seconds)

    async def turn(self) -> None:
        """Waits out any debt. The address's connections queue, or all would go ahead when it is paid."""
        async with self._queue:
            if (wait := self._paid_off - time.monotonic() - CPU_BURST_SECONDS / self._fraction) > 0:
                await asyncio.sleep(wait)
            if self._within:
                await self._within.turn()

    @types.coroutine
    def metered(self, work: Coroutine[Any, Any, None]) -> Generator[Any, Any, None]:
        """Awaits `work`, and charges for each stretch that it runs: not for what others do in between."""
        interruption: BaseException | None = None
        while True:
            began = time.thread_time()
            try:
                awaited = work.throw(interruption) if interruption else work.send(None)
            except StopIteration:
                return
            finally:
                self.charge(time.thread_time() - began)
            try:
                interruption = yield awaited
            except BaseException as error:
                interruption = error


def has_long_text(answer: Answer) -> bool:
    return any(isinstance(value, str) and len(value) > LONG_TEXT for value in answer.values.values())


async def in_worker_thread(work: Callable[[], T], cpu_quota: CpuQuota | None) -> T:
    """For the engine's work, which shares only immutable states. Other tables play on meanwhile."""
    spent = 0.0

    def timed() -> T:
        nonlocal spent
        began = time.thread_time()
        try:
            return work()
        finally:
            spent = time.thread_time() - began

    try:
        return await asyncio.get_running_loop().run_in_executor(_WORKER, timed)
    finally:
        if cpu_quota:
            cpu_quota.charge(spent)


DAY = 86_400
OVERHEAD = 500  # bytes that a commit costs besides its body: its row, its indexes, its share of snapshots
GM_FACTOR = 10  # a GM pastes bestiaries, and answers for every monster
FEWEST_TO_PRUNE = 1000


class StorageQuotas:
    """A token bucket for each seat. They belong to the server, so they outlast sockets and idle tables."""

    def __init__(self, bytes_per_day: int) -> None:
        self._bytes_per_day = bytes_per_day
        self._full_at: dict[tuple[str, str], float] = {}  # by table and seat
        self._prune_at = FEWEST_TO_PRUNE

    def check(self, table: str, by: Viewer) -> None:
        wait = self._full_at.get((table, by.seat), -math.inf) - time.monotonic() - DAY
        if wait > 0:
            raise Refused(
                "Your seat has added as much to this table as it may in a day, so nothing was done. "
                f"Try again in {counted(math.ceil(wait), 'second')}."
            )

    def charge(self, table: str, by: Viewer, size: int) -> None:
        now, allowed = time.monotonic(), self._bytes_per_day * (GM_FACTOR if by.role == "gm" else 1)
        full_at = max(self._full_at.get((table, by.seat), now), now)
        self._full_at[table, by.seat] = full_at + DAY * (size + OVERHEAD) / allowed
        if len(self._full_at) >= self._prune_at:
            self._full_at = {key: at for key, at in self._full_at.items() if at > now}
            self._prune_at = max(2 * len(self._full_at), FEWEST_TO_PRUNE)


# What a visitor counts under, their own address first. Empty for one who is exempt.
Addresses = tuple[str, ...]
UNKNOWN, LOCAL = "unknown", "local"
FORWARDED = "forwarded"  # all the addresses that a tunnel names, which a visitor may have made up
FORWARDED_LIMITS, FORWARDED_SHARES = 10, 2  # together they get so many times what one address does


class TooManyConnections(ConnectionRejected):
    pass


class RateLimits:
    def __init__(self, settings: Settings) -> None:
        self._limits, self._behind_proxy = settings.limits, settings.behind_proxy
        self._raw_tunnel = False  # one has been seen that adds no address, so any header may be forged
        self._http_requests: Counter[str] = Counter()
        self._connections: Counter[str] = Counter()
        self._wrong: Counter[str] = Counter()
        self._cpu_quotas: dict[
            str, CpuQuota
        ] = {}  # they outlast a connection, or reconnecting would wipe a debt
        self._forwarded_share = CpuQuota(self._limits.busy_percent * FORWARDED_SHARES)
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
    def http_request(self, peer: str) -> Iterator[bool]:
        """For as long as an HTTP request takes to arrive. Says whether there is room for it."""
        # A proxy that reads HTTP sends whole requests, and only it knows yet who is calling.
        exempt = not self._raw_tunnel if is_loopback(peer) else self._behind_proxy
        with _counted(self._http_requests, (peer,)):
            yield exempt or self._http_requests[peer] <= self._limits.connections_per_address

    @contextmanager
    def visit(self, addresses: Addresses) -> Iterator[CpuQuota | None]:
        """For as long as a WebSocket is open. Gives the address's share of the server's time, if limited."""
        self._turn_the_minute()
        if most := _reached(self._connections, addresses, self._limits.connections_per_address):
            raise TooManyConnections(
                f"Your address has {most} connections open already. Close some.", retry=True
            )
        cpu_quota = None
        if addresses:
            within = self._forwarded_share if FORWARDED in addresses else None
            cpu_quota = self._cpu_quotas.setdefault(addresses[0], CpuQuota(self._limits.busy_percent, within))
        with _counted(self._connections, addresses):
            yield cpu_quota

    def allow_a_try(self, addresses: Addresses) -> None:
        """Asked at each hello, so that sockets which were opened beforehand get no more tries."""
        self._turn_the_minute()
        if _reached(self._wrong, addresses, self._limits.wrong_secrets_per_minute):
            raise ConnectionRejected(
                "Too many wrong links came from your address. Wait a minute.", retry=True
            )

    def note_wrong_secret(self, addresses: Addresses) -> None:
        self._wrong.update(addresses)

    def _turn_the_minute(self) -> None:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._wrong = minute, Counter()
            self._cpu_quotas = {
                address: cpu_quota
                for address, cpu_quota in self._cpu_quotas.items()
                if address in self._connections or not cpu_quota.rested
            }


class CountedConnection(ServerConnection):
    """A socket that is counted from its first moment, so that one address cannot take all that there are."""

    def __init__(self, *arguments: Any, rate_limits: RateLimits, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._rate_limits = rate_limits

    async def handshake(self, *arguments: Any, **options: Any) -> None:
        with self._rate_limits.http_request(peer_address(self)) as room:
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
