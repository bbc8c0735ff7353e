"""The encounter builder's forecasts. A request is answered at once, with the fights that have been played.

Starting a worker takes most of a second, so one pool stays up while any builder is in use. Builders take
turns at it, a batch of fights each.
"""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from affray_protocol.errors import AffrayError
from affray_protocol.library import Estimated
from affray_server.library.verdict import FIGHTS, Trial, verdict
from affray_server.live.forecasts import ForecastSlots
from affray_server.offline.forecast.fight import Outcome
from affray_server.offline.forecast.pool import WorkerPool, worker_pool
from affray_server.offline.forecast.tally import Tally

BATCH = 20  # fights
UNASKED_SECONDS = 10  # after which a run that nobody asks about is dropped
IDLE_SECONDS = 120  # after which the workers are ended
STUCK_SECONDS = 3  # in a fight that is no longer wanted, after which new workers are quicker
LOOK_SECONDS = 0.5
log = logging.getLogger(__name__)


@dataclass
class _Run:
    trial: Trial
    tally: Tally
    asked: float  # when, last
    seconds: float = 0  # that its batches have taken
    failure: str = ""

    @property
    def so_far(self) -> Estimated:
        return Estimated(self.failure, done=True) if self.failure else verdict(self.trial, self.tally)


class Estimates:
    def __init__(self, slots: ForecastSlots) -> None:
        self._workers, self._most_seconds = slots.workers, slots.seconds
        self._runs: dict[object, _Run] = {}  # by asker, the next to have a turn first
        self._serving: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._last_asked = self._last_outcome = 0.0

    def ask(self, asker: object, trial: Trial) -> Estimated:
        """An asker has one run, so another trial ends the one before."""
        if (run := self._runs.get(asker)) is None or run.trial != trial:
            run = self._runs[asker] = _Run(trial, Tally(trial.sides), 0)
            self._changed.set()
        run.asked = self._start(trial.ruleset)
        return run.so_far

    def stand_by(self, asker: object, ruleset: str) -> None:
        """The asker has nothing to forecast yet."""
        if self._runs.pop(asker, None):
            self._changed.set()
        self._start(ruleset)

    async def close(self) -> None:
        if self._serving:
            self._serving.cancel()
            await asyncio.wait([self._serving])

    def _start(self, ruleset: str) -> float:
        self._last_asked = asyncio.get_running_loop().time()
        if not self._serving or self._serving.done():
            self._serving = asyncio.create_task(self._serve(ruleset))
        return self._last_asked

    async def _serve(self, ruleset: str) -> None:
        loop = asyncio.get_running_loop()
        try:
            while loop.time() < self._last_asked + IDLE_SECONDS:
                async with worker_pool(self._workers) as pool:
                    pool.warm_up(ruleset)
                    self._last_outcome = loop.time()
                    while loop.time() < self._last_asked + IDLE_SECONDS and await self._take_turn(pool):
                        pass
        except AffrayError as error:  # no worker starts
            for run in self._runs.values():
                run.failure = str(error)

    async def _take_turn(self, pool: WorkerPool) -> bool:
        """False if the workers are of no more use."""
        now = asyncio.get_running_loop().time
        self._runs = {asker: run for asker, run in self._runs.items() if now() < run.asked + UNASKED_SECONDS}
        asker = next((asker for asker, run in self._runs.items() if not run.so_far.done), None)
        if asker is None:
            await self._until_changed(UNASKED_SECONDS)
            self._last_outcome = now()
            return True
        run = self._runs[asker] = self._runs.pop(asker)
        began, batch = now(), asyncio.create_task(self._play(pool, run))
        batch.add_done_callback(lambda _: self._changed.set())
        try:
            while not batch.done() and self._runs.get(asker) is run and now() < run.asked + UNASKED_SECONDS:
                await self._until_changed(LOOK_SECONDS)
                if run.seconds + now() - began > self._most_seconds:
                    run.failure = (
                        f"This fight takes more than the {self._most_seconds} seconds that a forecast gets."
                    )
                    return False
            run.seconds += now() - began
            return not run.failure if batch.done() else now() < self._last_outcome + STUCK_SECONDS
        finally:
            batch.cancel()

    async def _until_changed(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
        self._changed.clear()

    async def _play(self, pool: WorkerPool, run: _Run) -> None:
        def take(outcome: Outcome) -> None:
            run.tally.add(outcome)
            self._last_outcome = asyncio.get_running_loop().time()

        done = run.tally.fights  # as the seed, so that the same draft gets the same figure
        try:
            await pool.play(run.trial.file, done, min(BATCH, FIGHTS - done), take)
        except AffrayError as error:
            run.failure = str(error)
        except Exception as error:
            log.exception("A forecast failed")
            run.failure = f"The forecast failed: {error!r}"
