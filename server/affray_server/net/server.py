"""Starts and stops the server: one port for WebSocket and HTTP and, if asked for, another for metrics."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.typing import Subprotocol

from affray_protocol.errors import AffrayError
from affray_protocol.messages import MAX_FRAME, SUBPROTOCOL
from affray_server.net import links
from affray_server.net.cluster import poll_tables
from affray_server.net.handler import ClientHandler
from affray_server.net.http import Website
from affray_server.net.limits import CountedConnection
from affray_server.net.monitoring import Metrics, Readiness
from affray_server.net.registry import TableRegistry
from affray_server.net.settings import Origins, Settings, own_origins, url_of
from affray_server.store import Store

CLOSING_SECONDS = 1.0  # with the store's own waits, stopping must stay well under five seconds


class Running(NamedTuple):
    registry: TableRegistry
    origins: Origins
    host_key: str
    readiness: Readiness
    metrics_url: str


@asynccontextmanager
async def running(store: Store, settings: Settings) -> AsyncIterator[Running]:
    # Kept in the store, so that it is the same on every node and after every restart.
    host_key = settings.host_key or await store.setting("host-key", links.new_secret())
    registry, readiness = TableRegistry(store, settings), Readiness(store)
    handler = ClientHandler(registry, settings, host_key)
    async with AsyncExitStack() as stack:
        if store.shared:
            await store.watch(handler.cluster.on_news)
            for task_body in (poll_tables(registry), handler.cluster.send_heartbeats()):
                stack.callback(asyncio.create_task(task_body).cancel)
        metrics_url = ""
        if settings.metrics_port is not None:
            scraped = await _listen_for_scrapes(Metrics(registry.roles_by_table, readiness), settings)
            stack.push_async_callback(_close, scraped)
            metrics_url = f"{url_of(settings.metrics_host, _port_of(scraped))}/metrics"
        server = await _listen(handler, Website(settings.public_url, readiness.check), settings)
        stack.push_async_callback(_close, server)
        stack.callback(registry.close)
        handler.origins = own_origins(settings, _port_of(server))
        yield Running(registry, handler.origins, host_key, readiness, metrics_url)


def _port_of(server: Server) -> int:
    return int(next(iter(server.sockets)).getsockname()[1])


async def _close(server: Server) -> None:
    server.close()
    with suppress(TimeoutError):
        async with asyncio.timeout(CLOSING_SECONDS):
            await server.wait_closed()
    for connection in server.connections:
        connection.transport.abort()


async def _listen(handler: ClientHandler, website: Website, settings: Settings) -> Server:
    with _explaining(settings.host, settings.port, "--port", "--host 127.0.0.1, or --lan"):
        return await serve(
            handler.visit,
            settings.host,
            settings.port,
            subprotocols=[Subprotocol(SUBPROTOCOL)],
            process_request=website.respond,
            create_connection=partial(CountedConnection, rate_limits=handler.rate_limits),  # type: ignore[arg-type]
            open_timeout=settings.limits.hello_seconds,
            compression=None,  # it would take four times the memory for each connection
            max_size=MAX_FRAME,
            max_queue=4,
            close_timeout=1,
            server_header=None,
            backlog=1024,
        )


async def _listen_for_scrapes(metrics: Metrics, settings: Settings) -> Server:
    """Plain HTTP on the server's own loop, so that a scrape sees no table half changed."""
    host, port = settings.metrics_host, settings.metrics_port
    with _explaining(host, port, "--metrics-port", "--metrics-host 127.0.0.1"):
        return await serve(
            ServerConnection.close, host, port, process_request=metrics.respond, server_header=None
        )


@contextmanager
def _explaining(host: str, port: int | None, port_flag: str, other_host: str) -> Iterator[None]:
    try:
        yield
    except socket.gaierror:
        raise AffrayError(f'There is no host named "{host}". Try {other_host}.') from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = f"Stop what is using it, or choose another with {port_flag}."
            raise AffrayError(f"Port {port} is in use. {advice}") from None
        cause = os.strerror(error.errno) if error.errno else error
        raise AffrayError(f"Cannot listen on {host}:{port}: {cause}.") from None
