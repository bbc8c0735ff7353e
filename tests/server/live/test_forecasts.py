"""Forecasts at a live table."""

import os
import signal

import pytest

from affray_protocol.client import Client
from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.typed import read_answer
from affray_protocol.views import Card, Panel, commands, pieces
from affray_server.commands.forecast import ASK
from affray_server.settings import Limits
from tests.support.server import ServerProcess, order, venue
from tests.support.workers import eventually, is_alive, needs_proc, workers_of


def panel(client, title):
    return next((each for each in pieces(client.view, Panel) if each.title.startswith(title)), None)


def says(client, words):
    return client.until(lambda: words in panel(client, "Forecast").text)


async def a_gm(house, scenario="duel"):
    return await house.join((await house.new_table(scenario))["gm"])


async def test_the_gm_alone_learns_how_the_wounded_party_would_fare_and_nothing_is_stored(house, plug):
    links = await house.new_table("goblins")
    gm = await house.join(links["gm"])
    await order(gm, "prepare Toll scenario brawl")
    hero = next(each for each in pieces(gm.view, Card) if not each.npc)
    await order(gm, f"set {hero.name} health_lost 7")
    others = [await plug(links["players"], hero.name), await plug(links["watch"])]
    for each in others:
        await each.sync()
        each.frames.clear()
    (table,) = house.registry.live.values()
    stored = table.event_log.latest

    scenario = ASK.scenario(table.truth, read_answer(commands(gm.view), "forecast Toll"))
    assert {each.name: sheet.health_lost for each, sheet in scenario.combatants}[hero.name] == 7
    await order(gm, "forecast Toll fights 3 seed 0")
    await says(gm, "The bots fought 3 times, with seed 0. Bots are not people")
    sides = {row[0]: row[1] for row in panel(gm, "Risk").rows}
    assert sides[hero.name] == "Delvers"
    assert set(sides.values()) == {"Delvers", "Toll-takers"}  # the goblins at the table stay out of it
    assert panel(gm, "Length").bars

    assert (await house.join(links["gm"])).view == gm.view
    assert not pieces((await plug(links["watch"])).view, Panel)
    await gm.preview("", Answer("dismiss"))
    await order(gm, "dismiss")
    assert not pieces(gm.view, Panel)
    assert table.event_log.latest is stored
    for each in others:
        await each.sync()
        assert each.frames == []


async def test_a_player_may_not_ask_and_what_is_no_fight_is_refused_at_once(house):
    links = await house.new_table()
    gm, hugin = await house.join(links["gm"]), await house.join(links["players"], "Hugin")
    with pytest.raises(Refused, match="is for the GM"):
        await hugin.command(Answer("forecast"))
    with pytest.raises(Refused, match='no "Ogre" in this fight'):
        await order(gm, "forecast fair Ogre")
    await order(gm, "remove Snöri")
    with pytest.raises(Refused, match='Only the side "Ravens"'):
        await order(gm, "forecast")
    assert not pieces(gm.view, Panel)


@needs_proc
async def test_tables_take_turns_play_goes_on_and_a_dismissed_forecast_gives_way(sqlite):
    async with venue(sqlite, limits=Limits(forecasts=1)) as house:
        first, second = await a_gm(house, "goblins"), await a_gm(house)
        await order(first, "forecast fights 2000")
        await first.until(lambda: panel(first, "Forecast").bars)
        busy = workers_of(os.getpid())
        await order(first, "start")
        await order(second, "forecast fights 2000")
        await order(second, "forecast fights 4 fair Snöri")  # it takes the other's place
        await says(second, "Waiting")
        assert busy and workers_of(os.getpid()) == busy
        await order(first, "dismiss")
        await says(second, "fought 4 times")
        assert panel(second, "How many of Snöri?").rows
        assert not pieces(first.view, Panel)
        assert not any(map(is_alive, busy))


@needs_proc
async def test_a_forecast_ends_when_its_time_is_up_or_its_table_closes(sqlite):
    async with venue(sqlite, limits=Limits(forecast_seconds=1)) as house:
        gm = await a_gm(house, "goblins")
        await order(gm, "forecast fights 2000")
        await says(gm, "Ask for fewer fights")
        assert not workers_of(os.getpid())
    async with venue(sqlite) as house:
        gm = await a_gm(house, "goblins")
        await order(gm, "forecast fights 2000 fair Goblin")
        workers = await eventually(lambda: workers_of(os.getpid()))
        await house.registry.delete(*house.registry.live)
        await eventually(lambda: not any(map(is_alive, workers)))


@needs_proc
@pytest.mark.slow
async def test_a_forecast_does_not_hold_up_the_servers_stopping(tmp_path):
    with ServerProcess(tmp_path) as server:
        async with Client(server.new_table("goblins")["gm"]) as gm:
            await order(gm, "forecast fights 2000 fair Goblin")
            workers = await eventually(lambda: workers_of(server.process.pid))
            assert server.stop(signal.SIGTERM) == 0
        await eventually(lambda: not any(map(is_alive, workers)))
        assert server.errors == ""
