"""Fills in a 2d6 table so that its weighted mean is exactly the average.

The table is a seesaw on 7. Each row pulls by its distance from the average times its ways of being thrown,
and the mean is the average just when both sides pull alike. A side whose end is `gap` away pulls from
`gap` (its other rows at the average) to 15 × `gap` (all at the end), and 7 × `gap` on a straight line.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from affray_protocol.errors import Refused
from affray_server.rulesets.demon_lord.encounters.figures import THROWS_A_SIDE, Figures

MONSTERS = Fraction(7, 2)  # 1d6 of them, on average

# A side runs outwards from 7: the rolls 6 to 2, or 8 to 12.
_WAYS = (5, 4, 3, 2, 1)
_FLAT = (0, 0, 0, 0, 1)
_STRAIGHT = tuple(Fraction(step, 5) for step in range(1, 6))
_STEEP = (1, 1, 1, 1, 1)
_NUDGES = range(-3, 5)  # how far from its exact value, rounded down, a whole row is sought


@dataclass(frozen=True, slots=True)
class Row:
    roll: int
    difficulty: Fraction

    @property
    def chance(self) -> Fraction:
        return Fraction(6 - abs(self.roll - 7), 36)

    @property
    def per_monster(self) -> Fraction:
        return self.difficulty / MONSTERS


def weighted_mean(table: Iterable[Row]) -> Fraction:
    return sum((row.chance * row.difficulty for row in table), Fraction())


def exact_table(figures: Figures) -> list[Row]:
    """The eleven rows, never falling; a straight line when the average is midway."""
    return _rows(figures, *_sides(figures))


def whole_table(figures: Figures) -> list[Row]:
    """The table in whole numbers, near the exact one and with the same mean. Refuses if there is none."""
    if any(figure.denominator != 1 for figure in figures.exactly()):
        raise Refused("A table in whole numbers needs a whole minimum, average and maximum: round them.")
    below, above = map(_whole_sides, _sides(figures))
    balanced = sorted(below.keys() & above.keys())
    if not balanced:
        minimum, average, maximum = figures.exactly()
        inwards = average + 1 if 2 * average < minimum + maximum else average - 1
        raise Refused(
            f"No table in whole numbers from {minimum} to {maximum} averages exactly {average}. "
            f"Allow fractions, or choose an average of {inwards}."
        )
    pull = min(balanced, key=lambda pull: below[pull][0] + above[pull][0])
    return _rows(figures, below[pull][1], above[pull][1])


def _rows(figures: Figures, below: Sequence[Fraction | int], above: Sequence[Fraction | int]) -> list[Row]:
    average = figures.exactly()[1]
    offsets = [*(-distance for distance in reversed(below)), 0, *above]
    return [Row(roll, average + offset) for roll, offset in enumerate(offsets, start=2)]


def _pull(side: Sequence[Fraction | int]) -> Fraction | int:
    return sum(ways * distance for ways, distance in zip(_WAYS, side, strict=True))


def _sides(figures: Figures) -> tuple[list[Fraction], list[Fraction]]:
    """Each row's distance from the average, below it and above it."""
    minimum, average, maximum = figures.exactly()
    below, above = average - minimum, maximum - average
    least, most = max(below, above), THROWS_A_SIDE * min(below, above)
    # Any pull that both sides can reach would do. This one is as far along as a straight line is.
    pull = least + (most - least) * _share(_FLAT, _STEEP, _pull(_STRAIGHT))
    return _side(below, pull), _side(above, pull)


def _share(start: Sequence[Fraction | int], end: Sequence[Fraction | int], pull: Fraction | int) -> Fraction:
    """How far from the shape `start` towards `end` a side must be to have this pull."""
    return Fraction(pull - _pull(start), _pull(end) - _pull(start))


def _side(gap: Fraction, pull: Fraction) -> list[Fraction]:
    """A straight line to `gap`, bent just enough to have this pull."""
    if not gap:
        return [gap] * len(_WAYS)
    bent = _STEEP if pull / gap > _pull(_STRAIGHT) else _FLAT
    share = _share(_STRAIGHT, bent, pull / gap)
    return [gap * (line + (bend - line) * share) for line, bend in zip(_STRAIGHT, bent, strict=True)]


def _whole_sides(exact: Sequence[Fraction]) -> dict[Fraction | int, tuple[float, list[int]]]:
    """For each pull that whole rows near `exact` can have: the least that they stray, and those rows."""
    *inner, gap = exact
    aims = [float(distance) for distance in exact]
    choices = [[near for nudge in _NUDGES if 0 <= (near := math.floor(aim) + nudge) <= gap] for aim in inner]
    nearest: dict[Fraction | int, tuple[float, list[int]]] = {}
    for side in map(list, product(*choices, [int(gap)])):
        if side == sorted(side):
            found = (math.dist(side, aims) ** 2, side)
            nearest[_pull(side)] = min(found, nearest.get(_pull(side), found))
    return nearest
