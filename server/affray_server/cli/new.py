"""`affray new`: opens a table, or a guided first fight, on a running server."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from affray_protocol.client import Client
from affray_protocol.errors import Refused
from affray_protocol.links import Link
from affray_protocol.requests import Invitations, OpenLesson, OpenTable
from affray_server import textfiles
from affray_server.cli import hosting
from affray_server.cli.options import DataOption, JsonOption
from affray_server.content.scenarios import names_a_file


def new(
    scenario: Annotated[
        str, typer.Argument(metavar="SCENARIO", help="A scenario file, or a built-in one's name.")
    ] = "",
    ruleset: Annotated[str, typer.Option(metavar="ID", help="The game, for an empty table.")] = "",
    server: hosting.ServerOption = "",
    start: Annotated[bool, typer.Option("--start", help="Also begin the fight.")] = False,
    title: Annotated[str, typer.Option(metavar="TEXT", help="In place of the scenario's own.")] = "",
    lesson: Annotated[
        bool, typer.Option("--lesson", help="A guided first fight against the bot, for one player.")
    ] = False,
    data: DataOption = None,
    as_json: JsonOption = False,
) -> None:
    """Open a table on a running server, and print its links. With no scenario, the table is empty.

    Example: affray new duel --start
    """
    if lesson and (scenario or title):
        raise Refused("The lesson has its own scenario and title. Give --lesson alone, or with --ruleset.")
    ask: OpenTable | OpenLesson
    if from_file := names_a_file(scenario):
        ask = OpenTable(ruleset, file=textfiles.read(Path(scenario)) or " ", title=title, start=start)
    else:
        ask = OpenLesson(ruleset) if lesson else OpenTable(ruleset, scenario, title=title, start=start)
    try:
        invitations = asyncio.run(_open(hosting.host_link(server, data), ask))
    except Refused as refusal:
        raise Refused(f"{scenario}: {refusal}" if from_file else str(refusal)) from None
    if lesson and not as_json:
        seat = next(link.url for link in invitations.links if link.role == "seat")
        print(f'Open your seat in a browser, or in a terminal with:\n  affray join "{seat}"')
    else:
        hosting.print_links(invitations, as_json=as_json)
        if invitations.note and not as_json:
            print(invitations.note)


async def _open(link: Link, ask: OpenTable | OpenLesson) -> Invitations:
    async with Client(link) as host:
        return await host.request(ask, Invitations)
