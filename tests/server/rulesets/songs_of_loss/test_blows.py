from pathlib import Path

import pytest

from affray_protocol.errors import Refused
from affray_server.content.scenarios import find_scenario
from affray_server.engine import ONLOOKER
from affray_server.kit.rounds import round_of
from affray_server.offline.rehearsal import Rehearsal
from tests.support.songs_of_loss import (
    GRENADE,
    HIT,
    MISS,
    PISTOL,
    SABRE,
    ann,
    awaited,
    barred,
    bo,
    fight,
    fighter,
    figures,
    offer,
    points,
    story,
    thug,
)

SHIELD = {"shield_parry": 2, "shield_reduction": 3}


def struck(defender, *dice, **attacker):
    """Ann's attack is on target, and `dice` are for its damage."""
    return fight(ann(HIT, *dice, answers=["attack at Bo"], **attacker), defender)


def test_the_example_plays_out_as_its_heading_says():
    table = Rehearsal(find_scenario(str(Path(__file__).parents[4] / "examples/parry-and-fell.toml"))).run()
    assert (table.sheet("Ysaline").health_lost, table.sheet("Gangster").status) == (8, "down")
    assert story(table)[-2:] == ["Ysaline fells Gangster.", "Victory for Smugglers."]


@pytest.mark.parametrize(
    ("dice", "melee", "total", "event"),
    [
        ([5], 10, 15, "hit"),
        ([4], 10, 14, "missed"),
        ([10, 3], 2, 15, "hit"),
        ([10, 10], 0, 20, "hit"),
        ([10, 1], 3, 14, "missed"),
        ([1, 7], 20, 14, "missed"),
        ([1, 1], 15, 15, "hit"),
        ([1, 10], 20, 11, "missed"),
    ],
)
def test_fifteen_succeeds_and_a_ten_or_a_one_is_rolled_again_once(dice, melee, total, event):
    table = fight(ann(*dice, melee=melee, answers=["attack"]), bo())
    assert [each["total"] for each in figures(table, f"attack-{event}")] == [total]


def test_a_miss_asks_for_no_defence_and_a_hit_waits_for_one():
    assert awaited(fight(ann(MISS, answers=["attack"]), bo())) == ["Ann"]
    table = struck(bo(), 6)
    assert (awaited(table), table.sheet("Bo").health_lost) == (["Bo"], 0)


@pytest.mark.parametrize("defence", ["parry", "dodge"])
@pytest.mark.parametrize(("face", "lost"), [(5, 0), (4, 11)])
def test_a_defence_needs_only_fifteen_and_costs_a_point_even_if_it_fails(defence, face, lost):
    table = struck(bo(face, answers=[defence]), 6, melee=40)
    assert (table.sheet("Bo").health_lost, points(table, "Bo")) == (lost, 4)


def test_taking_a_blow_costs_no_point():
    table = struck(bo(answers=["take"]), 6)
    assert (table.sheet("Bo").health_lost, points(table, "Bo")) == (11, 5)


def test_points_all_spent_on_parries_leave_no_action_and_no_further_defence():
    table = fight(
        ann(*[HIT] * 5, 1, answers=["unarmed"] * 5 + ["pass"]),
        bo(*[HIT] * 4, points=4, answers=["parry"] * 4),
    )
    assert story(table)[-4:] == [
        "Bo has no points left to defend with.",
        "Bo takes 1 damage.",
        "Ann passes, and stays on guard.",
        "Round 2",
    ]
    assert len(figures(table, "defence-held")) == 4


@pytest.mark.parametrize(
    ("weapon", "defender", "open_defences"),
    [
        (SABRE, {}, {"parry", "dodge"}),
        (SABRE, {"weapons": []}, {"barehanded", "dodge"}),
        (SABRE, {"weapons": [], **SHIELD}, {"parry", "dodge"}),
        (PISTOL, {}, {"dodge"}),
        (PISTOL, {"weapons": []}, {"dodge"}),
        (PISTOL, SHIELD, {"parry", "dodge"}),
        (GRENADE, {"position": 9, **SHIELD}, {"parry"}),
    ],
)
def test_which_defences_are_open(weapon, defender, open_defences):
    table = struck(bo(**defender), weapons=[weapon])
    assert {"parry", "dodge", "barehanded"} - barred(table, "Bo").keys() == open_defences


def test_the_blinded_cannot_dodge():
    table = struck(bo())
    table.command("effect Bo name Blinded")
    with pytest.raises(Refused, match="must be seen"):
        table.answer("Bo", "dodge")


def test_an_explosion_catches_everybody_in_its_blast_and_nobody_dodges_it():
    table = fight(
        ann(HIT, 1, 2, weapons=[GRENADE], answers=["attack at Bo"]),
        bo(position=9),
        fighter("Friend", "Party", 4, position=6),
        thug("Far", position=13),
        thug("Lurker", 1, position=9, hidden=True),
    )
    assert [table.sheet(name).health_lost for name in ("Bo", "Friend", "Far", "Ann")] == [9, 10, 0, 0]
    assert table.sheet("Lurker").health_lost == 9
    assert "Lurker" not in repr(table.log(ONLOOKER))


@pytest.mark.parametrize(
    ("answer", "dice", "lost"), [("parry", [3], 0), ("parry", [2], 8), ("dodge", [4], 11), ("take", [], 11)]
)
def test_a_shield_helps_a_parry_and_softens_only_a_failed_one(answer, dice, lost):
    assert struck(bo(*dice, answers=[answer], **SHIELD), 6).sheet("Bo").health_lost == lost


@pytest.mark.parametrize(("face", "armor", "lost"), [(6, 4, 9), (10, 0, 17), (1, 0, 8), (2, 30, 0)])
def test_damage_is_a_plain_d10_and_weapon_and_bonus_less_armour(face, armor, lost):
    table = struck(bo(armor=armor, answers=["take"]), face, damage_bonus=2)
    assert [each["damage"] for each in figures(table, "damage-dealt")] == [lost]
    assert table.sheet("Bo").health_lost == lost


@pytest.mark.parametrize(("apart", "difficulty"), [(0, 15), (10, 15), (11, 20), (20, 20)])
def test_a_shot_is_harder_within_the_second_range(apart, difficulty):
    table = fight(ann(MISS, shooting=7, weapons=[PISTOL], answers=["attack"]), bo(position=apart))
    (shot,) = figures(table, "attack-missed")
    assert (shot["total"], shot["difficulty"]) == (9, difficulty)


def test_nothing_is_shot_beyond_the_second_range():
    assert barred(fight(ann(weapons=[PISTOL]), bo(position=21)), "Ann")["attack"] == "No foe is in range."


def test_a_table_with_a_map_says_itself_what_is_far():
    shooter = ann(MISS, weapons=[PISTOL], answers=["attack at Bo far"])
    table = fight(shooter, bo(position=500), options={"ranges": False})
    assert figures(table, "attack-missed")[0]["difficulty"] == 20


def test_a_gun_fires_once_a_round_but_a_second_gun_may_follow():
    spare = PISTOL.replace("pistol", "spare")
    table = fight(
        ann(MISS, MISS, 9, MISS, weapons=[PISTOL, spare], answers=["attack"]), bo(2, answers=["pass"])
    )
    assert barred(table, "Ann")["attack"] == "The pistol can be used once a round."
    table.answer("Ann", "draw spare")
    table.answer("Ann", "attack")
    for name, answer in (("Ann", "wait"), ("Bo", "wait"), ("Ann", "attack")):
        table.answer(name, answer)
    assert (round_of(table.truth), len(figures(table, "attack-missed"))) == (2, 3)


@pytest.mark.parametrize(("lost", "malus"), [(0, 0), (5, 0), (6, -2), (9, -2), (10, -5), (12, -5), (13, -10)])
def test_the_worst_marked_band_gives_its_malus_to_tests(lost, malus):
    table = fight(ann(MISS, health=[5, 4, 3, 2], health_lost=lost, answers=["attack"]), bo(answers=["pass"]))
    assert figures(table, "attack-missed")[0]["total"] == 12 + malus


@pytest.mark.parametrize(("face", "status"), [(8, "fighting"), (9, "down")])
def test_a_fighter_is_out_when_the_fatal_band_is_full(face, status):
    table = struck(bo(health=[5, 4, 3, 2], answers=["take"]), face)
    assert (table.sheet("Bo").status, table.truth.fighting) == (status, status == "fighting")


def test_the_gm_fells_and_heals_and_two_sides_who_fall_together_draw():
    table = fight(ann(), bo(), thug("Cy"))
    table.command("harm Bo 99")
    assert table.sheet("Bo").status == "down"
    table.command("heal Bo 3")
    assert (table.sheet("Bo").status, table.sheet("Bo").health_left) == ("fighting", 3)
    table.command("harm Ann and Bo and Cy amount 99")
    assert story(table)[-1] == "The fight ends in a draw."
    table.command("rest Ann")
    assert (table.sheet("Ann").status, table.sheet("Ann").health_lost) == ("fighting", 0)


@pytest.mark.parametrize(
    ("standing", "line"),
    [
        ("Always parry", "Bo parries."),
        ("Always dodge", "Bo dodges."),
        ("Never defend", "Bo does not defend."),
    ],
)
def test_a_standing_answer_settles_the_defence_unasked(standing, line):
    table = fight(ann(HIT, 1), bo(HIT))
    table.command(f"always Bo answer {standing}")
    table.answer("Ann", "attack")
    assert line in story(table)
    assert awaited(table) == ["Ann"]


def test_a_standing_answer_that_cannot_be_kept_asks_after_all():
    table = fight(ann(HIT, weapons=[PISTOL]), bo())
    table.command("always Bo answer Always parry")
    table.answer("Ann", "attack")
    assert awaited(table) == ["Bo"]
    assert offer(table, "Bo").default.action == "dodge"


def test_a_blow_lands_if_its_defender_loses_its_last_point_while_it_waits():
    table = struck(bo(), 6)
    table.command("reorder Bo 0")
    assert table.sheet("Bo").health_lost == 11


@pytest.mark.parametrize("ruling", ["remove Ann", "hide Ann", "harm Ann 99", "bench Bo", "hide Bo"])
def test_a_blow_lapses_if_the_gm_takes_either_party_away(ruling):
    table = fight(ann(HIT, 6, answers=["attack at Bo"]), bo(), thug("Cy"), fighter("Di", "Party", 4))
    table.command(ruling)
    assert table.sheet("Bo").health_lost == 0
    assert offer(table, awaited(table)[0]).title.startswith("Act")


def test_the_log_keeps_an_npcs_numbers_for_the_gm():
    npc = bo(MISS, HIT, 6, points=10, rank="npc", melee=11, armor=4, answers=["parry", "attack"])
    table = fight(ann(HIT, 6, points=11, answers=["attack", "take"]), npc)
    assert [line.detail for line in table.log(ONLOOKER) if line.detail] == [
        "d10 8 + 3 initiative",
        "d10 9 + 10 melee = 19, against 15",
        "against 15",
        "d10 6 + 5 sabre, less any armour",
        "against 15",
    ]
    assert "d10 6 + 5 sabre − 4 armour = 7" in [line.detail for line in table.lines]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ({"health": [5, 5]}, "four numbers"),
        ({"rank": "henchman", "augmentations": 1}, "no Free Augmentations"),
        ({"weapons": [SABRE, SABRE]}, 'two entries are called "sabre"'),
        ({"weapons": ["bow, damage 3, speed 4, kind missile"]}, "needs a range"),
        ({"weapons": ["bow, damage 3, speed 4, range 30"]}, "give its kind"),
        ({"in_hand": "saber"}, 'Did you mean "sabre"'),
    ],
)
def test_a_sheet_that_cannot_be_is_refused_with_the_cause(sheet, cause):
    with pytest.raises(Refused, match=cause):
        fight(ann(**sheet))


def test_real_dice_are_asked_for_one_roll_at_a_time_and_each_cost_is_paid_once():
    table = fight(ann(), bo())
    table.command("options physical_dice everybody")
    for name, typed in [
        ("Ann", "attack"),
        ("Ann", "rolled 10"),
        ("Ann", "rolled 2"),
        ("Bo", "parry"),
        ("Bo", "rolled 3"),
        ("Ann", "rolled 6"),
    ]:
        table.answer(name, typed)
    assert (points(table, "Ann"), points(table, "Bo"), table.sheet("Bo").health_lost) == (10, 4, 11)


@pytest.mark.parametrize(
    ("speciality", "options", "bonus"),
    [
        ("rifle, Sabres", {"speciality_bonus": 2}, 2),
        ("rifle, sab", {"speciality_bonus": 2}, 0),
        ("", {"speciality_bonus": 2}, 0),
        ("sabre", {}, 0),
    ],
)
def test_a_speciality_adds_what_the_table_says_to_attacks_and_parries(speciality, options, bonus):
    attacker = ann(HIT, answers=["attack"], speciality=speciality)
    table = fight(attacker, bo(HIT, answers=["parry"], speciality=speciality), options=options)
    (attack,), (parry,) = figures(table, "attack-hit"), figures(table, "defence-held")
    assert (attack["total"], parry["total"]) == (19 + bonus, 19 + bonus)


def test_a_speciality_in_a_gun_helps_the_shot_and_not_the_parry():
    gunner = {"weapons": [PISTOL], "speciality": "pistol", **SHIELD}
    cast = ann(HIT, answers=["attack"], **gunner), bo(HIT, answers=["parry"], **gunner)
    table = fight(*cast, options={"speciality_bonus": 5})
    (attack,), (parry,) = figures(table, "attack-hit"), figures(table, "defence-held")
    assert (attack["total"], parry["total"]) == (24, 21)
