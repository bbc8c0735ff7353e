"""Outcomes, added up. The order in which they come makes no difference."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from affray_server.offline.forecast.fight import Outcome

Z_95 = 1.959964


class Share(NamedTuple):
    times: int
    of: int

    @property
    def chance(self) -> float:
        return self.times / self.of

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%. Unlike the usual one, it does not take "never yet" for "never"."""
        z2 = Z_95**2
        middle = (self.times + z2 / 2) / (self.of + z2)
        reach = Z_95 * math.sqrt(self.times * (1 - self.chance) + z2 / 4) / (self.of + z2)
        return middle - reach if self.times else 0.0, middle + reach if self.times < self.of else 1.0


class Who(NamedTuple):
    name: str
    side: str
    npc: bool


class Tally:
    def __init__(self, sides: Iterable[str]) -> None:
        self.fights = self.draws = self.unfinished = 0
        self.wins = Counter(dict.fromkeys(sides, 0))
        self.rounds = Counter[int]()  # of the fights that finished
        self.downs = Counter[Who]()
        self.ends: dict[Who, Counter[str]] = {}  # by status

    def add(self, outcome: Outcome) -> None:
        self.fights += 1
        if not outcome.finished:
            self.unfinished += 1
        else:
            self.rounds[outcome.rounds] += 1
            if outcome.winner:
                self.wins[outcome.winner] += 1
            else:
                self.draws += 1
        for fate in outcome.fates:
            who = Who(fate.name, fate.side, fate.npc)
            self.downs[who] += fate.down
            self.ends.setdefault(who, Counter())[fate.status] += 1

    def share(self, times: int) -> Share:
        return Share(times, self.fights)

    def headcount(self, who: Who) -> int:
        return self.ends[who].total() // self.fights

    def risk(self, who: Who) -> float:
        """Of going down. For several of a kind, it is each one's."""
        return self.downs[who] / self.ends[who].total()

    def ways_out(self, who: Who) -> dict[str, float]:
        ends = self.ends[who]
        return {status: ends[status] / ends.total() for status in sorted(ends) if status}

    def lead(self, side: str) -> float:
        """From -1, where the others always win, to 1."""
        return (2 * self.wins[side] - self.wins.total()) / self.fights

    @property
    def mean_rounds(self) -> float:
        return sum(length * times for length, times in self.rounds.items()) / self.rounds.total()
