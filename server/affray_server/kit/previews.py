"""What previews share: chances and means, which a table may turn off, and steps that say what they would do.

Dice that are too many to weigh have no chance and no mean. A preview then leaves the odds out.
"""

from collections.abc import Iterable
from functools import lru_cache

from affray_server.dice import DiceError, odds
from affray_server.engine import Reader, Step


class Predictable(Step, frozen=True):
    """A step that can say beforehand what it would do, so a preview reads the very steps that would run."""

    def predict(self, reader: Reader) -> Iterable[str]:
        return ()


def predict(reader: Reader, steps: Iterable[Step]) -> list[str]:
    return [line for step in steps if isinstance(step, Predictable) for line in step.predict(reader)]


def chance(reader: Reader, roll: str, needed: int) -> float | None:
    """Of rolling `needed` or more. None where no odds are shown."""
    try:
        return odds.chance(roll, needed) if reader.options.odds else None
    except DiceError:
        return None


def mean(reader: Reader, roll: str, *, at_least: int | None = None) -> float | None:
    """A total under `at_least` counts as that. None where no odds are shown."""
    try:
        return exact_mean(roll, at_least) if reader.options.odds else None
    except DiceError:
        return None


@lru_cache(maxsize=1024)
def exact_mean(roll: str, at_least: int | None = None) -> float:
    """Whatever the table's options say, as a bot needs it. Raises `DiceError` for too many dice."""
    if at_least is None:
        return odds.mean(roll)
    return float(sum(max(total, at_least) * share for total, share in odds.distribution(roll).items()))


def on_average(reader: Reader, roll: str, *, at_least: int | None = None) -> str:
    """`, 3.5 on average`, or nothing."""
    average = mean(reader, roll, at_least=at_least)
    return "" if average is None else f", {average:.1f} on average"


def against_yardsticks(reader: Reader, roll: str, yardsticks: Iterable[int]) -> str:
    """For a target number that is a secret: `55% against 10, 40% against 13`, or nothing."""
    chances = ((chance(reader, roll, each), each) for each in yardsticks)
    return ", ".join(f"{odds.percent(share)} against {each}" for share, each in chances if share is not None)
