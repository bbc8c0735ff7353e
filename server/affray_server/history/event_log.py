"""One table's log in the store: reading it back into state, and adding to it."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from affray_protocol.views import Line
from affray_server.engine.audiences import Viewer
from affray_server.engine.events import AddressedLine, Entry, fold, lines_for
from affray_server.engine.facts import State
from affray_server.history.codec import (
    Unreadable,
    decode_entry,
    decode_state,
    decode_told,
    encode_entry,
    encode_state,
)
from affray_server.history.past_viewers import as_it_was, depends_on_control
from affray_server.net.tally import TALLY
from affray_server.store import Commit, Store, StoreUnavailable

SNAPSHOT_EVERY = 128
PAGE = 200
MISSING = "A commit of this table is missing from the database. Ask the host to restore it from a backup."
T = TypeVar("T")
log = logging.getLogger(__name__)


class StateAt(NamedTuple):
    """The table just after one commit."""

    n: int
    at: int
    state: State
    told: list[AddressedLine]


def now() -> int:
    return time.time_ns() // 1_000_000


class EventLog:
    def __init__(self, store: Store, table: str) -> None:
        self.store, self.table = store, table
        self.latest = StateAt(0, 0, {}, [])
        self._saving: set[asyncio.Task[None]] = set()

    async def load(self) -> None:
        self.latest = start = await self._snapshot(None)
        async for _ in self.catch_up():
            pass
        if self.latest.n - start.n > SNAPSHOT_EVERY:
            self._save_snapshot()

    async def append(self, command: str, entry: Entry, state: State) -> bool:
        """Returns once the entry is durable; or False, if its place or its command id was taken."""
        commit = Commit(self.table, self.latest.n + 1, now(), command, encode_entry(entry))
        if not await self.store.append(commit):
            TALLY.conflicts += 1
            return False
        TALLY.commits += 1
        TALLY.commit_ms += now() - commit.at
        self.latest = StateAt(commit.n, commit.at, state, entry.told)
        if commit.n % SNAPSHOT_EVERY == 0:
            self._save_snapshot()
        return True

    async def catch_up(self) -> AsyncIterator[StateAt]:
        """What another node has written, or what this one wrote and never heard back about."""
        async for moment in self.moments_after(self.latest):
            self.latest = moment
            yield moment

    async def moments_after(self, moment: StateAt, until: int | None = None) -> AsyncIterator[StateAt]:
        while commits := await self.store.commits(self.table, moment.n, until, PAGE):
            for commit in commits:
                if commit.n != moment.n + 1:
                    raise self._noted(moment.n + 1, Unreadable(MISSING))
                entry = self._decoded(decode_entry, commit)
                yield (moment := StateAt(commit.n, commit.at, fold(moment.state, [entry]), entry.told))
            if len(commits) < PAGE:
                return

    async def moments_up_to(self, n: int) -> list[StateAt]:
        """Commit `n`, and those back to the snapshot before it, which come free."""
        start = await self._snapshot(n)
        return [start, *[moment async for moment in self.moments_after(start, n)]]

    async def last_commit_by(self, at: int) -> int:
        """The latest that is no younger than `at`, or else the first."""
        async for commit in self._backwards(self.latest.n):
            if commit.at <= at:
                return commit.n
        return 1

    async def lines(self, viewer: Viewer, until: int, skip: int, count: int) -> tuple[list[Line], bool]:
        """`count` lines before the viewer's newest `skip`, and whether there are older ones.

        Each is judged by whom the viewer played when it was told.
        """
        found: list[Line] = []
        states: dict[int, State] = {}
        async for commit in self._backwards(until):
            told, then = self._decoded(decode_told, commit), viewer
            if depends_on_control(viewer, told):
                if commit.n not in states:
                    states = {moment.n: moment.state for moment in await self.moments_up_to(commit.n)}
                then = as_it_was(viewer, states.get(commit.n, {}))
            found += reversed(lines_for(then, told))
            if len(found) > skip + count:
                break
        return found[skip : skip + count][::-1], len(found) > skip + count

    def _decoded(self, decode: Callable[[bytes], T], commit: Commit) -> T:
        try:
            return decode(commit.body)
        except Unreadable as error:
            self._noted(commit.n, error)
            raise

    def _noted(self, n: int, error: Unreadable) -> Unreadable:
        log.error("Table %s, commit %d: %s", self.table, n, error.__cause__ or error)
        return error

    async def _backwards(self, until: int) -> AsyncIterator[Commit]:
        for top in range(until, 0, -PAGE):
            for commit in reversed(await self.store.commits(self.table, max(top - PAGE, 0), top)):
                yield commit

    async def _snapshot(self, until: int | None) -> StateAt:
        """Snapshots are only a cache: a damaged one is passed over, for an older one or for the log."""
        while found := await self.store.snapshot(self.table, until):
            try:
                return StateAt(found[0], 0, decode_state(found[1]), [])
            except Unreadable as error:
                log.warning("Table %s, commit %d: %s", self.table, found[0], error)
                until = found[0] - 1
        return StateAt(0, 0, {}, [])

    def _save_snapshot(self) -> None:
        async def save(moment: StateAt) -> None:
            with suppress(StoreUnavailable):
                await self.store.save_snapshot(self.table, moment.n, encode_state(moment.state))

        self._saving.add(task := asyncio.create_task(save(self.latest)))
        task.add_done_callback(self._saving.discard)
