"""Replacing a link, so that whoever holds the old one is shut out."""

from collections.abc import Callable

from affray_protocol.errors import Refused
from affray_protocol.requests import Invitations, Reissue
from affray_server.commands.seats import (
    FIRST_GM,
)
from affray_server.engine.kinds import SEAT
from affray_server.live import links
from affray_server.live.presence import LINK_REPLACED
from affray_server.live.subscriber import ConnectionRejected
from affray_server.live.table import LiveTable
from affray_server.net.admission import FOR_THE_GM, cancel_requests, seat_newcomer
from affray_server.net.connection import Connection
from affray_server.net.invitations import invitations
from affray_server.store import Link


async def reissue(table: LiveTable, connection: Connection, ask: Reissue) -> Invitations:
    secret, seat = links.new_secret(), ask.seat or connection.seat
    if connection.role != "gm" and (ask.link != "seat" or seat != connection.seat):
        raise Refused(FOR_THE_GM)
    kind: links.Kind
    if ask.link == "second-gm":
        kind, names = "seat", {participant.name.casefold() for participant in table.truth.all(SEAT).values()}
        name = next(f"GM {n}" for n in range(2, len(names) + 3) if f"gm {n}" not in names)
        await seat_newcomer(
            table, links.stored_link(table.id, kind, secret, table.random_source.token("seat")), name, "gm"
        )
    elif ask.link == "seat":
        if not table.truth.get(SEAT, seat):
            raise Refused("There is no such seat.")
        if seat == FIRST_GM != connection.seat:
            raise Refused("Only the first GM, or the host, can replace the first GM's link.")
        kind = "seat"
        if seat == connection.seat and (ask.until_used or connection.role != "gm"):
            await _add_pending_link(table, secret, connection)
        else:
            await cancel_requests(table, seat)
            await replace_link(table, links.kind_for(seat), secret, seat, keeping=connection)
    else:
        await replace_link(table, kind := ask.link, secret)
    return invitations(table.id, {kind: secret}, connection.origins)


async def replace_link(
    table: LiveTable, kind: links.Kind, secret: str, seat: str = "", keeping: Connection | None = None
) -> None:
    """Whoever came by the old link is disconnected, except the connection that asked for the new one."""
    new = links.stored_link(table.id, kind, secret, seat)
    await _swap_links(table, new, lambda old: bool(seat) or old.role == kind, keeping)


async def _add_pending_link(table: LiveTable, secret: str, asker: Connection) -> None:
    """The reply may be lost, so whichever link the asker holds lives on. Other unused ones end."""
    new = links.stored_link(table.id, "seat", secret, asker.seat)._replace(role=links.PENDING)
    await _swap_links(table, new, lambda old: old.role == links.PENDING and old.digest != asker.digest, asker)


async def _swap_links(
    table: LiveTable, new: Link, ends: Callable[[Link], bool], asker: Connection | None
) -> None:
    async with table.changing_links(), table.presence.links_lock:
        own = [link for link in await table.store.links(table.id) if link.seat == new.seat]
        if asker and asker.seat != new.seat:
            asker = None
        if asker and all(link.digest != asker.digest for link in own):
            raise ConnectionRejected(LINK_REPLACED)
        await table.store.replace_links(table.id, [link.digest for link in own if ends(link)], [new])
        if asker:
            asker.digest = new.digest
            table.presence.links = [*table.presence.links, new]
