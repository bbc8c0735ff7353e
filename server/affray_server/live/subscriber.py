"""All that a table knows of one client: who it is, and how to reach it. `net/` supplies the socket."""

from abc import ABC, abstractmethod

from affray_protocol.codec import encode
from affray_protocol.errors import AffrayError
from affray_protocol.messages import Cause, FromServer, Reject
from affray_protocol.views import Role
from affray_server.engine.undo import Spans
from affray_server.views.patches import FrameFormat


class Subscriber(ABC):
    def __init__(self) -> None:
        # The client's hello settles these.
        self.role: Role = "spectator"
        self.seat = ""
        self.digest = ""  # of the link that let it in
        self.frame_format = FrameFormat()
        self.retracted: Spans = ()  # what its log has lacked from the start, and so its older pages lack too

    @property
    @abstractmethod
    def open(self) -> bool: ...

    @abstractmethod
    def write(self, payload: bytes) -> None:
        """Sends an encoded message. It never waits, and does nothing once the client has gone."""

    @abstractmethod
    def close(self, rejection: Reject) -> None:
        """Says why, and begins to close."""

    def send(self, message: FromServer) -> None:
        self.write(encode(message))


class ConnectionRejected(AffrayError):
    """Ends a connection, with `frame` as its last. With `retry`, the cause will pass."""

    def __init__(self, reason: str, *, retry: bool = False, cause: Cause = "") -> None:
        super().__init__(reason)
        self.frame = Reject(reason, retry=retry, cause=cause)


class WrongSecret(ConnectionRejected):
    """It counts against the client's address."""
