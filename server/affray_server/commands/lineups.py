"""Reading a lineup of combatants from a file, previewing it, and bringing it to the table."""

from collections import Counter
from typing import Any

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Text, Toggle
from affray_protocol.requests import Previewed
from affray_protocol.text import counted, fold, listed
from affray_protocol.views import Panel
from affray_server.content.scenarios import MAX_SCENARIO, RosterEntry, Scenario, read_scenario
from affray_server.engine.audiences import GM
from affray_server.engine.command import ruling
from affray_server.engine.field import BARE, FOGGED, POSITION, Layout, layout_of, measures_movement
from affray_server.engine.fog import lay_out, replace_field
from affray_server.engine.game import Game
from affray_server.engine.reader import Reader
from affray_server.engine.roster import (
    MAX_COMBATANTS,
    MAX_NAME,
    check_room,
    monster_sides,
    party_sides,
)
from affray_server.engine.scenes import why_field_is_fixed

Lineup = list[tuple[RosterEntry, Any]]  # each with its sheet
HIDDEN = Toggle("hidden", "Hidden", hint="Only the GM can see hidden combatants.")
SIDE = Text(
    "side",
    "Side",
    MAX_NAME,
    optional=True,
    hint="Leave it empty to put new monsters on the same side as your other monsters.",
)
OWN_SIDES = Toggle("own_sides", "Own sides", hint="Monsters keep the sides that the file gives them.")
ITS_FIELD = Toggle(
    "field", "Its field", True, "If the encounter has walls, doors or places, they replace the table's."
)


def file_field(length: int = MAX_SCENARIO, *, optional: bool = False) -> Text:
    return Text("file", "File", length, optional, lines=True, hint="A scenario or a sheet, in TOML or JSON.")


def read_file(reader: Reader, text: str) -> Scenario:
    try:
        scenario = read_scenario(text, reader.ruleset.id)
    except Refused as error:
        raise Refused(f"The file: {error}") from None
    if not scenario.combatants and scenario.field == BARE:
        raise Refused("The file has no combatants. Write [[combatants]] above each one.")
    if (count := headcount(scenario.combatants)) > MAX_COMBATANTS:
        raise Refused(f"The file has {count:,} combatants, and a table holds {MAX_COMBATANTS} at most.")
    return scenario


def headcount(lineup: Lineup) -> int:
    return sum(entry.count for entry, _ in lineup)


def lineup_preview(lineup: Lineup) -> Previewed:
    counts = Counter[tuple[str, str, bool]]()
    for each, _ in lineup:
        counts[each.name, each.side, each.hidden] += each.count
    rows = tuple(
        (name, str(n), side, "yes" if hidden else "no") for (name, side, hidden), n in counts.items()
    )
    title = counted(headcount(lineup), "combatant")
    return Previewed(panels=(Panel(title, columns=("Name", "Count", "Side", "Hidden"), rows=rows),))


def field_brought(reader: Reader, scenario: Scenario, answer: Answer) -> Layout | None:
    """With the answer's `ITS_FIELD`."""
    if scenario.field == BARE or not answer.toggled("field"):
        return None
    if reason := why_field_is_fixed(reader):
        raise Refused(f'{reason} Turn off "{ITS_FIELD.label}", or use another table.')
    return scenario.field


def encounter_preview(lineup: Lineup, field: Layout | None, scenario: Scenario) -> Previewed:
    lines = [f"{field_words(field)} It replaces the table's."] if field else []
    if scenario.map:
        lines.append(f'The picture {scenario.map} is not in the file. Add it with "map".')
    return replace(lineup_preview(lineup), lines=tuple(lines), warnings=tuple(lines))


def field_words(field: Layout) -> str:
    counts = {"wall": len(field.walls), "door": len(field.doors), "place": len(field.places)}
    parts = [*["a picture"] * bool(field.backdrop), *(counted(n, what) for what, n in counts.items() if n)]
    return f"Its field has {listed(parts) or 'only a grid'}."


def as_brought_in(reader: Reader, lineup: Lineup, answer: Answer, *, own_sides: bool = False) -> Lineup:
    """With the answer's `HIDDEN`, `SIDE` and `OWN_SIDES`."""
    if answer.toggled("hidden"):
        lineup = [(replace(entry, hidden=True), sheet) for entry, sheet in lineup]
    if side := answer.text("side"):
        return [(replace(entry, side=side), sheet) for entry, sheet in lineup]
    return lineup if own_sides or answer.toggled("own_sides") else _joining_the_monsters(reader, lineup)


def _joining_the_monsters(reader: Reader, lineup: Lineup) -> Lineup:
    """Characters and their allies keep their sides. Of rival monsters, only the first side joins."""
    characters = (entry.side for entry, sheet in lineup if not reader.ruleset.portrait(sheet).npc)
    kept = {fold(side) for side in (*party_sides(reader), *characters)}
    monsters = [entry for entry, _ in lineup if fold(entry.side) not in kept]
    present = monster_sides(reader, hidden=all(entry.hidden for entry in monsters))
    if not monsters or not present or any(fold(each.side) in map(fold, present) for each in monsters):
        return lineup
    joining = fold(monsters[0].side)
    return [
        (replace(entry, side=present[0]) if fold(entry.side) == joining else entry, sheet)
        for entry, sheet in lineup
    ]


def add_all_to_roster(game: Game, lineup: Lineup, field: Layout | None = None) -> None:
    check_room(game.sight(game.by), headcount(lineup))
    if field:
        ruling(game, "field.drawn", f"Brought in a field. {field_words(field)}", to=GM)
        replace_field(game, field)
        game.revealed_secret = True
    for each, sheet in lineup:
        each.add_to_roster(game, sheet)
        game.revealed_secret |= not each.hidden  # what the GM had prepared is in view
    if field:
        lay_out(game, layout_of(game))  # which walls show depends on where the fighters are


def on_the_field(reader: Reader, who: str, entry: RosterEntry) -> RosterEntry:
    """For a file that has the field too, whose fog will hide the fighter again."""
    at = None if measures_movement(reader.ruleset) else reader.get(POSITION, who)
    return replace(entry, hidden=entry.hidden and not reader.get(FOGGED, who), position=at)
