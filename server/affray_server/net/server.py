"""Starts and stops the server: one port, for WebSocket and HTTP."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

from websockets.asyncio.server import Server, serve
from websockets.typing import Subprotocol

from affray_protocol.errors import AffrayError
from affray_protocol.messages import MAX_FRAME, SUBPROTOCOL
from affray_server.net import links
from affray_server.net.addresses import Origins, own_origins
from affray_server.net.hall import Hall
from affray_server.net.http import Website
from affray_server.net.settings import Settings
from affray_server.net.visit import Reception
from affray_server.store import Store

DRAIN_SECONDS = 1.5


class Running(NamedTuple):
    hall: Hall
    origins: Origins
    host_key: str


@asynccontextmanager
async def running(store: Store, settings: Settings) -> AsyncIterator[Running]:
    # Kept in the store, so that it is the same on every node and after every restart.
    host_key = settings.host_key or await store.setting("host-key", links.new_secret())
    hall = Hall(store, settings)
    await store.watch(hall.on_news)
    reception = Reception(hall, settings, host_key)
    server = await _listen(reception, Website(settings.public_url, store.ping), settings)
    try:
        reception.origins = own_origins(settings, next(iter(server.sockets)).getsockname()[1])
        yield Running(hall, reception.origins, host_key)
    finally:
        hall.close()
        server.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(server.wait_closed(), DRAIN_SECONDS)
        for connection in server.connections:
            connection.transport.abort()


async def _listen(reception: Reception, website: Website, settings: Settings) -> Server:
    try:
        return await serve(
            reception.visit,
            settings.host,
            settings.port,
            subprotocols=[Subprotocol(SUBPROTOCOL)],
            process_request=website.respond,
            compression=None,  # it would take four times the memory for each connection
            max_size=MAX_FRAME,
            max_queue=4,
            close_timeout=1,
            server_header=None,
            backlog=1024,
        )
    except socket.gaierror:
        raise AffrayError(
            f'There is no host named "{settings.host}". Try --host 127.0.0.1, or --lan.'
        ) from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = "Stop what is using it, or choose another with --port."
            raise AffrayError(f"Port {settings.port} is in use. {advice}") from None
        cause = os.strerror(error.errno) if error.errno else error
        raise AffrayError(f"Cannot listen on {settings.host}:{settings.port}: {cause}.") from None
