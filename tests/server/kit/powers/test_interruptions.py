"""A power in the midst of rulings, hidden fighters and real dice."""

from collections import deque

import pytest

from affray_protocol.errors import Refused
from affray_server.engine import ONLOOKER, THE_GM, set_unseen
from affray_server.engine.agenda import run_agenda
from affray_server.engine.prompts import open_prompts
from affray_server.kit import powers
from affray_server.kit.powers import Power, Use
from affray_server.offline.table import GAME_MASTER
from tests.support.wizards import duel

BLAZE = "Blaze, damage 2d6, type fire, save spells, half, targets all"
ANN, BO, ORC = {"name": "Ann"}, {"name": "Bo"}, {"name": "Orc"}


def started(*lineup, seated=(), **options):
    table = duel(*lineup, **options)
    for name in seated:
        table.sit(name)
    table.command("start")
    return table


def said(table):
    return [line.text for line in table.log(ONLOOKER)]


def offer(table, name):
    _, asked = table.prompt_of(name)
    return asked.question.offer(table.truth.sight(table.answerer(asked)))


def blazing():
    """Ann has typed her save, and Bo is still to."""
    orc = ORC | {"powers": [BLAZE], "dice": [4, 4]}
    table = started(orc, {"name": "Orc B"}, ANN, BO, seated=("Ann", "Bo"), physical_dice="players")
    table.random_source.dice["GM"] = deque([4, 4])
    table.answer("Orc", "use Blaze at Ann and Bo")
    table.answer("Ann", "2")
    return table


@pytest.mark.parametrize("ruling", ["remove Bo", "hide Bo", "bench Bo", "harm Bo 99"])
def test_a_power_lands_on_the_rest_when_a_target_goes(ruling):
    table = blazing()
    table.command(ruling)
    assert table.sheet("Ann").lost == 8


def test_a_power_lands_though_its_user_is_removed():
    table = blazing()
    table.command("remove Orc")
    table.answer("Bo", "19")
    assert (table.sheet("Ann").lost, table.sheet("Bo").lost) == (8, 4)


def test_a_save_can_be_undone_and_typed_again():
    table = blazing()
    table.command("undo")
    for name in ("Ann", "Bo"):
        table.answer(name, "19")
    assert (table.sheet("Ann").lost, table.sheet("Bo").lost) == (4, 4)


def test_a_typed_save_does_not_outlive_its_fight():
    table = blazing()
    for typed in ("end", "save Ann death"):
        table.command(typed)
    table.answer("Ann", "20")
    assert table.sheet("Ann").lost == 0 and said(table)[-1].startswith("Ann saves against death")


def test_a_save_that_the_gm_calls_meanwhile_leaves_a_typed_one_alone():
    table = blazing()
    table.command("save Ann death")
    table.answer("Ann", "20")
    table.answer("Bo", "19")
    assert (table.sheet("Ann").lost, table.sheet("Bo").lost) == (8, 4)


def test_play_does_not_wait_for_the_ruling_on_a_hidden_fighters_power():
    table = started(ANN, ORC, {"name": "Orc B", "hidden": True})
    before, use = (table.view(ONLOOKER), said(table)), Use(table.id_of("Orc B"), Power("Wish"), ())
    table.play(GAME_MASTER, lambda game: (game.then(powers.UsePower(use)), run_agenda(game)))
    assert (table.view(ONLOOKER), said(table)) == before
    assert [each.mode for _, each in open_prompts(table.truth)] == ["turn", "aside"]


def test_a_foe_who_is_out_of_sight_is_no_target():
    table = duel(ORC | {"powers": [BLAZE]}, ANN, BO)
    table.play(GAME_MASTER, lambda game: set_unseen(game, table.id_of("Bo"), True))
    table.command("start")
    assert [each.label for each in offer(table, "Orc").actions[0].fields[1].options] == ["Ann", "Orc"]


@pytest.mark.parametrize("typed", ["harm Bo 1d6", "heal Ann and Bo 1d6", "harm Bo 3 type fire"])
def test_the_gms_dice_are_refused_for_somebody_whom_they_would_pass_over(typed):
    table = started(ANN, BO, ORC)
    table.command("harm Bo 30")
    with pytest.raises(Refused, match=r"Bo is out of the fight.*plain number"):
        table.command(typed)


def test_a_ruling_is_refused_for_somebody_whom_it_would_pass_over():
    table = started(ANN | {"powers": ["Wish"]}, BO, ORC)
    table.command("bench Bo")
    table.answer("Ann", "use Wish")
    with pytest.raises(Refused, match="Bo is out of the fight"):
        table.answer("GM", "condition held at Bo")


def test_burns_that_were_healed_do_not_keep_later_wounds_from_regenerating():
    troll = ORC | {"regenerates": 3, "regeneration_stopped_by": "fire"}
    table = started(ANN | {"powers": ["Dart, damage 5"]}, troll)
    for typed in ("harm Orc 10 type fire", "heal Orc 10"):
        table.command(typed)
    table.answer("Ann", "use Dart at Orc")
    table.answer("Orc", "pass")
    assert table.sheet("Orc").lost == 2


def test_a_preview_names_a_run_of_targets_briefly_and_warns_of_friends():
    orcs = [{"name": f"Orc {n}"} for n in (1, 2, 3, 4, 6)]
    table = started(ANN | {"powers": [BLAZE]}, BO | {"ward": 20}, *orcs)
    previewed = table.preview("Ann", "use Blaze at all foes and Bo")
    assert previewed.lines[1].startswith("Orc 1 to 4 and Orc 6: 50% to fail")
    assert previewed.warnings == ("It catches your own side: Bo.",)


def test_a_ruling_of_the_gms_own_on_a_hidden_fighter_shows_to_nobody():
    table = started(ANN, ORC, {"name": "Orc B", "hidden": True})
    before, use = (table.view(ONLOOKER), said(table)), Use(THE_GM, Power("Curse"), (table.id_of("Orc B"),))
    table.play(GAME_MASTER, lambda game: (powers.ask_gm(game, use), run_agenda(game)))
    assert (table.view(ONLOOKER), said(table)) == before
    assert offer(table, "GM").title == "Orc B: Curse"
    table.answer("GM", "nothing")
    assert (table.view(ONLOOKER), said(table)) == before
    assert table.log(GAME_MASTER)[-1].text == "The GM records no effect for Orc B: Curse."


def test_a_fight_does_not_start_over_a_save_that_is_yet_to_be_typed():
    table = duel(ANN, ORC, physical_dice="players")
    table.sit("Ann")
    table.command("harm Ann 5 save death")
    with pytest.raises(Refused, match="type in Ann's open roll"):
        table.command("start")
    table.answer("Ann", "1")
    table.command("start")
    assert table.sheet("Ann").lost == 5


def test_a_fight_does_not_start_over_damage_that_is_yet_to_be_typed():
    table = duel(ANN, ORC, physical_dice="everybody")
    table.command("harm Ann 1d6")
    with pytest.raises(Refused, match="type in your open roll"):
        table.command("start")
    table.answer("GM", "4")
    table.command("start")
    assert table.sheet("Ann").lost == 4
