"""What `affray serve` prints as it starts."""

import json
from typing import NamedTuple

import segno

from affray_protocol.links import Link
from affray_server.commands import hosting
from affray_server.commands.sample import sample_scenario
from affray_server.net import links
from affray_server.net.server import Running


class Greeting(NamedTuple):
    as_json: bool
    for_people: bool  # not where the output is a log, since this has the host's link in it
    sample: bool
    qr: bool


async def greet(server: Running, host: Link, store: str, how: Greeting) -> None:
    if how.as_json:
        said = {"server": host.origin, "host": str(host), "store": store}
        print(json.dumps(said | ({"metrics": server.metrics_url} if server.metrics_url else {})), flush=True)
    elif how.for_people:
        _introduce(server, host, store)
    scanned = str(host._replace(origin=server.origins.others))
    if how.sample:
        scanned = await _open_sample(server, as_json=how.as_json)
    if how.qr and how.for_people:
        print("\nPlayers scan this:" if how.sample else "\nThe host's link, for your own phone:")
        segno.make_qr(scanned, error="l").terminal(compact=True)
    print(end="", flush=True)


def _introduce(server: Running, host: Link, store: str) -> None:
    print(f"Affray is serving at {server.origins.others}, with {store}. Ctrl-C stops it.")
    if server.origins.note:
        print(server.origins.note)
    if server.metrics_url:
        print(f"Metrics are at {server.metrics_url}.")
    print(f"\nOpen tables with the host's link, and keep it to yourself:\n  {host}")


async def _open_sample(server: Running, *, as_json: bool) -> str:
    """Returns the players' link."""
    scenario = sample_scenario()
    id, secrets = await server.hall.open_table(scenario, start=False)
    if not as_json:
        print(f"\nA sample table, {scenario.title}:")
    hosting.print_links(links.invitations(id, secrets, server.origins), as_json=as_json)
    return str(Link(server.origins.others, id, secrets["players"]))
