"""A table, the real nodes that serve it and the real clients that come to it, and all that they did."""

import asyncio
import gc
import hashlib
import logging
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from random import Random
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import msgspec

from affray_protocol.client import Client, Disconnected
from affray_protocol.codec import encode_for_server
from affray_protocol.links import Link
from affray_protocol.messages import HOST_PATH, FromServer
from affray_protocol.patches import OutOfStep
from affray_server.engine.events import fold
from affray_server.engine.random_source import SeededRandomSource
from affray_server.engine.reader import Reader
from affray_server.history import event_log
from affray_server.history.codec import LogDecoder
from affray_server.live.opening import open_table
from affray_server.net import server
from affray_server.settings import Limits, Settings
from tests.simulation.network import socket_pair
from tests.simulation.store import Disk, MemoryStore
from tests.simulation.workers import without_processes

SNAPSHOT_EVERY = 16  # or a short fight would never be loaded from one

HOST_KEY = "key"

# All guests have one address, and many try links that have been replaced.
UNTHROTTLED = Limits(busy_percent=1_000_000, wrong_secrets_per_minute=1_000_000)


class Heard(NamedTuple):
    message: FromServer
    stored: int  # commits on the disk when the server wrote it
    at: int  # the time then, in milliseconds


class Guest(Client):
    """The real client, on a simulated socket. It notes what it sends and hears."""

    def __init__(self, world, role, name, secret, host_key):
        link = Link("http://127.0.0.1", HOST_PATH if role == "host" else world.table, secret)
        super().__init__(link, name=name, edits=world.rng.random() < 0.7, host_key=host_key)
        self.came_too_late = secret in world.replaced
        self.is_host, self._lag = bool(host_key), (len(world.guests) + len(world.hosts)) / 1000
        self.world, self.role, self.title = world, role, name or role
        self.sent, self.heard, self.gaps = {}, [], []
        self.listeners.append(self._note)

    def drop(self, *, noticed_after=0.0):
        if self._socket:
            self._socket.hang_up(after=noticed_after)

    async def repeat(self, message):
        """Sends a message again, with its old id."""
        if self.online:
            with suppress(Exception):
                await self._socket.send(encode_for_server(message))

    async def _send(self, message):
        self.sent[message.id] = message
        return await super()._send(message)

    async def _converse(self):
        await asyncio.sleep(self._lag)  # so that no two come at the same instant
        self._socket = self.world.dial(self.link.table)
        try:
            await self._listen(self._socket)
        except OutOfStep as gap:
            self.gaps.append(str(gap))
            raise
        finally:
            self._socket.hang_up()

    def _note(self, message):
        if message:
            self.heard.append(Heard(message, *self._socket.stamp))


class WorldRandomSource(SeededRandomSource):
    """One for all nodes and their restarts, so that ids neither repeat nor count commits."""

    in_secret = False  # during a move that the other twin does not make

    def token(self, purpose):
        """The GM's questions all have one purpose, so a secret one would take a public one's id."""
        return super().token("secret prompt" if self.in_secret and purpose == "prompt/" else purpose)

    def begin(self, act):
        """From here on, ids depend on the act's name, and not on how many were drawn before it."""
        super().__init__(self._seed, since=act)

    def secret(self, purpose):
        """Unlike a seeded table, a simulated one commits to its dice and its declarations."""
        return hashlib.sha256(self.token(purpose).encode()).hexdigest()


class Node:
    """A real server, to which this is the listening socket."""

    sockets = (SimpleNamespace(getsockname=lambda: ("127.0.0.1", 8420)),)

    def __init__(self, world):
        self._world, self._store = world, MemoryStore(world.disk)
        self._life, self._visits = AsyncExitStack(), {}

    async def start(self):
        async def listen(handler, *_):
            self._handler = handler
            return self

        with patch.multiple(server, _listen=listen, Website=lambda *_: None):
            running = server.running(self._store, Settings(host_key=HOST_KEY, limits=UNTHROTTLED))
            self.registry = (await self._life.enter_async_context(running)).registry
        self.registry.random_source = lambda *_: self._world.random_source
        return self

    def accept(self, socket):
        async def visit():
            try:
                await self._handler.handle(socket)
            except Exception:
                logging.getLogger("affray_server").exception("A connection's handler crashed")
            finally:
                del self._visits[socket]
                await socket.close()

        self._visits[socket] = asyncio.create_task(visit())

    async def crash(self):
        """It is cut off from the store and from its clients first, so nothing of its shutdown gets out."""
        self._store.cut_off()
        for socket, visit in list(self._visits.items()):
            socket.abort()
            visit.cancel()
        await self._life.aclose()

    def close(self):
        pass

    async def wait_closed(self):
        pass


class Log:
    """The disk's commits, read without any help from the server."""

    def __init__(self, stored, ruleset):
        self._decoder = LogDecoder(ruleset)
        self.stored, self._entries, self._states = stored, [], [{}]

    def __len__(self):
        return len(self.stored.log)

    @property
    def entries(self):
        self._entries += [
            self._decoder.decode(self.stored.log[n + 1].body) for n in range(len(self._entries), len(self))
        ]
        return self._entries

    @property
    def states(self):
        """After each commit, from none."""
        for entry in self.entries[len(self._states) - 1 :]:
            self._states.append(fold(self._states[-1], [entry]))
        return self._states


class World:
    def __init__(self, seed, scenario, *, nodes=1, latency=0.0, stored=None):
        """`stored` is a table with its secrets, to find on the disk in place of opening the scenario."""
        self.seed, self.scenario, self.ruleset = seed, scenario, scenario.ruleset
        self.rng, self.latency, self.random_source = Random(f"world/{seed}"), latency, WorldRandomSource(seed)
        self.disk = Disk(Random(f"disk/{seed}"), latency=latency, shared=nodes > 1)
        self.nodes = [Node(self) for _ in range(nodes)]
        self.guests, self.errors, self.tally = [], [], Counter()
        self._stored, self._digest = stored, hashlib.sha256()
        self.hosts = []  # who came to the host's socket
        self.replaced = set()  # the secrets whose replacing was acknowledged
        self.saved = set()  # the ids of library entries that were, and that nobody has tried to delete
        self.refused_imports = []  # why, for files that the server had just exported

    @property
    def truth(self):
        return Reader(self.ruleset, self.log.states[-1])

    @property
    def present(self):
        return [each for each in self.guests if each.view and not each.failure]

    @property
    def fingerprint(self):
        """Of every frame that arrived and every commit, with their times, and of what was counted."""
        digest = self._digest.copy()
        digest.update(self._record() + msgspec.json.encode(self.tally, order="sorted"))
        return digest.hexdigest()[:16]

    def _record(self):
        commits = [(each.at, each.command) for each in self.log.stored.log.values()]
        return msgspec.msgpack.encode([commits, [each.heard for each in (*self.guests, *self.hosts)]])

    @asynccontextmanager
    async def running(self):
        handler = logging.Handler(logging.ERROR)
        handler.emit = self.errors.append
        loggers = logging.getLogger("affray_server"), logging.getLogger("asyncio")
        with (
            patch.multiple(loggers[0], handlers=[handler], propagate=False),
            patch.multiple(loggers[1], handlers=[handler], propagate=False),
            patch.object(event_log, "SNAPSHOT_EVERY", SNAPSHOT_EVERY),
            without_processes(),
        ):
            threads = Random(f"threads/{self.seed}")
            asyncio.get_running_loop().thread_delay = lambda: threads.random() * self.latency
            for node in self.nodes:
                await node.start()
            if self._stored:
                table, secrets = self._stored
                self.disk.tables[table.record.id] = table
                self._sit_at(table.record.id, secrets)
            else:
                self._sit_at(*await open_table(self.nodes[0].registry, self.scenario, start=False))
            try:
                yield self
            finally:
                await asyncio.gather(*(guest.close() for guest in (*self.guests, *self.hosts)))
                for node in self.nodes:
                    await node.crash()
                gc.collect(0)  # a task whose failure nobody saw says so as it goes

    def _sit_at(self, table, secrets):
        self.table, self.secrets, self.log = table, secrets, Log(self.disk.tables[table], self.ruleset)
        self.inherited = len(self.log)  # commits that were made elsewhere

    async def move_to(self, table, secrets):
        """Everybody leaves, and from here on another table is played at and judged."""
        await asyncio.gather(*(guest.close() for guest in self.guests))
        self._digest.update(self._record())
        self.guests = []
        self._sit_at(table, secrets)

    async def join(self, role, name="", *, secret="", host_key=""):
        """The guest, who may have been turned away. The role "host" goes to the host's socket."""
        guest = Guest(
            self, role, name, secret or (HOST_KEY if role == "host" else self.secrets[role]), host_key
        )
        (self.hosts if role == "host" else self.guests).append(guest)
        with suppress(Disconnected):
            await guest.__aenter__()
        return guest

    def dial(self, table):
        def delays():
            rng = Random(self.rng.random())
            return lambda: rng.random() * self.latency

        client, far_end = socket_pair(table, delays, lambda: (len(self.log), event_log.now()))
        self.rng.choice(self.nodes).accept(far_end)
        return client

    async def restart(self):
        """Kills a node without warning, and starts another in its place."""
        place = self.rng.randrange(len(self.nodes))
        dying, self.nodes[place] = self.nodes[place], await Node(self).start()
        await dying.crash()
