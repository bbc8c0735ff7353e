"""Views, kept current at the cost of what changed.

A piece is rendered again only if a fact that it read has changed. One that consulted no audience is the same
for everybody, and a table's viewers keep such public pieces in one shared cache. Each viewer has a cache of
its own for the rest, and even those are rendered once for all who are in the same audiences.
"""

import logging
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from affray_protocol.views import Panel, View
from affray_server.commands.menu import groups_of
from affray_server.engine.audiences import GM, ONLOOKER, Viewer
from affray_server.engine.facts import NO_FACTS, State, differences
from affray_server.engine.memo import Computed, Memo, Read, reads_changed
from affray_server.engine.prompts import PROMPT
from affray_server.engine.reader import Sight
from affray_server.engine.ruleset import Ruleset
from affray_server.views.presenters import ONE_FOR_EACH, PRESENTERS

log = logging.getLogger(__name__)
_PIECE_OF_KIND = {kind.name: piece for piece, kind in ONE_FOR_EACH.items()}
_NOTHING = Computed(None, set(), {}, {})


class ViewDiff(Struct, gc=False):
    """How a view has changed. It is sorted by key, since any other order could tell a story of its own."""

    fresh: View
    dropped: list[str]
    was: View  # what the fresh pieces have replaced

    def __or__(self, other: "ViewDiff") -> "ViewDiff":
        fresh = dict(sorted((self.fresh | other.fresh).items()))
        return ViewDiff(fresh, sorted(self.dropped + other.dropped), self.was | other.was)


class ViewCache(dict[str, Computed]):
    """Rendered pieces by key. The value of one that is not shown is None."""

    __slots__ = ()

    def stale(self, changed: set[Read]) -> list[str]:
        return [key for key, rendered in self.items() if not rendered.reads.isdisjoint(changed)]


class RenderPass:
    """One move from a state to a later one, and what has been rendered for it so far."""

    def __init__(self, ruleset: Ruleset[Any], before: State, after: State, *, strict: bool = False) -> None:
        """Unless `strict`, a piece that a ruleset fails to render is left out, and the GM is told."""
        self.ruleset, self.before, self.after, self._strict = ruleset, before, after, strict
        changes = list(differences(before, after))
        self.changed = reads_changed(before, changes)
        self.memo = Memo()
        self.added: list[str] = []
        self.removed: list[str] = []
        self._public_updates: dict[int, tuple[ViewDiff, ViewCache]] = {}  # by the id of a shared cache
        for kind, subject, fact in changes:
            if piece := _PIECE_OF_KIND.get(kind):
                if fact is None:
                    self.removed.append(f"{piece}/{subject}")
                elif subject not in before.get(kind, NO_FACTS):
                    self.added.append(f"{piece}/{subject}")

    def update_public(self, public: ViewCache) -> tuple[ViewDiff, ViewCache]:
        """Once, for all who share it. Also returns the pieces that have turned private, as they were."""
        if id(public) not in self._public_updates:
            evicted = ViewCache()
            diff = self.update(public, public.stale(self.changed) + self.added, ONLOOKER, evicted)
            self._public_updates[id(public)] = diff, evicted
        return self._public_updates[id(public)]

    def update(
        self, cache: ViewCache, stale: list[str], viewer: Viewer, evicted: ViewCache | None = None
    ) -> ViewDiff:
        """Given `evicted`, it moves there each piece that turns out to depend on the viewer."""
        diff = ViewDiff({}, [], {})
        for key in self.removed:
            if cache.pop(key, _NOTHING).value is not None:
                diff.dropped.append(key)
        for key in sorted(stale):
            if key in self.removed:
                continue
            old = cache.get(key, _NOTHING)
            new = cache[key] = self.render(key, viewer, old)
            if evicted is not None and new.consulted:
                evicted[key] = old
                del cache[key]
            elif old.value != new.value:
                if new.value is None:
                    diff.dropped.append(key)
                    continue
                diff.fresh[key] = new.value
                if old.value is not None:
                    diff.was[key] = old.value
        diff.dropped.sort()
        return diff

    def render(self, key: str, viewer: Viewer, old: Computed = _NOTHING) -> Computed:
        if rendered := self.memo.find(key, viewer):
            return rendered
        self.memo.add_parts(old, self.changed)
        name, _, subject = key.partition("/")
        sight = Sight(self.ruleset, self.after, viewer, self.memo)
        try:
            piece = PRESENTERS[name](sight, subject)
        except Exception as error:
            if self._strict:
                raise
            log.exception("%s failed to draw a %s", self.ruleset.id, name)
            piece = Panel(f"The rules failed to draw a {name}", repr(error)) if sight.within(GM) else None
        self.memo.add(key, rendered := sight.computed(piece))
        return rendered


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
        """It shares its public pieces with its `peers`, so all must then advance by the same passes."""
        self.viewer, self.state = viewer, state
        render = RenderPass(ruleset, {}, state, strict=strict)
        peers = [other for other in peers if other.state is state]
        for other in peers:
            for key, rendered in other._private.items():
                render.memo.add(key, rendered)
        single = [name for name in PRESENTERS if name not in ONE_FOR_EACH and name != "menu"]
        keys = [*single, "panel", *(f"menu/{group}" for group in groups_of(ruleset)), *render.added]
        shared = peers[0]._public if peers else ViewCache()
        pieces = [(key, render.render(key, viewer)) for key in keys if key not in shared]
        if not peers:
            shared.update(each for each in pieces if not each[1].consulted)
        self._public: ViewCache = shared
        self._private: ViewCache = ViewCache(each for each in pieces if each[0] not in shared)

    @property
    def view(self) -> View:
        pieces = sorted((self._public | self._private).items())
        return {key: rendered.value for key, rendered in pieces if rendered.value is not None}

    def offers(self) -> Memo:
        """What went into its prompts, so that an answer is checked without building the offer again."""
        memo = Memo()
        for id in self.state.get(PROMPT.name, NO_FACTS):
            memo.add_parts(self._private.get(f"prompt/{id}", _NOTHING), set())
        return memo

    def advance(self, render: RenderPass, viewer: Viewer | None = None) -> ViewDiff:
        """Moves on to the pass's later state; as another `viewer`, if it has gained or lost a combatant."""
        assert render.before is self.state
        self.state, private = render.after, self._private
        public, evicted = render.update_public(self._public)
        stale = private.stale(render.changed) if viewer in (None, self.viewer) else list(private)
        self.viewer = viewer or self.viewer
        private |= evicted
        if not (stale or evicted or render.removed):
            return public
        return public | render.update(private, [*stale, *evicted], self.viewer)
