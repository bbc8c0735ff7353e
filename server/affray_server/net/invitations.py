"""A table's links as people are given them: with an address that they can reach, and a QR code."""

from typing import NamedTuple

import segno

from affray_protocol.links import Link
from affray_protocol.requests import Invitation, Invitations
from affray_server.live.links import Kind

ONLY_HERE = (
    "Only this machine can open these links. To let friends in, start the server with --share, "
    "or with --lan if they are on your network."
)
ONLY_THIS_NETWORK = "Only those on your network can open these links. For friends elsewhere, use --share."


class Origins(NamedTuple):
    own: str  # as this client reached the server
    others: str  # as everybody else would
    note: str = ""


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def invitations(table: str, by_kind: dict[Kind, str], origins: Origins) -> Invitations:
    urls = {
        kind: str(Link(origins.own if kind == "gm" else origins.others, table, secret))
        for kind, secret in by_kind.items()
    }
    return Invitations(tuple(Invitation(kind, url, _qr(url)) for kind, url in urls.items()), origins.note)


def _qr(url: str) -> tuple[str, ...]:
    # Any mask scans well enough, and weighing all eight would hold up every table for a moment.
    return tuple("".join(map(str, row)) for row in segno.make_qr(url, error="l", mask=2).matrix)
