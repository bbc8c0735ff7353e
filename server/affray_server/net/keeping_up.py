"""Catching up without news, since a node may die between writing to a table and announcing it."""

import asyncio
from contextlib import suppress

from affray_server.net.hall import Hall
from affray_server.net.table import LiveTable
from affray_server.store import StoreUnavailable

ROUND_SECONDS = 5.0
SHORTEST_PAUSE = 0.05  # between two tables: a fuller hall makes the round longer, not the load heavier


async def is_behind(table: LiveTable) -> bool:
    """Two reads by key, which hold up nobody's command."""
    if await table.store.links(table.id) != table.company.links:
        return True
    return bool(await table.store.commits(table.id, after=table.event_log.latest.n, limit=1))


async def make_rounds(hall: Hall) -> None:
    """Looks in on each table in memory, slowly and for ever."""
    while True:
        ids = list(hall.live) or [""]
        for id in ids:
            await asyncio.sleep(max(ROUND_SECONDS / len(ids), SHORTEST_PAUSE))
            with suppress(StoreUnavailable):  # the next round will do
                if (table := hall.live.get(id)) and await is_behind(table):
                    hall.on_news(id)
