"""Replies to what concerns no one table. The host's key has been shown by now."""

from typing import Any

from affray_protocol.answers import checked_values
from affray_protocol.errors import Refused
from affray_protocol.prompts import Option
from affray_protocol.requests import (
    Ask,
    Body,
    DeleteTable,
    Done,
    FileText,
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
from affray_server import textfiles
from affray_server.commands.seats import FIRST_GM
from affray_server.content.scenarios import Heading, Scenario, built_in, empty_scenario, read_scenario
from affray_server.content.sheets import filled_in, form, form_values, read_sheet
from affray_server.engine.kinds import TITLE
from affray_server.engine.plugins import ruleset_named, rulesets
from affray_server.engine.ruleset import Ruleset
from affray_server.net import links
from affray_server.net.connection import Connection
from affray_server.net.hall import Hall
from affray_server.net.importing import import_table, receive
from affray_server.net.lessons import lesson_of, open_lesson
from affray_server.net.reissuing import replace_link
from affray_server.store import TableRecord


async def reply_to_host(hall: Hall, connection: Connection, ask: Ask) -> Body:
    match ask:
        case ListGames():
            return Games(tuple(map(_game_info, rulesets())))
        case OpenTable():
            id, secrets = await hall.open_table(_scenario(ask), start=ask.start)
            return links.invitations(id, secrets, connection.origins)
        case OpenLesson():
            return links.invitations(*await open_lesson(hall, _game(ask.ruleset)), connection.origins)
        case Upload():
            receive(hall, ask)
            return Done()
        case ImportTable():
            return links.invitations(*await import_table(hall, ask.id), connection.origins)
        case ListTables():
            return Tables(tuple(_summary(hall, each) for each in await hall.store.tables()))
        case RecoverTable() | DeleteTable() if await hall.store.table(ask.table) is None:
            raise Refused("There is no such table.")
        case RecoverTable():
            async with hall.visit(ask.table) as table:
                await replace_link(table, "gm", secret := links.new_secret(), FIRST_GM)
                secrets = {"gm": secret, **links.shared_secrets(table.company.links)}
            return links.invitations(ask.table, secrets, connection.origins)
        case DeleteTable():
            await hall.delete(ask.table)
            return Done()
        case ReadFile():
            return FileText(textfiles.decode(ask.data))
    raise Refused("That is for a table: ask it at /ws/<table>.")


def _summary(hall: Hall, record: TableRecord) -> TableSummary:
    """A new title is acknowledged just before the store's list has it."""
    table = hall.live.get(record.id)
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
