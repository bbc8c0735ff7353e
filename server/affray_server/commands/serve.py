"""`affray serve`"""

import asyncio
import json
import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import segno
import typer

from affray_protocol.errors import AffrayError, Refused
from affray_protocol.links import Link, origin_of
from affray_server.commands import hosting
from affray_server.engine.registry import rulesets
from affray_server.engine.scenarios import built_in
from affray_server.engine.sheets import read_sheet
from affray_server.net import links
from affray_server.net.server import Running, running
from affray_server.net.settings import Limits, Settings
from affray_server.store import data_folder, open_store

_USUAL = Settings()


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = _USUAL.host,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = _USUAL.port,
    lan: Annotated[
        bool, typer.Option("--lan", help="Let the local network in, and print a QR code.")
    ] = False,
    data: hosting.DataOption = None,
    database: hosting.DatabaseOption = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="Open a sample table, and print its links.")
    ] = False,
    public_url: Annotated[
        str,
        typer.Option(envvar="AFFRAY_PUBLIC_URL", help="The address for links, behind a proxy or a tunnel."),
    ] = "",
    behind_proxy: Annotated[
        bool, typer.Option("--behind-proxy", envvar="AFFRAY_BEHIND_PROXY", help="Believe X-Forwarded-For.")
    ] = False,
    limit: Annotated[list[str] | None, typer.Option(help="Change a limit, as in tables=50000.")] = None,
    seed: Annotated[int | None, typer.Option(help="Repeatable, and so guessable, dice: for tests.")] = None,
    as_json: hosting.JsonOption = False,
) -> None:
    """Run the server: the web client, its WebSocket and /healthz, on one port.

    Example: affray serve --lan
    """
    settings = Settings(
        host="0.0.0.0" if lan else host,
        port=port,
        public_url=public_url and origin_of(public_url),
        behind_proxy=behind_proxy,
        host_key=os.environ.get("AFFRAY_HOST_KEY", ""),
        seed=seed,
        limits=_limits(limit or []),
    )
    hosting.set_up_logging()
    with suppress(KeyboardInterrupt):
        hosting.run(_serve(settings, data_folder(data), database, sample=sample, qr=lan, as_json=as_json))


def _limits(given: list[str]) -> Limits:
    try:
        return read_sheet(Limits, {name: value for name, _, value in (each.partition("=") for each in given)})
    except Refused as error:
        raise AffrayError(f"--limit: {error}") from None


async def _serve(
    settings: Settings, folder: Path, database: str | None, *, sample: bool, qr: bool, as_json: bool
) -> None:
    stop = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has Ctrl-C alone
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, stop.set)
    store = await open_store(database, folder)
    try:
        async with running(store, settings) as server:
            host = Link.to_host(server.origins.own, server.host_key)
            hosting.leave_calling_card(folder, host)
            if as_json:
                print(
                    json.dumps({"server": host.origin, "host": str(host), "store": store.description}),
                    flush=True,
                )
            else:
                _introduce(server, host, store.description)
            scanned = str(host._replace(origin=server.origins.others))
            if sample:
                scanned = await _open_sample(server, as_json=as_json)
            if qr and not as_json:
                print("\nPlayers scan this:" if sample else "\nThe host's link, for your own phone:")
                segno.make_qr(scanned, error="l").terminal(compact=True)
            print(end="", flush=True)
            await stop.wait()
    finally:
        await store.close()


def _introduce(server: Running, host: Link, store: str) -> None:
    print(f"Affray is serving at {server.origins.others}, with {store}. Ctrl-C stops it.")
    if server.origins.note:
        print(server.origins.note)
    print(f"\nOpen tables with the host's link, and keep it to yourself:\n  {host}")


async def _open_sample(server: Running, *, as_json: bool) -> str:
    """Returns the players' link."""
    game = rulesets()[0]
    scenario = built_in(next(iter(game.scenarios())), game.id)
    id, secrets = await server.hall.open_table(scenario, start=False)
    if not as_json:
        print(f"\nA sample table, {scenario.title}:")
    hosting.print_links(links.invitations(id, secrets, server.origins), as_json=as_json)
    return str(Link(server.origins.others, id, secrets["players"]))
