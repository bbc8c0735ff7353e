"""Real servers for tests: a process that can be killed and restarted, or one inside the test's own loop."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from typer.testing import CliRunner

from affray_cli.main import assemble, error_line
from affray_protocol.client import Client
from affray_protocol.errors import AffrayError
from affray_protocol.links import Link
from affray_protocol.requests import Invitations, OpenTable
from affray_protocol.typed import read_answer
from affray_protocol.views import Card, TableInfo, commands, piece, pieces
from affray_server.net.server import running
from affray_server.settings import Limits, Settings

AFFRAY = [sys.executable, "-m", "affray_cli"]


def affray(*arguments, **options):
    """Runs the real command."""
    return subprocess.run(
        [*AFFRAY, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )


def in_process(*arguments, input=None):
    """As affray(), without a new interpreter: for a command whose process is not the point."""
    arguments = list(map(str, arguments))
    done = CliRunner().invoke(assemble(arguments), arguments, input=input)
    errors = done.stderr
    if isinstance(done.exception, AffrayError):
        errors += f"{error_line(done.exception)}\n"
    elif done.exception and not isinstance(done.exception, SystemExit):
        raise done.exception
    return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, errors)


async def open_table(host, scenario="duel", **asked):
    """{"gm": LINK, "players": LINK, "watch": LINK}. `asked` are further fields of OpenTable."""
    async with Client(host) as client:
        reply = await client.request(OpenTable(scenario=scenario, **asked), Invitations)
    return {each.role: each.url for each in reply.links}


class ServerProcess:
    """`with ServerProcess(folder) as server:` It comes back on the same port after kill() or stop()."""

    def __init__(self, data, database=None, *, seed=1, flags=(), env=None, program=AFFRAY):
        self.data, self.port, self.env, self.program = Path(data), 0, env or {}, program
        self.flags = [*flags, *(["--database", database] if database else [])]
        self.flags += ["--seed", str(seed)] if seed is not None else []
        self._errors = tempfile.TemporaryFile("a+")  # noqa: SIM115 (closed on exit)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self._errors.close()

    def start(self):
        command = [
            *self.program,
            "serve",
            "--json",
            "--port",
            str(self.port),
            "--data",
            str(self.data),
            *("--limit", "busy_percent=100"),
            *self.flags,
        ]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self._errors, text=True, env=os.environ | self.env
        )
        line = self.process.stdout.readline()
        assert line, f"the server did not start: {self.errors}"
        said = json.loads(line)
        self.url, self.host_link = said["server"], said["host"]
        self.host = Link.to_host(self.url, self.host_link.partition("#")[2])
        self.port = int(self.url.rpartition(":")[2])
        return self

    def kill(self):
        self.stop(signal.SIGKILL)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait(60)

    def restart(self):
        self.kill()
        return self.start()

    @property
    def errors(self):
        self._errors.seek(0)
        return self._errors.read()

    def new_table(self, scenario="duel", **asked):
        """Blocks, whether or not the caller has an event loop of its own."""
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, open_table(self.host, scenario, **asked)).result()


class Venue:
    """A server in this process, and the clients that came to it."""

    def __init__(self, server, stack):
        self.registry, self.url, self._stack = server.registry, server.origins.own, stack
        self.host = Link.to_host(self.url, server.host_key)

    async def new_table(self, scenario="duel", **asked):
        return await open_table(self.host, scenario, **asked)

    async def join(self, link, name="", **more):
        return await self._stack.enter_async_context(Client(link, name=name, **more))


@asynccontextmanager
async def venue(store, **settings):
    usual = {"port": 0, "limits": Limits(busy_percent=100)}  # every client of a test has the same address
    async with running(store, Settings(**usual | settings)) as server, AsyncExitStack() as stack:
        yield Venue(server, stack)


async def order(client, typed):
    """Gives a command as one would type it."""
    await client.command(read_answer(commands(client.view), typed))


async def let_in(house, gm, link, name):
    """A player who has asked for their old seat, and whom the GM has admitted."""
    asking = asyncio.ensure_future(house.join(link, name, reclaim=True))
    await gm.until(lambda: any(each.id == "admit" for each in commands(gm.view)))
    await order(gm, "admit")
    return await asking


async def reply(client, typed, name=None):
    """Answers the client's first prompt, or `name`'s, as one would type it."""
    await client.until(lambda: any(name in (None, each.name) for each in client.prompts))
    prompt = next(each for each in client.prompts if name in (None, each.name))
    await client.answer(prompt.id, read_answer(prompt.actions, typed))


async def play_by_bot(gm, until=lambda: False):
    """The GM gives everybody's answers, as the bot suggests, until the fight is over or `until()`."""
    while not is_over(gm) and not until():
        await gm.until(lambda: is_over(gm) or any(each.awaited and not each.locked for each in gm.prompts))
        for prompt in [each for each in gm.prompts if each.awaited and not each.locked][:1]:
            await gm.answer(prompt.id, (await gm.suggest(prompt.id)).answer)


def card(client, name):
    return next((each for each in pieces(client.view, Card) if each.name == name), None)


def is_over(client):
    return piece(client.view, TableInfo).status == "over"
