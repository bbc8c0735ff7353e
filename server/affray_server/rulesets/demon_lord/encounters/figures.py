"""The three figures that a table is made from, and which of them can make one."""

import math
from dataclasses import dataclass
from fractions import Fraction

from affray_protocol.errors import Refused
from affray_protocol.text import fold, hint

MOST_DIFFICULTY = 1_000_000
# Of the 36 throws, 15 fall on each side of 7, and only one of those must be at the extreme.
THROWS_A_SIDE = 15


@dataclass(frozen=True, slots=True)
class Figures:
    """The Difficulties on 2, 7 and 12. Refuses those that no table fits."""

    minimum: float
    average: float
    maximum: float

    def __post_init__(self) -> None:
        for name in ("minimum", "average", "maximum"):
            if not 0 <= (figure := getattr(self, name)) <= MOST_DIFFICULTY:
                raise Refused(f"The {name} is {figure}: give a Difficulty from 0 to {MOST_DIFFICULTY:,}.")
        if self.minimum > self.maximum:
            raise Refused(f"The minimum, {self.minimum:.15g}, is above the maximum: swap them.")
        least, most = self.workable_averages()
        if not least <= self.exactly()[1] <= most:
            raise Refused(
                f"No 2d6 table from {self.minimum:.15g} to {self.maximum:.15g} averages {self.average:.15g}. "
                f"Choose an average {_range(least, most)}."
            )

    def exactly(self) -> tuple[Fraction, Fraction, Fraction]:
        """The figures as they were typed: 0.1 is a tenth, and not the float nearest to it."""
        return Fraction(str(self.minimum)), Fraction(str(self.average)), Fraction(str(self.maximum))

    def workable_averages(self) -> tuple[Fraction, Fraction]:
        minimum, _, maximum = self.exactly()
        margin = (maximum - minimum) / (THROWS_A_SIDE + 1)
        return minimum + margin, maximum - margin


def _range(least: Fraction, most: Fraction) -> str:
    exact = f"from {float(least):.15g} to {float(most):.15g}"
    low, high = math.ceil(least), math.floor(most)
    return f"{exact} (in whole numbers, {low} to {high})" if least < low < high else exact


# For four characters: one less than where average, challenging and hard encounters begin.
TIERS = {
    "starting": Figures(3, 15, 30),
    "novice": Figures(10, 30, 50),
    "expert": Figures(30, 50, 125),
    "master": Figures(50, 125, 200),
}


def tier(name: str) -> Figures:
    if fold(name) not in TIERS:
        raise Refused(f'There is no tier "{name}". {hint(name, TIERS)}')
    return TIERS[fold(name)]
