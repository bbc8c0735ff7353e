"""Who is online, and the turn clock, when a table's people are on different nodes."""

import asyncio

import pytest

from affray_protocol.client import Client
from affray_protocol.requests import Preview, Previewed
from affray_protocol.views import Clock, Seat, piece, pieces
from affray_server.live import cluster
from tests.hosting.probes import at, soon, texts
from tests.support.proxy import Proxy
from tests.support.server import order

SLOW = {"timer": 600, "declare": "sealed"}


def online(gm):
    return {seat.name for seat in pieces(gm.view, Seat) if seat.online and seat.role == "player"}


def ticking(client):
    return (clock := piece(client.view, Clock)) and not clock.paused


@pytest.fixture
def quick_to_forget(monkeypatch):
    monkeypatch.setattr(cluster, "HEARTBEAT_SECONDS", 0.05)
    monkeypatch.setattr(cluster, "SILENCE_SECONDS", 0.5)


async def test_the_gm_sees_who_is_online_on_another_node(pair):
    one, two = pair
    links = await one.new_table()
    await two.join(at(two, links["players"]), "Early")
    gm = await one.join(links["gm"])
    async with Client(at(two, links["players"]), name="Late"):
        await soon(gm, lambda: online(gm) == {"Early", "Late"})
    await soon(gm, lambda: online(gm) == {"Early"})


async def test_a_players_clock_runs_while_the_gm_is_on_another_node(pair):
    one, two = pair
    links = await one.new_table(start=True, options=SLOW)
    hugin = await two.join(at(two, links["players"]), "Hugin")
    assert piece(hugin.view, Clock).paused
    async with Client(links["gm"]):
        await soon(hugin, lambda: ticking(hugin))
    await soon(hugin, lambda: not ticking(hugin))


async def test_time_is_up_once_when_the_gm_and_the_player_are_on_different_nodes(pair):
    one, two = pair
    links = await one.new_table(options=SLOW | {"timer": 1})
    hugin, gm = await two.join(at(two, links["players"]), "Hugin"), await one.join(links["gm"])
    await order(gm, "start")
    await soon(hugin, lambda: "Time is up for Hugin." in texts(hugin))
    for each in (gm, hugin):
        await order(each, "say done")
        assert texts(each).count("Time is up for Hugin.") == 1


async def test_a_draft_counts_though_the_gms_node_knows_nothing_of_it(pair):
    one, two = pair
    links = await one.new_table(start=True, options=SLOW)
    hugin, gm = await two.join(at(two, links["players"]), "Hugin"), await one.join(links["gm"])
    id = hugin.prompts[0].id
    draft = (await hugin.suggest(id)).answer
    await hugin.request(Preview(draft, id, keep=True), Previewed)
    await order(gm, "options timer 1")
    await soon(hugin, lambda: hugin.prompts[0].locked)
    assert hugin.prompts[0].answer.placed("dice") == draft.placed("dice") != []


async def test_a_node_that_comes_late_goes_by_the_clock_that_is_running(pair):
    one, two = pair
    links = await one.new_table(start=True, options=SLOW)
    await one.join(links["players"], "Hugin")
    await one.join(links["gm"])
    await asyncio.sleep(0.5)
    spectator = await two.join(at(two, links["watch"]))
    await soon(spectator, lambda: ticking(spectator))
    assert piece(spectator.view, Clock).left <= 599_500


async def test_a_silent_node_is_forgotten_and_found_again(quick_to_forget, open_node, postgres_url):
    async with Proxy(postgres_url) as line:
        one, two = await open_node(line.url), await open_node()
        links = await one.new_table(start=True, options=SLOW)
        await one.join(links["gm"])
        hugin = await two.join(at(two, links["players"]), "Hugin")
        await soon(hugin, lambda: ticking(hugin))
        line.freeze()
        await soon(hugin, lambda: not ticking(hugin))
        line.thaw()
        line.cut()
        await soon(hugin, lambda: ticking(hugin))
