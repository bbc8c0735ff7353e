import pytest

from affray_protocol.errors import Refused
from tests.support.lost_songs import ann, bo, cy, detail, faces, fight, log


@pytest.mark.parametrize(("start", "end"), [(-10, -5), (-3, -1)])
def test_closing_goes_up_to_the_face_and_stops_in_reach(start, end):
    assert fight(ann([5, 1, 1], "move 5", position=start), bo()).sheet("Ann").position == end


def test_moves_come_before_blows():
    table = fight(ann([5, 4, 3], "move 3 attack 5 damage 4", position=4), bo())
    assert table.sheet("Bo").health_lost == 4


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize(
    ("response", "lost"), [("", 0), ("move 3", 4), ("counter 3 at Bo", 4), ("bind 3", 4)]
)
def test_a_withdrawal_escapes_a_later_attack_unless_followed_or_stopped(response, lost, ranges):
    table = fight(ann([5, 4, 3] * 2), bo([3, 1, 1] * 2, "withdraw 3"), ranges=ranges)
    answer = f"attack 5 damage 4 {response}"
    assert any("escapes" in line for line in table.preview("Ann", answer).lines) == (not lost)
    table.answer("Ann", answer)
    assert table.sheet("Bo").health_lost == lost


@pytest.mark.parametrize("bos", [[5, 4, 3], [5, 3, 1]], ids=["faster", "equal"])
def test_a_withdrawal_does_not_escape_an_attack_declared_before_it_was_revealed(bos):
    table = fight(ann([5, 3, 1], "attack 5 damage 3"), bo(bos, "withdraw 5"))
    assert (table.sheet("Bo").health_lost, abs(table.sheet("Bo").position)) == (3, 5)


def test_withdrawals_resolve_before_closings():
    table = fight(ann([5, 4, 3], "move 5"), bo([3, 1, 1], "withdraw 3"))
    assert log(table)[-3:-1] == ["Bo withdraws 3 m from Ann.", "Ann closes 2 m on Bo."]


@pytest.mark.parametrize(("before", "after"), [(9, 5), (2, 1)])
def test_regain_recovers_the_face_up_to_the_maximum_and_costs_its_point(before, after):
    assert fight(ann([5, 1, 1], "regain 5", endurance_lost=before), bo()).sheet("Ann").endurance_lost == after


def test_binds_cost_one_die_and_never_in_two_rounds_running():
    binder = ann([5, 4, 3] * 3, "bind 5 4", "bind 5")
    table = fight(binder, bo([2, 2, 2, 3, 3, 4, 4, 4], "pass", "pass"))
    rolls = [line for line in log(table) if line.startswith("Bo rolls")]
    assert [line.split(":")[0] for line in rolls] == ["Bo rolls 2 2 2", "Bo rolls 3 3", "Bo rolls 4 4 4"]


def test_a_bind_never_takes_the_last_die():
    table = fight(ann([5, 4, 3] * 2, "bind 5"), bo([1, 4], combat_dice=1))
    assert faces(table, "Bo") == [4]


def test_a_slower_bind_comes_too_late_for_the_move():
    table = fight(ann([2, 1, 1], "bind 2"), bo([5, 1, 1], "withdraw 5"))
    assert abs(table.sheet("Bo").position) == 5


def test_a_given_die_forms_doubles_and_costs_both():
    table = fight(ann([4, 1, 1], "attack 4", "damage 4"), cy([4, 2, 1], "help 4"), bo())
    assert detail(table, "Ann hits") == "attack 10 + 8 = 18 against 15; damage 8"
    assert (table.sheet("Ann").endurance_lost, table.sheet("Cy").endurance_lost) == (2, 1)


def test_the_givers_suggestion_is_the_default():
    table = fight(
        ann([4, 3, 1] * 2, "attack 4 damage 3"), cy([5, 4, 1] * 2, "help 5 for defend"), bo([1] * 6)
    )
    table.command("skip")
    assert "Ann adds defend 5." in log(table)


def test_a_given_die_keeps_to_the_rules_of_the_main_actions():
    with pytest.raises(Refused, match="2 damage dice need 2 attack dice"):
        fight(ann([4, 3, 1], "attack 4 damage 3", "damage 5"), cy([5, 4, 1], "help 5"), bo())


def test_countered_help_never_arrives():
    table = fight(ann([2, 1, 1], "attack 2"), cy([4, 1, 1], "help 4"), bo([4, 3, 1], "counter 4 at Cy"))
    assert "Bo counters Cy's help 4." in log(table)
    assert [table.sheet(name).endurance_lost for name in ("Ann", "Cy", "Bo")] == [1, 1, 1]


def test_a_counter_must_match_the_face():
    with pytest.raises(Refused, match="A counter of 3 cancels only a drop die of 3 or less"):
        fight(ann([5, 4, 3], "counter 3"), bo([4, 1, 1], "regain 4"))


def test_a_counter_may_name_its_die():
    table = fight(ann([5, 4, 3], "counter 5 at Bo's bind 2"), bo([4, 2, 1], "regain 4 bind 2"))
    assert "Ann counters Bo's bind 2." in log(table)


def test_a_sealed_counter_cancels_the_highest_die_that_it_matches():
    table = fight(ann([4, 1, 1], "counter 4"), bo([5, 3, 2], "regain 5 withdraw 3 bind 2"), declare="sealed")
    assert "Ann counters Bo's move 3." in log(table)


def test_a_faster_counter_cancels_a_counter():
    table = fight(
        ann([2, 1, 1], "bind 2"), bo([3, 1, 1], "counter 3 at Ann"), cy([4, 1, 1], "counter 4 at Bo")
    )
    assert log(table)[-3:-1] == ["Cy counters Bo's counter 3.", "Ann binds Bo, who will roll a die fewer."]
