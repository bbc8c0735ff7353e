"""Taking in an exported table. All of the file is read and checked before any of it is stored."""

import asyncio
from contextlib import suppress

from affray_protocol.errors import AffrayError, Refused
from affray_protocol.requests import Upload
from affray_protocol.text import printable
from affray_server.commands import moves
from affray_server.engine.audiences import ANY_GM
from affray_server.engine.facts import State
from affray_server.engine.game import Game
from affray_server.engine.kinds import TITLE
from affray_server.history.codec import Unreadable, encode_commit, encode_snapshot
from affray_server.history.event_log import SNAPSHOT_EVERY, now
from affray_server.history.export_file import ExportReader, blaming
from affray_server.history.importing import arriving, check_commit, check_views
from affray_server.history.unpacking import export_text, too_large
from affray_server.net import links
from affray_server.net.hall import Hall, new_table_id
from affray_server.store import Commit, StoreUnavailable

CHANGED = (
    "The export is damaged: it does not match its checksum. Copy or export it again; "
    'or, if you edited it on purpose, empty its "sha256".'
)


def receive(hall: Hall, chunk: Upload) -> None:
    """A chunk that comes again, after a reconnect, does no harm."""
    if not chunk.offset:
        hall.uploads.hold(chunk.id, bytearray())
    data, end = hall.uploads.get(chunk.id), chunk.offset + len(chunk.data)
    if not 0 <= chunk.offset <= len(data):
        raise Refused("Part of the upload is missing. Start it again.")
    if end > hall.limits.import_bytes:
        hall.uploads.take(chunk.id)
        raise too_large(hall.limits.import_bytes)
    data[chunk.offset : end] = chunk.data


async def import_table(hall: Hall, upload: str) -> tuple[str, dict[links.Kind, str]]:
    """Returns the new table's id and the secrets of its links."""
    file = ExportReader(
        await asyncio.to_thread(export_text, bytes(hall.uploads.take(upload)), hall.limits.import_bytes)
    )
    id = new_table_id()
    commits, snapshots, state = await _read(file, id)
    if file.has_checksum and not file.intact:
        raise Unreadable(CHANGED)
    game = Game(file.ruleset, state, len(commits), ANY_GM, hall.random_source(len(commits)), {})
    try:
        arrival = encode_commit(
            file.ruleset, moves.decide(game, arriving(edited=not file.has_checksum)), state
        )
        check_views(file.ruleset, game.state)
    except AffrayError as error:
        cause = repr(error.__cause__ or error)[:300]
        raise Unreadable(f"The export is damaged: the game in it cannot be played on ({cause}).") from None
    commits.append(Commit(id, len(commits) + 1, now(), f"import/{len(commits) + 1}", arrival))
    secrets = await hall.create(id, file.ruleset.id, printable(game.need(TITLE)), commits)
    with suppress(StoreUnavailable):  # the table is in, and snapshots are only a cache
        for n, snapshot in snapshots.items():
            await hall.store.save_snapshot(id, n, snapshot)
    return id, secrets


async def _read(file: ExportReader, table: str) -> tuple[list[Commit], dict[int, bytes], State]:
    commits: list[Commit] = []
    snapshots: dict[int, bytes] = {}
    state: State = {}
    for n, at, entry, after in file.commits():
        with blaming(n):
            check_commit(file.ruleset, n, entry, after)
            body, state = encode_commit(file.ruleset, entry, state), after
            # A time to come would keep a delayed stream waiting for it.
            commits.append(Commit(table, n, min(at, now()), f"import/{n}", body))
        if n % SNAPSHOT_EVERY == 0:
            snapshots[n] = encode_snapshot(file.ruleset, state)
        await asyncio.sleep(0)
    if not commits:
        raise Unreadable("The export is damaged: it has no commits.")
    return commits, snapshots, state
