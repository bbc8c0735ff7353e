"""One socket. Frames are written straight to it, with no queue or task of its own."""

import asyncio
import time

from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State

from affray_protocol.codec import encode
from affray_protocol.errors import AffrayError
from affray_protocol.messages import Cause, FromServer, Reject
from affray_protocol.views import Role
from affray_server.net.addresses import Origins
from affray_server.net.settings import Limits
from affray_server.net.share import Share

BURST_SECONDS = 5
LAST_WORDS_SECONDS = 1


class TurnedAway(AffrayError):
    """Ends a connection. With `retry`, the cause will pass."""

    def __init__(self, reason: str, *, retry: bool = False, cause: Cause = "") -> None:
        super().__init__(reason)
        self.retry, self.cause = retry, cause


class WrongSecret(TurnedAway):
    pass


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
        "digest",
        "origins",
        "role",
        "seat",
        "share",
        "takes_edits",
    )

    def __init__(self, socket: ServerConnection, origins: Origins, limits: Limits) -> None:
        self._socket, self.origins, self._limits = socket, origins, limits
        self.role: Role = "spectator"
        self.seat = ""
        self.digest = ""  # of the link that let it in
        self.takes_edits = False
        self.share: Share | None = None
        self._allowance, self._counted = float(limits.frames_per_second * BURST_SECONDS), time.monotonic()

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
        if self.share:
            await self.share.turn()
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

    def turn_away(self, reason: str, *, retry: bool = False, cause: Cause = "") -> None:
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
        self._allowance = min(self._allowance + (now - self._counted) * rate, rate * BURST_SECONDS)
        self._counted = now
        if self._allowance < 1:
            return False
        self._allowance -= 1
        return True
