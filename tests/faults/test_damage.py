"""Damaged rows and failing code: each costs one table or one connection, and says so."""

import asyncio
import sqlite3
import zlib
from contextlib import closing

import msgpack
import pytest

from affray_protocol.messages import Patch, Reject, Snapshot
from affray_protocol.requests import History, Invite
from affray_server.commands import seats
from affray_server.history.event_log import SNAPSHOT_EVERY
from affray_server.live import links as links_module
from affray_server.live.notices import DATABASE_AWAY
from affray_server.net.handler import NO_DATABASE, OUR_FAULT
from affray_server.store import Commit
from tests.faults.load import saying, table_id, trouble
from tests.support.server import ServerProcess, venue


def alter(folder, statement, *values):
    with closing(sqlite3.connect(folder / "affray.sqlite")) as database, database:
        return database.execute(statement, values).fetchall()


def replace_second_commit(folder, links, plain):
    """With a checksum that fits, as if it had been written so."""
    row = Commit(table_id(links), 2, 1, "planted", zlib.compress(msgpack.packb(plain))).row()
    alter(folder, "REPLACE INTO affray_commits VALUES (?, ?, ?, ?, ?, ?)", *row)


@pytest.mark.slow
async def test_damage_to_the_store_stays_with_its_table(tmp_path, join, plug):
    folder = tmp_path / "data"
    with ServerProcess(folder) as server:
        cached, garbled, holed, newer, sound = (server.new_table(start=True) for _ in range(5))
        gm = await join(cached["gm"])
        for n in range(SNAPSHOT_EVERY + 5):
            await gm.command(saying(n))
        await plug(holed["players"], "Ann")
        await gm.close()
        await asyncio.to_thread(server.stop)

        [(snapshot,)] = alter(folder, "SELECT body FROM affray_snapshots")
        flipped = snapshot[:50] + bytes([snapshot[50] ^ 1]) + snapshot[51:]
        alter(folder, "UPDATE affray_snapshots SET body = ?", flipped)
        changes = [["x", [["fight", "", [{"status": "the GM's secret"}, []]]], {}, None]]
        replace_second_commit(folder, garbled, [2, 1, "gm", changes, []])
        replace_second_commit(folder, newer, [999, "gm", [], []])
        alter(folder, "DELETE FROM affray_commits WHERE table_id = ? AND n = 2", table_id(holed))
        before = alter(folder, "SELECT * FROM affray_commits")
        server.start()

        assert (await join(cached["gm"])).view == gm.view
        assert f"the snapshot at commit {SNAPSHOT_EVERY} is damaged" in server.errors
        for role in ("gm", "watch"):
            for links in (garbled, holed):
                said = trouble(await join(links[role]))
                assert "is damaged" in said and "secret" not in said
            refusal = (await plug(newer[role])).greeting
            assert "newer Affray" in refusal.reason and not refusal.retry
        for links in (garbled, holed, newer):
            assert f"Table {table_id(links)}, commit 2" in server.errors
        assert alter(folder, "SELECT * FROM affray_commits") == before
        assert isinstance(await (await plug(sound["gm"])).command("say all is well"), Patch)
        assert "Traceback" not in server.errors


@pytest.mark.slow
async def test_one_tables_refused_writes_hold_up_no_other(sqlite, tmp_path, join, plug):
    async with venue(sqlite) as house:
        tables = [await house.new_table() for _ in range(5)]
        stuck, *others = [await join(links["gm"]) for links in tables]
        alter(
            tmp_path / "data",
            "CREATE TRIGGER spite BEFORE INSERT ON affray_commits "
            f"WHEN NEW.table_id = '{table_id(tables[0])}' BEGIN SELECT RAISE(ABORT, 'no'); END",
        )
        waiting = asyncio.create_task(stuck.command(saying("at last")))
        for n in range(10):
            await asyncio.gather(*(each.command(saying(n)) for each in others))
        await stuck.until(lambda: trouble(stuck) == DATABASE_AWAY)
        assert not waiting.done() and not any(map(trouble, others))
        assert (await plug(tables[0]["players"], "Ann")).greeting == Reject(NO_DATABASE, retry=True)

        alter(tmp_path / "data", "DROP TRIGGER spite")
        await waiting
        assert [line.text for line in stuck.log].count("GM: at last") == 1
        assert (await plug(tables[0]["players"], "Ann")).view["you"].name == "Ann"


def broken(*_):
    raise ZeroDivisionError("the ambush is in the cellar")


async def test_a_rule_that_fails_while_a_player_sits_down_tells_them_no_secret(
    house, plug, monkeypatch, caplog
):
    links = await house.new_table(start=True)
    with monkeypatch.context() as patch:
        patch.setattr(seats, "tell_recap", broken)
        assert (await plug(links["players"], "Ann")).greeting == Reject(
            "The rules failed, and nothing has changed."
        )
    assert "the cellar" in caplog.text
    assert isinstance((await plug(links["players"], "Ann")).greeting, Snapshot)


@pytest.mark.parametrize("during", ["a request", "the hello"])
async def test_a_bug_in_the_server_costs_one_connection(house, plug, monkeypatch, caplog, during):
    links = await house.new_table()
    gm, ann = await plug(links["gm"]), await plug(links["players"], "Ann")
    if during == "a request":
        monkeypatch.setattr("affray_server.net.requests.invitations", broken)
        with pytest.raises(AssertionError, match=OUR_FAULT):  # a reject with no id ends the connection
            await gm.ask(Invite())
    else:
        monkeypatch.setattr(links_module, "find_link", broken)
        assert (await plug(links["watch"])).greeting == Reject(OUR_FAULT)
    assert "the cellar" in caplog.text
    assert isinstance(await ann.command("say still here"), Patch)
    assert (await ann.ask(History())).body.lines[-1].text == "Ann: still here"
