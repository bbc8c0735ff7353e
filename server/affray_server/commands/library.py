"""The GM's library: prepared encounters and creatures, each stored as a scenario file.

It is no part of the game, so an undo never takes away an evening's preparation.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Choice, Field, Number, Option, Text, Toggle
from affray_protocol.requests import Previewed
from affray_protocol.text import counted, fold
from affray_server import dice
from affray_server.commands.lineups import (
    HIDDEN,
    ITS_FIELD,
    SIDE,
    Lineup,
    add_all_to_roster,
    as_brought_in,
    encounter_preview,
    field_brought,
    field_words,
    file_field,
    headcount,
    lineup_preview,
    on_the_field,
    read_file,
)
from affray_server.content.scenario_writer import write_scenario
from affray_server.content.scenarios import RosterEntry, Scenario, built_in
from affray_server.engine.audiences import GM
from affray_server.engine.command import Command, options_for, ruling, who_field
from affray_server.engine.facts import Kind, Life
from affray_server.engine.field import BARE, Layout, layout_of, measures_movement
from affray_server.engine.game import Game
from affray_server.engine.kinds import COMBATANT
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import MAX_COMBATANTS, MAX_NAME
from affray_server.engine.ruleset import Ruleset

LIBRARY_EVENT = "shelf."  # begins the name of every event about the library
MAX_LIBRARY_ENTRIES, MAX_LIBRARY_TEXT = 500, 2_000_000
Sort = Literal["encounter", "creature"]


class LibraryEntry(Struct, frozen=True):
    sort: Sort
    name: str
    file: str


LIBRARY = Kind("shelf", LibraryEntry, audience=GM, life=Life.TABLE)  # by sort and folded name
REPLACE = Toggle("replace", "Replace", hint="Overwrites an entry of the same name. This cannot be undone.")


def scenario_of(reader: Reader, kept: LibraryEntry) -> Scenario:
    with dice.as_stored():
        return read_file(reader, kept.file)


def _add_to_library(
    game: Game, sort: Sort, name: str, lineup: Lineup, field: Layout = BARE, *, replacing: bool
) -> None:
    file = write_scenario(game.ruleset, lineup, field=field)
    key, kept = f"{sort}:{fold(name)}", LibraryEntry(sort, name, file)
    old = game.get(LIBRARY, key)
    differs = old is not None and old.file != kept.file
    if differs and not replacing:
        way_out = "Give another name" if sort == "encounter" else "Rename this one"
        raise Refused(f"Another {sort} is kept as {name}. {way_out}, or choose Replace.")
    scenario_of(game, kept)  # what could not be read back is refused at once
    library = {**game.all(LIBRARY), key: kept}
    characters = sum(len(each.file) for each in library.values())
    if len(library) > MAX_LIBRARY_ENTRIES or characters > MAX_LIBRARY_TEXT:
        limits = f"{MAX_LIBRARY_ENTRIES} encounters and creatures, of {MAX_LIBRARY_TEXT:,} characters in all"
        raise Refused(f'This table cannot keep more than {limits}. Remove some with "forget".')
    also = "" if field == BARE else " and a field"
    size = f" ({counted(headcount(lineup), 'combatant')}{also})" if sort == "encounter" else ""
    text = f"Kept the {sort} {name}{size}{', in place of the old one' if differs else ''}."
    ruling(game, f"{LIBRARY_EVENT}kept", text, LIBRARY.put(key, kept), to=GM)


def library_options(sight: Sight, sort: Sort | None = None) -> tuple[Option, ...]:
    return tuple(
        Option(key, each.name if sort else f"{each.name} ({each.sort})")
        for key, each in sorted(sight.all(LIBRARY).items())
        if sort in (None, each.sort)
    )


def _as_new(reader: Reader, ids: Iterable[str], *, with_field: bool = False) -> Lineup:
    """Copies of combatants, without their wounds and effects. Twins make one entry."""
    ruleset, combatants = reader.ruleset, (reader.need(COMBATANT, who) for who in ids)
    lineup = []
    for each in combatants:
        entry, sheet = RosterEntry(each.breed, each.side, each.hidden), reader.base_sheet(each.id)
        new = ruleset.as_new(sheet)
        if with_field:
            entry = on_the_field(reader, each.id, entry)
            new = replace(new, position=sheet.position) if measures_movement(ruleset) else new
        lineup.append((entry, new))
    firsts = (each for place, each in enumerate(lineup) if lineup.index(each) == place)
    return [(replace(entry, count=lineup.count((entry, sheet))), sheet) for entry, sheet in firsts]


@cache
def _built_in_names(ruleset: Ruleset[Any]) -> tuple[Option, ...]:
    return tuple(Option(name, name) for name in ruleset.scenarios())


class Prepare(Command):
    id, label, group = "prepare", "Prepare an encounter", "Campaign"
    hint = "Saves an encounter for later, unseen by players. Give a scenario, combatants to copy, or a file."
    reads_a_file = True

    def fields(self, sight: Sight) -> Sequence[Field]:
        present = options_for(sight.combatants())
        return [
            Text("name", "Name", MAX_NAME),
            Choice(
                "scenario",
                "Scenario",
                _built_in_names(sight.ruleset),
                True,
                hint="Only the scenario's monsters are taken.",
            ),
            Choice(
                "copy",
                "Copy",
                present,
                True,
                max(len(present), 2),
                hint="The copies have no wounds or effects.",
            ),
            file_field(optional=True),
            REPLACE,
            Toggle(
                "field",
                "With this field",
                hint="Saves the table's current field with it. If this is off, a file keeps its own field.",
            ),
        ]

    def _encounter(self, reader: Reader, answer: Answer) -> tuple[Lineup, Layout]:
        lineup, field = _as_new(reader, answer.picked("copy"), with_field=answer.toggled("field")), BARE
        if name := answer.text("scenario"):
            scenario = built_in(name, reader.ruleset.id)
            everybody, field = scenario.combatants, scenario.field
            lineup += [each for each in everybody if reader.ruleset.portrait(each[1]).npc] or everybody
        if text := answer.text("file"):
            scenario = read_file(reader, text)
            if scenario.map:
                raise Refused(
                    "This file uses a map picture. "
                    'Upload the file, add the picture with "map", and then use "prepare" with "field".'
                )
            lineup += scenario.combatants
            field = field if scenario.field == BARE else scenario.field
        field = layout_of(reader) if answer.toggled("field") else field
        if not lineup and field == BARE:
            raise Refused("The encounter is empty. Give a built-in scenario, combatants to copy, or a file.")
        return lineup, field

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        lineup, field = self._encounter(sight, answer)
        return replace(lineup_preview(lineup), lines=() if field == BARE else (field_words(field),))

    def run(self, game: Game, answer: Answer) -> None:
        lineup, field = self._encounter(game, answer)
        _add_to_library(
            game, "encounter", answer.text("name"), lineup, field, replacing=answer.toggled("replace")
        )


class Bring(Command):
    id, label, group = "bring", "Bring in an encounter", "Campaign"
    reads_a_file = True
    hint = "The encounter stays saved, so you can use it again."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [Choice("what", "Encounter", library_options(sight, "encounter")), HIDDEN, SIDE, ITS_FIELD]

    def scenario(self, reader: Reader, answer: Answer) -> Scenario:
        return scenario_of(reader, reader.need(LIBRARY, answer.text("what")))

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        kept = self.scenario(sight, answer)
        return encounter_preview(
            as_brought_in(sight, kept.combatants, answer), field_brought(sight, kept, answer), kept
        )

    def run(self, game: Game, answer: Answer) -> None:
        kept = self.scenario(game, answer)
        add_all_to_roster(
            game, as_brought_in(game, kept.combatants, answer), field_brought(game, kept, answer)
        )


class Keep(Command):
    id, label, group = "keep", "Keep at this table", "Campaign"
    hint = "Saves a copy without wounds or effects. A hidden creature is saved as hidden."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [who_field(sight.combatants(), several=True), REPLACE]

    def run(self, game: Game, answer: Answer) -> None:
        lineup = _as_new(game, answer.picked("who"))
        for entry, sheet in lineup:
            if any(fold(other.name) == fold(entry.name) and its != sheet for other, its in lineup):
                raise Refused(
                    f"These combatants named {entry.name} have different "
                    "sheets, and only one can be kept. Pick one."
                )
        for entry, sheet in {fold(each[0].name): each for each in lineup}.values():
            one = [(replace(entry, count=1), sheet)]
            _add_to_library(game, "creature", entry.name, one, replacing=answer.toggled("replace"))


class Call(Bring):
    id, label, hint = "call", "Add a kept creature", ""

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [
            Choice("what", "Creature", library_options(sight, "creature")),
            Number("count", "Count", 1, MAX_COMBATANTS, value=1),
            SIDE,
            HIDDEN,
        ]

    def scenario(self, reader: Reader, answer: Answer) -> Scenario:
        kept = super().scenario(reader, answer)
        ((entry, sheet),) = kept.combatants
        return kept._replace(combatants=[(replace(entry, count=answer.number("count")), sheet)])


class Forget(Command):
    id, label, group = "forget", "Forget an encounter or creature", "Campaign"
    confirm = "Forget it? Undo does not bring it back."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [Choice("what", "What", library_options(sight))]

    def run(self, game: Game, answer: Answer) -> None:
        kept = game.need(LIBRARY, key := answer.text("what"))
        ruling(
            game,
            f"{LIBRARY_EVENT}forgotten",
            f"Forgot the {kept.sort} {kept.name}.",
            LIBRARY.drop(key),
            to=GM,
        )


COMMANDS = (Prepare(), Bring(), Keep(), Call(), Forget())
