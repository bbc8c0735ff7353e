"""A sum as the log spells it out."""

from collections.abc import Iterable

Term = tuple[int, str]  # a number, and what it is for


def spelled(terms: Iterable[Term]) -> str:
    """` + 6 melee − 2 wounds`. A term of 0 is left out."""
    return "".join(f" {'+' if number > 0 else '−'} {abs(number)} {name}" for number, name in terms if number)
