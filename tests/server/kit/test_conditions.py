"""The conditions that all games share, in each game that does not define its own."""

import json

import pytest

from affray_protocol.errors import AffrayError
from affray_server.content.scenarios import read_scenario
from affray_server.engine import ONLOOKER
from affray_server.engine.random_source import SeededRandomSource
from affray_server.kit import effects
from affray_server.offline.table import OfflineTable
from tests.support.rehearsing import told

SHEETS = {
    "classic": {"hit_points": 300, "attack_bonus": 20, "con": 90},
    "be67": {"hit_points": 300, "attack": 20, "funk_spent": 10},
    "lost-songs": {"health": [300, 10, 6], "combat_dice": 5, "attack": 20, "armor_class": 10},
    "songs-of-loss": {"melee": 20, "dodge": 1, "health": [90] * 4, "weapons": ["sabre, damage 5, speed 3"]},
}
HELPLESS = ["asleep", "Paralysed", "paralyzed", "held", "petrified", "stunned"]
pytestmark = pytest.mark.parametrize("game", SHEETS)


def duel(game, **bos):
    pair = [{"name": "Ann", "side": "Us"} | SHEETS[game], {"name": "Bo", "side": "Them"} | SHEETS[game] | bos]
    table = OfflineTable(
        read_scenario(json.dumps({"ruleset": game, "combatants": pair})), SeededRandomSource(2)
    )
    table.command("start")
    return table


def play(table, rounds, *, idle="Ann"):
    """Bots play, but for one fighter, who takes every default."""
    while table.truth.fighting and table.ruleset.phase(table.truth.sight(ONLOOKER)).round <= rounds:
        id, asked = table.due()[0]
        if asked.question.topic == "defence" and table.truth.name(asked.question.actor) == idle:
            table.answer(idle, "take")
        elif table.truth.name(asked.question.actor) == idle:
            table.command(f"skip {idle}")
        else:
            table.let_bot_answer(id, asked)


def hurt(table, name):
    sheet = table.sheet(name)
    return any(getattr(sheet, field, 0) for field in ("hit_points_lost", "wounds", "health_lost"))


@pytest.mark.parametrize("condition", [*HELPLESS, "charmed", "frightened", "turned", "muddy"])
def test_it_keeps_its_bearer_from_striking(game, condition):
    table = duel(game)
    table.command(f"effect Bo {condition}")
    play(table, 3)
    assert hurt(table, "Ann") == (condition == "muddy")


def test_it_spoils_what_was_declared_before(game):
    table = duel(game)
    if game != "songs-of-loss":
        table.command("hold")
    table.let_bot_answer(*table.prompt_of("Bo"))
    table.command("effect Bo asleep")
    if game != "songs-of-loss":
        table.command("resume")
    play(table, 1)
    assert not hurt(table, "Ann")


def test_the_helpless_are_asked_nothing(game):
    table = duel(game)
    table.command("effect Bo paralysed")
    with pytest.raises(AffrayError, match="not being asked"):
        table.prompt_of("Bo")


@pytest.mark.parametrize("by", ["blow", "ruling"])
def test_damage_wakes_a_sleeper(game, by):
    table = duel(game)
    table.command("effect Bo asleep")
    if by == "blow":
        play(table, 2, idle="Bo")
    else:
        table.command("harm Bo 1")
    assert hurt(table, "Bo")
    assert not effects.has(table.truth, table.id_of("Bo"), "asleep")


def test_a_fight_among_the_helpless_comes_to_an_end(game):
    table = duel(game)
    table.command("effect Ann and Bo held")
    table.play_out()
    assert told(table, ONLOOKER)[-1] == "The fight ends in a draw."
