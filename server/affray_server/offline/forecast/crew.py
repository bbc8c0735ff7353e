"""Worker processes, as their parent sees them.

Each is a fresh interpreter, so it inherits no socket, thread or table. Leaving `hired` kills them.
"""

import asyncio
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from msgspec import json

from affray_protocol.errors import AffrayError
from affray_server.offline.forecast import worker
from affray_server.offline.forecast.fight import Outcome

NICENESS = 5
LONGEST_REPLY = 1 << 20
_decode = json.Decoder(Outcome | str).decode


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Crew:
    def __init__(self, workers: list[Process]) -> None:
        self._workers = workers

    async def play(self, scenario: str, seed: int, fights: int, take: Callable[[Outcome], None]) -> None:
        """Hands each fight's outcome to `take`, in no set order."""
        step = len(self._workers)
        try:
            async with asyncio.TaskGroup() as group:
                for first, each in enumerate(self._workers[:fights]):
                    group.create_task(_fill(each, worker.Order(scenario, seed, (first, fights, step)), take))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None


@asynccontextmanager
async def hired(size: int) -> AsyncIterator[Crew]:
    workers: list[Process] = []
    try:
        for _ in range(size):
            workers.append(await _start())
        yield Crew(workers)
    finally:
        for each in workers:
            with suppress(ProcessLookupError):
                each.kill()
        for each in workers:
            await each.communicate()  # reaps it, and closes its pipes


async def _start() -> Process:
    command = sys.executable, "-P", "-m", worker.__name__  # -P: import nothing from the working folder
    try:
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=LONGEST_REPLY
        )
    except OSError as error:
        raise AffrayError(f"Cannot start a process for the forecast: {error.strerror}.") from None
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + NICENESS)
    return process


async def _fill(process: Process, order: worker.Order, take: Callable[[Outcome], None]) -> None:
    assert process.stdin and process.stdout
    if process.returncode is None:
        process.stdin.write(json.encode(order) + b"\n")
    for _ in range(*order.numbers):
        line = await process.stdout.readline()
        if not line.endswith(b"\n"):
            raise AffrayError("A worker of the forecast died, perhaps for lack of memory. Try again.")
        if isinstance(news := _decode(line), str):
            raise AffrayError(news)
        take(news)
