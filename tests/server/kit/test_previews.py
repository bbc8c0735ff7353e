import pytest

from affray_server.kit import previews
from tests.server.kit.test_conditions import duel

TOO_MANY = "100d1000"


@pytest.fixture
def table():
    return duel("classic")


def test_the_odds_are_exact(table):
    assert previews.chance(table.truth, "d20+2", 13) == 0.5
    assert previews.mean(table.truth, "1d4-2") == 0.5
    assert previews.mean(table.truth, "1d4-2", at_least=1) == 1.25
    assert previews.on_average(table.truth, "2d6") == ", 7.0 on average"
    assert previews.against_yardsticks(table.truth, "d20", (10, 16)) == "55% against 10, 25% against 16"


@pytest.mark.parametrize(("odds", "roll"), [("no", "d20"), ("yes", TOO_MANY)])
def test_odds_that_are_off_or_too_much_work_are_left_out(table, odds, roll):
    if odds == "no":
        table.command("options odds no")
    assert previews.chance(table.truth, roll, 10) is None
    assert previews.mean(table.truth, roll) is None
    assert previews.on_average(table.truth, roll, at_least=1) == ""
    assert previews.against_yardsticks(table.truth, roll, (10, 16)) == ""
