"""A plan: what a fighter does with each die, and what the main actions then come to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from affray_protocol.text import counted
from affray_server.engine import EVERYONE, Kind, Life, Reader

MAIN_ACTIONS = ("attack", "damage", "defend", "soak")  # in the order in which they get a triple
DROP_ACTIONS = ("move", "withdraw", "regain", "bind", "help", "counter")
MOST_DELAYED = 2
QUIET_ROUNDS = 3  # without an attack, before the GM is offered to end the fight
UNATTENDED_ROUNDS = 10  # without an attack or a word from the GM, before it is a draw


class Use(Struct, frozen=True):
    die: str
    face: int
    action: str
    target: str = ""
    aim: str = ""  # a counter's chosen die, or the main action that a helper suggests
    failed: bool = False  # countered, or stopped by a bind


Plan = tuple[Use, ...]
PLAN = Kind("lost-songs.plan", Plan, audience=EVERYONE, life=Life.FIGHT)  # once revealed
QUIET = Kind("lost-songs.quiet", int, audience=EVERYONE, life=Life.FIGHT)  # rounds without an attack


class Tally(NamedTuple):
    """The values of the dice in each main action, with doubles and triples counted."""

    attack: list[int]
    damage: list[int]
    defend: list[int]  # without those that partner a soak die
    soak: list[int]


def plan_of(reader: Reader, who: str) -> Plan:
    return reader.get(PLAN, who) or ()


def uses(plan: Iterable[Use], *actions: str) -> list[Use]:
    """Those that still hold."""
    return [use for use in plan if use.action in actions and not use.failed]


def target_of(plan: Plan) -> str:
    return next((use.target for use in plan if use.action == "attack"), "")


def multipliers(alike: int) -> list[int]:
    """For so many dice of one face: as many triples as leave no die alone, then pairs."""
    if alike == 1:
        return [1]
    paired = (0, 4, 2)[alike % 3]
    return [3] * (alike - paired) + [2] * paired


def tally(plan: Iterable[Use], *, shield: bool) -> Tally:
    main = sorted(uses(plan, *MAIN_ACTIONS), key=lambda use: MAIN_ACTIONS.index(use.action))
    shares = {face: iter(multipliers(alike)) for face, alike in Counter(use.face for use in main).items()}
    values: dict[str, list[int]] = {action: [] for action in MAIN_ACTIONS}
    for use in main:
        values[use.action].append(use.face * next(shares[use.face]))
    partners = partners_needed(len(values["soak"]), shield=shield)
    return Tally(values["attack"], values["damage"], sorted(values["defend"])[partners:], values["soak"])


def partners_needed(soak_dice: int, *, shield: bool) -> int:
    return max(soak_dice - shield, 0)


def broken_rule(plan: Sequence[Use], *, shield: bool) -> str:
    """What is wrong with how the main actions are balanced, if anything."""
    dice = Counter(use.action for use in plan)
    if (damage := dice["damage"]) > dice["attack"]:
        return f"{_dice(damage, 'damage')} need{'s' * (damage == 1)} {_dice(damage, 'attack')}."
    if (partners := partners_needed(soak := dice["soak"], shield=shield)) > dice["defend"]:
        despite = ", even with a shield" * shield
        return f"{_dice(soak, 'soak')} need{'s' * (soak == 1)} {_dice(partners, 'defence')}{despite}."
    return ""


def endurance_cost(plan: Iterable[Use]) -> int:
    """One for each die used, countered or not. A delayed die costs nothing yet."""
    return sum(use.action != "delay" for use in plan)


def _dice(number: int, kind: str) -> str:
    return counted(number, f"{kind} die", f"{kind} dice")
