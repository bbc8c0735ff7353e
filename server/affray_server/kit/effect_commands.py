"""The GM's modifiers, conditions and timed effects."""

from collections.abc import Sequence
from typing import Any, cast

from msgspec import inspect

from affray_protocol.prompts import Answer, Choice, Field, Number, Option, Text, Toggle
from affray_protocol.text import listed
from affray_server.engine import Command, Game, Refused, Sight, options_for, who_field
from affray_server.engine.reader import SheetRules
from affray_server.engine.sheet_fields import SheetField, sheet_fields
from affray_server.kit import effects
from affray_server.kit.effects import Effect, Moment
from affray_server.kit.forms import by_name, one_of

MAX_EFFECTS = 40  # on one combatant
_UNTIL = (
    Option("fight-end", "the fight ends"),
    Option("round-end", "the round ends"),
    Option("turn-start", "a turn starts"),
    Option("turn-end", "a turn ends"),
    Option("lifted", "lifted"),
)


def _adjustable(ruleset: SheetRules[Any]) -> dict[str, SheetField]:
    """Not what play changes meanwhile, such as wounds: taking the modifier off would then go wrong."""
    allowed = getattr(ruleset, "adjustable", ())
    barred = ("position", *getattr(ruleset, "not_adjustable", ()))
    return {
        name: field
        for name, field in sheet_fields(ruleset.sheet.shape).items()
        if isinstance(field.shape, inspect.IntType) and not field.nullable
        if name in allowed or not (field.running or name in barred)
    }


def _vet_floor(game: Game, who: str, name: str) -> None:
    field = _adjustable(game.ruleset)[name]
    value = getattr(game.base_sheet(who), name) + sum(by for each, by in game.modifiers(who) if each == name)
    if field.least is not None and value < field.least:
        what = f"{game.name(who)}'s {field.label.lower()}"
        raise Refused(f"That would take {what} to {value}, and the least is {field.least}.")


class AddEffect(Command):
    id, label, group = "effect", "Add an effect", "Rulings"
    hint = "Adds a condition, a modifier to a number on the sheet, or both."

    def fields(self, sight: Sight) -> Sequence[Field]:
        known = listed(getattr(sight.ruleset, "conditions", ()))
        numbers = tuple(Option(name, each.label) for name, each in _adjustable(sight.ruleset).items())
        return [
            who_field(sight.combatants(), several=True),
            Text(
                "name", "Name", 40, hint=known and f"The rules know {known}. Any other name is only a label."
            ),
            Choice("adjusts", "Adjusts", numbers, optional=True),
            Number("by", "By", -100, 100, optional=True),
            Choice(
                "until",
                "Until",
                _UNTIL,
                optional=True,
                hint="Leave it empty to use Rounds. If both are empty, the effect lasts for the fight.",
            ),
            Number(
                "rounds",
                "Rounds",
                1,
                600,
                optional=True,
                hint="How many rounds it lasts, counting this one. If it lasts until a turn, how many turns.",
            ),
            Choice(
                "whose",
                "Whose turn",
                options_for(sight.combatants()),
                optional=True,
                hint="Leave it empty for the affected fighter's own turn.",
            ),
            Toggle("secret", "Secret", hint="Only the GM sees a secret effect."),
        ]

    def run(self, game: Game, answer: Answer) -> None:
        field, by, rounds = answer.text("adjusts"), answer.number("by"), answer.number("rounds")
        if bool(field) != bool(by):
            raise Refused("A modifier needs both what it adjusts and by how much.")
        if field and answer.toggled("secret"):
            raise Refused("A secret effect cannot adjust a number, since the change would show.")
        if rounds and answer.text("until") in ("fight-end", "lifted"):
            raise Refused("That choice of Until does not count rounds. Leave either Rounds or Until empty.")
        implied = "turn-start" if answer.text("whose") else "round-end" if rounds else "fight-end"
        for who in answer.picked("who"):
            if len(effects.on(game, who)) >= MAX_EFFECTS:
                raise Refused(f"{game.name(who)} has {MAX_EFFECTS} effects already. Lift one first.")
            whose = answer.text("whose") or who
            if game.hidden(whose) and not game.hidden(who) and not answer.toggled("secret"):
                raise Refused(
                    f"{game.name(whose)} is hidden, and waiting for its turn would give it away. "
                    "Give rounds instead."
                )
            effect = Effect(
                answer.text("name"),
                cast(Moment, answer.text("until") or implied),
                rounds or 1,
                whose,
                ((field, by),) if field else (),
                secret=answer.toggled("secret"),
            )
            effects.begin(game, who, effect)
            if by < 0:
                _vet_floor(game, who, field)


class LiftEffect(Command):
    id, label, group = "lift", "Lift an effect", "Rulings"

    def fields(self, sight: Sight) -> Sequence[Field]:
        bearers = [each for each in sight.combatants() if effects.on(sight, each.id)]
        names = by_name(effect.name for each in bearers for effect in effects.on(sight, each.id))
        return [who_field(bearers, several=True), one_of("effect", "Effect", names)]

    def run(self, game: Game, answer: Answer) -> None:
        name = answer.text("effect")
        for who in answer.picked("who"):
            if all(effect.name != name for effect in effects.on(game, who)):
                raise Refused(f"{game.name(who)} is under no such effect.")
            effects.lift(game, who, name)
