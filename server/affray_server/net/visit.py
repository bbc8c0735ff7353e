"""One socket's life: hello, then frame after frame, each dealt with before the next."""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from affray_protocol.codec import MalformedFrame, decode_from_client
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.messages import HOST_PATH, Ack, Command, Hello, Reject, Reply, Request, Respond
from affray_server.engine import moves
from affray_server.net.addresses import Origins, origins_for, visitor_address
from affray_server.net.admission import admit
from affray_server.net.connection import Connection, TurnedAway, WrongSecret
from affray_server.net.doorman import Doorman
from affray_server.net.feed import Receipt
from affray_server.net.hall import Hall
from affray_server.net.host_requests import reply_to_host
from affray_server.net.http import socket_path
from affray_server.net.settings import Settings
from affray_server.net.table import LiveTable
from affray_server.net.table_requests import reply_at_table
from affray_server.store import StoreUnavailable

log = logging.getLogger(__name__)
NO_DATABASE = "The server cannot reach its database just now. Try again in a moment."
Handler = Callable[[Respond | Command | Request], Awaitable[None]]


class Reception:
    def __init__(self, hall: Hall, settings: Settings, host_key: str) -> None:
        self._hall, self._settings, self._host_key = hall, settings, host_key
        self._doorman = Doorman(settings.limits)
        self.origins = Origins("", "")  # known once the port is

    async def visit(self, socket: ServerConnection) -> None:
        assert socket.request
        headers, settings = socket.request.headers, self._settings
        address = visitor_address(
            socket.remote_address[0] if socket.remote_address else "", headers, settings
        )
        connection = Connection(socket, origins_for(headers, settings, self.origins), settings.limits)
        try:
            with self._doorman.visit(address):
                hello = await self._hello(socket)
                if (place := socket_path(socket.request.path)) == HOST_PATH:
                    await self._serve_host(socket, connection, hello)
                else:
                    await self._serve_table(socket, connection, hello, place)
        except ConnectionClosed:
            pass
        except StoreUnavailable:
            connection.turn_away(NO_DATABASE, retry=True)
        except AffrayError as error:
            if isinstance(error, WrongSecret):
                self._doorman.note_wrong_secret(address)
            connection.turn_away(str(error), retry=isinstance(error, TurnedAway) and error.retry)

    async def _hello(self, socket: ServerConnection) -> Hello:
        seconds = self._settings.limits.hello_seconds
        try:
            async with asyncio.timeout(seconds):
                hello = decode_from_client(await socket.recv())
        except TimeoutError:
            raise TurnedAway(f"No hello came within {seconds} seconds.", retry=True) from None
        if not isinstance(hello, Hello):
            raise MalformedFrame("the first frame is a hello")
        return hello

    async def _serve_host(self, socket: ServerConnection, connection: Connection, hello: Hello) -> None:
        if not hmac.compare_digest(hello.secret.encode(), self._host_key.encode()):
            raise WrongSecret(
                "That is not the host's key. `affray serve` prints the host's link as it starts."
            )

        async def handle(message: Respond | Command | Request) -> None:
            if not isinstance(message, Request):
                raise Refused("The host's socket takes only requests.")
            connection.send(Reply(message.id, await reply_to_host(self._hall, connection, message.ask)))

        connection.role = "gm"
        connection.send(Ack("hello"))
        await _converse(socket, connection, handle)

    async def _serve_table(
        self, socket: ServerConnection, connection: Connection, hello: Hello, id: str
    ) -> None:
        async with self._hall.visit(id) as table:
            await admit(table, hello, connection)
            await table.enter(connection)
            try:
                await _converse(socket, connection, partial(_handle_at_table, table, connection))
            finally:
                table.leave(connection)


async def _converse(socket: ServerConnection, connection: Connection, handle: Handler) -> None:
    while True:
        message = decode_from_client(await socket.recv())
        if isinstance(message, Hello):
            raise MalformedFrame("hello comes only once")
        try:
            if not connection.within_rate():
                await asyncio.sleep(0)  # let everybody else have a turn
                raise Refused("Too many messages a second. Slow down, and send that again.")
            await handle(message)
        except (TurnedAway, MalformedFrame):
            raise
        except StoreUnavailable:
            if not isinstance(message, Request):
                raise  # it may have been stored, so it must not be rejected
            connection.send(Reject(NO_DATABASE, message.id, retry=True))
        except moves.RuleFailure as failure:
            log.error("%s", failure, exc_info=failure.__cause__)
            told = str(failure) if connection.role == "gm" else "The rules failed, and nothing has changed."
            connection.send(Reject(told, message.id))
        except AffrayError as refusal:
            connection.send(Reject(str(refusal), message.id))


async def _handle_at_table(
    table: LiveTable, connection: Connection, message: Respond | Command | Request
) -> None:
    if isinstance(message, Request):
        connection.send(Reply(message.id, await reply_at_table(table, connection, message.ask)))
        return
    if not connection.seat:
        raise Refused("Spectators only watch." if connection.role == "spectator" else "Give a name first.")
    if isinstance(message, Respond):
        move = moves.answering(message.prompt, message.answer)
    elif table.forecast.takes(message.answer):
        table.order_forecast(message.answer, Receipt(connection, message.id))
        return
    else:
        move = moves.commanding(message.answer)
    await table.play(f"{connection.seat}:{message.id}", move, Receipt(connection, message.id))
