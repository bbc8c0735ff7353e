import pytest

from affray_server.engine import THE_GM
from affray_server.engine.audiences import plain_viewer
from affray_server.engine.events import lines_for
from affray_server.kit.telling import Sum, announce, tell_keepers
from affray_server.offline.table import GAME_MASTER
from tests.server.kit.test_conditions import duel


@pytest.fixture
def table():
    """Ann's sheet is public, and Bo's is secret."""
    return duel("classic", morale=7)


def heard(game):
    """The details that the GM gets, and those that a spectator gets."""
    told = [event.log_line for event in game.events if event.log_line]
    return [[line.detail for line in lines_for(by, told)] for by in (GAME_MASTER, plain_viewer("spectator"))]


@pytest.mark.parametrize(("name", "public"), [("Ann", "d20 7 + 2"), ("Bo", "d20 7")])
def test_plain_sums_are_as_secret_as_the_sheet(table, name, public):
    game = table.game(GAME_MASTER)
    announce(game, "rolled", "A roll.", table.id_of(name), sums="d20 7 + 2", detail="d20 7")
    assert heard(game) == [["d20 7 + 2"], [public]]


def test_each_part_is_as_secret_as_the_sheets_that_it_draws_on(table):
    game, ann, bo = table.game(GAME_MASTER), table.id_of("Ann"), table.id_of("Bo")
    sums = [
        Sum("attack 9", [bo]),
        Sum(", against 12", [ann]),
        Sum(", 3 short", [ann, bo], otherwise=", short"),
        Sum(", morale 7", [THE_GM]),
    ]
    announce(game, "missed", "A miss.", bo, others=[ann], sums=sums)
    assert heard(game) == [["attack 9, against 12, 3 short, morale 7"], ["against 12, short"]]


def test_a_line_with_figures_reaches_only_those_who_see_the_sheet(table):
    game = table.game(GAME_MASTER)
    tell_keepers(game, "paid", "Bo pays 4 mana.", table.id_of("Bo"), sums="2 × 2")
    assert heard(game) == [["2 × 2"], []]
