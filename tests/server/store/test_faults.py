"""The store under real faults: it says so, holds nobody up for ever, and comes back by itself."""

import asyncio

import asyncpg
import pytest

from affray_server.store import Link, StoreUnavailable
from tests.server.store.support import commit, open_tables, opened, outcomes, receive, sql, watching
from tests.support.proxy import Proxy


async def test_postgres_crashes_and_comes_back(cluster, tmp_path):
    async with opened(cluster.url, tmp_path) as store, opened(cluster.url, tmp_path) as idle:
        await store.create_table("a", "be67", "", [], [])
        changes = await watching(store)
        assert await store.append(commit("a", 1))

        await asyncio.to_thread(cluster.stop, "immediate")
        assert not await store.ping()
        for attempt in (
            store.append(commit("a", 2)),
            store.create_table("b", "be67", "", [], []),
            store.tables(),
            store.commits("a"),
            store.delete_table("a"),
            store.save_snapshot("a", 1, b""),
            store.replace_links("a", (), []),
            store.setting("key", ""),
        ):
            with pytest.raises(StoreUnavailable, match=f"Postgres at 127.0.0.1:{cluster.port}"):
                await attempt

        await asyncio.to_thread(cluster.start)
        assert await receive(changes) == [None]
        assert await idle.append(commit("a", 2)), "a node that never noticed should not fail even once"
        assert await receive(changes) == ["a"]
        assert await store.append(commit("a", 3))
        assert [found.n for found in await idle.commits("a")] == [1, 2, 3]


async def test_a_batch_whose_reply_is_lost_is_in_doubt_and_can_be_found(postgres_url, tmp_path):
    async with Proxy(postgres_url) as proxy, opened(proxy.url, tmp_path) as store:
        await open_tables(store, "a", "b")
        async with opened(postgres_url, tmp_path) as other:
            changes = await watching(other)
            proxy.lose_reply_to(b"unlucky")
            batch = [commit("a", 1, command="unlucky"), commit("b", 1)]
            assert await outcomes(store, batch) == [StoreUnavailable, StoreUnavailable]
            assert sorted(await receive(changes, 2)) == ["a", "b"]
        assert await store.find_command("a", "unlucky") == 1
        assert await outcomes(store, batch) == [False, False]


async def test_a_network_that_goes_silent(postgres_url, tmp_path):
    async with Proxy(postgres_url) as proxy, opened(proxy.url, tmp_path, timeout=1.5) as store:
        await open_tables(store, "a")
        changes = await watching(store)
        assert await store.append(commit("a", 1))

        proxy.freeze()
        stored = store.append(commit("a", 2))
        assert await asyncio.gather(*(store.ping() for _ in range(8))) == [False] * 8
        with pytest.raises(StoreUnavailable, match="did not answer"):
            await stored

        proxy.thaw()
        assert await store.append(commit("a", 2))
        assert await receive(changes) == [None]


async def test_closing_does_not_wait_for_a_silent_database(postgres_url, tmp_path):
    async with Proxy(postgres_url) as proxy:
        async with opened(proxy.url, tmp_path, timeout=3600) as store:
            await open_tables(store, "a")
            await watching(store)
            assert await store.append(commit("a", 1))
            proxy.freeze()
            stored = store.append(commit("a", 2))
        assert isinstance(stored.exception(), StoreUnavailable)


async def test_a_full_disk_refuses_what_does_not_fit_and_loses_nothing(tmp_path):
    async with opened(None, tmp_path) as store:
        await open_tables(store, "a", "b")
        await sql(store, "PRAGMA max_page_count = 1")  # as small as it is now
        large = commit("a", 1, body=bytes(100_000))
        assert await outcomes(store, [large, commit("b", 1)]) == [StoreUnavailable, True]
        with pytest.raises(StoreUnavailable, match="disk is full"):
            await store.create_table("c", "be67", "", [large._replace(table="c")], [])

        await sql(store, "PRAGMA max_page_count = 1000")
        assert await store.append(large)
    async with opened(None, tmp_path) as store:
        assert [await store.commits(id) for id in "ab"] == [[large], [commit("b", 1)]]
        assert await store.table("c") is None


async def test_a_row_that_only_postgres_refuses_fails_alone(postgres_url, tmp_path):
    async with opened(postgres_url, tmp_path) as store:
        await open_tables(store, *"abc")
        batch = [commit("a", 1), commit("b", 1, command="nul\x00"), commit("c", 1)]
        assert await outcomes(store, batch) == [True, StoreUnavailable, True]


async def test_a_connection_that_may_only_read_is_given_up(postgres_url, tmp_path):
    """As after a failover that reached a standby."""
    async with opened(postgres_url, tmp_path) as store:
        await open_tables(store, "a")
        [(name,)] = await sql(store, "SELECT current_database()")
        admin = await asyncpg.connect(postgres_url)
        await admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        await sql(store, "SET default_transaction_read_only = on")
        with pytest.raises(StoreUnavailable, match="read-only"):
            await store.rename_table("a", "Renamed")
        assert await outcomes(store, [commit("a", 1)]) == [StoreUnavailable]
        await admin.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
        await admin.close()
        assert await store.append(commit("a", 1))


async def test_a_transaction_finishes_though_its_caller_is_cancelled(store):
    await open_tables(store, "a")
    link = Link("a", "digest", "gm", "", "")
    caller = asyncio.create_task(store.replace_links("a", (), [link]))
    await asyncio.sleep(0)
    caller.cancel()
    async with asyncio.timeout(30):
        while await store.links("a") != [link]:
            await asyncio.sleep(0.01)


async def test_closing_ends_a_query_that_would_run_for_ever(database, tmp_path):
    endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT count(*) FROM c"
    async with opened(database, tmp_path, timeout=3600) as store:
        running = asyncio.create_task(sql(store, "SELECT pg_sleep(20)" if database else endless))
        await asyncio.sleep(0)
    with pytest.raises(StoreUnavailable, match="closed before it answered"):
        await running
    async with opened(database, tmp_path) as store:
        assert await store.ping()


async def test_a_database_that_is_slow_to_refuse_is_not_asked_row_by_row(postgres_url, tmp_path):
    async with opened(postgres_url, tmp_path) as store:
        await open_tables(store, *(ids := [str(n) for n in range(20)]))
        for statement in (
            "CREATE SEQUENCE tries",
            "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS "
            "$$BEGIN PERFORM nextval('tries'), pg_sleep(0.1); RAISE 'no'; END$$",
            "CREATE TRIGGER dawdle BEFORE INSERT ON affray_commits EXECUTE FUNCTION dawdle()",
        ):
            await sql(store, statement)
        store._database.timeout = 0.3
        assert set(await outcomes(store, [commit(id, 1) for id in ids])) == {StoreUnavailable}
        store._database.timeout = 10
        assert (await sql(store, "SELECT last_value FROM tries"))[0][0] < 10
