"""What a fight leaves behind: XP, and who is there for the next."""

import json

import pytest

from affray_server.content.scenarios import read_scenario
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import OfflineTable
from tests.support.classic import heard


@pytest.fixture
def table():
    party = [{"name": name, "side": "Party", "hit_points": 30, "con": 2} for name in ("Ann", "Bo")]
    orcs = {"name": "Orc", "side": "Orcs", "hit_points": 30, "morale": 12, "xp_value": 15, "count": 2}
    scenario = json.dumps({"ruleset": "classic", "combatants": [*party, orcs]})
    table = OfflineTable(read_scenario(scenario), SeededRandomSource(1))
    table.command("start")
    return table


def xp(table):
    return [table.sheet(name).xp for name in ("Ann", "Bo")]


@pytest.mark.parametrize(
    ("rulings", "shares"),
    [
        (["critical Orc 1 11 by Ann", "set Orc 2 status fled"], [15, 15]),
        (["harm Orc 1 30", "remove Orc 1", "harm Orc 2 30"], [15, 15]),
        (["remove Orc 1", "harm Orc 2 30"], [7, 7]),
        (["harm Orc 1 30", "heal Orc 1 5", "harm Orc 1 and Orc 2 30"], [15, 15]),
        (["end Party"], [15, 15]),
        (["harm Orc 1 30", "end"], [7, 7]),
        (["critical Orc 1 6", "end"], [7, 7]),
        (["harm Bo 30", "harm Orc 1 and Orc 2 30"], [30, 0]),
        (["hide Orc 1", "harm Orc 1 and Orc 2 30"], [7, 7]),
    ],
)
def test_the_party_shares_xp_for_all_that_it_defeated(table, rulings, shares):
    for typed in rulings:
        table.command(typed)
    assert not table.truth.fighting
    assert xp(table) == shares


def test_the_dead_of_the_last_fight_are_not_paid_for_again(table):
    for typed in ("harm Orc 1 and Orc 2 30", "add Wolf side Wolves", "start", "end Party"):
        table.command(typed)
    assert xp(table) == [15, 15]


def test_who_retreated_or_was_exhausted_is_back_for_the_next_fight(table):
    table.answer("Bo", "retreat")
    while table.truth.fighting:
        for name, typed in (("Ann", "attack at Orc 1"), ("Orc 1", "pass"), ("Orc 2", "pass")):
            table.answer(name, typed)
    assert [table.sheet(name).status for name in ("Ann", "Bo")] == ["exhausted", "fled"]
    table.command("start")
    assert table.truth.fighting
    assert {"Ann is back for this fight.", "Bo is back for this fight."} <= set(heard(table))
    assert table.sheet("Ann").fatigue == 0
