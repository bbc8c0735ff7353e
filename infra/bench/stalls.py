"""Can anything that one table does hold up another?

    .venv/bin/python infra/bench/stalls.py [--database URL] [--game ID] [--commands N]

One table plays on, while another process does the heaviest things that a table can: in each game, with 200
fighters, before a GM, four players and a spectator; in a cave of 5,000 walls; and with a campaign of 5,000
commands. It exits with 1 if any step delays a command by more than 50 ms.
"""

import argparse
import asyncio
import io
import secrets
import sys
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import moves
import rounds
from affray_protocol.client import Client
from affray_protocol.library import Found, SearchLibrary
from affray_protocol.links import Link
from affray_protocol.prompts import Answer
from affray_protocol.requests import (
    DeleteTable,
    Done,
    Fights,
    Invitations,
    ListFights,
    OpenTable,
    Replay,
    Replayed,
    Seen,
    ViewAs,
)
from affray_protocol.transfers import download_export, upload_export
from affray_protocol.views import Card, Seat, pieces
from affray_server.content.scenario_writer import write_scenario
from affray_server.engine.plugins import ruleset_named, rulesets
from affray_server.engine.roster import MAX_COMBATANTS
from affray_server.live.registry import TableRegistry
from affray_server.settings import Settings
from affray_server.store import open_store
from bystander import MOST_DELAY, Server, Steps, delays_during, serving
from lineups import HEROES, battle, name_for
from longevity import Campaign

IDLE_SECONDS = 1  # after which an empty table leaves the server's memory
PASTE = "\n".join(f"1 {name_for(n)} AC 6, HD 1, #AT 1, D 1-6, MV 120', ML 8" for n in range(MAX_COMBATANTS))


async def opened(host: Client, ask: OpenTable) -> dict[str, str]:
    return {each.role: each.url for each in (await host.request(ask, Invitations)).links}


async def first_searches(host: Client, games: list[str], step: Steps) -> None:
    for game in games:
        async with Client((await opened(host, OpenTable(game)))["gm"]) as gm:
            with step(f"{game}: the first bestiary search"):
                await gm.request(SearchLibrary("orc"), Found)


async def long_paste(host: Client, step: Steps) -> None:
    async with Client((await opened(host, OpenTable("classic")))["gm"]) as gm:
        with step("Pasting 200 lines"):
            await gm.preview("", paste := Answer("paste", {"text": PASTE, "side": "Foes"}))
            await gm.command(paste)
        assert len(pieces(gm.view, Card)) == MAX_COMBATANTS


async def crowded_fight(host: Client, game: str, step: Steps) -> None:
    ruleset = ruleset_named(game)
    file = write_scenario(ruleset, battle(ruleset, MAX_COMBATANTS).combatants)
    async with AsyncExitStack() as stack:
        with step(f"{game}: opening, and joining"):
            links = await opened(host, OpenTable(file=file, start=True))
            gm = await stack.enter_async_context(Client(links["gm"], edits=True))
            players = [
                await stack.enter_async_context(Client(links["players"], name=name, edits=True))
                for name in HEROES
            ]
            await stack.enter_async_context(Client(links["watch"], edits=True))
        with step(f"{game}: accept, and four answers"):
            for _ in range(2):
                if any(each.mine and not each.locked for each in gm.prompts):
                    await gm.command(Answer("accept"))
                for player in players:
                    await player.command(Answer("say", {"text": "Ready."}))  # its view is then up to date
                    for prompt in [each for each in player.prompts if each.awaited][:1]:
                        await player.answer(prompt.id, (await player.suggest(prompt.id)).answer)
        with step(f"{game}: view-as"):
            for seat in ["", *(each.id for each in pieces(gm.view, Seat))]:
                await gm.request(ViewAs(seat), Seen)
        with step(f"{game}: a replay"):
            await gm.request(Replay(1), Replayed)
        with step(f"{game}: an export, and its import"):
            await upload_export(host, io.BytesIO((await download_export(gm))[1]))
    with step(f"{game}: leaving, loading, and an undo"):
        await asyncio.sleep(IDLE_SECONDS + 0.2)
        async with Client(links["gm"]) as gm:
            await gm.command(Answer("undo"))


async def cave_fight(server: Server, game: str, step: Steps) -> None:
    side = moves.Side(rounds.Server(server.pid, server.host, Path(server.data)))
    async with AsyncExitStack() as stack:
        with step(f"{game}: moves among 5,000 walls"):
            await side.sit_down(stack, moves.scenario(game, 0, cave=True))
            while await side.play(game):
                pass


async def long_campaign(host: Client, link: Link, step: Steps) -> None:
    async with AsyncExitStack() as stack:
        with step("A campaign: loading"):
            gm = await stack.enter_async_context(Client(link))
        with step("A campaign: listing fights, and a replay"):
            await gm.request(Replay((await gm.request(ListFights(), Fights)).fights[-1].number), Replayed)
        with step("A campaign: an export"):
            _, export = await download_export(gm)
    with step("A campaign: an import"):
        await upload_export(host, io.BytesIO(export))
    with step("A campaign: deleting it"):
        await host.request(DeleteTable(link.table), Done)


async def script(games: list[str], campaign: tuple[str, str] | None, server: Server, step: Steps) -> None:
    async with Client(server.host) as host:
        await first_searches(host, games, step)
        await long_paste(host, step)
        for game in games:
            await crowded_fight(host, game, step)
            if game in moves.SHEETS:
                await cave_fight(server, game, step)
        if campaign:
            await long_campaign(host, Link(server.host.origin, *campaign), step)


async def stored_campaign(data: str, database: str | None, commands: int) -> tuple[str, str]:
    """Its id, and its GM's secret."""
    campaign, store = (
        Campaign(secrets.token_hex(8), commands, "goblins"),
        await open_store(database, Path(data)),
    )
    try:
        return campaign.id, (await campaign.move_into(TableRegistry(store, Settings())))["gm"]
    finally:
        await store.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--database", help="a Postgres URL, in place of SQLite")
    parser.add_argument("--game", action="append", help="only this game; may be given again")
    parser.add_argument("--commands", type=int, default=5000, help="of the campaign; 0 leaves it out")
    options = parser.parse_args()
    games = options.game or [each.id for each in rulesets()]
    with tempfile.TemporaryDirectory() as data:
        campaign = None
        if options.commands:
            campaign = asyncio.run(stored_campaign(data, options.database, options.commands))
        with serving(data, options.database, "--limit", f"idle_seconds={IDLE_SECONDS}") as server:
            delays = asyncio.run(delays_during(partial(script, games, campaign), server))
    late = [name for name, delay in delays.items() if delay > MOST_DELAY]
    print(f"Over {MOST_DELAY} ms: {'; '.join(late)}." if late else f"No delay is over {MOST_DELAY} ms.")
    sys.exit(bool(late))


if __name__ == "__main__":
    main()
