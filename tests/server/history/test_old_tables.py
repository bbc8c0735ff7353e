"""A long campaign as release 4bd6e3a stored it: tests/fixtures/format-1/campaign.sqlite.gz.

It has 53 fights of `duel`, so the seeds of the first three left its state. Fight 2 was then opened
without its seed.
"""

import gzip
import json
from pathlib import Path

from affray_protocol.fairness import faults
from affray_protocol.links import Link
from affray_protocol.requests import Fights, ListFights, Proof, Prove
from affray_server.store import open_store
from tests.support.evening import exported
from tests.support.fair import audited
from tests.support.server import order, venue

FIXTURES = Path(__file__).parents[2] / "fixtures" / "format-1"


async def test_seeds_that_the_release_let_go_are_published_and_checked(tmp_path):
    (tmp_path / "affray.sqlite").write_bytes(gzip.decompress((FIXTURES / "campaign.sqlite.gz").read_bytes()))
    link = json.loads((FIXTURES / "campaign.link.json").read_bytes())
    store = await open_store(None, tmp_path)
    async with venue(store) as house:
        gm = await house.join(Link(house.url, link["table"], link["secret"]))
        assert audited(json.loads(await exported(str(gm.link)))).ok
        await order(gm, "open 1")
        published = [each for each in (await gm.request(ListFights(), Fights)).seeds if each.published]
        assert [each.fight for each in published] == [1, 2]
        for each in published:
            proof = await gm.request(Prove(each.commitment), Proof)
            assert proof.rolls and not list(faults(proof))
        found = audited(json.loads(await exported(str(gm.link))), *(each.commitment for each in published))
        assert found.ok and found.recomputed
    await store.close()
