"""The bot: get the fallen up, hit the weakest thing in range as hard as possible, or else close in."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from affray_protocol.answers import checked
from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_server.engine import Refused
from affray_server.kit.appearances import how_hurt
from affray_server.kit.forms import NO_FOE
from affray_server.rulesets.demon_lord import powers
from affray_server.rulesets.demon_lord.afflictions import effect_on
from affray_server.rulesets.demon_lord.deeds import DEEDS
from affray_server.rulesets.demon_lord.deeds.deed import Deed
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.sheet import UNARMED, Power
from affray_server.rulesets.demon_lord.strikes import arsenal, attribute_for, rough_mean, yards_with
from affray_server.rulesets.demon_lord.turn import cannot_pay, pace_of, yards_left

EVEN_CHANCE = 9  # in twenty: to hit a middling Defense with no modifier
EFFECT_WORTH = 3  # an affliction, counted as damage


def vetted(me: Fighter, action: Action, deed: Deed, answer: Answer) -> Answer:
    answer = checked([action], answer)
    deed.check(me, answer)
    return answer


def wants_fast(me: Fighter) -> bool:
    return "prone" not in me.afflictions and any(_blows(me))


def choose(me: Fighter, rng: Random) -> Suggestion | None:
    """The first of its wishes that it can afford, and that the rules allow."""
    for wish in _wishes(me, rng):
        deed = DEEDS[wish.answer.action]
        if deed.applies(me) and not cannot_pay(me, deed.cost):
            with suppress(Refused):
                return Suggestion(vetted(me, deed.action(me), deed, wish.answer), wish.why)
    return None


def _wishes(me: Fighter, rng: Random) -> Iterator[Suggestion]:
    slow = pace_of(me.reader, me.id) == "slow"
    blows = sorted(_blows(me), key=lambda blow: (-blow[0], rng.random()))
    stand = Suggestion(Answer("stand"), "Lying down helps only the foe.")
    if slow:
        yield stand
    yield from _mercies(me)
    if blows and not cannot_pay(me, "action"):
        yield from _blessings(me)
    yield from (suggestion for _, suggestion in blows)
    yield stand
    if not me.threats:
        yield Suggestion(Answer("find"), NO_FOE)
    elif not blows:
        yield from _approaches(me, slow=slow)


def _invoking(me: Fighter, power: Power, target: str, why: str) -> Suggestion:
    deed = "trigger" if power.trigger == "turn" else "cast" if power in me.sheet.spells else "use"
    return Suggestion(Answer(deed, {"power": power.name, "target": target}), why)


def _at_hand(me: Fighter) -> list[Power]:
    return powers.ready(me.sheet, "turn") + powers.ready(me.sheet, "action")


def _mercies(me: Fighter) -> Iterator[Suggestion]:
    fallen = [each.id for each in me.friends if not me.reader.active(each.id)]
    for power in _at_hand(me):
        if power.healing and power.target != "foe":
            for who in fallen + [me.id] * me.sheet.injured:
                yield _invoking(me, power, who, f"{me.reader.name(who)} needs healing.")
    if not me.threats or me.distance(me.threats[0]) > me.reach:
        for who in fallen:
            yield Suggestion(Answer("stabilize", {"target": who}), "One point of healing gets them up.")


def _blessings(me: Fighter) -> Iterator[Suggestion]:
    for power in powers.ready(me.sheet, "turn"):
        fresh = not effect_on(me.reader, me.id, power.effect or power.name)
        if power.target != "foe" and fresh and (power.boons > 0 or power.adjusts):
            yield _invoking(me, power, me.id, "It helps with the blow to come.")


def _blows(me: Fighter) -> Iterator[tuple[float, Suggestion]]:
    """Each attack that is in range, with a rough worth."""
    sheet = me.sheet
    weapons = [each for each in arsenal(sheet) if each is not UNARMED or not sheet.wielded]
    harms = [power for power in _at_hand(me) if power.target == "foe"]
    for foe in me.threats:
        weight, why = 1 + how_hurt(me.reader, foe) / 4, f"Your best blow at {me.reader.name(foe)}."
        weight /= 1 + me.distance(foe) / 100
        for weapon in weapons:
            if not me.cannot_attack(foe, yards_with(me, weapon)):
                odds = EVEN_CHANCE + sheet.modifier(attribute_for(sheet, weapon)) + 2 * weapon.boons
                answer = Answer("attack", {"target": foe, "with": weapon.name})
                yield weight * max(odds, 1) * rough_mean(weapon.damage), Suggestion(answer, why)
        for power in harms:
            new = bool(power.effect) and not effect_on(me.reader, foe, power.effect)
            worth = rough_mean(power.damage) + EFFECT_WORTH * new
            if worth and not powers.cannot_aim(me, power, foe):
                odds = EVEN_CHANCE + (sheet.modifier(power.roll) if power.roll else 0 if power.resist else 11)
                yield weight * max(odds, 1) * worth, _invoking(me, power, foe, why)


def _approaches(me: Fighter, *, slow: bool) -> Iterator[Suggestion]:
    foe = me.threats[0]
    why = f"{me.reader.name(foe)} is the nearest foe."
    move, rush = (Suggestion(Answer(deed, {"way": "to", "target": foe}), why) for deed in ("move", "rush"))
    if slow and yards_left(me):
        yield move
    yield Suggestion(Answer("charge", {"target": foe}), why)
    yield rush
    yield move
    yield Suggestion(Answer("escape"), "You are held, with nobody in reach.")
    for weapon in me.sheet.weapons:
        if weapon.stowed:
            yield Suggestion(Answer("minor", {"draw": weapon.name}), "Nothing in hand will do.")
    yield Suggestion(Answer("attack", {"target": foe, "with": UNARMED.name}), why)
