"""Getting a seat back: by asking the GM for it, or by the first use of a link that replaces another.

A request is a fact in the log, so every node sees it. The asker holds no socket meanwhile: their client
repeats its hello until the GM has answered.
"""

from contextlib import suppress

from affray_protocol.errors import Refused
from affray_protocol.messages import Hello
from affray_server.commands.recap import tell_recap
from affray_server.commands.seats import SEAT_REQUEST, SeatRequest, dropped_requests, request_seat, seat_named
from affray_server.engine.game import Game
from affray_server.net import links
from affray_server.net.connection import TurnedAway
from affray_server.net.table import LiveTable
from affray_server.store import Link

DECLINED = "The GM has not let you into that seat."


def _request_id(secret: str) -> str:
    """It goes into the log and into exports, so it is not the link's own digest."""
    return links.digest_of(f"request/{secret}")[:32]


async def ask_for_seat(table: LiveTable, hello: Hello) -> TurnedAway:
    """Files the request, once for each `reclaim`, and returns what its asker is to be told."""
    id = _request_id(hello.seat)
    if not table.truth.get(SEAT_REQUEST, id):
        asked = SeatRequest(seat_named(table.truth, hello.name), f"{int(id, 16) % 10_000:04}", hello.reclaim)
        try:
            await table.play(f"request/{id}/{hello.reclaim}", lambda game: request_seat(game, id, asked))
        except Refused as refusal:
            return TurnedAway(str(refusal))
    if not (request := table.truth.get(SEAT_REQUEST, id)):
        return TurnedAway(DECLINED, cause="declined")
    return TurnedAway(
        f"The GM has been asked to let you in. Your code is {request.code}.", retry=True, cause="asked"
    )


async def granted_link(table: LiveTable, secret: str) -> Link | None:
    """Makes the secret a link to the seat that the GM has granted its holder, if there is one."""
    request = table.truth.get(SEAT_REQUEST, id := _request_id(secret))
    if not (request and request.granted):
        return None

    def sit_down_again(game: Game) -> None:
        if game.get(SEAT_REQUEST, id) != request:
            raise Refused(DECLINED)
        game.record("seat.retaken", SEAT_REQUEST.drop(id))
        tell_recap(game, request.seat)

    link = links.stored_link(table.id, "seat", secret, request.seat)
    await table.store.replace_links(table.id, (), [link])
    try:
        await table.play(f"return/{id}/{request.attempt}", sit_down_again)
    except Refused:  # the GM took it back meanwhile
        await table.store.replace_links(table.id, [link.digest], ())
    await table.reload_links()
    return links.find_link(table.company.links, secret)


async def cancel_requests(table: LiveTable, seat: str) -> None:
    def cancel(game: Game) -> None:
        if not (dropped := dropped_requests(game, seat)):
            raise Refused("Nobody is asking for that seat.")
        game.record("seat.requests-cancelled", *dropped)

    with suppress(Refused):
        await table.play(f"cancel/{links.new_secret()}", cancel)


async def activate_link(table: LiveTable, link: Link) -> None:
    """A pending link is in use, so all the others of its seat end."""
    async with table.company.minding_links:
        own = [each for each in await table.store.links(table.id) if each.seat == link.seat]
        if link in own:
            active = link._replace(role=links.kind_for(link.seat))
            await table.store.replace_links(table.id, [each.digest for each in own], [active])
    await table.reload_links()
