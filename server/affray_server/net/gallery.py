"""The spectators' feed, which may lag: by the table's stream delay, or to batch for a crowd."""

import asyncio
from collections import deque
from typing import Any

from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.ruleset import Ruleset
from affray_server.history.event_log import StateAt, now
from affray_server.net.edition import Edition
from affray_server.net.feed import Feed
from affray_server.views.projection import RenderPass

CROWD = 8  # spectators, from which on it pays to send them patches in batches
BATCH_MS = 100


class Gallery(Feed):
    def __init__(self, ruleset: Ruleset[Any], start: StateAt) -> None:
        super().__init__(ruleset, start.state, start.n, ONLOOKER)
        self.delay = 0  # milliseconds
        self._waiting: deque[StateAt] = deque()
        self._sent_at = 0
        self._timer: asyncio.TimerHandle | None = None

    def offer(self, moment: StateAt, render: RenderPass | None = None) -> None:
        """`render` is used if it leads from where the gallery is to that moment."""
        self._waiting.append(moment)
        self.release(render)

    def release(self, render: RenderPass | None = None) -> None:
        self.stop()
        time, due = now(), []
        not_before = self._sent_at + BATCH_MS if len(self.connections) >= CROWD else 0
        while (
            self._waiting
            and time >= not_before
            and (not self.delay or self._waiting[0].at + self.delay <= time)
        ):
            due.append(self._waiting.popleft())
        if due:
            before, after = self.projection.state, due[-1].state
            if render is None or render.before is not before or render.after is not after:
                render = RenderPass(self.ruleset, before, after)
            if self.follow(
                Edition(render, due[-1].n, [told for moment in due for told in moment.entry.told])
            ):
                self._sent_at = time
        if self._waiting:
            wait = max(self._waiting[0].at + self.delay if self.delay else 0, not_before) - time
            self._timer = asyncio.get_running_loop().call_later(wait / 1000, self.release)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
