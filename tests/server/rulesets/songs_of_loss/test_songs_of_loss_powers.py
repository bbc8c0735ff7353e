"""Powers, saves, and what rides on a hit."""

from pathlib import Path

import pytest

from affray_protocol.errors import Refused
from affray_server.content.scenarios import find_scenario
from affray_server.engine import ONLOOKER
from affray_server.kit import effects
from affray_server.offline.rehearsal import Rehearsal
from tests.support.rehearsing import told
from tests.support.songs_of_loss import GRENADE, HIT, ann, awaited, barred, bo, fight, points, story, thug

SHRIEK = "Shriek, damage 2d6, save will, half, targets all, speed 5, uses 1"
VENOM = "dagger, damage 1, speed 3, save poison, extra 1d6, extra type poison, effect paralysed, duration 2"


def lost(table, *names):
    return [table.sheet(name).health_lost for name in names]


def test_the_example():
    path = Path(__file__).parents[4] / "examples/dirge-and-dagger.toml"
    table = Rehearsal(find_scenario(str(path))).run()
    assert lost(table, "Maelis", "Cutthroat") == [8, 7]
    assert effects.has(table.truth, table.id_of("Cutthroat"), "frightened")


def test_a_power_costs_its_speed_and_ignores_armour_and_each_save_is_a_free_test():
    singer = ann(4, 5, answers=["use Shriek at Bo and Cy"], powers=[SHRIEK])
    table = fight(singer, bo(8, armor=9), thug("Cy", 8, saves={"Will": 7}))
    assert lost(table, "Bo", "Cy") == [9, 4]
    assert [points(table, name) for name in ("Ann", "Bo", "Cy")] == [8, 5, 4]
    assert barred(table, "Ann")["use"] == "Your powers are used up until you rest."


def test_a_save_is_open_ended_and_counts_wounds():
    table = fight(ann(1, 1, answers=["use at Bo"], powers=[SHRIEK]), bo(10, 1, points=7, health_lost=7))
    assert story(table)[-2] == "Bo makes a will save."  # 10 + 1 + 6 − 2
    assert lost(table, "Bo") == [8]


def test_a_dodge_save_takes_the_dodge_score_and_the_helpless_fail_it():
    power = "Dart, damage 4, save dodge; Doze, effect asleep"
    table = fight(ann(answers=["use Dart at Bo"], powers=power), bo(5))
    assert lost(table, "Bo") == [0]
    table.answer("Ann", "use Doze at Bo")
    table.answer("Ann", "use Dart at Bo")
    assert lost(table, "Bo") == [4]


def test_a_condition_takes_the_go_of_one_who_has_points_left():
    table = fight(
        ann(answers=["use at Bo", "pass"], powers=["Doze, effect asleep, duration 1"]), bo(points=12)
    )
    assert story(table)[-2:] == ["Bo is no longer asleep.", "Round 2"]


def test_range_is_checked_and_all_foes_means_those_within_it():
    table = fight(
        ann(powers=["Hum, damage 3, targets all, range 10"]), bo(position=10), thug("Cy", position=11)
    )
    with pytest.raises(Refused, match="Cy is 11 m away, and Hum reaches 10 m"):
        table.answer("Ann", "use at Cy")
    table.answer("Ann", "use at all foes")
    assert lost(table, "Bo", "Cy") == [3, 0]


def test_healing_raises_the_fallen():
    table = fight(ann(powers=["Balm, heals 5"]), bo(), thug("Cy") | {"side": "Party"})
    table.command("harm Cy 20")
    table.sit("Ann")
    table.answer("Ann", "use at Cy")
    assert (table.sheet("Cy").status, lost(table, "Cy")) == ("fighting", [5])


def test_the_gm_rules_on_a_power_without_an_outcome():
    table = fight(ann(answers=["use at Bo"], powers=["Whisper"]), bo())
    table.answer("GM", "damage 30")
    assert story(table)[-1] == "Victory for Party."


def test_the_gm_calls_for_a_save():
    table = fight(ann(7), bo())
    table.command("save Ann poison modifier 2")
    assert story(table)[-1] == "Ann makes a poison save."


@pytest.mark.parametrize(
    ("defence", "sheet", "dice", "health_lost", "held"),
    [
        ("take", {}, [8], 8, True),
        ("take", {}, [9], 3, False),
        ("take", {"immune": ["poison"]}, [], 3, False),
        ("parry", {}, [HIT], 0, False),
    ],
)
def test_poison_rides_on_a_blow_that_is_not_stopped(defence, sheet, dice, health_lost, held):
    table = fight(ann(HIT, 2, 5, answers=["attack"], weapons=[VENOM]), bo(*dice, answers=[defence], **sheet))
    assert lost(table, "Bo") == [health_lost]
    assert effects.has(table.truth, table.id_of("Bo"), "paralysed") == held


def test_a_blast_carries_its_type_and_rider_to_all_whom_it_catches_and_betrays_nobody():
    thrower = ann(HIT, 2, 2, answers=["attack at Bo"], weapons=[f"{GRENADE}, type fire, effect blinded"])
    others = bo(position=9, armor=3, resists=["fire"]), thug("Cy", position=10, immune=["fire"])
    table = fight(thrower, *others, thug("Di", 1, position=10, hidden=True))
    assert lost(table, "Bo", "Cy", "Di") == [3, 0, 9]
    blinded = [effects.has(table.truth, table.id_of(name), "blinded") for name in ("Bo", "Cy", "Di")]
    assert blinded == [True, False, True]
    assert not [line for line in told(table, ONLOOKER) if "Di" in line]


def test_a_henchman_is_not_felled_by_what_cannot_harm_it():
    table = fight(
        ann(10, 5, 9, answers=["attack fell"]), thug("Cy", answers=["take"], harmed_only_by=["silver"])
    )
    assert lost(table, "Cy") == [0] and story(table)[-1] == "Cy takes no damage."


def test_regeneration():
    table = fight(ann(answers=["pass"]), bo(answers=["pass"], health_lost=5, regenerates=2))
    assert lost(table, "Bo") == [3]


def test_previews():
    table = fight(ann(powers=[SHRIEK], weapons=[VENOM]), bo(rank="npc", saves={"poison": 9}))
    assert table.preview("Ann", "use at Bo").lines[1:] == (
        "Bo: 80% to fail the save, 6.2 damage expected.",
        "Uses left afterwards: 0.",
        "Costs 5 points, leaving 8.",
    )
    assert table.preview("Ann", "attack").lines[3].startswith("Bo: 50% to fail the save")
    table.sit("Ann")
    assert (
        table.preview("Ann", "use at Bo").lines[1]
        == "Bo: the chance depends on figures that you do not know."
    )


@pytest.mark.parametrize(("speed", "begins"), [(1, "Ann uses Hum at Bo and Cy."), (13, "Ann attacks")])
def test_the_bot_weighs_a_power_by_its_points_and_spares_its_friends(speed, begins):
    singer = ann(*[2] * 3, powers=[f"Hum, damage 2, targets all, speed {speed}"])
    table = fight(singer, bo(), thug("Cy"), thug("Di") | {"side": "Party"})
    table.let_bot_answer(*table.prompt_of("Ann"))
    assert any(line.startswith(begins) for line in story(table))


def test_twelve_henchmen_take_the_gm_three_taps_at_most():
    gang = [thug(f"Thug {n}", *[2] * 30, intent="") for n in range(12)]
    table = fight(ann(*[2] * 9, intent=""), *gang)
    table.sit("Ann")
    table.answer("Ann", "wait")
    table.command("accept")
    table.answer("Ann", "wait 13")
    assert awaited(table) == ["Thug 0"]
    table.command("accept")
    assert "Round 2" in story(table)
