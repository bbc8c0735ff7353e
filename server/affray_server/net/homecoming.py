"""A player comes back, by name, to a seat that an import brought along without its link."""

from affray_protocol.errors import Refused
from affray_protocol.messages import Hello
from affray_protocol.text import fold
from affray_server.engine.archive.arrival import returning
from affray_server.engine.kinds import CLOSED, SEAT
from affray_server.net import links
from affray_server.net.connection import TurnedAway
from affray_server.net.table import LiveTable
from affray_server.store import Link


async def retake_seat(table: LiveTable, hello: Hello) -> Link | None:
    """The link to the seat that waits for this name, if one does. Of two who come at once, one gets it."""
    seat = next((id for id, each in table.truth.all(SEAT).items() if fold(each.name) == fold(hello.name)), "")
    if not seat or table.truth.get(CLOSED) or any(link.seat == seat for link in table.company.links):
        return None
    link = links.stored_link(table.id, "seat", hello.seat, seat)
    try:
        await table.play(f"return/{link.digest}", returning(seat))
    except Refused as refusal:
        raise TurnedAway(str(refusal)) from None
    await table.store.replace_links(table.id, (), [link])
    await table.reload_links()
    return link
