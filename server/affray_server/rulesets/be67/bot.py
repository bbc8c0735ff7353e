"""The bot: go for the most hurt foe, strip its cover, keep a little of one's own, and back an ally."""

from random import Random

from affray_protocol.prompts import Answer, Value
from affray_protocol.requests import Suggestion
from affray_server.engine import Sight
from affray_server.kit.appearances import how_hurt
from affray_server.kit.forms import NO_FOE
from affray_server.rulesets.be67 import offers
from affray_server.rulesets.be67.plan import HAND, PLAN, Use, after_counters, given, open_plans, ready
from affray_server.rulesets.be67.sheet import SHEET
from affray_server.rulesets.be67.standing import hindrance, obstacle

MOST_COVER = 2  # more, and fights drag on


def choose_target(sight: Sight, who: str, rng: Random) -> str:
    def appeal(foe: str) -> float:
        cover = len(ready(sight.get(PLAN, foe), "ac"))
        return how_hurt(sight, foe) - cover / 2 + rng.random()

    return max((each.id for each in sight.foes(who)), key=appeal, default="")


def declaration(sight: Sight, who: str, rng: Random) -> Suggestion:
    sheet, target = sight.need(SHEET, who), choose_target(sight, who, rng)
    spells, hindered = [each for each in sheet.spells if sheet.can_cast(each)], hindrance(sight, who)
    values: dict[str, Value] = {"target": target}
    if not target:
        action, values, why = "other", {"how": "looks for trouble"}, NO_FOE
    elif (
        spells
        and not obstacle(sight, who, "cast")
        and (hindered or (not hindrance(sight, target) and rng.random() < 0.5))
    ):
        action, why = "cast", "A spell gets past any cover."
        values["spell"] = rng.choice(spells).name
    elif hindered:
        action, values, why = "skip", {}, "There is no fight left in you."
    else:
        action, why = "attack", f"{sight.name(target)} looks the easiest to bring down."
        if len(sheet.weapons) > 1:
            values["with"] = max(sheet.weapons, key=sheet.mastery_die).name
    if uses := _tokens(sight, who, target) + _vehicle_tokens(sight, who, attacking=action == "attack"):
        values["tokens"] = offers.placements(uses)
    return Suggestion(Answer(action, values), why)


def _tokens(sight: Sight, who: str, target: str) -> list[Use]:
    tokens, (plans, _) = sight.need(HAND, who).tokens, after_counters(sight, open_plans(sight))
    slower = offers.slower_foes(sight, who)
    wishes = [Use("counter", target)] * len(ready(plans.get(target), "ac")) if target in slower else []
    wishes.append(Use("ac"))
    if ally := next((each.id for each in sight.allies(who) if _may_attack(sight, each.id)), ""):
        wishes += [] if given(plans, ally, "damage") else [Use("damage", ally)]
        wishes += [Use("aid", ally, "attack")] * tokens
    wishes += [Use("ac")] * (MOST_COVER - 1) + [Use("move")] * tokens
    return wishes[:tokens]


def _vehicle_tokens(sight: Sight, who: str, *, attacking: bool) -> list[Use]:
    tokens = sight.need(HAND, who).vehicle_tokens
    slots = ["extra"] * (attacking and sight.need(SHEET, who).vehicle_damage) + ["ac"] + ["move"] * tokens
    return [Use(slot, vehicle=True) for slot in slots[:tokens]]


def _may_attack(sight: Sight, ally: str) -> bool:
    hand, plan = sight.get(HAND, ally), sight.get(PLAN, ally)
    return plan.action == "attack" if plan else bool(hand and hand.tokens)
