"""The places where dice can go, and the plan that an answer makes of them."""

from collections.abc import Iterable, Sequence

from affray_protocol.prompts import Answer, Item, Option, Placement, Slot
from affray_protocol.text import listed
from affray_server.engine import Combatant, Reader, Sight
from affray_server.kit.positions import how_far
from affray_server.rulesets.lost_songs.plan import (
    DROP_ACTIONS,
    MAIN_ACTIONS,
    MOST_DELAYED,
    PLAN,
    Plan,
    Use,
    uses,
)
from affray_server.rulesets.lost_songs.pool import PoolDie, has_dice
from affray_server.rulesets.lost_songs.reach import declares_after, in_reach
from affray_server.rulesets.lost_songs.sheet import REACH, SHEET

MAIN, DROP = "Main actions", "Drop dice"
_VERBS = {"move": "close {} on", "withdraw": "withdraw {} from", "help": "help {} to"}


def items_of(dice: Iterable[PoolDie]) -> tuple[Item, ...]:
    return tuple(
        Item(die.id, str(die.face), die.face, 6, die.origin, MAIN_ACTIONS if die.origin else ())
        for die in dice
    )


def main_slots(sight: Sight, who: str, targets: Sequence[Combatant]) -> tuple[Slot, ...]:
    nobody = "" if targets else "there is nobody to attack."
    return (
        Slot("attack", "Attack", 0, _options(sight, who, targets), True, nobody, group=MAIN),
        Slot("damage", "Damage", disabled=nobody, hint="No more dice than attack", group=MAIN),
        Slot("defend", "Defend", hint="Adds to armour class", group=MAIN),
        Slot("soak", "Soak", hint="Each needs a defence die", group=MAIN),
    )


def other_slots(sight: Sight, who: str) -> tuple[Slot, ...]:
    foes, allies = sight.foes(who), sight.allies(who)
    near = [foe for foe in foes if in_reach(sight, who, foe.id)]
    tireless = "" if sight.need(SHEET, who).endurance else "it never tires."
    return (
        Slot("delay", "Delay", MOST_DELAYED, hint="Carry into the next round", group=MAIN),
        _aimed("move", "Close on", _options(sight, who, foes + allies), "there is nobody else."),
        _aimed("withdraw", "Withdraw from", _options(sight, who, foes), "there is no enemy."),
        Slot("regain", "Regain", disabled=tireless, hint="Endurance", group=DROP),
        _aimed("bind", "Bind", _options(sight, who, near), "no enemy is in reach.", "Costs them a die"),
        _aimed("help", "Help", _options(sight, who, allies), "there is no ally.", "Give the die away"),
        _aimed(
            "counter", "Counter", _counterable(sight, who, foes), "no drop die action is there to counter."
        ),
    )


def plan_from(dice: Iterable[PoolDie], answer: Answer) -> Plan:
    faces = {die.id: die.face for die in dice}
    plan = []
    for placed in answer.placed("dice"):
        target, _, aim = placed.target.partition(":")
        aim = answer.text("for") if placed.slot == "help" else aim
        if placed.item in faces:
            plan.append(Use(placed.item, faces[placed.item], placed.slot, target, aim))
    return tuple(plan)


def placements(plan: Iterable[Use]) -> tuple[Placement, ...]:
    return tuple(Placement(use.die, use.action, use.target) for use in plan)


def in_words(reader: Reader, plan: Plan) -> str:
    """`attack 6 3 at Hugin, damage 3 3`"""
    faces: dict[tuple[str, str], list[str]] = {}
    for use in sorted(plan, key=lambda use: (*MAIN_ACTIONS, "delay", *DROP_ACTIONS).index(use.action)):
        faces.setdefault((use.action, use.target), []).append(str(use.face))
    phrases = (
        f"{_VERBS.get(action, action + ' {} at').format(' '.join(dice))} {reader.name(target)}"
        if target
        else f"{action} {' '.join(dice)}"
        for (action, target), dice in faces.items()
    )
    return ", ".join(phrases) or "pass"


def deed(use: Use) -> str:
    """`move 5`: a drop die action, by the name that the rules give it."""
    return f"{'move' if use.action == 'withdraw' else use.action} {use.face}"


def _options(sight: Sight, who: str, others: Iterable[Combatant]) -> tuple[Option, ...]:
    return tuple(Option(each.id, each.name, hint=how_far(sight, who, each.id, REACH, "m")) for each in others)


def _aimed(id: str, label: str, targets: tuple[Option, ...], otherwise: str, hint: str = "") -> Slot:
    return Slot(id, label, targets=targets, disabled="" if targets else otherwise, hint=hint, group=DROP)


def _counterable(sight: Sight, who: str, foes: Iterable[Combatant]) -> tuple[Option, ...]:
    """A fighter stands for its highest die that the counter matches; a revealed die can also be named."""
    options = []
    for foe in foes:
        plan = sight.get(PLAN, foe.id)
        if plan is None and has_dice(sight, foe.id) and not declares_after(sight, foe.id, who):
            options.append(Option(foe.id, foe.name, hint="not revealed yet"))
        elif drops := uses(plan or (), *DROP_ACTIONS):
            options.append(Option(foe.id, foe.name, hint=listed(map(deed, drops))))
            by_deed = {deed(use): use for use in drops}
            if len(by_deed) > 1:
                options += [
                    Option(f"{foe.id}:{use.die}", f"{foe.name}'s {name}") for name, use in by_deed.items()
                ]
    return tuple(options)
