"""The tree that typed dice become. Each part knows how it is written, and its least and greatest totals."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from affray_protocol.text import counted

ECHO_LADDER = (20, 12, 10, 8, 6, 4)
MOST_EXPLOSIONS = 20  # for each die, so that a roller that always gives the top face still stops
D66 = 66
_D66_FACES = tuple(10 * tens + units for tens in range(1, 7) for units in range(1, 7))

# These serve whole numbers and distributions alike. Division rounds down.
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
}
_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


def faces_of(sides: int) -> Sequence[int]:
    """What a die can show, lowest first. The last is always `sides`."""
    return _D66_FACES if sides == D66 else range(1, sides + 1)


@dataclass(frozen=True, slots=True)
class Condition:
    """The `<3` of `4d6ro<3`."""

    relation: str
    number: int

    def holds(self, face: int) -> bool:
        return _RELATIONS[self.relation](face, self.number)

    def __str__(self) -> str:
        return f"{self.relation}{self.number}"


@dataclass(frozen=True, slots=True)
class Keep:
    """Which dice count. Dropping is kept as this too: `4d6dl1` is `4d6kh3`."""

    count: int
    highest: bool

    def __str__(self) -> str:
        return f"k{'h' if self.highest else 'l'}{self.count}"


@dataclass(frozen=True, slots=True)
class Dice:
    """Like dice. Each is re-rolled, then goes on from its top face; then some are kept, and added up."""

    count: int
    sides: int
    reroll: Condition | None = None
    goes_on: Literal["", "explode", "echo"] = ""
    keep: Keep | None = None
    success: Condition | None = None

    @property
    def kept(self) -> int:
        return self.keep.count if self.keep else self.count

    def chain(self, explosions: int = MOST_EXPLOSIONS) -> tuple[int, ...]:
        """The sides of each die that one of these may lead to, top face after top face, itself first."""
        if self.goes_on == "echo":
            return ECHO_LADDER[ECHO_LADDER.index(self.sides) :]
        return (self.sides,) * (1 + explosions if self.goes_on else 1)

    def score(self, face: int) -> int:
        return int(self.success.holds(face)) if self.success else face

    def reach(self, chain: Sequence[int]) -> tuple[int, int]:
        """The least and most that one die scores along `chain`."""
        stops = {sides: self._stopping_scores(sides) for sides in set(chain)}
        low = high = 0
        for sides in reversed(chain):
            scores = [self.score(sides) + low, self.score(sides) + high, *stops[sides]]
            low, high = min(scores), max(scores)
        return low, high

    def _stopping_scores(self, sides: int) -> set[int]:
        """The extreme scores of the faces under the top one."""
        faces = faces_of(sides)[:-1]
        return set(map(self.score, faces)) if self.success else {*faces[:1], *faces[-1:]}

    def __str__(self) -> str:
        parts = [
            f"{self.count}d{self.sides}",
            f"ro{self.reroll}" if self.reroll else "",
            "!" if self.goes_on == "explode" else "",
            str(self.keep or ""),
            f"cs{self.success}" if self.success else "",
            " echo" if self.goes_on == "echo" else "",
        ]
        return "".join(parts)


@dataclass(frozen=True, slots=True)
class Operation:
    left: "Term"
    symbol: str
    right: "Term"


@dataclass(frozen=True, slots=True)
class Wrapped:
    """A term with a sign, brackets or a label around it. Only a minus sign changes its value."""

    before: str
    inner: "Term"
    after: str = ""

    @property
    def sign(self) -> int:
        return -1 if self.before == "-" else 1


Term: TypeAlias = int | Dice | Operation | Wrapped


def bounds(term: Term, *, going_on: bool = True) -> tuple[int, int]:
    """The least and greatest totals; without `going_on`, as if no die exploded or echoed."""
    match term:
        case int():
            return term, term
        case Dice():
            low, high = term.reach(term.chain() if going_on else [term.sides])
            return term.kept * low, term.kept * high
        case Wrapped():
            ends = [term.sign * end for end in bounds(term.inner, going_on=going_on)]
            return min(ends), max(ends)
        case Operation():
            left, right = (bounds(side, going_on=going_on) for side in (term.left, term.right))
            return combined_bounds(left, term.symbol, right)


def combined_bounds(left: tuple[int, int], symbol: str, right: tuple[int, int]) -> tuple[int, int]:
    corners = [ARITHMETIC[symbol](a, b) for a in left for b in right]
    return min(corners), max(corners)


def written(term: Term) -> str:
    match term:
        case Wrapped():
            return f"{term.before}{written(term.inner)}{term.after}"
        case Operation():
            return f"{written(term.left)} {term.symbol} {written(term.right)}"
        case _:
            return str(term)


def with_boons(net: int) -> str:
    return f" with {counted(abs(net), 'boon' if net > 0 else 'bane')}" if net else ""


@dataclass(frozen=True, slots=True)
class Expression:
    """Dice that are known to be rollable. `str()` gives them as they were read, without the comment."""

    term: Term
    boons: int = 0  # after cancelling; negative for banes
    comment: str = ""

    @property
    def minimum(self) -> int:
        return self.bounds()[0]

    @property
    def maximum(self) -> int:
        """The most that can be rolled, with every explosion and echo."""
        return self.bounds()[1]

    def bounds(self, *, going_on: bool = True) -> tuple[int, int]:
        return bounds(self.whole, going_on=going_on)

    @property
    def whole(self) -> Term:
        """The term, with its boons or banes as the dice that they are."""
        if not self.boons:
            return self.term
        highest = Dice(abs(self.boons), 6, keep=Keep(1, highest=True))
        return Operation(self.term, "+" if self.boons > 0 else "-", highest)

    def __str__(self) -> str:
        return written(self.term) + with_boons(self.boons)
