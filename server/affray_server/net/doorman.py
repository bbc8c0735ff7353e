"""Limits by address. This machine's own is exempt: behind a tunnel, it stands for everybody."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from affray_server.net.addresses import is_loopback
from affray_server.net.connection import TurnedAway
from affray_server.net.settings import Limits


class Doorman:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._connections: Counter[str] = Counter()
        self._wrong: Counter[str] = Counter()
        self._minute = 0

    @contextmanager
    def visit(self, address: str) -> Iterator[None]:
        if not is_loopback(address):
            if self._connections[address] >= (most := self._limits.connections_per_address):
                raise TurnedAway(f"Your address has {most} connections open already. Close some.", retry=True)
            if self._this_minute()[address] >= self._limits.wrong_secrets_per_minute:
                raise TurnedAway("Too many wrong links came from your address. Wait a minute.", retry=True)
        self._connections[address] += 1
        try:
            yield
        finally:
            self._connections[address] -= 1
            if not self._connections[address]:
                del self._connections[address]

    def note_wrong_secret(self, address: str) -> None:
        self._this_minute()[address] += 1

    def _this_minute(self) -> Counter[str]:
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._wrong = minute, Counter()
        return self._wrong
