"""A crowded table works in a worker thread, and shows just what it would have shown without."""

import asyncio
import gc
import threading
import weakref
from collections import Counter

import pytest

from affray_protocol.client import Client
from affray_protocol.links import Link
from affray_protocol.prompts import Answer
from affray_protocol.requests import Replay, Replayed, Seen, ViewAs
from affray_protocol.views import You, piece
from affray_server.cli.garbage import LEAST_GROWTH, is_due
from affray_server.commands import moves
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.crowds import CROWD
from affray_server.history.codec import LogDecoder
from affray_server.settings import Limits
from affray_server.store import StoreUnavailable, open_store
from affray_server.views import projection
from affray_server.views.projection import view_of
from tests.support.crowds import SCENARIOS, battle
from tests.support.evening import exported, hosted, imported
from tests.support.server import order, venue

ROLES = ("gm", "Ann", "watch")


@pytest.fixture
def on_the_loop(monkeypatch):
    """Counts the heavy calls that the event loop's own thread makes."""
    calls = Counter()

    def counted(name, function):
        def call(*arguments):
            calls[name] += threading.current_thread() is threading.main_thread()
            return function(*arguments)

        return call

    for name in ("card", "token", "prompt", "menu", "declaration"):
        monkeypatch.setitem(projection.PRESENTERS, name, counted(name, projection.PRESENTERS[name]))
    monkeypatch.setattr(moves, "decide", counted("decide", moves.decide))
    monkeypatch.setattr(LogDecoder, "decode_plain", counted("decode", LogDecoder.decode_plain))
    return calls


async def assert_views_are_true(house, clients):
    table = house.registry.live[clients[0].link.table]
    for client in clients:
        seat = piece(client.view, You).seat
        true = view_of(
            table.ruleset, table.broadcaster.shown, table.truth.viewer_at(seat) if seat else ONLOOKER
        )
        async with asyncio.timeout(20):
            await client.until(lambda client=client, true=true: client.view == true)


@pytest.mark.parametrize("game", SCENARIOS)
async def test_the_loop_decides_decodes_and_renders_nothing_of_a_crowd(house, game, on_the_loop):
    links = await hosted(house, battle(game, 40))
    on_the_loop.clear()
    gm, ann, _ = clients = [await house.join(links[role], edits=True) for role in ROLES]
    for action in ("start", "accept", "undo"):
        await gm.command(Answer(action))
    await gm.request(ViewAs(piece(ann.view, You).seat), Seen)
    await imported(house, await exported(links["gm"]))
    assert not +on_the_loop
    await gm.request(Replay(1), Replayed)
    assert (+on_the_loop).keys() <= {"decode"}  # of the key commits, and of those only a few kinds
    await assert_views_are_true(house, clients)


async def test_a_table_that_grows_into_a_crowd_at_once_is_rendered_in_a_thread(house, on_the_loop):
    gm = await house.join((await hosted(house, battle("classic", 2)))["gm"])
    on_the_loop.clear()
    await order(gm, f"add Orc side Foes count {CROWD}")
    assert not +on_the_loop
    await assert_views_are_true(house, [gm])


async def test_another_nodes_commits_are_read_and_rendered_in_a_thread(postgres_url, tmp_path, on_the_loop):
    stores = [await open_store(postgres_url, tmp_path) for _ in range(2)]
    try:
        async with venue(stores[0]) as here, venue(stores[1]) as there:
            links = await hosted(here, battle("classic", 40))
            gm = await here.join(links["gm"])
            ann = await there.join(Link.parse(links["Ann"])._replace(origin=there.url))
            on_the_loop.clear()
            await gm.command(Answer("start"))
            await ann.until(lambda: ann.prompts)
            assert not +on_the_loop
    finally:
        for store in stores:
            await store.close()


async def test_people_come_and_go_while_a_commit_is_rendered(house, monkeypatch):
    links = await hosted(house, battle("songs-of-loss", 40))
    gm, leaver = await house.join(links["gm"], edits=True), await house.join(links["Ann"])
    rendering, go_on, prompt = threading.Event(), threading.Event(), projection.PRESENTERS["prompt"]

    def held_up(*arguments):
        rendering.set()
        assert go_on.wait(20)
        return prompt(*arguments)

    monkeypatch.setitem(projection.PRESENTERS, "prompt", held_up)
    starting = asyncio.create_task(gm.command(Answer("start")))
    assert await asyncio.to_thread(rendering.wait, 20)
    seq = gm.mirror.seq
    await leaver.close()
    await gm.until(lambda: gm.mirror.seq > seq)  # it is told of that, and of nothing that is not stored
    assert not gm.prompts
    joining = asyncio.gather(*(house.join(links[role], edits=True) for role in ("Ann", "watch")))
    go_on.set()
    await starting
    clients = [gm, *await joining]
    await gm.command(Answer("accept"))
    await assert_views_are_true(house, clients)


async def test_what_was_rendered_for_a_commit_that_failed_is_never_shown(house, monkeypatch):
    links = await hosted(house, battle("classic", 40))
    gm, watcher = await house.join(links["gm"]), await house.join(links["watch"])

    def away(_):
        raise StoreUnavailable("The database is away.")

    with monkeypatch.context() as patch:
        patch.setattr(house.registry.store, "append", away)
        starting = asyncio.create_task(gm.command(Answer("start")))
        await watcher.until(lambda: "trouble" in watcher.view)
        assert watcher.view["table"].status == "gathering"
    await starting
    assert gm.view["table"].status == "fighting"
    await assert_views_are_true(house, [gm, watcher])


async def test_a_table_that_leaves_memory_needs_no_collection(sqlite):
    async with venue(sqlite, limits=Limits(idle_seconds=1, busy_percent=100)) as house:
        links = await hosted(house, battle("classic", 40))
        gc.disable()
        try:
            async with Client(links["gm"]) as gm, Client(links["watch"]):
                await gm.command(Answer("start"))
                await gm.request(Replay(1), Replayed)
                (table,) = house.registry.live.values()
                parts = [
                    weakref.ref(each) for each in (table, table.broadcaster, table.history, table.event_log)
                ]
                del table
            while house.registry.live:
                await asyncio.sleep(0.05)
            assert [each() for each in parts] == [None] * 4
        finally:
            gc.enable()


def test_play_is_interrupted_for_a_full_collection_only_once_memory_has_doubled():
    assert is_due(600_000, 500_000, idle=True)
    assert not is_due(510_000, 500_000, idle=True)
    assert not is_due(500_000 + LEAST_GROWTH, 500_000, idle=False)
    assert not is_due(3 * LEAST_GROWTH, 2 * LEAST_GROWTH - 1000, idle=False)
    assert is_due(4 * LEAST_GROWTH + 1, 2 * LEAST_GROWTH, idle=False)
