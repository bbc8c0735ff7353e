"""The question of every round: attack, cast, retreat, or something else?"""

from collections.abc import Sequence
from random import Random

from affray_protocol.prompts import Action, Answer, Choice, Field, Option, Text
from affray_protocol.requests import Suggestion
from affray_server.engine import Game, Offer, Question, Reader, Refused, Sight, options_for
from affray_server.kit import severity
from affray_server.rulesets.classic import bot, previews
from affray_server.rulesets.classic.figures import AT_A_BACK
from affray_server.rulesets.classic.plan import PLAN, Plan
from affray_server.rulesets.classic.sheet import SHEET

_RETREAT = f"You leave the fight when your side acts. Until then, foes have {AT_A_BACK:+} against you."


def can_act(reader: Reader, who: str) -> bool:
    return reader.active(who) and not severity.hindrance(reader, who, casting=True)


def attack_action(sight: Sight, who: str, weapons: Sequence[str] = ()) -> Action:
    foes = options_for(sight.foes(who))
    if hindrance := severity.hindrance(sight, who):
        return Action("attack", "Attack", disabled=f"You cannot attack: you are {hindrance}.")
    if not foes:
        return Action("attack", "Attack", disabled="There is no foe in sight.")
    fields: list[Field] = [Choice("target", "Target", foes, value=(foes[0].id,) if len(foes) == 1 else ())]
    if weapons:
        fields.append(Choice("weapon", "With", _named(weapons), value=(weapons[0],)))
    return Action("attack", "Attack", tuple(fields))


def _cast_action(sight: Sight, who: str) -> Action:
    sheet = sight.need(SHEET, who)
    if not (names := list(dict.fromkeys(spell.name for spell in sheet.spells_left))):
        return Action("cast", "Cast", disabled=f"You have no spells{' left' if sheet.spells else ''}.")
    targets = options_for(each for each in sight.fighters() if not each.hidden)
    spell = Choice("spell", "Spell", _named(names), value=tuple(names) if len(names) == 1 else ())
    return Action("cast", "Cast", (spell, Choice("target", "Target", targets, optional=True)))


def _named(names: Sequence[str]) -> tuple[Option, ...]:
    """The name is the id, so that a declaration can be put in words for those who cannot see the sheet."""
    return tuple(Option(name, name) for name in names)


def _plan(answer: Answer) -> Plan:
    using = answer.text("weapon") or answer.text("spell") or answer.text("text")
    return Plan(answer.action, answer.text("target"), using)


class Declare(Question, frozen=True, tag="classic.declare"):
    def stands(self, game: Reader) -> bool:
        return can_act(game, self.actor)

    def offer(self, sight: Sight) -> Offer:
        who = self.actor
        actions = [
            attack_action(sight, who, bot.weapon_choices(sight.need(SHEET, who))),
            _cast_action(sight, who),
            Action("retreat", "Retreat"),
            Action("other", "Other", (Text("text", "What you do", 200),), hint="The GM rules on it."),
            Action("pass", "Pass"),
        ]
        return Offer("What do you do?", actions, Answer("pass"))

    def check(self, sight: Sight, answer: Answer) -> None:
        spell = sight.need(SHEET, self.actor).spell(answer.text("spell"))
        if spell and spell.damage and not answer.text("target"):
            raise Refused(f"{spell.name} does damage, so it needs a target.")

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        who, plan = self.actor, _plan(answer)
        sheet = sight.need(SHEET, who)
        if plan.action == "attack":
            return previews.attack(sight, who, plan.target, sheet.blows(plan.using))
        if plan.action == "cast" and (spell := sheet.spell(plan.using)):
            return previews.spell(sight, spell, plan.target or who)
        return [_RETREAT] if plan.action == "retreat" else []

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        return bot.declaration(sight, self.actor, wits)

    def describe(self, sight: Sight, answer: Answer) -> str:
        plan = _plan(answer)
        match plan.action:
            case "attack":
                return f"attack {sight.name(plan.target)}" + (plan.using and f" with {plan.using}")
            case "cast":
                return f"cast {plan.using}" + (plan.target and f" at {sight.name(plan.target)}")
        return plan.using or plan.action

    def resolve(self, game: Game, answer: Answer) -> None:
        game.record("classic.declared", PLAN.put(self.actor, _plan(answer)))
