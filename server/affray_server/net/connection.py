"""One socket. Frames are written straight to it, with no queue or task of its own."""

import asyncio
import time
from collections.abc import Sized
from contextlib import suppress

import msgpack
from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State

from affray_protocol.codec import MalformedFrame, decode_from_client, encode
from affray_protocol.messages import Cause, FromClient, FromServer, Hello, Reject
from affray_protocol.views import Role
from affray_server.net.limits import CpuQuota
from affray_server.net.settings import Limits, Origins

FRAME_BURST_SECONDS = 5
LAST_WORDS_SECONDS = 1


def framed(payload: bytes) -> bytes:
    """A binary WebSocket frame, fit for any socket: a server's are not masked, nor ours compressed."""
    if (size := len(payload)) < 65536:  # nearly all, and ten times quicker than the general way
        return b"\x82%c%b" % (size, payload) if size < 126 else b"\x82\x7e" + size.to_bytes(2) + payload
    return Frame(Opcode.BINARY, payload).serialize(mask=False)


class Connection:
    __slots__ = (
        "_allowance",
        "_counted",
        "_limits",
        "_socket",
        "cpu_quota",
        "digest",
        "origins",
        "role",
        "seat",
        "takes_edits",
    )

    def __init__(self, socket: ServerConnection, origins: Origins, limits: Limits) -> None:
        self._socket, self.origins, self._limits = socket, origins, limits
        self.role: Role = "spectator"
        self.seat = ""
        self.digest = ""  # of the link that let it in
        self.takes_edits = False
        self.cpu_quota: CpuQuota | None = None
        self._allowance, self._counted = (
            float(limits.frames_per_second * FRAME_BURST_SECONDS),
            time.monotonic(),
        )

    @property
    def open(self) -> bool:
        return self._socket.protocol.state is State.OPEN and not self._socket.transport.is_closing()

    async def receive(self, seconds: float | None = None) -> str | bytes:
        """The next frame, once its address has had no more than its share of the server's time."""
        if seconds:
            async with asyncio.timeout(seconds):
                frame = await self._socket.recv()
        else:
            frame = await self._socket.recv()
        if self.cpu_quota:
            await self.cpu_quota.turn()
        return frame

    def write(self, frame: bytes) -> None:
        transport = self._socket.transport
        if self._socket.protocol.state is not State.OPEN or transport.is_closing():
            return
        # Pings do not catch a client that has stopped reading, and its buffer would grow without end.
        if transport.get_write_buffer_size() > self._limits.unsent_bytes:
            transport.abort()
        else:
            transport.write(frame)

    def send(self, message: FromServer) -> None:
        self.write(framed(encode(message)))

    def reject(self, reason: str, *, retry: bool = False, cause: Cause = "") -> None:
        """Says why, and closes. A client that does not take the hint is cut off."""
        self.send(Reject(reason, retry=retry, cause=cause))
        if self.open:
            self._socket.protocol.send_close(
                CloseCode.TRY_AGAIN_LATER if retry else CloseCode.POLICY_VIOLATION
            )
            self._socket.send_data()
            asyncio.get_running_loop().call_later(LAST_WORDS_SECONDS, self._socket.transport.abort)

    def within_rate(self) -> bool:
        """Counts a frame against a bucket that refills."""
        now, rate = time.monotonic(), self._limits.frames_per_second
        self._allowance = min(self._allowance + (now - self._counted) * rate, rate * FRAME_BURST_SECONDS)
        self._counted = now
        if self._allowance < 1:
            return False
        self._allowance -= 1
        return True


LONGEST_HELLO = 4096  # bytes
MOST_VALUES = 30_000  # in one frame


def read_hello(frame: bytes | str) -> Hello:
    if len(frame) > LONGEST_HELLO or not isinstance(hello := decode_from_client(frame), Hello):
        raise MalformedFrame(f"the first frame is a hello, of up to {LONGEST_HELLO:,} bytes")
    return hello


def read_frame(frame: bytes | str) -> FromClient:
    if len(frame) > MOST_VALUES:  # each takes a byte at least
        _count_values(frame)
    return decode_from_client(frame)


def _count_values(frame: bytes | str) -> None:
    found = 0

    def count(values: Sized) -> None:
        nonlocal found
        if (found := found + 1 + len(values)) > MOST_VALUES:
            raise MalformedFrame(f"it holds more than {MOST_VALUES:,} values")

    with suppress(ValueError, TypeError, msgpack.UnpackException):  # the codec says what is wrong
        msgpack.unpackb(frame, list_hook=count, object_pairs_hook=count, ext_hook=lambda *_: count(()))
