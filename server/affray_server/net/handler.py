"""One client's socket, from its hello to its close. Each frame is dealt with before the next is read."""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from prometheus_client import Counter
from websockets.exceptions import ConnectionClosed

from affray_protocol.codec import MalformedFrame
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.library import LibraryAsk
from affray_protocol.messages import HOST_PATH, Ack, Command, Hello, Reject, Reply, Request, Respond
from affray_protocol.requests import Fetch, FetchPicture
from affray_server.commands import moves
from affray_server.history.event_log import Damaged
from affray_server.live.broadcast import PendingAck
from affray_server.live.cluster import Cluster
from affray_server.live.effort import effort_of
from affray_server.live.registry import TableRegistry
from affray_server.live.subscriber import ConnectionRejected, WrongSecret
from affray_server.live.table import LiveTable
from affray_server.net.admission import admit
from affray_server.net.connection import ClientMessage, Connection, Socket, decode_hello, decode_message
from affray_server.net.host import reply_to_host
from affray_server.net.http import socket_path
from affray_server.net.library import HostLibrary
from affray_server.net.limits import LOCAL, Addresses, AddressLimits, TooManyConnections, metered
from affray_server.net.pictures import fetch_picture, names_an_upload, play_with_upload
from affray_server.net.requests import reply_at_table
from affray_server.net.sharing import Sharing
from affray_server.settings import Settings
from affray_server.store import StoreUnavailable
from affray_server.views.patches import FrameFormat

HELLO_GRACE_SECONDS = 2
NO_DATABASE = "The server cannot reach its database just now. Try again in a moment."
OUR_FAULT = "The server failed to deal with that, and its log says why. Open the link again to go on."
RULES_FAILED = "The rules failed, and nothing has changed."
NOT_THE_KEY = "That is not the host's key. `affray serve` prints the host's link as it starts."

REFUSALS = Counter("affray_refusals", "Commands and requests that were refused.")
RULE_FAILURES = Counter("affray_rule_failures", "Commands and requests on which a ruleset failed.")
TURNED_AWAY = Counter("affray_turned_away", "Connections that were ended with a reason.")
log = logging.getLogger(__name__)


class ClientHandler:
    def __init__(self, registry: TableRegistry, cluster: Cluster, settings: Settings, host_key: str) -> None:
        self._registry, self._cluster, self._settings, self._host_key = registry, cluster, settings, host_key
        self.address_limits = AddressLimits(settings)
        self.library = HostLibrary(registry)
        self.sharing = Sharing(settings)

    async def handle(self, socket: Socket) -> None:
        assert socket.request
        socket.end_handshake()
        headers, limits = socket.request.headers, self.address_limits
        addresses = limits.identify(socket.remote_address, headers, self.sharing.visitor_header)
        connection = Connection(socket, self.sharing, self._settings.limits)
        try:
            with limits.count_connection(addresses) as connection.cpu_quota:
                session = self._serve(connection, addresses, socket_path(socket.request.path))
                await metered(session, connection.charge)
        except ConnectionClosed:
            pass
        except Exception as error:
            if isinstance(error, WrongSecret):
                limits.count_wrong_secret(addresses)
            elif isinstance(error, TooManyConnections):
                # A client whose hello cannot be sent never reads the reason.
                with suppress(TimeoutError, ConnectionClosed):
                    await connection.receive(HELLO_GRACE_SECONDS)
            rejection = _rejection(error, connection)
            if rejection.cause != "asked":
                TURNED_AWAY.inc()
            connection.close(rejection)
        await connection.finish_closing()

    async def _serve(self, connection: Connection, addresses: Addresses, path: str) -> None:
        seconds = self._settings.limits.hello_seconds
        try:
            hello = decode_hello(await connection.receive(seconds))
        except TimeoutError:
            raise ConnectionRejected(f"No hello came within {seconds} seconds.", retry=True) from None
        self.address_limits.check_wrong_secrets(addresses)
        connection.frame_format = FrameFormat(hello.edits, hello.lists)
        if path == HOST_PATH:
            await self._serve_host(connection, addresses, hello)
        else:
            await self._serve_table(connection, addresses, hello, path)

    def _is_host_key(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(), self._host_key.encode())

    async def _serve_host(self, connection: Connection, addresses: Addresses, hello: Hello) -> None:
        if not self._is_host_key(hello.secret):
            raise WrongSecret(NOT_THE_KEY)
        connection.role = "gm"
        _exempt_local_gm(connection, addresses)
        connection.send(Ack("hello"))
        await _read_messages(
            connection, partial(_dispatch_for_host, self._registry, self.library, connection)
        )

    async def _serve_table(self, connection: Connection, addresses: Addresses, hello: Hello, id: str) -> None:
        async with self._registry.use(id) as table:
            try:
                # The table's own commands wait for as long as the database is away, and a newcomer must not.
                async with asyncio.timeout(self._settings.limits.hello_seconds):
                    await admit(table, hello, connection)
            except TimeoutError:
                raise ConnectionRejected(NO_DATABASE, retry=True) from None
            _exempt_local_gm(connection, addresses)
            if connection.role == "gm" and hello.host_key:
                # A browser may hold an old key, so a wrong one keeps nobody from their table.
                connection.is_host = self._is_host_key(hello.host_key)
                if not connection.is_host:
                    self.address_limits.count_wrong_secret(addresses)
            await table.enter(connection)
            self._cluster.share_presence(table)
            try:
                await _read_messages(connection, partial(_dispatch_at_table, table, self.library, connection))
            finally:
                table.presence.leave(connection)
                self._cluster.share_presence(table)


def _exempt_local_gm(connection: Connection, addresses: Addresses) -> None:
    """Anybody can look local, so it takes the host's key or a GM's link as well."""
    if connection.role == "gm" and LOCAL in addresses:
        connection.cpu_quota = None


async def _read_messages(
    connection: Connection, dispatch: Callable[[ClientMessage], Awaitable[None]]
) -> None:
    while True:
        message = decode_message(await connection.receive())
        try:
            connection.frame_rate.count_frame()
            await dispatch(message)
            if not isinstance(message, Request):
                continue  # other connections had their turn while it was being stored
        except (ConnectionRejected, MalformedFrame):
            raise
        except AffrayError as error:
            if isinstance(error, StoreUnavailable) and not isinstance(message, Request):
                raise  # it may have been stored, so it must not be rejected
            if isinstance(error, Refused):
                REFUSALS.inc()
            connection.send(_rejection(error, connection, message.id))
        await asyncio.sleep(0)  # frames that have arrived already would be read with no turn for others
        if not connection.open:
            return


async def _dispatch_at_table(
    table: LiveTable, library: HostLibrary, connection: Connection, message: ClientMessage
) -> None:
    match message:
        case Request(id, ask) if isinstance(ask, LibraryAsk):
            connection.send(Reply(id, await library.reply_at_table(table, connection, ask)))
        case Request(id, FetchPicture() as ask):
            await connection.fetches.acquire()
            table.tasks.spawn(_reply_with_picture(table, connection, id, ask))
        case Request():
            connection.send(Reply(message.id, await reply_at_table(table, connection, message.ask)))
        case _ if not connection.seat:
            watching = connection.role == "spectator"
            raise Refused("Spectators only watch." if watching else "Give a name first.")
        case Command() if table.forecast.handles(message.answer):
            table.forecast.run_command(
                table.broadcaster.feed_with(connection).projection.viewer, message.answer
            )
            connection.send(Ack(message.id))
            await asyncio.sleep(0)  # nothing is stored, so other connections have had no turn
        case Command() if names_an_upload(table, message.answer):
            await play_with_upload(table, connection, message.id, message.answer)
        case _:
            ack = PendingAck(connection, message.id, effort_of(table.ruleset, message.answer))
            await table.play(f"{connection.seat}:{message.id}", _move_for(message), ack)


async def _reply_with_picture(table: LiveTable, connection: Connection, id: str, ask: FetchPicture) -> None:
    """Out of turn, since a cut takes a second, and the client's next command must not wait for it."""

    async def reply() -> None:
        try:
            connection.send(Reply(id, await fetch_picture(table, connection, ask)))
        except ConnectionRejected:
            pass  # it has left
        except Exception as error:
            connection.send(_rejection(error, connection, id))
        finally:
            connection.fetches.release()

    await metered(reply(), connection.charge)


def _move_for(message: Respond | Command) -> moves.Move:
    if isinstance(message, Respond):
        return moves.answer_prompt(message.prompt, message.answer, message.id, message.replaces)
    return moves.run_command(message.answer)


async def _dispatch_for_host(
    registry: TableRegistry, library: HostLibrary, connection: Connection, message: ClientMessage
) -> None:
    if not isinstance(message, Request):
        raise Refused("The host's socket takes only requests.")
    if isinstance(ask := message.ask, LibraryAsk | Fetch):
        connection.send(Reply(message.id, await library.reply_to_host(ask)))
    else:
        connection.send(Reply(message.id, await reply_to_host(registry, connection, ask)))


def _rejection(error: Exception, connection: Connection, id: str = "") -> Reject:
    """What this client may know of an error. What is the host's business goes to the log."""
    match error:
        case ConnectionRejected():
            return error.frame
        case StoreUnavailable():
            return Reject(NO_DATABASE, id, retry=True)
        case moves.RuleFailure():
            RULE_FAILURES.inc()
            log.error("%s", error, exc_info=error.__cause__)
            return Reject(str(error) if connection.role == "gm" else RULES_FAILED, id)
        case Damaged() if connection.role == "gm":
            return Reject(error.for_gm, id)
        case AffrayError():
            return Reject(str(error), id)
    log.error("A connection failed", exc_info=error)
    return Reject(OUR_FAULT, id)
