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
from affray_server.commands.menu import groups_of
from affray_server.engine.audiences import GM, ONLOOKER, Viewer
from affray_server.engine.facts import NO_FACTS, State, differences
from affray_server.engine.reader import EVERY, Sight
from affray_server.engine.ruleset import Ruleset
from affray_server.views.cache import Read, Rendered, ViewCache
from affray_server.views.presenters import ONE_FOR_EACH, PRESENTERS

log = logging.getLogger(__name__)
_PIECE_OF_KIND = {kind.name: piece for piece, kind in ONE_FOR_EACH.items()}


class ViewDiff(Struct, gc=False):
    """How a view has changed. It is sorted by key, since any other order could tell a story of its own."""

    fresh: View
    dropped: list[str]
    was: View  # what the fresh pieces have replaced

    def __or__(self, other: "ViewDiff") -> "ViewDiff":
        fresh = dict(sorted((self.fresh | other.fresh).items()))
        return ViewDiff(fresh, sorted(self.dropped + other.dropped), self.was | other.was)


class RenderPass:
    """One move from a state to a later one, and the pieces drawn for it so far."""

    def __init__(self, ruleset: Ruleset[Any], before: State, after: State, *, strict: bool = False) -> None:
        """Unless `strict`, a piece that a ruleset fails to draw is left out, and the GM is told."""
        self.ruleset, self.before, self.after, self._strict = ruleset, before, after, strict
        self.changed: set[Read] = set()
        self.born: list[str] = []
        self.gone: list[str] = []
        self.public_diffs: dict[ViewCache, ViewDiff] = {}
        self.evicted: dict[ViewCache, dict[str, Rendered]] = {}  # as they were: they depend on the viewer now
        self._drawn: dict[str, list[Rendered]] = {}
        for kind, subject, fact in differences(before, after):
            self.changed.add((kind, subject))
            self.changed.add((kind, EVERY))
            if piece := _PIECE_OF_KIND.get(kind):
                if fact is None:
                    self.gone.append(f"{piece}/{subject}")
                elif subject not in before.get(kind, NO_FACTS):
                    self.born.append(f"{piece}/{subject}")

    def reuse(self, pieces: Mapping[str, Rendered]) -> None:
        for key, drawn in pieces.items():
            self._drawn.setdefault(key, []).append(drawn)

    def update_public(self, public: ViewCache) -> ViewDiff:
        """Once, for all who share the canvas."""
        stale = public.stale(self.changed).union(self.born)
        diff = self.public_diffs[public] = self.update(public, stale, None)
        return diff

    def update(self, cache: ViewCache, stale: set[str], viewer: Viewer | None) -> ViewDiff:
        """With no `viewer` the canvas is public, and whatever turns out to depend on one is evicted."""
        diff = ViewDiff({}, [], {})
        for key in self.gone:
            stale.discard(key)
            if cache.take(key).piece is not None:
                diff.dropped.append(key)
        for key in sorted(stale):
            drawn = self.draw(key, viewer or ONLOOKER)
            if viewer is None and drawn.consulted:
                self.evicted.setdefault(cache, {})[key] = cache.take(key)
            elif (old := cache.swap(key, drawn).piece) != (new := drawn.piece):
                if new is None:
                    diff.dropped.append(key)
                    continue
                diff.fresh[key] = new
                if old is not None:
                    diff.was[key] = old
        diff.dropped.sort()
        return diff

    def draw(self, key: str, viewer: Viewer) -> Rendered:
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
        self._drawn.setdefault(key, []).append(drawn := Rendered(piece, sight.reads, sight.consulted))
        return drawn


class Projection:
    """One viewer's view."""

    def __init__(
        self,
        ruleset: Ruleset[Any],
        state: State,
        viewer: Viewer,
        *,
        peers: Iterable["Projection"] = (),
        strict: bool = False,
    ) -> None:
        """It shares its public canvas with its `peers`, so all must then advance over the same easels."""
        self.viewer, self.state = viewer, state
        render = RenderPass(ruleset, {}, state, strict=strict)
        peers = [other for other in peers if other.state is state]
        for other in peers:
            render.reuse(other._private.pieces)
        single = [name for name in PRESENTERS if name not in ONE_FOR_EACH and name != "menu"]
        keys = [*single, "panel", *(f"menu/{group}" for group in groups_of(ruleset)), *render.born]
        shared = peers[0]._public.pieces if peers else {}
        drawn = [(key, render.draw(key, viewer)) for key in keys if key not in shared]
        self._public: ViewCache = (
            peers[0]._public if peers else ViewCache(each for each in drawn if not each[1].consulted)
        )
        self._private: ViewCache = ViewCache(each for each in drawn if each[0] not in self._public.pieces)

    @property
    def view(self) -> View:
        pieces = sorted((self._public.pieces | self._private.pieces).items())
        return {key: drawn.piece for key, drawn in pieces if drawn.piece is not None}

    def advance(self, render: RenderPass, viewer: Viewer | None = None) -> ViewDiff:
        """Moves on to the easel's later state; as another `viewer`, if it has gained or lost a combatant."""
        assert render.before is self.state
        self.state, private = render.after, self._private
        if viewer == self.viewer:
            viewer = None
        public = render.public_diffs.get(self._public) or render.update_public(self._public)
        if not (viewer or render.gone or render.evicted) and private.readers.keys().isdisjoint(
            render.changed
        ):
            return public
        self.viewer = viewer or self.viewer
        stale = set(private.pieces) if viewer else private.stale(render.changed)
        for key, drawn in render.evicted.get(self._public, {}).items():
            private.swap(key, drawn)
            stale.add(key)
        return public | render.update(private, stale, self.viewer)
