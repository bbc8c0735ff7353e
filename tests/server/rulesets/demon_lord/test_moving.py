"""Moving, free attacks, and the round's one triggered action."""

import json

import pytest

from affray_protocol.client import Client
from affray_protocol.errors import Refused
from tests.support.demon_lord import (
    BOW,
    awaited,
    choose,
    fight,
    foreseen,
    hero,
    log,
    monster,
    offer,
    pass_rounds,
    play,
    why_not,
)
from tests.support.server import ServerProcess, card, reply

PRAYER = {"name": "Litany", "trigger": "turn", "target": "self", "boons": 1}


def at(table, name="Ann"):
    return table.sheet(name).position


def test_retreating_and_moving_is_one_and_a_half_times_speed_with_no_free_attack():
    table = choose(fight(hero(), monster()))
    assert at(play(table, "Ann: retreat")) == -5
    assert at(play(table, "Ann: move from Orc")) == -15
    assert offer(table, "Orc").title == "Your slow turn"


def test_rushing_and_moving_is_three_times_speed():
    table = choose(fight(hero(), monster(position=99)))
    assert at(play(table, "Ann: rush")) == 20
    assert at(play(table, "Ann: move")) == 30


@pytest.mark.parametrize(("deed", "end"), [("retreat", -5), ("rush from Orc", -22)])
def test_a_fast_turn_can_retreat_or_rush_and_halves_round_down(deed, end):
    table = choose(fight(hero(speed=11), monster(weapons=[])), Ann="fast")
    assert at(play(table, f"Ann: {deed}")) == end


def test_a_move_waits_for_the_free_attack_also_across_a_reload():
    table = choose(fight(hero(), monster(dice=[15, 4])))
    assert "Orc may make a free attack." in foreseen(table, "Ann", "move from Orc")
    play(table, "Ann: move from Orc")
    table.reload()
    assert (at(table), offer(table, "Orc").title) == (0, "Ann is leaving your reach")
    play(table, "Orc: attack")
    assert (at(table), table.sheet("Ann").damage) == (-10, 4)


def test_a_move_ends_if_the_mover_drops():
    table = choose(fight(hero(damage=18), hero("Bo"), monster(dice=[15, 4]), monster("Ogre")))
    play(table, "Ann: move from Orc", "Orc: attack")
    assert (at(table), awaited(table)) == (0, ["Bo"])


def test_one_free_attack_a_round_but_a_pass_keeps_it():
    table = choose(fight(hero(), hero("Bo"), hero("Cy"), hero("Di"), monster(dice=[2])))
    play(table, "Ann: move from Orc", "Orc: pass", "Ann: end", "Bo: move from Orc", "Orc: attack", "Bo: end")
    assert at(play(table, "Cy: move from Orc"), "Cy") == -10
    assert awaited(play(choose(pass_rounds(table)), "Di: move from Orc")) == ["Orc"]


def test_a_triggered_action_on_ones_own_turn_leaves_no_free_attack():
    table = choose(fight(hero(talents=[PRAYER], dice=[7, 3, 2]), monster()), Ann="fast")
    play(table, "Ann: trigger Litany")
    assert "triggered action" in why_not(table, "Ann", "trigger")
    play(table, "Ann: attack", "Orc: move from Ann")
    assert (table.sheet("Orc").damage, at(table, "Orc")) == (2, 10)


@pytest.mark.parametrize(
    ("orc", "before", "offered"),
    [
        ({"position": 1}, [], True),
        ({"position": 2}, [], False),
        ({"position": 2, "size": "2"}, [], True),
        ({"position": 1, "size": "1/2"}, [], True),
        ({"weapons": [BOW]}, [], False),
        ({}, ["afflict Orc dazed"], False),
        ({}, ["afflict Orc charmed by Ann"], False),
        ({}, ["standing Orc Never take free attacks"], False),
    ],
)
def test_who_is_offered_a_free_attack(orc, before, offered):
    table = play(choose(fight(hero(), monster(**orc), before=before)), "Ann: move from Orc")
    assert awaited(table) == (["Orc"] if offered else ["Ann"])


def test_a_standing_answer_takes_the_free_attack_unasked():
    table = choose(fight(hero(), monster(dice=[15, 4]), before=["standing Orc Always take free attacks"]))
    assert (play(table, "Ann: move from Orc").sheet("Ann").damage, awaited(table)) == (4, ["Ann"])


def test_moving_within_reach_is_safe_and_running_past_a_foe_is_not():
    table = choose(fight(hero(), monster(position=2, size="2"), monster("Seer", position=9)))
    assert awaited(play(table, "Ann: move to Orc")) == ["Ann"]
    assert awaited(play(table, "Ann: move to Seer")) == ["Orc"]


def test_being_pushed_offers_no_free_attack():
    table = play(choose(fight(hero(strength=12, dice=[15]), hero("Bo"), monster())), "Ann: shove")
    assert (at(table, "Orc"), awaited(table)) == (3, ["Ann"])


def test_without_ranges_a_mover_names_whom_it_leaves():
    table = choose(fight(hero(dice=[2]), monster(position=500), monster("Ogre"), ranges=False))
    assert awaited(play(table, "Ann: move leaving Orc")) == ["Orc"]
    play(table, "Orc: pass", "Ann: attack at Orc", "Ann: move")
    assert (at(table), awaited(table)) == (0, ["Orc", "Ogre"])


def test_a_charge_moves_and_attacks_with_a_bane_on_all_rolls_that_round():
    table = choose(
        fight(hero(dice=[12, 2, 5]), monster(position=11), monster("Far", position=12)), Ann="fast"
    )
    with pytest.raises(Refused, match="12 yards away"):
        table.answer("Ann", "charge at Far")
    assert "d20 with 1 bane" in foreseen(table, "Ann", "charge at Orc")
    play(table, "Ann: charge at Orc", "Orc: move from Ann")
    assert (at(table), table.sheet("Orc").damage) == (10, 5)
    assert "charging: 1 bane" in foreseen(table, "Ann", "attack")
    assert "charging" not in foreseen(
        play(choose(pass_rounds(table)), "place Ann beside Orc"), "Ann", "attack"
    )


def test_a_prepared_action_fires_with_a_boon_and_spends_the_triggered_action():
    table = choose(fight(hero(dice=[8, 2, 3]), monster(position=12)), Ann="fast")
    play(table, "Ann: prepare attack when moves", "Orc: move to Ann 5")
    assert awaited(table) == ["Orc"]  # still out of reach
    play(table, "Orc: rush to Ann", "Ann: attack", "Orc: move from Ann")
    assert (table.sheet("Orc").damage, log(table)[-1]) == (3, "Round 2")


def test_any_action_can_be_prepared_for_a_trigger_of_ones_own_until_the_round_ends():
    table = play(choose(fight(hero(), monster()), Ann="fast"), 'Ann: prepare retreat if "the bell rings"')
    assert awaited(table) == ["Orc"]
    assert at(play(table, "Ann: retreat")) == -5
    play(choose(pass_rounds(table), Ann="fast"), 'Ann: prepare defend if "it snows"', "Orc: end")
    assert len(table.due()) == 2  # fast or slow, and nothing else


def test_a_triggered_talent_answers_an_attack_before_its_roll_or_a_wound_after_it():
    ward = {"name": "Ward", "trigger": "attacked", "target": "self", "defense": 5, "duration": 0}
    spite = {"name": "Spite", "trigger": "hurt", "damage": "2"}
    table = choose(fight(hero(talents=[ward, spite]), monster(dice=[12, 12, 3])), Orc="fast")
    play(table, "Orc: attack", "Ann: use")
    assert table.sheet("Ann").damage == 0
    play(choose(pass_rounds(table), Orc="fast"), "Orc: attack", "Ann: pass", "Ann: use")
    assert (table.sheet("Ann").damage, table.sheet("Orc").damage) == (3, 2)


@pytest.mark.slow
async def test_a_server_killed_during_a_move_offers_the_same_free_attack_after_the_restart(tmp_path):
    cast = json.dumps(
        {"ruleset": "demon-lord", "options": {"declare": "open"}, "combatants": [hero(), monster()]}
    )
    with ServerProcess(tmp_path, env={"AFFRAY_DATABASE_URL": ""}) as server:
        link = server.new_table("", file=cast, start=True)["gm"]
        async with Client(link) as gm:
            await reply(gm, "move from Orc", "Ann")
            (asked,) = gm.prompts
        server.restart()
        async with Client(link) as gm:
            assert (list(gm.prompts), asked.title) == ([asked], "Ann is leaving your reach")
            await reply(gm, "pass", "Orc")
            assert card(gm, "Ann").stats[-1].value == "−10 yd"
