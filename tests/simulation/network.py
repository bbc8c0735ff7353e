"""Sockets in memory. Frames keep their order and take a while, and a cut loses those still on their way."""

import asyncio
from collections import deque
from contextlib import suppress

from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosedError
from websockets.http11 import Request
from websockets.protocol import State

_END = None


class Pipe:
    """One direction."""

    def __init__(self, delay):
        self._delay, self._loop = delay, asyncio.get_running_loop()
        self._on_its_way, self._arrived = deque(), asyncio.Queue()
        self.ended = False

    def put(self, item):
        self._on_its_way.append(item)
        self._loop.call_later(self._delay(), self._deliver)

    def cut(self):
        self._on_its_way.clear()
        self.put(_END)

    def _deliver(self):
        if self._on_its_way:
            item = self._on_its_way.popleft()
            self.ended |= item is _END
            self._arrived.put_nowait(item)

    async def get(self):
        if (self.ended and self._arrived.empty()) or (item := await self._arrived.get()) is _END:
            raise ConnectionClosedError(None, None)
        return item


class ServerEnd:
    """What the server uses of a `Socket` and of its transport."""

    remote_address = ("127.0.0.1", 0)

    def __init__(self, table, up, down, stamp):
        self.request = Request(f"/ws/{table}", Headers(Host="127.0.0.1"))
        self.tcp = self
        self.state = State.OPEN
        self._up, self._down, self._stamp = up, down, stamp

    async def recv(self):
        return await self._up.get()

    def write(self, frame):
        header = {126: 4, 127: 10}.get(frame[1], 2)
        self._down.put((frame[header:], self._stamp()))

    def is_closing(self):
        return self._up.ended

    def get_write_buffer_size(self):
        return 0

    async def close(self, code=None):
        self.state = State.CLOSING
        self._down.put(_END)

    def end_handshake(self):
        pass

    def abort(self):
        self.state = State.CLOSED
        self._up.cut()
        self._down.cut()


class ClientEnd:
    def __init__(self, up, down):
        self._up, self._down = up, down
        self._open = True
        self.stamp = None  # of the latest frame: how things stood when the server wrote it

    async def send(self, frame):
        if not self._open:
            raise ConnectionClosedError(None, None)
        self._up.put(frame)

    async def __aiter__(self):
        with suppress(ConnectionClosedError):
            while True:
                frame, self.stamp = await self._down.get()
                yield frame

    def hang_up(self, *, after=0.0):
        """The server learns of it only `after` so many seconds, and writes into the void until then."""
        if self._open:
            self._open = False
            self._down.cut()
            asyncio.get_running_loop().call_later(after, self._up.put, _END)


def socket_pair(table, delays, stamp):
    """`delays` gives each direction its own latency, so that the order of writing to sockets is no matter."""
    up, down = Pipe(delays()), Pipe(delays())
    return ClientEnd(up, down), ServerEnd(table, up, down, stamp)
