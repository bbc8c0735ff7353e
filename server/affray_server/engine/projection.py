"""Views, kept current at the cost of what changed.

A piece is drawn again only if a fact that it read has changed. One that consulted no audience is the same for
everybody: these make the public canvas, which a table's viewers share. Each one's private pieces are laid
over it, and even those are drawn once for all who stand alike towards the audiences that they consulted.
"""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from affray_protocol.views import Panel, View
from affray_server.engine.audiences import GM, ONLOOKER, Viewer
from affray_server.engine.canvas import Canvas, Drawn, Read
from affray_server.engine.facts import NO_FACTS, State, differences
from affray_server.engine.menu import groups_of
from affray_server.engine.presenters import ONE_FOR_EACH, PRESENTERS
from affray_server.engine.reader import EVERY, Sight
from affray_server.engine.ruleset import Ruleset

log = logging.getLogger(__name__)
_PIECE_OF_KIND = {kind.name: piece for piece, kind in ONE_FOR_EACH.items()}


class Redrawn(Struct, gc=False):
    """How a view has changed. It is sorted by key, since any other order could tell a story of its own."""

    fresh: View
    dropped: list[str]
    was: View  # what the fresh pieces have replaced

    def __or__(self, other: "Redrawn") -> "Redrawn":
        fresh = dict(sorted((self.fresh | other.fresh).items()))
        return Redrawn(fresh, sorted(self.dropped + other.dropped), self.was | other.was)


class Easel:
    """One move from a state to a later one, and the pieces drawn for it so far."""

    def __init__(self, ruleset: Ruleset[Any], before: State, after: State, *, strict: bool = False) -> None:
        """Unless `strict`, a piece that a ruleset fails to draw is left out, and the GM is told."""
        self.ruleset, self.before, self.after, self._strict = ruleset, before, after, strict
        self.changed: set[Read] = set()
        self.born: list[str] = []
        self.gone: list[str] = []
        self.repainted: dict[Canvas, Redrawn] = {}
        self.evicted: dict[Canvas, dict[str, Drawn]] = {}  # as they were: they depend on the viewer now
        self._drawn: dict[str, list[Drawn]] = {}
        for kind, subject, fact in differences(before, after):
            self.changed.add((kind, subject))
            self.changed.add((kind, EVERY))
            if piece := _PIECE_OF_KIND.get(kind):
                if fact is None:
                    self.gone.append(f"{piece}/{subject}")
                elif subject not in before.get(kind, NO_FACTS):
                    self.born.append(f"{piece}/{subject}")

    def borrow(self, pieces: Mapping[str, Drawn]) -> None:
        for key, drawn in pieces.items():
            self._drawn.setdefault(key, []).append(drawn)

    def repaint(self, public: Canvas) -> Redrawn:
        """Once, for all who share the canvas."""
        stale = public.stale(self.changed).union(self.born)
        redrawn = self.repainted[public] = self.touch_up(public, stale, None)
        return redrawn

    def touch_up(self, canvas: Canvas, stale: set[str], viewer: Viewer | None) -> Redrawn:
        """With no `viewer` the canvas is public, and whatever turns out to depend on one is evicted."""
        redrawn = Redrawn({}, [], {})
        for key in self.gone:
            stale.discard(key)
            if canvas.take(key).piece is not None:
                redrawn.dropped.append(key)
        for key in sorted(stale):
            drawn = self.draw(key, viewer or ONLOOKER)
            if viewer is None and drawn.consulted:
                self.evicted.setdefault(canvas, {})[key] = canvas.take(key)
            elif (old := canvas.swap(key, drawn).piece) != (new := drawn.piece):
                if new is None:
                    redrawn.dropped.append(key)
                    continue
                redrawn.fresh[key] = new
                if old is not None:
                    redrawn.was[key] = old
        redrawn.dropped.sort()
        return redrawn

    def draw(self, key: str, viewer: Viewer) -> Drawn:
        for drawn in self._drawn.get(key, ()):
            for audience, seen in drawn.consulted.items():
                if viewer.sees(audience) != seen:
                    break
            else:
                return drawn
        name, _, subject = key.partition("/")
        sight = Sight(self.ruleset, self.after, viewer)
        try:
            piece = PRESENTERS[name](sight, subject)
        except Exception as error:
            if self._strict:
                raise
            log.exception("%s failed to draw a %s", self.ruleset.id, name)
            piece = Panel(f"The rules failed to draw a {name}", repr(error)) if sight.within(GM) else None
        self._drawn.setdefault(key, []).append(drawn := Drawn(piece, sight.reads, sight.consulted))
        return drawn


class Projection:
    """One viewer's view."""

    def __init__(
        self,
        ruleset: Ruleset[Any],
        state: State,
        viewer: Viewer,
        *,
        kin: Iterable["Projection"] = (),
        strict: bool = False,
    ) -> None:
        """It shares its public canvas with its `kin`, so all must then advance over the same easels."""
        self.viewer, self.state = viewer, state
        easel = Easel(ruleset, {}, state, strict=strict)
        kin = [other for other in kin if other.state is state]
        for other in kin:
            easel.borrow(other._private.pieces)
        single = [name for name in PRESENTERS if name not in ONE_FOR_EACH and name != "menu"]
        keys = [*single, "panel", *(f"menu/{group}" for group in groups_of(ruleset)), *easel.born]
        shared = kin[0]._public.pieces if kin else {}
        drawn = [(key, easel.draw(key, viewer)) for key in keys if key not in shared]
        self._public: Canvas = (
            kin[0]._public if kin else Canvas(each for each in drawn if not each[1].consulted)
        )
        self._private: Canvas = Canvas(each for each in drawn if each[0] not in self._public.pieces)

    @property
    def view(self) -> View:
        pieces = sorted((self._public.pieces | self._private.pieces).items())
        return {key: drawn.piece for key, drawn in pieces if drawn.piece is not None}

    def advance(self, easel: Easel, viewer: Viewer | None = None) -> Redrawn:
        """Moves on to the easel's later state; as another `viewer`, if it has gained or lost a combatant."""
        assert easel.before is self.state
        self.state, private = easel.after, self._private
        if viewer == self.viewer:
            viewer = None
        public = easel.repainted.get(self._public) or easel.repaint(self._public)
        if not (viewer or easel.gone or easel.evicted) and private.readers.keys().isdisjoint(easel.changed):
            return public
        self.viewer = viewer or self.viewer
        stale = set(private.pieces) if viewer else private.stale(easel.changed)
        for key, drawn in easel.evicted.get(self._public, {}).items():
            private.swap(key, drawn)
            stale.add(key)
        return public | easel.touch_up(private, stale, self.viewer)
