import pytest

from tests.server.kit.test_conditions import duel, play


@pytest.mark.parametrize("condition", ["stunned", "paralyzed", "muddy"])
@pytest.mark.parametrize(("game", "damage"), [("be67", 160), ("lost-songs", 312)])
def test_the_helpless_check_no_morale(game, damage, condition):
    table = duel(game, morale=2)
    table.command(f"effect Bo {condition}")
    table.command(f"harm Bo {damage}")
    assert (table.sheet("Bo").status == "fighting") == (condition != "muddy")


@pytest.mark.parametrize("condition", ["stunned", "paralyzed", "muddy"])
def test_nor_at_a_death_on_their_side(condition):
    table = duel("classic", morale=2)
    table.command("add Cy side Them")
    table.command(f"effect Bo {condition}")
    table.command("harm Cy 100")
    play(table, 1)
    assert (table.sheet("Bo").status == "fighting") == (condition != "muddy")
