"""Tables that were stored and exported before there were commitments: tests/fixtures/format-1.

Never write those files again. They stand for what is on people's disks.
"""

import json
import shutil
from pathlib import Path

import pytest

from affray_protocol.links import Link
from affray_server.store import open_store
from tests.support.evening import exported, imported
from tests.support.fair import audited
from tests.support.server import let_in, order, reply, venue

FIXTURES = Path(__file__).parents[2] / "fixtures" / "format-1"


@pytest.fixture(params=["stored", "exported"])
async def come_back(request, tmp_path):
    """Returns the GM's client and a player's, at one of the old tables."""
    shutil.copy(FIXTURES / "affray.sqlite", tmp_path)
    store = await open_store(None, tmp_path)

    async def join(table, name):
        if request.param == "exported":
            links = await imported(house, (FIXTURES / f"{table}.json").read_bytes())
            gm = await house.join(links["gm"])
            return gm, await let_in(house, gm, links["players"], name)
        kept = json.loads((FIXTURES / "links.json").read_bytes())[table]
        return [await house.join(Link(house.url, kept["table"], kept[who])) for who in ("GM", name)]

    async with venue(store) as house:
        yield join
    await store.close()


async def test_a_parry_that_was_pending_is_made(come_back):
    _, dorvan = await come_back("parry", "Dorvan")
    await reply(dorvan, "parry")
    assert "Dorvan parries." in [line.text for line in dorvan.log]


async def test_a_locked_declaration_is_revealed_and_the_next_fight_can_be_checked(come_back):
    gm, hugin = await come_back("locked", "Hugin")
    await reply(hugin, "pass")
    assert any(line.text.startswith("Snöri declares") for line in hugin.log)
    assert hugin.view["phase"].round == 2
    for typed in ("end", "open"):
        await order(gm, typed)
    commitment = gm.view["seeds"].commitment
    for typed in ("start", "end", "open"):
        await order(gm, typed)
    found = audited(json.loads(await exported(str(gm.link))), commitment)
    assert found.faults == ()
    assert found.recomputed
    assert found.uncommitted
