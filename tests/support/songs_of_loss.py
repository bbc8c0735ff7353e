"""Fighters and scripted rounds for the tests of Songs of Loss."""

from affray_protocol.views import Order, piece
from affray_server.offline.table import GAME_MASTER
from affray_server.rulesets.songs_of_loss.points import purse_of
from tests.support.rehearsing import rehearse, told

SABRE = "sabre, damage 5, speed 3"
PISTOL = "pistol, damage 5, speed 10, kind gun, range 10, long range 20"
GRENADE = "grenade, damage 8, speed 4, kind explosive, range 15, blast 3"
HIT, MISS = 9, 2  # faces, for a score of 10


def fighter(name, side, points, *dice, answers=(), intent="wait", **sheet):
    """Scores of 10, no armour and a sabre. Its first die gives it `points`, less any malus."""
    usual = {"melee": 10, "dodge": 10, "shooting": 10, "weapons": [SABRE]}
    script = {"dice": [points - 3, *dice], "answers": [intent, *answers] if intent else []}
    return {"name": name, "side": side} | usual | script | sheet


def ann(*dice, points=13, **more):
    return fighter("Ann", "Party", points, *dice, **more)


def bo(*dice, points=5, **more):
    return fighter("Bo", "Foes", points, *dice, **more)


def thug(name, *dice, points=4, **more):
    return fighter(name, "Foes", points, *dice, rank="henchman", **more)


def fight(*fighters, **more):
    """The table, where the scripts ran out. Play can go on from there."""
    return rehearse("songs-of-loss", *fighters, **more)


def points(table, name):
    return purse_of(table.truth, table.id_of(name)).left


def awaited(table):
    return [table.truth.name(asked.question.actor) for _, asked in table.due() if asked.awaited]


def offer(table, name):
    _, asked = table.prompt_of(name)
    return asked.question.offer(table.truth.sight(table.answerer(asked)))


def barred(table, name):
    return {action.id: action.disabled for action in offer(table, name).actions if action.disabled}


def story(table):
    return told(table, GAME_MASTER)


def figures(table, event):
    events = (each for entry in table.entries for each in entry.events)
    return [each.figures for each in events if each.name == f"songs-of-loss.{event}"]


def track(table, viewer=GAME_MASTER):
    return piece(table.view(viewer), Order)
