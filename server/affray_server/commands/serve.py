"""`affray serve`"""

import asyncio
import gc
import json
import logging
import os
import re
import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated, NamedTuple

import segno
import typer

from affray_protocol.errors import AffrayError, Refused
from affray_protocol.links import TOKEN, Link, origin_of
from affray_server.commands import hosting
from affray_server.engine.registry import rulesets
from affray_server.engine.scenarios import built_in
from affray_server.engine.sheets import read_sheet
from affray_server.net import links
from affray_server.net.server import Running, running
from affray_server.net.settings import Limits, Settings
from affray_server.store import data_folder, open_store

_USUAL = Settings()
log = logging.getLogger(__name__)


class Announcing(NamedTuple):
    """What is printed at the start."""

    as_json: bool
    for_people: bool  # not where the output is a log, since this has the host's link in it
    sample: bool
    qr: bool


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
    metrics_port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, envvar="AFFRAY_METRICS_PORT", help="Serve /metrics on this port."),
    ] = None,
    metrics_host: Annotated[
        str, typer.Option(envvar="AFFRAY_METRICS_HOST", help="The address to serve /metrics on.")
    ] = _USUAL.metrics_host,
    log_json: Annotated[
        bool,
        typer.Option("--log-json", envvar="AFFRAY_LOG_JSON", help="Log as JSON, and print no host's link."),
    ] = False,
    drain: Annotated[
        int,
        typer.Option(min=0, max=3600, envvar="AFFRAY_DRAIN", help="Seconds to fail /readyz before stopping."),
    ] = 0,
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
        host_key=_host_key(),
        metrics_host=metrics_host or _USUAL.metrics_host,  # an empty one would mean every address
        metrics_port=metrics_port,
        seed=seed,
        limits=_limits(limit or []),
    )
    announcing = Announcing(as_json, not (as_json or log_json), sample, qr=lan)
    hosting.set_up_logging(as_json=log_json)
    with suppress(KeyboardInterrupt):
        # Commands make many small objects and hardly a cycle, and what has been imported stays for good.
        gc.freeze()
        gc.set_threshold(20_000)
        hosting.run(_serve(settings, data_folder(data), database, announcing, drain))


def _host_key() -> str:
    key = os.environ.get("AFFRAY_HOST_KEY", "").strip()
    if key and not (re.fullmatch(TOKEN, key) and len(key) >= links.SHORTEST_SECRET):
        raise AffrayError(
            f"AFFRAY_HOST_KEY goes into a link, so it takes {links.SHORTEST_SECRET} to 64 letters, digits, "
            "- or _. Make one with `openssl rand -hex 16`."
        )
    return key


def _limits(given: list[str]) -> Limits:
    try:
        return read_sheet(Limits, {name: value for name, _, value in (each.partition("=") for each in given)})
    except Refused as error:
        raise AffrayError(f"--limit: {error}") from None


async def _serve(
    settings: Settings, folder: Path, database: str | None, announcing: Announcing, drain: int
) -> None:
    signals = asyncio.Semaphore(0)
    with suppress(NotImplementedError):  # Windows has Ctrl-C alone
        for each in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(each, signals.release)
    store = await open_store(database, folder)
    try:
        async with running(store, settings) as server:
            host = Link.to_host(server.origins.own, server.host_key)
            hosting.leave_calling_card(folder, host)
            log.info("Serving at %s, with %s.", server.origins.others, store.description)
            await _announce(server, host, store.description, announcing)
            await signals.acquire()
            server.readiness.draining = True
            log.info("Stopping in %d seconds.", drain)
            with suppress(TimeoutError):  # a second signal cuts it short
                await asyncio.wait_for(signals.acquire(), drain)
    finally:
        await store.close()
    log.info("Stopped.")


async def _announce(server: Running, host: Link, store: str, how: Announcing) -> None:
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
    game = rulesets()[0]
    scenario = built_in(next(iter(game.scenarios())), game.id)
    id, secrets = await server.hall.open_table(scenario, start=False)
    if not as_json:
        print(f"\nA sample table, {scenario.title}:")
    hosting.print_links(links.invitations(id, secrets, server.origins), as_json=as_json)
    return str(Link(server.origins.others, id, secrets["players"]))
