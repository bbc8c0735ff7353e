from pathlib import Path

import pytest

from affray_server.content.scenarios import find_scenario
from affray_server.engine import ONLOOKER
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.rehearsal import Rehearsal
from tests.support.lost_songs import (
    GOBLIN,
    QUALITIES,
    ann,
    begun,
    bo,
    camp,
    card,
    cy,
    detail,
    fighter,
    goblins,
    log,
    refusal,
)
from tests.support.rehearsing import table_for

BLAZE = "Blaze, damage 2d6, type fire, save magic, half, targets all"
BREATH = "Breath, damage 2d6, type fire, save finesse, half, targets all, uses 1"
TOUCH = "Paralysis, save withstand, effect paralysed, duration 2, touch"
IDLE = [1, 1, 1]


def caster(dice, *spells, **sheet):
    return ann(dice, **QUALITIES | {"mana": 12, "spells": list(spells)} | sheet)


def beast(dice=(1, 1), **sheet):
    return fighter("Beast", "Wolves", dice, **GOBLIN | {"health": [30, 6, 6], "endurance": None} | sheet)


def di(dice=IDLE, **sheet):
    return bo(dice, **sheet) | {"name": "Di"}


def lost(table, *names):
    return [table.sheet(name).health_lost for name in names]


def tags(table, name):
    return [tag.label for tag in card(table, name).tags]


def bot(table, name):
    table.let_bot_answer(*table.prompt_of(name))
    return [line.partition(": ")[2] for line in log(table) if line.startswith(f"{name} declares")][-1]


def test_one_die_and_one_target_put_a_spell_on_eight_goblins_and_each_saves():
    table = begun(caster([3, 1, 1, 4, 3], BLAZE), goblins(8, *([1, 1, 6 + n] for n in range(8))))
    table.answer("Ann", "cast 3 at all foes")
    assert lost(table, *(f"Goblin {n}" for n in range(1, 9))) == [7] * 4 + [3] * 4
    assert sum("the save against magic" in line for line in log(table, ONLOOKER)) == 8
    assert table.sheet("Ann").mana_spent == 2


def test_further_targets_are_picked_one_by_one_and_may_be_friends():
    table = begun(caster([3, 1, 1, 4, 3], BLAZE), bo(), di(), cy(IDLE))
    assert "It catches your own side: Cy." in table.preview("Ann", "cast 3 at Bo and Cy").lines
    assert "no die is placed on one" in refusal(table.answer, "Ann", "defend 3 also Bo")
    table.answer("Ann", "cast 3 at Bo and Cy")
    assert lost(table, "Bo", "Di", "Cy") == [7, 0, 7]


def test_a_power_takes_no_more_targets_than_it_reaches():
    table = begun(caster([3, 1, 1], "Dart, damage 1d4", BLAZE), bo(), di())
    assert refusal(table.answer, "Ann", "cast 3 at Bo and Di spell Dart") == "Dart reaches 1 target, not 2."


def test_all_foes_leaves_out_the_hidden():
    table = begun(caster([3, 1, 1, 4, 3], BLAZE), bo(), di(), beast(hidden=True))
    table.answer("Ann", "cast 3 at all foes")
    assert lost(table, "Bo", "Di", "Beast") == [7, 7, 0]


@pytest.mark.parametrize(
    ("save", "sums"),
    [
        ("magic", "Wits save: 9 + 7 = 16"),
        ("spells", "Wits save: 9 + 7 = 16"),
        ("stomach", "Stomach save: 9 + 12 = 21"),
        ("paralysis", "Withstand save: 9 + 3 = 12"),
        ("provocation", "Nerve save: 9 + 6 = 15"),
        ("breath", "Finesse save: 9 + 11 = 20"),
    ],
)
def test_a_save_adds_its_qualitys_defence(save, sums):
    table = camp(
        caster([], f"Hex, damage 4, save {save}"), bo([9], **QUALITIES, stomach=12, withstand=3, armor=4)
    )
    table.command("cast at Bo")
    assert detail(table, "save") == f"{sums} against 20"
    assert lost(table, "Bo") == [4 * (int(sums[-2:]) < 20)]


def test_an_unknown_save_is_refused():
    assert "no save" in refusal(camp(ann()).command, "set Ann spells Hex, damage 4, save luck")


def test_a_preview_gives_the_chance_only_of_those_whose_sheet_the_player_sees():
    table = camp(caster([3, 1, 1], BLAZE), bo(wits=13), beast(immune=["fire"]))
    table.sit("Ann")
    table.command("start")
    lines = table.preview("Ann", "cast 3 at Beast and Ann").lines
    assert "Ann: 60% to fail the save, 5.5 damage expected." in lines
    assert "Beast: the chance depends on figures that you do not know." in lines


@pytest.mark.parametrize(("answer", "outcome"), [("cantrip", (3, 3)), ("settle", (7, 0))])
def test_a_cantrip_makes_up_what_a_save_lacks(answer, outcome):
    table = begun(caster([3, 1, 1, 4, 3], BLAZE), bo([*IDLE, 7], mana=3), di([*IDLE, 6], mana=3))
    table.answer("Ann", "cast 3 at all foes")
    table.answer("Bo", answer)
    assert (table.sheet("Bo").health_lost, table.sheet("Bo").mana_spent) == outcome
    assert lost(table, "Di") == [7]


def test_a_power_goes_on_if_a_ruling_takes_the_cantrip_away():
    table = begun(caster([3, 1, 1, 4, 3], BLAZE), bo([*IDLE, 7], mana=3), di())
    table.answer("Ann", "cast 3 at all foes")
    table.command("set Bo mana 0")
    assert lost(table, "Bo", "Di") == [7, 7]


def test_a_player_with_real_dice_types_the_save_and_is_then_offered_the_cantrip():
    table = camp(ann(mana=3), beast([4, 1, 4, 3, 1, 1], specials=[BREATH]), physical_dice="players")
    table.sit("Ann")
    table.command("start")
    for name, typed in [("Ann", "1 1 1"), ("Beast", "special 4"), ("Ann", "8"), ("Ann", "cantrip")]:
        table.answer(name, typed)
    assert (table.sheet("Ann").health_lost, table.sheet("Ann").mana_spent) == (3, 2)


def test_a_sleeper_loses_its_blow_and_its_slower_spell():
    sleeper = bo([4, 3, 2], mana=9, spells=["Dart, damage 1d4"], attack=20)
    table = begun(caster([5, 4, 3], "Doze, effect asleep, targets 2d8 hd"), sleeper)
    table.answer("Bo", "attack 4 damage 3 cast 2 at Ann")
    table.answer("Ann", "cast 3 at Bo")
    assert (lost(table, "Ann"), table.sheet("Bo").mana_spent, tags(table, "Bo")) == ([0], 0, ["asleep"])


def test_a_touch_needs_reach_when_declared_and_when_it_lands():
    table = begun(ann([5, 4, 3]), beast([4, 2], specials=[TOUCH], position=3))
    assert "in reach" in refusal(table.answer, "Beast", "special 4")
    table.answer("Beast", "special 4 move 2 at Ann")
    table.answer("Ann", "withdraw 5")
    assert "Beast cannot reach Ann." in log(table)


def test_a_countered_power_keeps_its_use_and_a_rest_restores_a_spent_one():
    table = begun(ann([5, 4, 3] * 2), beast([4, 3] * 2, powers=[BREATH]))
    assert refusal(table.answer, "Beast", "special 4 3") == "Breath has 1 use left."
    for answer, used in [("counter 4", {}), ("pass", {"Breath": 1})]:
        table.answer("Beast", "special 4")
        table.answer("Ann", answer)
        assert table.sheet("Beast").used == used
    assert "No use is left" in refusal(table.answer, "Beast", "special 2")
    table.command("end")
    table.command("rest Beast")
    assert table.sheet("Beast").used == {}


def test_a_deadly_power_kills_before_the_blows():
    table = begun(ann([3, 2, 1], attack=30), beast([4, 1], specials=["Doom, effect dead, save stomach"]))
    table.answer("Ann", "attack 3 damage 2")
    table.answer("Beast", "special 4")
    assert (table.sheet("Ann").status, lost(table, "Beast"), log(table)[-1]) == (
        "dead",
        [0],
        "Victory for Wolves.",
    )


def test_healing_raises_a_fallen_friend():
    table = begun(caster([3, 1, 1], "Mend, heals 5"), cy(status="down", health_lost=36), bo())
    table.answer("Ann", "cast 3 at Cy")
    assert (table.sheet("Cy").status, lost(table, "Cy")) == ("fighting", [31])


@pytest.mark.parametrize(
    ("words", "label"),
    [("Stuck fast.", "Stuck fast"), ("Sticky threads cling to whoever it is thrown at.", "Web")],
)
def test_free_words_are_told_whole_and_leave_a_short_label(words, label):
    table = begun(ann([*IDLE, 5, 4, 3]), beast([4, 1], specials=[{"name": "Web", "effect": words}]))
    assert bot(table, "Beast") == "special 4 at Ann (Web)"
    assert f"Web on Ann: {words}" in log(table, ONLOOKER)
    assert tags(table, "Ann") == [label]
    assert "special" not in bot(table, "Beast")


def test_free_words_leave_nothing_between_fights():
    table = camp(caster([], "Light, effect A glow for an hour"))
    table.command("cast")
    assert (log(table)[-1], tags(table, "Ann")) == ("Light on Ann: A glow for an hour.", [])


@pytest.mark.parametrize(
    ("type", "defences", "taken"),
    [
        ("", {"harmed_only_by": ["silver"]}, 0),
        ("silver", {"harmed_only_by": ["silver"]}, 5),
        ("fire", {"resists": ["fire"]}, 2),
        ("", {"regenerates": 3, "regeneration_stopped_by": ["fire"]}, 2),
        ("fire", {"regenerates": 3, "regeneration_stopped_by": ["fire"]}, 5),
    ],
)
def test_a_blow_has_its_sheets_type(type, defences, taken):
    table = begun(ann([5, 4, 1], attack=20, damage_type=type), beast(**defences))
    table.answer("Ann", "attack 4 damage 5")
    assert lost(table, "Beast") == [taken]


def test_soak_is_not_wasted_on_a_harmless_blow():
    wolf = beast([3, 1], harmed_only_by=["silver"], shield=True, initiative=1)
    table = begun(ann([5, 4, 3], attack=20), cy([5, 4, 1], attack=20, damage_type="silver"), wolf)
    table.answer("Beast", "soak 3")
    table.answer("Cy", "attack 4 damage 5")
    assert "Beast shrugs off 2 of it." in table.preview("Ann", "attack 4 damage 5").lines
    table.answer("Ann", "attack 4 damage 5")
    assert lost(table, "Beast") == [2]


def test_the_gms_typed_damage_takes_a_save_and_fells_at_once():
    table = begun(ann([5, 4, 3]), bo([*IDLE, 10]), di([*IDLE, 9]))
    table.command("harm Bo and Di 36 type fire save magic half")
    assert (lost(table, "Bo"), table.sheet("Di").status) == ([18], "unconscious")


def test_forced_mana_is_magic_and_reaches_the_hidden():
    forcer = caster([2, 3, 4, 5], traits=["Force mana"])
    table = begun(forcer, bo(immune=["magic"]), beast(hidden=True))
    table.answer("Ann", "force-mana")
    assert lost(table, "Bo", "Beast") == [0, 5]
    assert not any("Beast" in line for line in log(table, ONLOOKER))


def test_the_bot_blazes_at_all_its_foes_and_at_no_friend():
    table = begun(caster([5, 1, 1], BLAZE), cy(IDLE), bo(), di())
    table.random_source.dice["Ann"].extend([2] * 9)
    assert bot(table, "Ann") == "cast 5 at Bo and Di (Blaze)"


def test_a_group_breathes_on_all_and_the_gm_may_change_another_creature():
    table = begun(ann(IDLE), cy(IDLE), goblins(2, [4, 1, 4, 3], [5, 1], specials=[BREATH]))
    table.answer("Goblin 1", "assign")
    table.answer("Goblin 1", "change Goblin 2 defend 5")
    assert lost(table, "Ann", "Cy") == [7, 7]


def test_twelve_ghouls_round_takes_the_gm_two_taps():
    table = begun(ann(IDLE), cy(IDLE), goblins(12, *[[4, 1]] * 12, specials=[TOUCH]))
    for _ in range(2):
        table.command("accept")
    assert "Ann is paralysed for 2 rounds." in log(table)
    assert "Round 2" in log(table)


@pytest.mark.parametrize("condition", ["frightened", "turned"])
def test_the_bot_has_the_frightened_and_the_turned_retreat(condition):
    table = begun(ann([5, 4, 1]), bo())
    table.command(f"effect Ann {condition}")
    assert bot(table, "Ann") == "withdraw 5 4 from Bo"
    assert abs(table.sheet("Ann").position) == 9


def test_a_turned_creature_of_a_group_retreats_while_the_others_fight():
    table = begun(ann(IDLE, armor_class=5), goblins(2, [4, 3], [5, 2]))
    table.command("effect Goblin 1 turned")
    table.answer("Goblin 1", "suggested")
    assert "Goblin 1: withdraw 4 3 from Ann; Goblin 2: attack 2 at Ann, damage 5." in log(table)


def test_bots_give_up_on_foes_who_regenerate_faster_than_they_are_hurt():
    troll = {"health": [900, 6, 6], "regenerates": 900, "endurance": None, "attack": 30}
    table = camp(ann(**troll), bo(**troll))
    table.random_source = SeededRandomSource(1)
    table.command("start")
    table.play_out()
    assert log(table)[-1] == "The fight ends in a draw."


def test_the_lair_plays_to_its_end_with_no_ruling():
    lines = []
    for seed in range(20):
        table = table_for("lair", seed)
        table.command("start")
        table.play_out()
        assert log(table)[-1].startswith("Victory")
        lines += log(table)
    for words in ("uses Breath", "casts Blaze", "is paralysed", "Troll regenerates", "with a cantrip"):
        assert any(words in line for line in lines), words
    assert not any("The GM" in line for line in lines)


def test_the_example():
    table = Rehearsal(find_scenario(str(Path(__file__).parents[4] / "examples" / "dragon-lair.toml"))).run()
    assert (lost(table, "Yrsa", "Ghoul", "Wyrm"), table.sheet("Yrsa").mana_spent) == ([5, 6, 0], 8)


def test_a_group_counts_on_no_die_of_a_sleeper():
    table = begun(ann(IDLE, armor_class=11), goblins(2, [5, 1], [4, 1]))
    table.command("effect Goblin 2 asleep")
    table.answer("Goblin 1", "suggested")
    assert "Goblin 1: delay 5." in log(table)


def test_a_charmed_bot_turns_on_no_one_of_the_charmers_side():
    table = begun(caster([3, 1, 1, 1, 1, 1], "Lure, effect charmed"), bo([*IDLE, 5, 4, 3]))
    table.answer("Ann", "cast 3 at Bo")
    assert bot(table, "Bo") == "delay 5 4"


@pytest.mark.parametrize("condition", ["charmed", "lagging"])
def test_one_who_may_not_attack_may_still_heal(condition):
    table = begun(caster([3, 1, 1, 1, 1, 1], "Mend, heals 4", health_lost=5), bo())
    table.command(f"effect Ann {condition}")
    table.answer("Ann", "cast 3 at Ann")
    assert lost(table, "Ann") == [1]


def test_a_lost_action_is_blamed_on_the_condition_that_cost_it():
    table = begun(ann([6, 5, 4]), bo([4, 3, 2]))
    table.command("effect Bo blinded")
    table.answer("Bo", "attack 4 at Ann, damage 3")
    table.command("effect Bo lagging")
    table.answer("Ann", "pass")
    assert "Bo loses the action: lagging." in log(table)


def test_the_form_adds_a_special_that_a_die_can_then_use():
    table = camp(ann([*IDLE, 2, 5, 4, 3]), beast([4, 1, 1, 1]))
    table.command("power Beast new special Sting damage 3 save stomach touch")
    table.command("start")
    table.answer("Beast", "special 4")
    assert lost(table, "Ann") == [3]
