"""Replies to the host, who lists, opens, imports and deletes tables."""

import asyncio
from contextlib import nullcontext
from functools import partial

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.requests import (
    Ask,
    Body,
    DeleteTable,
    Done,
    Games,
    ImportTable,
    Invitations,
    ListGames,
    ListPlayers,
    ListTables,
    OpenLesson,
    OpenTable,
    Players,
    PlayerSummary,
    ReadFile,
    RecoverTable,
    Tables,
    TableSummary,
    Upload,
)
from affray_server import textfiles
from affray_server.commands.seats import FIRST_GM
from affray_server.content.catalog import chosen_scenario, game_info, ruleset_or_first
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.kinds import CONTROL, FIGHT, SEAT, TITLE
from affray_server.engine.plugins import rulesets
from affray_server.engine.reader import Reader
from affray_server.history.export_source import ExportSource, too_large
from affray_server.history.transfers import MOST_HELD
from affray_server.live import links
from affray_server.live.opening import import_table, open_lesson, open_solo, open_table
from affray_server.live.registry import TableRegistry
from affray_server.net.connection import Connection
from affray_server.net.invitations import Origins, invitations
from affray_server.net.reissuing import replace_link
from affray_server.store import TableRecord
from affray_server.threads import TEXT_WORKER, in_worker_thread


async def reply_to_host(registry: TableRegistry, connection: Connection, ask: Ask) -> Body:
    match ask:
        case ListGames():
            return Games(tuple(map(game_info, rulesets())))
        case OpenTable():
            scenario = await in_worker_thread(partial(chosen_scenario, ask), TEXT_WORKER)
            async with registry.uploads.finished(ask.map, ask.map) if ask.map else nullcontext() as file:
                opening = open_solo if ask.solo else open_table
                id, secrets = await opening(registry, scenario, start=ask.start, map_file=file)
            return invitations(id, secrets, connection.origins)
        case OpenLesson():
            id, secrets = await open_lesson(registry, ruleset_or_first(ask.ruleset))
            return invitations(id, secrets, connection.origins)
        case Upload():
            await _receive_chunk(registry, ask)
            return Done()
        case ImportTable():
            return await _import_upload(registry, ask.id, connection.origins)
        case ListTables():
            return Tables(tuple(_summary(registry, each) for each in await registry.store.tables()))
        case ListPlayers():
            return _players(await registry.read(ask.table))
        case RecoverTable() | DeleteTable() if await registry.store.table(ask.table) is None:
            raise Refused("There is no such table.")
        case RecoverTable():
            async with registry.use(ask.table) as table:
                await replace_link(table, "gm", secret := links.new_secret(), FIRST_GM)
                secrets = {"gm": secret, **links.shared_secrets(table.presence.links)}
            return invitations(ask.table, secrets, connection.origins)
        case DeleteTable():
            await registry.delete(ask.table)
            return Done()
        case ReadFile():
            return textfiles.decode(ask.data)
    raise Refused("That is for a table: ask it at /ws/<table>.")


async def _receive_chunk(registry: TableRegistry, chunk: Upload) -> None:
    uploads, most = registry.uploads, registry.limits.import_bytes
    await uploads.receive(chunk.id, chunk, most, too_large(most))
    for oldest in uploads.senders[:-MOST_HELD]:
        uploads.drop(oldest)


async def _import_upload(registry: TableRegistry, upload: str, origins: Origins) -> Invitations:
    async with registry.uploads.finished(upload, upload) as file:
        export = await asyncio.to_thread(ExportSource, file, registry.limits.import_bytes)
        id, secrets = await import_table(registry, export)
    return replace(invitations(id, secrets, origins), warning=export.warning)


def _players(table: Reader) -> Players:
    """As a spectator sees them, since the host may be one of the players."""
    sight = table.sight(ONLOOKER)
    players = tuple(
        PlayerSummary(
            each.name, tuple(c.name for c in sight.combatants() if sight.get(CONTROL, c.id) == seat)
        )
        for seat, each in sight.all(SEAT).items()
        if each.role == "player"
    )
    return Players(players, sight.need(FIGHT).number, sight.fighting)


def _summary(registry: TableRegistry, record: TableRecord) -> TableSummary:
    """A new title is acknowledged just before the store's list has it."""
    table = registry.live.get(record.id)
    title = table.truth.need(TITLE) if table else record.title
    return TableSummary(record.id, title, record.ruleset, record.played)
