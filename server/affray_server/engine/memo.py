"""Values that were computed from one viewer's facts, kept with what they read so that they can be reused.

A value still holds in a later state if none of its reads has changed, and for another viewer who is in the
same ones of the audiences that it consulted.
"""

from collections.abc import Hashable, Iterable
from typing import Any

from msgspec import Struct

from affray_server.engine.audiences import Audience, Viewer
from affray_server.engine.facts import NO_FACTS, Change, State
from affray_server.engine.kinds import COMBATANT

Read = tuple[str, str]  # a kind of fact, and a subject
EVERY = "*"  # stands for all the subjects of a kind


class Computed(Struct, gc=False):
    value: Any
    reads: set[Read]
    consulted: dict[Audience, bool]  # whether the viewer was in each
    parts: dict[Hashable, "Computed"]  # the cached values that went into it


class Memo:
    """Values that hold in one state."""

    __slots__ = ("_entries",)

    def __init__(self) -> None:
        self._entries: dict[Hashable, list[Computed]] = {}

    def find(self, key: Hashable, viewer: Viewer) -> Computed | None:
        for computed in self._entries.get(key, ()):
            for audience, seen in computed.consulted.items():
                if viewer.sees(audience) != seen:
                    break
            else:
                return computed
        return None

    def add(self, key: Hashable, computed: Computed) -> None:
        self._entries.setdefault(key, []).append(computed)

    def add_parts(self, computed: Computed, changed: set[Read]) -> None:
        """Takes those parts of an earlier value that the changes have left as they were."""
        for key, part in computed.parts.items():
            if part.reads.isdisjoint(changed):
                self.add(key, part)
            else:
                self.add_parts(part, changed)


def reads_changed(before: State, changes: Iterable[Change]) -> set[Read]:
    """The reads that may come out differently after these changes."""
    changed: set[Read] = set()
    for kind, subject, fact in changes:
        changed.add((kind, subject))
        if kind == COMBATANT.name:
            old = before.get(kind, NO_FACTS).get(subject)
            if (old and old.audience) != (fact and fact.audience):  # which also guards every fact about it
                changed.update((other, subject) for other, facts in before.items() if subject in facts)
    changed.update([(kind, EVERY) for kind, _ in changed])
    return changed
