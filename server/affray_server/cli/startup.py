"""What `affray serve` prints as it starts."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import segno

from affray_protocol.links import Link
from affray_protocol.text import printable
from affray_server import disk
from affray_server.cli import hosting
from affray_server.cli.sample import sample_scenario
from affray_server.commands.seats import FIRST_GM
from affray_server.live import links
from affray_server.live.opening import open_table
from affray_server.live.registry import TableRegistry
from affray_server.net.invitations import invitations
from affray_server.net.server import Running

SAMPLE_FILE = "sample.json"  # in the data folder: the table, and its GM's secret, which the store lacks


class Greeting(NamedTuple):
    as_json: bool
    for_people: bool  # not where the output is a log, since this has the host's link in it
    sample: bool
    qr: bool


async def greet(server: Running, host: Link, store: str, folder: Path, how: Greeting) -> None:
    if how.as_json:
        public = host._replace(origin=server.origins.others) if server.sharing.proxy else host
        said = {"server": host.origin, "host": str(public), "store": store}
        print(json.dumps(said | ({"metrics": server.metrics_url} if server.metrics_url else {})), flush=True)
    elif how.for_people:
        _introduce(server, host, store)
    scanned = str(host._replace(origin=server.origins.others))
    if how.sample:
        scanned = await _show_sample(server, host, folder, how)
    if how.qr and how.for_people:
        print("\nPlayers scan this:" if how.sample else "\nThe host's link, for your own phone:")
        # A legacy code page, which Windows gives a pipe such as Git Bash's, has no half blocks.
        compact = sys.stdout.encoding.lower().startswith("utf")
        segno.make_qr(scanned, error="l").terminal(sys.stdout, compact=compact)
    print(end="", flush=True)


def _introduce(server: Running, host: Link, store: str) -> None:
    print(f"Affray is serving at {server.origins.others}, with {store}. Ctrl-C stops it.")
    if server.origins.note:
        print(server.origins.note)
    if server.metrics_url:
        print(f"Metrics are at {server.metrics_url}.")
    print(f"\nOpen tables with the host's link, and keep it to yourself:\n  {host}")
    if server.sharing.proxy:
        print(f"On another machine, it is:\n  {host._replace(origin=server.origins.others)}")
        print("The address may take a minute to work.")


async def _show_sample(server: Running, host: Link, folder: Path, how: Greeting) -> str:
    """Returns the players' link."""
    as_json = how.as_json
    id, title, secrets = await _open_sample(server.registry, folder)
    with disk.replacing(folder / SAMPLE_FILE, mode=0o600) as draft:
        draft.write_text(json.dumps({"table": id, "gm": secrets["gm"]}))
    if not as_json:
        print(f"\nThe sample table, {printable(title)}:")
    origins = server.origins
    if server.sharing.proxy:
        origins = origins._replace(own=server.sharing.local_gm_origin)
    hosting.print_links(invitations(id, secrets, origins), as_json=as_json)
    if how.for_people:
        print("\nTo play the adventure alone with bots, or in another game, open the host's link above.")
        # The GM's link has no key, since it may be handed on.
        print("\nStart here. This opens the sample as its GM, with your library and your home page.")
        print(f"It holds the host's key, so keep it to yourself:\n  {host}&table={id}&gm={secrets['gm']}")
    return str(Link(server.origins.others, id, secrets["players"]))


async def _open_sample(registry: TableRegistry, folder: Path) -> tuple[str, str, dict[links.Kind, str]]:
    """The id, the title and the links' secrets of last time's table, or else of a new one."""
    id, gm = _last_sample(folder)
    if not (record := await registry.store.table(id)):
        scenario = sample_scenario()
        id, secrets = await open_table(registry, scenario, start=False)
        return id, scenario.title, secrets
    known = await registry.store.links(id)
    if not links.find_link(known, gm):  # the GM has replaced it: add one, and leave theirs valid
        gm = links.new_secret()
        await registry.store.replace_links(id, (), [links.stored_link(id, "gm", gm, FIRST_GM)])
    return id, record.title, {"gm": gm, **links.shared_secrets(known)}


def _last_sample(folder: Path) -> tuple[str, str]:
    try:
        kept = json.loads((folder / SAMPLE_FILE).read_text())
        return str(kept["table"]), str(kept["gm"])
    except (OSError, ValueError, LookupError, TypeError):
        return "", ""
