import pytest

from affray_protocol.errors import Refused
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.chance import SeededChance
from affray_server.engine.registry import rulesets
from affray_server.engine.rolling import BY_HAND
from affray_server.engine.scenarios import built_in
from affray_server.offline.table import OfflineTable
from tests.support.rehearsing import table_for, told


def duel(whose="players"):
    table = table_for("duel")
    table.sit("Hugin")
    table.command(f"options physical_dice {whose}")
    table.command("start")
    return table


def test_a_player_types_in_each_die_and_the_log_says_so():
    table = duel()
    table.answer("Hugin", "6 1 4")
    table.answer("Hugin", "rolled 5")  # the die that the six adds
    hugin, snori = (text for text in told(table, ONLOOKER) if " rolls " in text)
    assert hugin == "Hugin rolls 6 1 4 5: initiative 15. (physical dice)"
    assert "physical" not in snori
    assert [roll.face for roll in table.entries[-1].rolls if roll.number == BY_HAND] == [6, 1, 4, 5]


@pytest.mark.parametrize("typed", ["7 1 1", "0 2 2", "3 3"])
def test_each_die_is_range_checked(typed):
    with pytest.raises(Refused, match="from 1 to 6"):
        duel().answer("Hugin", f"rolled {typed}")


def test_the_server_can_roll_after_all_and_that_is_not_marked():
    table = duel("everybody")
    while not any("Snöri rolls" in text for text in told(table, ONLOOKER)):
        table.let_bot_answer(*table.due()[0])
    assert not any("(physical dice)" in text for text in told(table, ONLOOKER))


@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda ruleset: ruleset.id)
def test_every_game_can_be_played_to_its_end_with_physical_dice(ruleset):
    table = OfflineTable(built_in(next(iter(ruleset.scenarios())), ruleset.id), SeededChance(1))
    table.command("options physical_dice everybody")
    table.command("start")
    while table.truth.fighting:
        id, asked = table.due()[0]
        if type(asked.question).__name__ == "TypeDice":
            question, n = asked.question, len(table.entries)
            faces = (table.chance.face("hand", n * 50 + die, question.sides) for die in range(question.count))
            table.answer(
                table.truth.name(question.actor) if question.actor else "GM",
                f"rolled {' '.join(map(str, faces))}",
            )
        else:
            table.let_bot_answer(id, asked)
    assert any("physical dice" in text for text in told(table, ONLOOKER))
