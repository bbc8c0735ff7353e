"""Fights among walls, in any game."""

import json

from affray_protocol.requests import Gesture
from affray_server.commands import moves, previews
from affray_server.content.scenarios import read_scenario
from affray_server.engine.field import POSITION
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import GAME_MASTER, OfflineTable

MOVING_GAMES = ("lost-songs", "demon-lord", "songs-of-loss")
BOW = {
    "lost-songs": {"ranged": True},
    "demon-lord": {"weapons": ["Bow, damage 1d6, range medium"]},
    "songs-of-loss": {"weapons": ["bow, damage 5, speed 4, kind missile, range 30"]},
}
_SHEETS = {
    "lost-songs": {"health": [20, 10, 6], "combat_dice": 5, "attack": 10, "armor_class": 13},
    "demon-lord": {"health": 20, "weapons": ["Sword, damage 1d6"]},
    "songs-of-loss": {"melee": 12, "dodge": 8, "shooting": 10, "weapons": ["sabre, damage 5, speed 3"]},
    "classic": {"hit_points": 8, "weapons": ["Sword, damage 1d8"]},
    "be67": {"hit_points": [40]},
}

# A wall along x = 5 with a gate in its middle. The way round it is some twenty units.
GATED = {
    "walls": [[[5, -9], [5, -1]], [[5, 1], [5, 9]]],
    "doors": [{"name": "Gate", "from": [5, -1], "to": [5, 1]}],
}
# A hall, a passage that bends and a crypt, with a door between each and the next.
ROOMS = {
    "walls": [
        [[8, 3], [8, 0], [0, 0], [0, 8], [8, 8], [8, 4]],
        [[8, 3], [16, 3], [16, 10], [20, 10], [20, 18], [10, 18], [10, 10]],
        [[10, 10], [15, 10], [15, 4], [8, 4]],
    ],
    "doors": [
        {"name": "Oak door", "from": [8, 3], "to": [8, 4]},
        {"name": "Slab", "from": [15, 10], "to": [16, 10]},
    ],
    "places": [{"name": "Crypt", "at": [10, 10], "size": [10, 8]}],
}


def covered(field):
    return field | {"places": [each | {"hidden": True} for each in field["places"]]}


def ann(position, **more):
    return {"name": "Ann", "side": "Party", "position": position} | more


def orc(position, name="Orc", **more):
    return {"name": name, "side": "Foes", "position": position} | more


def scenario_text(game, field, *cast, **options):
    combatants = [_SHEETS[game] | each for each in cast]
    plain = {"ruleset": game, "options": options, "combatants": combatants} | (
        {"field": field} if field else {}
    )
    return json.dumps(plain)


def scenario_of(game, field, *cast, **options):
    return read_scenario(scenario_text(game, field, *cast, **options))


def begun(game, field, *cast, seed=1, **options):
    """A fight in which it is Ann's go: everybody else lets theirs pass."""
    table = OfflineTable(scenario_of(game, field, *cast, **options), SeededRandomSource(seed))
    table.command("start")
    return until_asked(table)


def until_asked(table, name="Ann"):
    """Everybody takes the default until that fighter is asked for a deed."""
    for _ in range(200):
        if not table.truth.fighting:
            return table
        due = table.due()
        for _, asked in due:
            aside = type(asked.question).__name__ not in ("Declare", "TakeTurn", "Act")
            if asked.question.actor == table.id_of(name) and asked.awaited and not aside:
                return table
        id, asked = next(each for each in due if each[1].awaited)
        default = asked.question.offer(table.truth.sight(GAME_MASTER)).default
        table.play(GAME_MASTER, moves.answer_prompt(id, default))
    raise AssertionError(f"{name} is never asked.")


def did(table, answer):
    """Ann answers, in words or not, and play goes on until she is asked again."""
    if isinstance(answer, str):
        table.answer("Ann", answer)
    else:
        table.play(GAME_MASTER, moves.answer_prompt(table.prompt_of("Ann")[0], answer))
    return until_asked(table)


def gesture(table, does, at=None, who="", draft=None, viewer=GAME_MASTER):
    ask = Gesture(table.prompt_of("Ann")[0], does, at or where(table, who), who and table.id_of(who), draft)
    return previews.gesture(table.truth.sight(viewer), ask)


def where(table, name="Ann"):
    return table.truth.need(POSITION, table.id_of(name))


def names(table, ids):
    return sorted(map(table.truth.name, ids))


def story(table, viewer=GAME_MASTER):
    return "\n".join(line.text for line in table.log(viewer))
