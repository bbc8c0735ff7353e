"""Adding, changing, hiding and removing combatants."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from affray_protocol.prompts import Answer, Choice, Field, Number, Text, Toggle
from affray_protocol.requests import Previewed
from affray_server.commands.control import hand_over, one_character_each
from affray_server.commands.rulings import revise
from affray_server.content.scenarios import MAX_SCENARIO
from affray_server.content.sheets import LONG_TEXT, filled_in, form, form_values
from affray_server.engine import roster
from affray_server.engine.audiences import PLAYERS
from affray_server.engine.command import Command, ruling, who_field
from affray_server.engine.fights import end_if_decided, ending_if_unopposed
from affray_server.engine.game import Game
from affray_server.engine.kinds import COMBATANT, GLIMPSE
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import (
    MAX_COMBATANTS,
    MAX_NAME,
    add_to_roster,
    monster_sides,
    remove_from_roster,
)


def name_and_side_fields(sight: Sight, *, npc: bool) -> list[Field]:
    """A new combatant's name and side. The side starts as the one that its like are on."""
    likely = sight.cached(_monsters_side if npc else _characters_side)
    return [Text("name", "Name", MAX_NAME), Text("side", "Side", MAX_NAME, value=likely)]


def _monsters_side(reader: Reader) -> str:
    return next(iter(monster_sides(reader)), "Foes")


def _characters_side(reader: Reader) -> str:
    known = (each for each in reader.combatants() if not each.hidden)  # or the side would betray one
    return next((each.side for each in known if not reader.need(GLIMPSE, each.id).npc), "Party")


def _new_sheet(reader: Reader, answer: Answer) -> Any:
    example = reader.ruleset.example
    return filled_in(example, form(example, running=False), answer.values)


def _marked(field: Field, marks: Mapping[str, int | str]) -> Field:
    if (mark := marks.get(field.id)) is None:
        return field
    return replace(field, value=(mark,) if isinstance(field, Choice) else mark)


def _monster_form(reader: Reader) -> list[Field]:
    marks = reader.ruleset.monster_marks
    return [_marked(each, marks) for each in form(reader.ruleset.example, running=False)]


class Add(Command):
    id, label, group = "add", "Add a combatant", "Combatants"
    acts_for_many = True

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [
            *name_and_side_fields(sight, npc=True),
            Number("count", "Count", 1, MAX_COMBATANTS, value=1),
            Toggle("hidden", "Hidden", hint="Only the GM can see a hidden combatant."),
            *sight.cached(_monster_form),
        ]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        if sight.ruleset.portrait(_new_sheet(sight, answer)).npc or not sight.is_gm:
            return Previewed()
        return Previewed(("It is a character: everybody sees its sheet, and a player can take it.",))

    def run(self, game: Game, answer: Answer) -> None:
        name, side, sheet = answer.text("name"), answer.text("side"), _new_sheet(game, answer)
        add_to_roster(game, name, side, sheet, hidden=answer.toggled("hidden"), count=answer.number("count"))


class Make(Add):
    id, label, group = "make", "Make a character", "Character"
    open_to = PLAYERS

    def barred(self, sight: Sight) -> str:
        return one_character_each(sight)

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [*name_and_side_fields(sight, npc=False), *form(sight.ruleset.example, running=False)]

    def run(self, game: Game, answer: Answer) -> None:
        (who,) = add_to_roster(game, answer.text("name"), answer.text("side"), _new_sheet(game, answer))
        hand_over(game, who, game.by.seat)


def _widened(field: Field) -> Field:
    """A sheet that came from a file may have longer lists than anybody types."""
    is_list = isinstance(field, Text) and field.length == LONG_TEXT
    return replace(field, length=MAX_SCENARIO) if is_list else field


class Edit(Command):
    id, label, group = "edit", "Edit the sheet", "Combatants"
    prefill = True

    def fields(self, sight: Sight) -> Sequence[Field]:
        names = [Text("name", "Name", MAX_NAME), Text("side", "Side", MAX_NAME)]
        sheet = map(_widened, form(sight.ruleset.example, running=True))
        return [who_field(sight.combatants()), *names, *sheet]

    def fill(self, sight: Sight, draft: Answer) -> Answer:
        who = draft.text("who")
        combatant, sheet = sight.need(COMBATANT, who), sight.base_sheet(who)
        current = {"name": combatant.name, "side": combatant.side, **form_values(sheet)}
        return Answer(self.id, current | draft.values)

    def _sheet(self, reader: Reader, answer: Answer) -> Any:
        sheet = reader.base_sheet(answer.text("who"))
        return filled_in(sheet, form(sheet, running=True), answer.values)

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        self._sheet(sight, answer)
        return Previewed()

    def run(self, game: Game, answer: Answer) -> None:
        who = answer.text("who")
        old = game.need(COMBATANT, who)
        with ending_if_unopposed(game):
            roster.rename(game, who, answer.text("name"), answer.text("side"))
            if (new := game.need(COMBATANT, who)) != old:
                text = f"{old.name} is now {new.name}, of {new.side}."
                ruling(game, "combatant.edited", text, about=[who])
        revise(game, who, self._sheet(game, answer))


class Hide(Command):
    id, label, group = "hide", "Hide", "Combatants"
    hint = "Only the GM can see a hidden combatant, and the fight never waits for it."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [who_field((each for each in sight.combatants() if not each.hidden), several=True)]

    def run(self, game: Game, answer: Answer) -> None:
        for who in answer.picked("who"):
            roster.hide(game, who)
        if all(each.hidden for each in game.fighters()):
            end_if_decided(game)


class Reveal(Command):
    id, label, group = "reveal", "Reveal", "Combatants"

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [who_field((each for each in sight.combatants() if each.hidden or each.unseen), several=True)]

    def run(self, game: Game, answer: Answer) -> None:
        for who in answer.picked("who"):
            roster.reveal(game, who)


class Remove(Command):
    id, label, group = "remove", "Remove", "Combatants"
    hint = "Only Undo brings it back. If a character will return later, bench it instead."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [who_field(sight.combatants(), several=True)]

    def run(self, game: Game, answer: Answer) -> None:
        with ending_if_unopposed(game):
            for who in answer.picked("who"):
                remove_from_roster(game, who)


class Bench(Command):
    id, label, group = "bench", "Bench", "Combatants"
    hint = "The combatant sits out until you bring it back, and keeps its wounds."
    benched = True

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [
            who_field((each for each in sight.combatants() if each.benched != self.benched), several=True)
        ]

    def run(self, game: Game, answer: Answer) -> None:
        with ending_if_unopposed(game):
            for who in answer.picked("who"):
                roster.set_benched(game, who, self.benched)


class Unbench(Bench):
    id, label, hint = "unbench", "Bring back", ""
    benched = False


COMMANDS = (Add(), Edit(), Hide(), Reveal(), Bench(), Unbench(), Remove(), Make())
