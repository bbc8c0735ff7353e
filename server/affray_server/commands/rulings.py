"""The GM's commands that change sheets and the table's options."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Choice, Field, Number, Option, Text
from affray_protocol.requests import Previewed
from affray_protocol.text import listed
from affray_protocol.views import Cue
from affray_server.content.sheets import as_text, filled_in, form, revised
from affray_server.engine.audiences import EVERYONE, GM
from affray_server.engine.command import Command, ruling, who_field
from affray_server.engine.field import BARE, layout_of, measures_movement
from affray_server.engine.fights import is_past_help, note_recovery
from affray_server.engine.game import Game
from affray_server.engine.kinds import GLIMPSE, Options
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import sheet_audience
from affray_server.engine.sheet_fields import sheet_fields

EVERYBODY = "everybody"


def revise(game: Game, who: str, sheet: Any, text: str = "") -> None:
    """Replaces a base sheet by a ruling, and lets the rules draw the consequences."""
    base, before = game.base_sheet(who), game.need(game.ruleset.sheet, who)
    if sheet != base:
        game.set_base_sheet("sheet.revised", who, sheet)
        text = text or f"The GM sets {game.name(who)}'s {_changed(base, sheet)}."
        ruling(game, "sheet.set", text, to=sheet_audience(game, who), about=[who])
        game.ruleset.revised(game, who, before)
        note_recovery(game, who)


def _changed(before: Struct, after: Struct) -> str:
    """Long texts are named but not quoted: notes are for fewer than may hear of the change."""
    fields = sheet_fields(type(after)).values()
    pairs = ((each, getattr(before, each.name), getattr(after, each.name)) for each in fields)
    return listed(
        field.label.lower() + ("" if field.prose else f" to {_brief(new)} (was {_brief(old)})")
        for field, old, new in pairs
        if old != new
    )


def _brief(value: Any) -> str:
    return as_text(value).replace("\n", "; ") or "none"


class Set(Command):
    id, label, group = "set", "Set a value", "Rulings"

    def fields(self, sight: Sight) -> Sequence[Field]:
        fields = sheet_fields(sight.ruleset.sheet.shape).values()
        return [
            who_field(sight.combatants()),
            Choice("field", "Field", tuple(Option(each.name, each.label) for each in fields)),
            Text("value", "Value", 2000, optional=True, hint="Leave it empty to clear a text or a list."),
        ]

    def _sheet(self, reader: Reader, answer: Answer) -> Any:
        sheet = reader.base_sheet(answer.text("who"))
        return revised(sheet, {answer.text("field"): answer.text("value")})

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        changed = _changed(sight.base_sheet(answer.text("who")), self._sheet(sight, answer))
        return Previewed((f"Sets {changed}." if changed else "That is its value already.",))

    def run(self, game: Game, answer: Answer) -> None:
        revise(game, answer.text("who"), self._sheet(game, answer))


def _tell_no_effect(game: Game, who: str, text: str) -> None:
    ruling(game, "ruling.without-effect", text, about=[who], to=GM)


def _tried(game: Game, who: str, amount: int) -> Reader:
    """Harm on a draft, since the line that says what it does has to come before its consequences."""
    draft = Game(game.ruleset, game.state, game.n, game.by, game.random_source, {})
    game.ruleset.harm(draft, who, amount)
    return draft


class Harm(Command):
    id, label, group = "harm", "Deal damage", "Rulings"

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [who_field(sight.combatants(), several=True), Number("amount", "Amount", 1, 10_000)]

    def run(self, game: Game, answer: Answer) -> None:
        amount, kind = answer.number("amount"), game.ruleset.sheet
        for who in answer.picked("who"):
            if is_past_help(game, who) and _tried(game, who, amount).need(kind, who) == game.need(kind, who):
                _tell_no_effect(game, who, f"{game.name(who)} is beyond harm.")
                continue
            text = f"The GM deals {amount} damage to {game.name(who)}."
            ruling(game, "sheet.harmed", text, about=[who], cue=Cue("damage", (who,), amount=amount))
            game.ruleset.harm(game, who, amount)


class Heal(Harm):
    id, label = "heal", "Heal"

    def run(self, game: Game, answer: Answer) -> None:
        amount, kind = answer.number("amount"), game.ruleset.sheet
        for who in answer.picked("who"):
            draft, name = _tried(game, who, -amount), game.name(who)
            if is_past_help(draft, who):
                _tell_no_effect(game, who, f"{name} is beyond healing. To overrule that, edit the sheet.")
            elif draft.need(kind, who) == game.need(kind, who):
                _tell_no_effect(game, who, f"{name} has nothing to heal.")
            else:
                gain = _health(draft, who) - _health(game, who)
                cue = Cue("heal", (who,), amount=gain if 0 < gain < amount else amount)
                ruling(game, "sheet.healed", f"The GM heals {name} by {cue.amount}.", about=[who], cue=cue)
                game.ruleset.harm(game, who, -amount)
                note_recovery(game, who)


def _health(reader: Reader, who: str) -> int:
    return next((meter.value or 0 for meter in reader.portrait(who).meters), 0)


def _everybody(reader: Reader) -> tuple[str, ...]:
    """A rest would put a beaten monster back on its feet."""
    glimpses = ((each.id, reader.need(GLIMPSE, each.id)) for each in reader.combatants())
    return tuple(who for who, glimpse in glimpses if not (glimpse.npc and glimpse.out))


class Rest(Command):
    id, label, group = "rest", "Rest", "Rulings"
    hint = "Wounds carry over from fight to fight until a rest."

    def barred(self, sight: Sight) -> str:
        return "Nobody can rest during a fight." if sight.fighting else ""

    def fields(self, sight: Sight) -> Sequence[Field]:
        who = who_field(sight.combatants(), several=True)
        if not (covered := _everybody(sight)):
            return [who]
        everybody = Option(EVERYBODY, "Everybody", hint="except fallen monsters", covers=covered)
        return [replace(who, options=(everybody, *who.options), several=who.several + 1)]

    def run(self, game: Game, answer: Answer) -> None:
        meant = (_everybody(game) if each == EVERYBODY else (each,) for each in answer.picked("who"))
        for who in dict.fromkeys(chain(*meant)):
            rest(game, who)


def rest(game: Game, who: str) -> None:
    kind = game.ruleset.sheet
    if is_past_help(game, who):
        _tell_no_effect(game, who, f"{game.name(who)} is beyond the help of a rest.")
        return
    if reason := game.ruleset.cannot_rest(game, who):
        _tell_no_effect(game, who, reason)
        return
    sheet = game.ruleset.rest(before := game.need(kind, who))
    # A rest may reset the position to 0, which on a drawn field could be inside a wall.
    if measures_movement(game.ruleset) and layout_of(game) != BARE:
        sheet = replace(sheet, position=before.position)
    rested = kind.put(who, sheet)
    ruling(game, "sheet.rested", f"{game.name(who)} rests.", rested, about=[who])
    game.ruleset.rested(game, who)


def _shows_more(before: Options, after: Options) -> bool:
    return (
        (before.monster_numbers == "none" and after.monster_numbers != "none")
        or after.allies_see_declarations > before.allies_see_declarations
        or after.gm_sees_declarations > before.gm_sees_declarations
    )


class SetOptions(Command):
    id, label, group = "options", "Table options", "Table"

    def fields(self, sight: Sight) -> Sequence[Field]:
        return form(sight.options, running=True)

    def run(self, game: Game, answer: Answer) -> None:
        before = game.options
        after = filled_in(before, form(before, running=True), answer.values)
        if after == before:
            raise Refused("No option was changed.")
        text = f"The GM sets {_changed(before, after)}."
        ruling(game, "options.set", text, game.ruleset.options.set(after), to=EVERYONE)
        game.revealed_secret |= _shows_more(before, after)
        kind = game.ruleset.sheet  # who sees a sheet depends on the options
        game.record("sheets.shown", *(kind.put(who, sheet) for who, sheet in game.all(kind).items()))


COMMANDS = (Set(), Harm(), Heal(), Rest(), SetOptions())
