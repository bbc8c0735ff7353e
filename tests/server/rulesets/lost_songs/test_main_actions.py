import pytest

from affray_protocol.errors import Refused
from affray_server.rulesets.lost_songs.plan import Use, multipliers, tally
from tests.support.lost_songs import ann, bo, cy, detail, faces, fight, fighter, log


def values(**dice):
    plan = [Use("", face, action) for action, placed in dice.items() for face in placed]
    return tally(plan, shield=False)


@pytest.mark.parametrize(
    ("alike", "expected"),
    [
        (1, [1]),
        (2, [2, 2]),
        (3, [3, 3, 3]),
        (4, [2] * 4),
        (5, [3, 3, 3, 2, 2]),
        (6, [3] * 6),
        (7, [3, 3, 3, 2, 2, 2, 2]),
        (8, [3] * 6 + [2, 2]),
    ],
)
def test_dice_alike_make_as_many_triples_as_leave_none_alone(alike, expected):
    assert multipliers(alike) == expected


def test_doubles_and_triples_count_across_the_main_actions_only():
    assert values(attack=[4], defend=[4]).attack == [8]
    assert values(attack=[6, 6, 6]).attack == [18] * 3
    assert values(attack=[4], regain=[4], delay=[4]).attack == [4]


def test_of_five_alike_the_earlier_actions_get_the_triple():
    dice = values(defend=[2], damage=[2, 2], attack=[2, 2])
    assert (dice.attack, dice.damage, dice.defend) == ([6, 6], [6, 4], [4])


@pytest.mark.parametrize(("armor_class", "lost"), [(15, 4), (16, 0)])
def test_meeting_the_armour_class_hits(armor_class, lost):
    table = fight(ann([5, 4, 1], "attack 5 damage 4"), bo(armor_class=armor_class))
    assert table.sheet("Bo").health_lost == lost


@pytest.mark.parametrize(
    ("answer", "sheet", "rule"),
    [
        ("attack 5 damage 4 3", {}, "2 damage dice need 2 attack dice."),
        ("damage 4", {}, "1 damage die needs 1 attack die."),
        ("attack 5 4", {}, "A melee attack needs at least one damage die."),
        ("soak 5", {}, "1 soak die needs 1 defence die."),
        ("soak 5 4", {"shield": True}, "2 soak dice need 1 defence die, even with a shield."),
        ("delay 5 4 3", {}, "Delay takes no more than 2."),
        ("attack 6", {}, "There is no 6 left to place. Dice left: 5, 4 and 3."),
        ("help 5", {}, "Help: There is no ally."),
        ("counter 5", {}, "Counter: There is nothing to counter."),
        ("bind 5", {"position": 9}, "Bind: No foe is in reach."),
        (
            "attack 5 damage 4",
            {"position": 9},
            "Bo is 9 m away, out of reach. Close on them with dice worth 8 or more.",
        ),
        (
            "attack 5",
            {"ranged": True},
            "You cannot shoot from within Bo's reach. A melee attack needs at least one damage die.",
        ),
    ],
)
def test_an_illegal_answer_gets_its_rule_and_changes_nothing(answer, sheet, rule):
    table = fight(ann([5, 4, 3], **sheet), bo())
    before = table.state
    with pytest.raises(Refused) as refusal:
        table.answer("Ann", answer)
    assert str(refusal.value) == rule
    assert table.state is before


def test_an_attack_has_one_target():
    with pytest.raises(Refused, match="Attack has one target"):
        fight(
            ann([5, 4, 3], "attack 5 at Bo attack 4 at Di damage 3"), bo(), fighter("Di", "Wolves", [1] * 3)
        )


def test_an_attack_that_hoped_for_a_damage_die_fails_without_it():
    table = fight(ann([5, 4, 3], "attack 5 4"), cy([1, 1, 1]), bo())
    assert "Ann attacks Bo without a damage die, to no effect." in log(table)
    assert table.sheet("Bo").health_lost == 0


def test_defence_counts_against_every_attack():
    table = fight(
        ann([5, 4, 1], "attack 5 damage 4"), cy([5, 3, 2], "attack 5 2 damage 3"), bo([2, 1, 1], "defend 2")
    )
    assert detail(table, "Ann misses") == "attack 10 + 5 = 15 against 15 + 2 = 17"
    assert detail(table, "Cy hits") == "attack 10 + 5 + 2 = 17 against 15 + 2 = 17; damage 3"


def test_the_lowest_defence_die_partners_a_soak_die():
    assert values(defend=[5, 2], soak=[4]).defend == [5]
    assert values(defend=[2, 3], soak=[2]).defend == [4]  # the 2 is worth 4 as half of a double


def test_a_shield_frees_one_soak_die():
    table = fight(ann([5, 4, 3], "attack 5 3 damage 4"), bo([2, 3, 1], "defend 2 soak 3", shield=True))
    assert "against 15 + 2 = 17" in detail(table, "Ann hits")
    assert table.sheet("Bo").health_lost == 1


@pytest.mark.parametrize(("helper", "lost"), [("attack 5 damage 3", 2), ("pass", 0)])
def test_soak_comes_off_the_rounds_damage_once_down_to_nothing(helper, lost):
    table = fight(
        ann([5, 4, 1], "attack 5 damage 4"), cy([5, 3, 1], helper), bo([5, 2, 1], "defend 2 soak 5")
    )
    assert table.sheet("Bo").health_lost == lost


@pytest.mark.parametrize(
    ("apart", "answer", "lost"),
    [
        (9, "attack 5 4", 4),
        (29, "attack 5 4", 2),
        (40, "attack 5 4", 1),  # a margin of 0
        (50, "attack 5 4", 0),
        (10, "attack 4 3 damage 5", 5),
    ],
)
def test_a_shot_loses_a_tenth_of_the_distance_and_may_deal_its_margin(apart, answer, lost):
    table = fight(ann([5, 4, 3], answer, ranged=True), bo(position=apart))
    assert table.sheet("Bo").health_lost == lost


def test_an_enemy_who_closes_in_spoils_the_shot():
    table = fight(ann([3, 2, 1], "attack 3 2", ranged=True), bo([5, 4, 1], "move 5 at Ann", position=6))
    assert table.sheet("Bo").health_lost == 0


def test_carried_dice_come_on_top_form_doubles_and_cost_when_used():
    table = fight(ann([5, 4, 2, 5, 3, 2], "delay 5 4", "attack 5 3 damage 5 4"), bo([1] * 6))
    assert detail(table, "Ann hits") == "attack 10 + 10 + 3 = 23 against 15; damage 10 + 4"
    assert table.sheet("Ann").endurance_lost == 4


@pytest.mark.parametrize("action", ["regain", "delay"])
def test_carried_dice_serve_in_main_actions_only(action):
    with pytest.raises(Refused, match=r"The 5 \(carried\) can go only to Attack, Damage, Defend or Soak"):
        fight(ann([5, 4, 2, 2, 1, 1], "delay 5", f"{action} 5"), bo([1] * 6))


def test_carried_dice_are_lost_if_not_used():
    table = fight(ann([5, 4, 2, 2, 1, 1, 3, 1, 1], "delay 5", "pass"), bo([1] * 9))
    assert faces(table, "Ann") == [3]


def test_the_preview_gives_the_sums_and_the_cost():
    table = fight(ann([6, 3, 3, 3]), bo([5, 3, 1], "defend 3 soak 5"))
    assert table.preview("Ann", "attack 6 3 damage 3 3").lines == (
        "Attack 25 against 15, 18 damage, less 5 soaked.",
        "4 Endurance, leaving 18.",
    )


def test_the_preview_warns_of_a_declaration_without_dice_but_not_of_a_pass():
    table = fight(ann([5, 3, 3]), bo())
    assert table.preview("Ann", "declare").lines[0] == "Warning: no die is placed."
    assert table.preview("Ann", "pass").lines == ("0 Endurance, leaving 22.",)
