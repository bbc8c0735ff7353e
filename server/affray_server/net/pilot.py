"""The bot at a live table. It plays for those on autopilot, but only while somebody is there to see it."""

import asyncio
from collections.abc import Awaitable, Callable

from affray_server.commands import moves
from affray_server.engine.autopilot import due_for_autopilot
from affray_server.engine.reader import Reader
from affray_server.history.event_log import EventLog
from affray_server.net.chores import Chores
from affray_server.net.stage import Stage

BOT_PAUSE = 0.25  # seconds, so that people can follow


class Pilot:
    def __init__(
        self,
        stage: Stage,
        event_log: EventLog,
        chores: Chores,
        play: Callable[[str, moves.Move], Awaitable[None]],
    ) -> None:
        self._stage, self._event_log, self._chores, self._play = stage, event_log, chores, play
        self._awake = False

    def wake(self) -> None:
        if not self._awake and self._is_due():
            self._awake = True
            self._chores.start(self._take_turns())

    def _is_due(self) -> bool:
        table = Reader(self._stage.ruleset, self._event_log.latest.state)
        return not self._stage.empty and bool(due_for_autopilot(table))

    async def _take_turns(self) -> None:
        try:
            while self._is_due():
                await asyncio.sleep(BOT_PAUSE)
                await self._play(f"bot/{self._event_log.latest.n}", moves.play_bot)
        finally:
            self._awake = False
