"""The damage of one blow, out of words such as `3d10 + 1d10 heat` or `1d4 + paralysis for 2d4 turns`."""

import re

from affray_server.statlines.model import Assume, Unreadable
from affray_server.statlines.spelling import NO_HARM, ROLL, notation, split

_HARM = re.compile(rf"({ROLL})(?!\d|{NO_HARM})")
_KIND = (
    r"(?: (?:points?|of|hp|damage|dmg|extra|fire|flame|heat|cold|frost|acid|lightning|electric\w*|shock"
    r"|poison|necrotic|radiant|holy|unholy|magic\w*|slashing|piercing|bludgeoning))"
)
_ADDED = r"(?: (?!or\b)[a-z]+){0,2}? ?(?:\+|&|plus |and ) ?"
_ALWAYS = (
    r"(?= ?(?:$|[)+&]|[,;](?! sav| if| unless)|plus |and |or ))"  # no "if", "per round" or "(save)" follows
)
_TIMES = r"(?P<times>\d{1,3})(?![\dd])(?! ?(?:on|if|when|vs|against|attacks?)\b)"
_MULTIPLIED = (
    re.compile(rf"(?P<roll>{ROLL}) ?x ?{_TIMES}"),
    re.compile(rf"(?:^|(?<=[(/,] )|(?<=[(/]))\((?P<roll>{ROLL})\) ?x ?{_TIMES}"),
    re.compile(rf"(?:^|(?<=\()){_TIMES} ?x ?(?P<roll>{ROLL})"),
)


def with_multipliers(text: str, blows: int, assume: Assume) -> str:
    """`1d6 x 10` as `1d6*10`, where there are too few `blows` for it to mean ten of them."""

    def marked(found: re.Match[str]) -> str:
        times = int(found["times"])
        if times <= blows:
            return found[0]
        if times < 10:
            assume(f"{found[0]} is taken as one blow's damage, multiplied.")
        return f"{found['roll']}*{times}"

    for pattern in _MULTIPLIED:
        text = pattern.sub(marked, text)
    return text


def damages(text: str) -> list[str]:
    """The parts of a damage field that hold a figure, with `1d4 (x2)` written out."""
    parts = []
    for part in split(re.sub(r"/ ?(?:round|rd|turn)\b", " a round", text), r"[,;/]| and "):
        times = re.search(r"x ?([2-9])\b|^([2-9]) ?x", part)
        parts += [part] * (int(times[1] or times[2]) if times else 1)
    return [part for part in parts if dice_in(part.partition(" or ")[0])]


def dice_in(text: str, *, flat: bool = True, sums: bool = True) -> str | None:
    """In dice notation. Without `sums`, a `+ 2d8` is added only if it names a kind of damage."""
    found = _HARM.search(text)
    if not found:
        points = re.match(r"\d{1,3}(?= ?(?:$|\+|points?\b|hp\b|each\b))", text) if flat else None
        return points[0] if points else None
    added = re.compile(rf"{_ADDED}({ROLL}){_KIND}{'*' if sums else '+'}{_ALWAYS}")
    try:
        dice, at = notation(found[1]), found.end()
        if times := re.match(r"\*\d+", text[at:]):
            dice, at = (f"({dice})" if re.search("[-+]", dice) else dice) + times[0], at + times.end()
        while more := added.match(text, at):
            dice, at = f"{dice}+{notation(more[1])}", more.end()
    except Unreadable:
        return None
    return dice


def left_out(text: str, dealt: set[str]) -> bool:
    """Whether `text` has dice of damage that are part of none of those `dealt`."""
    rolls = (dice_in(found[1]) for found in _HARM.finditer(text))
    return any(roll and not any(roll in each for each in dealt) for roll in rolls)
