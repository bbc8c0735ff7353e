"""The way back to a seat whose link is lost: the player asks for it by name, and the GM decides."""

import asyncio

import pytest

from affray_protocol.client import Client, Disconnected
from affray_protocol.codec import encode
from affray_protocol.links import Link
from affray_protocol.messages import Command, Hello, Reject, Snapshot
from affray_protocol.prompts import Answer
from affray_protocol.requests import Invitations, Reissue
from affray_protocol.views import commands
from tests.support.evening import exported, hosted, imported, long_duel
from tests.support.server import let_in, order, venue
from tests.support.wire import Wire, dial, seat_secret


async def asks(link, name="Hugin", device="phone", id="1"):
    """The server's reply to one hello that asks for a seat."""
    link = Link.parse(link)
    async with dial(link) as socket:
        await socket.send(encode(Hello(link.secret, name, seat_secret(device), reclaim=id)))
        return await Wire(socket).receive()


def waiting(gm):
    offered = (each.fields[0].options for each in commands(gm.view) if each.id == "admit")
    return [option.label for option in next(offered, ())]


@pytest.fixture
async def table(house):
    """Its links, its GM, and Hugin, who has been told a secret."""
    links = await house.new_table()
    gm, hugin = await house.join(links["gm"]), await house.join(links["players"], "Hugin")
    await gm.until(lambda: len([key for key in gm.view if key.startswith("seat/")]) == 2)
    await order(gm, "whisper Hugin the idol is fake")
    return links, gm, hugin


@pytest.mark.parametrize("locked", [False, True])
async def test_an_import_keeps_the_lock_and_gives_no_seat_to_whoever_types_its_name(house, table, locked):
    links, gm, _ = table
    if locked:
        await order(gm, "lock")
    links = await imported(house, await exported(links["gm"]))
    gm = await house.join(links["gm"])
    assert ("The table is locked to newcomers." in gm.view["table"].notes) == locked
    with pytest.raises(Disconnected, match=r"Hugin is taken.*ask the GM"):
        await house.join(links["players"], "Hugin")
    hugin = await let_in(house, gm, links["players"], "hugin")
    assert hugin.view["you"].controls and any("idol" in line.text for line in hugin.log)


async def test_a_seat_that_an_earlier_import_left_vacant_is_asked_for_too(house):
    table = long_duel()
    table.sit("Hugin")
    links = await hosted(house, table)
    id = Link.parse(links["gm"]).table
    own = [link.digest for link in await house.registry.store.links(id) if link.role == "seat"]
    await house.registry.store.replace_links(id, own, ())
    with pytest.raises(Disconnected, match="is taken"):
        await house.join(links["players"], "Hugin")
    assert (
        (await let_in(house, await house.join(links["gm"]), links["players"], "Hugin")).view["you"].controls
    )


async def test_only_the_one_whom_the_gm_picks_gets_in_and_nobody_else_hears_of_it(table, plug):
    links, gm, hugin = table
    others = [await plug(links["watch"]), await plug(links["players"], "Bo")]
    await others[0].sync()
    heard = [len(each.frames) for each in others]
    stranger, owner = await asks(links["players"], device="stranger"), await asks(links["players"])
    assert (owner.cause, owner.retry) == (stranger.cause, stranger.retry) == ("asked", True)
    assert await asks(links["players"]) == owner
    await gm.until(lambda: len(waiting(gm)) == 2)
    for each in others:
        await each.sync()
    assert [len(each.frames) for each in others] == heard
    assert "for the GM" in (await others[1].send(Command("1", Answer("admit")))).reason

    [label] = [each for each in waiting(gm) if each[-4:] in owner.reason]
    await order(gm, f"admit {label}")
    assert await asks(links["players"], device="stranger") == stranger
    assert (await asks(links["players"])).view["you"] == hugin.view["you"]
    await order(hugin, "say my other device still works")

    await order(gm, "deny")
    assert await asks(links["players"], device="stranger") == Reject(
        "The GM has not let you into that seat.", cause="declined"
    )
    assert waiting(gm) == []


async def test_requests_are_bounded_and_never_for_a_gms_seat(table):
    links, gm, _ = table
    replies = [await asks(links["players"], device=str(n)) for n in range(5)]
    assert [each.retry for each in replies] == [True, True, True, False, False]
    assert "3 requests" in replies[-1].reason
    assert not (await asks(links["players"], "GM")).retry
    assert (await asks(links["watch"])).view["you"].role == "spectator"
    await gm.until(lambda: len(waiting(gm)) == 3)


async def test_a_new_link_or_a_kick_takes_back_what_was_granted_and_not_yet_used(table):
    links, gm, hugin = table
    await asks(links["players"])
    await gm.until(lambda: waiting(gm))
    await order(gm, "admit")
    await gm.request(Reissue("seat", hugin.view["you"].seat), Invitations)
    assert (await asks(links["players"])).cause == "declined"
    assert (await asks(links["players"], id="2")).cause == "asked"
    await order(gm, "kick Hugin")
    assert waiting(gm) == []
    assert (await asks(links["players"], id="2")).reason == "No player here is named Hugin."


async def test_a_request_outlives_a_restart_but_does_not_travel_in_an_export(store):
    async with venue(store) as house:
        links = await house.new_table()
        await house.join(links["players"], "Hugin")
        await asks(links["players"])
    async with venue(store) as house:
        links = {role: str(Link.parse(url)._replace(origin=house.url)) for role, url in links.items()}
        async with Client(links["gm"]) as gm:
            await order(gm, "admit")
        copy = await imported(house, await exported(links["gm"]))
        assert (await asks(copy["players"])).cause == "asked"
        both = await asyncio.gather(asks(links["players"]), asks(links["players"]))
        assert list(map(type, both)) == [Snapshot, Snapshot]
