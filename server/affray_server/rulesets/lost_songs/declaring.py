"""The question of every round: what do you do with your dice?"""

from collections.abc import Sequence
from random import Random

from affray_protocol.prompts import Action, Allocate, Answer, Choice, Field, Option
from affray_protocol.requests import Suggestion
from affray_server.engine import Game, Offer, Question, Refused, Sight
from affray_server.kit.positions import distance, ranges_count
from affray_server.rulesets.lost_songs import bot, previews, reach, slots
from affray_server.rulesets.lost_songs.drop_dice import countered_by
from affray_server.rulesets.lost_songs.plan import MAIN_ACTIONS, PLAN, Plan, broken_rule, target_of, uses
from affray_server.rulesets.lost_songs.pool import POOL
from affray_server.rulesets.lost_songs.sheet import REACH, SHEET

_SUGGESTIONS = tuple(Option(action, action) for action in MAIN_ACTIONS)


class Declare(Question, frozen=True, tag="lost-songs.declare"):
    def offer(self, sight: Sight) -> Offer:
        who = self.actor
        places = slots.main_slots(sight, who, sight.foes(who)) + slots.other_slots(sight, who)
        fields: list[Field] = [Allocate("dice", "Dice", slots.items_of(sight.need(POOL, who).dice), places)]
        if sight.allies(who):
            fields.append(
                Choice("for", "Help is for", _SUGGESTIONS, optional=True, hint="Your ally decides.")
            )
        actions = [Action("declare", "Declare", tuple(fields)), Action("pass", "Pass")]
        return Offer("Place your dice", actions, Answer("pass"))

    def plan(self, sight: Sight | Game, answer: Answer) -> Plan:
        return slots.plan_from(sight.need(POOL, self.actor).dice, answer)

    def check(self, sight: Sight, answer: Answer) -> None:
        plan = self.plan(sight, answer)
        if rule := broken_rule(plan, shield=sight.need(SHEET, self.actor).shield):
            raise Refused(rule)
        if target := target_of(plan):
            check_attack(sight, self.actor, plan, target)
        for use in uses(plan, "counter"):
            theirs = sight.get(PLAN, use.target)
            if theirs is not None and countered_by(use, theirs) is None:
                raise Refused(f"A counter of {use.face} cancels only a drop die of {use.face} or less.")

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        return previews.preview(sight, self.actor, self.plan(sight, answer))

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        plan, why = bot.choose_plan(sight, self.actor, wits)
        return Suggestion(
            Answer("declare", {"dice": slots.placements(plan)}) if plan else Answer("pass"), why
        )

    def describe(self, sight: Sight, answer: Answer) -> str:
        return slots.in_words(sight, self.plan(sight, answer))

    def gives_away(self, sight: Sight, answer: Answer) -> bool:
        return bool(uses(self.plan(sight, answer), "attack", "bind", "help", "counter"))

    def resolve(self, game: Game, answer: Answer) -> None:
        game.record("lost-songs.declared", PLAN.put(self.actor, self.plan(game, answer)))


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
