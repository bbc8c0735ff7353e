"""One table's log in the store: reading it back into state, and appending to it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from affray_protocol.views import Line
from affray_server.engine import audiences
from affray_server.engine.audiences import Viewer, plain_viewer
from affray_server.engine.crowds import is_crowded
from affray_server.engine.events import AddressedLine, Entry, lines_for
from affray_server.engine.facts import State
from affray_server.engine.kinds import SEAT
from affray_server.engine.reader import Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.undo import REWOUND, Spans
from affray_server.history import key_commits
from affray_server.history.codec import (
    LogDecoder,
    TooNew,
    Unreadable,
    decode_key_commits,
    decode_lines,
    encode_snapshot,
    mentions,
)
from affray_server.history.key_commits import KeyCommits, Span
from affray_server.store import Commit, Snapshot, Store, StoreUnavailable
from affray_server.store.records import now
from affray_server.threads import in_thread_if

SNAPSHOT_EVERY = 128
PAGE = 200  # commits
HEAVY = 2000  # stored bytes, from which on decoding them takes over a few milliseconds
RECENT_LINES = 80  # in a client's snapshot, and in a page of history
NOTHING = Entry("", (), ())
_CONTROL_PREFIXES = (*audiences.controller(""), *audiences.side(""))
log = logging.getLogger(__name__)


class StateAt(NamedTuple):
    """The table just after commit `n`, which holds `entry`."""

    n: int
    at: int
    state: State
    entry: Entry = NOTHING


class Damaged(Unreadable):
    """A commit is missing, or is not as it was written. Its number counts secret ones too, so is the GM's."""

    def __init__(self, n: int) -> None:
        super().__init__("This table is damaged. Ask the host to restore it from a backup.")
        self.n = n
        self.for_gm = (
            f"This table is damaged at commit {n}. Restore it from a backup; "
            "or export it, which saves all before that commit, and import the file."
        )


def depends_on_control(viewer: Viewer, lines: Iterable[AddressedLine]) -> bool:
    """Whether it matters to any of these lines whom the viewer played."""
    if viewer.role != "player" or not viewer.seat:
        return False
    groups = (group for each in lines for audience in each.audiences for group in audience)
    return any(group.startswith(_CONTROL_PREFIXES) for group in groups)


def viewer_then(viewer: Viewer, table: Reader) -> Viewer:
    """A seat as it was in an earlier state, so that it reads only the lines that it could read then."""
    seated = table.get(SEAT, viewer.seat)
    then = table.viewer_at(viewer.seat) if seated else plain_viewer(viewer.role, viewer.seat)
    return viewer._replace(groups=then.groups)


class EventLog:
    def __init__(self, store: Store, table: str, ruleset: Ruleset[Any]) -> None:
        self.store, self.table, self.ruleset = store, table, ruleset
        self.latest = StateAt(0, 0, {})
        self.damage: Damaged | None = None  # the earliest that has been found
        self.on_damage: Callable[[], None] = lambda: None
        self.writable = True  # unless damage hides the end of the log
        self._decoder = LogDecoder(ruleset)  # has read up to `latest`
        self._key_commits = KeyCommits()  # likewise
        self._recalled: dict[int, State] = {}  # the last `states_up_to`: undos often come in a row
        self._saving: set[asyncio.Task[None]] = set()

    async def load(self) -> None:
        """Reads as far as the last good commit."""
        snapshot, self._decoder = await self._snapshot(None)
        self.latest = StateAt(start := snapshot.n, 0, self._decoder.state)
        self._key_commits = await _key_commits_in(snapshot) or KeyCommits(start)
        try:
            async for page in self._decoded(self._decoder, start, None):
                for commit in page:
                    self.move_on(commit, self._decoder)
        except Damaged:
            self.writable = False
        if self.damage and not self.latest.n:
            raise self.damage
        # Commits of an older version may yet follow, and could not be read on top of today's snapshot.
        if self.latest.n - start > SNAPSHOT_EVERY and self._decoder.up_to_date and self.writable:
            self._save_snapshot()

    async def append(self, command: str, entry: Entry, state: State, body: bytes) -> bool:
        """True once it is durable; False if its place or its command id was taken. `body` encodes `entry`."""
        commit = Commit(self.table, self.latest.n + 1, now(), command, body)
        if not await self.store.append(commit):
            return False
        self.move_on(StateAt(commit.n, commit.at, state, entry), LogDecoder(self.ruleset, state))
        if self._recalled and all(event.name != REWOUND for event in entry.events):
            self._recalled = {}
        if commit.n % SNAPSHOT_EVERY == 0:
            self._save_snapshot()
        return True

    async def unread(self) -> AsyncIterator[tuple[StateAt, LogDecoder]]:
        """What another node has written, or what this one wrote and never heard back about.

        Give each to `move_on` before asking for the next. Until then, nothing has changed.
        """
        try:
            if self.writable:
                async for commit in self.commits(self.latest.n, None):
                    decoder = self._decoder.copy()
                    with self.decoding(commit.n):
                        decode = partial(decoder.decode, commit.body)
                        entry = await in_thread_if(_is_heavy(decoder.state, [commit]), decode)
                    yield StateAt(commit.n, commit.at, decoder.state, entry), decoder
                    await asyncio.sleep(0)
        except Damaged:
            self.writable = False
            self.on_damage()

    def move_on(self, commit: StateAt, decoder: LogDecoder) -> None:
        """To the next commit, which is stored, and which `decoder` has read."""
        self.latest, self._decoder = commit, decoder
        self._key_commits = self._key_commits.including(commit.n, commit.entry)

    async def read(self, after: int, until: int, only: Collection[str] = ()) -> AsyncIterator[list[StateAt]]:
        """The commits with after < n <= until, in pages. `only` some kinds can be read from the start."""
        if after < until:
            snapshot, decoder = await self._snapshot(after)
            decoder = LogDecoder(self.ruleset, only=only) if only else decoder
            async for page in self._decoded(decoder, snapshot.n, until):
                if wanted := [each for each in page if each.n > after]:
                    yield wanted

    async def states_up_to(self, n: int) -> Mapping[int, State]:
        """After commit `n`, and after those around it that were decoded on the way."""
        if n not in self._recalled:
            snapshot, decoder = await self._snapshot(n)
            states = {snapshot.n: decoder.state}
            async for page in self._decoded(decoder, snapshot.n, n):
                states.update((each.n, each.state) for each in page)
            self._recalled = states
        return self._recalled

    async def commits(self, after: int, until: int | None) -> AsyncIterator[Commit]:
        """As they are stored. It raises `Damaged` at the first that is missing or fails its checksum."""
        async for page in self._pages(after, until):
            for commit in page:
                yield commit

    async def key_commits(self, after: int, until: int) -> AsyncIterator[Commit]:
        """Of the commits with after < n <= until, all the key commits and hardly another."""
        since, found = self._key_commits.since, []
        spans, unlisted = await self._listed_key_commits(after)
        for span in key_commits.joined([(0, unlisted), *spans], after, until):
            async for commit in self.commits(*span):
                with self.decoding(commit.n):
                    is_key = mentions(commit.body, *key_commits.KINDS, *key_commits.EVENTS)
                if is_key:
                    found.append(commit.n)
                    yield commit
                await asyncio.sleep(0)
        # An older version's snapshots list none, so the next snapshot spares later readers that search.
        if unlisted and not after and self._key_commits.since == since <= until:
            self._key_commits = KeyCommits(0, (*(n for n in found if n <= since), *self._key_commits.numbers))

    async def _listed_key_commits(self, after: int) -> tuple[list[Span], int]:
        """And the commit up to which no snapshot lists them."""
        listed, spans = self._key_commits, self._key_commits.spans()
        while (since := listed.since) > after:
            snapshot = await self.store.snapshot(self.table, since)
            if not (snapshot and (earlier := await _key_commits_in(snapshot))):
                return spans, since
            listed, spans = earlier, [*spans, (snapshot.n, since), *earlier.spans()]
        return spans, 0

    async def last_commit_by(self, at: int) -> int:
        """The latest that is no younger than `at`, or else the first."""
        async for commit in self._backwards(self.latest.n):
            if commit.at <= at:
                return commit.n
        return 1

    async def lines(
        self, viewer: Viewer, until: int, skip: int, count: int, retracted: Spans = ()
    ) -> tuple[list[Line], bool]:
        """`count` lines before the viewer's newest `skip`, and whether there are older ones.

        Each is judged by whom the viewer played when it was logged. Of the `retracted` commits, only the GM
        gets more than the chat.
        """
        found: list[Line] = []
        states: Mapping[int, State] = {}
        with suppress(Damaged):  # the lines end there, and `on_damage` has said why
            async for commit in self._backwards(until):
                with self.decoding(commit.n):
                    lines = await in_thread_if(len(commit.body) > HEAVY, partial(decode_lines, commit.body))
                then = viewer
                if viewer.role != "gm" and any(before < commit.n <= last for before, last in retracted):
                    lines = [each for each in lines if each.line.tone == "chat"]
                if depends_on_control(viewer, lines):
                    if commit.n not in states:
                        states = await self.states_up_to(commit.n)
                    then = viewer_then(viewer, Reader(self.ruleset, states[commit.n]))
                found += reversed(lines_for(then, lines))
                if len(found) > skip + count:
                    break
        return found[skip : skip + count][::-1], len(found) > skip + count

    @contextmanager
    def decoding(self, n: int) -> Iterator[None]:
        """Blames commit `n` for what cannot be decoded."""
        try:
            yield
        except TooNew as error:
            log.error("Table %s, commit %d: %s", self.table, n, error)
            raise
        except Unreadable as error:
            raise self._found_damage(n, repr(error.__cause__)) from error.__cause__

    async def _decoded(
        self, decoder: LogDecoder, after: int, until: int | None
    ) -> AsyncIterator[list[StateAt]]:
        """In pages, up to any damage. A worker thread may use `decoder`, so nobody else must."""
        async for stored in self._pages(after, until):
            page: list[StateAt] = []
            try:
                await in_thread_if(_is_heavy(decoder.state, stored), partial(_decode, decoder, stored, page))
            except Unreadable:
                if page:
                    yield page
                with self.decoding(stored[len(page)].n):
                    raise
            yield page

    async def _pages(self, after: int, until: int | None) -> AsyncIterator[list[Commit]]:
        while until is None or after < until:
            page = await self.store.commits(self.table, after, until, PAGE)
            sound = [each for _, each in takewhile(_is_sound, enumerate(page, after + 1))]
            if sound:
                yield sound
            after += len(sound)
            if len(sound) < len(page):
                self._checked(page[len(sound)], after + 1)
            if len(page) < PAGE:
                break
        if until is not None and after < until:
            self._checked(None, after + 1)

    async def _backwards(self, until: int) -> AsyncIterator[Commit]:
        for top in range(until, 0, -PAGE):
            bottom = max(top - PAGE, 0)
            page = {commit.n: commit for commit in await self.store.commits(self.table, bottom, top)}
            for n in range(top, bottom, -1):
                yield self._checked(page.get(n), n)
                if n % 20 == 0:  # a viewer who heard little may search far
                    await asyncio.sleep(0)

    def _checked(self, commit: Commit | None, n: int) -> Commit:
        if commit is None or commit.n != n:
            raise self._found_damage(n, "it is missing")
        if commit.damaged:
            raise self._found_damage(n, "it does not match its checksum")
        return commit

    def _found_damage(self, n: int, cause: str) -> Damaged:
        if not self.damage or n < self.damage.n:
            log.error("Table %s, commit %d is damaged: %s", self.table, n, cause)
            self.damage = Damaged(n)
            self.on_damage()
        return Damaged(n)

    async def _snapshot(self, until: int | None) -> tuple[Snapshot, LogDecoder]:
        """Snapshots are only a cache: a damaged one is passed over, for an older one or for the log."""
        while until != 0 and (found := await self.store.snapshot(self.table, until)):
            try:
                if not found.damaged:
                    decode = partial(LogDecoder.from_snapshot, self.ruleset, found.body)
                    return found, await in_thread_if(len(found.body) > HEAVY, decode)
                cause = "it does not match its checksum"
            except Unreadable as error:
                cause = repr(error.__cause__ or error)
            log.warning("Table %s: the snapshot at commit %d is damaged: %s", self.table, found.n, cause)
            until = found.n - 1
        return Snapshot(0, b""), LogDecoder(self.ruleset)

    def _save_snapshot(self) -> None:
        n = self.latest.n
        encode = partial(encode_snapshot, self.ruleset, self.latest.state, self._key_commits)
        self._key_commits, heavy = self._key_commits.after_snapshot(n), is_crowded(self.latest.state)

        async def save() -> None:
            with suppress(StoreUnavailable):
                await self.store.save_snapshot(self.table, n, await in_thread_if(heavy, encode))

        self._saving.add(task := asyncio.create_task(save()))
        task.add_done_callback(self._saving.discard)


async def _key_commits_in(snapshot: Snapshot) -> KeyCommits | None:
    with suppress(Unreadable):
        if snapshot.body and not snapshot.damaged:
            decode = partial(decode_key_commits, snapshot.body)
            listed = await in_thread_if(len(snapshot.body) > HEAVY, decode)
            return listed if listed and listed.since < snapshot.n else None
    return None


def _is_sound(numbered: tuple[int, Commit]) -> bool:
    n, commit = numbered
    return commit.n == n and not commit.damaged


def _is_heavy(before: State, commits: Sequence[Commit]) -> bool:
    return is_crowded(before) or sum(len(each.body) for each in commits) > HEAVY


def _decode(decoder: LogDecoder, commits: Sequence[Commit], into: list[StateAt]) -> None:
    for commit in commits:
        entry = decoder.decode(commit.body)
        into.append(StateAt(commit.n, commit.at, decoder.state, entry))
