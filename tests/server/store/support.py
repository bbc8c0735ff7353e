"""Small things that the store's tests share."""

import asyncio
from contextlib import asynccontextmanager

from affray_server.store import Commit, open_store


def commit(table, n, **changes):
    return Commit(table, n, 1000 + n, f"command-{n}", b"\x00\xff%d" % n)._replace(**changes)


async def open_tables(store, *ids):
    for id in ids:
        await store.create_table(id, "lost-songs", f"Table {id}", [], [])


async def outcomes(store, commits):
    """Appends them as one batch. Each gives True, False or the class of its error."""
    results = await asyncio.gather(*map(store.append, commits), return_exceptions=True)
    return [result if isinstance(result, bool) else type(result) for result in results]


@asynccontextmanager
async def opened(database, folder, **options):
    store = await open_store(database, folder, **options)
    try:
        yield store
    finally:
        await store.close()


async def sql(store, statement):
    """Runs a statement on the store's own connection."""

    def run(connection):
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None

    return await store._database.run(run)


async def receive(changes, count=1):
    """The next items of a queue that a store's `watch` fills."""
    async with asyncio.timeout(30):
        return [await changes.get() for _ in range(count)]


async def watching(store):
    changes = asyncio.Queue()
    await store.watch(changes.put_nowait)
    return changes
