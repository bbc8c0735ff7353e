"""Who gets in, and as whom: checking a hello, and giving out seats."""

import re
from contextlib import suppress

from affray_protocol.errors import Refused
from affray_protocol.links import TOKEN
from affray_protocol.messages import Hello
from affray_protocol.views import Role
from affray_server.commands import moves
from affray_server.commands.recap import tell_recap
from affray_server.commands.seats import (
    SEAT_REQUEST,
    SeatRequest,
    dropped_requests,
    name_taken,
    request_seat,
    seat_named,
)
from affray_server.engine.audiences import ANY_GM
from affray_server.engine.game import Game
from affray_server.engine.kinds import CLOSED, SEAT
from affray_server.live import links
from affray_server.live.presence import KICKED
from affray_server.live.subscriber import ConnectionRejected, WrongSecret
from affray_server.live.table import LiveTable
from affray_server.net.connection import Connection
from affray_server.store import Link

DECLINED = "The GM has not let you into that seat."
FOR_THE_GM = "That is for the GM."
ONLY_WATCHES = "A page for an audience takes only the spectators' link. The GM has it under Invite."
SEAT_LOST = "This table is damaged, and your seat is not in what is left of it. Ask the GM for a new link."


async def admit(table: LiveTable, hello: Hello, connection: Connection) -> None:
    """Gives the connection its role and its seat, or raises `ConnectionRejected`."""
    # Notifications lag, and what another node has acknowledged or revoked must hold here too.
    if table.store.shared and await table.is_behind():
        await table.catch_up()
    if table.failed_link_changes:
        await table.reload_links()
    if hello.watch:
        _check_only_watches(table, hello)
    own = None
    if hello.seat:
        own = await _granted_link(table, hello.seat) or links.find_link(table.presence.links, hello.seat)
    link = links.find_link(table.presence.links, hello.secret)
    if own and own.role in ("seat", links.PENDING) and (link is None or link.role == "players"):
        # A seat outlives the players' link by which it was taken.
        link = own if link is None or await _is_seated(table, own) else link
    if link is None:
        raise WrongSecret(links.NO_SUCH_LINK)
    if link.role == "players" and hello.name:
        link = await _take_seat(table, hello, own)
    if link.role == links.PENDING:
        await _activate_link(table, link)
    connection.digest, connection.seat = link.digest, link.seat
    if not link.seat:
        connection.role = "player" if link.role == "players" else "spectator"
    elif await _is_seated(table, link):
        connection.role = table.truth.need(SEAT, link.seat).role
    else:
        # A damaged table does not know of the seats that were taken after the damage.
        raise ConnectionRejected(KICKED if table.event_log.writable else SEAT_LOST)


def _check_only_watches(table: LiveTable, hello: Hello) -> None:
    """It comes first, since merely greeting with another link may take a seat, or end an older link."""
    link = links.find_link(table.presence.links, hello.secret)
    if link is None:
        raise WrongSecret(links.NO_SUCH_LINK)
    if link.role != "watch" or hello.seat:
        raise ConnectionRejected(ONLY_WATCHES)


async def _is_seated(table: LiveTable, link: Link) -> bool:
    if not table.truth.get(SEAT, link.seat) and table.store.shared:
        await table.catch_up()
    return table.truth.get(SEAT, link.seat) is not None


async def _take_seat(table: LiveTable, hello: Hello, begun: Link | None) -> Link:
    """`begun` is the link that the hello's `seat` is already, if an earlier try got as far as storing it."""
    if (
        len(hello.seat) < links.SHORTEST_SECRET
        or not re.fullmatch(TOKEN, hello.seat)
        or (begun and not begun.seat)
    ):
        raise ConnectionRejected(
            f"To take a seat, send a random `seat` of {links.SHORTEST_SECRET} to 64 URL-safe characters."
        )
    participant = table.truth.get(SEAT, seat_named(table.truth, hello.name))
    if participant and participant.role == "player" and not begun:
        if hello.reclaim:
            raise await _ask_for_seat(table, hello)
        raise ConnectionRejected(name_taken(participant.name), cause="taken")
    if hello.reclaim and not begun:
        raise ConnectionRejected(f"No player here is named {hello.name}.", cause="declined")
    link = begun or links.stored_link(
        table.id, "seat", hello.seat, table.random_source.token(f"seat/{hello.name}")
    )
    try:
        await seat_newcomer(table, link, hello.name, "player")
    except Refused as refusal:
        raise ConnectionRejected(str(refusal), cause="locked" if table.truth.get(CLOSED) else "") from None
    return link


async def seat_newcomer(table: LiveTable, link: Link, name: str, role: Role) -> None:
    """The link is stored first: one without a seat is harmless, and a seat without one would be lost."""
    table.check_writable()
    move, latest = moves.take_seat(link.seat, name, role), table.event_log.latest
    # A dry run, so that a refusal leaves no link behind.
    moves.decide(Game(table.ruleset, latest.state, latest.n, ANY_GM, table.random_source, {}), move)
    async with table.changing_links():
        await table.store.replace_links(table.id, (), [link])
    await table.play(f"seat/{link.seat}", move)


async def _activate_link(table: LiveTable, link: Link) -> None:
    """A pending link is in use, so all the others of its seat end."""
    async with table.changing_links(), table.presence.links_lock:
        own = [each for each in await table.store.links(table.id) if each.seat == link.seat]
        if link in own:
            active = link._replace(role=links.kind_for(link.seat))
            await table.store.replace_links(table.id, [each.digest for each in own], [active])


# Asking the GM for a seat whose link is lost


def _request_id(secret: str) -> str:
    """It goes into the log and into exports, so it is not the link's own digest."""
    return links.digest_of(f"request/{secret}")[:32]


async def _ask_for_seat(table: LiveTable, hello: Hello) -> ConnectionRejected:
    """Files the request, once for each `reclaim`, and returns what its asker is to be told."""
    id = _request_id(hello.seat)
    if not table.truth.get(SEAT_REQUEST, id):
        asked = SeatRequest(seat_named(table.truth, hello.name), f"{int(id, 16) % 10_000:04}", hello.reclaim)
        try:
            await table.play(f"request/{id}/{hello.reclaim}", lambda game: request_seat(game, id, asked))
        except Refused as refusal:
            return ConnectionRejected(str(refusal))
    if not (request := table.truth.get(SEAT_REQUEST, id)):
        return ConnectionRejected(DECLINED, cause="declined")
    return ConnectionRejected(
        f"The GM has been asked to let you in. Your code is {request.code}.", retry=True, cause="asked"
    )


async def _granted_link(table: LiveTable, secret: str) -> Link | None:
    """Makes the secret a link to the seat that the GM has granted its holder, if there is one."""
    request = table.truth.get(SEAT_REQUEST, id := _request_id(secret))
    if not (request and request.granted and table.event_log.writable):
        return None

    def sit_down_again(game: Game) -> None:
        if game.get(SEAT_REQUEST, id) != request:
            raise Refused(DECLINED)
        game.record("seat.retaken", SEAT_REQUEST.drop(id))
        tell_recap(game, request.seat)

    link = links.stored_link(table.id, "seat", secret, request.seat)
    async with table.changing_links():
        await table.store.replace_links(table.id, (), [link])
        try:
            await table.play(f"return/{id}/{request.attempt}", sit_down_again)
        except Refused:  # the GM took it back meanwhile
            await table.store.replace_links(table.id, [link.digest], ())
    return links.find_link(table.presence.links, secret)


async def cancel_requests(table: LiveTable, seat: str) -> None:
    def cancel(game: Game) -> None:
        if not (dropped := dropped_requests(game, seat)):
            raise Refused("Nobody is asking for that seat.")
        game.record("seat.requests-cancelled", *dropped)

    with suppress(Refused):
        await table.play(f"cancel/{links.new_secret()}", cancel)
