"""Attack and challenge rolls, every action's and option's banes, and the odds that a preview gives."""

import re

import pytest

from affray_protocol.errors import Refused
from affray_protocol.views import Card, pieces
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.random_source import SeededRandomSource
from tests.support.demon_lord import (
    BOW,
    SWORD,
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

KNIFE = {"name": "Knife", "damage": "1d3", "finesse": True}


def after(deed, ann, orc=None, **options):
    return play(choose(fight(hero(**ann), monster(**orc or {}), **options)), f"Ann: {deed}")


def roll_of(deed, ann=None, orc=None, before=(), **options):
    table = choose(fight(hero(**ann or {}), monster(**orc or {}), before=before, **options))
    return table.preview("Ann", deed).lines[0].partition(" against")[0]


@pytest.mark.parametrize(("face", "damage"), [(10, 0), (11, 4)])
def test_meeting_defense_hits_and_damage_takes_no_modifier(face, damage):
    assert after("attack", {"strength": 13, "dice": [face, 4]}, {"defense": 14}).sheet("Orc").damage == damage


@pytest.mark.parametrize(
    ("weapon", "roll"), [(SWORD, "Strength d20-1"), (BOW, "Agility d20+2"), (KNIFE, "Agility d20+2")]
)
def test_which_attribute_attacks(weapon, roll):
    assert roll_of("attack", {"strength": 9, "agility": 12, "weapons": [weapon]}) == roll


@pytest.mark.parametrize(("boons", "total"), [(4, 15), (-2, 5)])
def test_boons_and_banes_cancel_and_only_the_highest_counts(boons, total):
    table = after("attack guarded", {"boons": boons, "dice": [10, 2, 5, 3]}, {"defense": 30})
    assert f"= {total} " in next(line.detail for line in table.lines if "misses" in line.text)


@pytest.mark.parametrize(("face", "defense", "damage"), [(19, 10, 1), (20, 15, 7), (20, 16, 1)])
def test_twenty_plus_needs_20_and_5_over(face, defense, damage):
    weapon = SWORD | {"twenty_plus": "1d6", "twenty_plus_effect": "dazed"}
    table = after("attack", {"weapons": [weapon], "dice": [face, 1, 6]}, {"defense": defense})
    assert (table.sheet("Orc").damage, under(table, "Orc")) == (damage, ["dazed"] * (damage > 1))


@pytest.mark.parametrize(
    ("deed", "banes"),
    [
        *((f"attack with Sword {each}", "1 bane") for each in ("driving", "guarded", "lunging", "shifting")),
        ("attack with Sword unbalancing", "1 bane"),
        ("attack with Bow called", "2 banes"),
        ("attack with Bow distant", "1 bane"),
        ("attack with Bow staggering", "2 banes"),
        ("both", "2 banes"),
    ],
)
def test_what_each_option_costs(deed, banes):
    assert roll_of(deed, {"weapons": [SWORD, BOW]}).endswith(f"d20 with {banes}")


def test_an_option_needs_its_kind_of_weapon():
    with pytest.raises(Refused, match="needs a melee weapon"):
        after("attack with Bow lunging", {"weapons": [BOW]})


def test_driving_moves_both_by_the_strength_modifier():
    table = after("attack driving", {"strength": 13, "dice": [15, 1, 1]}, {"position": 1})
    assert (table.sheet("Ann").position, table.sheet("Orc").position) == (3, 4)


def test_a_guard_puts_a_bane_on_the_next_attack_only():
    table = choose(fight(hero(dice=[2, 1]), monster(dice=[2, 1]), monster("Ogre")), Ann="fast")
    assert "target guarded: 1 bane" in foreseen(play(table, "Ann: attack guarded"), "Orc", "attack")
    assert "bane" not in foreseen(play(table, "Orc: attack", "Orc: end"), "Ogre", "attack")


def test_shifting_denies_the_targets_free_attack():
    assert (
        play(after("attack shifting", {"dice": [15, 1, 1]}), "Ann: move from Orc").sheet("Ann").position
        == -10
    )


@pytest.mark.parametrize(("face", "effects"), [(9, ["prone"]), (10, [])])
@pytest.mark.parametrize(
    ("deed", "banes"), [("with Sword unbalancing", [1]), ("with Bow staggering", [1, 1])]
)
def test_unbalancing_and_staggering_call_for_an_agility_challenge(deed, banes, face, effects):
    table = after(f"attack {deed}", {"weapons": [SWORD, BOW], "dice": [15, *banes, 1]}, {"dice": [face]})
    assert under(table, "Orc") == effects


@pytest.mark.parametrize(
    ("range", "yards", "option", "stretched"),
    [
        ("melee", 1, "lunging", 2),
        ("short", 5, "distant", 10),
        ("medium", 20, "distant", 40),
        ("long", 100, "distant", 200),
        ("extreme", 500, "distant", 1000),
    ],
)
def test_reach_and_ranges(range, yards, option, stretched):
    table = choose(fight(hero(weapons=[SWORD | {"range": range}]), monster(position=yards)))
    assert foreseen(table, "Ann", "attack")
    with pytest.raises(Refused, match=f"A {option} attack would"):
        play(table, f"place Orc {yards + 1}", "Ann: attack")
    assert foreseen(play(table, f"place Orc {stretched}"), "Ann", f"attack {option}")
    assert why_not(play(table, f"place Orc {stretched + 1}"), "Ann", "attack") == "No foe is in reach."


@pytest.mark.parametrize(("cover", "banes"), [("half", "1 bane"), ("three-quarters", "2 banes")])
def test_cover_hinders_only_ranged_attacks(cover, banes):
    assert roll_of("attack", {"weapons": [BOW]}, {"cover": cover}) == f"Agility d20 with {banes}"
    assert roll_of("attack", {}, {"cover": cover}) == "Strength d20"


def test_two_weapons_deal_both_damages_to_one_target_or_take_3_banes_each_on_two():
    assert after("both", {"weapons": [SWORD, KNIFE], "dice": [15, 1, 1, 4, 2]}).sheet("Orc").damage == 6
    ann = hero(weapons=[SWORD, KNIFE], dice=[15, 1, 1, 1, 4, 15, 1, 1, 1, 2])
    table = play(choose(fight(ann, monster(), monster("Ogre"))), "Ann: both at Orc also Ogre")
    assert (table.sheet("Orc").damage, table.sheet("Ogre").damage) == (4, 2)


@pytest.mark.parametrize("deed", ["knock-down", "shove"])
@pytest.mark.parametrize(("size", "edge"), [("1/2", " with 1 boon"), ("1", ""), ("3", " with 2 banes")])
def test_size_counts_in_knocking_down_and_shoving(deed, size, edge):
    assert roll_of(deed, {"agility": 14}, {"size": size}) == f"Strength d20{edge}"


@pytest.mark.parametrize(
    ("deed", "roll"),
    [
        ("knock-down", "Strength d20 against Agility 13"),
        ("shove", "Strength d20 against Strength 12"),
        ("grab", "Agility d20+1 against Agility 13"),
        ("escape", "Agility d20+1 against Strength 12"),
    ],
)
def test_what_each_contest_rolls_against(deed, roll):
    table = fight(hero(agility=11), monster(strength=12, agility=13), before=["afflict Ann grabbed by Orc"])
    assert foreseen(choose(table), "Ann", deed).startswith(roll)


def test_the_knocked_down_are_prone_and_the_grabbed_stay_until_they_escape():
    assert under(after("knock-down", {"dice": [10]}), "Orc") == ["prone"]
    table = play(after("grab", {"dice": [10]}, {"dice": [10]}), "Ann: end")
    assert why_not(table, "Orc", "move") == "You are grabbed: escape first."
    assert not why_not(play(table, "Orc: escape"), "Orc", "move")


def test_a_grab_ends_when_the_grabber_walks_off():
    assert under(play(after("grab", {"dice": [10]}), "Ann: move from Orc", "Orc: pass"), "Orc") == []


def test_defending_gives_attackers_a_bane_and_a_boon_to_resist_for_the_round():
    hex = {"name": "Hex", "resist": "will", "damage": "1"}
    table = play(after("defend", {}, {"spells": [hex]}), "Ann: end")
    assert "target defending: 1 bane" in foreseen(table, "Orc", "attack")
    assert "Will d20 with 1 boon" in foreseen(table, "Orc", "cast")
    assert "bane" not in foreseen(choose(pass_rounds(table), Orc="fast"), "Orc", "attack")


def test_help_within_5_yards_gives_a_boon_on_the_next_roll_this_round():
    table = choose(
        fight(hero(position=-5, dice=[10]), hero("Bo"), hero("Cy", position=1), monster()), Ann="fast"
    )
    with pytest.raises(Refused, match="6 yards away"):
        table.answer("Ann", "help Cy")
    assert "helped: 1 boon" in foreseen(play(table, "Ann: help Bo"), "Bo", "attack")
    assert "boon" not in foreseen(choose(pass_rounds(table)), "Bo", "attack")


@pytest.mark.parametrize("ending", [["Orc: attack"], ["Orc: end", "Ann: find"]])
def test_who_hides_is_unseen_by_the_other_side_until_it_attacks_or_is_found(ending):
    table = choose(fight(hero(dice=[10]), monster(dice=[10, 2])), Orc="fast")
    ann = table.sit("Ann")
    play(table, "Orc: hide")
    assert [card.name for card in pieces(table.view(ann), Card)] == ["Ann"]
    assert why_not(table, "Ann", "attack") == "No foe is in reach."
    play(choose(pass_rounds(table), Orc="fast"), *ending)
    assert len(pieces(table.view(ann), Card)) == 2


def test_a_monsters_numbers_are_in_no_preview_and_no_sum():
    table = choose(fight(hero(dice=[2]), monster(defense=17, strength=14, dice=[15, 3])))
    table.sit("Ann")
    assert "55% against 10, 40% against 13, 25% against 16" in foreseen(table, "Ann", "attack")
    play(table, "Ann: attack", "Ann: end", "Orc: attack")
    details = [line.detail for line in table.log(ONLOOKER) if line.detail]
    assert details == ["d20 2, Strength +0 = 2", "against Defense 10"]


def test_odds_can_be_turned_off():
    assert "%" not in foreseen(choose(fight(hero(), monster(), odds=False)), "Ann", "attack")


@pytest.mark.slow
def test_previewed_odds_agree_with_play():
    ann = hero(strength=12, weapons=[SWORD | {"boons": 3, "twenty_plus": "2d6"}])
    table = choose(play(seeded(ann, monster(defense=15, health=99)), "start"), Ann="fast")
    found = re.search(r"(\d+)% to hit, ([\d.]+) damage", foreseen(table, "Ann", "attack guarded"))
    commits, damages = len(table.entries), []
    for seed in range(600):
        table.random_source = SeededRandomSource(seed)
        damages.append(play(table, "Ann: attack guarded").sheet("Orc").damage)
        del table.entries[commits:]
    assert sum(map(bool, damages)) / 6 == pytest.approx(int(found[1]), abs=5)
    assert sum(damages) / 600 == pytest.approx(float(found[2]), abs=0.5)


@pytest.mark.parametrize(
    ("afflictions", "roll"),
    [
        (["Ann diseased"], "1 bane"),
        (["Ann poisoned", "Ann poisoned"], "1 bane"),
        (["Ann diseased", "Ann fatigued", "Ann impaired", "Ann poisoned"], "4 banes"),
        (["Ann frightened"], "1 bane"),
        (["Ann frightened by Orc"], "3 banes"),
        (["Ann blinded"], "3 banes"),
        (["Ann prone"], "1 bane"),
        *(([f"Orc {each}"], "1 boon") for each in ("stunned", "immobilized", "blinded", "prone")),
    ],
)
def test_afflictions_on_an_attack(afflictions, roll):
    assert (
        roll_of("attack", before=[f"afflict {each}" for each in afflictions]) == f"Strength d20 with {roll}"
    )


def test_the_prone_are_harder_to_hit_from_afar_and_think_as_well_as_ever():
    assert (
        roll_of("attack", {"weapons": [BOW]}, {"position": 5}, ["afflict Orc prone"])
        == "Agility d20 with 1 bane"
    )
    assert roll_of("find", before=["afflict Ann prone"]) == "Perception d20"


def test_older_printings_fright_is_1_bane_and_no_fast_turn():
    table = fight(hero(), monster(), before=["afflict Ann frightened by Orc"], frightened="older")
    assert awaited(table) == ["Orc"]
    assert "d20 with 1 bane" in foreseen(choose(table), "Ann", "attack")


def test_the_gm_calls_for_challenge_rolls_and_the_deafened_hear_nothing():
    table = fight(hero(dice=[10]), hero("Bo"), monster(), before=["afflict Bo deafened"])
    assert log(play(table, "challenge Ann Bo perception listen"))[-2:] == [
        "Ann manages to meet a challenge of Perception.",
        "Bo is deafened, and hears nothing.",
    ]
