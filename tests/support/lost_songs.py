"""Short ways to stage a Lost Songs fight."""

import json
from collections import deque
from itertools import count

import pytest

from affray_protocol.errors import Refused
from affray_protocol.views import Card, Prompt, pieces
from affray_server.content.scenarios import read_scenario
from affray_server.engine import ONLOOKER
from affray_server.offline.rehearsal import ScriptedRandomSource
from affray_server.offline.table import GAME_MASTER, OfflineTable
from tests.support.rehearsing import rehearse

WARRIOR = {"health": [20, 10, 6], "endurance": [8, 8, 6], "combat_dice": 3, "attack": 10, "armor_class": 15}
GOBLIN = {"health": [3, 6, 6], "combat_dice": 2, "attack": 6, "armor_class": 18, "initiative": 9, "morale": 7}
QUALITIES = {"muscle": 14, "finesse": 14, "grit": 16, "wits": 13, "nerve": 12, "wyrd": 10}


def fighter(name, side, dice=(), *answers, **sheet):
    return {"name": name, "side": side, **WARRIOR, **sheet, "dice": list(dice), "answers": list(answers)}


def ann(dice=(), *answers, **sheet):
    return fighter("Ann", "Ravens", dice, *answers, **sheet)


def cy(dice=(), *answers, **sheet):
    """Ann's ally."""
    return fighter("Cy", "Ravens", dice, *answers, **sheet)


def bo(dice=(1, 1, 1), *answers, **sheet):
    """Ann's enemy. Unless given dice, he has none to act with."""
    return fighter("Bo", "Wolves", dice, *answers, **sheet)


def fight(*fighters, gm=(), gm_dice=(), **options):
    return rehearse("lost-songs", *fighters, options=options, gm={"answers": list(gm), "dice": list(gm_dice)})


def log(table, viewer=GAME_MASTER):
    return [line.text for line in table.log(viewer)]


def detail(table, text, viewer=GAME_MASTER):
    """The sum behind the last line that holds `text`."""
    return [line.detail for line in table.log(viewer) if text in line.text][-1]


def card(table, name, viewer=ONLOOKER):
    return next(each for each in pieces(table.view(viewer), Card) if each.name == name)


def faces(table, name):
    return [die.face for die in card(table, name).dice if not die.spent]


def goblins(number, *dice, **sheet):
    """A group, with the dice of each of its creatures in turn."""
    return {"name": "Goblin", "side": "Wolves", "count": number, **GOBLIN, **sheet, "dice": list(dice)}


def camp(*fighters, gm_dice=(), **options):
    """A table with no fight on yet. Dice are scripted, and answers are the test's to give."""
    random_source = ScriptedRandomSource()
    random_source.dice["GM"] = deque(gm_dice)
    for each in fighters:
        hidden = " (hidden)" * each.get("hidden", False)
        if "count" in each:
            for label, dice in zip("ABCDEFGH" if hidden else count(1), each["dice"], strict=False):
                random_source.dice[f"{each['name']} {label}{hidden}"] = deque(dice)
        else:
            random_source.dice[each["name"] + hidden] = deque(each["dice"])
    sheets = [
        {key: value for key, value in each.items() if key not in ("dice", "answers")} for each in fighters
    ]
    scenario = {"ruleset": "lost-songs", "title": "the ford", "options": options, "combatants": sheets}
    return OfflineTable(read_scenario(json.dumps(scenario)), random_source)


def begun(*fighters, **options):
    """A fight in its first round. Once the scripted dice run out, the rest are twos."""
    table = camp(*fighters, **options)
    for dice in table.random_source.dice.values():
        dice.extend([2] * 60)
    table.command("start")
    return table


def asked(table, viewer=GAME_MASTER):
    return [prompt.name for prompt in pieces(table.view(viewer), Prompt) if prompt.mine]


def refusal(give, *arguments):
    with pytest.raises(Refused) as refused:
        give(*arguments)
    return str(refused.value)
