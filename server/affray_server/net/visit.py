"""One socket's life: hello, then frame after frame, each dealt with before the next."""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from affray_protocol.codec import MalformedFrame
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.messages import HOST_PATH, Ack, Command, Hello, Reject, Reply, Request, Respond
from affray_server.engine import moves
from affray_server.net.addresses import Origins, origins_for, visitor_address
from affray_server.net.admission import admit
from affray_server.net.connection import Connection, TurnedAway, WrongSecret
from affray_server.net.doorman import Crowded, Doorman
from affray_server.net.edition import Receipt
from affray_server.net.frames import read_frame, read_hello
from affray_server.net.hall import Hall
from affray_server.net.host_requests import reply_to_host
from affray_server.net.http import socket_path
from affray_server.net.neighbours import Neighbours
from affray_server.net.settings import Settings
from affray_server.net.table import LiveTable
from affray_server.net.table_requests import reply_at_table
from affray_server.net.tally import TALLY
from affray_server.store import StoreUnavailable

log = logging.getLogger(__name__)
NO_DATABASE = "The server cannot reach its database just now. Try again in a moment."
OUR_FAULT = "The server failed to deal with that, and its log says why. Open the link again to go on."
HELLO_GRACE_SECONDS = 2
Handler = Callable[[Respond | Command | Request], Awaitable[None]]


class Reception:
    def __init__(self, hall: Hall, settings: Settings, host_key: str) -> None:
        self._hall, self._settings, self._host_key = hall, settings, host_key
        self.doorman = Doorman(settings.limits)
        self.neighbours = Neighbours(hall)
        self.origins = Origins("", "")  # known once the port is

    async def visit(self, socket: ServerConnection) -> None:
        assert socket.request
        settings, address = self._settings, visitor_address(socket, self._settings)
        origins = origins_for(socket.request.headers, settings, self.origins)
        connection = Connection(socket, origins, settings.limits)
        try:
            with self.doorman.visit(address) as connection.share:
                stay = self._stay(connection, address, socket_path(socket.request.path))
                await (connection.share.metered(stay) if connection.share else stay)
        except ConnectionClosed:
            pass
        except Exception as error:
            TALLY.turned_away += 1
            if isinstance(error, WrongSecret):
                self.doorman.note_wrong_secret(address)
            elif isinstance(error, Crowded):  # a client whose hello cannot be sent never reads the reason
                with suppress(TimeoutError, ConnectionClosed):
                    await connection.receive(HELLO_GRACE_SECONDS)
            passing = isinstance(error, StoreUnavailable) or (isinstance(error, TurnedAway) and error.retry)
            connection.turn_away(_explained(error, connection), retry=passing)

    async def _stay(self, connection: Connection, address: str, place: str) -> None:
        hello = await self._hello(connection)
        self.doorman.allow_a_try(address)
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

        async def handle(message: Respond | Command | Request) -> None:
            if not isinstance(message, Request):
                raise Refused("The host's socket takes only requests.")
            connection.send(Reply(message.id, await reply_to_host(self._hall, connection, message.ask)))

        connection.role = "gm"
        connection.send(Ack("hello"))
        await _converse(connection, handle)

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
                await _converse(connection, partial(_handle_at_table, table, connection))
            finally:
                table.company.leave(connection)
                self.neighbours.note_company(table)


async def _converse(connection: Connection, handle: Handler) -> None:
    while True:
        message = read_frame(await connection.receive())
        if isinstance(message, Hello):
            raise MalformedFrame("hello comes only once")
        try:
            if not connection.within_rate():
                raise Refused("Too many messages a second. Slow down, and send that again.")
            await handle(message)
            if not isinstance(message, Request):
                continue  # others had their turn while it was being stored
        except (TurnedAway, MalformedFrame):
            raise
        except AffrayError as error:
            if (away := isinstance(error, StoreUnavailable)) and not isinstance(message, Request):
                raise  # it may have been stored, so it must not be rejected
            TALLY.refusals += isinstance(error, Refused)
            connection.send(Reject(_explained(error, connection), message.id, retry=away))
        await asyncio.sleep(0)  # frames that have arrived already would be read with no turn for others
        if not connection.open:
            return


def _explained(error: Exception, connection: Connection) -> str:
    """What this visitor may know of an error. What is the host's business goes to the log."""
    match error:
        case StoreUnavailable():
            return NO_DATABASE
        case moves.RuleFailure():
            TALLY.rule_failures += 1
            log.error("%s", error, exc_info=error.__cause__)
            return str(error) if connection.role == "gm" else "The rules failed, and nothing has changed."
        case AffrayError():
            return str(error)
    log.error("A connection failed", exc_info=error)
    return OUR_FAULT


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
