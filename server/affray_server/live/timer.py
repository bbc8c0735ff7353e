"""A table's turn timer: the time left on each player's prompt, and the drafts that are taken at zero."""

import asyncio
from collections.abc import Callable

from affray_protocol.prompts import Answer
from affray_protocol.views import Clock, View
from affray_server.engine.autopilot import is_locked
from affray_server.engine.facts import Change
from affray_server.engine.kinds import CLOCK, PAUSED
from affray_server.engine.prompts import PROMPT, player_of
from affray_server.engine.reader import Reader
from affray_server.history.event_log import EventLog

TOLERANCE = 0.25  # seconds; a smaller difference between two clocks is ignored


class TurnTimer:
    def __init__(self, event_log: EventLog, on_expiry: Callable[[str], None]) -> None:
        """`on_expiry` is given the id of the prompt whose time is up."""
        self._event_log, self._on_expiry = event_log, on_expiry
        self._total = 0  # seconds that a prompt gets
        self._left: dict[str, float] = {}  # seconds, by prompt, as of `_since`
        self._since: float | None = None  # None while paused
        self._alarm: asyncio.TimerHandle | None = None
        self._countdown: tuple[str, int, bool] | None = None  # that clients show: prompt, total, paused
        self._last_sent: tuple[int, bool] | None = None  # milliseconds left, and whether paused
        self._drafts: dict[str, tuple[str, Answer]] = {}  # by prompt, with the seat that made it

    @property
    def in_use(self) -> bool:
        return bool(self._countdown or self._table.options.timer)

    def update(self, *, gm_present: bool) -> list[Change]:
        """Call it after a commit, or when somebody has come or gone. It returns any change to the clock."""
        table = self._table
        self.stop()
        self._drafts = {id: kept for id, kept in self._drafts.items() if _may_draft(table, kept[0], id)}
        total = table.options.timer
        carried_over = self._left if total == self._total else {}
        self._left, self._total = {id: carried_over.get(id, total) for id in _timed_prompts(table)}, total
        if not self._left:
            self._countdown = self._last_sent = None
            return [CLOCK.drop()]
        first = min(self._left, key=self._left.__getitem__)
        paused = not gm_present or not self._event_log.writable or bool(table.get(PAUSED))
        if not paused:
            loop = asyncio.get_running_loop()
            self._since, self._alarm = loop.time(), loop.call_later(self._left[first], self._on_expiry, first)
        if self._countdown == (first, total, paused):
            return []
        self._countdown, left = (first, total, paused), round(self._left[first] * 1000)
        if self._last_sent == (left, paused):  # an equal clock makes no patch, so clients would not restart
            left = abs(left - 1)
        self._last_sent = left, paused
        return [CLOCK.set((left, total * 1000, paused))]

    def stop(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._left = self.time_left()
        self._since = self._alarm = None

    def close(self) -> None:
        self.stop()
        self._on_expiry = lambda _: None

    def time_left(self) -> dict[str, float]:
        """Seconds, by prompt."""
        spent = 0 if self._since is None else asyncio.get_running_loop().time() - self._since
        return {id: max(left - spent, 0) for id, left in self._left.items()}

    def has_run_out(self, prompt: str) -> bool:
        return self.time_left().get(prompt, TOLERANCE) < TOLERANCE

    def current_clock(self) -> View:
        """For a snapshot: the clock in the table's view is as old as its countdown."""
        if not self._countdown:
            return {}
        left = round(min(self.time_left().values()) * 1000)
        return {"clock": Clock(left, self._total * 1000, self._since is None)}

    def sync_with(self, theirs: dict[str, float]) -> None:
        """Takes another node's time left wherever that is less. Call `update` next."""
        mine, total = self.time_left(), self._table.options.timer
        if ahead := {id: left for id, left in theirs.items() if left < mine.get(id, total) - TOLERANCE}:
            self.stop()
            self._left, self._total, self._countdown = mine | ahead, total, None

    def keep_draft(self, seat: str, prompt: str, draft: Answer) -> None:
        if _may_draft(self._table, seat, prompt):
            self._drafts[prompt] = seat, draft

    def draft_for(self, prompt: str) -> Answer | None:
        return self._drafts[prompt][1] if prompt in self._drafts else None

    @property
    def _table(self) -> Reader:
        return Reader(self._event_log.ruleset, self._event_log.latest.state)


def _timed_prompts(table: Reader) -> list[str]:
    prompts = table.all(PROMPT) if table.options.timer else {}
    return [id for id, asked in prompts.items() if asked.awaited and player_of(table, asked.question.actor)]


def _may_draft(table: Reader, seat: str, prompt: str) -> bool:
    asked = table.get(PROMPT, prompt)
    if not asked or not table.options.timer:
        return False
    return player_of(table, asked.question.actor) == seat and not is_locked(table, asked)
