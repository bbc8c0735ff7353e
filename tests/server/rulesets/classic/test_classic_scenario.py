"""Whole fights with powers."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from affray_server.content.scenarios import built_in, find_scenario
from affray_server.engine.random_source import SeededRandomSource
from affray_server.kit.rounds import round_of
from affray_server.offline.forecast.fight import BotFight, starting_state
from affray_server.offline.rehearsal import Rehearsal
from affray_server.offline.table import GAME_MASTER
from affray_server.rulesets.classic.entries import Weapon
from tests.support.classic import ann, fight, heard, orc
from tests.support.rehearsing import table_for, told


def test_the_example_rehearsal():
    table = Rehearsal(
        find_scenario(str(Path(__file__).parents[4] / "examples/fireball-and-ghoul.toml"))
    ).run()
    assert [(each["hit_points_lost"], each["status"], each["conditions"]) for each in table.sheets()] == [
        (0, "fighting", []),
        (2, "fighting", ["paralysed"]),
        (8, "dead", []),
        (7, "fled", []),
        (7, "fighting", []),
    ]


def test_bots_play_the_cellar_with_its_powers_and_no_ruling():
    log = ""
    for seed in range(6):
        table = table_for("dragons-cellar", seed)
        table.command("start")
        while table.truth.fighting:
            id, asked = table.due()[0]
            assert asked.question.actor
            table.let_bot_answer(id, asked)
        log += "\n".join(told(table, GAME_MASTER))
    for words in ("casts Fireball", "uses Breath", "Troll regenerates", "Anselm turns", "against paralysis"):
        assert words in log


def outcomes(scenario, fights):
    state = starting_state(scenario)
    return [BotFight(scenario.ruleset, state, SeededRandomSource(n)).play_out() for n in range(fights)]


@pytest.mark.parametrize(("side", "sign"), [("Party", 1), ("Cellar", -1)])
@pytest.mark.slow
def test_a_forecast_counts_each_sides_powers(side, sign):
    def struck_out(sheet):
        weapons = tuple(Weapon(each.name, each.damage, each.bonus) for each in sheet.weapons)
        return replace(sheet, weapons=weapons, powers=(), spellbook=(), regenerates=0)

    whole = built_in("dragons-cellar")
    lineup = [
        (entry, struck_out(sheet) if entry.side == side else sheet) for entry, sheet in whole.combatants
    ]
    wins, without = (
        sum(outcome.winner == "Party" for outcome in outcomes(each, 40))
        for each in (whole, whole._replace(combatants=lineup))
    )
    assert (wins - without) * sign >= 6


def test_one_accept_declares_for_twelve_monsters():
    table = table_for("barrow")
    table.command("paste 9 Ghouls AC 6, HD 2, #AT 3, D 1-3/1-3/1-3 + paralysis, ML 12")
    table.command("set Dagny hit_points 999")
    table.command("set Dagny immune paralysis")
    table.command("start")
    for name in ("Dagny", "Pell"):
        table.sit(name)
        table.answer(name, "pass")
    table.command("accept")
    assert round_of(table.truth) == 2


def suggested(table, name):
    table.let_bot_answer(*table.prompt_of(name))
    return next(line for line in heard(table) if line.startswith(f"{name} declares: ")).partition(": ")[2]


@pytest.mark.parametrize(
    ("sheet", "foe", "choice"),
    [
        ({"spellbook": ["Fireball"], "level": 5}, {}, "cast Fireball at Orc"),
        ({"spellbook": ["Sleep"]}, {}, "cast Sleep at Orc"),
        ({"spellbook": ["Sleep"]}, {"undead": True}, "attack Orc"),
        ({"spellbook": ["Silence"], "weapons": []}, {}, "attack Orc"),
        ({"character_class": "cleric", "level": 3}, {"undead": True}, "turn undead"),
        (
            {"weapons": ["Sword", "Pin, damage 1, type silver"]},
            {"harmed_only_by": ["silver"]},
            "attack Orc with Pin",
        ),
        ({}, {"harmed_only_by": ["silver"]}, "retreat"),
        ({"powers": ["Gaze, effect drained"], "weapons": []}, {}, "use Gaze at Orc"),
    ],
)
def test_the_bots_choice(sheet, foe, choice):
    table = fight(ann([2] * 5, [], **sheet), orc([2], level=3, **foe))
    assert suggested(table, "Ann") == choice
