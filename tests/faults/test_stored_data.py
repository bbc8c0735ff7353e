"""A newer Affray's tables are refused untouched."""

import zlib

import msgpack

from affray_server.history.event_log import now
from affray_server.history.upgrades import FORMAT
from affray_server.store import Commit
from tests.faults.load import table_id
from tests.support.server import venue


async def test_a_table_that_a_newer_affray_has_played_is_refused_untouched(store, plug):
    async with venue(store) as house:
        links = await house.new_table(start=True)
        id = table_id(links)
        assert await store.append(
            Commit(id, 3, now(), "newer", zlib.compress(msgpack.packb([FORMAT + 1, "anything"])))
        )

        async def everything():
            return await store.commits(id), await store.links(id), await store.snapshot(id)

        before = await everything()
        for visitor in (await plug(links["gm"]), await plug(links["players"], "Ann")):
            assert "stored by a newer Affray" in visitor.greeting.reason
        assert await everything() == before
