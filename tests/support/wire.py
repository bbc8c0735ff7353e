"""A bare socket, for tests that look at the frames themselves."""

import asyncio
import itertools
from contextlib import asynccontextmanager

import msgpack
from websockets.asyncio.client import connect

from affray_protocol.codec import decode_from_server, encode
from affray_protocol.links import Link
from affray_protocol.messages import SUBPROTOCOL, Command, Hello, Patch, Reject, Request, Respond, Snapshot
from affray_protocol.patches import Mirror
from affray_protocol.requests import ListGames
from affray_protocol.typed import read_answer
from affray_protocol.views import Prompt, commands, pieces


def seat_secret(name):
    return name.encode().hex().ljust(24, "s")


class Wire:
    """It reads only when told to, so a test decides what has arrived."""

    def __init__(self, socket):
        self.socket, self.frames, self.mirror = socket, [], Mirror()
        self._ids = itertools.count()

    @property
    def view(self):
        return self.mirror.view

    def prompt(self, name=None):
        return next(each for each in pieces(self.view, Prompt) if name in (None, each.name))

    async def receive(self):
        frame = await asyncio.wait_for(self.socket.recv(), 60)
        self.frames.append(frame)
        message = decode_from_server(frame)
        if isinstance(message, Snapshot | Patch):
            self.mirror.apply(message)
        return message

    async def send(self, message):
        """Returns the frame that settles it."""
        await self.socket.send(encode(message))
        while True:
            reply = await self.receive()
            if message.id in (getattr(reply, "ack", None), getattr(reply, "id", None)):
                return reply
            assert not isinstance(reply, Reject) or reply.id, reply

    def next_id(self):
        return f"{id(self)}-{next(self._ids)}"

    async def answer(self, typed, name=None, id=None):
        prompt = self.prompt(name)
        return await self.send(Respond(id or self.next_id(), prompt.id, read_answer(prompt.actions, typed)))

    async def command(self, typed, id=None):
        return await self.send(Command(id or self.next_id(), read_answer(commands(self.view), typed)))

    async def ask(self, ask):
        return await self.send(Request(self.next_id(), ask))

    async def sync(self):
        """Reads all that has been sent so far. The request is only a marker, and its refusal is not kept."""
        await self.ask(ListGames())
        self.frames.pop()

    def plain_frames(self):
        """As data, with the client's own ids masked."""
        frames = [msgpack.unpackb(frame) for frame in self.frames]
        return [frame | {key: "…" for key in ("ack", "id") if key in frame} for frame in frames]


def dial(link, **options):
    link = Link.parse(link) if isinstance(link, str) else link
    return connect(link.socket, subprotocols=[SUBPROTOCOL], proxy=None, close_timeout=0.2, **options)


@asynccontextmanager
async def wire(link, name="", **options):
    """Says hello, and reads the reply into `greeting`."""
    link = Link.parse(link) if isinstance(link, str) else link
    async with dial(link, **options) as socket:
        await socket.send(encode(Hello(link.secret, name, seat_secret(name) if name else "")))
        connected = Wire(socket)
        connected.greeting = await connected.receive()
        yield connected
