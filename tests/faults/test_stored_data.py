"""Old tables play on in Postgres too, and a newer Affray's are refused untouched."""

import json
import shutil
import zlib
from pathlib import Path

import msgpack

from affray_protocol.links import Link
from affray_server.history.event_log import now
from affray_server.history.upgrades import FORMAT
from affray_server.store import Commit, open_store
from tests.faults.load import table_id
from tests.support.evening import imported
from tests.support.server import let_in, reply, venue

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"


async def test_a_parry_that_was_pending_is_made_on_postgres(postgres_url, tmp_path):
    shutil.copy(FIXTURES / "affray.sqlite", tmp_path)
    kept = json.loads((FIXTURES / "links.json").read_bytes())["parry"]
    id, old, store = kept["table"], await open_store(None, tmp_path), await open_store(postgres_url, tmp_path)
    try:
        record = await old.table(id)  # both databases hold the very same bytes
        await store.create_table(id, record.ruleset, record.title, await old.commits(id), await old.links(id))
        async with venue(store) as house:
            brought = await imported(house, (FIXTURES / "parry.json").read_bytes())
            stored = await house.join(Link(house.url, id, kept["Dorvan"]))
            gm = await house.join(brought["gm"])
            for dorvan in (stored, await let_in(house, gm, brought["players"], "Dorvan")):
                await reply(dorvan, "parry")
                assert "Dorvan parries." in [line.text for line in dorvan.log]
    finally:
        await old.close()
        await store.close()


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
