"""Health, readiness, metrics and logs."""

import json
import logging
import sys

import pytest

from affray_protocol.client import Client, Disconnected
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.links import Link
from affray_protocol.prompts import Answer
from affray_server.cli.hosting import host_link
from affray_server.cli.process import JsonLines
from affray_server.cli.serve import serve
from affray_server.net import http
from affray_server.net.server import running
from affray_server.settings import Settings
from tests.hosting.probes import get, scrape, wait_for_status
from tests.support.proxy import Proxy
from tests.support.server import open_table, order


async def test_without_its_database_a_node_is_alive_but_not_ready(open_node, postgres_url, monkeypatch):
    async with Proxy(postgres_url) as line:
        node = await open_node(line.url)
        assert (await get(f"{node.url}/readyz")).status == 200
        line.freeze()
        with monkeypatch.context() as hurried:
            hurried.setattr(http, "READY_SECONDS", 0.1)
            assert (await get(f"{node.url}/readyz")).status == 503
        assert (await get(f"{node.url}/healthz")).status == 200
        line.thaw()
        line.cut()
        await wait_for_status(f"{node.url}/readyz", 200)


async def test_links_lead_to_the_public_url(open_node):
    links = await (await open_node(public_url="https://affray.example")).new_table()
    assert {Link.parse(link).origin for link in links.values()} == {"https://affray.example"}


async def test_metrics_count_what_happens_on_a_port_of_their_own(sqlite):
    async with running(sqlite, Settings(port=0)) as server:
        assert not server.metrics_url
    async with running(sqlite, Settings(port=0, metrics_port=0)) as server:
        assert server.metrics_url.startswith("http://127.0.0.1:")
        assert (await get(f"{server.origins.own}/metrics")).status == 404
        assert (await get(server.metrics_url.replace("metrics", "ws/host"))).status == 404
        links = await open_table(Link.to_host(server.origins.own, server.host_key))
        before = await scrape(server.metrics_url)
        async with Client(links["gm"]) as gm, Client(links["watch"]), Client(links["watch"]):
            for _ in range(3):
                await order(gm, "harm Hugin 1")
            with pytest.raises(Refused):
                await gm.command(Answer("no-such-command"))
            with pytest.raises(Disconnected):
                await Client(gm.link._replace(secret="wrong")).__aenter__()
            server.readiness.draining = True
            after = await scrape(server.metrics_url)
    changes = {
        name.removeprefix("affray_"): after[name] - before[name] for name in after if "affray_" in name
    }
    assert changes.pop("commit_seconds_sum") >= 0
    assert {name: by for name, by in changes.items() if by} == {
        "ready": -1,
        "tables": 1,
        "connections/gm": 1,
        "connections/spectator": 2,
        "commit_seconds_count": 3,
        "refusals_total": 1,
        "turned_away_total": 1,
    }


async def test_a_metrics_port_in_use_is_named_with_its_flag(sqlite):
    async with running(sqlite, Settings(port=0)) as server:
        port = int(server.origins.own.rpartition(":")[2])
        with pytest.raises(AffrayError, match=rf"Port {port} is in use.*--metrics-port"):
            await running(sqlite, Settings(port=0, metrics_port=port)).__aenter__()


def test_a_record_with_line_breaks_and_a_traceback_is_one_line_of_json():
    try:
        raise ValueError("broken")
    except ValueError:
        record = logging.LogRecord("affray", logging.ERROR, "", 0, 'a "%s"', ("b\nc",), sys.exc_info())
    [line] = JsonLines().format(record).splitlines()
    entry = json.loads(line)
    assert (entry["level"], entry["message"]) == ("error", 'a "b\nc"')
    assert entry["exception"].endswith("ValueError: broken")


@pytest.mark.parametrize("key", ["short", "long+enough/but/not/for/a/link=", "k" * 65])
def test_a_hosts_key_that_is_weak_or_would_break_its_link_is_refused(key, monkeypatch):
    monkeypatch.setenv("AFFRAY_HOST_KEY", key)
    with pytest.raises(AffrayError, match="AFFRAY_HOST_KEY goes into a link") as refusal:
        serve(port=0)
    assert key not in str(refusal.value)


def test_a_hosts_key_from_a_file_of_secrets_is_sent_without_its_line_break(monkeypatch):
    monkeypatch.setenv("AFFRAY_HOST_KEY", "k" * 32 + "\n")
    assert host_link("http://127.0.0.1:8420", None).secret == "k" * 32
