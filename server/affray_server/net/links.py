"""The secrets in links. A GM's and a seat's are stored only as hashes; none is ever in the log."""

import hashlib
import hmac
import secrets
from collections.abc import Iterable
from typing import Literal

import segno

from affray_protocol import links
from affray_protocol.requests import Invitation, Invitations
from affray_server.commands.seats import FIRST_GM
from affray_server.net.settings import Origins
from affray_server.store import Link

Kind = Literal["gm", "players", "watch", "seat"]
SHARED: tuple[Kind, ...] = ("players", "watch")  # these can be shown to the GM again
SHORTEST_SECRET = 22
PENDING = "pending"  # the stored role of a seat's new link, until its first use ends the old one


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


def invitations(table: str, by_kind: dict[Kind, str], origins: Origins) -> Invitations:
    urls = {
        kind: str(links.Link(origins.own if kind == "gm" else origins.others, table, secret))
        for kind, secret in by_kind.items()
    }
    return Invitations(tuple(Invitation(kind, url, _qr(url)) for kind, url in urls.items()), origins.note)


def _qr(url: str) -> tuple[str, ...]:
    # Any mask scans well enough, and weighing all eight would hold up every table for a moment.
    return tuple("".join(map(str, row)) for row in segno.make_qr(url, error="l", mask=2).matrix)
