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
from affray_server.live import links
from affray_server.live.cluster import Cluster
from affray_server.live.registry import TableRegistry
from affray_server.net.connection import CLOSE_SECONDS, Socket
from affray_server.net.handler import ClientHandler
from affray_server.net.http import MetricsPage, Readiness, Website
from affray_server.net.invitations import Origins, url_of
from affray_server.net.sharing import Sharing
from affray_server.settings import Settings
from affray_server.store import Store

SHUTDOWN_SECONDS = 1.0  # with the store's own waits, stopping must stay well under five seconds


class Running(NamedTuple):
    registry: TableRegistry
    sharing: Sharing
    host_key: str
    readiness: Readiness
    metrics_url: str

    @property
    def origins(self) -> Origins:
        return self.sharing.origins


@asynccontextmanager
async def running(store: Store, settings: Settings) -> AsyncIterator[Running]:
    # Kept in the store, so that it is the same on every node and after every restart.
    host_key = settings.host_key or await store.setting("host-key", links.new_secret())
    registry, readiness = TableRegistry(store, settings), Readiness(store)
    await store.pictures.sweep()
    cluster = Cluster(registry)
    handler = ClientHandler(registry, cluster, settings, host_key)
    async with AsyncExitStack() as stack:
        if store.shared:
            await store.watch(cluster.on_notification)
            for loop in (cluster.poll_tables(), cluster.send_heartbeats()):
                stack.callback(asyncio.create_task(loop).cancel)
        metrics_url = ""
        if settings.metrics_port is not None:
            metrics = await _listen_for_metrics(MetricsPage(registry.roles_by_table, readiness), settings)
            stack.push_async_callback(_close, metrics)
            metrics_url = f"{url_of(settings.metrics_host, _port_of(metrics))}/metrics"
        sharing = handler.sharing
        server = await _listen(handler, Website(lambda: sharing.public_url, readiness), settings)
        stack.push_async_callback(sharing.close)
        stack.push_async_callback(_close, server)
        stack.callback(registry.close)
        stack.push_async_callback(handler.library.estimates.close)
        sharing.listening_on(_port_of(server))
        sharing.listeners.append(partial(_tell_gms, registry))
        yield Running(registry, sharing, host_key, readiness, metrics_url)


def _tell_gms(registry: TableRegistry, trouble: str, moved: bool) -> None:
    for table in registry.live.values():
        table.notices.show_sharing(trouble, moved)


async def _listen(handler: ClientHandler, website: Website, settings: Settings) -> Server:
    with _explaining_errors(settings.host, settings.port, "--port", "--host 127.0.0.1, or --lan"):
        return await serve(
            handler.handle,  # type: ignore[arg-type]
            settings.host,
            settings.port,
            subprotocols=[Subprotocol(SUBPROTOCOL)],
            process_request=website.respond,
            create_connection=partial(Socket, address_limits=handler.address_limits),  # type: ignore[arg-type]
            open_timeout=settings.limits.hello_seconds,
            compression=None,  # it would take four times the memory for each connection
            max_size=MAX_FRAME,
            max_queue=4,
            close_timeout=CLOSE_SECONDS,
            server_header=None,
            backlog=1024,
        )


async def _listen_for_metrics(page: MetricsPage, settings: Settings) -> Server:
    host, port = settings.metrics_host, settings.metrics_port
    with _explaining_errors(host, port, "--metrics-port", "--metrics-host 127.0.0.1"):
        return await serve(
            ServerConnection.close, host, port, process_request=page.respond, server_header=None
        )


@contextmanager
def _explaining_errors(host: str, port: int | None, port_flag: str, other_host: str) -> Iterator[None]:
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


def _port_of(server: Server) -> int:
    return int(next(iter(server.sockets)).getsockname()[1])


async def _close(server: Server) -> None:
    server.close()
    with suppress(TimeoutError):
        async with asyncio.timeout(SHUTDOWN_SECONDS):
            await server.wait_closed()
