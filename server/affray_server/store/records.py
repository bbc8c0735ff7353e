"""What goes into the store and what comes out of it."""

from typing import NamedTuple

from affray_protocol.errors import AffrayError


class StoreUnavailable(AffrayError):
    """The database is down, unreachable, full or silent. A write that fails this way may have landed.

    Its text says where the database is, so it is for the host's eyes and not the players'.
    """


class Commit(NamedTuple):
    """One entry of a table's log. A table has one commit for each `n`, and one for each `command`."""

    table: str
    n: int
    at: int  # milliseconds since the epoch
    command: str
    body: bytes


class Link(NamedTuple):
    """A way into a table, known by the digest of its secret."""

    table: str
    digest: str
    role: str
    seat: str
    secret: str  # empty unless the link may be shown again


class TableRecord(NamedTuple):
    id: str
    ruleset: str
    title: str
    opened: int  # when it came into this store, in milliseconds since the epoch
    played: int  # the time of its last commit


class TurnedDown(StoreUnavailable):
    """The database has answered, and refuses: nothing of the statement was stored."""
