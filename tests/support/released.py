"""The tables in tests/fixtures: serving them, and noting what they show, through the protocol alone.

tests/fixtures/make.py takes these notes from a release. The tests take them again from today's code.
"""

import asyncio
import gzip
import io
import json
import os
import re
import zipfile
from contextlib import AsyncExitStack, asynccontextmanager

import asyncpg

from affray_protocol.client import Client
from affray_protocol.links import Link
from affray_protocol.requests import Fights, History, Lines, ListFights, Replay, Replayed
from affray_protocol.transfers import upload_export
from affray_protocol.views import Card, pieces
from tests.support.server import ServerProcess, card, is_over, order

SQLITE, DUMP = "affray.sqlite.gz", "postgres.sql.gz"
# The GM's effects at every table. "Doomed" is secret, and the others adjust a number.
EFFECTS = ("Charm", "Fervour", "Mud", "Vigour", "Hex", "Rust", "Lurking", "Doomed")
MOST_MOVES = 3000


def notes_on(folder, game):
    return json.loads(gzip.decompress((folder / f"{game}.notes.json.gz").read_bytes()))


def export_of(folder, game):
    return folder / f"{game}.export.json.gz"


def with_plug_in(folder, scratch):
    """The environment in which `affray` finds the plug-in, as it was at the release."""
    for wheel in folder.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(scratch / "site")
    return os.environ | {"PYTHONPATH": str(scratch / "site"), "AFFRAY_DATABASE_URL": ""}


def server_for(folder, data, database=None, **more):
    """With real seeds and the plug-in. No limit slows a client that asks without pause."""
    flags = ["--limit", "busy_percent=100", "--limit", "frames_per_second=100000"]
    return ServerProcess(data, database, seed=None, flags=flags, env=with_plug_in(folder, data), **more)


def restore_sqlite(folder, data):
    (data / "affray.sqlite").write_bytes(gzip.decompress((folder / SQLITE).read_bytes()))


async def restore_postgres(folder, url):
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(gzip.decompress((folder / DUMP).read_bytes()).decode())
    finally:
        await connection.close()


def stored_links(server, notes):
    return {name: Link(server.url, notes["table"], secret) for name, secret in notes["secrets"].items()}


async def imported_links(server, export):
    async with Client(server.host) as host:
        reply = await upload_export(host, io.BytesIO(export.read_bytes()))
    links = {each.role: Link.parse(each.url) for each in reply.links}
    return {"GM": links["gm"], "spectator": links["watch"]}


@asynccontextmanager
async def connected(links):
    async with AsyncExitStack() as stack:
        yield {name: await stack.enter_async_context(Client(link)) for name, link in links.items()}


async def catch_up(client):
    """A reply comes after every patch that was sent before it."""
    await client.request(History(), Lines)


async def move(clients):
    """One answer as the bot suggests it: the player's own if that seat is among `clients`, else the GM's.

    Players declare as early as they can, so that theirs lie locked while the GM's are awaited.
    """
    gm = clients["GM"]
    players = {each.id: each.player for each in pieces(gm.view, Card)}
    unanswered = [each for each in gm.prompts if not each.locked]
    due = [each for each in unanswered if each.awaited or (each.sealed and not each.mine)]
    assert due, f"nobody can answer in {gm.view['phase']}"
    prompt = min(due, key=lambda each: (each.mine, each.name))
    client = clients.get(players.get(prompt.actor), gm)
    await client.answer(prompt.id, (await client.suggest(prompt.id)).answer)
    if client is not gm:
        await catch_up(gm)


async def play(clients, moves=MOST_MOVES, until=lambda: False):
    for _ in range(moves):
        if is_over(clients["GM"]) or until():
            break
        await move(clients)


def figures(view):
    """By each card's name: its numbers by their labels, and what else is no matter of wording."""
    return {
        each.name: {
            "numbers": numbers(each),
            "dice": [die.face for die in each.dice],
            "effects": sorted(tag.label for tag in each.tags if tag.label in EFFECTS),
            "side": each.side,
            "hidden": each.hidden,
            "out": each.out,
        }
        for each in pieces(view, Card)
    }


def numbers(card):
    found = {}
    for stat in (*card.details, *card.stats):
        if number := re.match(r"[+-]?\d+", stat.value.replace("−", "-")):
            found[stat.label] = int(number[0])
    for meter in card.meters:
        found |= {
            f"{meter.label} left": meter.value,
            f"{meter.label} at most": meter.max,
            f"{meter.label} alarm": meter.alarm,
        }
    return found


def position(client):
    """Where play stands."""
    return {
        "status": client.view["table"].status,
        "round": client.view["phase"].round if "phase" in client.view else 0,
        "asked": sorted([each.name, each.awaited, each.locked] for each in client.prompts),
        "cards": figures(client.view),
    }


def as_noted(lines):
    return [[line.text, line.detail, line.private] for line in lines]


async def whole_log(client):
    lines, more = list(client.log), client.mirror.more
    while more:
        page = await client.request(History(len(lines)), Lines)
        lines, more = [*page.lines, *lines], page.more
    return as_noted(lines)


async def replays(client):
    """For each fight, the steps that add to the log: their lines, and the cards."""
    found = []
    for fight in sorted((await client.request(ListFights(), Fights)).fights, key=lambda each: each.number):
        last = (await client.request(Replay(fight.number, 1), Replayed)).steps
        asked = (client.request(Replay(fight.number, step), Replayed) for step in range(1, last + 1))
        steps = [
            {"lines": as_noted(step.log[-step.fresh :]), "cards": figures(step.view)}
            for step in await asyncio.gather(*asked)
            if step.fresh
        ]
        found.append({"outcome": fight.outcome, "opened": fight.opened, "steps": steps})
    return found


async def after_each(gm, commands):
    """The position after each of these typed commands."""
    found = []
    for typed in commands:
        await order(gm, typed)
        found.append([typed, position(gm)])
    return found


def number_on(client, name, label):
    return numbers(card(client, name))[label]
