"""The guide's game on a real server: in both clients, when it raises, and when it is missing."""

import sqlite3
from contextlib import closing

import pytest
from playwright.async_api import expect

from affray_protocol.client import Client, Disconnected
from affray_protocol.errors import Refused
from affray_protocol.views import Trouble, piece
from affray_server.store import open_store
from tests.support.browser import play_on, prepare_client
from tests.support.server import ServerProcess, affray, order, reply, venue


@pytest.fixture
def server(site, tmp_path):
    prepare_client()
    with ServerProcess(tmp_path, seed=1, env={"PYTHONPATH": str(site)}) as server:
        yield server


async def test_it_plays_in_the_terminal_and_the_browser_at_one_table(server, own_browser):
    links = server.new_table("schoolyard", start=True)
    async with Client(links["gm"]) as gm:
        ida = await own_browser.join(links["players"], "Ida")
        await order(gm, "autopilot Big Rolf")
        prompt = await ida.unfold(ida.prompt("Ida"))
        await expect(prompt).to_contain_text("Pack a snowball first.")
        await ida.take_suggestion(prompt)

        tom = affray("join", links["players"], "--name", "Tom", "--plain", input="pack\nthrow at Big Rolf\n")
        assert (tom.returncode, tom.stderr) == (0, "")
        assert "Ida declares: pack" in tom.stdout
        await ida.take_suggestion()
        await ida.told("Tom declares: throw at Big Rolf")

        await order(gm, "autopilot Tom")
        await play_on([ida], None)
        await ida.told("Victory for")


async def test_a_rule_that_raises_fails_one_command_and_tells_the_gm(snowball, monkeypatch, tmp_path):
    store = await open_store(None, tmp_path)
    async with venue(store) as here:
        links, other = [await here.new_table("schoolyard", start=True) for _ in range(2)]
        gm, ida = await here.join(links["gm"]), await here.join(links["players"], "Ida")
        await reply(gm, "pack", "Tom")
        await reply(gm, "pack", "Big Rolf")
        with monkeypatch.context() as broken:
            broken.setattr(snowball.TimePasses, "run", lambda *_: 1 / 0)
            before = dict(ida.view), list(ida.log)
            with pytest.raises(Refused, match=r"^The rules failed, and nothing has changed\.$"):
                await reply(ida, "pack")
            await gm.until(lambda: piece(gm.view, Trouble))
            assert "ZeroDivisionError" in piece(gm.view, Trouble).text
            with pytest.raises(Refused, match="ZeroDivisionError"):
                await order(gm, "force")
            await order(await here.join(other["gm"]), "thaw")
            assert (ida.view, ida.log) == before

        await reply(ida, "pack")
        assert ida.log[-1].text == "Round 2"
        await gm.until(lambda: not piece(gm.view, Trouble))
    await store.close()


def stored(folder):
    (file,) = (each for each in folder.iterdir() if each.read_bytes().startswith(b"SQLite format"))
    with closing(sqlite3.connect(file)) as database:
        return list(database.iterdump())


@pytest.mark.slow
async def test_a_table_whose_ruleset_is_missing_says_so_and_is_left_untouched(server):
    links, duel = server.new_table("schoolyard", start=True), server.new_table("duel")
    async with Client(links["gm"]) as gm:
        await reply(gm, "pack", "Ida")
    installed, server.env = server.env, {}
    server.restart()
    before = stored(server.data)
    for link in links.values():
        with pytest.raises(Disconnected, match='The ruleset "snowball" is not installed'):
            await Client(link).__aenter__()
    assert stored(server.data) == before
    async with Client(duel["gm"]) as other:
        await order(other, "start")

    server.env = installed
    server.restart()
    async with Client(links["gm"]) as again:
        assert (again.view, again.log) == (gm.view, gm.log)
        await order(again, "force")
        assert "Ida declares: pack" in [line.text for line in again.log]
