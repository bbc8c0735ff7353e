"""One socket's life: its hello, its way to a table or to the host, and why it was turned away."""

import asyncio
import hmac
from contextlib import suppress
from functools import partial

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from affray_protocol.messages import HOST_PATH, Ack, Hello
from affray_server.net.addresses import Origins, origins_for
from affray_server.net.admission import admit
from affray_server.net.connection import Connection, TurnedAway, WrongSecret
from affray_server.net.conversation import NO_DATABASE, at_table, converse, explained, with_host
from affray_server.net.doorman import Addresses, Crowded, Doorman
from affray_server.net.frames import read_hello
from affray_server.net.hall import Hall
from affray_server.net.http import socket_path
from affray_server.net.neighbours import Neighbours
from affray_server.net.settings import Settings
from affray_server.net.tally import TALLY
from affray_server.store import StoreUnavailable

HELLO_GRACE_SECONDS = 2


class Reception:
    def __init__(self, hall: Hall, settings: Settings, host_key: str) -> None:
        self._hall, self._settings, self._host_key = hall, settings, host_key
        self.doorman = Doorman(settings)
        self.neighbours = Neighbours(hall)
        self.origins = Origins("", "")  # known once the port is

    async def visit(self, socket: ServerConnection) -> None:
        assert socket.request
        settings, addresses = self._settings, self.doorman.identify(socket)
        origins = origins_for(socket.request.headers, settings, self.origins)
        connection = Connection(socket, origins, settings.limits)
        try:
            with self.doorman.visit(addresses) as connection.share:
                stay = self._stay(connection, addresses, socket_path(socket.request.path))
                await (connection.share.metered(stay) if connection.share else stay)
        except ConnectionClosed:
            pass
        except Exception as error:
            cause = error.cause if isinstance(error, TurnedAway) else ""
            TALLY.turned_away += cause != "asked"
            if isinstance(error, WrongSecret):
                self.doorman.note_wrong_secret(addresses)
            elif isinstance(error, Crowded):  # a client whose hello cannot be sent never reads the reason
                with suppress(TimeoutError, ConnectionClosed):
                    await connection.receive(HELLO_GRACE_SECONDS)
            passing = isinstance(error, StoreUnavailable) or (isinstance(error, TurnedAway) and error.retry)
            connection.turn_away(explained(error, connection), retry=passing, cause=cause)

    async def _stay(self, connection: Connection, addresses: Addresses, place: str) -> None:
        hello = await self._hello(connection)
        self.doorman.allow_a_try(addresses)
        connection.takes_edits = hello.edits
        if place == HOST_PATH:
            await self._serve_host(connection, hello)
        else:
            await self._serve_table(connection, hello, place)

    async def _hello(self, connection: Connection) -> Hello:
        seconds = self._settings.limits.hello_seconds
        try:
            return read_hello(await connection.receive(seconds))
        except TimeoutError:
            raise TurnedAway(f"No hello came within {seconds} seconds.", retry=True) from None

    async def _serve_host(self, connection: Connection, hello: Hello) -> None:
        if not hmac.compare_digest(hello.secret.encode(), self._host_key.encode()):
            raise WrongSecret(
                "That is not the host's key. `affray serve` prints the host's link as it starts."
            )

        connection.role = "gm"
        connection.send(Ack("hello"))
        await converse(connection, partial(with_host, self._hall))

    async def _serve_table(self, connection: Connection, hello: Hello, id: str) -> None:
        async with self._hall.visit(id) as table:
            try:
                # The table's own commands wait for as long as the database is away, and a newcomer must not.
                async with asyncio.timeout(self._settings.limits.hello_seconds):
                    await admit(table, hello, connection)
            except TimeoutError:
                raise TurnedAway(NO_DATABASE, retry=True) from None
            await table.enter(connection)
            self.neighbours.note_company(table)
            try:
                await converse(connection, partial(at_table, table))
            finally:
                table.company.leave(connection)
                self.neighbours.note_company(table)
