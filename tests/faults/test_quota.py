"""One seat cannot fill the database, whatever it repeats."""

import asyncio
from itertools import cycle, islice

import pytest

from affray_protocol.errors import Refused
from affray_server.settings import Limits
from tests.faults.load import table_id
from tests.support.server import order, reply, venue

ALLOWED = 20_000


async def repeat(client, lines):
    for line in islice(cycle(lines), 100):
        await (reply if line == "pass" else order)(client, line)


@pytest.mark.parametrize(
    "lines",
    [
        ["say " + "la" * 900],
        ["roll 100d6 show secret"],
        ["release", "claim Gudrun"],
        ["autopilot", "manual"],
        ["pass"],
    ],
    ids=lambda lines: lines[0][:7],
)
async def test_a_seat_adds_only_so_much_in_a_day(sqlite, lines):
    async with venue(sqlite, limits=Limits(seat_bytes_per_day=ALLOWED, idle_seconds=0)) as house:
        links = await house.new_table("brawl", start=True)
        id = table_id(links)
        gudrun = await house.join(links["players"], "Gudrun")
        before = len(await sqlite.commits(id, 0))
        with pytest.raises(
            Refused, match=r"as much to this table as it may in a day.*Try again in \d+ second"
        ):
            await repeat(gudrun, lines)
        *earlier, _ = await sqlite.commits(id, before)
        assert 0 < sum(len(each.body) for each in earlier) <= ALLOWED

        await gudrun.close()
        while id in house.registry.live:
            await asyncio.sleep(0.01)
        back = await house.join(links["players"], "Gudrun", seat=gudrun.seat)
        with pytest.raises(Refused, match="in a day"):
            await order(back, "say again")
        await order(await house.join(links["players"], "Orm"), "say I can still talk")
