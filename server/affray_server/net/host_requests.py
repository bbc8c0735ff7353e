"""Replies to what concerns no one table. The host's key has been shown by now."""

import asyncio
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from affray_protocol.answers import checked_values
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.prompts import Option
from affray_protocol.requests import (
    Ask,
    Body,
    DeleteTable,
    Done,
    GameInfo,
    Games,
    ImportTable,
    ListGames,
    ListTables,
    OpenLesson,
    OpenTable,
    ReadFile,
    RecoverTable,
    Tables,
    TableSummary,
    Upload,
)
from affray_protocol.text import printable
from affray_server import textfiles
from affray_server.commands import moves
from affray_server.commands.seats import FIRST_GM
from affray_server.content.scenarios import Heading, Scenario, built_in, empty_scenario, read_scenario
from affray_server.content.sheets import filled_in, form, form_values, read_sheet
from affray_server.engine.audiences import ANY_GM
from affray_server.engine.facts import State
from affray_server.engine.game import Game
from affray_server.engine.kinds import TITLE
from affray_server.engine.plugins import ruleset_named, rulesets
from affray_server.engine.ruleset import Ruleset
from affray_server.history.codec import Unreadable, encode_commit, encode_snapshot
from affray_server.history.event_log import SNAPSHOT_EVERY, now
from affray_server.history.export_file import ExportReader, blaming, export_text, too_large
from affray_server.history.importing import check_commit, check_views, resume_import
from affray_server.net import links
from affray_server.net.admission import replace_link
from affray_server.net.connection import Connection
from affray_server.net.registry import TableRegistry, lesson_of, new_table_id, open_lesson
from affray_server.store import Commit, StoreUnavailable, TableRecord

CHANGED = (
    "The export is damaged: it does not match its checksum. Copy or export it again; "
    'or, if you edited it on purpose, empty its "sha256".'
)


def receive(registry: TableRegistry, chunk: Upload) -> None:
    """A chunk that comes again, after a reconnect, does no harm."""
    if not chunk.offset:
        registry.uploads.hold(chunk.id, bytearray())
    data, end = registry.uploads.get(chunk.id), chunk.offset + len(chunk.data)
    if not 0 <= chunk.offset <= len(data):
        raise Refused("Part of the upload is missing. Start it again.")
    if end > registry.limits.import_bytes:
        registry.uploads.take(chunk.id)
        raise too_large(registry.limits.import_bytes)
    data[chunk.offset : end] = chunk.data


async def import_table(registry: TableRegistry, export: str) -> tuple[str, dict[links.Kind, str]]:
    """Returns the new table's id and the secrets of its links."""
    file = ExportReader(export)
    id = new_table_id()
    commits, snapshots, state = await _read(file, id)
    if file.has_checksum and not file.intact:
        raise Unreadable(CHANGED)
    game = Game(file.ruleset, state, len(commits), ANY_GM, registry.random_source(len(commits)), {})
    try:
        arrival = encode_commit(
            file.ruleset, moves.decide(game, resume_import(edited=not file.has_checksum)), state
        )
        check_views(file.ruleset, game.state)
    except AffrayError as error:
        cause = repr(error.__cause__ or error)[:300]
        raise Unreadable(f"The export is damaged: the game in it cannot be played on ({cause}).") from None
    commits.append(Commit(id, len(commits) + 1, now(), f"import/{len(commits) + 1}", arrival))
    secrets = await registry.create(id, file.ruleset.id, printable(game.need(TITLE)), commits)
    with suppress(StoreUnavailable):  # the table is in, and snapshots are only a cache
        for n, snapshot in snapshots.items():
            await registry.store.save_snapshot(id, n, snapshot)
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


async def reply_to_host(registry: TableRegistry, connection: Connection, ask: Ask) -> Body:
    match ask:
        case ListGames():
            return Games(tuple(map(_game_info, rulesets())))
        case OpenTable():
            id, secrets = await registry.open_table(_scenario(ask), start=ask.start)
            return links.invitations(id, secrets, connection.origins)
        case OpenLesson():
            return links.invitations(*await open_lesson(registry, _game(ask.ruleset)), connection.origins)
        case Upload():
            receive(registry, ask)
            return Done()
        case ImportTable():
            data = bytes(registry.uploads.take(ask.id))
            export = await asyncio.to_thread(export_text, data, registry.limits.import_bytes)
            invitations = links.invitations(*await import_table(registry, export.text), connection.origins)
            return replace(invitations, warning=export.warning)
        case ListTables():
            return Tables(tuple(_summary(registry, each) for each in await registry.store.tables()))
        case RecoverTable() | DeleteTable() if await registry.store.table(ask.table) is None:
            raise Refused("There is no such table.")
        case RecoverTable():
            async with registry.visit(ask.table) as table:
                await replace_link(table, "gm", secret := links.new_secret(), FIRST_GM)
                secrets = {"gm": secret, **links.shared_secrets(table.presence.links)}
            return links.invitations(ask.table, secrets, connection.origins)
        case DeleteTable():
            await registry.delete(ask.table)
            return Done()
        case ReadFile():
            return textfiles.decode(ask.data)
    raise Refused("That is for a table: ask it at /ws/<table>.")


def _summary(registry: TableRegistry, record: TableRecord) -> TableSummary:
    """A new title is acknowledged just before the store's list has it."""
    table = registry.live.get(record.id)
    title = table.truth.need(TITLE) if table else record.title
    return TableSummary(record.id, title, record.ruleset, record.played)


def _game_info(ruleset: Ruleset[Any]) -> GameInfo:
    scenarios = {name: built_in(name, ruleset.id) for name in ruleset.scenarios()}
    options = tuple(Option(name, each.title, hint=each.about) for name, each in scenarios.items())
    fields = tuple(form(ruleset.options.shape(), running=True))
    lesson = Option(ruleset.id, taught.title, hint=taught.about) if (taught := lesson_of(ruleset)) else None
    usual = form_values(ruleset.options.shape()).items()
    presets = {
        name: {id: value for id, value in form_values(each.options).items() if (id, value) not in usual}
        for name, each in scenarios.items()
    }
    return GameInfo(ruleset.id, ruleset.name, ruleset.about, options, fields, lesson, presets)


def _game(name: str) -> Ruleset[Any]:
    return ruleset_named(name) if name else rulesets()[0]


def _scenario(ask: OpenTable) -> Scenario:
    if ask.file:
        scenario = read_scenario(ask.file, ask.ruleset)
    elif ask.scenario:
        scenario = built_in(ask.scenario, ask.ruleset)
    else:
        scenario = empty_scenario(_game(ask.ruleset))
    fields = form(scenario.options, running=True)
    given = checked_values(fields, ask.options)
    changed = [field for field in fields if field.id in ask.options]
    title = read_sheet(Heading, {"title": ask.title}).title or scenario.title
    return scenario._replace(title=title, options=filled_in(scenario.options, changed, given))
