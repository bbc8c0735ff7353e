"""How a fight ends, and who is in the next one, in every game."""

import pytest

from affray_protocol.errors import Refused
from affray_protocol.views import commands
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.kinds import FIGHT
from affray_server.engine.prompts import open_prompts
from affray_server.offline.table import GAME_MASTER
from tests.support.every_game import GAMES, skirmish
from tests.support.rehearsing import told

every_game = pytest.mark.parametrize("game", GAMES)
with_flight = pytest.mark.parametrize("game", ["lost-songs", "songs-of-loss", "be67"])
KILL = "harm Orc 999"


def victories(table):
    return [line for line in told(table, ONLOOKER) if line.startswith("Victory")]


def fighters(table):
    return [each.name for each in table.truth.fighters()]


@every_game
@pytest.mark.parametrize("ruling", ["remove Orc", "bench Orc", "edit Orc side Party"])
def test_taking_the_last_foe_away_ends_the_fight(game, ruling):
    table = skirmish(game, "start", ruling)
    assert (table.truth.fighting, victories(table)) == (False, ["Victory for Party."])
    table.command("undo")
    assert table.truth.fighting


@every_game
@pytest.mark.parametrize("rulings", [("hide Orc",), ("hide Orc", "remove Orc"), ("add Rat", "remove Orc")])
def test_a_fight_goes_on_while_a_foe_may_be_left(game, rulings):
    assert skirmish(game, "start", *rulings).truth.fighting


@every_game
def test_a_fight_is_not_won_twice(game):
    table = skirmish(game, "start", KILL)
    with pytest.raises(Refused, match="Only Party can fight"):
        table.command("start")
    assert victories(table) == ["Victory for Party."]


@every_game
def test_the_last_fights_fallen_do_not_end_an_ambush_before_it_is_sprung(game):
    table = skirmish(game, "start", KILL, "add Ghoul side Orcs hidden", "start")
    assert table.truth.fighting
    for typed in ("reveal Ghoul", "harm Ghoul 999"):
        table.command(typed)
    assert (table.truth.need(FIGHT).number, len(victories(table))) == (2, 2)


@every_game
def test_a_foe_who_gets_up_in_the_next_fight_can_be_beaten_again(game):
    table = skirmish(game, "start", KILL, "add Ghoul hidden", "start", "heal Orc 9999")
    for typed in ("set Orc status fighting", KILL):
        table.command(typed)
    assert len(victories(table)) == 2


@every_game
def test_monsters_that_the_gm_calls_beaten_are_not_carried_into_the_next_fight(game):
    assert fighters(skirmish(game, "start", "end Party", "add Rat", "start")) == ["Ann", "Rat"]
    assert fighters(skirmish(game, "start", "end", "start")) == ["Ann", "Orc"]


@pytest.mark.parametrize("game", GAMES)
def test_a_character_who_fled_is_back_for_the_next_fight_but_a_routed_monster_is_not(game):
    table = skirmish(game, "add Rat", "start", "set Rat status fled", "set Ann status fled", "start")
    assert (fighters(table), table.truth.fighting) == (["Ann", "Orc"], True)
    assert "Ann is back for this fight." in told(table, ONLOOKER)


@with_flight
def test_who_surrendered_is_freed_by_a_victory(game):
    table = skirmish(game, "add Mule side Party", "start", "set Ann status surrendered")
    for typed in ("end", "start"):
        table.command(typed)
    assert "Ann has not recovered, and sits out." in told(table, ONLOOKER)
    for typed in (KILL, "add Rat", "start"):
        table.command(typed)
    assert fighters(table) == ["Ann", "Mule", "Rat"]


@every_game
@pytest.mark.parametrize("before", [("hide Orc",), ("start", KILL, "add Ghoul side Orcs hidden")])
def test_a_fight_with_no_foe_in_sight_comes_to_an_end(game, before):
    table = skirmish(game, *before, "start")
    for _ in range(100):
        if table.truth.fighting:
            table.let_bot_answer(*next(each for each in open_prompts(table.truth) if each[1].awaited))
    assert table.truth.need(FIGHT).outcome == "The fight ends in a draw."


def next_step(table):
    ranked = [each for each in commands(table.view(GAME_MASTER)) if each.next_step > 1]
    return max(ranked, key=lambda each: each.next_step).id if ranked else ""


@every_game
def test_starting_is_the_next_step_only_with_two_sides(game):
    assert next_step(skirmish(game)) == "start"
    assert next_step(skirmish(game, "remove Orc")) == ""


def test_accepting_is_not_the_next_step_while_the_bot_plays_them_all():
    assert next_step(skirmish("classic", "start")) == "accept"
    assert next_step(skirmish("classic", "autopilot Ann and Orc", "start")) == ""


@every_game
@pytest.mark.parametrize("typed", ["bench Orc", KILL])
def test_the_first_tag_says_why_a_fighter_is_out(game, typed):
    table = skirmish(game, "effect Orc mud until lifted", typed)
    card = table.view(ONLOOKER)[f"card/{table.id_of('Orc')}"]
    assert card.out
    assert card.tags[0].label == (table.sheet("Orc").status if typed == KILL else "benched")
