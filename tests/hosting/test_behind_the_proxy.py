"""Two node processes on one Postgres, behind HAProxy as it is shipped. Every client comes over TLS."""

import asyncio
import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack

import pytest

from affray_protocol.client import Client
from affray_protocol.errors import Refused
from affray_protocol.links import Link
from affray_protocol.views import Phase, piece
from tests.hosting.haproxy import haproxy, program
from tests.hosting.probes import get, scrape, soon, texts, wait_for_status
from tests.support.postgres import _quiet_port, fresh_database, run_sql
from tests.support.server import ServerProcess, card, is_over, open_table, order, reply


class Node(ServerProcess):
    def __init__(self, data, database):
        port = _quiet_port()
        flags = ["--behind-proxy", "--log-json", "--drain", "600", "--metrics-port", str(port)]
        super().__init__(data, database, seed=1, flags=flags)
        self.metrics = f"http://127.0.0.1:{port}/metrics"

    async def seats(self, *roles):
        figures = await scrape(self.metrics)
        return sum(figures[f"affray_connections/{role}"] for role in roles)


@pytest.fixture(scope="module")
def shared_database(postgres_server):
    with fresh_database(postgres_server) as url:
        yield url


@pytest.fixture(scope="module")
def processes(shared_database, tmp_path_factory):
    program("haproxy")
    nodes = [Node(tmp_path_factory.mktemp("node"), shared_database) for _ in range(2)]
    with ExitStack() as stack, ThreadPoolExecutor(2) as threads:
        yield list(threads.map(stack.enter_context, nodes))  # together, so that they race to migrate


@pytest.fixture
def nodes(processes):
    for node in processes:
        if node.process.poll() is not None:
            node.start()
    return processes


@pytest.fixture
def front(nodes, certificate, tmp_path):
    with haproxy(certificate, [node.port for node in nodes], tmp_path / "haproxy.log") as front:
        yield front


@pytest.fixture
async def links(front, nodes):
    return await open_table(nodes[0].host._replace(origin=front.url), options={"declare": "sealed"})


@pytest.fixture
async def join(front):
    async with AsyncExitStack() as stack:
        yield lambda link, name="": stack.enter_async_context(Client(link, name=name))


def spread(link):
    return link.replace("#", "?spread#")


async def holder_and_other(nodes):
    return nodes if await nodes[0].seats("gm") else nodes[::-1]


async def fight_to_the_end(*players):
    async def play(player):
        def awaited():
            return [each for each in player.prompts if each.awaited and not each.locked]

        while not is_over(player):
            await soon(player, lambda: is_over(player) or awaited())
            for prompt in awaited()[:1]:
                try:
                    await player.answer(prompt.id, (await player.suggest(prompt.id)).answer)
                except Refused:  # only if the other player's answer has closed it
                    assert prompt not in player.prompts

    await asyncio.gather(*map(play, players))


async def test_links_come_out_as_https_and_plain_http_is_sent_there(front, links):
    assert {Link.parse(link).origin for link in links.values()} == {front.url}
    assert (await get(f"{front.url}/readyz")).text == "ready\n"
    assert (await get(f"{front.url}/metrics")).status == 404
    moved = await get(f"{front.plain_url}/t/abc")
    assert (moved.status, moved.location) == (308, f"{front.plain_url.replace('http', 'https')}/t/abc")


async def test_the_proxy_serves_a_single_node_too(nodes, certificate, tmp_path):
    with haproxy(certificate, [nodes[0].port], tmp_path / "haproxy.log") as front:
        links = await open_table(nodes[0].host._replace(origin=front.url))
        async with Client(spread(links["watch"])) as spectator:
            assert card(spectator, "Hugin")


async def test_a_table_keeps_to_one_node_unless_its_link_says_to_spread(nodes, links, join):
    gm = await join(links["gm"])
    holder, other = await holder_and_other(nodes)
    crowd = [await join(links["watch"]) for _ in range(4)]
    assert (await holder.seats("spectator"), await other.seats("spectator")) == (4, 0)
    crowd += [await join(spread(links["watch"])) for _ in range(4)]
    assert (await holder.seats("spectator"), await other.seats("spectator")) == (6, 2)
    await order(gm, "harm Hugin 3")
    for each in crowd:
        await soon(each, lambda each=each: card(each, "Hugin").meters[0].value == 18)
        assert each.log == crowd[0].log


async def test_players_on_different_nodes_get_one_log(nodes, links, join, shared_database):
    gm = await join(links["gm"])
    players = [await join(spread(links["players"]), name) for name in ("Hugin", "Snöri")]
    assert [await node.seats("player") for node in nodes] == [1, 1]

    async def chatter(player):
        for n in range(10):
            await order(player, f"say #{player.name} {n}")

    await asyncio.gather(*map(chatter, players), order(gm, "start"))
    await fight_to_the_end(*players)
    crowd = [await join(spread(links["watch"])) for _ in range(2)]
    assert [await node.seats("spectator") for node in nodes] == [1, 1]
    assert crowd[0].view == crowd[1].view and crowd[0].log == crowd[1].log
    await soon(gm, lambda: is_over(gm))
    said = [[text.partition(" #")[2] for text in texts(each) if " #" in text] for each in (gm, *players)]
    assert said[0] == said[1] == said[2]
    for player in players:
        mine = [f"{player.name} {n}" for n in range(10)]
        assert [text for text in said[0] if text in mine] == mine
        assert texts(player)[-len(crowd[0].log) :] == texts(crowd[0])
    rows = run_sql(
        shared_database, f"SELECT n FROM affray_commits WHERE table_id = '{gm.link.table}' ORDER BY n"
    )
    assert [n for (n,) in rows] == list(range(1, len(rows) + 1))


async def test_a_fight_goes_on_when_its_node_is_killed_in_mid_declaration(nodes, front, links, join):
    gm = await join(links["gm"])
    hugin, snori = [await join(links["players"], name) for name in ("Hugin", "Snöri")]
    holder, other = await holder_and_other(nodes)
    assert await holder.seats("gm", "player") == 3
    await order(gm, "start")
    await reply(hugin, "pass")
    await soon(snori, lambda: piece(snori.view, Phase).awaited == ("Snöri",))
    before = texts(snori)

    holder.process.send_signal(signal.SIGSTOP)  # so that Snöri's answer is under way when it dies
    answer_prompt = asyncio.create_task(reply(snori, "pass"))
    await asyncio.sleep(0.1)
    holder.kill()
    await asyncio.wait_for(answer_prompt, 60)

    for each in (gm, hugin, snori):
        await soon(each, lambda each=each: piece(each.view, Phase).round == 2)
        assert [texts(each).count(f"{name} declares: pass") for name in ("Hugin", "Snöri")] == [1, 1]
    assert texts(snori)[: len(before)] == before
    assert await other.seats("gm", "player") == 3
    await fight_to_the_end(hugin, snori)
    assert await open_table(holder.host._replace(origin=front.url))  # the dead node's key


async def test_a_draining_node_takes_nobody_new_and_no_log_holds_a_secret(
    nodes, front, links, join, shared_database
):
    gm, hugin = await join(links["gm"]), await join(links["players"], "Hugin")
    holder, other = await holder_and_other(nodes)
    holder.process.send_signal(signal.SIGTERM)
    await wait_for_status(f"{holder.url}/readyz", 503)
    assert (await get(f"{holder.url}/healthz")).status == 200
    async with asyncio.timeout(60):
        while "is DOWN" not in front.log.read_text():
            await asyncio.sleep(0.05)
    spectator = await join(links["watch"])
    assert (await holder.seats("gm", "player"), await other.seats("spectator")) == (2, 1)
    assert await asyncio.to_thread(holder.stop) == 0
    await order(gm, "harm Hugin 3")
    await soon(spectator, lambda: card(spectator, "Hugin").meters[0].value == 18)

    entries = [json.loads(line) for line in holder.errors.splitlines()]
    assert [each["message"] for each in entries[-2:]] == ["Stopping in 600 seconds.", "Stopped."]
    logs = holder.errors + other.errors + front.log.read_text()
    assert gm.link.table in logs
    secrets = [Link.parse(link).secret for link in links.values()]
    for secret in [*secrets, hugin.seat, holder.host.secret, shared_database.partition("@")[0]]:
        assert secret not in logs
