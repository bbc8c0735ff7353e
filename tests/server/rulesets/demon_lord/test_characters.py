"""What a character of some levels has: castings, talents, Insanity and Corruption; and making one."""

import pytest

from affray_protocol.errors import Refused
from affray_server.rulesets.demon_lord.making import PATHS, TOP_LEVEL, made
from tests.support.demon_lord import (
    awaited,
    choose,
    fight,
    foreseen,
    hero,
    log,
    monster,
    pass_rounds,
    play,
    seeded,
    under,
    why_not,
)


def next_turn(table):
    return choose(pass_rounds(table))


@pytest.mark.parametrize(
    ("power", "castings"), [(0, [1, 0, 0, 0]), (2, [3, 2, 1, 0]), (3, [4, 2, 1, 1]), (10, [11, 3, 3, 3])]
)
def test_castings_follow_from_power_and_rank(power, castings):
    sheet = seeded(hero(power=power, spells=[f"S{n}, rank {n}, damage 1" for n in range(4)])).sheet("Ann")
    assert [sheet.uses_left(each) for each in sheet.entries] == castings


def test_castings_run_out_until_a_rest():
    table = choose(fight(hero(power=1, spells=["Zap, rank 1, damage 1"]), monster()))
    assert why_not(next_turn(play(table, "Ann: cast")), "Ann", "cast") == "No uses are left."
    assert play(table, "harm Orc 20", "rest Ann").sheet("Ann").used == {}


@pytest.mark.parametrize(
    ("on", "helped"),
    [
        ("weapon", ["attack"]),
        ("spell attack", ["cast"]),
        ("attack", ["attack", "cast", "shove"]),
        ("agility challenge and will", ["cast", "hide"]),
    ],
)
def test_a_passive_talent_gives_boons_on_its_kinds_of_roll(on, helped):
    ann = hero(talents=[f"Knack, trigger passive, boons 1, on {on}"], spells=["Zap, roll will, damage 1"])
    table = choose(fight(ann, monster()))
    deeds = ("attack", "cast", "shove", "hide")
    assert [each for each in deeds if "Knack: 1 boon" in foreseen(table, "Ann", each)] == helped


def test_a_passive_talent_adds_to_health_defense_and_speed():
    ann = hero(talents=["Hardy, trigger passive, health 4, defense 2, speed 2"])
    table = choose(fight(ann, monster(position=30, weapons=["Bow, range long"])))
    assert play(table, "Ann: move", "Ann: end").sheet("Ann").position == 12
    assert "against Defense 12" in foreseen(table, "Orc", "attack")
    assert [play(table, f"harm Ann {n}").sheet("Ann").status for n in (23, 1)] == ["fighting", "disabled"]


@pytest.mark.parametrize(("face", "dealt"), [(9, 0), (10, 3), (20, 7)])
def test_talents_add_damage_to_a_hit_and_to_a_20_plus(face, dealt):
    talents = ["Heavy, trigger passive, damage 2", "Keen, trigger passive, twenty_plus 4"]
    table = choose(fight(hero(weapons=["Axe, damage 1"], talents=talents, dice=[face]), monster()))
    assert "1.9 damage expected" in foreseen(table, "Ann", "attack")  # 50% × 3 + 5% × 7
    assert play(table, "Ann: attack").sheet("Orc").damage == dealt


def test_extra_damage_once_a_round_waits_for_a_hit_with_a_boon():
    stab = "Stab, trigger passive, damage 4, once a round, needs boon"
    dice = [15] * 3 + [2, 1, 15, 1, 15, 1] + [15, 1] * 3
    ann = hero(weapons=["Pin, damage 1"], attacks=["Pin"] * 3, talents=[stab], dice=dice)
    table, dealt = choose(fight(ann, monster(health=99))), []
    for typed in ("routine", "routine boons 1", "routine boons 1"):
        dealt.append(next_turn(play(table, f"Ann: {typed}")).sheet("Orc").damage - sum(dealt))
    assert dealt == [3, 6, 7]


def test_a_chosen_talent_spends_a_use_even_on_a_miss():
    ann = hero(talents=["Smite, trigger attack, damage 5, uses 2"], dice=[2, 15, 1, 15, 1])
    table = choose(fight(ann, monster()))
    for typed in ("attack talent Smite", "attack", "attack talent Smite"):
        next_turn(play(table, f"Ann: {typed}"))
    assert table.sheet("Orc").damage == 7
    with pytest.raises(Refused):
        play(table, "Ann: attack talent Smite")


def test_several_attacks_go_to_the_targets_in_turn_and_spare_one_who_has_dropped():
    orc = monster(
        weapons=["Claw, damage 2", "Bite, damage 3"], attacks="Claw, Bite, Claw, Bite", dice=[15] * 3
    )
    table = choose(fight(hero(), hero("Bo", damage=18), orc), Orc="fast")
    play(table, "Orc: routine at Ann and Bo")
    assert (table.sheet("Ann").damage, table.sheet("Bo").status) == (4, "disabled")


@pytest.mark.parametrize("deed", ["attack", "both", "shove", "grab", "hide", "find", "help", "cast"])
def test_the_situation_gives_any_roll_boons_or_banes(deed):
    ann = hero(weapons=["Axe", "Pin"], spells=["Zap, roll will, damage 1"])
    table = choose(fight(ann, hero("Bo"), monster()))
    assert "the situation: 2 banes" in foreseen(table, "Ann", f"{deed} boons -2")


def test_the_situation_counts_in_a_free_attack_and_in_a_roll_to_resist():
    table = choose(fight(hero(spells=["Hex, resist will, damage 3"]), monster(dice=[10, 1])))
    assert play(table, "Ann: cast resisting -1").sheet("Orc").damage == 3
    assert "the situation: 1 boon" in foreseen(play(table, "Ann: move from Orc"), "Orc", "attack boons 1")


def test_the_frightening_frighten_for_1d3_rounds_plus_insanity_and_only_once():
    table = fight(hero(insanity=2, dice=[9, 1]), hero("Bo", dice=[10]), monster(frightening=True))
    assert "Ann is frightened for 3 rounds." in log(table)
    assert under(pass_rounds(table), "Bo") == []  # a second roll would find no dice


@pytest.mark.parametrize(("count", "dice"), [(3, [10]), (4, [10, 1])])
def test_four_horrors_give_a_bane_and_a_failure_1_insanity(count, dice):
    table = fight(hero(dice=dice), *(monster(f"Orc {n}", horrifying=True) for n in "ABCD"[:count]))
    assert table.sheet("Ann").insanity == (count == 4)


def test_a_horror_gives_the_frightened_1d3_insanity_which_may_stun():
    ann = hero(dice=[10, 1, 3, 10, 1])
    table = fight(ann, hero("Bo", dice=[10]), monster(horrifying=True), before=["afflict Ann frightened"])
    assert (table.sheet("Ann").insanity, sorted(under(table, "Ann"))) == (3, ["frightened", "stunned"])


@pytest.mark.parametrize(
    ("sheet", "bane"),
    [({"dice": [10]}, True), ({"immune": ["fear"]}, False), ({"frightening": True, "dice": [10]}, False)],
)
def test_attacks_on_a_horror_take_a_bane(sheet, bane):
    table = choose(fight(hero(**sheet), monster(horrifying=True)))
    assert ("target horrifying: 1 bane" in foreseen(table, "Ann", "attack")) == bane


def test_a_hidden_horror_frightens_nobody():
    assert (
        under(pass_rounds(fight(hero(), monster(), monster("Imp", horrifying=True, hidden=True))), "Ann")
        == []
    )


def test_insanity_at_will_is_madness_for_the_gm_to_rule_on():
    table = fight(hero(will=11, insanity=9, dice=[7, 3]), monster(powers=["Leer, insanity 5"]))
    play(choose(table, Orc="fast"), "Orc: use Leer")
    assert "Ann goes mad, and rolls 7." in log(table)
    assert (table.sheet("Ann").insanity, under(table, "Ann"), awaited(table)) == (7, [], ["GM"])


def test_the_gm_gives_insanity_but_not_to_the_immune():
    table = play(fight(hero(), monster(immune=["insanity"])), "insanity Ann Orc 2")
    assert [table.sheet(each).insanity for each in ("Ann", "Orc")] == [2, 0]
    assert "Ann is frightened for 2 rounds." in log(table)


@pytest.mark.parametrize(("face", "marked"), [(3, True), (4, False)])
def test_a_d20_under_the_new_corruption_brings_a_mark(face, marked):
    table = play(fight(hero(corruption=3, dice=[face]), monster()), "corruption Ann")
    assert (table.sheet("Ann").corruption, "gains a mark" in log(table)[-1]) == (4, marked)


@pytest.mark.parametrize(("corruption", "status"), [(6, "disabled"), (7, "dying"), (9, "dead")])
def test_corruption_weighs_on_whoever_drops(corruption, status):
    table = fight(hero(corruption=corruption, damage=19, dice=[2]), hero("Bo"), monster())
    assert pass_rounds(play(table, "harm Ann 1")).sheet("Ann").status == status


def test_one_command_makes_a_character():
    sheet = play(seeded(monster()), "make Orla path magician level 3").sheet("Orla")
    assert (sheet.level, sheet.power, sheet.health, sheet.intellect, sheet.npc) == (3, 2, 16, 13, False)
    assert [each.uses for each in sheet.known_spells] == [3, 2, 1]


@pytest.mark.parametrize("path", PATHS)
def test_every_made_character_is_valid_and_fights_to_the_end(path):
    for level in range(TOP_LEVEL + 1):
        sheet = made(PATHS[path], level)
        for each in (sheet, *sheet.entries, *sheet.weapons):
            each.vet()
    table = play(seeded(monster(count=2)), f"make Orla path {path} level 3", "start")
    table.play_out()
    assert not table.truth.fighting
