"""Two nodes on one Postgres: the log never forks, and each hears of the other's writes."""

import asyncio

import pytest

from tests.server.store.support import commit, open_tables, opened, outcomes, receive, sql, watching


@pytest.fixture
async def nodes(postgres_url, tmp_path):
    async with opened(postgres_url, tmp_path) as one, opened(postgres_url, tmp_path) as other:
        yield one, other


async def test_each_number_goes_to_exactly_one_of_two_rivals(nodes):
    one, other = nodes
    ids = [str(number) for number in range(20)]
    await open_tables(one, *ids)
    for n in range(1, 11):
        ours, theirs = await asyncio.gather(
            outcomes(one, [commit(id, n, body=b"ours") for id in ids]),
            outcomes(other, [commit(id, n, body=b"theirs") for id in reversed(ids)]),
        )
        assert ours == [{True: False, False: True}[won] for won in reversed(theirs)]
    last = [(await other.commits(id))[-1].body for id in ids]
    assert last == [b"ours" if won else b"theirs" for won in ours]


async def test_a_node_hears_of_changes_but_not_of_its_own(nodes):
    one, other = nodes
    await open_tables(one, "own", "played", "relinked", "deleted")
    changes, others_changes = await watching(one), await watching(other)
    await one.append(commit("own", 1))
    assert await receive(others_changes) == ["own"]

    await other.append(commit("played", 1))
    assert await receive(changes) == ["played"]
    await other.replace_links("relinked", {"digest"}, [])
    await other.delete_table("deleted")
    await other.close()
    assert sorted(await receive(changes, 2)) == ["deleted", "relinked"]


async def test_a_batch_is_one_statement_and_its_notifications_are_cut_to_fit(nodes):
    one, other = nodes
    ids = [f"{number} ö," * 40 for number in range(60)]
    await open_tables(one, *ids)
    changes = await watching(other)
    assert await outcomes(one, [commit(id, 1) for id in ids]) == [True] * len(ids)
    assert sorted(await receive(changes, len(ids))) == sorted(ids)
    assert len(await sql(one, "SELECT DISTINCT xmin::text FROM affray_commits")) == 1
