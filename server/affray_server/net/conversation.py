"""What is said on a socket after its hello: frame after frame, each dealt with before the next."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from affray_protocol.codec import MalformedFrame
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.messages import Command, Hello, Reject, Reply, Request, Respond
from affray_server.commands import moves
from affray_server.history.event_log import Damaged
from affray_server.net.connection import Connection, TurnedAway
from affray_server.net.edition import Receipt
from affray_server.net.frames import read_frame
from affray_server.net.hall import Hall
from affray_server.net.host_requests import reply_to_host
from affray_server.net.share import has_long_text
from affray_server.net.table import LiveTable
from affray_server.net.table_requests import reply_at_table
from affray_server.net.tally import TALLY
from affray_server.store import StoreUnavailable

log = logging.getLogger(__name__)
NO_DATABASE = "The server cannot reach its database just now. Try again in a moment."
OUR_FAULT = "The server failed to deal with that, and its log says why. Open the link again to go on."
Said = Respond | Command | Request


async def converse(connection: Connection, handle: Callable[[Connection, Said], Awaitable[None]]) -> None:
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
        except (TurnedAway, MalformedFrame):
            raise
        except AffrayError as error:
            if (away := isinstance(error, StoreUnavailable)) and not isinstance(message, Request):
                raise  # it may have been stored, so it must not be rejected
            TALLY.refusals += isinstance(error, Refused)
            connection.send(Reject(explained(error, connection), message.id, retry=away))
        await asyncio.sleep(0)  # frames that have arrived already would be read with no turn for others
        if not connection.open:
            return


async def at_table(table: LiveTable, connection: Connection, message: Said) -> None:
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


async def with_host(hall: Hall, connection: Connection, message: Said) -> None:
    if not isinstance(message, Request):
        raise Refused("The host's socket takes only requests.")
    connection.send(Reply(message.id, await reply_to_host(hall, connection, message.ask)))


def explained(error: Exception, connection: Connection) -> str:
    """What this visitor may know of an error. What is the host's business goes to the log."""
    match error:
        case StoreUnavailable():
            return NO_DATABASE
        case moves.RuleFailure():
            TALLY.rule_failures += 1
            log.error("%s", error, exc_info=error.__cause__)
            return str(error) if connection.role == "gm" else "The rules failed, and nothing has changed."
        case Damaged() if connection.role == "gm":
            return error.for_gm
        case AffrayError():
            return str(error)
    log.error("A connection failed", exc_info=error)
    return OUR_FAULT
