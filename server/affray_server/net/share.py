"""One address's share of the processor, whatever it spends it on.

All tables run on one loop, so a cap on each kind of request would leave the next kind open. Instead the time
that a visit really takes is charged to its address, and an address in debt waits before its next frame.
"""

import asyncio
import time
import types
from collections.abc import Coroutine, Generator
from typing import Any

BURST_SECONDS = 2.0  # of processor time, which a rested address may spend at once


class Share:
    def __init__(self, percent: int, within: "Share | None" = None) -> None:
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
            if (wait := self._paid_off - time.monotonic() - BURST_SECONDS / self._fraction) > 0:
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
