"""The GM's shelf: prepared encounters, and a library of creatures.

They lie there as scenario files. The shelf is no part of the game, so an undo never takes
away an evening's preparation.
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
from affray_server.engine.audiences import GM
from affray_server.engine.command import Command, options_for, ruling, who_field
from affray_server.engine.facts import Kind, Life
from affray_server.engine.game import Game
from affray_server.engine.kinds import COMBATANT
from affray_server.engine.menu.files import (
    HIDDEN,
    SIDE,
    Cast,
    as_brought_in,
    cast_list,
    enlist_all,
    file_field,
    headcount,
    read_file,
)
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import MAX_COMBATANTS, MAX_NAME
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.scenario_text import write_scenario
from affray_server.engine.scenarios import Billing, built_in

SHELVED = "shelf."  # begins the name of every event that tells of the shelf
MAX_SHELVED, MAX_SHELF_TEXT = 500, 2_000_000
Sort = Literal["encounter", "creature"]


class Shelved(Struct, frozen=True):
    sort: Sort
    name: str
    file: str


SHELF = Kind("shelf", Shelved, audience=GM, life=Life.TABLE)  # by sort and folded name
REPLACE = Toggle("replace", "Replace", hint="One of the same name is then lost for good.")


def cast_of(reader: Reader, shelved: Shelved) -> Cast:
    with dice.as_stored():
        return read_file(reader, shelved.file).combatants


def _shelve(game: Game, sort: Sort, name: str, cast: Cast, *, replacing: bool) -> None:
    key, shelved = f"{sort}:{fold(name)}", Shelved(sort, name, write_scenario(game.ruleset, cast))
    old = game.get(SHELF, key)
    differs = old is not None and old.file != shelved.file
    if differs and not replacing:
        way_out = "Give another name" if sort == "encounter" else "Rename this one"
        raise Refused(f"Another {sort} is kept as {name}. {way_out}, or choose Replace.")
    cast_of(game, shelved)  # what could not be read back is refused now, not on the night
    shelf = {**game.all(SHELF), key: shelved}
    if len(shelf) > MAX_SHELVED or sum(len(each.file) for each in shelf.values()) > MAX_SHELF_TEXT:
        limits = f"{MAX_SHELVED} encounters and creatures, of {MAX_SHELF_TEXT:,} characters in all"
        raise Refused(f"A table keeps {limits}. Forget some first.")
    size = f" ({counted(headcount(cast), 'combatant')})" if sort == "encounter" else ""
    text = f"Kept the {sort} {name}{size}{', in place of the old one' if differs else ''}."
    ruling(game, f"{SHELVED}kept", text, SHELF.put(key, shelved), to=GM)


def on_shelf(sight: Sight, sort: Sort | None = None) -> tuple[Option, ...]:
    return tuple(
        Option(key, each.name if sort else f"{each.name} ({each.sort})")
        for key, each in sorted(sight.all(SHELF).items())
        if sort in (None, each.sort)
    )


def _as_new(reader: Reader, ids: Iterable[str]) -> Cast:
    """Copies of combatants, without their wounds and effects. Twins make one entry."""
    ruleset, combatants = reader.ruleset, (reader.need(COMBATANT, who) for who in ids)
    cast = [
        (Billing(each.breed, each.side, each.hidden), ruleset.as_new(ruleset.unmodified(reader, each.id)))
        for each in combatants
    ]
    firsts = (entry for place, entry in enumerate(cast) if cast.index(entry) == place)
    return [(replace(billing, count=cast.count((billing, sheet))), sheet) for billing, sheet in firsts]


@cache
def _built_in_names(ruleset: Ruleset[Any]) -> tuple[Option, ...]:
    return tuple(Option(name, name) for name in ruleset.scenarios())


class Prepare(Command):
    id, label, group = "prepare", "Prepare an encounter", "Campaign"
    hint = "Kept unseen until you bring it in. Give a built-in scenario, combatants to copy, or a file."

    def fields(self, sight: Sight) -> Sequence[Field]:
        present = options_for(sight.combatants())
        return [
            Text("name", "Name", MAX_NAME),
            Choice("scenario", "Scenario", _built_in_names(sight.ruleset), True, hint="Its monsters alone."),
            Choice("copy", "Copy", present, True, max(len(present), 2), hint="Without wounds or effects."),
            file_field(optional=True),
            REPLACE,
        ]

    def _cast(self, reader: Reader, answer: Answer) -> Cast:
        cast = _as_new(reader, answer.picked("copy"))
        if name := answer.text("scenario"):
            everybody = built_in(name, reader.ruleset.id).combatants
            cast += [each for each in everybody if reader.ruleset.portrait(each[1]).npc] or everybody
        if text := answer.text("file"):
            cast += read_file(reader, text).combatants
        if not cast:
            raise Refused("Say who is in it: give a built-in scenario, combatants to copy, or a file.")
        return cast

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        return cast_list(self._cast(sight, answer))

    def run(self, game: Game, answer: Answer) -> None:
        cast = self._cast(game, answer)
        _shelve(game, "encounter", answer.text("name"), cast, replacing=answer.toggled("replace"))


class Bring(Command):
    id, label, group = "bring", "Bring in an encounter", "Campaign"
    hint = "It stays prepared, for another time."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [Choice("what", "Encounter", on_shelf(sight, "encounter")), HIDDEN, SIDE]

    def cast(self, reader: Reader, answer: Answer) -> Cast:
        return cast_of(reader, reader.need(SHELF, answer.text("what")))

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        return cast_list(as_brought_in(sight, self.cast(sight, answer), answer))

    def run(self, game: Game, answer: Answer) -> None:
        enlist_all(game, as_brought_in(game, self.cast(game, answer), answer))


class Keep(Command):
    id, label, group = "keep", "Keep in the library", "Campaign"
    hint = "Without wounds or effects. One that is hidden stays so."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [who_field(sight.combatants(), several=True), REPLACE]

    def run(self, game: Game, answer: Answer) -> None:
        cast = _as_new(game, answer.picked("who"))
        for billing, sheet in cast:
            if any(fold(other.name) == fold(billing.name) and its != sheet for other, its in cast):
                raise Refused(f"The library keeps one {billing.name}, and these differ. Pick one of them.")
        for billing, sheet in {fold(entry[0].name): entry for entry in cast}.values():
            one = [(replace(billing, count=1), sheet)]
            _shelve(game, "creature", billing.name, one, replacing=answer.toggled("replace"))


class Call(Bring):
    id, label, hint = "call", "Call from the library", ""

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [
            Choice("what", "Creature", on_shelf(sight, "creature")),
            Number("count", "Count", 1, MAX_COMBATANTS, value=1),
            SIDE,
            HIDDEN,
        ]

    def cast(self, reader: Reader, answer: Answer) -> Cast:
        ((billing, sheet),) = super().cast(reader, answer)
        return [(replace(billing, count=answer.number("count")), sheet)]


class Forget(Command):
    id, label, group = "forget", "Forget an encounter or creature", "Campaign"
    confirm = "Forget it? Undo does not bring it back."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [Choice("what", "What", on_shelf(sight))]

    def run(self, game: Game, answer: Answer) -> None:
        shelved = game.need(SHELF, key := answer.text("what"))
        ruling(
            game, f"{SHELVED}forgotten", f"Forgot the {shelved.sort} {shelved.name}.", SHELF.drop(key), to=GM
        )


COMMANDS = (Prepare(), Bring(), Keep(), Call(), Forget())
