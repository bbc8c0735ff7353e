"""Downloading sheets as files, and uploading them to a table."""

from collections.abc import Callable, Sequence

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Choice, Field
from affray_protocol.requests import Previewed
from affray_protocol.text import counted, fold
from affray_protocol.views import Download, Panel
from affray_server.commands.control import hand_over, one_character_each, played
from affray_server.commands.lineups import (
    HIDDEN,
    ITS_FIELD,
    OWN_SIDES,
    SIDE,
    Lineup,
    add_all_to_roster,
    as_brought_in,
    encounter_preview,
    field_brought,
    file_field,
    headcount,
    on_the_field,
    read_file,
)
from affray_server.content.scenario_writer import file_name, write_scenario
from affray_server.content.scenarios import MAX_SCENARIO, RosterEntry, Scenario
from affray_server.engine.audiences import GM, PLAYERS
from affray_server.engine.command import Command, options_for
from affray_server.engine.field import BARE, Layout, layout_of
from affray_server.engine.game import Game
from affray_server.engine.kinds import SEAT, TITLE, Combatant
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import (
    add_to_roster,
)

MAX_PLAYERS_FILE = 50_000  # characters; every table waits while one is parsed


def _entry(reader: Reader, combatant: Combatant, *, whole_table: bool, with_field: bool) -> RosterEntry:
    """A sheet that is taken elsewhere leaves its bench and its field behind."""
    one_of = "" if combatant.name == combatant.breed else combatant.breed
    benched = whole_table and combatant.benched
    entry = RosterEntry(combatant.name, combatant.side, combatant.hidden, benched=benched, one_of=one_of)
    return on_the_field(reader, combatant.id, entry) if with_field else entry


def _fits(text: str) -> bool:
    """Whether it can be uploaded. Bytes are counted, since a frame's limit is in those."""
    return len(text.encode()) <= MAX_SCENARIO


def _in_parts(lineup: Lineup, field: Layout, write: Callable[[Lineup, Layout], str]) -> list[str]:
    """Files that can each be uploaded. The first has the field, and perhaps nothing else."""
    text, half = write(lineup, field), len(lineup) // 2
    if _fits(text) or len(lineup) + (field != BARE) <= 1:
        return [text]
    return _in_parts(lineup[:half], field, write) + _in_parts(lineup[half:], BARE, write)


class DownloadSheets(Command):
    id, label, group = "download", "Download sheets", "Files"
    open_to, preview_only = GM | PLAYERS, True

    def barred(self, sight: Sight) -> str:
        return "" if played(sight) else "You have no sheet to download."

    def fields(self, sight: Sight) -> Sequence[Field]:
        options = options_for(played(sight))
        hint = "Pick nobody to download the whole table as a scenario." if sight.is_gm else ""
        return [Choice("who", "Who", options, optional=True, several=max(len(options), 2), hint=hint)]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        ruleset, picked, title = sight.ruleset, answer.picked("who"), sight.need(TITLE)
        whole_table = sight.is_gm and not picked
        field = layout_of(sight) if whole_table else BARE

        def write(part: Lineup, field: Layout) -> str:
            if not whole_table:
                return write_scenario(ruleset, part)
            return write_scenario(ruleset, part, title, sight.options, field)

        def write_part(part: Lineup, field: Layout) -> str:
            """Without that line, a later file's monsters would join an earlier one's."""
            return f"own_sides = true\n{write(part, field)}"

        # A field cannot be split, since each upload replaces the last.
        if left_out := not _fits(write_part([], field)):
            field = BARE
        with_field = whole_table and not left_out
        lineup = [
            (_entry(sight, each, whole_table=whole_table, with_field=with_field), sight.base_sheet(each.id))
            for each in played(sight)
            if each.id in picked or not picked
        ]
        if not whole_table:
            title = lineup[0][0].name if len(lineup) == 1 else "Sheets"
        parts = _in_parts(lineup, field, write)
        if several := len(parts) > 1:
            parts = _in_parts(lineup, field, write_part)
        downloads = tuple(
            Download(file_name(title, f"-{n}.toml" if several else ".toml"), text)
            for n, text in enumerate(parts, 1)
        )
        about = counted(len(lineup), "sheet") + (f", in {len(parts)} files. Upload each" if several else "")
        if left_out:
            about += ". The field is left out, because it is too large for a file; an export holds it"
        if field.backdrop:
            about += ". It names the map's picture, which stays on this server; an export holds it"
        return Previewed(panels=(Panel(title, f"{about}.", downloads=downloads),))


class UploadSheets(Command):
    id, label, group = "upload", "Upload sheets", "Files"
    hint = "Adds the file's combatants, with any wounds that they have. The table's options do not change."
    open_to = GM | PLAYERS
    reads_a_file = True

    def barred(self, sight: Sight) -> str:
        return "" if sight.is_gm else one_character_each(sight)

    def fields(self, sight: Sight) -> Sequence[Field]:
        if sight.is_gm:
            return [file_field(), HIDDEN, SIDE, OWN_SIDES, ITS_FIELD]
        return [file_field(MAX_PLAYERS_FILE)]

    def _lineup(self, sight: Sight, scenario: Scenario, answer: Answer) -> Lineup:
        lineup = scenario.combatants
        if sight.is_gm:
            return as_brought_in(sight, lineup, answer, own_sides=scenario.own_sides)
        name = sight.need(SEAT, sight.seat).name
        mine = [each for each in lineup if fold(each[0].name) == fold(name)] or lineup
        if headcount(mine) != 1:
            raise Refused(
                f"A player brings one character, and this file has {headcount(mine)}. Keep only yours."
            )
        return [(RosterEntry(entry.name, entry.side), sheet) for entry, sheet in mine]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        scenario = read_file(sight, answer.text("file"))
        return encounter_preview(
            self._lineup(sight, scenario, answer), field_brought(sight, scenario, answer), scenario
        )

    def run(self, game: Game, answer: Answer) -> None:
        scenario = read_file(game, answer.text("file"))
        lineup = self._lineup(game.sight(game.by), scenario, answer)
        if game.by.role == "gm":
            add_all_to_roster(game, lineup, field_brought(game, scenario, answer))
            return
        ((entry, sheet),) = lineup
        for who in add_to_roster(game, entry.name, entry.side, sheet):
            hand_over(game, who, game.by.seat)


COMMANDS = (DownloadSheets(), UploadSheets())
