"""What a store promises, on both databases."""

import asyncio
import time

import pytest

from affray_server.store import Link, Snapshot, StoreUnavailable
from affray_server.store.store import PAGE
from tests.server.store.support import commit, open_tables, opened, outcomes

GM = Link("a", "digest-1", "gm", "", "")
WATCH = Link("a", "digest-2", "watch", "", "shown-again")
SEAT = Link("a", "digest-3", "player", "seat-1", "")


async def test_a_table_is_still_there_after_reopening(database, tmp_path):
    title = "Snöri's 🎲 \"; DROP TABLE %s :x $1"
    before = time.time_ns() // 1_000_000
    async with opened(database, tmp_path) as store:
        assert store.shared == bool(database)
        await store.create_table("a", "be67", title, [commit("a", 1)], [GM, WATCH])
        assert await store.append(commit("a", 2))
    async with opened(database, tmp_path) as store:
        record = await store.table("a")
        assert record == ("a", "be67", title, record.opened, 1002)
        assert record.opened >= before
        assert await store.commits("a") == [commit("a", 1), commit("a", 2)]
        assert await store.links("a") == [GM, WATCH]


async def test_an_unknown_table_has_nothing(store):
    assert await store.ping()
    assert [await store.table(id) for id in ("a", "nul\x00", "half\ud83c")] == [None] * 3
    assert await store.commits("a") == await store.links("a") == await store.tables() == []
    assert await store.snapshot("a") is None


async def test_creating_is_all_or_nothing(store):
    history = [commit("a", n) for n in range(1, 1500)]
    with pytest.raises(StoreUnavailable, match="same number or command"):
        await store.create_table("a", "be67", "", [*history, commit("a", 7)], [GM])
    assert await store.count_tables() == 0
    assert await store.commits("a") == await store.links("a") == []

    await open_tables(store, "a")
    with pytest.raises(StoreUnavailable):
        await store.create_table("a", "be67", "Usurper", history, [GM])
    assert (await store.table("a")).title == "Table a"
    assert await store.links("a") == []


async def test_tables_come_most_recently_played_first(store):
    await open_tables(store, "a", "b", "c")
    await outcomes(store, [commit("a", 1, at=5), commit("b", 1, at=9), commit("c", 1, at=7)])
    await store.append(commit("a", 2, at=8))
    assert [(table.id, table.played) for table in await store.tables()] == [("b", 9), ("a", 8), ("c", 7)]
    assert await store.count_tables() == 3


async def test_a_long_log_is_read_in_any_range(store):
    history = [commit("a", n) for n in range(1, PAGE + 11)]
    await store.create_table("a", "be67", "", history, [])
    assert await store.commits("a") == history
    assert await store.commits("a", after=10) == history[10:]
    assert await store.commits("a", after=2, until=5) == history[2:5]
    assert await store.commits("a", after=2, limit=PAGE + 1) == history[2 : PAGE + 3]
    assert await store.commits("a", until=0) == await store.commits("a", limit=0) == []


async def test_a_number_or_command_is_taken_once(store):
    await open_tables(store, "a", "b")
    assert await store.append(commit("a", 1))
    batch = {
        commit("a", 1, command="rival"): False,
        commit("a", 2, command="command-1"): False,
        commit("b", 1): True,
        commit("b", 1, command="rival"): False,
        commit("b", 1, body=b"twin"): False,
        commit("gone", 1): False,
        commit("a", 2): True,
    }
    assert await outcomes(store, batch) == list(batch.values())
    assert await store.commits("b") == [commit("b", 1)]
    assert await store.find_command("a", "command-2") == 2
    assert await store.find_command("b", "command-2") is None


@pytest.mark.parametrize("flaw", [{"at": 2**70}, {"command": "half\ud83c"}, {"body": None}], ids=ascii)
async def test_a_bad_row_fails_alone(store, flaw):
    await open_tables(store, *"abcde")
    batch = [commit(id, 1, **flaw if id == "c" else {}) for id in "abcde"]
    assert await outcomes(store, batch) == [True, True, StoreUnavailable, True, True]
    assert [len(await store.commits(id)) for id in "abcde"] == [1, 1, 0, 1, 1]


async def test_a_waiter_that_gives_up_disturbs_nobody(store):
    await open_tables(store, "a", "b")
    store.append(commit("a", 1)).cancel()
    reading = asyncio.create_task(store.tables())
    await asyncio.sleep(0)
    reading.cancel()
    assert await store.append(commit("b", 1))
    assert await store.commits("a") == [commit("a", 1)]


async def test_closing_finishes_the_appends_under_way(database, tmp_path):
    async with opened(database, tmp_path) as store:
        await open_tables(store, "a")
        pending = [store.append(commit("a", n)) for n in range(1, 1201)]
    assert all(stored.result() for stored in pending)
    assert not await store.ping()
    with pytest.raises(StoreUnavailable, match="closed"):
        await store.append(commit("a", 1201))


async def test_the_latest_snapshot_up_to_a_commit(store):
    await open_tables(store, "a")
    for n, body in [(10, b"ten"), (20, b"corrupt"), (20, b"twenty")]:
        await store.save_snapshot("a", n, body)
    assert await store.snapshot("a") == await store.snapshot("a", until=20) == Snapshot(20, b"twenty")
    assert await store.snapshot("a", until=19) == Snapshot(10, b"ten")
    assert await store.snapshot("a", until=0) is None


async def test_links_are_replaced_all_or_nothing(store):
    await store.create_table("a", "be67", "", [], [GM, WATCH])
    await store.create_table("b", "be67", "", [], [GM._replace(table="b")])
    with pytest.raises(StoreUnavailable):
        await store.replace_links("a", {GM.digest}, [SEAT._replace(role=None)])
    assert await store.links("a") == [GM, WATCH]

    await store.replace_links("a", {GM.digest}, [WATCH._replace(role="gm"), SEAT])
    await store.replace_links("a", (), [])
    assert await store.links("a") == [WATCH, SEAT]
    assert await store.links("b") == [GM._replace(table="b")]


async def test_a_deleted_table_leaves_nothing_and_takes_nothing(store):
    await store.create_table("a", "be67", "", [commit("a", 1)], [GM])
    await store.create_table("b", "be67", "", [commit("b", 1)], [])
    await store.save_snapshot("a", 1, b"state")
    await store.delete_table("a")

    assert not await store.append(commit("a", 2))
    await store.save_snapshot("a", 2, b"late")
    await store.replace_links("a", (), [SEAT])
    assert await store.commits("a") == await store.links("a") == []
    assert await store.snapshot("a") is None
    assert await store.commits("b") == [commit("b", 1)]


async def test_a_setting_keeps_its_first_value(store):
    values = await asyncio.gather(*(store.setting("key", f"value {n}") for n in range(6)))
    assert set(values) == {await store.setting("key", "late")} != {"late"}
    assert await store.setting("other", "its own") == "its own"
