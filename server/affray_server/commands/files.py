"""Sheets as files: down to keep, and up to bring to another table."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Choice, Field, Text, Toggle
from affray_protocol.requests import Previewed
from affray_protocol.text import counted, fold
from affray_protocol.views import Download, Panel
from affray_server.commands.seats import hand_over, one_character_each, played
from affray_server.content.scenario_writer import file_name, write_scenario
from affray_server.content.scenarios import MAX_SCENARIO, RosterEntry, Scenario, read_scenario
from affray_server.engine.audiences import GM, PLAYERS
from affray_server.engine.command import Command, options_for
from affray_server.engine.game import Game
from affray_server.engine.kinds import SEAT, TITLE
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import MAX_COMBATANTS, MAX_NAME, check_room, enlist
from affray_server.engine.sides import monster_sides, party_sides

Lineup = list[tuple[RosterEntry, Any]]  # each with its sheet
MAX_PLAYERS_FILE = 50_000  # characters; every table waits while one is parsed
HIDDEN = Toggle("hidden", "Hidden", hint="Only the GM will know that they exist.")
SIDE = Text("side", "Side", MAX_NAME, optional=True, hint="If empty, monsters join your other monsters.")


def file_field(length: int = MAX_SCENARIO, *, optional: bool = False) -> Text:
    return Text("file", "File", length, optional, lines=True, hint="A scenario or a sheet: TOML or JSON.")


def read_file(reader: Reader, text: str) -> Scenario:
    try:
        scenario = read_scenario(text, reader.ruleset.id)
    except Refused as error:
        raise Refused(f"The file: {error}") from None
    if not scenario.combatants:
        raise Refused("The file has no combatant. Write [[combatants]] above each.")
    if (count := headcount(scenario.combatants)) > MAX_COMBATANTS:
        raise Refused(f"The file has {count:,} combatants, and a table holds {MAX_COMBATANTS} at most.")
    return scenario


def headcount(cast: Lineup) -> int:
    return sum(billing.count for billing, _ in cast)


def lineup_preview(cast: Lineup) -> Previewed:
    rows = tuple((each.name, str(each.count), each.side, "yes" if each.hidden else "no") for each, _ in cast)
    title = counted(headcount(cast), "combatant")
    return Previewed(panels=(Panel(title, columns=("Name", "Count", "Side", "Hidden"), rows=rows),))


def as_brought_in(reader: Reader, cast: Lineup, answer: Answer) -> Lineup:
    """With the answer's `HIDDEN` and `SIDE`."""
    if answer.toggled("hidden"):
        cast = [(replace(billing, hidden=True), sheet) for billing, sheet in cast]
    if side := answer.text("side"):
        return [(replace(billing, side=side), sheet) for billing, sheet in cast]
    return _joining_the_monsters(reader, cast)


def _joining_the_monsters(reader: Reader, cast: Lineup) -> Lineup:
    """Characters and their allies keep their sides. Of rival monsters, only the first side joins."""
    characters = (billing.side for billing, sheet in cast if not reader.ruleset.portrait(sheet).npc)
    kept = {fold(side) for side in (*party_sides(reader), *characters)}
    monsters = [billing for billing, _ in cast if fold(billing.side) not in kept]
    present = monster_sides(reader, hidden=all(billing.hidden for billing in monsters))
    if not monsters or not present or any(fold(each.side) in map(fold, present) for each in monsters):
        return cast
    joining = fold(monsters[0].side)
    return [
        (replace(billing, side=present[0]) if fold(billing.side) == joining else billing, sheet)
        for billing, sheet in cast
    ]


def enlist_all(game: Game, cast: Lineup) -> None:
    check_room(game.sight(game.by), headcount(cast))
    for each, sheet in cast:
        enlist(game, each.name, each.side, sheet, hidden=each.hidden, count=each.count)
        game.revealed_secret |= not each.hidden  # what the GM had prepared is in view


class DownloadSheets(Command):
    id, label, group = "download", "Download sheets", "Files"
    open_to, preview_only = GM | PLAYERS, True

    def barred(self, sight: Sight) -> str:
        return "" if played(sight) else "You have no sheet to download."

    def fields(self, sight: Sight) -> Sequence[Field]:
        options = options_for(played(sight))
        hint = "Pick nobody for the whole table, as a scenario." if sight.is_gm else ""
        return [Choice("who", "Who", options, optional=True, several=max(len(options), 2), hint=hint)]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        ruleset, picked, title = sight.ruleset, answer.picked("who"), sight.need(TITLE)
        cast = [
            (RosterEntry(each.name, each.side, each.hidden), sight.base_sheet(each.id))
            for each in played(sight)
            if each.id in picked or not picked
        ]
        if sight.is_gm and not picked:
            text = write_scenario(ruleset, cast, title, sight.options)
        else:
            title, text = cast[0][0].name if len(cast) == 1 else "Sheets", write_scenario(ruleset, cast)
        download = Download(file_name(title, ".toml"), text)
        return Previewed(panels=(Panel(title, f"{counted(len(cast), 'sheet')}.", downloads=(download,)),))


class UploadSheets(Command):
    id, label, group = "upload", "Upload sheets", "Files"
    hint = "Adds the file's combatants, wounds and all. The table's options stay as they are."
    open_to = GM | PLAYERS

    def barred(self, sight: Sight) -> str:
        return "" if sight.is_gm else one_character_each(sight)

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [file_field(), HIDDEN, SIDE] if sight.is_gm else [file_field(MAX_PLAYERS_FILE)]

    def _cast(self, sight: Sight, answer: Answer) -> Lineup:
        cast = read_file(sight, answer.text("file")).combatants
        if sight.is_gm:
            return as_brought_in(sight, cast, answer)
        name = sight.need(SEAT, sight.seat).name
        mine = [each for each in cast if fold(each[0].name) == fold(name)] or cast
        if headcount(mine) > 1:
            raise Refused(
                f"A player brings one character, and this file has {headcount(mine)}. Keep only yours."
            )
        return [(RosterEntry(billing.name, billing.side), sheet) for billing, sheet in mine]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        return lineup_preview(self._cast(sight, answer))

    def run(self, game: Game, answer: Answer) -> None:
        cast = self._cast(game.sight(game.by), answer)
        if game.by.role == "gm":
            enlist_all(game, cast)
            return
        ((billing, sheet),) = cast
        for who in enlist(game, billing.name, billing.side, sheet):
            hand_over(game, who, game.by.seat)


COMMANDS = (DownloadSheets(), UploadSheets())
