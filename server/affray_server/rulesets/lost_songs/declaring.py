"""The question of every round: what do you do with your dice?"""

from collections.abc import Sequence
from random import Random

from affray_protocol.prompts import Action, Allocate, Answer, Choice, Field, Value
from affray_protocol.requests import Suggestion
from affray_server.engine import Game, Offer, Question, Reader, Refused, Sight, WarningLine
from affray_server.kit import conditions
from affray_server.kit.forms import PASS, by_name
from affray_server.kit.positions import distance, ranges_count
from affray_server.rulesets.lost_songs import aiming, bot, powers, previews, reach, slots
from affray_server.rulesets.lost_songs.drop_dice import countered_by
from affray_server.rulesets.lost_songs.environment import dice_of
from affray_server.rulesets.lost_songs.groups.ranks import ASSIGNED
from affray_server.rulesets.lost_songs.magic import mana
from affray_server.rulesets.lost_songs.plan import (
    CANTRIP,
    FORCE_MANA,
    MAIN_ACTIONS,
    PLAN,
    Plan,
    Use,
    allowed,
    broken_rule,
    target_of,
    uses,
)
from affray_server.rulesets.lost_songs.sheet import REACH, SHEET

_SUGGESTIONS = by_name(MAIN_ACTIONS)
_STEALTHY = ("defend", "soak", "delay", "move", "withdraw", "regain")


class Declare(Question, frozen=True, tag="lost-songs.declare"):
    def stands(self, game: Reader) -> bool:
        return game.active(self.actor) and not conditions.helpless(game, self.actor)

    def offer(self, sight: Sight) -> Offer:
        who, sheet = self.actor, sight.need(SHEET, self.actor)
        allies = sight.allies(who)
        foes = sorted(sight.foes(who), key=lambda foe: sight.get(ASSIGNED, foe.id) != who)  # its own first
        places = slots.all_slots(sight, who, foes, allies)
        fields: list[Field] = [Allocate("dice", "Dice", slots.items_of(dice_of(sight, who)), places)]
        if allies:
            fields.append(
                Choice("for", "Help is for", _SUGGESTIONS, optional=True, hint="Your ally decides.")
            )
        fields += (
            mana.spell_fields(sheet) + mana.cantrip_fields(sheet, "attack") + aiming.also_fields(sight, who)
        )
        actions = [Action("declare", "Declare", tuple(fields)), PASS]
        if mana.forcing_dice(sheet):
            actions.append(
                Action(FORCE_MANA, "Force mana", hint="Takes the round, and hurts all who are near.")
            )
        return Offer("Place your dice", actions, Answer("pass"))

    def plan(self, reader: Reader, answer: Answer) -> Plan:
        if answer.action == FORCE_MANA:
            return (Use("", 0, FORCE_MANA),)
        plan = slots.plan_from(dice_of(reader, self.actor), answer)
        plan = aiming.aimed(reader, self.actor, plan, answer)
        return (*plan, Use("", edge, CANTRIP)) if (edge := answer.number("cantrip")) else plan

    def check(self, sight: Sight, answer: Answer) -> None:
        plan = self.plan(sight, answer)
        if answer.picked("also") and not uses(plan, *aiming.POWERS):
            raise Refused("Further targets are for a spell or a special, and no die is placed on one.")
        check_plan(sight, self.actor, plan)

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        plan = self.plan(sight, answer)
        idle = [WarningLine("Warning: no die is placed.")] if answer.action == "declare" and not plan else []
        if (left := allowed(sight, self.actor, plan)) != plan:
            idle.append(WarningLine("Warning: your condition forbids some of this, and those dice are lost."))
        return [*idle, *previews.preview(sight, self.actor, left)]

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        plan, why = bot.choose_plan(sight, self.actor, rng)
        values: dict[str, Value] = {"dice": slots.placements(plan)}
        for use in uses(plan, "cast"):
            values["spell"] = use.aim
        if also := tuple(each for use in plan for each in use.also):
            values["also"] = also
        return Suggestion(Answer("declare", values) if plan else Answer("pass"), why)

    def describe(self, sight: Sight, answer: Answer) -> str:
        return slots.in_words(sight, self.plan(sight, answer))

    def gives_away(self, sight: Sight, answer: Answer) -> bool:
        return any(use.lone or use.action not in _STEALTHY for use in self.plan(sight, answer))

    def resolve(self, game: Game, answer: Answer) -> None:
        game.record("lost-songs.declared", PLAN.put(self.actor, self.plan(game, answer)))


def check_plan(sight: Sight, who: str, plan: Plan) -> None:
    sheet = sight.need(SHEET, who)
    if rule := broken_rule(plan, shield=sheet.shield):
        raise Refused(rule)
    if target := target_of(plan):
        check_attack(sight, who, plan, target)
    elif uses(plan, CANTRIP):
        raise Refused("A cantrip adds to an attack, and there is none.")
    for use in uses(plan, "counter"):
        theirs = sight.get(PLAN, use.target)
        if theirs is not None and countered_by(use, theirs) is None:
            raise Refused(f"A counter of {use.face} cancels only a drop die of {use.face} or less.")
    for use in uses(plan, "cast"):
        mana.check_casting(sheet, use.aim, use.wits, sum(each.face for each in uses(plan, CANTRIP)))
    powers.check(sight, who, plan)


def check_attack(sight: Sight, who: str, plan: Plan, target: str) -> None:
    ranged = sight.need(SHEET, who).ranged
    presser = reach.pressed_by(sight, who)
    can_shoot = ranged and (not presser or bool(uses(plan, "withdraw")))
    if can_shoot:
        return
    cannot_shoot = f"You cannot shoot from within {sight.name(presser)}'s reach. " if ranged else ""
    if ranges_count(sight, who) and reach.closest_approach(sight, who, plan, target) > REACH:
        apart = distance(sight, who, target)
        advice = f"Close on them with dice worth {apart - REACH} or more."
        raise Refused(f"{cannot_shoot}{sight.name(target)} is {apart} m away, out of reach. {advice}")
    if not uses(plan, "damage") and not sight.allies(who):
        raise Refused(f"{cannot_shoot}A melee attack needs at least one damage die.")
