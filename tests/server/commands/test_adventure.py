"""The Tide Mill, from its first scene to its last, in each game that has it."""

import json

import pytest

from affray_protocol.errors import Refused
from affray_protocol.messages import Command, Reject
from affray_protocol.prompts import Answer
from affray_protocol.requests import Games, History, ListGames
from affray_protocol.views import Card, commands, pieces
from affray_server.commands import moves
from affray_server.commands.adventure import play_solo
from affray_server.content.adventures import adventure_named
from affray_server.content.maps import on_map
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.autopilot import due_for_autopilot, on_autopilot
from affray_server.engine.facts import game_facts
from affray_server.engine.field import POSITION, layout_of, place_at
from affray_server.engine.kinds import FIGHT
from affray_server.engine.random_source import SeededRandomSource
from affray_server.live import table as live_table
from affray_server.offline.table import GAME_MASTER, OfflineTable
from affray_server.pictures.jobs import Picture
from tests.support.server import affray, in_process, is_over, order

GAMES = ["lost-songs", "classic", "demon-lord"]
PARTY = ["Brenna", "Osric", "Isaude", "Wick"]
# What each scene first shows to the players.
REVEALED = [
    ["Yard", "Wrecker"],
    ["Smokehouse", "Grinding floor", "Millstones", "Hatch", "Sluice gate", "Salt witch", "Drowned"],
    ["Sea cave", "Black pool", "Rusty grate", "Old Grist", "Elver"],
    ["Hoard", "amber"],
]
NEVER_FOUND = ["Flour store", "crab", "GM's notes", "kicking"]


def mill(game, seed=1):
    return OfflineTable(adventure_named("tide-mill", game), SeededRandomSource(seed))


def alone(game, seed=1):
    table = mill(game, seed)
    player = table.sit("Player")
    table.play(GAME_MASTER, lambda game: play_solo(game, player.seat))
    return table, player


def let_bots_play(table):
    while due_for_autopilot(table.truth):
        table.play(GAME_MASTER, moves.play_bot)


def won_by(table, side):
    table.command("start")
    table.command(f"end {side}")


def names(table):
    return [each.name for each in table.truth.combatants()]


def place_of(table, name):
    return place_at(layout_of(table.truth), table.truth.need(POSITION, table.id_of(name))).name


@pytest.mark.parametrize("game", GAMES)
def test_bots_play_all_three_fights_to_the_end(game):
    table = mill(game)
    table.command("autopilot party and monsters")
    for number, room in enumerate(["Yard", "Grinding floor", "Sea cave"], 1):
        assert {place_of(table, name) for name in PARTY} == {room}
        table.command("start")
        let_bots_play(table)
        fight = table.truth.need(FIGHT)
        assert (fight.number, fight.status, fight.winner) == (number, "over", "Party")
        table.reload()
        table.command("next")
    assert names(table) == PARTY
    assert table.view(ONLOOKER)["panel"].title == "The tide turns"
    told = " ".join(line.text for line in table.log(ONLOOKER))
    assert "Isaude casts Beacon fire" in told and "Old Grist uses Scalding brine" in told
    with pytest.raises(Refused, match="adventure is over"):
        table.command("next")


@pytest.mark.parametrize("game", GAMES)
async def test_no_room_foe_or_note_is_sent_before_its_scene(house, plug, game):
    links = await house.new_table("tide-mill", ruleset=game)
    gm, others = await plug(links["gm"]), [await plug(links["players"], "Brenna"), await plug(links["watch"])]
    assert gm.view["field"].backdrop.picture != others[0].view["field"].backdrop.picture
    for number, shown in enumerate(REVEALED, 1):
        secrets = [*NEVER_FOUND, *(word for later in REVEALED[number:] for word in later)]
        for line in ["start", "end Party"] * (number < len(REVEALED)):
            assert not isinstance(await gm.command(line), Reject)
        for each in others:
            await each.ask(History())
            sent = b"".join(each.frames)
            assert [word for word in shown if word.encode() not in sent] == []
            assert [word for word in secrets if word.encode() in sent] == []
        refusal = await others[0].send(Command(others[0].next_id(), Answer("next")))
        assert "GM decides" in refusal.reason
        await gm.send(Command(gm.next_id(), Answer("next")))
    assert [word for word in NEVER_FOUND if word.encode() not in b"".join(gm.frames)] == []


@pytest.mark.parametrize("game", GAMES)
def test_the_hatch_lets_out_the_crab(game):
    table = mill(game)
    won_by(table, "Party")
    table.command("next")
    assert "Giant crab" not in [each.name for each in pieces(table.view(ONLOOKER), Card)]
    table.command("door Hatch")
    assert "Giant crab" in [each.name for each in pieces(table.view(ONLOOKER), Card)]


def test_the_story_goes_on_only_after_a_fight_that_was_not_lost():
    table = mill("classic")
    with pytest.raises(Refused, match="fight first"):
        table.command("next")
    won_by(table, "Foes")
    with pytest.raises(Refused, match="has lost"):
        table.command("next")
    assert "another chance" in table.view(GAME_MASTER)["panel"].text
    table.command("start")
    table.command("end")
    table.command("next")
    assert "Salt witch" in names(table)


def test_going_on_rests_the_party_unless_told_not_to_and_can_be_undone():
    table = mill("classic")
    table.command("harm Brenna 5")
    won_by(table, "Party")
    before = game_facts(table.state)
    table.command("next rest no")
    assert table.sheet("Brenna").hit_points_lost == 5
    table.command("undo")
    assert game_facts(table.state) == before
    table.command("next")
    assert table.sheet("Brenna").hit_points_lost == 0


def test_the_bot_rolls_for_fate_before_the_rest_but_never_for_a_player():
    table = mill("demon-lord")
    table.sit("Osric")
    won_by(table, "Party")
    for line in ("harm Osric and Wick 15", "harm Osric and Wick 15"):
        table.command(line)
    with pytest.raises(Refused, match="Osric is disabled"):
        table.command("next")
    table.command("heal Osric 1")
    table.command("next")
    assert table.sheet("Wick").status in ("fighting", "dead")
    assert any("Wick rolls" in line.text for line in table.log(ONLOOKER))


def test_a_character_that_a_solo_player_gives_up_goes_back_to_the_bot():
    table, player = alone("classic")
    table.command("claim Wick", player)
    assert not on_autopilot(table.truth, table.id_of("Wick"))
    table.command("release Wick", table.truth.viewer_at(player.seat))
    assert on_autopilot(table.truth, table.id_of("Wick"))


@pytest.mark.parametrize("game", GAMES)
async def test_one_player_plays_it_with_no_gm(house, monkeypatch, game):
    monkeypatch.setattr(live_table, "BOT_PAUSE", 0)
    links = await house.new_table("tide-mill", ruleset=game, solo=True)
    player = await house.join(links["seat"])
    await order(player, "claim Isaude")
    await order(player, "autopilot")
    await order(player, "next")
    await player.until(lambda: is_over(player))
    await order(player, "next")
    assert player.view["panel"].title == "The grinding floor"
    foes = [each.name for each in pieces(player.view, Card) if each.npc]
    assert "Salt witch" in foes and "Giant crab" not in foes
    assert next(each for each in commands(player.view) if each.id == "next").label == "Start the fight"


async def test_the_host_is_offered_it_in_three_games(house):
    host = await house.join(house.host)
    games = (await host.request(ListGames(), Games)).games
    assert {each.id: each.adventure.id for each in games if each.adventure} == dict.fromkeys(
        GAMES, "tide-mill"
    )
    with pytest.raises(Refused, match="not for be67"):
        await house.new_table("tide-mill", ruleset="be67")
    with pytest.raises(Refused, match="Only an adventure"):
        await house.new_table("duel", solo=True)


@pytest.mark.parametrize(("name", "advice"), [("tide-mill", "tide-mill-1"), ("tide-mill-4", "1, 2 and 3")])
def test_a_forecast_asks_for_one_of_its_fights(name, advice):
    assert advice in in_process("forecast", name).stderr


@pytest.mark.slow
def test_a_forecast_plays_one_fight_in_the_game_that_is_named():
    done = affray("forecast", "tide-mill-3", "--ruleset", "classic", "--fights", 4, "--json")
    assert {each["name"] for each in json.loads(done.stdout)["combatants"]} == {*PARTY, "Old Grist", "Elver"}


@pytest.mark.slow
def test_the_demo_tells_the_whole_story():
    told = affray("demo", "--ruleset", "classic", "--seed", 7).stdout
    assert told.count("Victory for Party.") == 3
    assert told.index("For nine nights") < told.index("The tide turns")


OTHER_FIELD = "[field]\nwalls = [[[0, 0], [5, 0]]]"


@pytest.mark.parametrize(
    "answer",
    [
        Answer("scale", {"cell": "10"}),
        Answer("clear-field"),
        Answer("upload", {"file": OTHER_FIELD, "field": True}),
        Answer("bring", {"what": "encounter:lair", "field": True}),
    ],
    ids=lambda answer: answer.action,
)
def test_the_field_keeps_its_shape_until_the_last_scene(answer):
    pictured = on_map(adventure_named("tide-mill", "classic"), Picture("a" * 64, 1, 1000, 700))
    table = OfflineTable(pictured, SeededRandomSource(1))
    table.play(GAME_MASTER, moves.run_command(Answer("prepare", {"name": "Lair", "file": OTHER_FIELD})))
    for _ in range(3):
        with pytest.raises(Refused, match="scenes"):
            table.play(GAME_MASTER, moves.run_command(answer))
        won_by(table, "Party")
        table.command("next")
    before = layout_of(table.truth)
    table.play(GAME_MASTER, moves.run_command(answer))
    assert layout_of(table.truth) != before
