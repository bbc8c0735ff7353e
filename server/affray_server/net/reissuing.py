"""Replacing a link, or making one for a second GM."""

from affray_protocol.errors import Refused
from affray_protocol.requests import (
    Invitations,
    Reissue,
)
from affray_server.engine.kinds import SEAT
from affray_server.engine.menu.seats import FIRST_GM
from affray_server.net import links
from affray_server.net.admission import seat_newcomer
from affray_server.net.connection import Connection
from affray_server.net.table import LiveTable

FOR_THE_GM = "That is for the GM."


async def reissue(table: LiveTable, connection: Connection, ask: Reissue) -> Invitations:
    secret, seat = links.new_secret(), ask.seat or connection.seat
    if connection.role != "gm" and (ask.link != "seat" or seat != connection.seat):
        raise Refused(FOR_THE_GM)
    kind: links.Kind
    if ask.link == "second-gm":
        kind, names = "seat", {sitter.name.casefold() for sitter in table.truth.all(SEAT).values()}
        name = next(f"GM {n}" for n in range(2, len(names) + 3) if f"gm {n}" not in names)
        await seat_newcomer(
            table, links.stored_link(table.id, kind, secret, table.chance.token("seat")), name, "gm"
        )
    elif ask.link == "seat":
        if not table.truth.get(SEAT, seat):
            raise Refused("There is no such seat.")
        if seat == FIRST_GM != connection.seat:
            raise Refused("Only the first GM, or the host, can replace the first GM's link.")
        kind = "seat"
        await replace_link(table, "gm" if seat == FIRST_GM else kind, secret, seat, keeping=connection)
    else:
        await replace_link(table, kind := ask.link, secret)
    return links.invitations(table.id, {kind: secret}, connection.origins)


async def replace_link(
    table: LiveTable, kind: links.Kind, secret: str, seat: str = "", keeping: Connection | None = None
) -> None:
    """Whoever came by the old link is shown out, except the connection that asked for the new one."""
    new = links.stored_link(table.id, kind, secret, seat)
    old = [
        link.digest for link in await table.store.links(table.id) if (link.role, link.seat) == (kind, seat)
    ]
    async with table.company.minding_links:
        await table.store.replace_links(table.id, old, [new])
        if keeping and keeping.digest in old:
            keeping.digest = new.digest
            table.company.links = [*table.company.links, new]
    await table.reload_links()
