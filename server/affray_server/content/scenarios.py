"""Scenario files, in TOML or JSON: a game, its options and its combatants, and perhaps a rehearsal."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from affray_protocol.errors import Refused
from affray_protocol.field import Point
from affray_protocol.text import fold, hint, listed
from affray_server import textfiles
from affray_server.content import field_table
from affray_server.content.bestiary import Monster, monster_named
from affray_server.content.sheets import as_table, key_of, keyed, read_sheet, revised, within
from affray_server.engine.field import BARE, Layout, layout_of, middle, place_named
from affray_server.engine.game import Game
from affray_server.engine.kinds import Options
from affray_server.engine.plugins import ruleset_named, rulesets
from affray_server.engine.roster import MAX_COMBATANTS, MAX_NAME, add_to_roster, set_benched
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.scenes import Scene
from affray_server.engine.sheet_fields import sheet_fields
from affray_server.geometry.points import as_point

MAX_SCENARIO = 500_000
MONSTERS_SIDE = "Foes"  # for one from the bestiary that names none
MAX_KEY_PARTS = 32  # tomllib's time and memory grow with the square of this
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_ENDLESS_KEY = re.compile(rf"(?:\.{_KEY_PART}){{{MAX_KEY_PARTS}}}")
_KEYS = ("ruleset", "title", "about", "own_sides", "options", "field", "combatants", "rehearsal")


class RosterEntry(Struct, frozen=True):
    """What a scenario says of a combatant besides its sheet."""

    name: Annotated[str, Meta(max_length=MAX_NAME)]
    side: Annotated[str, Meta(max_length=MAX_NAME)]
    hidden: bool = False
    count: Annotated[int, Meta(ge=1, le=MAX_COMBATANTS)] = 1
    benched: bool = False
    one_of: Annotated[str, Meta(max_length=MAX_NAME)] = ""  # "Goblin", for the name "Goblin 2"
    place: Annotated[str, Meta(max_length=MAX_NAME)] = ""  # one of the table's, to stand in
    position: Annotated[int | Point | None, Meta(extra={"point": True})] = None  # if the sheet has none

    def vet(self) -> None:
        if not self.name or not self.side:
            raise Refused("name and side may not be empty.")

    def spot(self, layout: Layout) -> Point | None:
        if not self.place:
            return None if self.position is None else as_point(self.position)
        if place := place_named(layout, self.place):
            return middle(place)
        names = [each.name for each in layout.places]
        advice = hint(self.place, names) if names else "List it among the places of [field]."
        raise Refused(f'there is no place "{self.place}" for {self.name} to stand in. {advice}')

    def add_to_roster(self, game: Game, sheet: Any) -> None:
        at = self.spot(layout_of(game))
        ids = add_to_roster(
            game, self.name, self.side, sheet, hidden=self.hidden, count=self.count, one_of=self.one_of, at=at
        )
        for who in ids if self.benched else ():
            set_benched(game, who, True)


class Heading(Struct, frozen=True):
    title: Annotated[str, Meta(max_length=120)] = ""
    about: Annotated[str, Meta(max_length=500)] = ""
    own_sides: bool = False


class Script(NamedTuple):
    dice: list[int]
    answers: list[str]


class Scenario(NamedTuple):
    ruleset: Ruleset[Any]
    title: str
    about: str
    options: Options
    combatants: list[tuple[RosterEntry, Any]]  # each with its sheet
    rehearsal: dict[str, Script]
    field: Layout = BARE
    map: str = ""  # a file that is yet to be laid on the field
    own_sides: bool = False  # its monsters do not join those of a table that it is uploaded to
    across: int = 0  # how many squares wide `map` is, if it is a plain picture
    picture: Traversable | None = None  # a built-in map, which a server lays on the field
    scenes: tuple[Scene, ...] = ()  # an adventure's


def empty_scenario(ruleset: Ruleset[Any]) -> Scenario:
    return Scenario(ruleset, ruleset.name, "", ruleset.options.shape(), [], {})


def built_in(name: str, ruleset: str = "") -> Scenario:
    games = [ruleset_named(ruleset)] if ruleset else rulesets()
    files = {key: file for game in reversed(games) for key, file in game.scenarios().items()}
    file = files.get(fold(name).replace(" ", "-"))
    if file is None:
        if game := next((each for each in games if each.id == fold(name)), None):
            raise Refused(f"{name} is a game. Name one of its scenarios: {listed(game.scenarios(), 'or')}.")
        raise Refused(f'There is no file or built-in scenario "{name}". {hint(name, sorted(files))}')
    return read_scenario(file.read_text(encoding="utf-8"))


def names_a_file(name: str) -> bool:
    """Whether there is such a file, or the name looks like a file's. Else it is a built-in scenario's."""
    path = Path(name)
    return bool(path.suffix) or len(path.parts) > 1 or name == "-" or len(name) > 200 or path.is_file()


def find_scenario(name: str, ruleset: str = "") -> Scenario:
    if not names_a_file(name):
        return built_in(name, ruleset)
    text = textfiles.read(Path(name))
    with within(name):
        scenario = read_scenario(text, ruleset)
    return scenario._replace(map=str(map_path(Path(name), text))) if scenario.map else scenario


def map_path(file: Path, text: str) -> Path | None:
    """The map that the scenario in this file names. It needs no ruleset, which only a server may have."""
    with suppress(Refused):  # reading the whole scenario says what is wrong
        top = keyed(parse_file(text[:MAX_SCENARIO]), _KEYS)
        if name := field_table.read_map_file(keyed(top.get("field", {}), field_table.KEYS))[0]:
            return file.parent / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111 (Path's raises)
    return None


def read_scenario(text: str, ruleset: str = "") -> Scenario:
    """`ruleset` stands in for a missing `ruleset` key, and must agree with one that is there."""
    if len(text) > MAX_SCENARIO:
        raise Refused(f"a scenario may be {MAX_SCENARIO:,} characters long.")
    if isinstance(parsed := parse_file(text), dict) and "commits" in parsed:
        raise Refused("it is an export, not a scenario. Open it with `affray import`.")
    top = keyed(parsed, _KEYS)
    if not isinstance(named := top.get("ruleset", ruleset), str) or not named:
        raise Refused(f'it names no game. Add a line such as: ruleset = "{rulesets()[0].id}"')
    game = ruleset_named(named)
    if ruleset and game is not ruleset_named(ruleset):
        raise Refused(f"this scenario is for {game.id}, not {ruleset}.")
    heading = read_sheet(Heading, {key: top[key] for key in Heading.__struct_fields__ if key in top})
    with within("[options]"):
        options = read_sheet(game.options.shape, as_table(top.get("options", {})))
    if not isinstance(entries := top.get("combatants", []), list):
        raise Refused("write [[combatants]], with double brackets, above each combatant.")
    with within("[field]"):
        ground = keyed(top.get("field", {}), field_table.KEYS)
        field = field_table.read_field(ground)
        map_file, across = field_table.read_map_file(ground)
    combatants = [_combatant(game, field, n, entry) for n, entry in enumerate(entries, 1)]
    with within("[rehearsal]"):
        rehearsal = {name: _script(name, table) for name, table in as_table(top.get("rehearsal", {})).items()}
    return Scenario(
        game,
        heading.title or game.name,
        heading.about,
        options,
        combatants,
        rehearsal,
        field,
        map_file,
        heading.own_sides,
        across,
    )


def parse_file(text: str) -> Any:
    """TOML or JSON, as people save and paste it."""
    # Pasting through a web page or a word processor leaves no-break spaces behind.
    text = text.removeprefix("\ufeff").replace("\xa0", " ")
    text = re.sub(r"\A(\s*)```\w*|```\s*\Z", r"\1", text)  # and a chat, its code fence
    if _ENDLESS_KEY.search(text):
        raise Refused(f"a key may have {MAX_KEY_PARTS} parts between dots, at most.")
    try:
        parsed = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        json.dumps(parsed, ensure_ascii=False, default=str).encode()  # fails on half an emoji
    except (ValueError, RecursionError) as error:
        raise Refused(f"it is neither TOML nor JSON: {error}.{_advice(text, str(error))}") from None
    return parsed


def _advice(text: str, error: str) -> str:
    found, lines = re.search(r"line (\d+)", error), text.split("\n")
    line = lines[int(found[1]) - 1] if found and int(found[1]) <= len(lines) else ""
    if re.search("[“”‘’]", line):
        return ' Use straight quotes (") in place of curly ones.'
    if line.startswith("[") and not line.isascii():
        return ' Put a name with accents in quotes, as in [rehearsal."Snöri"].'
    return ""


def _combatant(game: Ruleset[Any], field: Layout, number: int, entry: Any) -> tuple[RosterEntry, Any]:
    table: Mapping[str, Any] = entry if isinstance(entry, dict) else {}
    own = sheet_fields(game.sheet.shape)
    keys = tuple(
        key for key in sheet_fields(RosterEntry) if key not in own or key not in ("place", "position")
    )
    listing = {key: value for key, value in table.items() if key_of(key) in keys}
    name = next(
        (f" ({str(value)[:MAX_NAME]})" for key, value in listing.items() if key_of(key) == "name"), ""
    )
    with within(f"combatant {number}{name}"):
        rest = {key: value for key, value in as_table(entry).items() if key not in listing}
        if named := [key for key in rest if key_of(key) == "monster"]:
            monster = _monster(game, rest.pop(named[0]))
            sheet = revised(monster.sheet, rest, also=keys)
            usual = {"name": monster.name[:MAX_NAME], "side": MONSTERS_SIDE}
            listing |= {key: value for key, value in usual.items() if key not in map(key_of, listing)}
        else:
            sheet = read_sheet(game.sheet.shape, rest, also=(*keys, "monster"))
        listed_as = read_sheet(RosterEntry, listing)
        if listed_as.place and "position" in map(key_of, table):
            raise Refused("give either a place or a position.")
        if field.places:
            listed_as.spot(field)  # a typo is refused here, where its line can be named
        return listed_as, sheet


def _monster(game: Ruleset[Any], name: Any) -> Monster:
    if not isinstance(name, str):
        raise Refused('monster is a name from the bestiary, as in monster = "Ghoul".')
    return monster_named(game, name)


def _script(name: str, table: Any) -> Script:
    with within(name):
        given = keyed(table, Script._fields)
        dice, answers = given.get("dice", []), given.get("answers", [])
        if not isinstance(dice, list) or any(type(die) is not int for die in dice):
            raise Refused("dice is a list of whole numbers, as in [5, 3].")
        if not isinstance(answers, list) or any(type(answer) is not str for answer in answers):
            raise Refused('answers is a list of texts, as in ["pass"].')
        return Script(dice, answers)
