"""Spells, powers, saves, riders and poison."""

import pytest

from affray_protocol.errors import Refused
from affray_server.content.sheets import read_sheet
from affray_server.kit.rounds import round_of
from affray_server.rulesets.classic.sheet import Sheet
from tests.support.classic import ANN_FIRST, ORC_FIRST, TIE, ann, conditions, fight, heard, orc

BLAZE = "Blaze, damage 5d6, type fire, save spells, half, targets all, area burst 20"
DOZE = "Doze, effect asleep, targets 2d8 hd"
CLAW = "Claw, damage 1d3, save paralysis, effect paralysed, duration 2d4"
BREATH = "Breath, damage 3d6, type fire, save breath, half, targets all, area cone 30, uses 3"


def lost(table, *names):
    return [table.sheet(name).hit_points_lost for name in names]


def sheet(**fields):
    return read_sheet(Sheet, {"hit_points": 10} | fields)


def test_a_spell_is_rolled_once_and_each_target_saves_for_half():
    caster = ann([3] * 5, ["cast Blaze at Orc 1 and Orc 2"], spells=[BLAZE])
    table = fight(caster, orc([15], name="Orc 1"), orc([16], name="Orc 2"), orc(name="Orc 3"))
    assert lost(table, "Orc 1", "Orc 2", "Orc 3") == [15, 7, 0]
    assert {"Orc 1 fails to save against spells.", "Orc 2 saves against spells."} <= set(heard(table))
    assert table.sheet("Ann").spells_left == []


def test_sleep_takes_the_weakest_first_and_they_lose_what_they_declared():
    foes = orc([2], ["attack"], name="Ogre", hit_dice="4+1"), orc([], ["attack"], hit_dice=1)
    table = fight(ann([2, 2], ["cast Doze at foes"], spells=[DOZE]), *foes)
    assert [each["conditions"] for each in table.sheets()] == [[], [], ["asleep"]]
    assert {"Orc loses the action: asleep.", "Ogre misses Ann."} <= set(heard(table))


@pytest.mark.parametrize(("save", "borne"), [(13, {"paralysed": 4}), (14, {})])
def test_a_claw_deals_its_damage_and_may_paralyse(save, borne):
    ghoul = orc([19, 2, 2, 3], ["attack"], weapons=[CLAW])
    table = fight(
        ann([save], ["pass"]), ann(name="Bo", answers=["pass"]) | {"side": "Orcs"}, ghoul, gm=ORC_FIRST
    )
    assert (lost(table, "Ann"), conditions(table, "Ann")) == ([2], borne)


def test_a_breath_is_not_spoiled_by_a_hit_and_runs_out():
    dragon = orc([4, 4, 3], ["use Breath at Ann and Bo"], powers=[BREATH], used={"Breath": 2})
    table = fight(ann([19, 1, 14]), ann([15], ["pass"], name="Bo"), dragon)
    assert lost(table, "Ann", "Bo", "Orc") == [11, 5, 1]
    with pytest.raises(Refused, match="no power to use"):
        table.answer("Orc", "use Breath at Ann")


@pytest.mark.parametrize(
    ("fields", "saves"),
    [
        ({}, [12, 13, 14, 15, 16]),
        ({"hit_dice": "1-1"}, [14, 15, 16, 17, 18]),
        ({"hit_dice": "1/2"}, [14, 15, 16, 17, 18]),
        ({"hit_dice": "6+3*"}, [10, 11, 12, 13, 14]),
        ({"hit_dice": 30}, [2, 2, 2, 2, 2]),
        ({"level": 7}, [8, 9, 10, 10, 12]),
        ({"level": 5, "character_class": "cleric"}, [9, 10, 12, 14, 12]),
        ({"level": 11, "character_class": "magic-user"}, [8, 9, 8, 11, 8]),
        ({"level": 36, "character_class": "thief"}, [8, 9, 7, 10, 8]),
        ({"level": 4, "saves": {"Breath": 3}, "save_bonus": 1}, [9, 10, 11, 2, 13]),
    ],
)
def test_saves_follow_from_hit_dice_or_level(fields, saves):
    assert list(sheet(**fields).save_targets.values()) == saves


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"saves": {"luck": 3}}, 'no save "luck"'),
        ({"hit_dice": "many"}, "hit_dice is written as in"),
        ({"weapons": ["Claw, save reflex, effect held"]}, "Claw's save"),
        ({"spells": ["Zap, damage 1, save will"]}, "Zap's save"),
        ({"powers": ["Gaze", "gaze"]}, "two entries"),
    ],
)
def test_a_bad_sheet_names_its_field(fields, message):
    with pytest.raises(Refused, match=message):
        sheet(**fields)


@pytest.mark.parametrize(
    ("bite", "save", "victim", "damage"),
    [
        ("poison", 11, {}, 30),
        ("poison", 12, {}, 2),
        ("poison", 1, {"immune": ["poison"]}, 2),
        ("poison", 1, {"undead": True}, 2),
        ("poison, extra 7", 11, {}, 9),
        ("poison, extra 7, half", 12, {}, 5),
        ("save death, effect dead", 11, {}, 30),
    ],
)
def test_poison_does_what_its_entry_says(bite, save, victim, damage):
    snake = orc([19], ["attack"], weapons=[f"Bite, damage 2, {bite}"])
    table = fight(ann([save], ["pass"], **victim), snake)
    assert (lost(table, "Ann"), table.sheet("Ann").status == "dead") == ([damage], damage == 30)


@pytest.mark.parametrize(("weapon", "damage"), [("Sword, damage 5", 0), ("Sword, damage 5, type silver", 5)])
def test_only_silver_harms_a_wight(weapon, damage):
    table = fight(ann([19], weapons=[weapon]), orc(harmed_only_by=["silver", "magic"]))
    assert lost(table, "Orc") == [damage]


def test_a_troll_regenerates_all_but_fire():
    party = (
        ann([19], weapons=["Sword, damage 2"]),
        ann([19], name="Bo", weapons=["Torch, damage 4, type fire"]),
    )
    table = fight(*party, orc(regenerates=3, regeneration_stopped_by=["fire"]))
    assert lost(table, "Orc") == [4]


@pytest.mark.parametrize("words", ["kicks the brazier", "kicks the brazier over" + " and over" * 15])
def test_something_else_waits_for_the_gm(words):
    table = fight(ann(answers=[f"other {words}"]), orc([2], ["attack"]))
    assert "Orc misses Ann." not in heard(table)
    table = fight(ann(answers=[f"other {words}"]), orc([2], ["attack"]), rulings=["damage 4 at Orc"])
    assert (lost(table, "Orc"), round_of(table.truth)) == ([4], 2)


def test_a_caster_who_falls_in_the_same_instant_still_casts():
    caster = ann(answers=["cast"], spells=["Dart, damage 4"], hit_points=1)
    assert lost(fight(orc([19, 1], ["attack"]), caster, gm=TIE), "Orc", "Ann") == [4, 1]


def test_the_gm_harms_with_dice_and_a_save_and_heals_the_fallen():
    rulings = ["harm Ann and Bo 2d6 save breath half", "heal Bo 1d4"]
    table = fight(ann([15], []), ann([14], [], name="Bo", hit_points=9), orc(), gm=[4, 5, 3], rulings=rulings)
    assert (lost(table, "Ann", "Bo"), table.sheet("Bo").status) == ([4, 6], "fighting")


def test_a_spell_with_uses_has_so_many_castings():
    caster = ann(answers=["cast"] * 2, spells=["Dart, damage 1, uses 2"])
    table = fight(caster, orc(answers=["pass"] * 2), gm=ANN_FIRST * 2)
    assert (lost(table, "Orc"), table.sheet("Ann").spells_left) == ([2], [])


@pytest.mark.parametrize("amount", ["6", "2+4"])
def test_a_burn_that_was_healed_keeps_no_later_damage_from_regenerating(amount):
    troll = orc(regenerates=3, regeneration_stopped_by=["fire"])
    rulings = ["harm Orc 10 type fire", "heal Orc 10", f"harm Orc {amount}"]
    assert lost(fight(ann(answers=["pass"]), troll, rulings=rulings), "Orc") == [3]


@pytest.mark.parametrize("order", [1, -1], ids=["the caster first", "the orc first"])
def test_on_a_tie_sleep_stops_no_blow_of_the_same_instant(order):
    lineup = ann([2, 2], ["cast Doze at Orc"], spells=[DOZE]), orc([2], ["attack"])
    table = fight(*lineup[::order], gm=TIE)
    assert "Orc misses Ann." in heard(table)
    assert "asleep" in conditions(table, "Orc")


def test_a_spells_duration_needs_something_that_lasts():
    with pytest.raises(Refused, match="Dart's duration: give the effect"):
        sheet(spells=["Dart, damage 1d6, duration 3"])


def test_a_spell_of_one_target_says_so():
    table = fight(ann(answers=[], spells=["Dart, damage 1"]), orc(name="Orc 1"), orc(name="Orc 2"))
    with pytest.raises(Refused, match="Target takes only one"):
        table.answer("Ann", "cast Dart at Orc 1 and Orc 2")
