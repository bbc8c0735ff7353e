"""Replies to what a viewer asks of its table."""

from affray_protocol.errors import Refused
from affray_protocol.requests import (
    ArchiveAsk,
    Ask,
    Body,
    FileText,
    History,
    Invitations,
    Invite,
    Lines,
    Preview,
    ReadFile,
    Reissue,
    Seen,
    Suggest,
    ViewAs,
)
from affray_server import textfiles
from affray_server.engine import moves
from affray_server.engine.audiences import ONLOOKER, PLAYERS, SPECTATORS, Viewer
from affray_server.engine.kinds import SEAT
from affray_server.engine.menu.seats import FIRST_GM
from affray_server.engine.projection import Projection
from affray_server.engine.reader import Sight
from affray_server.net import links
from affray_server.net.admission import seat_newcomer
from affray_server.net.connection import Connection, TurnedAway
from affray_server.net.feed import RECENT_LINES
from affray_server.net.table import LiveTable

MAX_HISTORY = 50_000  # lines; an export has the rest
FOR_THE_GM = "That is for the GM."


async def reply_at_table(table: LiveTable, connection: Connection, ask: Ask) -> Body:
    feed = table.stage.feed_of(connection)
    if feed is None or connection not in feed.connections:
        raise TurnedAway("This connection has lost its seat.")
    viewer, is_gm = feed.projection.viewer, connection.role == "gm"
    match ask:
        case History():
            if not 0 <= ask.skip <= MAX_HISTORY:
                raise Refused(f"History goes back {MAX_HISTORY:,} lines. An export holds all of it.")
            async with feed.browsing:
                lines, more = await table.ledger.lines(viewer, feed.n, ask.skip, RECENT_LINES)
            return Lines(tuple(lines), more)
        case _ if isinstance(ask, ArchiveAsk):
            async with feed.browsing:
                return await table.archive.reply(feed, ask)
        case _ if not connection.seat:
            raise Refused("That is for those with a seat.")
        case Preview():
            return moves.preview(Sight(table.ruleset, table.stage.shown, viewer), ask)
        case Suggest():
            return moves.suggest(table.truth.sight(viewer), ask, table.chance)
        case ReadFile():
            return FileText(textfiles.decode(ask.data))
        case Reissue():
            return await _reissue(table, connection, ask)
        case Invite() if is_gm:
            return links.invitations(table.id, links.shared_secrets(table.company.links), connection.origins)
        case ViewAs() if is_gm:
            return await _view_as(table, viewer, ask.seat)
        case Invite() | ViewAs():
            raise Refused(FOR_THE_GM)
    raise Refused("That is for the host: ask it at /ws/host.")


async def _view_as(table: LiveTable, gm: Viewer, seat: str) -> Seen:
    if seat and not table.truth.get(SEAT, seat):
        raise Refused("There is no such seat.")
    viewer = table.truth.viewer_at(seat) if seat else ONLOOKER
    viewer = viewer._replace(through=gm.badges | PLAYERS | SPECTATORS)
    view, n = Projection(table.ruleset, table.stage.shown, viewer).view, table.ledger.latest.n
    lines, _ = await table.ledger.lines(viewer, n, 0, RECENT_LINES)
    return Seen(view, tuple(lines))


async def _reissue(table: LiveTable, connection: Connection, ask: Reissue) -> Invitations:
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
