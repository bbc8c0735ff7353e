"""Views, kept current at the cost of what changed.

A piece is drawn again only if a fact that it read has changed. It is drawn once for all the viewers who stand
alike towards the audiences that it consulted, so the public part of a table is built a single time.
"""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from affray_protocol.views import Panel, Piece, View
from affray_server.engine.audiences import GM, Audience, Viewer
from affray_server.engine.facts import NO_FACTS, State, differences
from affray_server.engine.menu import groups_of
from affray_server.engine.presenters import ONE_FOR_EACH, PRESENTERS
from affray_server.engine.reader import EVERY, Sight
from affray_server.engine.ruleset import Ruleset

log = logging.getLogger(__name__)
_PIECE_OF_KIND = {kind.name: piece for piece, kind in ONE_FOR_EACH.items()}


class Drawn(Struct, gc=False):
    piece: Piece | None
    reads: set[tuple[str, str]]
    consulted: dict[Audience, bool]


_NOTHING = Drawn(None, set(), {})


class Easel:
    """One move from a state to a later one, and the pieces drawn for it so far."""

    def __init__(self, ruleset: Ruleset[Any], before: State, after: State, *, strict: bool = False) -> None:
        """Unless `strict`, a piece that a ruleset fails to draw is left out, and the GM is told."""
        self.ruleset, self.before, self.after, self._strict = ruleset, before, after, strict
        self.changed: set[tuple[str, str]] = set()
        self.born: list[str] = []
        self.gone: list[str] = []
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
        """`kin` are other viewers' projections, whose pieces it shares where they would be the same."""
        self.viewer, self.state = viewer, state
        easel = Easel(ruleset, {}, state, strict=strict)
        for other in kin:
            if other.state is state:
                easel.borrow(other._drawn)
        single = [name for name in PRESENTERS if name not in ONE_FOR_EACH and name != "menu"]
        keys = [*single, "panel", *(f"menu/{group}" for group in groups_of(ruleset)), *easel.born]
        self._drawn = {key: easel.draw(key, viewer) for key in keys}

    @property
    def view(self) -> View:
        # Sorted, since the order in which facts were first put could tell a story of its own.
        return {key: drawn.piece for key, drawn in sorted(self._drawn.items()) if drawn.piece is not None}

    def advance(self, easel: Easel) -> tuple[View, list[str]]:
        """Moves on to the easel's later state, and returns the pieces to set and the keys to drop."""
        assert easel.before is self.state
        self.state, drawn, unchanged = easel.after, self._drawn, easel.changed.isdisjoint
        dropped = [key for key in easel.gone if drawn.pop(key).piece is not None] if easel.gone else []
        stale = [key for key, old in drawn.items() if not unchanged(old.reads)]
        if easel.born:
            drawn.update(dict.fromkeys(easel.born, _NOTHING))
            stale += easel.born
        fresh: View = {}
        stale.sort()
        for key in stale:
            old = drawn[key].piece
            drawn[key] = redrawn = easel.draw(key, self.viewer)
            if redrawn.piece != old:
                if redrawn.piece is None:
                    dropped.append(key)
                else:
                    fresh[key] = redrawn.piece
        dropped.sort()
        return fresh, dropped
