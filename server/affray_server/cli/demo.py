"""`affray demo`: bots play the adventure, or one fight, through real sockets."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.console import Console

from affray_protocol.client import Client
from affray_protocol.links import Link
from affray_protocol.prompts import Answer
from affray_protocol.text import counted
from affray_protocol.views import Card, Line, Phase, TableInfo, commands, piece, pieces
from affray_server import disk
from affray_server.cli import process
from affray_server.cli.log_lines import tell
from affray_server.cli.sample import sample_scenario
from affray_server.commands.adventure import NextScene
from affray_server.content.adventures import adventure_named
from affray_server.content.scenarios import Scenario, find_scenario
from affray_server.folder import data_folder
from affray_server.live import links
from affray_server.live.opening import open_table
from affray_server.net.server import running
from affray_server.settings import Limits, Settings
from affray_server.store import open_store

PAUSE = 0.25  # seconds a line, on a terminal


def demo(
    ruleset: Annotated[str, typer.Option(metavar="ID", help="The game.")] = "",
    scenario: Annotated[
        str, typer.Option(metavar="SCENARIO", help="A file, or another built-in scenario.")
    ] = "",
    seed: Annotated[int | None, typer.Option(metavar="N", help="The same seed plays the same fight.")] = None,
    database: Annotated[
        str | None, typer.Option(metavar="URL", help="Keep the table in this Postgres.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the table in this data folder.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="No pauses; the result as JSON.")] = False,
) -> None:
    """Watch bots play the game's adventure, or else one fight, on a server of their own.

    Example: affray demo --ruleset lost-songs --seed 7
    """
    if scenario:
        chosen = adventure_named(scenario, ruleset) or find_scenario(scenario, ruleset)
    else:
        chosen = sample_scenario(ruleset)
    seed = secrets.randbits(64) if seed is None else seed
    settings = Settings(port=0, seed=seed, limits=Limits(frames_per_second=1_000_000, busy_percent=100))
    process.set_up_logging()
    with TemporaryDirectory() as scratch:
        folder, kept = data_folder(data or Path(scratch)), bool(data or database)
        process.run(
            _demo(chosen, settings, folder, database, kept=kept, console=None if as_json else Console())
        )


async def _demo(
    scenario: Scenario,
    settings: Settings,
    folder: Path,
    database: str | None,
    *,
    kept: bool,
    console: Console | None,
) -> None:
    async with AsyncExitStack() as stack:
        store = await open_store(database, folder)
        stack.push_async_callback(store.close)
        server = await stack.enter_async_context(running(store, settings))
        with disk.reading(Path(scenario.map)) if scenario.map else nullcontext() as file:
            id, keys = await open_table(server.registry, scenario, start=False, map_file=file)

        async def come(kind: links.Kind, name: str = "") -> Client:
            return await stack.enter_async_context(
                Client(Link(server.origins.own, id, keys[kind]), name=name)
            )

        gm = await come("gm")
        names = sorted(card.name for card in pieces(gm.view, Card) if not card.npc and not card.hidden)
        players = [await come("players", name) for name in names]
        rounds = await _play(gm, players, scenario, console)
        table = piece(gm.view, TableInfo)
        assert table
        stored = len(await store.commits(id))
        if console is None:
            result = {"ruleset": table.ruleset, "rounds": rounds, "winner": table.winner or None}
            print(json.dumps(result | {"commands": stored}))
        else:
            console.print(f"\n{counted(rounds, 'round')}, and {stored} commands stored.", highlight=False)
            afterwards = (
                f"The table is kept in {store.description}." if kept else "To play: affray serve --sample"
            )
            console.print(afterwards, markup=False, highlight=False)


async def _play(gm: Client, players: list[Client], scenario: Scenario, console: Console | None) -> int:
    """Plays each fight until the party loses one, and returns the rounds of them all."""
    shown, rounds = len(gm.log), 0

    async def narrate() -> None:
        nonlocal shown
        lines, shown = gm.log[shown:], len(gm.log)
        await _narrate(console, lines)

    for scene in scenario.scenes[:1]:
        await _narrate(console, [Line(scene.title, tone="heading"), Line(scene.read_aloud)])
    for _ in range(sum(bool(scene.foes) for scene in scenario.scenes) or 1):
        await gm.command(Answer("start"))
        await _fight(gm, players, narrate)
        phase = piece(gm.view, Phase)
        rounds += phase.round if phase else 0
        if not any(each.id == NextScene.id for each in commands(gm.view)):
            break
        await gm.command(Answer(NextScene.id))
        await narrate()
    return rounds


async def _fight(gm: Client, players: list[Client], narrate: Callable[[], Awaitable[None]]) -> None:
    """One answer at a time, so that a seed repeats. The GM's view says whose turn it is."""
    while True:
        await narrate()
        hidden = {card.id for card in pieces(gm.view, Card) if card.hidden}
        due = [p for p in gm.prompts if not p.locked and (p.awaited or not p.sealed or p.actor in hidden)]
        if not due:
            return
        prompt = min(due, key=lambda each: (each.awaited, each.name, each.title))
        player = gm if prompt.mine else next(each for each in players if each.name == prompt.name)
        await player.answer(prompt.id, (await player.suggest(prompt.id)).answer)
        if player is not gm:
            await gm.until(lambda: gm.view.get(f"prompt/{prompt.id}") != prompt)  # noqa: B023 (awaited at once)


async def _narrate(console: Console | None, lines: list[Line]) -> None:
    if console is None:
        return
    for line in lines:
        tell(console, line)
        await asyncio.sleep(PAUSE if console.is_terminal else 0)
