"""One fight as one link saw it, frame by frame.

A commit makes a frame only if it changed something for that viewer, so no count or gap betrays a secret.
Frames share the pieces that did not change, so all of them are kept, and scrubbing is a look-up.
"""

from bisect import bisect_right
from typing import Any, NamedTuple

from affray_protocol.views import Line, Role, View
from affray_server.engine.archive.chronicle import touches_game
from affray_server.engine.asking import PROMPT
from affray_server.engine.audiences import GM, REFEREE, Viewer, plain_viewer
from affray_server.engine.declarations import SEAL
from affray_server.engine.events import Entry, Event
from affray_server.engine.facts import State
from affray_server.engine.kinds import SEAT
from affray_server.engine.menu.shelf import SHELVED
from affray_server.engine.menu.talk import TALK
from affray_server.engine.projection import Easel, Projection
from affray_server.engine.reader import Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.seeds import COMMITMENT, SPENT

# A replay asks nothing, and a commitment in it would prove nothing but that somebody answered again.
_NOT_SHOWN = PROMPT.name, SEAL.name, COMMITMENT.name, SPENT.name


class Frame(NamedTuple):
    n: int  # its commit, which is never sent
    view: View
    lines: tuple[Line, ...]  # those that it added
    in_game: bool  # else it is chat or the like, which no undo takes back


class Reel:
    def __init__(self, ruleset: Ruleset[Any], role: Role, seat: str, *, opened: bool) -> None:
        """If the fight is `opened`, the viewer also sees what the GM saw of the game."""
        self._ruleset, self._role, self._seat, self._opened = ruleset, role, seat, opened
        self.n = 0  # shot so far
        self._frames: list[Frame] = []
        self._projection: Projection | None = None

    def frames(self, horizon: int) -> list[Frame]:
        return self._frames[: bisect_right(self._frames, horizon, key=lambda frame: frame.n)]

    def shoot(self, n: int, entry: Entry, state: State) -> None:
        """`state` is the table after `entry`, which is commit `n`."""
        table = Reader(self._ruleset, state)
        seated = table.get(SEAT, self._seat)
        own = table.viewer_at(self._seat) if seated else plain_viewer(self._role, self._seat)
        lines = tuple(each.told.line for each in entry.events if each.told and self._hears(own, each))
        view = self._view(own, state)
        if lines or not self._frames or view != self._frames[-1].view:
            self._frames.append(Frame(n, view, lines, touches_game(entry)))
        self.n = n

    def _hears(self, own: Viewer, event: Event) -> bool:
        as_the_gm = self._opened and not event.name.startswith((TALK, SHELVED))
        return event.told is not None and event.told.reaches(REFEREE if as_the_gm else own)

    def _view(self, own: Viewer, state: State) -> View:
        # Without a seat it is offered no menu, and without their facts no prompts.
        viewer = own._replace(seat="", badges=own.badges | GM if self._opened else own.badges)
        state = {kind: facts for kind, facts in state.items() if kind not in _NOT_SHOWN}
        if self._projection and self._projection.viewer == viewer:
            self._projection.advance(Easel(self._ruleset, self._projection.state, state))
        else:
            self._projection = Projection(self._ruleset, state, viewer)
        return self._projection.view
