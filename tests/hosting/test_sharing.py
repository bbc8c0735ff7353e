"""`affray serve --share`, and sharing from Invite, through a stand-in for cloudflared."""

import asyncio
import os
import re
import signal
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.async_api import expect
from websockets.asyncio.client import connect

from affray_protocol.client import Client
from affray_protocol.codec import decode_from_server, encode
from affray_protocol.errors import Refused
from affray_protocol.links import Link
from affray_protocol.messages import SUBPROTOCOL, Hello
from affray_protocol.requests import Invitations, Invite, Share
from affray_protocol.views import Trouble, piece
from affray_server.net.invitations import ONLY_HERE
from affray_server.proxies import proxy
from affray_server.proxies.cloudflared import NO_CONNECTION, QuickTunnel
from affray_server.settings import Limits
from tests.hosting import cloudflared
from tests.hosting.probes import soon
from tests.support.browser import prepare_client
from tests.support.server import AFFRAY, ServerProcess, affray, card, in_process, open_table, venue


@pytest.fixture
def runs(certificate, tmp_path, monkeypatch):
    """Puts the stand-in on the PATH, and gives a function that lists its runs."""
    for name, value in cloudflared.install(tmp_path).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(proxy, "FIRST_PAUSE", 0.01)
    return lambda: cloudflared.runs(tmp_path)


@pytest.fixture
async def house(sqlite):
    prepare_client()
    async with venue(sqlite, limits=Limits(busy_percent=100, wrong_secrets_per_minute=2)) as house:
        yield house


@pytest.fixture
async def host(house):
    """The GM of a new table, who has the host's key."""
    return await house.join((await house.new_table())["gm"], host_key=house.host.secret)


def urls(invitations):
    return {each.role: each.url for each in invitations.links}


def notice(client):
    return (piece(client.view, Trouble) or Trouble("")).text


async def has_ended(pid):
    async with asyncio.timeout(30):
        while (stat := Path(f"/proc/{pid}/stat")).exists() and stat.read_text().split()[2] != "Z":
            await asyncio.sleep(0.05)
    return True


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a child whose parent is killed")
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
async def test_the_address_is_printed_untried_and_the_tunnel_ends_with_the_server(runs, tmp_path, ending):
    with ServerProcess(tmp_path / "data", flags=["--share"]) as server:
        (run,) = runs()
        assert server.host_link.startswith(f"{run['url']}/#")
        assert run["requests"] == 0
        async with Client(server.new_table()["players"], name="Ann") as ann:
            assert card(ann, "Hugin")
        server.stop(ending)
        assert await has_ended(run["pid"])
        assert len(runs()) == 1


@pytest.mark.parametrize(("encoding", "module"), [("utf-8", "▀"), ("cp1252", "\x1b[7m")])
@pytest.mark.slow
def test_the_qr_code_is_drawn_with_what_the_output_can_carry(runs, encoding, module):
    command, environment = (
        [*AFFRAY, "serve", "--share", "--port", "0"],
        os.environ | {"PYTHONIOENCODING": encoding},
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding=encoding, env=environment) as server:
        server.stdout.readline()
        server.terminate()
        drawn = server.stdout.read().partition("your own phone:")[2]
    assert (module in drawn, "?" in drawn) == (True, False)


@pytest.mark.parametrize(("system", "advice"), [("win32", "winget"), ("darwin", "brew"), ("linux", ".deb")])
async def test_without_the_program_it_says_how_to_get_it(system, advice, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(proxy, "sys", type("sys", (), {"platform": system}))
    with pytest.raises(Refused, match=f"cloudflared, which is not on the PATH.*{advice}"):
        await QuickTunnel().start("http://127.0.0.1:1")


@pytest.mark.slow
def test_a_tunnel_that_cannot_be_had_stops_the_start_with_its_cause(runs, tmp_path):
    (tmp_path / "away").touch()
    done = affray("serve", "--share", "--port", 0)
    assert (done.returncode, done.stdout) == (1, "")
    assert "cloudflared ended without giving an address" in done.stderr
    assert "no such host" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("other", [("--public-url", "https://a.example"), ("--domain", "a.example")])
def test_there_is_one_public_address(other):
    done = affray("serve", "--share", *other)
    assert done.returncode == 1
    assert "only one of" in done.stderr


async def test_the_hosts_own_tunnel_settings_are_not_published(runs, host, tmp_path, monkeypatch):
    (config := tmp_path / ".cloudflared/config.yml").parent.mkdir()
    config.write_text("ingress: [{service: ssh://localhost}]")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TUNNEL_NAME", "office")
    assert urls(await host.request(Share(), Invitations))["players"].startswith(runs()[0]["url"])


async def test_a_gm_on_this_machine_gets_a_link_that_outlasts_the_tunnel(runs, house, host):
    await host.request(Share(), Invitations)
    public = runs()[0]["url"]
    here = await asyncio.to_thread(in_process, "new", "--server", house.host)
    gm, players, watch = (line.split(maxsplit=1)[1] for line in here.stdout.splitlines()[:3])
    assert (gm.startswith(house.url), gm.endswith("(on this machine only)")) == (True, True)
    assert [Link.parse(each).origin for each in (players, watch)] == [public] * 2
    away = await open_table(house.host._replace(origin=public))
    assert {Link.parse(each).origin for each in away.values()} == {public}


async def test_only_the_host_starts_sharing_and_only_once(runs, house, host):
    invited = await host.request(Invite(), Invitations)
    assert (invited.note, invited.can_share) == (ONLY_HERE, True)
    guest = await house.join((await house.new_table())["gm"])
    assert not (await guest.request(Invite(), Invitations)).can_share
    with pytest.raises(Refused, match="Only the host"):
        await guest.request(Share(), Invitations)
    assert runs() == []

    again = await house.join(host.link, host_key=house.host.secret)
    for shared in await asyncio.gather(*(each.request(Share(), Invitations) for each in (host, again))):
        assert (shared.note, shared.can_share) == ("", False)
    (run,) = runs()
    assert urls(await guest.request(Invite(), Invitations))["watch"].startswith(run["url"])


async def test_sharing_can_be_tried_again_after_it_has_failed(runs, host, tmp_path):
    (tmp_path / "away").touch()
    with pytest.raises(Refused, match="no such host"):
        await host.request(Share(), Invitations)
    (tmp_path / "away").unlink()
    assert urls(await host.request(Share(), Invitations))["players"].startswith(runs()[0]["url"])


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGUSR1], ids=["it ends", "it is forgotten"])
async def test_the_gm_alone_is_told_of_a_new_address(runs, house, host, how):
    local = await house.join(urls(await host.request(Invite(), Invitations))["players"], "Bo")
    await host.request(Share(), Invitations)
    os.kill(runs()[0]["pid"], how)
    await soon(host, lambda: "address has changed" in notice(host))
    first, second = runs()
    assert await has_ended(first["pid"])
    assert notice(local) == ""
    assert card(await house.join(urls(await host.request(Invite(), Invitations))["watch"]), "Hugin")
    assert runs()[1]["requests"] > second["requests"]
    await soon(host, lambda: notice(host) == "")


async def test_the_gm_is_told_while_the_tunnel_is_down(runs, house, host):
    await host.request(Share(), Invitations)
    os.kill(runs()[0]["pid"], signal.SIGUSR2)
    await soon(host, lambda: NO_CONNECTION in notice(host))
    assert (await host.request(Invite(), Invitations)).note == NO_CONNECTION
    os.kill(runs()[0]["pid"], signal.SIGUSR2)
    await soon(host, lambda: notice(host) == "")
    assert len(runs()) == 1


async def test_each_visitor_has_limits_of_their_own_whatever_they_claim(runs, host):
    link = Link.parse(urls(await host.request(Share(), Invitations))["watch"])

    async def knock(source, secret, claimed):
        port = int(link.origin.rpartition(":")[2])
        async with connect(
            f"wss://127.0.0.1:{port}/ws/{link.table}",
            sock=socket.create_connection(("127.0.0.1", port), source_address=(source, 0)),
            ssl=ssl.create_default_context(),
            subprotocols=[SUBPROTOCOL],
            additional_headers={"X-Forwarded-For": claimed, "CF-Connecting-IP": claimed},
        ) as visitor:
            await visitor.send(encode(Hello(secret)))
            return getattr(decode_from_server(await visitor.recv()), "reason", "let in")

    # Four, so that two fall in one minute.
    for n in range(4):
        await knock("127.0.0.2", "x" * 22, f"198.51.100.{n}")
    assert "Too many wrong links" in await knock("127.0.0.2", link.secret, "198.51.100.9")
    assert await knock("127.0.0.3", link.secret, "127.0.0.2") == "let in"


async def test_invite_says_that_links_are_local_and_offers_to_share(runs, house, own_browser):
    table = await house.new_table()
    home = await own_browser.open(house.host)
    await expect(home.page.get_by_role("heading", name="Open a table")).to_be_visible()
    gm = await own_browser.tab(beside=home)
    await gm.page.goto(table["gm"])
    await gm.button("Invite").first.click()
    await expect(gm.dialog).to_contain_text("Only this machine")
    await gm.confirm(gm.button("Add a second GM"))
    await expect(gm.dialog.get_by_role("region", name="The new link")).to_contain_text("Only this machine")
    assert await gm.faults() == []
    await gm.button("Share over the internet").click()
    await expect(gm.button(re.compile("Share over the internet|Opening a tunnel"))).to_have_count(0)
    assert (await gm.shown_link("Players")).startswith(runs()[0]["url"])
