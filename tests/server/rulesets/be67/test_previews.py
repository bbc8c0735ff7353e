"""Previews say what their viewer may know, and their odds are those of the real rules."""

import re
from math import sqrt
from statistics import fmean, stdev

import pytest

from affray_server.commands import moves
from affray_server.engine.game import Game
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import GAME_MASTER
from tests.support.be67 import fight, hero, thug

ATTACK = "attack extra counter 1 at Thug"
TRIALS = 1000


def stand_off(armor_class=5, **options):
    ann = hero([12], attack=6, mastery={"unarmed": 6}, vehicle_tokens=1, vehicle_damage=True)
    bo = hero([2], ["skip aid 1 at Ann's attack damage 1 at Ann"], "Bo")
    return fight(ann, bo, thug([1], ["skip ac 2"], hit_points=999, armor_class=armor_class), **options)


def test_a_preview_counts_all_the_tokens_declared():
    assert stand_off().preview("Ann", f"{ATTACK} ac 1").lines == (
        "Attack: d20+6+1d4 against 17; damage in d8s.",
        "62% to hit, for 9.2 damage on average.",
        "Your AC is 6, unless countered.",
        "Cancels 1 of Thug's AC.",
        "2 Tokens will go to waste.",
    )


@pytest.mark.slow
def test_previewed_odds_agree_with_play():
    table = stand_off()
    chance, damage = map(float, re.findall(r"[\d.]*\d", table.preview("Ann", ATTACK).lines[1]))
    id, asked = table.prompt_of("Ann")
    move, dealt = moves.answer_prompt(id, table.read(asked, ATTACK)), []
    for seed in range(TRIALS):
        game = Game(
            table.ruleset,
            table.state,
            len(table.entries),
            GAME_MASTER,
            SeededRandomSource(seed),
            table.states,
        )
        events = moves.decide(game, move).events
        dealt.append(sum(each.figures["damage"] for each in events if each.name == "be67.damage-rolled"))
    assert abs(fmean(map(bool, dealt)) - chance / 100) < 3 * sqrt(0.25 / TRIALS)
    assert abs(fmean(dealt) - damage) < 3 * stdev(dealt) / sqrt(TRIALS)


def test_a_player_s_preview_tells_nothing_of_a_secret_ac():
    tables = stand_off(5), stand_off(-3)
    for table in tables:
        table.sit("Ann")
    first, second = (table.preview("Ann", ATTACK).lines for table in tables)
    assert first == second
    assert "if unarmoured" in first[0]


def test_a_table_may_do_without_odds():
    table = stand_off(odds=False)
    assert "%" not in "".join(table.preview("Ann", ATTACK).lines + table.preview("Ann", "test").lines)


def test_the_odds_of_a_test_and_of_a_spell():
    table = fight(hero([1], dex=13, skills={"driving": 4}), thug([9], spells="Hex"))
    assert (
        table.preview("Ann", "test driving").lines[0]
        == "d20+17 against the GM's difficulty: 65% if that is 25."
    )
    assert table.preview("Thug", "cast").lines[1] == "Ann: 70% to fail the save."
