"""Small be67 fights. A unit's first die is its initiative, and with Zen 10 nothing is added to it."""

from affray_server.offline.table import GAME_MASTER
from tests.support.rehearsing import rehearse, told


def hero(dice=(), answers=(), name="Ann", **sheet):
    """A character with no Funk left, so that nobody is asked about it unless a test gives some back."""
    plain = {"name": name, "side": "Crew", "hit_points": 30, "funk_spent": 10}
    return plain | sheet | {"dice": list(dice), "answers": list(answers)}


def thug(dice=(), answers=(), name="Thug", **sheet):
    return hero(dice, answers, name, **{"side": "Gang", "morale": 12} | sheet)


def fight(*units, gm=(), **options):
    return rehearse("be67", *units, options=options, gm={"answers": list(gm)})


def log(table, viewer=GAME_MASTER):
    return told(table, viewer)


def lines_with(table, words, viewer=GAME_MASTER):
    return [line for line in table.log(viewer) if words in line.text]


def said(table, words):
    return [line.text for line in lines_with(table, words)]


def asked(table):
    """The open questions' titles, by who is asked."""
    sight = table.truth.sight(GAME_MASTER)
    questions = (each.question for _, each in table.due())
    return {sight.name(each.actor) if each.actor else "GM": each.offer(sight).title for each in questions}


def offer(table, name):
    return table.prompt_of(name)[1].question.offer(table.truth.sight(GAME_MASTER))
