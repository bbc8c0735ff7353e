"""A feed is everybody who sees the same, and what they were sent. A patch is encoded once for them all."""

import asyncio
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from affray_protocol.codec import PatchBody
from affray_protocol.messages import Snapshot
from affray_protocol.views import Line, View
from affray_server.engine.audiences import ONLOOKER, Viewer
from affray_server.engine.events import Told, lines_for
from affray_server.engine.facts import State
from affray_server.engine.projection import Easel, Projection
from affray_server.engine.ruleset import Ruleset
from affray_server.net.connection import Connection, framed
from affray_server.net.ledger import Moment, now

RECENT_LINES = 80  # in a snapshot, and in a page of history
CROWD = 8  # spectators, from which on it pays to send them patches in batches
BATCH_MS = 100


class Receipt(NamedTuple):
    """Who is owed an acknowledgement, and for what."""

    connection: Connection
    id: str


_last_packed: deque[tuple[View, list[str], list[Line], PatchBody]] = deque(maxlen=3)


def _packed(fresh: View, dropped: list[str], lines: list[Line]) -> PatchBody:
    """A table's feeds are served one after another, and mostly get the very same."""
    for known in _last_packed:
        if (known[0] is fresh or known[0] == fresh) and known[1] == dropped and known[2] == lines:
            return known[3]
    _last_packed.appendleft((fresh, dropped, lines, body := PatchBody(fresh, dropped, lines)))
    return body


class Feed:
    def __init__(
        self, ruleset: Ruleset[Any], state: State, n: int, viewer: Viewer, kin: Iterable["Feed"] = ()
    ) -> None:
        self.ruleset = ruleset
        self.opened_at = self.n = n  # commits: the first that it showed, and the latest
        self.projection: Projection = Projection(ruleset, state, viewer, kin=[f.projection for f in kin])
        self.connections: set[Connection] = set()
        self.browsing = asyncio.Lock()  # one look into the past at a time, however many sockets ask
        self.seq = 0
        self.recent: deque[Line] = deque(maxlen=RECENT_LINES)
        self.more = False

    def remember_older(self, lines: list[Line], *, more: bool) -> None:
        self.more = self.more or more or len(lines) + len(self.recent) > RECENT_LINES
        self.recent = deque([*lines, *self.recent], maxlen=RECENT_LINES)

    def snapshot(self, fresher: View) -> Snapshot:
        view = self.projection.view
        view.update((key, piece) for key, piece in fresher.items() if key in view)
        return Snapshot(self.seq, view, tuple(self.recent), self.more)

    def follow(self, easel: Easel, n: int, told: Iterable[Told], receipt: Receipt | None = None) -> bool:
        """Sends the patch, if there is anything in it, and says whether there was."""
        fresh, dropped = self.projection.advance(easel)
        return self._send(n, fresh, dropped, told, receipt)

    def become(
        self, viewer: Viewer, state: State, n: int, told: Iterable[Told], receipt: Receipt | None
    ) -> bool:
        """Like `follow`, when the viewer has gained or lost a combatant, and so may see other things."""
        old, self.projection = self.projection.view, Projection(self.ruleset, state, viewer)
        new = self.projection.view
        fresh = {key: piece for key, piece in new.items() if old.get(key) != piece}
        return self._send(n, fresh, [key for key in old if key not in new], told, receipt)

    def _send(
        self, n: int, fresh: View, dropped: list[str], told: Iterable[Told], receipt: Receipt | None
    ) -> bool:
        self.n, lines = n, lines_for(self.projection.viewer, told)
        if not (fresh or dropped or lines):
            return False
        self.seq += 1
        self.more = self.more or len(self.recent) + len(lines) > RECENT_LINES
        self.recent += lines
        body, frame = _packed(fresh, dropped, lines), b""
        for connection in self.connections:
            if receipt and connection is receipt.connection:
                connection.write(framed(body.encode(self.seq, receipt.id)))
            else:
                connection.write(frame := frame or framed(body.encode(self.seq)))
        return True


class Gallery(Feed):
    """The spectators' feed, which may lag: by the table's stream delay, or to batch for a crowd."""

    def __init__(self, ruleset: Ruleset[Any], start: Moment) -> None:
        super().__init__(ruleset, start.state, start.n, ONLOOKER)
        self.delay = 0  # milliseconds
        self._waiting: deque[Moment] = deque()
        self._sent_at = 0
        self._timer: asyncio.TimerHandle | None = None

    def offer(self, moment: Moment, easel: Easel | None = None) -> None:
        """`easel` is used if it leads from where the gallery is to that moment."""
        self._waiting.append(moment)
        self.release(easel)

    def release(self, easel: Easel | None = None) -> None:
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
            if easel is None or easel.before is not before or easel.after is not after:
                easel = Easel(self.ruleset, before, after)
            if self.follow(easel, due[-1].n, (told for moment in due for told in moment.told)):
                self._sent_at = time
        if self._waiting:
            wait = max(self._waiting[0].at + self.delay if self.delay else 0, not_before) - time
            self._timer = asyncio.get_running_loop().call_later(wait / 1000, self.release)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
