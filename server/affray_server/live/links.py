"""The secrets of the links that lead to a table.

A GM's secret and a seat's are stored only as hashes, and no secret is ever in the log.
"""

import hashlib
import hmac
import secrets
from collections.abc import Iterable
from typing import Literal

from affray_server.commands.seats import FIRST_GM
from affray_server.store import Link

Kind = Literal["gm", "players", "watch", "seat"]
SHARED: tuple[Kind, ...] = ("players", "watch")  # these can be shown to the GM again
SHORTEST_SECRET = 22
PENDING = "pending"  # the stored role of a seat's new link, until its first use ends the old one
NO_SUCH_LINK = "This link does not open any table here. Check that it is whole, or ask the GM for a new one."


def kind_for(seat: str) -> Kind:
    return "gm" if seat == FIRST_GM else "seat"


def new_secret() -> str:
    return secrets.token_urlsafe(16)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def stored_link(table: str, kind: Kind, secret: str, seat: str = "") -> Link:
    return Link(table, digest_of(secret), kind, seat, secret if kind in SHARED else "")


def find_link(known: Iterable[Link], secret: str) -> Link | None:
    digest = digest_of(secret)
    return next((link for link in known if hmac.compare_digest(link.digest, digest)), None)


def shared_secrets(known: Iterable[Link]) -> dict[Kind, str]:
    by_kind = {link.role: link.secret for link in known}
    return {kind: by_kind[kind] for kind in SHARED if kind in by_kind}
