"""The bot: mends a friend in need, spends its attack spells, and else strikes whoever looks worst."""

from random import Random

from affray_protocol.prompts import Answer
from affray_protocol.requests import Suggestion
from affray_server import dice
from affray_server.engine import Sight
from affray_server.kit import conditions, severity
from affray_server.kit.appearances import how_hurt
from affray_server.kit.forms import NO_FOE
from affray_server.rulesets.classic.sheet import SHEET, Sheet

_BADLY_WOUNDED = 2


def declaration(sight: Sight, who: str, rng: Random) -> Suggestion:
    sheet = sight.need(SHEET, who)
    if not sight.foes(who):
        return Suggestion(Answer("pass"), NO_FOE)
    if conditions.afraid(sight, who):
        return Suggestion(Answer("retreat"), "It dares do nothing else.")
    if conditions.restraint(sight, who):
        return Suggestion(Answer("pass"), "It means its foes no harm.")
    friends = [who, *(each.id for each in sight.allies(who))]
    patient = next((each for each in friends if how_hurt(sight, each) >= _BADLY_WOUNDED), "")
    target = choose_target(sight, who, rng)
    for spell in sheet.spells_left:
        if spell.heals and patient:
            answer = Answer("cast", {"spell": spell.name, "target": patient})
            return Suggestion(answer, f"{sight.name(patient)} is badly wounded.")
        if spell.damage:
            return Suggestion(Answer("cast", {"spell": spell.name, "target": target}), "A spell cannot miss.")
    if severity.hindrance(sight, who):
        return Suggestion(Answer("retreat"), "It is past fighting.")
    weapon = {"weapon": _best_weapon(sheet)} if weapon_choices(sheet) else {}
    why = f"No foe looks worse off than {sight.name(target)}."
    return Suggestion(Answer("attack", {"target": target, **weapon}), why)


def choose_target(sight: Sight, who: str, rng: Random) -> str:
    return max(sight.foes(who), key=lambda foe: (how_hurt(sight, foe.id), rng.random())).id


def weapon_choices(sheet: Sheet) -> list[str]:
    """The weapons' names, if there is a choice to make."""
    names = list(dict.fromkeys(weapon.name for weapon in sheet.weapons))
    return names if len(names) > 1 and not sheet.routine else []


def _best_weapon(sheet: Sheet) -> str:
    return max(sheet.weapons, key=lambda weapon: dice.maximum_damage(weapon.damage) + weapon.bonus).name
