"""Making a character."""

from collections import deque

import pytest

from affray_protocol.errors import Refused
from affray_server.commands import moves
from affray_server.content.scenarios import empty_scenario
from affray_server.engine.rolling import GM_STREAM
from affray_server.offline.rehearsal import ScriptedRandomSource
from affray_server.offline.table import GAME_MASTER, OfflineTable
from affray_server.rulesets.be67 import RULESET

DICE = [6, 6, 6, 5, 4, 3, 1, 1, 2, 3, 3, 3, 2, 2, 2, 4, 4, 5, 6, 5, 5]


@pytest.fixture
def table():
    chance = ScriptedRandomSource()
    chance.dice[GM_STREAM] = deque(DICE)
    table = OfflineTable(empty_scenario(RULESET), chance)
    table.player = table.sit("Pat")
    table.command("make Ruby weapon razor kind small melee skill surfing", table.player)
    return table


def answer(table, typed):
    ((id, asked),) = table.due()
    table.play(table.player, moves.answer_prompt(id, table.read(asked, typed)))


@pytest.mark.parametrize(("typed", "con", "hit_points"), [("keep", 4, 6), ("reroll con", 16, 10)])
def test_3d6_each_and_one_may_be_rolled_again(table, typed, con, hit_points):
    answer(table, typed)
    ruby = table.sheet("Ruby")
    assert (ruby.power, ruby.dex, ruby.con, ruby.wits, ruby.zen, ruby.funk) == (18, 12, con, 9, 6, 13)
    assert (ruby.hit_points, ruby.skills) == ((hit_points,), {"surfing": 4})
    assert ruby.mastery_die(ruby.weapon("razor")) == 6
    assert table.truth.sight(table.truth.viewer_at(table.player.seat)).controls(table.id_of("Ruby"))
    assert not table.due()


def test_nobody_fishes_for_better_scores(table):
    with pytest.raises(Refused, match="Your scores are rolled"):
        table.command("make Opal", table.player)
    answer(table, "keep")
    with pytest.raises(Refused, match="a character already"):
        table.command("make Opal", table.truth.viewer_at(table.player.seat))


def test_the_gm_makes_any_number_and_plays_them(table):
    table.random_source.dice[GM_STREAM] = deque([3] * 36)
    table.command("make Opal")
    table.command("make Jade")
    table.answer("GM", "keep")
    table.answer("GM", "keep")
    sight = table.truth.sight(GAME_MASTER)
    assert {each.name for each in sight.combatants() if sight.controls(each.id)} == {"Opal", "Jade"}
