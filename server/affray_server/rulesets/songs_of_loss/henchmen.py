"""The GM's two quick ways to bring on henchmen: ready-made, or pasted."""

from collections.abc import Sequence

from msgspec.structs import replace

from affray_protocol.prompts import Answer, Choice, Field, Number, Option, Text
from affray_protocol.requests import Previewed
from affray_protocol.text import counted
from affray_protocol.views import Panel
from affray_server.commands.lineups import HIDDEN
from affray_server.content.conversion import Conversion, Converted, Converter
from affray_server.engine import Command, Game, Refused, Sight, add_to_roster
from affray_server.engine.field import layout_of, read_spot
from affray_server.engine.roster import MAX_COMBATANTS, check_room
from affray_server.geometry.points import shortest_form
from affray_server.kit.paste_box import side_field
from affray_server.rulesets.songs_of_loss.henchman_lines import Henchman, read_henchman
from affray_server.rulesets.songs_of_loss.pastes import Pasted, read_paste
from affray_server.rulesets.songs_of_loss.portrait import figures_of

MOST_PROBLEMS = 10  # to list
_FIGURES = ("Melee", "Dodge", "Shooting", "Health", "Armour", "Arms")

READY_MADE = {
    "gangster": read_henchman(
        "Gangster: melee 6, dodge 4, shooting 5, 10 HP, armour 6, "
        "sabre: dmg +5, speed 3. small pistol: dmg +5, speed 10, range 10/20"
    ),
    "ordinatori": read_henchman(
        "Ordinatori: melee 6, dodge 5, shooting 6 (speciality: rifle), 10 HP, armour 7, "
        "short sword: dmg +4, speed 3. rifle: dmg +7, speed 10, range 30/60"
    ),
}


class AddHenchmen(Command):
    id, label, group = "henchmen", "Add henchmen", "Combatants"

    def fields(self, sight: Sight) -> Sequence[Field]:
        kinds = tuple(Option(id, each.name) for id, each in READY_MADE.items())
        count = Number("count", "Count", 1, MAX_COMBATANTS, value=1)
        return [Choice("kind", "Kind", kinds), count, *_placing_fields(sight)]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        return Previewed(panels=(_panel([_ready_made(answer)]),))

    def run(self, game: Game, answer: Answer) -> None:
        _bring_on(game, _ready_made(answer), answer)


class Paste(Converter):
    id, label, group = "paste", "Paste henchmen", "Combatants"
    example = "3 Thug: melee 6, dodge 4, 10 HP, armour 2, club: dmg +3, speed 3"

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [
            Text("text", "Stat lines", self.most_characters, lines=True, hint=self.example),
            *_placing_fields(sight),
        ]

    def convert(self, answer: Answer) -> Conversion:
        read = read_paste(answer.text("text"))
        found = Conversion(unread=read.unread)
        for line, each in zip(read.lines, read.henchmen, strict=True):
            figures = ", ".join(
                f"{label.lower()} {cell}" for label, cell in zip(_FIGURES, _row(each)[2:-1], strict=True)
            )
            found.ready.append(Converted(line, each.name, each.number, each.sheet, figures, figures))
            found.remark(line, each.name, assumed=each.assumed, notes=each.sheet.notes)
        return found

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        read = _read(sight, answer)
        panels = (_panel(read.henchmen),) if read.henchmen else ()
        return Previewed((*_first(read.problems), *_first(read.skipped)), panels)

    def run(self, game: Game, answer: Answer) -> None:
        """All or none, so that the mended paste can simply be sent again."""
        read = _read(game.sight(game.by), answer)
        if read.problems:
            raise Refused(f"Nobody was added. {' '.join(_first(read.problems))}")
        for henchman in read.henchmen:
            _bring_on(game, henchman, answer)


def _read(sight: Sight, answer: Answer) -> Pasted:
    read = read_paste(answer.text("text"))
    check_room(sight, sum(each.number for each in read.henchmen))
    return read


def _ready_made(answer: Answer) -> Henchman:
    return READY_MADE[answer.text("kind")]._replace(number=answer.number("count"))


def _placing_fields(sight: Sight) -> list[Field]:
    position = Text(
        "position",
        "Position",
        80,
        value="0",
        hint="A point such as 3,4, a single number, or the name of a place.",
    )
    return [side_field(sight), position, HIDDEN]


def _bring_on(game: Game, henchman: Henchman, answer: Answer) -> None:
    position = shortest_form(read_spot(layout_of(game), answer.text("position"), "Position"))
    sheet, hidden = replace(henchman.sheet, position=position), answer.toggled("hidden")
    add_to_roster(game, henchman.name, answer.text("side"), sheet, hidden=hidden, count=henchman.number)


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - MOST_PROBLEMS
    return lines[:MOST_PROBLEMS] + [f"And {counted(more, 'more line')}."] * (more > 0)


def _panel(henchmen: Sequence[Henchman]) -> Panel:
    columns = ("Name", "Count", *_FIGURES, "Assumed")
    title = counted(sum(each.number for each in henchmen), "henchman", "henchmen")
    return Panel(title, columns=columns, rows=tuple(map(_row, henchmen)))


def _row(henchman: Henchman) -> tuple[str, ...]:
    sheet = henchman.sheet
    numbers = (henchman.number, sheet.melee, sheet.dodge, sheet.shooting, sheet.health_left, sheet.armor)
    arms = [f"{weapon.name} ({figures_of(weapon)})" for weapon in sheet.weapons]
    arms += [f"shield (parry +{sheet.shield_parry}, stops {sheet.shield_reduction})"] * sheet.has_shield
    return henchman.name, *map(str, numbers), "; ".join(arms), " ".join(henchman.assumed)
