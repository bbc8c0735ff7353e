"""Pictures at a table: who may send one, and who may fetch which."""

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import CHUNK, UPLOAD, Chunk, FetchPicture, Upload
from affray_protocol.views import Battlefield, Card, View
from affray_server.commands import moves
from affray_server.commands.menu import commands_of
from affray_server.commands.pictures import PictureCommand
from affray_server.engine.agenda import run_agenda
from affray_server.engine.backdrop import covered_boxes
from affray_server.engine.field import LAYOUT, open_layout
from affray_server.engine.game import Game
from affray_server.engine.reader import Reader
from affray_server.live.broadcast import PendingAck
from affray_server.live.effort import Effort
from affray_server.live.picture_service import PictureRequest
from affray_server.live.table import LiveTable
from affray_server.net.connection import Connection
from affray_server.pictures.jobs import MAP_FILE_BYTES, MAP_TOO_LARGE, PORTRAIT_BYTES

MOST_UPLOADS = 12  # under way at one table, before players must wait
NOT_IN_VIEW = "There is no such picture in your view."


async def receive_chunk(table: LiveTable, connection: Connection, chunk: Upload) -> None:
    most, too_large = MAP_FILE_BYTES, MAP_TOO_LARGE
    if connection.role != "gm":
        most, too_large = PORTRAIT_BYTES, f"A portrait's file may have {PORTRAIT_BYTES >> 20} MB."
        if len({*table.uploads.senders, connection.seat}) > MOST_UPLOADS and not chunk.offset:
            raise Refused("Too many pictures are being sent to this table. Try again in a few minutes.")
    await table.uploads.receive(connection.seat, chunk, most, Refused(too_large))


def names_an_upload(table: LiveTable, answer: Answer) -> bool:
    return UPLOAD in answer.values and isinstance(
        commands_of(table.ruleset).get(answer.action), PictureCommand
    )


async def play_with_upload(table: LiveTable, connection: Connection, id: str, answer: Answer) -> None:
    """Stores the picture, and then plays the command that names it. The table plays on meanwhile."""
    async with table.upload_lock:  # a command that is sent again waits to learn how the first one fared
        try:
            move = await _move_with_picture(table, connection, answer)
        except Refused as refusal:
            move = _refusing(refusal)  # the table still acknowledges one that it has applied before
        await table.play(f"{connection.seat}:{id}", move, PendingAck(connection, id, Effort.READING))


async def _move_with_picture(table: LiveTable, connection: Connection, answer: Answer) -> moves.Move:
    table.check_writable()
    viewer = table.broadcaster.feed_with(connection).projection.viewer
    with moves.rules_running():
        command, legal = moves.vetted_command(table.truth.sight(viewer), answer)
    assert isinstance(command, PictureCommand)
    if not (upload := legal.text(UPLOAD)):
        return moves.run_command(answer)
    async with table.uploads.finished(connection.seat, upload) as file:
        player = "" if connection.role == "gm" else connection.seat
        picture = await table.pictures.add(table.id, command.job, file, player)

    def move(game: Game) -> None:
        command.apply(game, moves.vetted_command(game.sight(game.by), answer)[1], picture)
        run_agenda(game)

    return move


def _refusing(refusal: Refused) -> moves.Move:
    def move(_: Game) -> None:
        raise refusal

    return move


async def fetch_picture(table: LiveTable, connection: Connection, ask: FetchPicture) -> Chunk:
    """Only what the asker is shown, in its view or in its replay of a fight. No id opens anything else."""
    feed = table.broadcaster.feed_with(connection)
    shown, is_gm = feed.projection, connection.role == "gm"
    request = _map_in(Reader(table.ruleset, shown.state), ask.id, is_gm) or _portrait_in(shown.view, ask.id)
    if not request and ask.fight:
        async with feed.browsing:
            frames = await table.history.frames(ask.fight, shown, feed.n)
            if frame := next((each for each in frames if _shows(each.view, ask.id)), None):
                request = _portrait_in(frame.view, ask.id)
            if frame and not request:
                state = (await table.event_log.states_up_to(frame.n))[frame.n]
                request = _map_in(Reader(table.ruleset, state), ask.id, is_gm)
    if not request:
        raise Refused(NOT_IN_VIEW)
    start = max(ask.offset, 0)
    return Chunk((await table.pictures.encoded(request))[start : start + CHUNK])


def _map_in(truth: Reader, id: str, is_gm: bool) -> PictureRequest | None:
    """The GM may have the players' picture too, to see the table as they do."""
    layout, public = truth.get(LAYOUT), open_layout(truth).backdrop
    if not (layout and layout.backdrop):
        return None
    if public and public.picture == id:
        return PictureRequest(layout.backdrop.picture, covered_boxes(layout))
    return PictureRequest(id, ()) if is_gm and layout.backdrop.picture == id else None


def _portrait_in(view: View, id: str) -> PictureRequest | None:
    return (
        PictureRequest(id) if id and any(type(p) is Card and p.picture == id for p in view.values()) else None
    )


def _shows(view: View, id: str) -> bool:
    field = view.get("field")
    backdrop = field.backdrop if isinstance(field, Battlefield) else None
    return bool((backdrop and backdrop.picture == id) or _portrait_in(view, id))
