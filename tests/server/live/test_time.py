"""What a table does by itself: turn timers, autopilot and the stream delay."""

import asyncio

from affray_protocol.client import Client
from affray_protocol.links import Link
from affray_protocol.requests import History, Lines
from affray_protocol.views import Clock, Phase, piece
from affray_server.history import event_log
from affray_server.live import broadcast
from tests.support.server import card, is_over, order, reply, venue


def texts(client):
    return [line.text for line in client.log]


def paused(client):
    return (clock := piece(client.view, Clock)) and clock.paused


async def test_at_expiry_the_default_is_taken_for_players_but_the_gm_is_not_timed(house):
    links = await house.new_table(options={"timer": 1, "declare": "sealed"})
    gm, hugin = await house.join(links["gm"]), await house.join(links["players"], "Hugin")
    await order(gm, "start")
    await hugin.until(lambda: "Time is up for Hugin." in texts(hugin))
    assert piece(hugin.view, Clock) is None
    assert piece(hugin.view, Phase).awaited == ("Snöri",)
    await reply(gm, "pass", "Snöri")
    assert texts(gm).count("Time is up for Hugin.") == 1
    assert "Hugin declares: pass" in texts(gm)


async def test_the_timer_stands_still_when_paused_or_without_a_gm_and_starts_afresh_after_a_restart(sqlite):
    async with venue(sqlite) as house:
        links = await house.new_table(start=True, options={"timer": 600, "declare": "sealed"})
        hugin = await house.join(links["players"], "Hugin")
        assert piece(hugin.view, Clock) == Clock(600_000, 600_000, paused=True)
        async with Client(links["gm"]) as gm:
            await hugin.until(lambda: not paused(hugin))
            await asyncio.sleep(0.02)
            await order(gm, "pause")
            stopped_at = piece(gm.view, Clock)
            assert stopped_at.paused and stopped_at.left < 600_000
            await asyncio.sleep(0.02)
            await order(gm, "unpause")
            assert piece(gm.view, Clock) == Clock(stopped_at.left, 600_000)
            await hugin.until(lambda: "The GM restarts the timer." in texts(hugin))
        await hugin.until(lambda: paused(hugin))
    async with venue(sqlite) as house:
        hugin = await house.join(Link.parse(links["players"])._replace(origin=house.url, secret=hugin.seat))
        assert piece(hugin.view, Clock) == Clock(600_000, 600_000, paused=True)


async def test_with_the_monsters_on_autopilot_one_person_plays_alone(house, monkeypatch):
    monkeypatch.setattr("affray_server.live.table.BOT_PAUSE", 0)
    links = await house.new_table("brawl")
    async with Client(links["gm"]) as gm:
        await order(gm, "autopilot monsters, Gudrun and Ylva")
        await order(gm, "hand Orm gm")
        orm = await house.join(links["players"], "Orm")
        await order(gm, "start")
    answered = 0
    while not is_over(orm):
        await orm.until(lambda: is_over(orm) or any(each.awaited for each in orm.prompts))
        for prompt in orm.prompts[:1]:
            await orm.answer(prompt.id, (await orm.suggest(prompt.id)).answer)
            answered += 1
    assert answered
    assert any(text.startswith("Hrolf declares") for text in texts(orm))


async def test_the_stream_delay_holds_for_patches_reconnects_and_history(house, monkeypatch):
    clock = [event_log.now() + 1_000_000]
    links = await house.new_table(options={"stream_delay": 60})
    for module in (broadcast, event_log):
        monkeypatch.setattr(module, "now", lambda: clock[0])
    gm = await house.join(links["gm"])

    async def seen(client):
        history = await client.request(History(), Lines)
        assert list(history.lines) == client.log
        return card(client, "Hugin").meters[0].value

    async with Client(links["watch"]) as early:
        await order(gm, "harm Hugin 1")
        clock[0] += 40_000
        await order(gm, "harm Hugin 2")
        assert await seen(early) == 21
        clock[0] += 30_000
        await order(gm, "harm Hugin 4")
        assert await seen(early) == 20
    (live,) = house.registry.live.values()
    while any(each.role == "spectator" for each in live.broadcaster.subscribers()):
        await asyncio.sleep(0.001)
    late = await house.join(links["watch"])
    assert await seen(late) == 20
    assert card(gm, "Hugin").meters[0].value == 14


async def test_delayed_patches_come_by_themselves(house):
    links = await house.new_table(options={"stream_delay": 1})
    gm, spectator = await house.join(links["gm"]), await house.join(links["watch"])
    await order(gm, "start")
    await spectator.until(lambda: piece(spectator.view, Phase).round == 1)
    assert spectator.log == gm.log


async def test_a_crowd_gets_its_patches_in_batches_and_ends_with_the_same_view(house, monkeypatch):
    monkeypatch.setattr(broadcast, "now", lambda: clock[0])
    clock, links = [1000], await house.new_table()
    gm, *crowd = [await house.join(links[role]) for role in ["gm"] + ["watch"] * broadcast.MANY_SPECTATORS]
    for _ in range(10):
        await order(gm, "harm Hugin 1")
    clock[0] += broadcast.BATCH_MS
    for each in crowd:
        await each.until(lambda each=each: each.log == gm.log)
        assert each.mirror.seq == 2
        assert card(each, "Hugin") == card(gm, "Hugin")
