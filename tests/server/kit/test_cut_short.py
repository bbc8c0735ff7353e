"""An attack that waits for a question, and whose target is taken away meanwhile, says so."""

import pytest

from affray_server.engine import ONLOOKER
from tests.server.kit.test_conditions import duel
from tests.support.rehearsing import told


@pytest.mark.parametrize(
    ("game", "sheet", "last"),
    [("be67", {"funk_spent": 0}, "damage to Bo."), ("songs-of-loss", {}, "on target.")],
)
def test_the_log_says_so(game, sheet, last):
    table = duel(game, **sheet)
    while not ((line := told(table, ONLOOKER)[-1]).startswith("Ann") and line.endswith(last)):
        table.let_bot_answer(*table.due()[0])
    table.command("add Cy side Them")
    table.command("bench Bo")
    assert "The attack by Ann is cut short." in told(table, ONLOOKER)
