"""Who a hello turns out to be."""

import re

from affray_protocol.errors import Refused
from affray_protocol.links import TOKEN
from affray_protocol.messages import Hello
from affray_protocol.views import Role
from affray_server.commands import moves
from affray_server.commands.seats import name_taken, seat_named
from affray_server.engine.audiences import ANY_GM
from affray_server.engine.game import Game
from affray_server.engine.kinds import CLOSED, SEAT
from affray_server.net import links
from affray_server.net.company import KICKED
from affray_server.net.connection import Connection, TurnedAway, WrongSecret
from affray_server.net.hall import NO_SUCH_LINK
from affray_server.net.keeping_up import is_behind
from affray_server.net.reclaiming import activate_link, ask_for_seat, granted_link
from affray_server.net.table import LiveTable
from affray_server.store import Link


async def admit(table: LiveTable, hello: Hello, connection: Connection) -> None:
    """Gives the connection its role and its seat, or raises `TurnedAway`."""
    # News or no news: what another node has acknowledged must show here, and what it revoked be dead.
    if table.store.shared and await is_behind(table):
        await table.catch_up()
    own = None
    if hello.seat:
        own = await granted_link(table, hello.seat) or links.find_link(table.company.links, hello.seat)
    link = links.find_link(table.company.links, hello.secret)
    if own and own.role in ("seat", links.PENDING) and (link is None or link.role == "players"):
        # A seat outlives the players' link by which it was taken.
        link = own if link is None or await _is_seated(table, own) else link
    if link is None:
        raise WrongSecret(NO_SUCH_LINK)
    if link.role == "players" and hello.name:
        link = await _take_seat(table, hello, own)
    if link.role == links.PENDING:
        await activate_link(table, link)
    connection.digest, connection.seat = link.digest, link.seat
    if not link.seat:
        connection.role = "player" if link.role == "players" else "spectator"
    elif await _is_seated(table, link):
        connection.role = table.truth.need(SEAT, link.seat).role
    else:
        raise TurnedAway(KICKED)


async def seat_newcomer(table: LiveTable, link: Link, name: str, role: Role) -> None:
    """The link is stored first: one without a seat is harmless, and a seat without one would be lost."""
    move, latest = moves.take_seat(link.seat, name, role), table.event_log.latest
    moves.decide(
        Game(table.ruleset, latest.state, latest.n, ANY_GM, table.random_source, {}), move
    )  # may refuse
    await table.store.replace_links(table.id, (), [link])
    await table.reload_links()
    await table.play(f"seat/{link.seat}", move)


async def _is_seated(table: LiveTable, link: Link) -> bool:
    if not table.truth.get(SEAT, link.seat) and table.store.shared:
        await table.catch_up()
    return table.truth.get(SEAT, link.seat) is not None


async def _take_seat(table: LiveTable, hello: Hello, begun: Link | None) -> Link:
    if (
        len(hello.seat) < links.SHORTEST_SECRET
        or not re.fullmatch(TOKEN, hello.seat)
        or (begun and not begun.seat)
    ):
        raise TurnedAway(
            f"To take a seat, send a random `seat` of {links.SHORTEST_SECRET} to 64 URL-safe characters."
        )
    participant = table.truth.get(SEAT, seat_named(table.truth, hello.name))
    if participant and participant.role == "player" and not begun:
        if hello.reclaim:
            raise await ask_for_seat(table, hello)
        raise TurnedAway(name_taken(participant.name), cause="taken")
    if hello.reclaim and not begun:
        raise TurnedAway(f"No player here is named {hello.name}.", cause="declined")
    link = begun or links.stored_link(
        table.id, "seat", hello.seat, table.random_source.token(f"seat/{hello.name}")
    )
    try:
        await seat_newcomer(table, link, hello.name, "player")
    except Refused as refusal:
        raise TurnedAway(str(refusal), cause="locked" if table.truth.get(CLOSED) else "") from None
    return link
