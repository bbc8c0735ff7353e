"""Replies to a viewer's requests at its table. None of them changes the game."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.option_lists import encode_part
from affray_protocol.requests import (
    ArchiveAsk,
    Ask,
    Body,
    Done,
    Gesture,
    History,
    Invitations,
    Invite,
    Lines,
    Preview,
    ReadFile,
    ReadLine,
    Reissue,
    Seen,
    SendPing,
    Share,
    Suggest,
    Upload,
    ViewAs,
)
from affray_server import textfiles
from affray_server.commands import previews
from affray_server.commands.typed_lines import read_line
from affray_server.engine.audiences import ONLOOKER, PLAYERS, SPECTATORS, Viewer
from affray_server.engine.kinds import SEAT
from affray_server.engine.undo import retracted_in
from affray_server.history.event_log import RECENT_LINES
from affray_server.live import links
from affray_server.live.effort import LONG_TEXT, effort_of
from affray_server.live.table import LiveTable
from affray_server.net.admission import FOR_THE_GM
from affray_server.net.connection import Connection
from affray_server.net.invitations import invitations
from affray_server.net.pictures import receive_chunk
from affray_server.net.reissuing import reissue
from affray_server.threads import TEXT_WORKER, in_worker_thread
from affray_server.views.projection import view_of

MAX_HISTORY = 50_000  # lines; an export has the rest


async def reply_at_table(table: LiveTable, connection: Connection, ask: Ask) -> Body:
    feed = table.broadcaster.feed_with(connection)
    viewer, is_gm = feed.projection.viewer, connection.role == "gm"
    match ask:
        case History():
            if not 0 <= ask.skip <= MAX_HISTORY:
                raise Refused(f"History goes back {MAX_HISTORY:,} lines. An export holds all of it.")
            async with feed.browsing:
                lines, more = await table.event_log.lines(
                    viewer, feed.n, ask.skip, RECENT_LINES, connection.retracted
                )
            return Lines(tuple(lines), more)
        case _ if isinstance(ask, ArchiveAsk):
            async with feed.browsing:
                return await table.history.reply(ask, feed.projection, feed.n)
        case _ if not connection.seat:
            raise Refused("That is for players and GMs.")
        case Preview():
            if ask.keep:
                table.timer.keep_draft(connection.seat, ask.prompt, ask.answer)
            preview = partial(previews.preview, table.broadcaster.sight(viewer), ask)
            return await table.run_rules(preview, effort_of(table.ruleset, ask.answer))
        case ReadLine():
            read = partial(read_line, feed.projection.view, ask)
            return await in_worker_thread(read, TEXT_WORKER) if ask.line[LONG_TEXT:] else read()
        case Gesture():
            gesture = partial(previews.gesture, table.broadcaster.sight(viewer), ask)
            return await table.run_rules(gesture)
        case SendPing():
            table.pings.send(connection.seat, ask.at)
            return Done()
        case Suggest():
            suggest = partial(previews.suggest, table.broadcaster.sight(viewer), ask, table.random_source)
            return await table.run_rules(suggest)
        case ReadFile():
            return textfiles.decode(ask.data)
        case Upload():
            await receive_chunk(table, connection, ask)
            return Done()
        case Reissue():
            return await reissue(table, connection, ask)
        case Invite() if is_gm:
            return _invite(table, connection)
        case Share() if connection.is_host:
            await connection.sharing.share()
            return _invite(table, connection)
        case Share():
            raise Refused("Only the host can share the server. Start it with --share.")
        case ViewAs() if is_gm:
            return await _view_as(table, viewer, ask.seat)
        case Invite() | ViewAs():
            raise Refused(FOR_THE_GM)
    raise Refused("That is for the host: ask it at /ws/host.")


def _invite(table: LiveTable, connection: Connection) -> Invitations:
    sharing = connection.sharing
    moved = table.notices.take_address_notice(sharing.trouble)
    invited = invitations(table.id, links.shared_secrets(table.presence.links), connection.origins)
    can_share = connection.is_host and bool(invited.note) and not sharing.public_url
    return replace(invited, note=invited.note or moved, can_share=can_share)


async def _view_as(table: LiveTable, gm: Viewer, seat: str) -> Seen:
    if seat and not table.truth.get(SEAT, seat):
        raise Refused("There is no such seat.")
    viewer = table.truth.viewer_at(seat) if seat else ONLOOKER
    viewer = viewer._replace(through=gm.groups | PLAYERS | SPECTATORS)
    shown, n = table.broadcaster.shown, table.event_log.latest.n

    def encoded_view() -> dict[str, Any]:
        """Piece by piece: a GM's may take megabytes, and one call that encodes them would hold the GIL."""
        return {key: encode_part(piece).raw for key, piece in view_of(table.ruleset, shown, viewer).items()}

    view = await table.run_rules(encoded_view)
    lines, _ = await table.event_log.lines(viewer, n, 0, RECENT_LINES, retracted_in(shown))
    return Seen(view, tuple(lines))
