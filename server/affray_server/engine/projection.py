"""Views, kept current at the cost of what changed.

A piece is drawn again only if a fact that it read has changed. One that consulted no audience is the same for
everybody: these make the public part, which a table's viewers share. Each one's private pieces are laid over
it, and even those are drawn once for all who stand alike towards the audiences that they consulted.
"""

import logging
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from affray_protocol.views import Panel, Piece, View
from affray_server.engine.audiences import GM, ONLOOKER, Audience, Viewer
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


Canvas = dict[str, Drawn]  # by key
_NOTHING = Drawn(None, set(), {})


class Repainted(Struct, gc=False):
    """The public part after a move."""

    canvas: Canvas
    fresh: View
    dropped: list[str]
    private: Canvas  # as they were: pieces that have turned out to depend on the viewer


class Easel:
    """One move from a state to a later one, and the pieces drawn for it so far."""

    def __init__(self, ruleset: Ruleset[Any], before: State, after: State, *, strict: bool = False) -> None:
        """Unless `strict`, a piece that a ruleset fails to draw is left out, and the GM is told."""
        self.ruleset, self.before, self.after, self._strict = ruleset, before, after, strict
        self.changed: set[tuple[str, str]] = set()
        self.born: list[str] = []
        self.gone: list[str] = []
        self._drawn: dict[str, list[Drawn]] = {}
        self._repainted: list[tuple[Canvas, Repainted]] = []
        for kind, subject, fact in differences(before, after):
            self.changed.add((kind, subject))
            self.changed.add((kind, EVERY))
            if piece := _PIECE_OF_KIND.get(kind):
                if fact is None:
                    self.gone.append(f"{piece}/{subject}")
                elif subject not in before.get(kind, NO_FACTS):
                    self.born.append(f"{piece}/{subject}")

    def borrow(self, pieces: Canvas) -> None:
        for key, drawn in pieces.items():
            self._drawn.setdefault(key, []).append(drawn)

    def repaint(self, public: Canvas) -> Repainted:
        for old, known in self._repainted:
            if old is public:
                return known
        canvas, private = dict(public), Canvas()
        fresh, dropped = self.touch_up(canvas, dict.fromkeys(self.born, _NOTHING), ONLOOKER, private)
        self._repainted.append((public, repainted := Repainted(canvas, fresh, dropped, private)))
        return repainted

    def touch_up(
        self, canvas: Canvas, added: Canvas, viewer: Viewer, private: Canvas | None = None
    ) -> tuple[View, list[str]]:
        """Draws what is stale or added. Given `private`, it moves there whatever depends on the viewer."""
        dropped = [key for key in self.gone if canvas.pop(key, _NOTHING).piece is not None]
        unchanged = self.changed.isdisjoint
        stale = [key for key, old in canvas.items() if not unchanged(old.reads)]
        canvas.update(added)
        fresh: View = {}
        for key in sorted([*stale, *added]):
            old, new = canvas[key], self.draw(key, viewer)
            if private is not None and new.consulted:
                private[key] = canvas.pop(key)
                continue
            canvas[key] = new
            if new.piece is None and old.piece is not None:
                dropped.append(key)
            elif new.piece is not None and new.piece != old.piece:
                fresh[key] = new.piece
        return fresh, sorted(dropped)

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
        kin = [other for other in kin if other.state is state]
        for other in kin:
            easel.borrow(other._private)
        single = [name for name in PRESENTERS if name not in ONE_FOR_EACH and name != "menu"]
        keys = [*single, "panel", *(f"menu/{group}" for group in groups_of(ruleset)), *easel.born]
        public = kin[0]._public if kin else {}
        drawn = {key: easel.draw(key, viewer) for key in keys if key not in public}
        self._public: Canvas = public or {key: each for key, each in drawn.items() if not each.consulted}
        self._private: Canvas = {key: each for key, each in drawn.items() if key not in self._public}
        self._note_private_reads()

    @property
    def view(self) -> View:
        # Sorted, here and in patches: the order of the keys could tell a story of its own.
        pieces = sorted((self._public | self._private).items())
        return {key: drawn.piece for key, drawn in pieces if drawn.piece is not None}

    def advance(self, easel: Easel) -> tuple[View, list[str]]:
        """Moves on to the easel's later state, and returns the pieces to set and the keys to drop."""
        assert easel.before is self.state
        public = easel.repaint(self._public)
        self.state, self._public = easel.after, public.canvas
        if not (public.private or easel.gone) and easel.changed.isdisjoint(self._private_reads):
            return public.fresh, public.dropped
        fresh, dropped = easel.touch_up(self._private, public.private, self.viewer)
        self._note_private_reads()
        return dict(sorted((public.fresh | fresh).items())), sorted(public.dropped + dropped)

    def _note_private_reads(self) -> None:
        self._private_reads = _NOTHING.reads.union(*[drawn.reads for drawn in self._private.values()])
