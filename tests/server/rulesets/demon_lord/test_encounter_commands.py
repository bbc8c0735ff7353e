"""The GM's page for encounter tables, and the example rehearsal."""

import json
from pathlib import Path

import pytest

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview
from affray_server.commands import moves, previews
from affray_server.content.scenarios import find_scenario
from affray_server.engine.audiences import ONLOOKER
from affray_server.offline.rehearsal import Rehearsal
from affray_server.offline.table import GAME_MASTER
from tests.support.demon_lord import hero, monster, seeded
from tests.support.rehearsing import told

BESTIARY = json.dumps({"combatants": [hero("Guide"), monster("Bog imp", difficulty=5)]})


def panel(command, **values):
    sight = seeded(hero()).truth.sight(GAME_MASTER)
    return previews.preview(sight, Preview(Answer(command, values))).panels[0]


def roll(table, **values):
    table.play(GAME_MASTER, moves.run_command(Answer("encounter", values)))
    return table.truth.combatants()[1:]


def test_minimum_3_average_15_maximum_30_as_a_table_a_chart_and_files():
    shown = panel("encounters", tier="master", minimum=3, average=15, maximum=30, whole=True)
    values = [bar.value for bar in shown.bars]
    assert values[::5] == [3, 15, 30]
    assert sum(value * (6 - abs(row - 5)) for row, value in enumerate(values)) == 15 * 36
    assert [row[1] for row in shown.rows] == [str(int(value)) for value in values]
    markdown, csv = (each.text.splitlines() for each in shown.downloads)
    assert markdown[0] == "| 2d6 | Difficulty | Per monster | Nearest real | Splits |"
    assert csv[6].startswith("7,15,4.29,5,")


def test_a_tier_gives_the_figures():
    assert [bar.value for bar in panel("encounters", tier="expert").bars][::5] == [30, 50, 125]


@pytest.mark.parametrize("command", ["encounters", "encounter"])
def test_impossible_figures_are_refused_with_the_range_that_would_work(command):
    with pytest.raises(Refused, match="5 to 28"):
        panel(command, average=4)


def test_a_roll_brings_the_gms_creatures_straight_into_a_fight():
    table = seeded(hero(position=2))
    met = roll(table, minimum=15, maximum=15, creatures=BESTIARY, yards=8)
    assert [(each.name, each.side) for each in met] == [(f"Bog imp {n}", "Foes") for n in (1, 2, 3)]
    assert table.truth.fighting
    assert table.sheet("Bog imp 1").position == 10
    assert not any("encounter roll" in line for line in told(table, ONLOOKER))


@pytest.mark.parametrize("tier", ["starting", "novice", "expert", "master"])
def test_the_built_in_creatures_serve_every_tier(tier):
    table = seeded(hero())
    assert roll(table, tier=tier)
    table.play_out()
    assert not table.truth.fighting


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ({"creatures": "Goblin 5"}, "Creatures: it is neither TOML nor JSON"),
        ({"creatures": 'ruleset = "lost-songs"'}, "is for lost-songs"),
        ({"creatures": json.dumps({"combatants": [hero()]})}, "nobody in that file has a difficulty"),
        ({"side": "party"}, "own side"),
    ],
)
def test_a_bad_encounter_is_refused_and_changes_nothing(values, problem):
    table = seeded(hero())
    with pytest.raises(Refused, match=problem):
        roll(table, **values)
    assert len(table.entries) == 1


def test_the_example_rehearsal_plays_as_its_comments_say():
    table = Rehearsal(
        find_scenario(str(Path(__file__).parents[4] / "examples" / "priest-and-ogre.toml"))
    ).run()
    ends = [(each["name"], each["damage"], each["position"], each["status"]) for each in table.sheets()]
    assert ends == [("Osk", 13, 0, "disabled"), ("Wren", 0, -15, "fighting"), ("Ogre", 4, 2, "fighting")]
