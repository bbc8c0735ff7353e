"""A feed is everybody who sees the same, and what they were sent."""

import asyncio
from collections import deque
from collections.abc import Iterable
from typing import Any

from affray_protocol.messages import Snapshot
from affray_protocol.views import Line, View
from affray_server.engine.audiences import Viewer
from affray_server.engine.facts import State
from affray_server.engine.ruleset import Ruleset
from affray_server.history.event_log import RECENT_LINES
from affray_server.net.connection import Connection, framed
from affray_server.net.edition import Edition
from affray_server.views.projection import Projection


class Feed:
    def __init__(
        self, ruleset: Ruleset[Any], state: State, n: int, viewer: Viewer, peers: Iterable["Feed"] = ()
    ) -> None:
        self.ruleset = ruleset
        self.opened_at = self.n = n  # commits: the first that it showed, and the latest
        self.projection: Projection = Projection(ruleset, state, viewer, peers=[f.projection for f in peers])
        self.connections: set[Connection] = set()
        self.browsing = asyncio.Lock()  # one look into the past at a time, however many sockets ask
        self.seq = 0
        self._recent: deque[Line] = deque(maxlen=RECENT_LINES + 1)  # one to spare shows that there are more
        self._more = False

    def remember_older(self, lines: list[Line], *, more: bool) -> None:
        self._more = self._more or more
        self._recent = deque([*lines, *self._recent], maxlen=RECENT_LINES + 1)

    def snapshot(self, fresher: View) -> Snapshot:
        view, lines = self.projection.view, tuple(self._recent)
        view.update((key, piece) for key, piece in fresher.items() if key in view)
        return Snapshot(self.seq, view, lines[-RECENT_LINES:], self._more or len(lines) > RECENT_LINES)

    def follow(self, edition: Edition, viewer: Viewer | None = None) -> bool:
        """Sends the patch, if there is anything in it, and says whether there was."""
        self.n, diff = edition.n, self.projection.advance(edition.render, viewer)
        lines = edition.lines_for(self.projection.viewer)
        if not (lines or diff.fresh or diff.dropped):
            return False
        self.seq += 1
        self._recent += lines
        frames = [b"", b""]  # with whole pieces, and with edits
        for connection in self.connections:
            as_edits = connection.takes_edits
            if connection is edition.owed:
                body = edition.body(diff, lines, as_edits)
                connection.write(framed(body.encode(self.seq, edition.take_ack())))
                continue
            if not frames[as_edits]:
                frames[as_edits] = framed(edition.body(diff, lines, as_edits).encode(self.seq))
            connection.write(frames[as_edits])
        return True
