"""What monsters need of powers. It is played in Classic, and the steps that each game plans in all five."""

import json

import pytest
from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_server.content.scenarios import RosterEntry, empty_scenario, read_scenario
from affray_server.content.sheets import read_sheet, revised
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.kit.powers import types_of
from affray_server.offline.table import OfflineTable
from affray_server.rulesets.classic.sheet import Sheet
from tests.support.classic import ANN_FIRST, ORC_FIRST, ann, conditions, fight, heard, orc

GRIP = "Bite, damage 1d4, effect gripped, ongoing 1d6, holds"
HIT, MISS = 19, 2


def lost(table, name):
    return table.sheet(name).hit_points_lost


def test_a_hold_hurts_in_each_later_round_in_which_its_weapon_misses():
    biter = orc([HIT, 3, MISS, 5, HIT, 2], ["attack"] * 3, weapons=[GRIP])
    table = fight(ann(answers=["pass"] * 3), biter, gm=ORC_FIRST * 3)
    assert (lost(table, "Ann"), conditions(table, "Ann")) == (3 + 5 + 2, {"gripped": 1})


def test_a_hold_ends_with_its_holder():
    biter = orc([HIT, 3], ["attack"], weapons=[GRIP], hit_points=1)
    other = ann(name="Wolf", side="Orcs", answers=["pass"])
    table = fight(ann([HIT, 4], ["attack at Orc"]), biter, other, gm=ORC_FIRST)
    assert (lost(table, "Ann"), conditions(table, "Ann")) == (3, {})


@pytest.mark.parametrize(("save", "borne"), [(20, {}), (1, {"gripped": 1})])
def test_a_save_escapes_a_hold(save, borne):
    biter = orc([HIT, 3], ["attack"], weapons=[f"{GRIP}, escape death"])
    assert conditions(fight(ann([save], ["pass"]), biter, gm=ORC_FIRST), "Ann") == borne


@pytest.mark.parametrize(("effect", "first"), [("gripped", {}), ("swallowed", {"swallowed": 1})])
def test_a_new_hold_lets_the_old_one_go_unless_it_swallows(effect, first):
    biter = orc(
        [HIT, 1, HIT, 1], ["attack at Ann", "attack at Bo"], weapons=[f"Bite, effect {effect}, holds"]
    )
    table = fight(ann(answers=["pass"] * 2), ann(name="Bo", answers=["pass"] * 2), biter, gm=ORC_FIRST * 2)
    assert (conditions(table, "Ann"), conditions(table, "Bo")) == (first, {effect: 1})


@pytest.mark.parametrize("order", [ANN_FIRST, ORC_FIRST])
def test_timed_damage_falls_once_for_each_of_its_rounds(order):
    spores = orc([], ["use Spores at Ann"] + ["pass"] * 3, powers=["Spores, ongoing 1, duration 2"])
    table = fight(ann(answers=["pass"] * 4), spores, gm=order * 4)
    assert (lost(table, "Ann"), conditions(table, "Ann")) == (2, {})


@pytest.mark.parametrize(("die", "borne"), [(18, {}), (19, {"swallowed": 1})])
def test_a_rider_may_need_a_natural_roll(die, borne):
    worm = orc([die, 1], ["attack"], weapons=["Bite, effect swallowed, holds, natural 19"])
    assert conditions(fight(ann(answers=["pass"]), worm), "Ann") == borne


@pytest.mark.parametrize(("modifier", "status"), [(0, "dead"), (2, "fighting")])
def test_a_poison_may_be_weak_and_its_bite_harmless(modifier, status):
    centipede = orc([HIT], ["attack"], weapons=[f"Bite, damage 0, poison, save modifier {modifier}"])
    table = fight(ann([10], ["pass"]), centipede)
    assert table.sheet("Ann").status == status
    assert "Orc hits Ann with its Bite." in heard(table)
    assert status == "dead" or lost(table, "Ann") == 0


@pytest.mark.parametrize(("immune", "damage"), [([], 1), (["cold"], 6)])
def test_a_rider_may_be_only_against_some(immune, damage):
    flame = orc([HIT, 1], ["attack"], weapons=["Flame, extra 5, only against airborne/cold"])
    assert lost(fight(ann(answers=["pass"], immune=immune), flame), "Ann") == damage


@pytest.mark.parametrize(("when", "damage"), [("each round", 6), ("once", 2)])
def test_an_aura_takes_no_action(when, damage):
    hot = orc(answers=["pass"] * 2, powers=[f"Heat, damage 2, targets all, when {when}"])
    table = fight(ann(answers=["pass"] * 2), hot, gm=ANN_FIRST * 2)
    assert lost(table, "Ann") == damage  # the third round has begun
    with pytest.raises(Refused, match="no power"):
        table.answer("Orc", "use Heat at Ann")


def test_a_renamed_power_that_works_once_does_not_work_again():
    hot = orc(powers=["Heat, damage 2, targets all, when once"])
    table = fight(ann(), hot)
    table.command("power Orc Heat name Blaze")
    for name in ("Ann", "Orc"):
        table.answer(name, "pass")
    assert "Round 2" in heard(table)
    assert lost(table, "Ann") == 2


def test_a_renamed_hold_still_lets_go_for_the_next():
    biter = orc([HIT, 1, HIT, 1], ["attack at Ann"], weapons=["Bite, effect gripped, holds"])
    table = fight(ann(answers=["pass"] * 2), ann(name="Bo", answers=["pass"] * 2), biter, gm=ORC_FIRST * 2)
    table.command("power Orc Bite name Jaws")
    table.answer("Orc", "attack at Bo")
    assert (conditions(table, "Ann"), conditions(table, "Bo")) == ({}, {"gripped": 1})


def test_a_power_without_an_outcome_asks_the_gm_at_its_moment():
    jelly = orc(powers=["Split, when struck, note It divides."])
    table = fight(ann([HIT, 1]), jelly)
    assert table.prompt_of("GM")[1].question.use.power.name == "Split"


def test_a_power_recharges():
    dragon = orc(answers=["use Breath at Ann"], powers=["Breath, damage 2, recharge 1"])
    table = fight(ann(answers=["pass"]), dragon)
    with pytest.raises(Refused, match="no power"):
        table.answer("Orc", "use Breath at Ann")
    dragon["answers"] += ["pass", "use Breath at Ann"]
    assert lost(fight(ann(answers=["pass"] * 3), dragon, gm=ANN_FIRST * 3), "Ann") == 4


@pytest.mark.parametrize(("type", "status"), [("edged", "fighting"), ("fire", "dead")])
def test_a_troll_rises_unless_it_is_burned(type, status):
    troll = orc(hit_points=4, rises="1", regenerates=1, regeneration_stopped_by=["fire"])
    hero = ann([HIT, 4], ["attack at Orc", "pass"], weapons=[f"Blade, type {type}"])
    table = fight(hero, troll, ann(name="Wolf", side="Orcs", answers=["pass"] * 2), gm=ANN_FIRST * 2)
    assert table.sheet("Orc").status == status


def test_a_festering_wound_takes_no_healing():
    mummy = orc([HIT, 4], ["attack"], weapons=["Touch, effect festering"])
    hero = ann(answers=["use Salve"], powers=["Salve, heals 3"])
    assert lost(fight(hero, mummy, gm=ORC_FIRST), "Ann") == 4


@pytest.mark.parametrize(("second", "damage"), [(HIT, 1 + 1 + 7), (MISS, 1)])
def test_a_hug_follows_both_claws(second, damage):
    weapons = ["Claw, damage 1", "Claw, damage 1", "Hug, damage 7, after Claw"]
    bear = orc([HIT, second], ["attack"], weapons=weapons, routine=True)
    assert lost(fight(ann(answers=["pass"]), bear), "Ann") == damage


def test_a_bear_fights_one_round_more():
    bear = orc([HIT, 3], ["attack"], hit_points=2, fights_on=True)
    table = fight(ann([HIT, 5]), bear)
    assert (lost(table, "Ann"), table.sheet("Orc").status) == (3, "dead")


@pytest.mark.parametrize(
    ("defences", "type", "spell", "taken"),
    [
        ({"immune": "normal fire", "resists": "fire"}, "fire", False, 0),
        ({"immune": "normal fire", "resists": "fire"}, "fire", True, 4),
        ({"resists": "magic weapon"}, "magic", False, 4),
        ({"resists": "magic weapon"}, "", True, 8),
        ({"vulnerable": "fire"}, "fire", False, 16),
        ({"grazed_by": "missile"}, "missile", False, 1),
    ],
)
def test_defences(defences, type, spell, taken):
    sheet = read_sheet(Sheet, {"hit_points": 9, **defences})
    assert sheet.damage_taken(8, types_of(type, spell=spell)) == taken


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"weapons": ["Bite, escape death"]}, "Add holds"),
        ({"weapons": ["Bite, holds, escape luck"]}, 'no save "luck"'),
        ({"weapons": ["Bite, natural 19"]}, "a hit's extra damage or effect"),
        ({"weapons": ["Hug, after Claw"]}, 'no weapon "Claw"'),
        ({"powers": ["Gas, ongoing lots"]}, "Gas's ongoing"),
        ({"spells": ["Glow, damage 1, when once"]}, "List it under powers"),
        ({"rises": "soon"}, "rises"),
    ],
)
def test_what_would_do_nothing_is_refused(fields, cause):
    with pytest.raises(Refused, match=cause):
        read_sheet(Sheet, {"hit_points": 9, **fields})


@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda each: each.id)
def test_every_game_plays_them(ruleset):
    powers = ["Grip, when once, ongoing 1, holds", "Thorns, when struck, damage 1"]
    sheet = revised(ruleset.example, {"powers": powers})
    lineup = [(RosterEntry(name, name), replace(sheet)) for name in ("Ann", "Bo")]
    said = []
    for seed in range(3):
        table = OfflineTable(empty_scenario(ruleset)._replace(combatants=lineup), SeededRandomSource(seed))
        table.command("start")
        table.play_out()
        said += heard(table)
    assert {"Grip deals 1 damage to Bo.", "Bo uses Thorns at Ann."} <= set(said)


def test_a_zombie_acts_last():
    table = fight(ann([HIT, 2]), orc([HIT, 3], ["attack"], acts_last=True), gm=ORC_FIRST)
    assert [line for line in heard(table) if " hits " in line] == [
        "Ann hits Orc for 2.",
        "Orc hits Ann for 3.",
    ]


def test_a_bee_dies_of_its_own_sting():
    bee = orc([HIT, 1], ["attack"], powers=["Lost stinger, when striking, targets self, effect dead"])
    assert fight(ann(answers=["pass"]), bee).sheet("Orc").status == "dead"


@pytest.mark.parametrize(("count", "damage"), [(2, 0), (3, 1), (7, 2)])
def test_some_powers_take_several_together(count, damage):
    bats = orc(answers=[], count=count, powers=["Flurry, when each round, together 3, damage 1"])
    scenario = read_scenario(json.dumps({"combatants": [_sheet(ann()), _sheet(bats)]}), "classic")
    table = OfflineTable(scenario, SeededRandomSource(1))
    table.command("start")
    assert lost(table, "Ann") == damage


def _sheet(fighter):
    return {key: value for key, value in fighter.items() if key not in ("dice", "answers")}


def test_a_golem_is_slowed_by_one_type_and_healed_by_another():
    golem = orc([MISS], ["attack", "pass"], healed_by=["lightning"], slowed_by=["magic fire"])
    spells = ["Blaze, damage 8, type fire", "Bolt, damage 9, type lightning"]
    table = fight(ann(answers=["cast Blaze"], spells=spells), golem)
    assert set(conditions(table, "Orc")) == {"slowed", "lagging"}
    table = fight(ann(answers=["cast Blaze", "cast Bolt"], spells=spells), golem, gm=ANN_FIRST * 2)
    assert (lost(table, "Orc"), conditions(table, "Orc")) == (8 - 3, {})


def test_the_slowed_attack_in_every_other_round():
    slow = orc([HIT, 1] * 2, ["attack", "pass", "attack"])
    hero = ann(answers=["use Slow at Orc", "pass", "pass"], powers=["Slow, effect slowed"])
    assert lost(fight(hero, slow, gm=ANN_FIRST * 3), "Ann") == 2
    with pytest.raises(Refused, match="You are lagging"):
        fight(hero, slow | {"answers": ["attack"] * 2}, gm=ANN_FIRST * 2)


def test_a_hold_that_ends_leaves_the_same_condition_from_another():
    biter = orc([HIT, 3], ["attack"], weapons=["Bite, effect blinded, holds"], hit_points=1)
    witch = ann(name="Witch", side="Orcs", answers=["use Hex at Ann"], powers=["Hex, effect blinded"])
    table = fight(ann([HIT, 4], ["attack at Orc"]), biter, witch, gm=ORC_FIRST)
    assert (table.sheet("Orc").status, conditions(table, "Ann")) == ("dead", {"blinded": 1})


@pytest.mark.parametrize("game", ["lost-songs", "be67"])
def test_two_that_cannot_harm_each_other_draw(game):
    gargoyles = [{"monster": "Gargoyle", "name": side, "side": side} for side in "AB"]
    table = OfflineTable(read_scenario(json.dumps({"combatants": gargoyles}), game), SeededRandomSource(1))
    table.command("start")
    table.play_out()
    assert "draw" in heard(table)[-1]


@pytest.mark.parametrize("name", ["Acid", "Säure", "Witch’s curse", "Straße"])
def test_ongoing_damage_goes_on_however_its_effect_is_spelled(name):
    biter = orc([HIT, 3, MISS], ["attack"] * 2, weapons=[f"Bite, damage 1d4, effect {name}, ongoing 2"])
    table = fight(ann(answers=["pass"] * 2), biter, gm=ORC_FIRST * 2)
    assert lost(table, "Ann") == 3 + 2 + 2
