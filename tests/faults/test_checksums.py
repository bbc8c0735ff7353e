"""A commit with one bit flipped is named, and the table is served and exported as far as it is sound."""

import asyncio
import json
import sqlite3
import zlib
from contextlib import closing
from random import Random

import pytest
from msgspec import msgpack

from affray_protocol.client import Client, Disconnected
from affray_protocol.errors import Refused
from affray_protocol.requests import DeleteTable, Done, Replay, Replayed
from affray_protocol.transfers import download_export
from affray_protocol.views import Card, Clock, commands, piece, pieces
from affray_server.engine.facts import apply
from affray_server.engine.kinds import TITLE
from affray_server.history.event_log import SNAPSHOT_EVERY, EventLog, now
from affray_server.history.upgrades import current_version
from affray_server.offline.table import GAME_MASTER
from affray_server.store import Commit, open_store
from tests.faults.load import saying, table_id, trouble
from tests.support.evening import hosted, imported, let_bots_answer, long_duel
from tests.support.postgres import run_sql
from tests.support.server import affray, order, venue


@pytest.fixture
def flip(database, tmp_path):
    """Flips one bit of a commit's body, or of its time, behind the server's back."""

    def run(statement):
        if database:
            return run_sql(database, statement)
        with closing(sqlite3.connect(tmp_path / "data" / "affray.sqlite")) as file, file:
            return file.execute(statement).fetchall()

    def flip(links, n, rng, column="body"):
        row = f"WHERE table_id = '{table_id(links)}' AND n = {n}"
        [(value,)] = run(f"SELECT {column} FROM affray_commits {row}")
        if column == "body":
            bits = int.from_bytes(value) ^ 1 << rng.randrange(8 * len(value))
            digits = bits.to_bytes(len(value)).hex()
            value = f"'\\x{digits}'" if database else f"x'{digits}'"
        else:
            value ^= 1 << rng.randrange(40)
        run(f"UPDATE affray_commits SET {column} = {value} {row}")

    return flip


@pytest.fixture(scope="module")
def duel():
    table = long_duel()
    table.command("start")
    let_bots_answer(table, 10)
    return table


async def test_a_flipped_bit_is_never_served_and_all_before_it_is(store, flip, duel, caplog):
    rng = Random(1)
    async with venue(store) as house:
        for n in range(2, len(duel.entries) + 1):
            links = await hosted(house, duel)
            flip(links, n, rng, "at" if n % 5 == 0 else "body")
            async with Client(links["gm"]) as gm, Client(links["watch"]) as spectator:
                assert f"damaged at commit {n}." in trouble(gm)
                assert "damaged" in trouble(spectator) and "commit" not in trouble(spectator)
                assert f"Table {table_id(links)}, commit {n} is damaged" in caplog.text
                assert pieces(gm.view, Card) == pieces(duel.view(GAME_MASTER, after=n - 1), Card)
                with pytest.raises(Refused, match="damaged"):
                    await gm.command(saying("on we go"))


async def test_a_catch_up_stops_before_a_commit_that_decodes_only_in_part(store, duel):
    async with venue(store) as house:
        id, n = table_id(await hosted(house, duel)), len(duel.entries)
    await (log := EventLog(store, id, duel.ruleset)).load()
    before = log.latest

    def commit(n, *kinds):
        events = [("renamed", [(kind, "", (f"Title {n}", ["all"]))], {}, None) for kind in kinds]
        body = msgpack.encode([*current_version(duel.ruleset), "", events, []])
        return Commit(id, n, now(), f"other node {n}", zlib.compress(body))

    for each in (commit(n + 1, "title"), commit(n + 2, "title", "unheard-of"), commit(n + 3, "title")):
        assert await store.append(each)
    for _ in range(2):
        async for unread in log.unread():
            log.move_on(*unread)
        assert log.latest.n == n + 1
    assert (log.damage.n, log.writable) == (n + 2, False)
    assert log.latest.state == apply(before.state, [TITLE.set(f"Title {n + 1}")])


async def test_a_damaged_table_keeps_its_seats_and_says_why_it_has_no_later_or_new_one(store, flip):
    async with venue(store) as house:
        links = await house.new_table()
        hugin, late = await house.join(links["players"], "Hugin"), await house.join(links["players"], "Late")
    flip(links, len(await store.commits(table_id(links))), Random(1))
    stored = await store.links(table_id(links))
    async with venue(store) as house:
        players = hugin.link._replace(origin=house.url)
        assert "damaged" in trouble(await house.join(players, "Hugin", seat=hugin.seat))
        for name, options in (("Late", {"seat": late.seat}), ("New", {}), ("Hugin", {"reclaim": True})):
            with pytest.raises(Disconnected, match="damaged"):
                await house.join(players, name, **options)
        with pytest.raises(Disconnected, match="damaged"):
            await house.join(players._replace(secret=late.seat))
    assert await store.links(table_id(links)) == stored


async def test_at_a_damaged_table_the_clock_stands_still_and_the_bot_is_idle(store, flip, monkeypatch):
    monkeypatch.setattr("affray_server.live.table.BOT_PAUSE", 3600)
    async with venue(store) as house:
        links = await house.new_table(start=True, options={"timer": 600, "declare": "sealed"})
        gm = await house.join(links["gm"])
        await house.join(links["players"], "Hugin")
        await order(gm, "autopilot monsters")
        await gm.command(saying("the last commit"))
    flip(links, len(await store.commits(table_id(links))), Random(1))
    async with venue(store) as house:
        gm = await house.join(gm.link._replace(origin=house.url))
        assert piece(gm.view, Clock) == Clock(600_000, 600_000, paused=True)
        assert not gm.prompts, "or a bot would answer and be refused for ever"
        assert [each.id for each in commands(gm.view) if not each.preview_only] == []
        assert not [task for task in asyncio.all_tasks() if "_run_bot" in repr(task)]


async def test_a_damaged_table_is_behind_no_other_node_and_can_be_deleted(store, flip, duel):
    async with venue(store) as house, venue(store) as other:
        flip(links := await hosted(house, duel), 9, Random(1))
        gm = await house.join(links["gm"])
        table = house.registry.live[table_id(links)]
        assert not await table.is_behind()
        await (await other.join(other.host)).request(DeleteTable(table.id), Done)
        await table.catch_up()  # as a notification or a poll has it do
        with pytest.raises(Disconnected, match="deleted"):
            await gm.until(lambda: False)


async def test_a_table_whose_first_commit_is_damaged_is_refused(store, flip, duel):
    async with venue(store) as house:
        flip(links := await hosted(house, duel), 1, Random(1))
        with pytest.raises(Disconnected, match="damaged"):
            await house.join(links["gm"])


async def test_a_damaged_table_is_exported_up_to_the_damage_and_plays_on(store, flip, duel):
    async with venue(store) as house:
        flip(links := await hosted(house, duel), 9, Random(1))
        gm = await house.join(links["gm"])
        exported, data = await download_export(gm)
        assert any("damaged at commit 9" in note for note in exported.notes)
        assert len(json.loads(data)["commits"]) == 8

        saved = await house.join((await imported(house, data))["gm"])
        assert pieces(saved.view, Card) == pieces(gm.view, Card) and not trouble(saved)
        await order(saved, "accept")


async def test_damage_behind_a_snapshot_is_named_when_it_is_read_and_play_goes_on(store, flip):
    async with venue(store) as house:
        links = await house.new_table(start=True)
        gm = await house.join(links["gm"])
        for n in range(SNAPSHOT_EVERY + 2):
            await gm.command(saying(n))
    flip(links, 4, Random(1))
    async with venue(store) as house:
        gm = await house.join(links["gm"].replace(gm.link.origin, house.url))
        with pytest.raises(Refused, match="damaged at commit 4"):
            await gm.request(Replay(1), Replayed)
        assert "damaged at commit 4" in trouble(gm)
        await order(gm, "accept")
        assert len(json.loads((await download_export(gm))[1])["commits"]) == 3


@pytest.mark.parametrize("database", [None])
async def test_a_backup_names_a_damaged_commit(flip, duel, tmp_path):
    store = await open_store(None, tmp_path / "data")
    async with venue(store) as house:
        await hosted(house, duel)
        flip(links := await hosted(house, duel), 7, Random(1))
    await store.close()
    backup = affray("backup", tmp_path / "copy", "--data", tmp_path / "data", "--json")
    assert backup.returncode == 1 and "damaged" in backup.stderr and (tmp_path / "copy").exists()
    (damage,) = json.loads(backup.stdout)["damaged"]
    assert (damage["table"], damage["commit"]) == (table_id(links), 7)
