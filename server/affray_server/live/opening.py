"""Makes new tables in the store. Each way to make one returns its id, and the secrets of its links."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import IO, Any

from affray_protocol.errors import AffrayError, Refused
from affray_protocol.prompts import Answer
from affray_protocol.text import printable
from affray_server.commands import moves
from affray_server.commands.adventure import play_solo
from affray_server.commands.seats import FIRST_GM, SOLO_SEAT_ID
from affray_server.content.catalog import lesson_of
from affray_server.content.maps import on_map
from affray_server.content.scenarios import Scenario
from affray_server.engine.audiences import plain_viewer
from affray_server.engine.facts import State
from affray_server.engine.game import Game
from affray_server.engine.random_source import SystemRandomSource
from affray_server.engine.ruleset import Ruleset
from affray_server.history.codec import encode_commit
from affray_server.history.export_file import ExportReader
from affray_server.history.export_source import ExportSource
from affray_server.history.importing import read_export
from affray_server.live import links
from affray_server.live.registry import TableRegistry
from affray_server.pictures.jobs import ReadMap
from affray_server.store import Commit, StoreUnavailable
from affray_server.store.records import now
from affray_server.threads import TEXT_WORKER, in_worker_thread

Secrets = dict[links.Kind, str]


async def open_table(
    registry: TableRegistry,
    scenario: Scenario,
    *first: moves.Move,
    start: bool,
    map_file: IO[bytes] | None = None,
) -> tuple[str, Secrets]:
    """`first` are moves that the GM makes before the start."""
    if scenario.map and not map_file:
        raise Refused(
            f'its map, "{scenario.map[:80]}", was not sent with it. On the home page, choose that '
            'file with "Add its map". `affray new` sends it by itself.'
        )
    if scenario.picture and not map_file:
        with scenario.picture.open("rb") as file:
            return await open_table(registry, scenario, *first, start=start, map_file=file)
    opening = partial(_opening_commits, registry, [*first, *([moves.run_command(Answer("start"))] * start)])
    async with _new_table(registry) as id:
        picture = await registry.pictures.add(id, ReadMap(), map_file) if map_file else None
        commits, state = await in_worker_thread(
            lambda: opening(id, on_map(scenario, picture) if picture else scenario), TEXT_WORKER
        )
        await registry.pictures.share_named(id, {}, state)
        return id, await create_table(registry, id, scenario.ruleset.id, scenario.title, commits)


def _opening_commits(
    registry: TableRegistry, first: Sequence[moves.Move], id: str, scenario: Scenario
) -> tuple[list[Commit], State]:
    random_source, gm = registry.random_source(0), plain_viewer("gm", FIRST_GM)
    state: State = {}
    commits: list[Commit] = []
    for move in [moves.open_table(scenario), *first]:
        game = Game(scenario.ruleset, state, len(commits), gm, random_source, {})
        body, state = encode_commit(scenario.ruleset, moves.decide(game, move), state), game.state
        commits.append(Commit(id, len(commits) + 1, now(), f"opening/{len(commits)}", body))
    return commits, state


async def open_lesson(registry: TableRegistry, ruleset: Ruleset[Any]) -> tuple[str, Secrets]:
    """The secrets include that of the learner's seat."""
    if (scenario := lesson_of(ruleset)) is None:
        raise Refused(f"{ruleset.name} has no guided first fight.")
    hero = scenario.combatants[0][0].name  # a seat claims the character of its name
    seated = moves.take_seat(SOLO_SEAT_ID, hero, "player")
    opposed = moves.run_command(Answer("autopilot", {"who": ("monsters",)}))
    return await _with_solo_link(registry, *await open_table(registry, scenario, seated, opposed, start=True))


async def open_solo(
    registry: TableRegistry, scenario: Scenario, *, start: bool, map_file: IO[bytes] | None = None
) -> tuple[str, Secrets]:
    """An adventure for one player and bots. The secrets include that of the player's seat."""
    if not scenario.scenes:
        raise Refused("Only an adventure can be played without a GM.")
    first = moves.take_seat(SOLO_SEAT_ID, "Player", "player"), partial(play_solo, seat=SOLO_SEAT_ID)
    opened = await open_table(registry, scenario, *first, start=start, map_file=map_file)
    return await _with_solo_link(registry, *opened)


async def _with_solo_link(registry: TableRegistry, id: str, secrets: Secrets) -> tuple[str, Secrets]:
    secrets["seat"] = links.new_secret()
    await registry.store.replace_links(id, (), [links.stored_link(id, "seat", secrets["seat"], SOLO_SEAT_ID)])
    return id, secrets


async def import_table(registry: TableRegistry, export: ExportSource) -> tuple[str, Secrets]:
    file = await in_worker_thread(partial(ExportReader, export))
    async with _new_table(registry) as id:
        imported = await read_export(file, id, registry.random_source)
        for number, (picture, parts) in enumerate(file.pictures(), 1):
            try:
                await registry.pictures.add_exported(id, picture, parts)
            except Refused as refusal:
                raise Refused(f"Picture {number} of the export cannot be imported. {refusal}") from None
        secrets = await create_table(registry, id, imported.ruleset, imported.title, imported.commits)
    with suppress(StoreUnavailable):  # the table is in, and snapshots are only a cache
        for n, snapshot in imported.snapshots.items():
            await registry.store.save_snapshot(id, n, snapshot)
    return id, secrets


@asynccontextmanager
async def _new_table(registry: TableRegistry) -> AsyncIterator[str]:
    """Its id. If it is not created after all, the pictures that were stored for it are deleted."""
    try:
        yield (id := _new_table_id())
    except StoreUnavailable:
        raise  # it may have been created; if not, `sweep` finds them
    except AffrayError:
        await registry.store.pictures.release(id)
        raise


async def create_table(
    registry: TableRegistry, id: str, ruleset: str, title: str, commits: Sequence[Commit]
) -> Secrets:
    if await registry.store.count_tables() >= registry.limits.tables:
        raise Refused(f"This server holds {registry.limits.tables:,} tables already. Delete one first.")
    secrets: Secrets = {kind: links.new_secret() for kind in ("gm", *links.SHARED)}
    stored = [
        links.stored_link(id, kind, secret, FIRST_GM if kind == "gm" else "")
        for kind, secret in secrets.items()
    ]
    # Postgres refuses a NUL, which a scenario file can put in its title.
    await registry.store.create_table(id, ruleset, printable(title), commits, stored)
    return secrets


def _new_table_id() -> str:
    return SystemRandomSource().token("") + SystemRandomSource().token("")
