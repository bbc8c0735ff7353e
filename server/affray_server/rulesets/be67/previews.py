"""What a declaration would do, from what its viewer knows: the Tokens declared so far count."""

from collections import Counter
from functools import lru_cache

from affray_protocol.text import counted
from affray_server.dice import odds
from affray_server.engine import Sight
from affray_server.kit import previews
from affray_server.rulesets.be67 import arithmetic
from affray_server.rulesets.be67.plan import (
    HAND,
    MODIFIER,
    SLOTS,
    Plan,
    Plans,
    after_counters,
    given,
    open_plans,
    ready,
)
from affray_server.rulesets.be67.rolls import USUAL_DIFFICULTY
from affray_server.rulesets.be67.sheet import OPTIONS, SHEET, SUPERNATURAL, Options, Sheet
from affray_server.rulesets.be67.standing import armor_now, attack_terms

_UNARMOURED = Sheet(hit_points=(1,))  # stands in for a sheet that the viewer may not see


def declaration(sight: Sight, who: str, plan: Plan) -> list[str]:
    plans, cancelled = after_counters(sight, open_plans(sight) | {who: plan})
    plan, modifier, lines = plans[who], sight.get(MODIFIER, who) or 0, []
    if plan.action == "attack":
        lines += attack(sight, who, plan, plans, modifier)
    elif plan.action == "test":
        lines.append(_test(sight, who, plan, given(plans, who, "aid", "test"), modifier))
    elif plan.action == "cast":
        lines.append(_spell(sight, plan.target, given(plans, plan.target, "aid", "save"), -modifier))
    elif plan.action == "skip":
        lines.append("One more Token next round.")
    if ready(plan, "ac"):
        lines.append(f"Your AC is {armor_now(sight, who, sight.need(SHEET, who), plan)}, unless countered.")
    for (by, foe, slot), count in Counter(cancelled).items():
        if by == who:
            lines.append(f"Cancels {count} of {sight.name(foe)}'s {SLOTS[slot]}.")
    hand = sight.need(HAND, who)
    if unspent := hand.tokens + hand.vehicle_tokens - len(plan.uses):
        lines.append(f"{counted(unspent, 'Token')} will go to waste.")
    return lines


def attack(sight: Sight, who: str, plan: Plan, plans: Plans, modifier: int) -> list[str]:
    sheet, theirs, options = sight.need(SHEET, who), sight.get(SHEET, plan.target), sight.need(OPTIONS)
    weapon = sheet.weapon(plan.means)
    aid = given(plans, who, "aid", "attack")
    extra = len(ready(plan, "extra"))
    bonus = sum(number for number, _ in attack_terms(sight, who, weapon, plan.target)) + modifier
    armor = armor_now(sight, plan.target, theirs or _UNARMOURED, plans.get(plan.target))
    needed, sides = arithmetic.needed_to_hit(armor, options), sheet.mastery_die(weapon)
    if given(plans, who, "damage"):
        sides = arithmetic.raised(sides)
    first = f"First of {plan.attackers} attacks" if plan.attackers > 1 else "Attack"
    guess = "" if theirs else ", if unarmoured"
    lines = [f"{first}: {_d20(bonus, aid)} against {needed}{guess}; damage in d{sides}s."]
    if options.odds:
        chance, dice = _prospects(bonus, aid, needed, options)
        damage = (dice + extra * chance) * (sides + 1) / 2
        lines.append(f"{odds.percent(chance)} to hit, for {damage:.1f} damage on average.")
    return lines


@lru_cache(maxsize=512)
def _prospects(bonus: int, aid: int, needed: int, options: Options) -> tuple[float, float]:
    """The chance of a hit, and the mean number of damage dice, with a miss counting as none."""
    aids = odds.distribution(f"{aid}d{arithmetic.AID_DIE}" if aid else "0")
    hits = [
        (rolled + helped + bonus, p * q)
        for rolled, p in odds.distribution("d20 echo").items()
        for helped, q in aids.items()
        if rolled > 20 or rolled + helped + bonus >= needed
    ]
    dice = sum(p * arithmetic.damage_dice(total, options) for total, p in hits)
    return float(sum(p for _, p in hits)), float(dice)


def _test(sight: Sight, who: str, plan: Plan, aid: int, modifier: int) -> str:
    sheet = sight.need(SHEET, who)
    bonus = getattr(sheet, plan.score) + sheet.skill(plan.means) + modifier
    line = f"{_d20(bonus, aid)} against the GM's difficulty"
    if (success := _chance(sight, bonus, aid, USUAL_DIFFICULTY)) is not None:
        return f"{line}: {odds.percent(success)} if that is {USUAL_DIFFICULTY}."
    return f"{line}."


def _spell(sight: Sight, target: str, aid: int, modifier: int) -> str:
    line, theirs = f"{sight.name(target)} must save versus {SUPERNATURAL}", sight.get(SHEET, target)
    saves = _chance(sight, modifier, aid, theirs.save_versus(SUPERNATURAL)) if theirs else None
    return f"{line}." if saves is None else f"{line}: {odds.percent(1 - saves)} to fail."


def _chance(sight: Sight, bonus: int, aid: int, needed: int) -> float | None:
    roll = f"d20 echo + {aid}d{arithmetic.AID_DIE}" if aid else "d20 echo"
    return previews.chance(sight, roll, needed - bonus)


def _d20(bonus: int, aid: int) -> str:
    return f"d20{f'{bonus:+}' if bonus else ''}{f'+{aid}d{arithmetic.AID_DIE}' if aid else ''}"
