"""One table on two nodes, with news of each other and without."""

import asyncio

import pytest
from prometheus_client import REGISTRY

from affray_protocol.client import Client, Disconnected
from affray_protocol.links import Link
from affray_protocol.requests import DeleteTable, Done, Invitations, RecoverTable, Reissue, SendPing
from affray_protocol.views import Ping, pieces
from affray_server.live import cluster
from affray_server.live.broadcast import DELETED
from affray_server.live.presence import KICKED, LINK_REPLACED
from affray_server.store.notifications import Notifier
from tests.hosting.probes import at, soon, texts
from tests.support.field import crypt_file
from tests.support.proxy import Proxy
from tests.support.server import card, let_in, order


def conflict_count():
    return REGISTRY.get_sample_value("affray_conflicts_total")


@pytest.fixture
def no_news(monkeypatch):
    """As if every writer died between its commit and its NOTIFY."""
    monkeypatch.setattr(Notifier, "announce", lambda *_: None)


def health(client):
    return card(client, "Hugin").meters[0].value


async def shown_out(client):
    await soon(client, lambda: client.failure)
    return str(client.failure)


async def test_the_hosts_key_works_on_every_node(pair):
    one, two = pair
    two.host = one.host._replace(origin=two.url)
    assert card(await one.join(at(one, (await two.new_table())["gm"])), "Hugin")


async def test_a_ping_reaches_the_other_node_unless_it_is_in_the_fog(pair):
    links = await pair[0].new_table("", file=crypt_file("classic"))
    gm, watch = await pair[0].join(links["gm"]), await pair[1].join(at(pair[1], links["watch"]))
    other_gm = await pair[1].join(at(pair[1], links["gm"]))
    for spot in ((15, 0), (1, 1)):
        await gm.request(SendPing(spot), Done)
    await soon(other_gm, lambda: len(pieces(other_gm.view, Ping)) == 2)
    await soon(watch, lambda: pieces(watch.view, Ping))
    assert pieces(watch.view, Ping) == [Ping("GM", (1, 1))]


async def test_a_node_that_is_behind_loses_its_insert_catches_up_and_decides_again(no_news, pair):
    links = await pair[0].new_table()
    here, there = [await node.join(at(node, links["gm"])) for node in pair]
    conflicts = conflict_count()
    await order(here, "harm Hugin 1")
    await order(there, "harm Hugin 2")
    assert (health(here), health(there), conflict_count()) == (20, 18, conflicts + 1)
    await order(here, "harm Hugin 4")
    assert health(here) == 14 and here.log[:-1] == there.log


async def test_whoever_comes_to_a_node_without_news_gets_all_that_was_acknowledged(no_news, pair):
    one, two = pair
    links = await one.new_table()
    gm, early = await one.join(links["gm"]), await two.join(at(two, links["watch"]))
    await order(gm, "harm Hugin 1")
    assert health(early) == 21
    assert health(await two.join(at(two, links["gm"]))) == 20


async def test_polling_finds_what_was_never_announced(no_news, open_node, monkeypatch):
    monkeypatch.setattr(cluster, "POLL_SECONDS", 0.05)
    one, two = await open_node(), await open_node()
    links = await one.new_table()
    gm, spectator = await one.join(links["gm"]), await two.join(at(two, links["watch"]))
    await order(gm, "harm Hugin 1")
    await soon(spectator, lambda: health(spectator) == 20)
    await gm.request(Reissue("watch"), Invitations)
    assert await shown_out(spectator) == LINK_REPLACED


async def test_a_node_catches_up_after_a_gap_in_listening(open_node, postgres_url):
    async with Proxy(postgres_url) as line:
        one, two = await open_node(), await open_node(line.url)
        links = await one.new_table()
        gm, spectator = await one.join(links["gm"]), await two.join(at(two, links["watch"]))
        line.freeze()
        await order(gm, "harm Hugin 1")
        await asyncio.sleep(0.2)  # the news is sent, and lost
        assert health(spectator) == 21
        line.thaw()
        line.cut()
        await soon(spectator, lambda: health(spectator) == 20)


async def test_a_revoked_link_is_dead_on_the_other_node_and_on_its_open_sockets(pair):
    one, two = pair
    links = await one.new_table()
    gm, spectator = await one.join(links["gm"]), await two.join(at(two, links["watch"]))
    far_gm, ann = await two.join(at(two, links["gm"])), await two.join(at(two, links["players"]), "Ann")
    fresh = (await gm.request(Reissue("watch"), Invitations)).links[0].url
    assert await shown_out(spectator) == LINK_REPLACED
    assert health(await two.join(at(two, fresh))) == 21
    await soon(gm, lambda: any("Ann" in text for text in texts(gm)))
    await order(gm, "kick Ann")
    assert await shown_out(ann) == KICKED
    async with Client(one.host) as host:
        await host.request(RecoverTable(gm.link.table), Invitations)
    assert await shown_out(far_gm) == LINK_REPLACED


async def test_a_revoked_link_opens_nothing_even_without_news(no_news, pair):
    one, two = pair
    links = await one.new_table()
    gm, _ = await one.join(links["gm"]), await two.join(at(two, links["gm"]))
    await gm.request(Reissue("watch"), Invitations)
    with pytest.raises(Disconnected, match="does not open any table"):
        await two.join(at(two, links["watch"]))


async def test_a_table_deleted_on_one_node_closes_on_the_other(pair):
    one, two = pair
    gm = await two.join(at(two, (await one.new_table())["gm"]))
    async with Client(one.host) as host:
        await host.request(DeleteTable(gm.link.table), Done)
    assert await shown_out(gm) == DELETED


async def test_a_slow_read_of_the_links_does_not_show_out_the_holder_of_a_newer_one(open_node, monkeypatch):
    node = await open_node()
    gm = await node.join((await node.new_table())["gm"])
    table, read, done = node.registry.live[gm.link.table], node.registry.store.links, asyncio.Event()

    async def slow(id):
        monkeypatch.setattr(node.registry.store, "links", read)
        stale = await read(id)
        done.set()
        await asyncio.sleep(0.3)
        return stale

    monkeypatch.setattr(node.registry.store, "links", slow)
    reloading = asyncio.create_task(table.reload_links())
    await done.wait()
    await gm.reissue_my_link()
    await reloading
    assert len(list(table.broadcaster.subscribers())) == 1 and gm.online


async def test_a_timer_that_runs_on_both_nodes_fires_once(no_news, pair):
    links = await pair[0].new_table(options={"timer": 1, "declare": "sealed"})
    await pair[0].join(links["players"], "Hugin")
    await order(here := await pair[0].join(links["gm"]), "start")
    there = await pair[1].join(at(pair[1], links["gm"]))
    for gm in (here, there):
        await soon(gm, lambda gm=gm: "Time is up for Hugin." in texts(gm))
    await order(there, "say done")
    assert texts(there).count("Time is up for Hugin.") == 1


@pytest.mark.parametrize(
    ("query", "kept"),
    [("?spread", "?spread"), ("?overlay&spread=1", "?spread"), ("?spreadsheet", ""), ("?a=spread", "")],
)
def test_the_routing_hint_goes_from_a_link_to_its_socket(query, kept):
    link = Link.parse(f"https://example.org/t/abc{query}#secret")
    assert link.socket == f"wss://example.org/ws/abc{kept}"
    assert str(link) == f"https://example.org/t/abc{kept}#secret"


async def test_a_seat_is_asked_for_on_one_node_and_granted_on_another(pair):
    one, two = pair
    links = await one.new_table()
    gm, lost = await one.join(links["gm"]), await one.join(links["players"], "Hugin")
    back = await let_in(two, gm, at(two, links["players"]), "Hugin")
    assert back.view["you"] == lost.view["you"]

    moved = (await back.request(Reissue("seat"), Invitations)).links[0].url
    await order(lost, "say still here")
    await two.join(moved)
    assert await shown_out(lost) == LINK_REPLACED
