"""One client's connection: frames in, frames out, and closing. Sending never waits, and has no queue."""

import asyncio
from collections.abc import Sized
from contextlib import ExitStack, suppress
from typing import Any, cast

import msgpack
from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode
from websockets.protocol import State

from affray_protocol.codec import MalformedFrame, decode_from_client
from affray_protocol.messages import Command, Hello, Reject, Request, Respond
from affray_server.live.subscriber import Subscriber
from affray_server.net.invitations import Origins
from affray_server.net.limits import AddressLimits, CpuQuota, FrameRate
from affray_server.net.sharing import Sharing
from affray_server.settings import Limits

CLOSE_SECONDS = 1  # that a client gets to read its last frame and close
LONGEST_HELLO = 4096  # bytes
MOST_VALUES = 30_000  # in one frame
MOST_FETCHES = 64  # of pictures, unanswered at once

ClientMessage = Respond | Command | Request


def _framed(payload: bytes) -> bytes:
    """A binary WebSocket frame, fit for any socket: a server's are not masked, nor ours compressed.

    Framing and writing 400 bytes takes about 7 µs a socket, and about 9 with the library's `broadcast`.
    """
    if (size := len(payload)) < 65536:
        return b"\x82%c%b" % (size, payload) if size < 126 else b"\x82\x7e" + size.to_bytes(2) + payload
    return b"\x82\x7f" + size.to_bytes(8) + payload


class Socket(ServerConnection):
    """Adds two things to a websockets connection, through the callbacks of `asyncio.Protocol`.

    It is counted from its first byte, so that one address cannot take every socket with half-sent requests.
    And it keeps asyncio's transport, since websockets offers no way to drop a client that does not read.
    """

    tcp: asyncio.Transport

    def __init__(self, *arguments: Any, address_limits: AddressLimits, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._address_limits, self._handshake_count = address_limits, ExitStack()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.tcp = cast(asyncio.Transport, transport)
        if not self._handshake_count.enter_context(self._address_limits.count_handshake(self.remote_address)):
            self.tcp.abort()

    def end_handshake(self) -> None:
        self._handshake_count.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.end_handshake()
        super().connection_lost(exc)


class Connection(Subscriber):
    def __init__(self, socket: Socket, sharing: Sharing, limits: Limits) -> None:
        super().__init__()
        self._socket, self._most_unsent = socket, limits.unsent_bytes
        self._closing: asyncio.Task[None] | None = None
        self.sharing = sharing
        self.frame_rate = FrameRate(limits.frames_per_second)
        self.cpu_quota: CpuQuota | None = None
        self.fetches = asyncio.Semaphore(MOST_FETCHES)
        self.is_host = False  # a GM who has the host's key too

    @property
    def origins(self) -> Origins:
        assert self._socket.request
        return self.sharing.origins_for(self._socket.request.headers)

    @property
    def open(self) -> bool:
        return not self._closing and self._socket.state is State.OPEN and not self._socket.tcp.is_closing()

    async def receive(self, seconds: float | None = None) -> str | bytes:
        """The next frame, once its address is within its CPU quota."""
        if seconds:
            async with asyncio.timeout(seconds):
                frame = await self._socket.recv()
        else:
            frame = await self._socket.recv()
        if self.cpu_quota:
            await self.cpu_quota.wait_turn()
        return frame

    def charge(self, seconds: float) -> None:
        if self.cpu_quota:
            self.cpu_quota.charge(seconds)

    def write(self, payload: bytes) -> None:
        if not self.open:
            return
        # Pings do not catch a client that has stopped reading, and its buffer would grow without end.
        if self._socket.tcp.get_write_buffer_size() > self._most_unsent:
            self._socket.tcp.abort()
        else:
            self._socket.tcp.write(_framed(payload))

    def close(self, rejection: Reject) -> None:
        self.send(rejection)
        if self.open:
            code = CloseCode.TRY_AGAIN_LATER if rejection.retry else CloseCode.POLICY_VIOLATION
            self._closing = asyncio.create_task(self._socket.close(code))
            # The library's own timeout starts only once the client has read all that was sent.
            asyncio.get_running_loop().call_later(CLOSE_SECONDS, self._socket.tcp.abort)

    async def finish_closing(self) -> None:
        """A handler that returned before this would have websockets close with its own code."""
        if self._closing:
            await self._closing


def decode_hello(frame: bytes | str) -> Hello:
    if len(frame) > LONGEST_HELLO or not isinstance(hello := decode_from_client(frame), Hello):
        raise MalformedFrame(f"the first frame is a hello, of up to {LONGEST_HELLO:,} bytes")
    return hello


def decode_message(frame: bytes | str) -> ClientMessage:
    if len(frame) > MOST_VALUES:  # each takes a byte at least
        _check_value_count(frame)
    if isinstance(message := decode_from_client(frame), Hello):
        raise MalformedFrame("hello comes only once")
    return message


def _check_value_count(frame: bytes | str) -> None:
    found = 0

    def count(values: Sized) -> None:
        nonlocal found
        if (found := found + 1 + len(values)) > MOST_VALUES:
            raise MalformedFrame(f"it holds more than {MOST_VALUES:,} values")

    with suppress(ValueError, TypeError, msgpack.UnpackException):  # the codec says what is wrong
        msgpack.unpackb(frame, list_hook=count, object_pairs_hook=count, ext_hook=lambda *_: count(()))
