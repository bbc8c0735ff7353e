"""The GM's page for encounter tables: look at one, keep one, or roll on it straight into a fight."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from affray_protocol.field import Point
from affray_protocol.prompts import Answer, Choice, Field, Number, Option, Text, Toggle
from affray_protocol.requests import Previewed
from affray_protocol.text import fold, listed
from affray_protocol.views import Bar, Download, Panel
from affray_server.engine import (
    GLIMPSE,
    GM,
    THE_GM,
    Combatant,
    Command,
    Game,
    Reader,
    Refused,
    Sight,
    add_to_roster,
    ruling,
)
from affray_server.engine.fights import start_fight
from affray_server.engine.kinds import CONTROL
from affray_server.engine.roster import MAX_NAME, check_room, put_combatant
from affray_server.engine.ruleset import EncounterRow
from affray_server.geometry.points import rounded, shortest_form
from affray_server.kit.positions import POSITION
from affray_server.rulesets.demon_lord import encounters
from affray_server.rulesets.demon_lord.encounters.figures import MOST_DIFFICULTY
from affray_server.rulesets.demon_lord.kept_table import (
    KEPT,
    EncounterTable,
    creatures_in,
    difficulties_of,
    rows_met,
)
from affray_server.rulesets.demon_lord.rulings import GROUP

MAX_CREATURES_FILE = 50_000  # characters
USUAL_YARDS = 10
_FIGURES = ("minimum", "average", "maximum")
_CREATURES = Text(
    "creatures",
    "Creatures",
    MAX_CREATURES_FILE,
    optional=True,
    lines=True,
    hint=(
        "A scenario file; its creatures with a Difficulty are used. "
        "Leave it empty for the kept or built-in ones."
    ),
)


def _table_fields(sight: Sight) -> list[Field]:
    tiers = [
        Option(name, name.title(), hint=f"{each.minimum}, {each.average}, {each.maximum}")
        for name, each in encounters.TIERS.items()
    ]
    if kept := sight.get(KEPT):
        about = kept.figures + ", whole" * kept.whole + ", your creatures" * bool(kept.creatures)
        tiers.insert(0, Option("kept", "Kept", hint=about))
    hint = "Difficulties for four characters. Any figures that you give below replace them."
    return [
        Choice("tier", "Tier", tuple(tiers), value=(tiers[0].id,), hint=hint),
        *(Number(name, name.title(), 0, MOST_DIFFICULTY, optional=True) for name in _FIGURES),
        Toggle("whole", "Whole numbers", hint="Uses whole numbers, and still keeps the mean exact."),
    ]


def _table(reader: Reader, answer: Answer) -> EncounterTable:
    if answer.text("tier") == "kept":
        table = reader.need(KEPT)
    else:
        tier = encounters.tier(answer.text("tier"))
        table = EncounterTable(int(tier.minimum), int(tier.average), int(tier.maximum), False, "")
    return replace(
        table,
        **{name: answer.number(name) for name in _FIGURES if name in answer.values},
        whole=table.whole or answer.toggled("whole"),
        creatures=answer.text("creatures") or table.creatures,
    )


class Encounters(Command):
    id, label, group = "encounters", "Encounter table", GROUP
    hint = "Builds a 2d6 table whose mean Difficulty is exactly the average that you give."
    preview_only = True

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [*_table_fields(sight), Toggle("splits", "Suggest monsters", True)]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        table = _table(sight, answer).rows
        headings, *rows = lines = encounters.cells(table, with_monsters=answer.toggled("splits"))
        panel = Panel(
            "Encounter table",
            f"Weighted mean: {encounters.weighted_mean(table)}",
            tuple(headings),
            tuple(map(tuple, rows)),
            tuple(
                Bar(line[0], float(row.difficulty), line[1]) for row, line in zip(table, rows, strict=True)
            ),
            (
                Download("encounters.md", encounters.as_markdown(lines)),
                Download("encounters.csv", encounters.as_csv(lines)),
            ),
        )
        return Previewed(panels=(panel,))


def _party(reader: Reader) -> list[Combatant]:
    return [each for each in reader.fighters() if not each.hidden and not reader.need(GLIMPSE, each.id).npc]


def _bystanders(reader: Reader) -> list[Combatant]:
    """The GM's creatures who stand in the open, and are on no character's side."""
    visible = [each for each in reader.combatants() if not each.hidden]
    played = reader.all(CONTROL)
    ours = {each.side for each in visible if played.get(each.id) or not reader.need(GLIMPSE, each.id).npc}
    return [each for each in visible if each.side not in ours and reader.active(each.id)]


def _ahead(reader: Reader, yards: int) -> int | Point:
    """Of the foremost character."""
    x, y = max((reader.need(POSITION, each.id) for each in _party(reader)), default=(0, 0))
    return shortest_form(rounded(x + yards, y))


def _what_may_be_met(table: EncounterTable, picked: int = 0) -> Panel:
    all_rows, creatures = table.rows, difficulties_of(creatures_in(table.creatures))
    rows = tuple(
        (*line[:2], " or ".join(map(str, encounters.splits(row.difficulty, creatures.values()))))
        for row, line in zip(all_rows, encounters.cells(all_rows)[1:], strict=True)
        if picked in (0, row.roll)
    )
    cast = listed(f"{name} ({difficulty})" for name, difficulty in creatures.items())
    return Panel("What may be met", f"From {cast}.", ("2d6", "Difficulty", "Splits"), rows)


def kept_rows(reader: Reader) -> Iterator[EncounterRow]:
    table, position = reader.get(KEPT), _ahead(reader, USUAL_YARDS)
    for row in rows_met(table) if table else ():
        placed = [(name, count, replace(sheet, position=position)) for name, count, sheet in row.creatures]
        yield row._replace(creatures=placed)


class KeepTable(Command):
    id, label, group = "keep-table", "Keep an encounter table", GROUP
    hint = (
        "Later rolls use this table, and its rows appear in the encounter builder. "
        "It replaces any kept table."
    )
    reads_a_file = True

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [*_table_fields(sight), _CREATURES]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        return Previewed(panels=(_what_may_be_met(_table(sight, answer)),))

    def run(self, game: Game, answer: Answer) -> None:
        _what_may_be_met(table := _table(game, answer))  # refuses what makes no table
        text = f"Kept the encounter table {table.figures}."
        ruling(game, "demon-lord.table-kept", text, KEPT.set(table), to=GM)


class Encounter(Command):
    id, label, group = "encounter", "Roll an encounter", GROUP
    hint = "Rolls on the table, brings the creatures in, and starts the fight."
    reads_a_file = True

    def barred(self, sight: Sight) -> str:
        if sight.fighting:
            return "A fight is already on."
        return "" if _party(sight) else "No character can fight. Add, heal or rest one."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [
            *_table_fields(sight),
            Number("yards", "Yards away", 0, 1000, value=USUAL_YARDS),
            Text("side", "Their side", MAX_NAME, value="Foes"),
            Number("row", "Row", 2, 12, optional=True, hint="Pick a row, or leave it empty to roll 2d6."),
            _CREATURES,
        ]

    def _side(self, reader: Reader, answer: Answer) -> str:
        side = answer.text("side")
        if any(fold(each.side) == fold(side) for each in _party(reader)):
            raise Refused(f"{side} is the characters' own side. Name another for the creatures.")
        return side

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        self._side(sight, answer)
        benched = listed(each.name for each in _bystanders(sight))
        panel = _what_may_be_met(_table(sight, answer), answer.number("row"))
        return Previewed((f"{benched} will be benched.",) if benched else (), panels=(panel,))

    def run(self, game: Game, answer: Answer) -> None:
        side, table, picked = self._side(game, answer), _table(game, answer), answer.number("row")
        creatures = creatures_in(table.creatures)
        with game.dice.veiled():
            met = encounters.roll_encounter(
                table.rows, difficulties_of(creatures), game.roller(THE_GM), picked
            )
        cast = listed(f"{count} × {name}" for name, count in met.creatures.items()) or "nothing"
        game.tell(
            "demon-lord.encounter-rolled",
            f"{'The GM picks row' if picked else 'The encounter roll is'} {met.row.roll}: {cast}.",
            *([] if game.get(KEPT) == table else [KEPT.set(table)]),
            to=GM,
            about=(),
            detail=f"Difficulty {met.difficulty}, for a row of {round(float(met.row.difficulty), 2):g}",
            tone="roll",
            roll=met.row.roll,
        )
        if not met.creatures:
            return
        for each in _bystanders(game):
            text = f"{each.name} is not part of this encounter, and is benched."
            ruling(
                game, "combatant.benched", text, put_combatant(replace(each, benched=True)), about=[each.id]
            )
        position = _ahead(game, answer.number("yards"))
        check_room(game.sight(game.by), sum(met.creatures.values()))
        for name, count in met.creatures.items():
            add_to_roster(game, name, side, replace(creatures[name], position=position), count=count)
        game.revealed_secret = True
        start_fight(game)
