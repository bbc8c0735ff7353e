"""The question of every round: attack, cast, retreat, or something else?"""

from collections.abc import Sequence
from random import Random

from affray_protocol.prompts import Action, Answer, Choice
from affray_protocol.requests import Suggestion
from affray_server.engine import Game, Offer, Question, Reader, Refused, Sight, options_for
from affray_server.kit import conditions, severity
from affray_server.kit.forms import PASS, by_name, one_of, something_else, starting_on_first
from affray_server.kit.targets import aimed_at, at_a_foe, foe_field
from affray_server.rulesets.classic import bot, previews
from affray_server.rulesets.classic.figures import AT_A_BACK
from affray_server.rulesets.classic.plan import PLAN, Plan
from affray_server.rulesets.classic.sheet import SHEET

_RETREAT = f"You leave the fight when your side acts. Until then, foes have {AT_A_BACK:+} against you."


def can_act(reader: Reader, who: str) -> bool:
    return reader.active(who) and not severity.hindrance(reader, who, casting=True)


def obstacle(reader: Reader, who: str, plan: Plan) -> str:
    """The condition that keeps it from this; empty if none does."""
    if plan.action == "pass":
        return ""
    if plan.action == "attack":
        return severity.hindrance(reader, who) or conditions.restraint(reader, who, plan.target)
    if (condition := severity.hindrance(reader, who, casting=True)) or plan.action == "retreat":
        return condition
    spell = reader.need(SHEET, who).spell(plan.using) if plan.action == "cast" else None
    return (
        conditions.restraint(reader, who, plan.target)
        if spell and spell.damage
        else conditions.afraid(reader, who)
    )


def attack_action(sight: Sight, who: str, weapons: Sequence[str] = ()) -> Action:
    hindered = f"You are {condition}." if (condition := severity.hindrance(sight, who)) else ""
    weapon = [starting_on_first("weapon", "With", by_name(weapons))] if weapons else []
    return at_a_foe("attack", "Attack", sight, who, *weapon, disabled=hindered)


def _cast_action(sight: Sight, who: str) -> Action:
    sheet = sight.need(SHEET, who)
    if not (spells := by_name(spell.name for spell in sheet.spells_left)):
        return Action(
            "cast", "Cast a spell", disabled=f"You have no spells{' left' if sheet.spells else ''}."
        )
    foes = sight.foes(who)
    foes_first = options_for(
        foes + [each for each in sight.fighters() if not each.hidden and each not in foes]
    )
    harmful = all(spell.damage for spell in sheet.spells_left)
    likely = foe_field(sight, who).value if harmful else ()
    target = Choice("target", "Target", foes_first, optional=True, value=likely)
    return Action("cast", "Cast a spell", (one_of("spell", "Spell", spells), target))


def _plan(answer: Answer) -> Plan:
    using = answer.text("weapon") or answer.text("spell") or answer.text("text")
    return Plan(answer.action, answer.text("target"), using)


class Declare(Question, frozen=True, tag="classic.declare"):
    def stands(self, game: Reader) -> bool:
        return can_act(game, self.actor)

    def offer(self, sight: Sight) -> Offer:
        who = self.actor
        cast, other = _cast_action(sight, who), something_else("text")
        if fear := conditions.afraid(sight, who):
            cast, other = (Action(each.id, each.label, disabled=f"You are {fear}.") for each in (cast, other))
        attack = attack_action(sight, who, bot.weapon_choices(sight.need(SHEET, who)))
        actions = [attack, cast, Action("retreat", "Retreat"), other, PASS]
        return Offer("What do you do?", actions, Answer("pass"))

    def check(self, sight: Sight, answer: Answer) -> None:
        spell = sight.need(SHEET, self.actor).spell(answer.text("spell"))
        if spell and spell.damage and not answer.text("target"):
            raise Refused(f"{spell.name} does damage, so it needs a target.")
        if condition := obstacle(sight, self.actor, _plan(answer)):
            raise Refused(f"You are {condition}.")

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        who, plan = self.actor, _plan(answer)
        sheet = sight.need(SHEET, who)
        if plan.action == "attack":
            return previews.attack(sight, who, plan.target, sheet.blows(plan.using))
        if plan.action == "cast" and (spell := sheet.spell(plan.using)):
            return previews.spell(sight, spell, plan.target or who)
        return [_RETREAT] if plan.action == "retreat" else []

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        return bot.declaration(sight, self.actor, rng)

    def describe(self, sight: Sight, answer: Answer) -> str:
        plan = _plan(answer)
        match plan.action:
            case "attack":
                return f"attack {sight.name(plan.target)}" + (plan.using and f" with {plan.using}")
            case "cast":
                return f"cast {plan.using}" + (plan.target and f" at {sight.name(plan.target)}")
        return plan.using or plan.action

    def resolve(self, game: Game, answer: Answer) -> None:
        who, plan = self.actor, _plan(answer)
        foe = plan.target if plan.action == "attack" else ""
        game.record("classic.declared", PLAN.put(who, plan), *aimed_at(who, foe))
