"""Takes out of a log what is sealed from the GM who exports it, leaving no gap where it was.

Gone are unpublished seeds, declarations that were never revealed, and talk that this GM did not hear. A
declaration that was revealed stands from the moment that its player first locked one, commitment and all, so
a change of mind does not show either.
"""

from collections import defaultdict, deque
from collections.abc import Iterator

from msgspec.structs import replace

from affray_protocol.text import listed
from affray_server.commands.talk import TALK
from affray_server.engine.audiences import Viewer
from affray_server.engine.declarations import LOCKED, REVEALED, SEAL, STANCE, seal_of
from affray_server.engine.events import Entry, Event
from affray_server.engine.facts import Change, Fact
from affray_server.engine.reader import Sight
from affray_server.engine.seeds import SEED
from affray_server.engine.undo import REDO, RETRACTED, REWOUND, UNDO_POINT

# Which of a fighter's locks, from its first to the reveal, were revealed. They all share the one list.
# It may hold several, since undo can lead back among them, and on to another reveal.
Revealed = list[Fact]
_DECLARING = LOCKED.name, STANCE.name, SEAL.name


def left_out(sight: Sight) -> tuple[str, ...]:
    """What an export says of itself. It says the same whether or not there was anything private."""
    always = (
        "Left out: links, the seeds of fights that you have not opened, "
        "declarations that were never revealed to you, "
        "and whispers, side chat and secret rolls that were not for you."
    )
    locked = (who for who, stance in sight.all(STANCE).items() if stance.state == "locked")
    names = listed(sorted(sight.name(who) for who in locked if sight.get(LOCKED, who) is None))
    sealed = f"Still sealed, and so left out: the declaration of {names}. An import asks for it again."
    return (always, sealed) if names else (always,)


class Redactor:
    """Give it every commit to `study`, and then every commit again to `redact`."""

    def __init__(self, gm: Viewer) -> None:
        self._gm = gm
        self._history: dict[str, list[tuple[int, Fact | None, Revealed]]] = defaultdict(list)  # by fighter
        self._outcomes: deque[Revealed] = deque()  # of each lock, in the log's order
        self._stances: dict[str, Fact | None] = {}  # as they truly are
        self._written: dict[tuple[str, str], Fact | None] = {}  # the state, as the export has it
        self._numbers = [0]  # for each commit, the export's latest by then

    def study(self, n: int, entry: Entry) -> None:
        for event in entry.events:
            for kind, who, fact in event.changes:
                if kind == LOCKED.name:
                    then = event.figures["commit"] if event.name == REWOUND else n
                    held, revealed = self._lock_at(who, then)
                    if fact:
                        self._outcomes.append(revealed)
                    elif held and event.name == REVEALED:
                        revealed.append(held)
                    self._history[who].append((n, fact, revealed))

    def redact(self, entry: Entry) -> Entry | None:
        """The entry as it is exported; or None, if nothing is left of it."""
        entry = self._as_heard(entry)
        events = tuple(
            each for each in map(self._event, entry.events) if each.changes or each.figures or each.log_line
        )
        self._numbers.append(self._numbers[-1] + bool(events))
        return entry._replace(events=events) if events else None

    def _as_heard(self, entry: Entry) -> Entry:
        for place, event in enumerate(entry.events):
            if event.name.startswith(TALK) and event.log_line and not event.log_line.reaches(self._gm):
                rolls = tuple(roll for roll in entry.rolls if roll.stream != event.figures.get("stream"))
                return Entry(entry.by, entry.events[place + 1 :], rolls)  # before it are only its dice
        return entry

    def _lock_at(self, who: str, n: int) -> tuple[Fact | None, Revealed]:
        _, fact, revealed = next(
            (each for each in reversed(self._history[who]) if each[0] <= n), (0, None, [])
        )
        return fact, revealed if fact else []

    def _event(self, event: Event) -> Event:
        figures = event.figures
        if event.name == REWOUND:
            figures = figures | {"commit": self._numbers[figures["commit"]]}
        others = (each for each in event.changes if each.kind not in _DECLARING and not self._is_secret(each))
        changes = (*map(self._renumbered, others), *self._declarations(event))
        return event._replace(changes=tuple(filter(self._is_news, changes)), figures=figures)

    def _is_secret(self, change: Change) -> bool:
        return (
            change.kind == SEED.name and change.fact is not None and not self._gm.sees(change.fact.audience)
        )

    def _is_news(self, change: Change) -> bool:
        """A change that changes nothing would show where something was taken out."""
        before, self._written[change[:2]] = self._written.get(change[:2]), change.fact
        return before != change.fact

    def _renumbered(self, change: Change) -> Change:
        if change.fact and change.kind == UNDO_POINT.name:
            return UNDO_POINT.set(replace(change.fact.value, before=self._numbers[change.fact.value.before]))
        if change.fact and change.kind == REDO.name:
            return REDO.set(tuple(self._numbers[n] for n in change.fact.value))
        if change.fact and change.kind == RETRACTED.name:
            return RETRACTED.set(tuple((self._numbers[a], self._numbers[b]) for a, b in change.fact.value))
        return change

    def _declarations(self, event: Event) -> Iterator[Change]:
        locks: dict[str, Fact | None] = {}
        for kind, who, fact in event.changes:
            if kind == LOCKED.name:
                locks[who] = fact and self._stand_in(fact, self._outcomes.popleft())
            elif kind == STANCE.name:
                self._stances[who] = fact
                locks.setdefault(who, self._written.get((LOCKED.name, who)))
        for who, lock in sorted(locks.items()):
            stance = self._stances.get(who)
            if stance and stance.value.state == "locked" and lock is None:
                stance = stance._replace(value=replace(stance.value, state="open"))
            yield Change(LOCKED.name, who, lock)
            yield Change(STANCE.name, who, stance)
            yield seal_of(who, lock and lock.value)

    def _stand_in(self, lock: Fact, revealed: Revealed) -> Fact | None:
        return lock if self._gm.sees(lock.audience) or lock in revealed else next(iter(revealed), None)
