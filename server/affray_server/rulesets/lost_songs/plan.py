"""A plan: what a fighter does with each die, and what the main actions then come to."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from affray_protocol.field import Point
from affray_protocol.text import counted
from affray_server.engine import EVERYONE, Kind, Life, Reader
from affray_server.kit import conditions, powers
from affray_server.kit.powers import Power
from affray_server.rulesets.lost_songs.sheet import SHEET, Sheet, named

MAIN_ACTIONS = ("attack", "damage", "defend", "soak")  # in the order in which they get a triple
FLIGHTS = ("withdraw", "go")  # the moves that may escape a blow
MOVES = (*FLIGHTS, "move")  # in the order in which they are made
DROP_ACTIONS = (
    "open",
    "shut",
    "go",
    "move",
    "withdraw",
    "regain",
    "bind",
    "help",
    "counter",
    "special",
    "cast",
)
CANTRIP, FORCE_MANA = "cantrip", "force-mana"  # these take no die; a cantrip's face is its mana
_IN_RETREAT = ("withdraw", "defend", "soak", "delay")
_HARMFUL = ("attack", "bind", "special", "cast", FORCE_MANA)
MOST_DELAYED = 2
QUIET_ROUNDS = 3  # without an attack, before the GM is offered to end the fight
UNATTENDED_ROUNDS = 10  # without an attack or a word from the GM, before it is a draw


class Use(Struct, frozen=True):
    die: str
    face: int
    action: str
    target: str = ""
    aim: str = (
        ""  # a counter's chosen die, the main action that a helper suggests, a power's or a door's name
    )
    failed: bool = False  # countered, or stopped by a bind
    lone: bool = False  # an environment die, which is never part of a double
    wits: int = 0  # the part of a spell's cost that Wits pays
    also: tuple[str, ...] = ()  # a power's further targets
    spot: Point | None = None  # to go to, or at which an area is aimed

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target, *self.also) if self.target else ()

    def power(self, sheet: Sheet) -> Power | None:
        """The entry that a die in Cast or Special names."""
        return named(sheet.spells if self.action == "cast" else sheet.special_attacks, self.aim)


Plan = tuple[Use, ...]
PLAN = Kind("lost-songs.plan", Plan, audience=EVERYONE, life=Life.FIGHT)  # once revealed
QUIET = Kind("lost-songs.quiet", int, audience=EVERYONE, life=Life.FIGHT)  # rounds without an attack


class Tally(NamedTuple):
    """The values of the dice in each main action, with doubles and triples counted."""

    attack: list[int]  # and a cantrip's bonus
    damage: list[int]
    defend: list[int]  # without those that partner a soak die
    soak: list[int]


def plan_of(reader: Reader, who: str) -> Plan:
    plan = reader.get(PLAN, who)
    return allowed(reader, who, plan) if plan else ()


def allowed(reader: Reader, who: str, plan: Plan) -> Plan:
    """What the fighter's conditions leave of a plan."""
    if not conditions.first_of(reader, who, conditions.RESTRAINING):
        return plan
    if conditions.helpless(reader, who):
        return ()
    if conditions.afraid(reader, who):
        return tuple(use for use in plan if use.action in _IN_RETREAT)
    return tuple(
        use
        for use in plan
        if not is_harmful(reader, who, use)
        or not all(conditions.restraint(reader, who, each) for each in use.targets or [""])
    )


def is_harmful(reader: Reader, who: str, use: Use) -> bool:
    """A power counts as harmful for a viewer who may not see its user's sheet."""
    if (
        use.action in ("cast", "special")
        and (sheet := reader.get(SHEET, who))
        and (power := use.power(sheet))
    ):
        return powers.is_hostile(reader, power)
    return use.action in _HARMFUL


def uses(plan: Iterable[Use], *actions: str) -> list[Use]:
    """Those that still hold."""
    return [use for use in plan if use.action in actions and not use.failed]


def target_of(plan: Plan) -> str:
    for use in plan:
        if use.action == "attack":
            return use.target
    return ""


def is_hostile(plan: Plan) -> bool:
    """Whether it keeps a round from being a quiet one."""
    return any(use.action in ("attack", "special", "cast", "open", FORCE_MANA) for use in plan)


def multipliers(alike: int) -> list[int]:
    """For so many dice of one face: as many triples as leave no die alone, then pairs."""
    if alike == 1:
        return [1]
    paired = (0, 4, 2)[alike % 3]
    return [3] * (alike - paired) + [2] * paired


def tally(plan: Sequence[Use], *, shield: bool) -> Tally:
    main = uses(plan, *MAIN_ACTIONS)
    main.sort(key=lambda use: MAIN_ACTIONS.index(use.action))
    faces = [use.face for use in main if not use.lone]
    shares = {face: iter(multipliers(faces.count(face))) for face in set(faces)}
    values: dict[str, list[int]] = {action: [] for action in MAIN_ACTIONS}
    for use in main:
        values[use.action].append(use.face if use.lone else use.face * next(shares[use.face]))
    attack, damage, defend, soak = values.values()
    # Legal plans are balanced, unless another creature was quicker to their environment die.
    damage, soak = damage[: len(attack)], soak[: len(defend) + shield]
    attack += [use.face for use in uses(plan, CANTRIP)]
    return Tally(attack, damage, sorted(defend)[partners_needed(len(soak), shield=shield) :], soak)


def partners_needed(soak_dice: int, *, shield: bool) -> int:
    return max(soak_dice - shield, 0)


def broken_rule(plan: Sequence[Use], *, shield: bool) -> str:
    """What is wrong with how the main actions are balanced, if anything."""
    dice = [use.action for use in plan].count
    if (damage := dice("damage")) > dice("attack"):
        return f"{_dice(damage, 'damage')} need{'s' * (damage == 1)} {_dice(damage, 'attack')}."
    if (partners := partners_needed(soak := dice("soak"), shield=shield)) > dice("defend"):
        despite = ", even with a shield" * shield
        return f"{_dice(soak, 'soak')} need{'s' * (soak == 1)} {_dice(partners, 'defence')}{despite}."
    if sum(use.lone for use in plan) > 1:
        return "A creature may use one environment die a round."
    return ""


def endurance_cost(plan: Iterable[Use]) -> int:
    """One for each die used, countered or not. A delayed die costs nothing yet."""
    return sum(use.action not in ("delay", CANTRIP, FORCE_MANA) for use in plan)


def _dice(number: int, kind: str) -> str:
    return counted(number, f"{kind} die", f"{kind} dice")
