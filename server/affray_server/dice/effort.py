"""How much work an expression's exact odds would be, worked out from its shape before any is done.

A step is about one pair of outcomes combined. Counting steps, and not seconds, means that the same dice
are accepted on every machine, however busy.
"""

import math
from typing import NamedTuple

from affray_server.dice.expression import (
    MOST_EXPLOSIONS,
    Dice,
    Operation,
    Term,
    Wrapped,
    combined_bounds,
    faces_of,
)

MOST_STEPS = 2_500_000
CUT_OFF = 1_000_000  # explosions are followed until going on is a chance of one in this many, or less

_STEPS_PER_OUTCOME = 20  # each distribution on the way is sorted and stored
_BITS_PER_STEP = 1_500  # long weights are slower to multiply
_MOST_POOL_OUTCOMES = 200  # icepool recurses once for each outcome of a pool's die


class _Effort(NamedTuple):
    steps: float
    outcomes: int  # at most
    bits: float  # in the common denominator
    reach: tuple[int, int]


def explosion_depth(sides: int) -> int:
    """How many explosions of one die the odds follow."""
    faces = len(faces_of(sides))
    enough = (depth for depth in range(1, MOST_EXPLOSIONS) if faces ** (depth + 1) >= CUT_OFF)
    return next(enough, MOST_EXPLOSIONS)


def steps_for(term: Term) -> float:
    effort = _effort(term)
    # Reducing a fraction grows with the square of its length.
    return effort.steps + effort.outcomes * _STEPS_PER_OUTCOME * _slowness(effort.bits) ** 2


def _slowness(bits: float) -> float:
    return 1 + bits / _BITS_PER_STEP


def _effort(term: Term) -> _Effort:
    match term:
        case int():
            return _Effort(0, 1, 0, (term, term))
        case Dice():
            return _dice_effort(term)
        case Wrapped():
            inner = _effort(term.inner)
            return _combined(inner, "*", _effort(-1)) if term.sign < 0 else inner
        case Operation():
            return _combined(_effort(term.left), term.symbol, _effort(term.right))


def _combined(left: _Effort, symbol: str, right: _Effort) -> _Effort:
    low, high = combined_bounds(left.reach, symbol, right.reach)
    pairs, bits = left.outcomes * right.outcomes, left.bits + right.bits
    outcomes = min(pairs, high - low + 1)
    steps = pairs * _slowness(left.bits) * _slowness(right.bits) + outcomes * _STEPS_PER_OUTCOME
    return _Effort(left.steps + right.steps + steps, outcomes, bits, (low, high))


def _dice_effort(dice: Dice) -> _Effort:
    chain = dice.chain(explosion_depth(dice.sides))
    low, high = dice.reach(chain)
    width, outcomes = high - low + 1, dice.kept * (high - low) + 1
    bits = dice.count * (sum(map(math.log2, chain)) + (math.log2(dice.sides) if dice.reroll else 0))
    if dice.kept == 1:
        gathering = width * _STEPS_PER_OUTCOME * _slowness(bits)
    elif dice.kept == dice.count:
        gathering = dice.count * outcomes * (width + _STEPS_PER_OUTCOME / 4) / 2
    elif width <= _MOST_POOL_OUTCOMES:
        gathering = width * (dice.kept * outcomes * (dice.kept + 3) / 2 + dice.count**2)
    else:
        gathering = math.inf
    one_die = sum(chain) * len(chain) * _STEPS_PER_OUTCOME
    return _Effort(one_die + gathering * _slowness(bits), outcomes, bits, (dice.kept * low, dice.kept * high))
