"""Played tables, put into a running server's store without the time that sockets would take."""

import io
import secrets

from affray_protocol.client import Client
from affray_protocol.links import Link
from affray_protocol.transfers import download_export, upload_export
from affray_server.engine.kinds import SEAT, TITLE
from affray_server.live import links
from affray_server.live.opening import create_table
from affray_server.store import Commit
from tests.support.rehearsing import table_for


async def hosted(house, table):
    """Links to a copy of an offline table: by role, and by the name of each player's seat."""
    id = secrets.token_hex(8)
    commits = [Commit(id, n, 1, str(n), body) for n, body in enumerate(table.commits(), 1)]
    found = await create_table(house.registry, id, table.ruleset.id, table.truth.need(TITLE), commits)
    for seat, participant in table.truth.all(SEAT).items():
        if participant.role == "player":
            found[participant.name] = secret = links.new_secret()
            await house.registry.store.replace_links(id, (), [links.stored_link(id, "seat", secret, seat)])
    return {name: str(Link(house.url, id, secret)) for name, secret in found.items()}


async def exported(link):
    async with Client(link) as gm:
        return (await download_export(gm))[1]


async def imported(house, data):
    async with Client(house.host) as host:
        return {each.role: each.url for each in (await upload_export(host, io.BytesIO(data))).links}


def let_bots_answer(table, answers):
    for _ in range(answers):
        if table.truth.fighting:
            table.let_bot_answer(*table.due()[0])


def long_duel():
    """One that no lucky blow ends early."""
    table = table_for("duel")
    for name in ("Hugin", "Snöri"):
        table.command(f"set {name} health 500 10 6")
    return table


def spoil(document, rng):
    """Changes or removes one value, anywhere."""
    holder = document["commits"]
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (holder[key] and isinstance(holder[key], dict | list)) or rng.random() < 0.1:
            break
        holder = holder[key]
    if rng.random() < 0.3:
        del holder[key]
    else:
        holder[key] = rng.choice(
            [None, True, -1, 0, 7, 2**70, 1.5, "", "gm", "\0", [], {}, [[]], {"step": "x"}]
        )
