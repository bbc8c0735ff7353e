"""`affray serve`: the server."""

import asyncio
import logging
import re
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from affray_protocol.errors import AffrayError, Refused
from affray_protocol.links import TOKEN, Link, origin_of
from affray_server.cli import garbage, hosting, process
from affray_server.cli.options import DataOption, JsonOption
from affray_server.cli.startup import Greeting, greet
from affray_server.content.sheets import read_sheet
from affray_server.folder import data_folder
from affray_server.live import links
from affray_server.net.server import running
from affray_server.net.sharing import Sharing
from affray_server.proxies.caddy import Caddy, domain_name
from affray_server.proxies.cloudflared import QuickTunnel
from affray_server.proxies.proxy import Proxy
from affray_server.settings import Limits, Settings
from affray_server.store import open_store

_USUAL = Settings()
log = logging.getLogger(__name__)


def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = _USUAL.host,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = _USUAL.port,
    lan: Annotated[
        bool, typer.Option("--lan", help="Let the local network in, and print a QR code.")
    ] = False,
    share: Annotated[
        bool, typer.Option("--share", help="Let friends in from anywhere, through a Cloudflare quick tunnel.")
    ] = False,
    domain: Annotated[
        str,
        typer.Option(envvar="AFFRAY_DOMAIN", metavar="NAME", help="Serve HTTPS at this name, through Caddy."),
    ] = "",
    acme_url: Annotated[
        str,
        typer.Option(
            envvar="AFFRAY_ACME_URL",
            metavar="URL",
            help="Where --domain gets certificates, if not Let's Encrypt.",
        ),
    ] = "",
    data: DataOption = None,
    database: Annotated[
        str | None,
        typer.Option(
            envvar="AFFRAY_DATABASE_URL", metavar="URL", help="A Postgres URL. Without one, SQLite is used."
        ),
    ] = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="Open or reopen the sample table, and print its links.")
    ] = False,
    public_url: Annotated[
        str,
        typer.Option(
            envvar="AFFRAY_PUBLIC_URL",
            metavar="URL",
            help="The address for links, behind a proxy or a tunnel.",
        ),
    ] = "",
    behind_proxy: Annotated[
        bool, typer.Option("--behind-proxy", envvar="AFFRAY_BEHIND_PROXY", help="Believe X-Forwarded-For.")
    ] = False,
    metrics_port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, envvar="AFFRAY_METRICS_PORT", metavar="N", help="Serve /metrics on this port."
        ),
    ] = None,
    metrics_host: Annotated[
        str,
        typer.Option(
            envvar="AFFRAY_METRICS_HOST", metavar="ADDRESS", help="The address to serve /metrics on."
        ),
    ] = _USUAL.metrics_host,
    log_json: Annotated[
        bool,
        typer.Option("--log-json", envvar="AFFRAY_LOG_JSON", help="Log as JSON, and print no host's link."),
    ] = False,
    drain: Annotated[
        int,
        typer.Option(
            min=0,
            max=3600,
            envvar="AFFRAY_DRAIN",
            metavar="SECONDS",
            help="Seconds to fail /readyz before stopping.",
        ),
    ] = 0,
    limit: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Change a limit, as in tables=50000.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Repeatable, and so guessable, dice: for tests.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run the server, for browsers and terminals alike.

    Example: affray serve --share
    """
    if share + bool(domain) + bool(public_url) > 1:
        raise AffrayError(
            "A server has one public address. Give only one of --share, --domain and --public-url."
        )
    settings = Settings(
        host="0.0.0.0" if lan else host,
        port=port,
        public_url=public_url and _public_origin(public_url),
        behind_proxy=behind_proxy,
        host_key=_host_key(),
        metrics_host=metrics_host or _USUAL.metrics_host,  # an empty one would mean every address
        metrics_port=metrics_port,
        seed=seed,
        limits=_limits(limit or []),
    )
    greeting = Greeting(as_json, not (as_json or log_json), sample, qr=lan or share)
    process.set_up_logging(as_json=log_json)
    process.raise_open_file_limit()
    folder = data_folder(data)
    proxy = (
        Caddy(domain_name(domain), folder / "caddy", acme_url) if domain else QuickTunnel() if share else None
    )
    with suppress(KeyboardInterrupt):
        process.run(_serve(settings, proxy, folder, database, greeting, drain))


def _public_origin(url: str) -> str:
    origin = origin_of(url)
    if re.match(r"[^/]*/[^/?#]", url.strip().split("://", 1)[-1]):
        raise AffrayError(f"--public-url takes no path, since Affray is served from the root. Use {origin}.")
    return origin


def _host_key() -> str:
    key = hosting.key_from_environment()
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


def _log_sharing(sharing: Sharing, trouble: str, moved: bool) -> None:
    if moved:
        log.warning("The address has changed to %s. Send everybody the new links.", sharing.public_url)
    else:
        log.warning("%s", trouble or f"{sharing.public_url} can be reached again.")


async def _serve(
    settings: Settings,
    proxy: Proxy | None,
    folder: Path,
    database: str | None,
    greeting: Greeting,
    drain: int,
) -> None:
    store = await open_store(database, folder)
    try:
        async with running(store, settings) as server:
            server.sharing.listeners.append(partial(_log_sharing, server.sharing))
            if proxy:
                await server.sharing.run(proxy)
            # Only now, so that Ctrl-C ends a wait for the database or the proxy.
            signals = process.count_stop_signals()
            host = Link.to_host(server.origins.own, server.host_key)
            hosting.write_address_file(folder, host)
            log.info("Serving at %s, with %s.", server.origins.others, store.description)
            for late in ("icepool", "affray_server.geometry.terrain"):
                import_module(late)  # or the first odds, or the first wall, would hold up every table
            # While a worker thread is busy, the loop waits this long after each of its system calls.
            sys.setswitchinterval(0.0003)
            collecting = asyncio.create_task(garbage.collect_seldom(lambda: not server.registry.live))
            await greet(server, host, store.description, folder, greeting)
            await signals.acquire()
            server.readiness.draining = True
            log.info("Stopping in %d seconds.", drain)
            with suppress(TimeoutError):  # a second signal cuts it short
                async with asyncio.timeout(drain):
                    await signals.acquire()
            collecting.cancel()
    finally:
        await store.close()
    log.info("Stopped.")
