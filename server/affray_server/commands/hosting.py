"""What the subcommands that run a server, or speak to one as its host, have in common."""

import asyncio
import json
import logging
import os
import sys
from collections.abc import Coroutine
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

import typer

from affray_protocol.errors import AffrayError
from affray_protocol.links import Link, origin_of
from affray_protocol.requests import Invitations
from affray_server.folder import data_folder

T = TypeVar("T")
CALLING_CARD = "server.json"  # in the data folder: where the server is, and the host's key
LABELS = {"gm": "GM", "players": "Players", "watch": "Watch"}

DataOption = Annotated[Path | None, typer.Option("--data", help="The data folder (also AFFRAY_DATA).")]
DatabaseOption = Annotated[
    str | None,
    typer.Option(envvar="AFFRAY_DATABASE_URL", help="A Postgres URL. Without one, SQLite is used."),
]
ServerOption = Annotated[
    str, typer.Option(help="The server's address or, on another machine, the host's link that it printed.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def run(main: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info and record.exc_info[0]:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def set_up_logging(*, as_json: bool = False) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        JsonLines() if as_json else logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    )
    # Libraries say no more than warnings: websockets would log the frames, and with them the secrets.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    if as_json:
        logging.captureWarnings(True)
        logging.getLogger("affray_server").setLevel(logging.INFO)
    # It reports every port scan and every dropped phone with a traceback.
    logging.getLogger("websockets.server").addFilter(lambda record: "handler failed" in record.getMessage())


def leave_calling_card(folder: Path, host: Link) -> None:
    draft = folder / f"{CALLING_CARD}.{os.getpid()}"
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            json.dump({"server": host.origin, "key": host.secret}, file)
        draft.replace(folder / CALLING_CARD)
    except OSError as error:
        raise AffrayError(f"Cannot write to the data folder {folder}: {error.strerror}.") from None


def host_link(server: str, data: Path | None) -> Link:
    """The key comes with the address, from AFFRAY_HOST_KEY, or from a local server's data folder."""
    address, _, key = server.strip().partition("#")
    if (key := key or os.environ.get("AFFRAY_HOST_KEY", "")) and address:
        return Link.to_host(address, key)
    folder = data_folder(data)
    try:
        card = json.loads((folder / CALLING_CARD).read_text())
        known = Link.to_host(card["server"], card["key"])
    except (OSError, ValueError, LookupError, TypeError):
        advice = (
            "Start one with `affray serve`, name its folder with --data, or give its host's link as --server."
        )
        raise AffrayError(f"No server has run with the data folder {folder}. {advice}") from None
    if not address:
        return known
    if origin_of(address) != known.origin and not _is_this_machine(urlsplit(origin_of(address)).hostname):
        raise AffrayError(
            "A server on another machine needs its key: give the host's link, with its #, as --server."
        )
    return Link.to_host(address, known.secret)


def print_links(invitations: Invitations, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({each.role: each.url for each in invitations.links}), flush=True)
        return
    for each in invitations.links:
        print(f"  {LABELS[each.role]:<8}{each.url}")
    print('Open one in a browser, or in a terminal with: affray join "LINK"', flush=True)


def _is_this_machine(host: str | None) -> bool:
    from affray_server.net.addresses import is_loopback, lan_address

    return is_loopback(host) or host == lan_address()
