"""One client's socket, from its hello to its close. Each frame is dealt with before the next is read."""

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
from affray_server.commands import moves
from affray_server.history.event_log import Damaged
from affray_server.net.admission import admit
from affray_server.net.broadcast import Receipt
from affray_server.net.cluster import Cluster
from affray_server.net.connection import Connection, read_frame, read_hello
from affray_server.net.host_requests import reply_to_host
from affray_server.net.http import socket_path
from affray_server.net.limits import (
    Addresses,
    ConnectionRejected,
    RateLimits,
    TooManyConnections,
    WrongSecret,
    has_long_text,
)
from affray_server.net.monitoring import COUNTERS
from affray_server.net.registry import TableRegistry
from affray_server.net.settings import Origins, Settings, origins_for
from affray_server.net.table import LiveTable
from affray_server.net.table_requests import reply_at_table
from affray_server.store import StoreUnavailable

log = logging.getLogger(__name__)
NO_DATABASE = "The server cannot reach its database just now. Try again in a moment."
OUR_FAULT = "The server failed to deal with that, and its log says why. Open the link again to go on."
ClientMessage = Respond | Command | Request


async def read_messages(
    connection: Connection, handle: Callable[[Connection, ClientMessage], Awaitable[None]]
) -> None:
    while True:
        message = read_frame(await connection.receive())
        if isinstance(message, Hello):
            raise MalformedFrame("hello comes only once")
        try:
            if not connection.within_rate():
                raise Refused("Too many messages a second. Slow down, and send that again.")
            await handle(connection, message)
            if not isinstance(message, Request):
                continue  # others had their turn while it was being stored
        except (ConnectionRejected, MalformedFrame):
            raise
        except AffrayError as error:
            if (away := isinstance(error, StoreUnavailable)) and not isinstance(message, Request):
                raise  # it may have been stored, so it must not be rejected
            COUNTERS.refusals += isinstance(error, Refused)
            connection.send(Reject(explained(error, connection), message.id, retry=away))
        await asyncio.sleep(0)  # frames that have arrived already would be read with no turn for others
        if not connection.open:
            return


async def at_table(table: LiveTable, connection: Connection, message: ClientMessage) -> None:
    if isinstance(message, Request):
        connection.send(Reply(message.id, await reply_at_table(table, connection, message.ask)))
        return
    if not connection.seat:
        raise Refused("Spectators only watch." if connection.role == "spectator" else "Give a name first.")
    if isinstance(message, Respond):
        move = moves.answer_prompt(message.prompt, message.answer, message.id, message.replaces)
    elif table.forecast.takes(message.answer):
        table.order_forecast(message.answer, Receipt(connection, message.id))
        await asyncio.sleep(0)  # nothing is stored, so others have had no turn
        return
    else:
        move = moves.run_command(message.answer)
    receipt = Receipt(connection, message.id, slow=has_long_text(message.answer))
    await table.play(f"{connection.seat}:{message.id}", move, receipt)


async def with_host(registry: TableRegistry, connection: Connection, message: ClientMessage) -> None:
    if not isinstance(message, Request):
        raise Refused("The host's socket takes only requests.")
    connection.send(Reply(message.id, await reply_to_host(registry, connection, message.ask)))


def explained(error: Exception, connection: Connection) -> str:
    """What this visitor may know of an error. What is the host's business goes to the log."""
    match error:
        case StoreUnavailable():
            return NO_DATABASE
        case moves.RuleFailure():
            COUNTERS.rule_failures += 1
            log.error("%s", error, exc_info=error.__cause__)
            return str(error) if connection.role == "gm" else "The rules failed, and nothing has changed."
        case Damaged() if connection.role == "gm":
            return error.for_gm
        case AffrayError():
            return str(error)
    log.error("A connection failed", exc_info=error)
    return OUR_FAULT


HELLO_GRACE_SECONDS = 2


class ClientHandler:
    def __init__(self, registry: TableRegistry, settings: Settings, host_key: str) -> None:
        self._registry, self._settings, self._host_key = registry, settings, host_key
        self.rate_limits = RateLimits(settings)
        self.cluster = Cluster(registry)
        self.origins = Origins("", "")  # known once the port is

    async def visit(self, socket: ServerConnection) -> None:
        assert socket.request
        settings, addresses = self._settings, self.rate_limits.identify(socket)
        origins = origins_for(socket.request.headers, settings, self.origins)
        connection = Connection(socket, origins, settings.limits)
        try:
            with self.rate_limits.visit(addresses) as connection.cpu_quota:
                stay = self._stay(connection, addresses, socket_path(socket.request.path))
                await (connection.cpu_quota.metered(stay) if connection.cpu_quota else stay)
        except ConnectionClosed:
            pass
        except Exception as error:
            cause = error.cause if isinstance(error, ConnectionRejected) else ""
            COUNTERS.turned_away += cause != "asked"
            if isinstance(error, WrongSecret):
                self.rate_limits.note_wrong_secret(addresses)
            elif isinstance(
                error, TooManyConnections
            ):  # a client whose hello cannot be sent never reads the reason
                with suppress(TimeoutError, ConnectionClosed):
                    await connection.receive(HELLO_GRACE_SECONDS)
            passing = isinstance(error, StoreUnavailable) or (
                isinstance(error, ConnectionRejected) and error.retry
            )
            connection.reject(explained(error, connection), retry=passing, cause=cause)

    async def _stay(self, connection: Connection, addresses: Addresses, place: str) -> None:
        hello = await self._hello(connection)
        self.rate_limits.allow_a_try(addresses)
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
            raise ConnectionRejected(f"No hello came within {seconds} seconds.", retry=True) from None

    async def _serve_host(self, connection: Connection, hello: Hello) -> None:
        if not hmac.compare_digest(hello.secret.encode(), self._host_key.encode()):
            raise WrongSecret(
                "That is not the host's key. `affray serve` prints the host's link as it starts."
            )

        connection.role = "gm"
        connection.send(Ack("hello"))
        await read_messages(connection, partial(with_host, self._registry))

    async def _serve_table(self, connection: Connection, hello: Hello, id: str) -> None:
        async with self._registry.visit(id) as table:
            try:
                # The table's own commands wait for as long as the database is away, and a newcomer must not.
                async with asyncio.timeout(self._settings.limits.hello_seconds):
                    await admit(table, hello, connection)
            except TimeoutError:
                raise ConnectionRejected(NO_DATABASE, retry=True) from None
            await table.enter(connection)
            self.cluster.note_presence(table)
            try:
                await read_messages(connection, partial(at_table, table))
            finally:
                table.presence.leave(connection)
                self.cluster.note_presence(table)
