"""Hits, groups, death, morale, spells, and every row of the severity table."""

import pytest

from affray_protocol.errors import Refused
from affray_server.engine import ONLOOKER
from affray_server.kit import effects
from tests.support.be67 import asked, fight, hero, lines_with, log, said, thug

SHOTGUN = {"mastery": {"unarmed": 12}}


def critical(echoes, then=(), answers=(), victim=None, others=(), **sheet):
    """Ann's natural 20, with 1 on each damage die."""
    ones = [1] * ((20 + sum(echoes)) // 5 - 2)
    ann = hero([9, 20, *echoes, *ones, *then], ["attack at Thug", *answers], **sheet)
    return fight(ann, victim or thug([1], ["skip"]), *others)


def test_a_natural_20_always_hits_and_damage_dice_never_echo():
    table = fight(hero([9, 20, 1, 4, 4], ["attack"]), thug([1], ["skip"], armor_class=-20))
    assert table.sheet("Thug").wounds == (8,)
    assert table.sheet("Ann").xp == 8


def test_the_echo_runs_down_to_the_d4():
    assert said(critical([12, 10, 8, 6, 4]), "60, a critical hit, severity 18")


@pytest.mark.parametrize(
    ("row", "rolls", "condition", "acts"),
    [
        (1, [], "exhausted", True),
        (2, [2], "blinded", True),
        (3, [2], "panicked", False),
        (4, [2], "in agony", False),
        (5, [2, 1], "stunned", False),
        (6, [1, 1], "bleeding out", True),
        (7, [2], "bleeding inside", True),
        (8, [2], "gutted", False),
        (9, [], "crippled", False),
        (10, [2], "skull broken", False),
    ],
)
def test_rows_1_to_10_maim(row, rolls, condition, acts):
    table = critical([row], rolls, victim=thug([1, 5], ["attack"]))
    assert effects.has(table.truth, table.id_of("Thug"), condition)
    assert bool(said(table, "Thug attacks")) == acts


@pytest.mark.parametrize(("row", "rolls", "sum"), [(1, [], "− 1 exhausted = 4"), (2, [2], "− 4 blinded = 1")])
def test_exhaustion_and_blindness_count_against_an_attack(row, rolls, sum):
    table = critical([row], rolls, victim=thug([1, 5], ["attack"]))
    assert sum in lines_with(table, "Thug attacks")[0].detail


def test_exhaustion_counts_against_ac():
    table = critical([1], [9, 2], ["attack"], thug([1, 1], ["skip", "skip"]))
    assert lines_with(table, "Ann attacks")[1].detail.endswith("against 9 for AC 10")


def test_an_open_artery_calls_for_morale_each_round_and_then_kills():
    table = critical([6], [1, 1, 9], ["skip"], thug([1, 3, 3, 1], ["skip", "skip"]))
    assert said(table, "checks morale") == ["Thug checks morale, and holds."]
    assert log(table)[-2:] == ["Thug is dead.", "Victory for Crew."]


@pytest.mark.parametrize(("answer", "status"), [("dies", "dead"), ("aided", "fighting")])
def test_the_gm_says_whether_aid_reaches_one_who_is_dying_as_the_fight_ends(answer, status):
    table = critical([6], [4, 4, 1], victim=thug([1, 3, 3, 1], ["skip"]))
    table.command("end")
    assert asked(table) == {"GM": "Thug is dying"}
    table.answer("GM", answer)
    assert table.sheet("Thug").status == status


def test_bleeding_inside_is_named_to_the_gm_alone():
    table = critical([7], [1])
    assert said(table, "bleeds inside") and table.sheet("Thug").status == "dead"
    assert not lines_with(table, "inside", ONLOOKER)


def test_a_character_cannot_tell_row_7_from_row_1():
    def seen(echo, *rounds):
        """With the same damage, which is public."""
        dice = [2, 2] if echo == 1 else [1, 1, 2]
        table = fight(hero([1, 1], ["skip"]), thug([9, 20, echo, *dice, *rounds, 1], ["attack"]))
        ann = table.sit("Ann")
        waiting = list(asked(table)), table.log(ann)
        table.answer("GM", "confirm")
        tags = effects.tags(table.truth.sight(ann), table.id_of("Ann"))
        return (waiting, table.log(ann), tags), effects.has(
            table.truth, table.id_of("Ann"), "bleeding inside"
        )

    (winded, doomed_by_1), (bleeding, doomed_by_7) = seen(1), seen(7, 5)
    assert winded == bleeding
    assert (doomed_by_1, doomed_by_7) == (False, True)


@pytest.mark.parametrize("row", [11, 13, 14, 15, 16, 17, 18])
def test_rows_from_11_kill_and_from_12_build_on_each_other(row):
    echoes = [11] if row == 11 else [12, row - 12]
    answers = ["describe Ouch."] * (row >= 14) + ["nickname Ace"] * (row >= 17)
    witness = thug([1, 1, 1], ["skip"], "Pal", breed="bikers")
    table = critical(echoes, [], answers, thug([1], ["skip"], breed="bikers"), [witness])
    ann, damage = table.sheet("Ann"), (20 + row) // 5 - 2
    assert table.sheet("Thug").status == "dead"
    assert (asked(table).get("Ann") == "You have a bonus attack") == (row >= 12)
    assert said(table, "Pal checks") == [f"Pal checks morale{' at −4' * (row == 18)}, and holds."] * (
        row >= 13
    )
    assert bool(said(table, "Ann tells it: Ouch.")) == (row >= 14)
    assert ann.xp == damage * (2 if row >= 15 else 1)
    assert ann.edges_once == ("bikers",) * (row == 16)
    assert (ann.edges, ann.nickname) == ((("bikers",), "Ace") if row >= 17 else ((), ""))


def test_the_top_row_s_bonus_attack_has_the_edge_and_the_next_initiative_a_d6():
    pal = thug([1, 1, 1, 1], ["skip"], "Pal", breed="Thug")
    table = critical([12, 6], [3, 9, 5], ["pass", "pass", "attack"], others=[pal])
    assert lines_with(table, "Ann attacks Pal")[0].detail.startswith("d20: 3 + 4 edge = 7")
    assert said(table, "Ann has initiative 14.")


def test_row_16_s_edge_waits_for_the_next_fight_and_lasts_for_that_one():
    pal = thug([1, 1, 1, 1, 1], ["skip"], "Pal", breed="Thug")
    table = critical([12, 4], [3, 9, 9, 3], ["pass", "attack"], others=[pal])
    table.command("end")
    table.command("start")
    table.answer("Pal", "skip")
    assert table.preview("Ann", "attack").lines[0].startswith("Attack: d20+4 ")
    assert "edge" not in lines_with(table, "Ann attacks Pal")[0].detail
    table.command("end")
    assert table.sheet("Ann").edges_once == ()


@pytest.mark.parametrize(("word", "status", "wounds"), [("confirm", "dead", 30), ("spare", "fighting", 4)])
def test_the_gm_confirms_a_lethal_row_against_a_character(word, status, wounds):
    table = fight(hero([1], ["skip"]), thug([9, 20, 11, 1, 1, 1, 1], ["attack"]), gm=[word])
    assert (table.sheet("Ann").status, table.sheet("Ann").wounds) == (status, (wounds,))


def test_a_row_that_does_not_kill_needs_no_confirming():
    assert said(
        fight(hero([1], ["skip"]), thug([9, 20, 2, 1, 1, 3], ["attack"])), "Ann cannot see for 3 rounds"
    )


def test_dead_man_s_ten_can_take_the_killer_along():
    table = fight(hero([9, 15, 4], ["attack"], hit_points=3), thug([1, 15, 3], ["attack"], hit_points=4))
    assert said(table, "Thug has a Dead Man's Ten.")
    assert log(table)[-1] == "The fight ends in a draw."


def test_an_everyday_kill_holds_nobody_up_for_its_description():
    table = fight(hero([9, 15, 4], ["attack"]), thug([1], ["skip"], hit_points=3))
    assert log(table)[-1] == "Victory for Crew."
    assert asked(table) == {"Ann": "Describe 1 Environmental Damage"}
    table.answer("Ann", "describe The <b>jukebox</b> dies too.")
    assert log(table, ONLOOKER)[-1] == "Ann tells it: The <b>jukebox</b> dies too."


@pytest.mark.parametrize(("wounds", "awards"), [(0, {"Instant Kill": 1}), (1, {})])
def test_an_instant_kill_is_one_blow_on_an_unhurt_foe(wounds, awards):
    table = fight(hero([9, 15, 4], ["attack"]), thug([1], ["skip"], hit_points=4, wounds=wounds))
    assert table.sheet("Ann").awards == awards


def test_a_group_is_one_unit_whose_members_each_attack_and_tokens_serve_the_first():
    gang = thug([9, 10, 1, 6, 1, 10, 4, 9], ["attack extra"], count=3, vehicle_tokens=1, vehicle_damage=True)
    boss = thug([2], ["skip aid 1 at Thug's attack damage 1 at Thug"], "Boss")
    table = fight(hero([1], ["skip"]), gang, boss)
    assert len(table.truth.combatants()) == 3
    assert [line.detail[:15] for line in lines_with(table, "Thug attacks")] == [
        "d20: 10 + 1 Aid",
        "d20: 10, agains",
        "d20: 9, against",
    ]
    assert [line.detail for line in lines_with(table, "Thug deals")] == ["2d6: 6 + 1", "1d4: 4"]


def test_excess_damage_never_passes_on_and_the_fallen_member_still_attacks():
    table = fight(
        hero([9, 15, 12], ["attack"], **SHOTGUN), thug([1, 3, 3, 2, 2], ["attack"], hit_points=[4, 5])
    )
    assert table.sheet("Thug").left == [0, 5]
    assert said(table, "That leaves 8 Environmental Damage.")
    assert len(said(table, "Thug attacks")) == 2


@pytest.mark.parametrize(("row", "left"), [(2, [28, 30]), (3, [0, 30])])
def test_a_row_from_3_takes_one_member_out_and_spares_the_rest(row, left):
    table = critical([row], victim=thug([1], ["skip"], count=2))
    assert table.sheet("Thug").left == left
    assert not effects.on(table.truth, table.id_of("Thug"))


def test_a_group_checks_morale_at_its_first_death_and_at_half_strength():
    table = fight(hero([9]), thug([1, 4, 4, 4, 5], count=6, hit_points=3, morale=8))
    checks = []
    for _ in range(3):
        table.command("harm Thug 3")
        checks.append(len(said(table, "checks morale")))
    assert checks == [1, 1, 2]
    assert log(table)[-2:] == ["Thug checks morale, and flees.", "Victory for Crew."]
    table.command("rest Thug")
    assert (table.sheet("Thug").left, table.sheet("Thug").status) == ([3, 3, 3], "fighting")


def test_a_lone_npc_checks_morale_at_half_its_hit_points():
    table = fight(hero([9]), thug([1, 1, 1]), gm=["harm Thug 14"])
    assert not said(table, "morale")
    table.command("harm Thug 1")
    table.command("harm Thug 1")
    assert len(said(table, "morale")) == 1


def test_the_gm_kills_and_heals():
    table = fight(hero([9]), thug([1]), gm=["harm Thug 99", "heal Thug 5"])
    assert said(table, "Victory for Crew.")
    assert (table.sheet("Thug").status, table.sheet("Thug").left) == ("fighting", [5])


@pytest.mark.parametrize("initiative", [1, 12])
def test_a_spell_costs_as_many_actions_whoever_is_faster(initiative):
    witch = thug([6, 6, 6], ["cast", "skip"], spells="Hex, condition confused, damage 1d6+1")
    witch["dice"].insert(1, 3)
    faster = initiative > 6
    table = fight(hero([initiative, *[2] * faster, 14, 1, *[2] * (not faster), 1], ["attack"] * 2), witch)
    assert len(said(table, "Ann attacks")) == 1
    assert said(table, "Round 3")
    assert (table.sheet("Ann").wounds, table.sheet("Thug").spells_cast) == ((4,), {"Hex": 1})


def test_an_npc_s_numbers_stay_out_of_the_log():
    table = fight(hero([9, 2], ["attack"]), thug([1, 10, 3], ["attack"], attack=7, armor_class=4, zen=18))
    public = {line.text: line.detail for line in table.log(ONLOOKER)}
    assert public["Ann attacks Thug (bare hands): 2, a miss."] == "d20: 2"
    assert public["Thug attacks Ann (bare hands): a hit."] == public["Thug deals 3 damage to Ann."] == ""
    assert public["Thug has initiative 4."] == ""


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        ({"hit_points": []}, "one number for each member"),
        ({"hit_points": [3, 4], "count": 3}, "or 3 of them"),
        ({"count": 101}, "100 members at most"),
        ({"mastery": {"small rangd": 6}}, 'Did you mean "small ranged"'),
        ({"mastery": {"unarmed": 7}}, "4, 6, 8, 10 or 12"),
        ({"weapons": "axe; Axe"}, "a name of its own"),
        ({"spells": "Hex, damage lots"}, "Hex's damage"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_cause(sheet, reason):
    with pytest.raises(Refused, match=reason):
        fight(thug(**sheet))
