"""Who sits at the table, and the table's title. None of this is ever undone."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Choice, Field, Option, Text
from affray_protocol.text import fold
from affray_protocol.views import Role
from affray_server.commands.control import hand_over, unclaimed
from affray_server.commands.recap import tell_recap
from affray_server.engine.audiences import EVERYONE, GM
from affray_server.engine.command import Command, ruling, seat_options
from affray_server.engine.facts import Change, Kind, Life
from affray_server.engine.game import Game
from affray_server.engine.kinds import (
    CLOSED,
    CONTROL,
    ONLINE,
    SEAT,
    TITLE,
    Participant,
)
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import MAX_NAME

MAX_SEATS, MAX_TITLE = 50, 120
FIRST_GM = "gm"  # the id of the seat that a table opens with
SOLO_SEAT_ID = "learner"  # the one player's, in a guided first fight or an adventure without a GM
MAX_REQUESTS = 3  # that wait for one seat
NO_NEWCOMERS = "The GM has locked the table. Ask for your seat if you have one, or ask them to unlock it."


class SeatRequest(Struct, frozen=True):
    """Somebody without its link asks for a seat."""

    seat: str
    code: str  # shown to the asker too, so that the GM can tell two apart
    attempt: str  # the id in the asker's hello
    granted: bool = False  # and the asker has yet to come for it


SEAT_REQUEST = Kind("seat-request", SeatRequest, audience=GM, life=Life.TABLE)


def seat_named(reader: Reader, name: str) -> str:
    wanted = fold(" ".join(name.split()))
    return next((id for id, each in reader.all(SEAT).items() if fold(each.name) == wanted), "")


def name_taken(name: str) -> str:
    return f"The name {name} is taken. Pick another or, if the seat is yours, ask the GM for it."


def sit_down(game: Game, seat: str, name: str, role: Role) -> None:
    """Seats a newcomer. A player named like a character that nobody plays gets that character."""
    name, participants = " ".join(name.split()), game.all(SEAT)
    if role == "player" and game.get(CLOSED):
        raise Refused(NO_NEWCOMERS)
    if not 0 < len(name) <= MAX_NAME:
        raise Refused(f"A name has 1 to {MAX_NAME} characters.")
    if seat_named(game, name):
        raise Refused(name_taken(name))
    if len(participants) >= MAX_SEATS:
        raise Refused(f"The table is full: it has {MAX_SEATS} seats. Ask for the watch link.")
    change = SEAT.put(seat, Participant(name, role))
    if not participants:
        game.record("seat.taken", change)
        return
    game.tell("seat.taken", f"{name} sits down.", change, to=EVERYONE, about=())
    for each in unclaimed(game) if role == "player" else ():
        if fold(each.name) == fold(name):
            hand_over(game, each.id, seat)
    tell_recap(game, seat)


def request_seat(game: Game, id: str, request: SeatRequest) -> None:
    if game.get(SEAT_REQUEST, id) or not (participant := game.get(SEAT, request.seat)):
        raise Refused("That seat cannot be asked for just now. Try again.")
    if sum(each.seat == request.seat for each in _waiting(game).values()) >= MAX_REQUESTS:
        raise Refused(f"{MAX_REQUESTS} requests for that seat are waiting. Ask the GM to answer them first.")
    text = f"Somebody asks for {participant.name}'s seat, with the code {request.code}."
    game.tell("seat.requested", text, SEAT_REQUEST.put(id, request), to=GM, about=())


def dropped_requests(reader: Reader, seat: str) -> list[Change]:
    return [SEAT_REQUEST.drop(id) for id, each in reader.all(SEAT_REQUEST).items() if each.seat == seat]


def _waiting(reader: Reader) -> dict[str, SeatRequest]:
    return {id: each for id, each in reader.all(SEAT_REQUEST).items() if not each.granted}


class _AnswerRequest(Command):
    group = "Seats"

    def barred(self, sight: Sight) -> str:
        return "" if _waiting(sight) else "Nobody is asking for a seat."

    def fields(self, sight: Sight) -> Sequence[Field]:
        options = []
        for id, request in _waiting(sight).items():
            name = sight.need(SEAT, request.seat).name
            hint = f"{name} is online already." if sight.get(ONLINE, request.seat) else ""
            options.append(Option(id, f"{name} {request.code}", hint=hint))
        options.sort(key=lambda option: option.label)
        only = (options[0].id,) if len(options) == 1 else ()
        return [Choice("request", "Seat and code", tuple(options), value=only)]


class Admit(_AnswerRequest):
    id, label = "admit", "Let into a seat"
    hint = (
        "They get the seat's characters and can read its whispers. If in doubt, ask the player for the code."
    )

    def run(self, game: Game, answer: Answer) -> None:
        request = game.need(SEAT_REQUEST, id := answer.text("request"))
        text = f"The GM lets {game.need(SEAT, request.seat).name} back in."
        ruling(game, "seat.granted", text, SEAT_REQUEST.put(id, replace(request, granted=True)))


class Deny(_AnswerRequest):
    id, label = "deny", "Decline a request for a seat"

    def run(self, game: Game, answer: Answer) -> None:
        request = game.need(SEAT_REQUEST, id := answer.text("request"))
        text = f"The GM declines request {request.code} for {game.need(SEAT, request.seat).name}'s seat."
        ruling(game, "seat.declined", text, SEAT_REQUEST.drop(id), to=GM)


class Kick(Command):
    id, label, group = "kick", "Kick", "Seats"
    hint = "Their link stops working at once. To keep them out, lock the table or replace the players' link."
    confirm = "Remove this seat from the table?"

    def fields(self, sight: Sight) -> Sequence[Field]:
        # The first GM's seat is the one that the host can recover, so nobody can take it away.
        others = tuple(each for each in seat_options(sight, but=sight.seat) if each.id != FIRST_GM)
        return [Choice("seat", "Seat", others)]

    def run(self, game: Game, answer: Answer) -> None:
        seat = answer.text("seat")
        theirs = [CONTROL.drop(who) for who, player in game.all(CONTROL).items() if player == seat]
        text = f"The GM removes {game.need(SEAT, seat).name} from the table."
        ruling(game, "seat.kicked", text, SEAT.drop(seat), *theirs, *dropped_requests(game, seat))


class Lock(Command):
    id, label, group = "lock", "Lock the table", "Seats"
    hint = "Nobody new can join with the players' link."

    def barred(self, sight: Sight) -> str:
        return "The table is locked already." if sight.get(CLOSED) else ""

    def run(self, game: Game, answer: Answer) -> None:
        ruling(game, "table.locked", "The GM locks the table.", CLOSED.set(True))


class Unlock(Command):
    id, label, group = "unlock", "Unlock the table", "Seats"

    def barred(self, sight: Sight) -> str:
        return "" if sight.get(CLOSED) else "The table is not locked."

    def run(self, game: Game, answer: Answer) -> None:
        ruling(game, "table.unlocked", "The GM unlocks the table.", CLOSED.drop())


class Rename(Command):
    id, label, group = "rename", "Rename the table", "Campaign"

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [Text("title", "Title", length=MAX_TITLE, value=sight.need(TITLE))]

    def run(self, game: Game, answer: Answer) -> None:
        title = " ".join(answer.text("title").split())
        ruling(game, "table.renamed", f'The GM renames the table "{title}".', TITLE.set(title))


COMMANDS = (Admit(), Deny(), Kick(), Lock(), Unlock(), Rename())
