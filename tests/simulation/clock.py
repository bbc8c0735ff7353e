"""Time and randomness from a seed: a loop that leaps to its next timer, and secrets that repeat."""

import asyncio
import random
import secrets
import time
from unittest.mock import patch

EPOCH_NS = 1_800_000_000 * 10**9


class VirtualLoop(asyncio.BaseEventLoop):
    """It has no I/O, so it is its own selector, and to wait is to move the clock."""

    def __init__(self):
        super().__init__()
        self._now, self._selector = 0.0, self

    def time(self):
        return self._now

    def select(self, timeout):
        if timeout is None:
            raise RuntimeError("Everything waits, and no timer is set.")
        self._now += timeout

    def run_in_executor(self, executor, work, *arguments):
        async def inline():
            return work(*arguments)

        return self.create_task(inline())

    def _process_events(self, events):
        pass

    def _write_to_self(self):
        pass


def run_virtually(main, seed):
    rng = random.Random(f"secrets/{seed}")
    with asyncio.Runner(debug=False, loop_factory=VirtualLoop) as runner:
        clock = runner.get_loop().time
        with (
            patch.multiple(time, monotonic=clock, time_ns=lambda: EPOCH_NS + round(clock() * 10**9)),
            patch.multiple(
                secrets, token_bytes=rng.randbytes, randbits=rng.getrandbits, randbelow=rng.randrange
            ),
            patch.object(random, "uniform", lambda low, high: (low + high) / 2),
        ):
            return runner.run(main)
