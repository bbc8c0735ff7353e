"""State: a map of typed facts, each with its audience.

A state is never changed. Applying a change makes a new one that shares all the rest, so keeping an old state
is free, and two states are compared by identity.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from itertools import compress
from operator import is_not
from typing import Any, Generic, NamedTuple, TypeVar

from affray_server.engine.audiences import Audience

T = TypeVar("T")


class Life(Enum):
    FIGHT = "cleared when the next fight starts"
    CAMPAIGN = "kept from fight to fight"
    TABLE = "no part of the game, and never undone"


class Fact(NamedTuple):
    value: Any
    audience: Audience


class Change(NamedTuple):
    kind: str
    subject: str
    fact: Fact | None  # None takes the fact away


State = Mapping[str, Mapping[str, Fact]]  # by kind, then by subject
NO_FACTS: Mapping[str, Fact] = {}
KINDS: dict[str, "Kind[Any]"] = {}


class Kind(Generic[T]):
    """A kind of fact: its stored name, the type of its values, its audience and how long it lives.

    A fact's subject is what it is about, or "" for the table. A fact whose subject is a combatant's id is
    seen only by those who see the combatant, and leaves the table with it. Values must be immutable.
    """

    def __init__(
        self, name: str, shape: type[T], *, audience: Audience | Callable[[str], Audience], life: Life
    ) -> None:
        if name in KINDS:
            raise ValueError(f"There is already a kind of fact named {name}.")
        self.name, self.shape, self.life = name, shape, life
        self._audience = audience
        KINDS[name] = self

    def audience_for(self, subject: str) -> Audience:
        return self._audience if isinstance(self._audience, frozenset) else self._audience(subject)

    def put(self, subject: str, value: T, *, to: Audience | None = None) -> Change:
        return Change(self.name, subject, Fact(value, self.audience_for(subject) if to is None else to))

    def set(self, value: T) -> Change:
        """Puts the one fact of this kind that is about the whole table."""
        return self.put("", value)

    def drop(self, subject: str = "") -> Change:
        return Change(self.name, subject, None)


def apply(state: State, changes: Iterable[Change]) -> State:
    after = dict(state)
    copied: dict[str, dict[str, Fact]] = {}
    for kind, subject, fact in changes:
        facts = copied.get(kind)
        if facts is None:
            facts = after[kind] = copied[kind] = dict(state.get(kind, NO_FACTS))
        if fact is None:
            facts.pop(subject, None)
        else:
            facts[subject] = fact
    for kind, facts in copied.items():
        if not facts:
            del after[kind]
    return after


def differences(before: State, after: State) -> Iterator[Change]:
    """The changes that turn one state into the other."""
    for kind in _not_the_same(before, after):
        old, new = before.get(kind, NO_FACTS), after[kind]
        for subject in _not_the_same(old, new):
            if old.get(subject) != new[subject]:
                yield Change(kind, subject, new[subject])
        if not old.keys() <= new.keys():
            yield from (Change(kind, subject, None) for subject in old if subject not in new)
    if not before.keys() <= after.keys():
        for kind, old in before.items():
            if kind not in after:
                yield from (Change(kind, subject, None) for subject in old)


def _not_the_same(old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[str]:
    """The keys under which `new` holds another object. Few do, so the search is left to C."""
    return compress(new, map(is_not, map(old.get, new), new.values()))


def game_facts(state: State) -> State:
    """The part of a state that undo rewinds."""
    return {kind: facts for kind, facts in state.items() if KINDS[kind].life is not Life.TABLE}
