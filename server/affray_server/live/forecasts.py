"""Forecasts at a live table. Workers do the fighting, so the event loop only adds up their outcomes."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from affray_protocol.errors import AffrayError
from affray_protocol.prompts import Answer
from affray_protocol.views import Bar, Panel
from affray_server.commands import moves
from affray_server.commands.forecast import ASK, DISMISS
from affray_server.commands.menu import commands_of
from affray_server.engine.audiences import Viewer
from affray_server.engine.kinds import FORECAST
from affray_server.engine.reader import Reader
from affray_server.live.broadcast import Broadcaster
from affray_server.offline.forecast.forecaster import make_forecast
from affray_server.offline.forecast.matchup import Matchup, vetted_matchup
from affray_server.offline.forecast.pool import cores
from affray_server.offline.forecast.report import panels
from affray_server.settings import Limits

MOST_WORKERS = 4  # for one forecast
PROGRESS_PAUSE = 1.0  # seconds
log = logging.getLogger(__name__)


class ForecastSlots:
    """The share of the machine that tables' forecasts may take. The builders get one more slot's workers."""

    def __init__(self, limits: Limits) -> None:
        self._semaphore, self.seconds = asyncio.Semaphore(limits.forecasts), limits.forecast_seconds
        self.workers = min(max((cores() - 1) // limits.forecasts, 1), MOST_WORKERS)

    @property
    def full(self) -> bool:
        return self._semaphore.locked()

    @asynccontextmanager
    async def acquire(self) -> AsyncIterator[None]:
        async with self._semaphore, asyncio.timeout(self.seconds):
            yield


class TableForecast:
    """A table's one forecast. A new one takes its place, so a command that is sent twice does no harm."""

    def __init__(self, broadcaster: Broadcaster, slots: ForecastSlots) -> None:
        self._broadcaster, self._slots = broadcaster, slots
        self._running: asyncio.Task[None] | None = None
        self._quiet_until = 0.0

    def handles(self, answer: Answer) -> bool:
        return commands_of(self._broadcaster.ruleset).get(answer.action) in (ASK, DISMISS)

    def run_command(self, viewer: Viewer, answer: Answer) -> None:
        sight = self._shown.sight(viewer)
        with moves.rules_running():
            command, legal = moves.vetted_command(sight, answer)
            if command is DISMISS:
                self.stop()
                self._show(())
                return
            seed = legal.number("seed") if "seed" in legal.values else None
            matchup = vetted_matchup(
                ASK.scenario(sight, legal), legal.number("fights"), seed, legal.text("fair")
            )
        self.stop()
        self._show(_notice(matchup, "Waiting for its turn." if self._slots.full else "Starting."))
        self._running = asyncio.create_task(self._run(matchup))

    def stop(self) -> None:
        if self._running:
            self._running.cancel()
            self._running = None

    @property
    def _shown(self) -> Reader:
        return Reader(self._broadcaster.ruleset, self._broadcaster.shown)

    async def _run(self, matchup: Matchup) -> None:
        loop, task, slots = asyncio.get_running_loop(), asyncio.current_task(), self._slots

        def progress(label: str, done: int, fights: int) -> None:
            if self._running is task and loop.time() >= self._quiet_until:
                bars = Bar("Fought", done, str(done)), Bar("To go", fights - done, str(fights - done))
                self._show(_notice(matchup, f"{label}.", *bars))

        try:
            async with slots.acquire():
                shown = panels(await make_forecast(matchup, slots.workers, progress))
        except TimeoutError:
            limit = f"This server gives a forecast {slots.seconds} seconds, and this one needs more."
            shown = _notice(
                matchup, f"{limit} Ask for fewer fights, or download the sheets for `affray forecast`."
            )
        except AffrayError as error:
            shown = _notice(matchup, str(error))
        except Exception as error:
            log.exception("A forecast failed")
            shown = _notice(matchup, f"The forecast failed: {error!r}")
        if self._running is task:
            self._running = None
            self._show(shown)

    def _show(self, shown: Sequence[Panel]) -> None:
        self._quiet_until = asyncio.get_running_loop().time() + PROGRESS_PAUSE
        fresh = (FORECAST.put(f"forecast-{n}", panel) for n, panel in enumerate(shown, 1))
        if self._broadcaster.set_transient(*map(FORECAST.drop, self._shown.all(FORECAST)), *fresh):
            self._broadcaster.refresh()


def _notice(matchup: Matchup, text: str, *bars: Bar) -> list[Panel]:
    return [Panel(f"Forecast: {matchup.scenario.title}", text, bars=bars)]
