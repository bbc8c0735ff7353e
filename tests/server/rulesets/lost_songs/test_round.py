import json
import subprocess
import sys
from pathlib import Path

import pytest

from affray_protocol.errors import AffrayError
from affray_protocol.views import Order, Prompt, piece, pieces
from affray_server.engine import ONLOOKER
from affray_server.offline.table import GAME_MASTER
from tests.support.lost_songs import ann, bo, card, cy, detail, faces, fight, log

EXAMPLES = Path(__file__).parents[4] / "examples"


def initiatives(table):
    return [(turn.label, turn.value) for turn in piece(table.view(ONLOOKER), Order).turns]


def test_the_duel_of_the_source_comes_out_as_its_header_says():
    command = [sys.executable, "-m", "affray_cli", "rehearse", EXAMPLES / "hugin-and-snori.toml", "--json"]
    told = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    hugin, snori = told["combatants"]
    assert (hugin["health_lost"], hugin["endurance_lost"], hugin["status"]) == (27, 19, "unconscious")
    assert (snori["health_lost"], snori["endurance_lost"], snori["status"]) == (15, 18, "fighting")
    assert (hugin["grit"], len(snori["scars"])) == (10, 1)
    assert "Snöri hits Hugin for 18." in "\n".join(told["log"])
    assert "Hugin soaks 5, and takes 13." in "\n".join(told["log"])


@pytest.mark.parametrize(
    ("rolled", "kept"),
    [
        ([5, 1, 3], [5, 3]),
        ([6, 2, 3, 4], [6, 2, 3, 4]),
        ([6, 6, 2, 6, 5], [6, 6, 2, 6, 5]),  # the added six adds no die
        ([6, 2, 3, 1], [6, 2, 3]),
    ],
)
def test_ones_are_discarded_sixes_add_a_die_and_the_sum_is_initiative(rolled, kept):
    table = fight(ann(rolled), bo())
    assert faces(table, "Ann") == kept
    assert initiatives(table) == [("Bo", 0), ("Ann", sum(kept))]


def test_who_has_no_dice_is_not_asked():
    table = fight(ann([2, 3, 4]), bo())
    assert [prompt.name for prompt in pieces(table.view(GAME_MASTER), Prompt)] == ["Ann"]


def test_carried_dice_do_not_count_for_initiative():
    table = fight(ann([5, 4, 2, 2, 3, 1], "delay 5 4"), bo([1] * 6))
    assert faces(table, "Ann") == [2, 3, 5, 4]
    assert ("Ann", 5) in initiatives(table)


def test_a_monsters_figures_show_from_the_second_round_and_its_health_never():
    table = fight(ann([2, 3, 4] * 2), bo([5, 1, 1] * 2, morale=8))
    table.sit("Ann")
    assert faces(table, "Bo") == [5]
    assert card(table, "Bo").stats == ()
    assert "unknown armour class" in table.preview("Ann", "attack 4 damage 3").lines[0]
    table.answer("Bo", "pass")
    table.answer("Ann", "attack 4 2 damage 3")
    assert detail(table, "Ann hits", ONLOOKER) == "attack 10 + 4 + 2 = 16 against ?; damage 3"
    shown = card(table, "Bo")
    assert [(stat.label, stat.value) for stat in shown.stats] == [("Attack", "10"), ("AC", "15")]
    assert [(meter.value, meter.state) for meter in shown.meters] == [(None, "bruised")]
    assert table.preview("Ann", "attack 4 damage 3").lines[0] == "Attack 14 against 15: misses Bo."


def test_the_slowest_is_revealed_first_however_early_the_faster_locks():
    table = fight(ann([5, 4, 3] * 2), bo([2, 3, 1] * 2), cy([4, 4, 2] * 2))
    table.answer("Ann", "defend 5")
    table.answer("Bo", "defend 2")
    assert [line for line in log(table) if "declares" in line] == ["Bo declares: defend 2"]
    table.answer("Cy", "pass")
    assert [line.split()[0] for line in log(table) if "declares" in line] == ["Bo", "Cy", "Ann"]


@pytest.mark.parametrize(("bos", "manner"), [([5, 4, 1], "ordered"), ([2, 1, 1], "sealed")])
def test_equals_and_all_at_a_sealed_table_are_revealed_together(bos, manner):
    table = fight(ann([2, 3, 4] * 2), bo(bos * 2), declare=manner)
    table.answer("Bo", "pass")
    assert not any("declares" in line for line in log(table))
    table.answer("Ann", "pass")
    assert sum("declares" in line for line in log(table)) == 2


def test_counters_resolve_first_then_drop_dice_fastest_first_then_blows():
    table = fight(
        ann([5, 4, 3], "regain 3 attack 5 damage 4", endurance_lost=5),
        cy([2, 1, 1], "counter 2 at Bo"),
        bo([4, 1, 1], "regain 4", endurance_lost=5),
        declare="sealed",
    )
    assert log(table)[-5:-1] == [
        "Cy finds nothing of Bo's to counter.",
        "Ann regains 3 Endurance.",
        "Bo regains 4 Endurance.",
        "Ann hits Bo for 4.",
    ]


def test_a_fighter_who_falls_still_strikes():
    table = fight(
        ann([5, 4, 3, 20], "attack 5 damage 4", health_lost=33),
        bo([5, 3, 1, 20], "attack 5 damage 3", health_lost=33),
    )
    assert (table.sheet("Ann").status, table.sheet("Bo").status) == ("down", "down")
    assert log(table)[-1] == "The fight ends in a draw."


def test_each_die_used_costs_one_endurance_countered_or_not():
    table = fight(ann([5, 4, 3], "counter 5 at Bo delay 4"), bo([2, 3, 4], "bind 2 defend 3"))
    assert (table.sheet("Ann").endurance_lost, table.sheet("Bo").endurance_lost) == (1, 2)


def test_the_gm_can_change_who_declares_first():
    table = fight(ann([5, 4, 3]), bo([2, 3, 1]), gm=["reorder Bo 30"])
    table.answer("Ann", "pass")
    assert log(table)[-1] == "Ann declares: pass"


def test_after_three_quiet_rounds_the_gm_may_call_a_draw():
    quiet = ann([2, 1, 1] * 4, "pass", "pass", "pass"), bo([1] * 12)
    assert log(fight(*quiet, gm=["draw"]))[-1] == "The fight ends in a draw."
    table = fight(*quiet, gm=["continue"])
    assert table.truth.fighting
    with pytest.raises(AffrayError, match="GM is not being asked"):
        table.prompt_of("GM")


def test_a_quiet_fight_that_nobody_attends_to_is_a_draw():
    table = fight(ann([1] * 60), bo([1] * 60))
    assert log(table)[-1] == "The fight ends in a draw."
