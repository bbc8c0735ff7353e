"""What a live table does unasked: turn timers, and the bot's moves."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.views import Clock, View
from affray_server.commands import moves
from affray_server.engine.autopilot import due_for_autopilot, is_locked
from affray_server.engine.facts import Change
from affray_server.engine.kinds import CLOCK, PAUSED
from affray_server.engine.prompts import PROMPT, player_of
from affray_server.engine.reader import Reader
from affray_server.history.event_log import EventLog
from affray_server.net.broadcast import Broadcaster
from affray_server.net.limits import ConnectionRejected
from affray_server.store import StoreUnavailable

log = logging.getLogger(__name__)


class BackgroundTasks:
    def __init__(self, table: str) -> None:
        self._table = table
        self._running: set[asyncio.Task[None]] = set()

    def start(self, task_body: Coroutine[Any, Any, None]) -> None:
        self._running.add(task := asyncio.create_task(task_body))
        task.add_done_callback(self._done)

    def stop(self) -> None:
        for task in self._running - {asyncio.current_task()}:
            task.cancel()

    def _done(self, task: asyncio.Task[None]) -> None:
        """Being refused or turned away only means that play has moved on."""
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, Refused | ConnectionRejected):
            traceback = None if isinstance(error, StoreUnavailable) else error
            log.error("Table %s: %s", self._table, error, exc_info=traceback)


NOTICEABLE = 0.25  # seconds


class TurnTimer:
    def __init__(self, expire: Callable[[str], None]) -> None:
        self._expire = expire
        self._left: dict[str, float] = {}  # seconds, by prompt, as of `_since`
        self._since: float | None = None  # None while paused
        self._total = 0
        self._showing: tuple[str, int, bool] | None = None
        self._face: tuple[int, bool] | None = None  # milliseconds left and whether paused, as last shown
        self._alarm: asyncio.TimerHandle | None = None
        self._drafts: dict[str, tuple[str, Answer]] = {}  # by prompt, with the seat that made it

    def keep_draft(self, table: Reader, seat: str, prompt: str, draft: Answer) -> None:
        if _may_draft(table, seat, prompt):
            self._drafts[prompt] = seat, draft

    def draft_for(self, prompt: str) -> Answer | None:
        return self._drafts[prompt][1] if prompt in self._drafts else None

    def has_run_out(self, prompt: str) -> bool:
        return self.time_left().get(prompt, NOTICEABLE) < NOTICEABLE

    def idle(self, table: Reader) -> bool:
        return not self._showing and not table.options.timer

    def update(self, table: Reader, *, gm_present: bool) -> list[Change]:
        """Call it when the table or its company has changed. It returns any change to the clock's face."""
        total = table.options.timer
        self.stop()
        self._drafts = {id: kept for id, kept in self._drafts.items() if _may_draft(table, kept[0], id)}
        timed = [
            id
            for id, asked in table.all(PROMPT).items()
            if asked.awaited and player_of(table, asked.question.actor)
        ]
        kept = self._left if total == self._total else {}
        self._left, self._total = {id: kept.get(id, total) for id in timed if total}, total
        if not self._left:
            self._showing = self._face = None
            return [CLOCK.drop()]
        first, paused = min(self._left, key=self._left.__getitem__), not gm_present or bool(table.get(PAUSED))
        if not paused:
            loop = asyncio.get_running_loop()
            self._since, self._alarm = loop.time(), loop.call_later(self._left[first], self._expire, first)
        if self._showing == (showing := (first, total, paused)):
            return []
        self._showing, left = showing, round(self._left[first] * 1000)
        # A face like the last one would make no patch, and clients would stay at the end of that countdown.
        self._face = (abs(left - 1) if (left, paused) == self._face else left), paused
        return [CLOCK.set((self._face[0], total * 1000, paused))]

    def reading(self) -> View:
        """The clock as of now, for somebody who has just come in."""
        if not self._showing:
            return {}
        return {"clock": Clock(self._milliseconds_left(), self._total * 1000, self._since is None)}

    def time_left(self) -> dict[str, float]:
        return {id: max(left - self._spent(), 0) for id, left in self._left.items()}

    def hurry_to(self, table: Reader, theirs: dict[str, float]) -> None:
        """Goes by another node's clock, if that has run for noticeably longer. Call `update` next."""
        mine, total = self.time_left(), table.options.timer
        if ahead := {id: left for id, left in theirs.items() if left < mine.get(id, total) - NOTICEABLE}:
            self.stop()
            self._left, self._total, self._showing = mine | ahead, total, None

    def stop(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._left = self.time_left()
        self._since = self._alarm = None

    def _spent(self) -> float:
        return 0 if self._since is None else asyncio.get_running_loop().time() - self._since

    def _milliseconds_left(self) -> int:
        return max(round((min(self._left.values()) - self._spent()) * 1000), 0)


def _may_draft(table: Reader, seat: str, prompt: str) -> bool:
    asked = table.get(PROMPT, prompt)
    if not asked or not table.options.timer:
        return False
    return player_of(table, asked.question.actor) == seat and not is_locked(table, asked)


BOT_PAUSE = 0.25  # seconds, so that people can follow


class BotRunner:
    def __init__(
        self,
        broadcaster: Broadcaster,
        event_log: EventLog,
        tasks: BackgroundTasks,
        play: Callable[[str, moves.Move], Awaitable[None]],
    ) -> None:
        self._broadcaster, self._event_log, self._tasks, self._play = broadcaster, event_log, tasks, play
        self._awake = False

    def wake(self) -> None:
        if not self._awake and self._is_due():
            self._awake = True
            self._tasks.start(self._take_turns())

    def _is_due(self) -> bool:
        table = Reader(self._broadcaster.ruleset, self._event_log.latest.state)
        return not self._broadcaster.empty and bool(due_for_autopilot(table))

    async def _take_turns(self) -> None:
        try:
            while self._is_due():
                await asyncio.sleep(BOT_PAUSE)
                await self._play(f"bot/{self._event_log.latest.n}", moves.play_bot)
        finally:
            self._awake = False
