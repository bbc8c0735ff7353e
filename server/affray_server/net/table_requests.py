"""Replies to what a viewer asks of its table."""

from functools import partial

from affray_protocol.errors import Refused
from affray_protocol.requests import (
    ArchiveAsk,
    Ask,
    Body,
    History,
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
from affray_server.commands import moves
from affray_server.engine.audiences import ONLOOKER, PLAYERS, SPECTATORS, Viewer
from affray_server.engine.kinds import SEAT
from affray_server.engine.reader import Sight
from affray_server.history.event_log import RECENT_LINES
from affray_server.net import links
from affray_server.net.admission import FOR_THE_GM, reissue
from affray_server.net.connection import Connection
from affray_server.net.limits import has_long_text, in_worker_thread
from affray_server.net.table import LiveTable
from affray_server.views.projection import Projection

MAX_HISTORY = 50_000  # lines; an export has the rest


async def reply_at_table(table: LiveTable, connection: Connection, ask: Ask) -> Body:
    feed = table.broadcaster.feed_with(connection)
    viewer, is_gm = feed.projection.viewer, connection.role == "gm"
    match ask:
        case History():
            if not 0 <= ask.skip <= MAX_HISTORY:
                raise Refused(f"History goes back {MAX_HISTORY:,} lines. An export holds all of it.")
            async with feed.browsing:
                lines, more = await table.event_log.lines(viewer, feed.n, ask.skip, RECENT_LINES)
            return Lines(tuple(lines), more)
        case _ if isinstance(ask, ArchiveAsk):
            async with feed.browsing:
                return await table.archive.reply(ask, feed.projection, feed.n)
        case _ if not connection.seat:
            raise Refused("That is for those with a seat.")
        case Preview():
            if ask.keep:
                table.timer.keep_draft(table.truth, connection.seat, ask.prompt, ask.answer)
            preview = partial(moves.preview, Sight(table.ruleset, table.broadcaster.shown, viewer), ask)
            return (
                await in_worker_thread(preview, connection.cpu_quota)
                if has_long_text(ask.answer)
                else preview()
            )
        case Suggest():
            return moves.suggest(table.truth.sight(viewer), ask, table.random_source)
        case ReadFile():
            return textfiles.decode(ask.data)
        case Reissue():
            return await reissue(table, connection, ask)
        case Invite() if is_gm:
            return links.invitations(table.id, links.shared_secrets(table.presence.links), connection.origins)
        case ViewAs() if is_gm:
            return await _view_as(table, viewer, ask.seat)
        case Invite() | ViewAs():
            raise Refused(FOR_THE_GM)
    raise Refused("That is for the host: ask it at /ws/host.")


async def _view_as(table: LiveTable, gm: Viewer, seat: str) -> Seen:
    if seat and not table.truth.get(SEAT, seat):
        raise Refused("There is no such seat.")
    viewer = table.truth.viewer_at(seat) if seat else ONLOOKER
    viewer = viewer._replace(through=gm.groups | PLAYERS | SPECTATORS)
    view, n = Projection(table.ruleset, table.broadcaster.shown, viewer).view, table.event_log.latest.n
    lines, _ = await table.event_log.lines(viewer, n, 0, RECENT_LINES)
    return Seen(view, tuple(lines))
