"""Slots, drain, turning, routines, missiles, the GM's rolls, and the options for plain B/X."""

import pytest

from affray_protocol.errors import Refused
from affray_protocol.views import Card, pieces
from affray_server.engine import ONLOOKER
from affray_server.offline.table import GAME_MASTER
from affray_server.rulesets.classic import turning
from affray_server.rulesets.classic.sheet import Sheet
from tests.support.classic import ANN_FIRST, ORC_FIRST, ann, conditions, fight, heard, orc
from tests.support.rehearsing import told

SPELLS = ["Dart, damage 1, level 1", "Sting, damage 2, level 1", "Bolt, damage 4, level 2"]


@pytest.mark.parametrize("slots", [{"slots": [2, 1]}, {"character_class": "magic-user", "level": 3}])
def test_spells_of_a_level_share_its_slots_until_a_rest(slots):
    caster = ann(answers=["cast Dart", "cast Dart"], spells=SPELLS, **slots)
    table = fight(caster, orc(answers=["pass"] * 2), gm=ANN_FIRST * 2)
    assert [spell.name for spell in table.sheet("Ann").spells_left] == ["Bolt"]
    assert table.ruleset.rest(table.sheet("Ann")).slots_left == {1: 2, 2: 1}


def drained(effect="drained", **victim):
    wight = orc([19], ["attack"], weapons=[f"Touch, damage 1, effect {effect}"])
    return fight(ann(answers=["pass"], **victim), wight)


def test_a_drained_level_takes_what_it_gave():
    cleric = {"character_class": "cleric", "level": 5, "attack_bonus": 3, "saves": {"death": 8}}
    after = drained(**cleric).sheet("Ann")
    assert (after.level, after.hit_points, after.hit_points_left, after.attack_bonus) == (4, 24, 23, 1)
    assert (list(after.save_targets.values()), after.all_slots) == ([10, 12, 14, 16, 15], (2, 1))


def test_drain_takes_hit_dice_kills_at_the_last_and_asks_if_there_are_none():
    assert drained("drained twice", hit_dice="3+1").sheet("Ann").hit_dice == "1+1"
    assert drained("drained twice", level=2).sheet("Ann").status == "dead"
    assert drained("drained twice", level=2, undead=True).sheet("Ann").level == 2
    assert drained().stopped == "The GM has no more answers."
    assert fight(ann(answers=[], level=3), orc(), rulings=["drain Ann"]).sheet("Ann").level == 2


@pytest.mark.parametrize(
    ("level", "row"),
    [(1, "7 9 11 - - - - -"), (3, "T T 7 9 11 - - -"), (6, "D D D T T 7 9 11"), (10, "D D D D D D D T")],
)
def test_the_turning_table(level, row):
    signs = {turning.DESTROYS: "D", turning.TURNS: "T", turning.NEVER: "-"}
    columns = [Sheet(hit_points=1, hit_dice=each) for each in ("1", "2", "2*", "3", "4", "5", "6", "9")]
    needs = [turning.needed(level, each) for each in columns]
    assert " ".join(signs.get(each, str(each)) for each in needs) == row


def undead(name, hit_dice):
    return orc(name=name, hit_dice=hit_dice, undead=True, morale=12)


def test_turning_destroys_or_turns_the_weakest_first():
    cleric = ann([3, 4, 2, 2], ["turn"], character_class="cleric", level=4)
    foes = undead("Wight", 3), undead("Zombie", 2), undead("Skeleton", 1), undead("Wraith", 4), orc()
    table = fight(cleric, *foes, gm=[*ANN_FIRST, *[1] * 8])
    affected = {each["name"]: each["conditions"] for each in table.sheets() if each["conditions"]}
    assert (affected, table.sheet("Skeleton").status) == ({"Zombie": ["turned"]}, "dead")


def test_turning_affects_at_least_one_and_a_failure_is_final():
    cleric = {"answers": ["turn"], "character_class": "cleric", "level": 4}
    assert "turned" in conditions(fight(ann([3, 4, 1, 1], **cleric), undead("Wight", 3)), "Wight")
    with pytest.raises(Refused, match="failed to turn"):
        fight(ann([3, 3], **cleric), undead("Wight", 3)).answer("Ann", "turn")


@pytest.mark.parametrize(("answer", "lost"), [("attack", 7), ("attack with Volley", 20)])
def test_a_monster_chooses_between_its_routines(answer, lost):
    weapons = [
        "Claw, damage 1",
        "Claw, damage 1",
        "Bite, damage 5",
        *["Spike, damage 10, routine Volley"] * 2,
    ]
    table = fight(ann(answers=["pass"]), orc([19] * 3, [answer], weapons=weapons, routine=True))
    assert table.sheet("Ann").hit_points_lost == lost


@pytest.mark.parametrize(
    ("how", "needs"), [("", 13), ("range short", 12), ("range long", 14), ("range long cover 2", 16)]
)
def test_range_and_cover_count_for_a_missile(how, needs):
    for die, lost in ((needs, 3), (needs - 1, 0)):
        table = fight(ann([die], [f"attack at Orc {how}"], weapons=["Bow, damage 3, missile"]), orc())
        assert table.sheet("Orc").hit_points_lost == lost


def test_missiles_fly_first_and_run_out():
    archer = ann([2], name="Bo", weapons=["Bow, missile, shots 1", "Knife"])
    table = fight(ann([2]), archer, orc())
    assert [line for line in heard(table) if "misses" in line] == ["Bo misses Orc.", "Ann misses Orc."]
    assert list(table.sheet("Bo").routines) == ["Knife"]
    with pytest.raises(Refused, match="for missiles"):
        fight(archer | {"answers": ["attack with Knife range long"]}, orc())


@pytest.mark.parametrize("when", ["before start: ", ""])
def test_a_surprised_side_loses_one_round(when):
    table = fight(ann([2]), orc(answers=[]), gm=[3, 2, *ORC_FIRST], rulings=[f"{when}surprise"])
    assert {"Orc is surprised.", "Ann misses Orc.", "Round 2"} <= set(heard(table))
    assert conditions(table, "Orc") == {}


def test_when_all_are_surprised_nobody_is():
    table = fight(ann(answers=[]), orc(), gm=[1, 2], rulings=["surprise"])
    assert conditions(table, "Ann") == conditions(table, "Orc") == {}


@pytest.mark.parametrize(
    ("dice", "line"), [([1, 2], "2: they attack"), ([3, 4], "6: uncertain"), ([6, 6], "11: indifferent")]
)
def test_a_reaction_is_for_the_gm_alone(dice, line):
    table = fight(ann(answers=[]), orc(), gm=dice, rulings=["reaction -1"])
    assert f"Reaction {line}." in told(table, GAME_MASTER)
    assert not any("Reaction" in each for each in heard(table))


@pytest.mark.parametrize(("command", "flees"), [("morale Orc", False), ("morale Orc modifier -1", True)])
def test_the_gm_calls_for_morale(command, flees):
    table = fight(ann(answers=[]), orc(), gm=[4, 4], rulings=[command])
    assert (table.sheet("Orc").status == "fled", table.truth.fighting) == (flees, not flees)


@pytest.mark.parametrize(
    ("dice", "countdown", "lost"), [([1, 3], True, 3), ([1], False, 0), ([20, 3], False, 3)]
)
def test_without_the_countdown_a_1_misses_and_a_20_only_hits(dice, countdown, lost):
    after = fight(ann(dice, attack_bonus=15), orc(), countdown=countdown).sheet("Orc")
    assert (after.hit_points_lost, after.endurance_lost) == (lost, 0)


def test_without_fatigue_nobody_tires():
    weak = ann([13, 1] * 4, ["attack"] * 4, con=2, endurance_lost=2)
    table = fight(weak, orc(answers=["pass"] * 4), gm=ANN_FIRST * 4, fatigue=False)
    assert (table.sheet("Ann").status, table.sheet("Orc").hit_points_lost) == ("fighting", 4)
    card = next(each for each in pieces(table.view(ONLOOKER), Card) if each.name == "Ann")
    assert ([meter.label for meter in card.meters], card.tags, card.stats[0].value) == (
        ["Hit points"],
        (),
        "+0",
    )
