"""One address's share of the processor, whatever it spends it on.

All tables run on one loop, so a cap on each kind of request would leave the next kind open. Instead the time
that a visit really takes is charged to its address, and an address in debt waits before its next frame.
"""

import asyncio
import time
import types
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from affray_protocol.prompts import Answer

BURST_SECONDS = 2.0  # of processor time, which a rested address may spend at once
LONG_TEXT = 2_000  # characters; more than this can take the rules long enough for other tables to notice
T = TypeVar("T")
_WORKER = ThreadPoolExecutor(1, "long-text")  # one, since each further thread would slow the loop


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


def has_long_text(answer: Answer) -> bool:
    return any(isinstance(value, str) and len(value) > LONG_TEXT for value in answer.values.values())


async def in_worker_thread(work: Callable[[], T], share: Share | None) -> T:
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
        if share:
            share.charge(spent)
