"""Does a table stay quick as it grows old, and a server small as tables come and go?

    .venv/bin/python infra/bench/longevity.py [--quick] [--only age|memory] [--json]

The server runs on a thread of its own, on SQLite, and only its processor time is counted: not the clients',
and not the waiting. So a busy machine matters little. It exits with 1 if a target is missed.
"""

import argparse
import asyncio
import gc
import itertools
import json
import sys
import tempfile
import threading
import time
from collections.abc import Coroutine, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from affray_protocol.client import Client
from affray_protocol.links import Link
from affray_protocol.prompts import Answer
from affray_server.commands import moves
from affray_server.content.scenarios import built_in
from affray_server.engine.events import Entry
from affray_server.engine.facts import State
from affray_server.engine.random_source import SystemRandomSource
from affray_server.history.codec import encode_commit, encode_snapshot
from affray_server.history.event_log import SNAPSHOT_EVERY
from affray_server.history.key_commits import KeyCommits
from affray_server.live.links import Kind, new_secret, stored_link
from affray_server.live.opening import create_table, open_table
from affray_server.live.registry import TableRegistry
from affray_server.net.server import running
from affray_server.offline.table import GAME_MASTER, OfflineTable
from affray_server.settings import Limits, Settings
from affray_server.store import Commit, open_store
from affray_server.store.records import now

YOUNG = 1_000
ROLES = ("gm", "player", "spectator")
VISITORS: tuple[Kind, ...] = ("gm", "players", "watch")
OPENINGS, TURNS, AT_ONCE = 15, 8, 20
MOST = {"open": 2.0, "command": 1.15, "memory": 1.02}  # "the same" and "flat", with room for noise
SAY = Answer("say", {"text": "Onward."})
T = TypeVar("T")
Figures = dict[str, Any]


class Campaign(OfflineTable):
    """Bots fight, rest and fight again, with a line of talk after each move. It keeps what a store would."""

    def __init__(self, id: str, length: int, scenario: str = "toll-bridge") -> None:
        self.id = id
        self.rows: list[Commit] = []
        self.snapshots: dict[int, bytes] = {}
        self._key_commits = KeyCommits()
        super().__init__(built_in(scenario), SystemRandomSource())
        everybody = self.truth.combatants()
        sheets = [self.ruleset.sheet.put(each.id, self.sheet(each.name)) for each in everybody]
        self.player = self.sit(everybody[0].name)
        while len(self.rows) < length - 4:
            if self.truth.fighting:
                self.let_bot_answer(*self.due()[0])
            else:
                self.play(GAME_MASTER, lambda game: game.record("sheet.rested", *sheets))
                self.play(GAME_MASTER, moves.run_command(Answer("start")))
            self.play(self.player, moves.run_command(SAY))
        if self.truth.fighting:
            self.command("end")
        self.play(GAME_MASTER, lambda game: game.record("sheet.rested", *sheets))
        while len(self.rows) < length:
            self.play(self.player, moves.run_command(SAY))

    def keep(self, entry: Entry, state: State) -> None:
        n = len(self.rows) + 1
        self.rows.append(
            Commit(self.id, n, now(), f"campaign/{n}", encode_commit(self.ruleset, entry, self.state))
        )
        self.entries.append(Entry(entry.by, (), ()))  # only counted
        self.states = {n: state}
        self._key_commits = self._key_commits.including(n, entry)
        if n % SNAPSHOT_EVERY == 0:
            self.snapshots[n] = encode_snapshot(self.ruleset, state, self._key_commits)
            self._key_commits = self._key_commits.after_snapshot(n)

    async def move_into(self, registry: TableRegistry) -> dict[str, str]:
        """Returns a secret for each role."""
        secrets = await create_table(registry, self.id, self.ruleset.id, self.id, self.rows)
        own = new_secret()
        await registry.store.replace_links(self.id, (), [stored_link(self.id, "seat", own, self.player.seat)])
        for n, snapshot in self.snapshots.items():
            await registry.store.save_snapshot(self.id, n, snapshot)
        return {"gm": secrets["gm"], "player": own, "spectator": secrets["watch"]}


class Server:
    async def start(self, folder: Path, tables: int) -> None:
        self._loop, self._stack = asyncio.new_event_loop(), AsyncExitStack()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        store = await self.run(open_store(None, folder, timeout=120))
        self._stack.push_async_callback(store.close)
        limits = Limits(
            tables=tables + 2,
            idle_seconds=1,
            frames_per_second=100_000,
            hello_seconds=120,
            busy_percent=100,
            connections_per_address=100_000,
            seat_bytes_per_day=999_999_999,
        )
        started = await self.run(
            self._stack.enter_async_context(running(store, Settings(port=0, limits=limits)))
        )
        self.registry, self.url = started.registry, started.origins.own

    async def stop(self) -> None:
        await self.run(self._stack.aclose())

    def run(self, work: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    async def emptied(self) -> None:
        while self.registry.live:
            await asyncio.sleep(0.05)
        gc.collect()


def servers_ms() -> float:
    """Every thread's but the clients'."""
    return (time.process_time() - time.thread_time()) * 1000


def compared(young: Sequence[float], old: Sequence[float]) -> Figures:
    return {"young_ms": median(young), "old_ms": median(old), "ratio": median(old) / median(young)}


async def opening(server: Server, links: Sequence[Link]) -> Figures:
    """From out of memory to the client's first snapshot."""
    costs: list[list[float]] = [[] for _ in links]
    for _ in range(OPENINGS):
        await server.emptied()
        for link, cost in zip(links, costs, strict=True):
            began = servers_ms()
            async with Client(link):
                cost.append(servers_ms() - began)
    return compared(*costs)


async def run_command(tables: Sequence[dict[str, Link]]) -> Figures:
    """A fight begun, talk, and the fight ended, before all three roles. Each turn writes one snapshot."""
    script = [Answer("start"), SAY, Answer("end"), SAY] * (SNAPSHOT_EVERY // 4)
    costs: list[list[float]] = [[] for _ in tables]
    async with AsyncExitStack() as stack:
        seated = [[await stack.enter_async_context(Client(each[role])) for role in ROLES] for each in tables]
        for _ in range(TURNS):
            for (gm, *_others), cost in zip(seated, costs, strict=True):
                began = servers_ms()
                for answer in script:
                    await gm.command(answer)
                cost.append((servers_ms() - began) / len(script))
    return compared(*costs)


async def memory(server: Server, tables: int) -> Figures:
    """Python's live allocations, after a tenth of the tables and after all of them."""
    scenario, visitors = built_in("duel"), itertools.cycle(VISITORS)

    async def call_in() -> None:
        id, secrets = await server.run(open_table(server.registry, scenario, start=False))
        async with Client(Link(server.url, id, secrets[role := next(visitors)])) as visitor:
            if role == "gm":
                await visitor.command(SAY)

    async def blocks_after(count: int) -> int:
        for _ in range(count // AT_ONCE):
            await asyncio.gather(*(call_in() for _ in range(AT_ONCE)))
        await server.emptied()
        return sys.getallocatedblocks()

    early, late = await blocks_after(tables // 10), await blocks_after(tables - tables // 10)
    return {"tables": tables, "early_blocks": early, "late_blocks": late, "ratio": late / early}


async def age(server: Server, at_least: int) -> Figures:
    # Both lie equally far past a snapshot, or that distance would decide the result.
    lengths, links = (YOUNG, at_least + (YOUNG - at_least) % SNAPSHOT_EVERY), []
    for id, length in zip(("young", "old"), lengths, strict=True):
        secrets = await server.run(Campaign(id, length).move_into(server.registry))
        links.append({role: Link(server.url, id, secrets[role]) for role in ROLES})
    opened = {role: await opening(server, [each[role] for each in links]) for role in ROLES}
    return {"commits": lengths, "open": opened, "command": await run_command(links)}


async def measure(folder: Path, only: str | None, commits: int, tables: int) -> Figures:
    server, found = Server(), Figures()
    await server.start(folder, tables)
    try:
        if only != "memory":
            found |= await age(server, commits)
        if only != "age":
            found["memory"] = await memory(server, tables)
    finally:
        await server.stop()
    return found


def missed(found: Figures) -> list[str]:
    ratios = [("open", each) for each in found.get("open", {}).values()]
    ratios += [(name, found[name]) for name in ("command", "memory") if name in found]
    return sorted({name for name, each in ratios if each["ratio"] > MOST[name]})


def tell(found: Figures) -> None:
    if "commits" in found:
        young, old = found["commits"]
        print(f"{'Commits in the table':<22}{young:>10,}{old:>10,}{'ratio':>8}")
        rows = {f"Open, as {role}": each for role, each in found["open"].items()}
        for name, each in (rows | {"A command": found["command"]}).items():
            print(f"{name:<22}{each['young_ms']:>7.2f} ms{each['old_ms']:>7.2f} ms{each['ratio']:>8.2f}")
    if "memory" in found:
        tables, early, late, ratio = found["memory"].values()
        print(f"{'Tables opened and left':<22}{tables // 10:>10,}{tables:>10,}{'ratio':>8}")
        print(f"{'Live allocations':<22}{early:>10,}{late:>10,}{ratio:>8.3f}")
    print(f"Missed: {', '.join(found['missed'])}." if found["missed"] else "Every target is met.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="5,000 commits and 400 tables")
    parser.add_argument("--only", choices=("age", "memory"), help="one half of it")
    parser.add_argument("--json", action="store_true", help="print JSON")
    given = parser.parse_args()
    sizes = (5_000, 400) if given.quick else (100_000, 10_000)
    with tempfile.TemporaryDirectory(prefix="affray-longevity-") as folder:
        found = asyncio.run(measure(Path(folder), given.only, *sizes))
    found["missed"] = missed(found)
    if given.json:
        print(json.dumps(found))
    else:
        tell(found)
    sys.exit(bool(found["missed"]))


if __name__ == "__main__":
    main()
