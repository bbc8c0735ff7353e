"""Fighters and fights for tests of classic d20."""

from affray_server.engine import ONLOOKER
from affray_server.kit import effects
from tests.support.rehearsing import rehearse, told

ANN_FIRST, ORC_FIRST, TIE = [6, 1], [1, 6], [3, 3]  # the sides' initiative


def ann(dice=(), answers=("attack",), **sheet):
    usual = {"name": "Ann", "side": "Party", "hit_points": 30, "armor_class": 5, "con": 18}
    return usual | {"weapons": ["Sword, damage 1d8"], "dice": list(dice), "answers": list(answers)} | sheet


def orc(dice=(), answers=("pass",), **sheet):
    usual = {"name": "Orc", "side": "Orcs", "hit_points": 30, "armor_class": 6, "morale": 8, "xp_value": 10}
    return usual | {"weapons": ["Axe, damage 1d6"], "dice": list(dice), "answers": list(answers)} | sheet


def fight(*combatants, gm=ANN_FIRST, rulings=(), **options):
    return rehearse("classic", *combatants, options=options, gm={"dice": list(gm), "answers": list(rulings)})


def heard(table):
    """The log, as a spectator has it."""
    return told(table, ONLOOKER)


def conditions(table, name):
    """Each with the rounds that it has left."""
    return {each.name: each.count for each in effects.on(table.truth, table.id_of(name))}
