"""The frightened and the turned retreat."""

import pytest

from tests.support.rehearsing import table_for
from tests.support.songs_of_loss import ann, awaited, barred, bo, fight, story


@pytest.mark.parametrize("fear", ["frightened", "turned"])
def test_the_bot_withdraws_and_waits_for_a_brief_fear_to_pass(fear):
    table = fight(ann(position=-1), bo(), gm={"answers": [f"effect Ann {fear} rounds 2"]})
    while awaited(table) == ["Ann"]:
        table.let_bot_answer(*table.prompt_of("Ann"))
    assert table.sheet("Ann").position == -11
    assert story(table)[-1] == "Ann passes, and stays on guard."


def test_the_bot_flees_from_a_lasting_fear_once_it_is_clear():
    table = fight(ann(position=-1), bo(), gm={"answers": ["effect Ann frightened"]})
    assert barred(table, "Ann")["flee"] == "A foe is within 10 m."
    table.play_out()
    assert (table.sheet("Ann").status, story(table)[-2:]) == ("fled", ["Ann flees.", "Victory for Foes."])


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_a_chase_ends(seed, ranges):
    table = table_for("point-of-honour", seed)
    if not ranges:
        table.command("options ranges no")
    table.command("start")
    table.command(f"effect {table.truth.combatants()[0].name} frightened")
    table.play_out()
    assert not table.truth.fighting
