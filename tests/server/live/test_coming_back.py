"""What somebody finds who comes late, or comes again."""

import asyncio
import gc

from affray_protocol.views import Card, pieces
from affray_server.settings import Limits
from affray_server.store import StoreUnavailable
from tests.support.server import order, venue
from tests.support.wire import wire

BOSS = "add Nidhogg side Wyrms hidden morale 12"


async def test_no_frame_to_a_newcomer_holds_a_hidden_or_prepared_boss(house):
    links = await house.new_table("duel", start=True)
    gm = await house.join(links["gm"])
    for typed in (BOSS, "prepare Lair copy Nidhogg"):
        await order(gm, typed)
    async with wire(links["players"], "Ann") as ann:
        await ann.sync()
        frames = repr(ann.plain_frames())
    assert "So far" in frames
    assert [word for word in ("Nidhogg", "Wyrms", "Lair") if word in frames] == []


async def test_rolled_hit_points_are_the_same_after_a_reload(sqlite):
    def health(client):
        ogres = (each for each in pieces(client.view, Card) if each.name.startswith("Ogre"))
        return {each.name: (each.meters[0].value, each.meters[0].max) for each in ogres}

    async with venue(sqlite, limits=Limits(idle_seconds=0), seed=1) as house:
        link = (await house.new_table("", ruleset="classic"))["gm"]
        async with wire(link) as gm:
            await gm.command("paste 4 Ogre AC 5, HD 4+1, #AT 1, D 1-10, MV 90', ML 10")
            rolled = health(gm)
        assert len(set(rolled.values())) > 1
        assert all(value == most for value, most in rolled.values())
        while house.registry.live:
            await asyncio.sleep(0.01)
        async with wire(link) as again:
            assert health(again) == rolled


async def test_a_load_that_fails_after_its_visitor_has_gone_logs_nothing(house, monkeypatch, caplog):
    asked, gone = asyncio.Event(), asyncio.Event()

    async def fail_late(_):
        asked.set()
        await gone.wait()
        raise StoreUnavailable("The database is away.")

    monkeypatch.setattr(house.registry.store, "table", fail_late)
    visitor = asyncio.create_task(house.registry.use("some-table").__aenter__())
    await asked.wait()
    visitor.cancel()
    await asyncio.wait([visitor])
    gone.set()
    await asyncio.wait(house.registry._loading.running.values())
    del visitor
    gc.collect()
    assert "never retrieved" not in caplog.text
