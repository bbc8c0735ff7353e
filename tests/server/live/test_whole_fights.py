"""Whole fights on real sockets."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest

from affray_protocol.client import Client
from affray_protocol.codec import decode_from_server, encode
from affray_protocol.messages import Snapshot
from affray_protocol.views import Declaration, Trouble, You, piece, pieces
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.events import fold
from affray_server.engine.plugins import rulesets
from affray_server.history.codec import LogDecoder
from affray_server.settings import Limits
from affray_server.views.projection import view_of
from tests.support.postgres import run_sql
from tests.support.server import ServerProcess, affray, is_over, order, reply, venue
from tests.support.wire import wire


async def play_as_the_bot_suggests(player):
    while not is_over(player):
        await player.until(lambda: is_over(player) or any(p.awaited and p.mine for p in player.prompts))
        if not is_over(player):
            prompt = player.prompts[0]
            await player.answer(prompt.id, (await player.suggest(prompt.id)).answer)


@pytest.mark.slow
async def test_a_locked_declaration_survives_sigkill_and_stays_secret(database, tmp_path):
    with ServerProcess(tmp_path, database, seed=3) as server:
        links = server.new_table("duel", options={"declare": "sealed"})
        async with AsyncExitStack() as stack:
            gm, hugin, snori, spectator = everybody = [
                await stack.enter_async_context(Client(links[role], name=name))
                for role, name in [("gm", ""), ("players", "Hugin"), ("players", "Snöri"), ("watch", "")]
            ]
            heard = []
            for outsider in (gm, snori, spectator):
                outsider.listeners.append(heard.append)
            await order(gm, "start")
            await reply(hugin, "defend 6 3 soak 5")
            locked = hugin.prompts[0]

            server.kill()
            for client in everybody:
                await client.until(lambda client=client: not client.online)
            await asyncio.to_thread(server.start)
            for client in everybody:
                await client.until(lambda client=client: client.online)

            assert hugin.prompts[0] == locked
            assert locked.locked and len(locked.answer.placed("dice")) == 3
            assert {(each.name, each.state) for each in pieces(spectator.view, Declaration)} == {
                ("Hugin", "locked"),
                ("Snöri", "awaited"),
            }
            assert heard
            assert "soak 5" not in repr(heard)
            assert "Placement" not in repr(heard)

            await asyncio.gather(*map(play_as_the_bot_suggests, (hugin, snori)))
            await spectator.until(lambda: is_over(spectator))
            assert "Hugin declares: defend 6 3, soak 5" in [line.text for line in spectator.log]
        assert server.errors == ""


@pytest.mark.parametrize("seeds", [range(first, 200, 4) for first in range(4)], ids=str)
@pytest.mark.slow
async def test_over_200_fights_patched_views_equal_snapshots_and_the_log_folds_to_the_state(sqlite, seeds):
    for seed in seeds:
        scenario, names = ("brawl", ["Gudrun", "Ylva"]) if seed % 25 == 0 else ("duel", ["Hugin", "Snöri"])
        async with venue(sqlite, seed=seed) as house:
            links = await house.new_table(scenario)
            gm = await house.join(links["gm"], edits=seed % 2 == 0)
            clients = [gm, *[await house.join(links["watch"], edits=edits) for edits in (False, True)]]
            clients += [await house.join(links["players"], name, edits=name != names[0]) for name in names]
            (table,) = house.registry.live.values()
            await order(gm, "start")
            while True:
                await expect_fresh_views(table, clients)
                if is_over(gm):
                    break
                due = [(each, p) for each in clients for p in each.prompts if p.mine and not p.locked]
                player, prompt = due[seed % len(due)]  # early locks too, not only the awaited
                await player.answer(prompt.id, (await player.suggest(prompt.id)).answer)
            stored = await sqlite.commits(table.id)
            decoder = LogDecoder(table.ruleset)
            assert (
                fold({}, (decoder.decode(commit.body) for commit in stored)) == table.event_log.latest.state
            )


async def expect_fresh_views(table, clients):
    feeds = {each.seat: table.broadcaster.feed_of(each) for each in table.broadcaster.subscribers()}
    for client in clients:
        seat = piece(client.view, You).seat
        await client.until(lambda client=client, seat=seat: client.mirror.seq == feeds[seat].seq)
        viewer = table.truth.viewer_at(seat) if seat else ONLOOKER
        fresh = Snapshot(0, view_of(table.ruleset, table.broadcaster.shown, viewer, strict=True))
        assert client.view == decode_from_server(encode(fresh)).view
        assert not pieces(client.view, Trouble)


async def test_a_table_that_was_dropped_from_memory_comes_back_the_same(store):
    async with venue(store, seed=2, limits=Limits(idle_seconds=0, busy_percent=100)) as house:
        links = await house.new_table("brawl", start=True)
        async with wire(links["gm"]) as gm:
            for _ in range(3):
                await gm.command("accept")
            for n in range(140):  # past a snapshot
                await gm.command(f"set Orm attack {n}")
        while house.registry.live:
            await asyncio.sleep(0.01)
        async with wire(links["gm"]) as again:
            assert again.view == gm.view
            assert again.mirror.log == gm.mirror.log[-80:]
            assert again.mirror.more


@pytest.mark.parametrize("ruleset", [each.id for each in rulesets()])
@pytest.mark.slow
def test_the_demo_plays_every_game_to_its_end(ruleset):
    done = affray("demo", "--ruleset", ruleset, "--seed", 5, "--json")
    assert done.stderr == ""
    result = json.loads(done.stdout.splitlines()[-1])
    assert result.keys() == {"ruleset", "rounds", "winner", "commands"}
    assert result["ruleset"] == ruleset
    assert result["commands"] > result["rounds"] > 0


def test_the_demo_repeats_by_seed_and_leaves_its_table_in_a_named_store(postgres_url):
    told = affray("demo", "--seed", 5).stdout
    result = json.loads(affray("demo", "--seed", 5, "--json", "--database", postgres_url).stdout)
    assert f"Victory for {result['winner']}." in told
    assert f"{result['rounds']} rounds, and {result['commands']} commands stored." in told
    assert run_sql(postgres_url, "select count(*) from affray_commits")[0][0] == result["commands"]
