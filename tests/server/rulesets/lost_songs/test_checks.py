import re

import pytest

from affray_server.engine import ONLOOKER
from affray_server.engine.random_source import SeededRandomSource
from tests.support.lost_songs import QUALITIES, ann, asked, begun, bo, camp, detail, log, refusal


def checked(dice, call, answer="try", **sheet):
    table = camp(ann(dice, **QUALITIES | sheet))
    table.command(f"check Ann {call}")
    table.answer("Ann", answer)
    return table


def test_a_check_is_the_current_value_a_d20_and_a_skill():
    table = checked([8], "wits skill runes", skills={"Runes": 2}, drained={"wits": 3})
    assert log(table)[-1] == "Ann succeeds in the Wits check (runes)."
    assert detail(table, "succeeds") == "8 (d20) + 10 (Wits) + 2 (runes) = 20 against 20"


def test_the_d20_echoes_down_to_the_d4():
    table = checked([20, 12, 10, 8, 6, 4], "wyrd 70")
    assert detail(table, "succeeds").endswith("= 70 against 70")


def test_loss_beyond_a_tracks_value_weakens_its_qualitys_checks():
    assert "+ 11 (Muscle)" in detail(checked([19], "muscle", endurance_lost=11), "succeeds")


@pytest.mark.parametrize(
    ("answer", "lost", "verdict"), [("bridge", 7, "strains, and succeeds in"), ("settle", 0, "fails")]
)
def test_who_falls_short_chooses_whether_to_bridge_the_gap(answer, lost, verdict):
    table = checked([5], "wits 25")
    assert table.preview("Ann", "bridge").lines == ("The check succeeds, leaving 15.",)
    table.answer("Ann", answer)
    assert (table.sheet("Ann").endurance_lost, log(table)[-1]) == (lost, f"Ann {verdict} the Wits check.")


def test_a_gap_beyond_endurance_is_a_failure_and_the_last_point_is_a_collapse():
    assert log(checked([1], "wits 37"))[-1] == "Ann fails the Wits check."
    table = checked([1, 20], "wits 36")
    table.answer("Ann", "bridge")
    assert table.sheet("Ann").status == "down"


@pytest.mark.parametrize(
    ("call", "die", "core", "verdict"),
    [
        ("wits", 4, {"wits": 3}, "partly succeeds"),
        ("wits", 3, {"wits": 3}, "fails"),
        ("wits", 6, {"wits": 3, "grit": 4}, "fails"),  # a core quality, but not the primary one
        ("nerve", 6, {"wits": 3}, "fails"),
        ("nerve lore", 6, {"wits": 3}, "partly succeeds"),
    ],
)
def test_the_skill_buffer_of_the_primary_quality_gives_partial_success(call, die, core, verdict):
    table = checked([die], call, core=core)
    table.answer("Ann", "settle")
    assert log(table)[-1].startswith(f"Ann {verdict}")


def test_a_save_takes_the_defence_and_cannot_be_bridged():
    table = checked([12], "wits save")
    assert (detail(table, "fails"), asked(table)) == ("12 (d20) + 7 (defence) = 19 against 20", [])


def test_a_cantrip_gives_one_for_each_mana():
    table = checked([4], "wits", "try 3", mana=5)
    assert (log(table)[-1], table.sheet("Ann").mana_spent) == ("Ann succeeds in the Wits check.", 3)


def test_a_check_in_a_fight_holds_nothing_up():
    table = begun(ann([2, 3, 4], **QUALITIES), bo())
    table.command("check Ann nerve")
    table.answer("Ann", "pass")
    assert "Round 2" in log(table)
    assert asked(table).count("Ann") == 2


def test_an_npc_rolls_at_once_and_keeps_its_figures():
    table = camp(bo([15], morale=7))
    table.command("check Bo grit")
    assert table.log(ONLOOKER)[-1].text == "Bo succeeds in the Grit check."
    assert table.log(ONLOOKER)[-1].detail == ""


def test_a_quality_that_the_sheet_lacks_is_named():
    assert (
        refusal(camp(ann()).command, "check Ann wits") == "Ann's sheet lists no Wits. Set that value first."
    )


def test_previewed_odds_are_exact_and_agree_with_play():
    table = camp(ann(**QUALITIES, core={"wits": 2}, endurance_lost=17))
    table.random_source = SeededRandomSource(1)
    table.command("check Ann wits 30")
    odds = table.preview("Ann", "try").lines[-1]
    assert odds == "20.0% to succeed; 10.0% to succeed in part; 45.0% if the gap is bridged with Endurance."
    start, verdicts = len(table.entries), []
    for seed in range(1000):
        del table.entries[start:]
        table.random_source = SeededRandomSource(seed)
        table.answer("Ann", "try")
        verdicts.append(log(table)[-1].split()[1])
    success, _, bridged = (float(figure) * 10 for figure in re.findall(r"([\d.]+)%", odds))
    assert verdicts.count("succeeds") == pytest.approx(success, abs=40)
    assert 1000 - verdicts.count("fails") == pytest.approx(bridged, abs=50)


def test_a_table_can_do_without_odds():
    table = camp(ann(**QUALITIES), odds=False)
    table.command("check Ann wits")
    assert table.preview("Ann", "try").lines == ("Ann: d20 + 13 (Wits) against 20.",)
