"""Spells, powers and what rides on a hit."""

from pathlib import Path

import pytest

from affray_protocol.errors import Refused
from affray_server.content.scenarios import find_scenario
from affray_server.engine import ONLOOKER
from affray_server.history.codec import LogDecoder
from affray_server.kit import effects
from affray_server.offline.rehearsal import Rehearsal
from tests.support.be67 import asked, fight, hero, lines_with, said, thug
from tests.support.rehearsing import table_for

ROOT = Path(__file__).parents[4]
GRENADE = "Grenade, damage 2d6, type blast, save Blast, half, area burst 5, uses 1"
VENOM = "knife, save Poison, extra 1d6, extra type poison, effect paralysed, duration 2"


def under(table, name):
    return [(each.name, each.count) for each in effects.on(table.truth, table.id_of(name))]


def suggested(table, name):
    table.let_bot_answer(*table.prompt_of(name))
    return said(table, f"{name} declares")[0]


def test_the_example():
    table = Rehearsal(find_scenario(str(ROOT / "examples/grenade-and-venom.toml"))).run()
    assert table.sheet("Cultists").left == [0, 0, 2]
    assert table.sheet("Roxy").wounds == (3,) and table.sheet("Roxy").funk_spent == 2


def test_a_grenade_is_rolled_once_and_each_target_saves_for_half():
    ann = hero([9, 4, 5], ["use Grenade at Thug and Goon ac 2"], powers=GRENADE)
    table = fight(ann, thug([1, 14], ["skip"]), thug([2, 12], ["skip"], "Goon", saves={"blast": 12}))
    assert (table.sheet("Thug").wounds, table.sheet("Goon").wounds) == ((9,), (4,))
    assert (table.sheet("Ann").xp, table.sheet("Ann").used) == (13, {"Grenade": 1})


@pytest.mark.parametrize(
    ("power", "left", "xp"),
    [
        ("Zap, damage 5, area burst 5", [0, 4, 0], 15),
        ("Zap, damage 5, area burst 5, targets 2", [0, 4, 5], 10),
        ("Zap, damage 5, targets all", [0, 9, 5], 5),
        ("Zap, effect dead", [0, 9, 5], 0),
        ("Zap, effect dead, area cone 5, targets 2", [0, 0, 5], 0),
    ],
)
def test_only_an_area_catches_several_members_of_a_group(power, left, xp):
    gang = thug([1, 1, 1], ["skip"], hit_points=[4, 9, 5])
    table = fight(hero([9], ["use at Thug"], powers=power), gang)
    assert (table.sheet("Thug").left, table.sheet("Ann").xp) == (left, xp)
    assert len(said(table, "checks morale")) == 1


def test_a_friend_in_the_blast_earns_no_xp():
    ann = hero([9], ["use at Thug and Bo"], powers="Zap, damage 5, area burst 5")
    table = fight(ann, hero([2], ["skip"], "Bo"), thug([1], ["skip"]))
    assert (table.sheet("Bo").wounds, table.sheet("Ann").xp) == ((5,), 5)


def test_a_save_keeps_its_echo_aid_and_funk_and_so_does_the_damage():
    ann = hero([1, 20, 3, 2], ["skip", "spend 2", "spend 1"], funk_spent=0, save=27)
    bo = hero([2], ["skip aid 1 at Ann's save"], "Bo")
    table = fight(ann, bo, thug([9, 4, 4], ["use at Ann"], powers=GRENADE))
    assert lines_with(table, "Ann fails a save")[0].detail == "d20: 20 + 3 echo + 2 Aid = 25, against 27"
    assert (table.sheet("Ann").wounds, table.sheet("Ann").funk_spent) == ((3,), 3)


def test_the_preview_counts_aid_and_members_and_keeps_an_npc_s_save_secret():
    bo = hero([1], ["skip aid 2 at Ann's save"], "Bo")
    table = fight(hero([9], powers=GRENADE), bo, thug([5], powers=GRENADE, count=3, immune=["blast"]))
    assert table.preview("Thug", "use at Ann").lines[1].startswith("Ann: 45% to fail the save")
    table.sit("Ann")
    table.answer("Thug", "skip")
    assert table.preview("Ann", "use at Thug").lines[1:4] == (
        "Thug: the chance depends on figures that you do not know.",
        "Uses left afterwards: 0.",
        "It catches 3 of Thug, who each take the damage.",
    )


@pytest.mark.parametrize(
    "typed", ["cast", "cast Ann", "cast Ann Hex", "cast at Ann spell Hex", "cast Hex at Ann"]
)
def test_a_condition_lasts_its_rounds_however_the_spell_is_typed(typed):
    table = fight(
        hero([1, 2], ["attack"]), thug([9], [typed], spells="Hex, condition confused, rounds 3; Zap")
    )
    assert said(table, "Ann loses the action: confused") and under(table, "Ann") == [("confused", 2)]


def test_a_spell_s_own_damage_does_not_wake_its_sleeper():
    witch = thug([9], ["cast"], spells="Doze, condition asleep, rounds 2, damage 3")
    table = fight(hero([1, 2], ["attack"]), witch)
    assert (table.sheet("Ann").wounds, under(table, "Ann")) == ((3,), [("asleep", 1)])


@pytest.mark.parametrize(("spell", "wounds"), [("Mend, heals 4", 6), ("Sting, damage 4, save none", 14)])
def test_some_spells_need_no_save(spell, wounds):
    table = fight(hero([9], ["cast at Ann"], spells=spell, wounds=[10]), thug([1], ["skip"]))
    assert table.sheet("Ann").wounds == (wounds,) and not said(table, "a save")


def test_the_gm_rules_on_a_spell_without_an_outcome():
    table = fight(hero([1, 2, 1], ["skip"]), thug([9, 1], ["cast"], spells="Hex"))
    assert asked(table) == {"GM": "Thug: Hex"}
    table.answer("GM", "damage 4")
    assert table.sheet("Ann").wounds == (4,)


def test_a_condition_counts_as_an_outcome_on_the_form():
    spells = fight(thug(spells="Hex, condition confused; Mutter"), hero()).sheet("Thug").spells
    assert [each.automated for each in spells] == [True, False]


def test_the_dead_still_throw_what_they_declared():
    table = fight(hero([9, 15, 4], ["attack"]), thug([1], ["use"], hit_points=1, powers="Zap, damage 5"))
    assert said(table, "Dead Man's Ten") and table.sheet("Ann").wounds == (5,)


def test_the_charmed_lose_a_power_aimed_at_the_charmer():
    witch = thug([9], ["use"], powers="Smile, effect charmed")
    table = fight(hero([1], ["use"], powers="Zap, damage 5"), witch)
    assert said(table, "Ann loses the action: charmed") and not table.sheet("Thug").wounds


@pytest.mark.parametrize(
    ("sheet", "save", "wounds", "held"),
    [({}, [14], 8, True), ({}, [15], 3, False), ({"immune": ["poison"]}, [], 3, False)],
)
def test_poison_rides_on_a_hit(sheet, save, wounds, held):
    table = fight(hero([9, 15, 3, 5], ["attack"], weapons=VENOM), thug([1, *save], ["skip"], **sheet))
    assert (table.sheet("Thug").wounds, bool(under(table, "Thug"))) == ((wounds,), held)


def test_poison_does_not_pass_to_the_next_member_of_a_group():
    gang = thug([1, 1, 1, 1], ["skip"], hit_points=[2, 9])
    assert not said(fight(hero([9, 15, 3, 5], ["attack"], weapons=VENOM), gang), "Poison")


@pytest.mark.parametrize(
    ("sheet", "left"),
    [
        ({"resists": ["fire"]}, 29),
        ({"harmed_only_by": ["silver"]}, 30),
        ({"regenerates": 2}, 29),
        ({"regenerates": 2, "regeneration_stopped_by": ["fire"]}, 27),
    ],
)
def test_a_weapon_s_type_counts(sheet, left):
    table = fight(hero([9, 15, 3], ["attack"], weapons="torch, type fire"), thug([1], ["skip"], **sheet))
    assert table.sheet("Thug").left == [left]


def test_a_critical_does_nothing_to_the_immune():
    ann = hero([9, 20, 11, 1, 1, 1, 1], ["attack"])
    assert fight(ann, thug([1], ["skip"], harmed_only_by=["silver"])).sheet("Thug").left == [30]


def test_an_attack_s_preview_knows_of_resistance_and_riders():
    table = fight(hero([9], resists=["fire"]), thug([1], weapons="torch, type fire, save Fire, extra 2"))
    assert table.preview("Thug", "attack").lines[2:4] == (
        "After a hit with torch: 2 fire, save Fire. The dice give 2.0 on average.",
        "Ann: 70% to fail the save, 0.7 damage expected.",
    )
    table.command("set Ann immune fire")
    assert table.preview("Thug", "attack").lines[1] == "Ann takes no damage from it."


def test_the_bot_throws_at_a_group_and_spares_its_friends():
    thrower = thug([1], powers="Cracker, damage 1, area burst 5", mastery={"unarmed": 12})
    table = fight(hero([9], count=5), thug([8], name="Goon"), thrower)
    assert "uses Cracker at Ann;" in suggested(table, "Thug")
    assert "attacks Ann" in suggested(fight(hero([9]), thrower), "Thug")


def test_the_gm_s_save_and_harm():
    gm = ["save Ann -2 Poison", "harm Ann 9 fire save Blast half"]
    table = fight(hero([9, 16, 15]), thug([1]), gm=gm)
    assert said(table, "Ann fails a save versus Poison: 14 against 15")
    assert table.sheet("Ann").wounds == (4,)


def test_a_hidden_unit_is_no_target():
    table = fight(hero([1], powers=GRENADE), thug([5]), thug([9], name="Lurker", hidden=True))
    table.sit("Ann")
    with pytest.raises(Refused, match="Lurker"):
        table.answer("Ann", "use at Lurker")
    assert not lines_with(table, "Lurker", ONLOOKER)


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        ({"spells": "Hex, condition held, effect asleep"}, "both a condition and an effect"),
        ({"spells": "Hex, condition held, rounds 2, duration 1d4"}, "both rounds and a duration"),
        ({"spells": "Hex", "powers": "hex"}, "a name of its own"),
        ({"weapons": "knife, duration 2"}, "knife's duration"),
    ],
)
def test_a_bad_entry_is_refused(sheet, reason):
    with pytest.raises(Refused, match=reason):
        fight(thug(**sheet))


def test_twelve_monsters_take_the_gm_three_taps_at_most():
    gang = (thug([n, *[2] * 30], name=f"Thug {n}") for n in range(1, 13))
    table = fight(hero([6, 1], hit_points=999), *gang)
    table.sit("Ann")
    table.command("accept")
    table.answer("Ann", "skip")
    table.command("accept")
    assert said(table, "Round 2")


@pytest.mark.parametrize(
    ("stored", "name", "answer"),
    [("declared", "Ann", "skip"), ("saving", "Ann", "decline"), ("rolling", "Thug", "rolled 1")],
)
def test_a_spell_that_the_release_stored_on_its_way_still_lands(stored, name, answer):
    """Thug casts Hex at Ann: confused for 2 rounds, and 3 damage, of which the last has typed a 2."""
    table = table_for("drive-by")
    snapshot = (ROOT / f"tests/fixtures/format-1/be67-{stored}.snapshot").read_bytes()
    table.states[len(table.entries)] = LogDecoder.from_snapshot(table.ruleset, snapshot).state
    table.command("set Ann save 30")
    table.answer(name, answer)
    if stored == "saving":
        table.answer("Ann", "decline")
    assert table.sheet("Ann").wounds == (3,) and table.sheet("Thug").spells_cast == {"Hex": 1}
    assert said(table, "Ann is confused for 2 rounds.")
