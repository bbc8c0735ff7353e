"""The page on powers names every field, and its examples work."""

import re
from pathlib import Path

import pytest

from affray_server.content.scenarios import read_scenario
from affray_server.engine.agenda import run_agenda
from affray_server.engine.random_source import SeededRandomSource
from affray_server.engine.sheet_fields import sheet_fields
from affray_server.kit.powers import Creature, Power, Riders, Use, ask_gm
from affray_server.offline.table import GAME_MASTER, OfflineTable

PAGE = (Path(__file__).parents[2] / "docs" / "powers.md").read_text("utf-8")
ENTRIES = re.search("```toml\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def table():
    def fighter(name, more=""):
        return f'[[combatants]]\nname = "{name}"\nside = "{name}"\nhit_points = 99\n{more}\n'

    text = 'ruleset = "classic"\n' + fighter("Ann", ENTRIES) + fighter("Berta") + fighter("Orc", "count = 2")
    return OfflineTable(read_scenario(text), SeededRandomSource(1))


def test_it_names_every_field():
    fields = [each for shape in (Power, Riders, Creature) for each in sheet_fields(shape).values()]
    assert {each.name for each in fields if not each.running and f"`{each.name}`" not in PAGE} == {"name"}


def test_its_commands_run(table):
    commands = re.findall(r"^\| `((?:power|harm|heal|save) .*?)` \|", PAGE, re.MULTILINE)
    for typed in commands:
        table.command(typed)
    assert len(commands) == 7 and table.sheet("Orc 1").hit_points_lost


@pytest.mark.parametrize("typed", re.findall(r"\| `(.*)` \|$", PAGE.partition("## Rulings")[2], re.MULTILINE))
def test_its_rulings_are_taken(table, typed):
    use = Use(table.id_of("Ann"), Power("Wish"), (table.id_of("Berta"),))
    table.play(GAME_MASTER, lambda game: (ask_gm(game, use), run_agenda(game)))
    before = len(table.log(GAME_MASTER))
    table.answer("GM", typed)
    assert table.log(GAME_MASTER)[before:]
