"""Where in a log the fights are, and which of its commits were undone."""

from collections.abc import Iterator
from typing import NamedTuple

from affray_server.engine.events import Entry
from affray_server.engine.facts import KINDS, Life
from affray_server.engine.kinds import FIGHT, Fight
from affray_server.engine.undo import REWOUND


def touches_game(entry: Entry) -> bool:
    """Else it is chat or the like, which no undo takes back."""
    return any(KINDS[each.kind].life is not Life.TABLE for event in entry.events for each in event.changes)


class FightChange(NamedTuple):
    """A commit at which a fight began or ended, by an undo too."""

    n: int
    at: int
    fight: Fight


class FightIndex:
    """Each query takes `until`, the last commit that the asker may know of."""

    def __init__(self) -> None:
        self._changes: list[FightChange] = []
        self._rewinds: dict[int, int] = {}  # from a commit to the one that it went back to

    def note(self, n: int, at: int, entry: Entry) -> None:
        for event in entry.events:
            if event.name == REWOUND:
                self._rewinds[n] = event.figures["commit"]
            fights = (
                change.fact.value for change in event.changes if change.kind == FIGHT.name and change.fact
            )
            self._changes += (FightChange(n, at, fight) for fight in fights)

    def fights(self, until: int) -> list[FightChange]:
        """Each fight's first commit, with how the fight stands now. One whose start was undone is no more."""
        known = self._known(until)
        firsts = {each.fight.number: each for each in reversed(known)}
        latest = {each.fight.number: each.fight for each in known}
        numbers = sorted(number for number in firsts if 0 < number <= known[-1].fight.number)
        return [firsts[number]._replace(fight=latest[number]) for number in numbers]

    def spans(self, number: int, until: int) -> Iterator[tuple[int, int]]:
        """The first and last commit of each stretch of a fight. Undoing its end makes one more."""
        known = self._known(until)
        for change, last in zip(known, [*(each.n for each in known[1:]), until], strict=True):
            if change.fight.number == number and change.fight.status == "fighting":
                yield change.n, last

    def standing(self, until: int) -> set[int]:
        """The commits that lead to the game as it is: not the undone, nor the undoing."""
        found, n = set(), until
        while n > 0:
            if n not in self._rewinds:
                found.add(n)
            n = self._rewinds.get(n, n - 1)
        return found

    def _known(self, until: int) -> list[FightChange]:
        return [each for each in self._changes if each.n <= until]
