"""Chat and free rolls. None of it is part of the game, so none of it is ever undone.

What is private names the seats that hear it. So whoever changes sides later reads nothing of the past.
"""

import re
from collections.abc import Sequence
from typing import Any

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Choice, Field, Option, Text
from affray_protocol.requests import Previewed
from affray_protocol.text import counted
from affray_protocol.views import Tone
from affray_server import dice
from affray_server.dice.parser import MOST_CHARACTERS
from affray_server.engine import audiences
from affray_server.engine.audiences import EVERYONE, GM, NOBODY, PLAYERS, Audience
from affray_server.engine.command import Command
from affray_server.engine.events import Roll
from affray_server.engine.game import Game
from affray_server.engine.kinds import CONTROL, SEAT
from affray_server.engine.menu.seats import seat_options
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.rolling import BY_HAND, draw

TALK = "talk."  # begins the name of every event here
MAX_CHAT = 2000
_SHOWS = (Option("open", "Open"), Option("gm", "To the GM"), Option("secret", "Secret"))
# A chat box has one line for everything, so the other fields may follow the dice there.
_SHOW = re.compile(r"\s+show:?\s+(?:to\s+(?:the\s+)?)?(open|gm|secret)\b", re.IGNORECASE)
_FACES = re.compile(r"\s+faces:?((?:[\s,]+[0-9]+)+)\s*$", re.IGNORECASE)
_MEANT_TO_HIDE = re.compile(
    r"(show\s+\S+|secret(ly)?|in secret|hidden|private|(to )?(the )?gm)", re.IGNORECASE
)


class Talk(Command):
    group, open_to = "Talk", GM | PLAYERS

    def speak(
        self, game: Game, event: str, text: str, to: Audience, tone: Tone = "chat", **figures: Any
    ) -> None:
        """`text` follows the speaker's name, and the speaker always hears it."""
        heard_by = to if to is EVERYONE else to | audiences.seat(game.by.seat)
        line = game.need(SEAT, game.by.seat).name + text
        game.tell(TALK + event, line, to=heard_by, about=(), tone=tone, **figures)


def _words(hint: str) -> Text:
    return Text("text", "Text", MAX_CHAT, hint=hint)


class Say(Talk):
    id, label = "say", "Say"

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [_words("To everybody")]

    def run(self, game: Game, answer: Answer) -> None:
        self.speak(game, "said", f": {answer.text('text')}", EVERYONE)


class Whisper(Talk):
    id, label = "whisper", "Whisper"
    hint = "Nobody else hears it."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [Choice("to", "To", seat_options(sight, but=sight.seat)), _words("Nobody else reads it")]

    def run(self, game: Game, answer: Answer) -> None:
        to = answer.text("to")
        text = f" whispers to {game.need(SEAT, to).name}: {answer.text('text')}"
        self.speak(game, "whispered", text, audiences.seat(to))


def _sides_played(reader: Reader, seat: str = "") -> list[str]:
    """Those on which that seat has a character or, with none named, any player has."""
    players = reader.all(CONTROL)
    theirs = (each for each in reader.combatants() if each.id in players and seat in ("", players[each.id]))
    return list(dict.fromkeys(each.side for each in theirs))


class TellSide(Talk):
    id, label = "side", "Tell a side"

    def barred(self, sight: Sight) -> str:
        return "" if self._sides(sight) else "A side's channel opens once its characters have players."

    def _sides(self, sight: Sight) -> list[str]:
        return _sides_played(sight, "" if sight.is_gm else sight.seat)

    def fields(self, sight: Sight) -> Sequence[Field]:
        sides = self._sides(sight)
        if len(sides) == 1:
            return [_words(f"To the players of {sides[0]}")]
        return [
            Choice("to", "To", tuple(Option(side, side) for side in sides)),
            _words("To that side's players"),
        ]

    def run(self, game: Game, answer: Answer) -> None:
        side, players = answer.text("to") or self._sides(game.sight(game.by))[0], game.all(CONTROL)
        seats = (players[each.id] for each in game.combatants() if each.side == side and each.id in players)
        to = NOBODY.union(*map(audiences.seat, seats))
        self.speak(game, "told-side", f" to {side}: {answer.text('text')}", to)


class FreeRoll(Talk):
    id, label = "roll", "Roll dice"
    hint = "A secret roll is for your eyes alone."

    def fields(self, sight: Sight) -> Sequence[Field]:
        fields: list[Field] = [
            Text("dice", "Dice", MOST_CHARACTERS, hint="2d6+3, d20 adv, d20 sneaking"),
            Choice("show", "Show", _SHOWS, value=("open",)),
        ]
        if _has_real_dice(sight):
            fields.append(Text("faces", "Faces", 200, optional=True, hint="If you rolled by hand: 4 2"))
        return fields

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        expression, _, faces = _read_roll(sight, answer)
        if faces:
            return Previewed((_rolled_by_hand(expression, faces).working,))
        return Previewed((f"Rolls {expression}.",))

    def run(self, game: Game, answer: Answer) -> None:
        expression, show, faces = _read_roll(game.sight(game.by), answer)
        # A stream for each way of showing, so that a secret roll shifts no open one.
        stream = f"{game.need(SEAT, game.by.seat).name} (free, {show})"
        if faces:
            rolled = _rolled_by_hand(expression, faces)
            game.rolls += [Roll(stream, BY_HAND, sides, face) for sides, face in rolled.faces]
        else:
            private = show != "open"
            rolled = dice.roll(expression, lambda sides: draw(game, stream, 1, sides, private=private)[0])
        how, to = {"open": ("", EVERYONE), "gm": (" for the GM", GM), "secret": (" in secret", NOBODY)}[show]
        comment = f" ({rolled.comment})" if rolled.comment else ""
        text = f" rolls{how}{comment}: {rolled.working}{' (physical dice)' if faces else ''}"
        self.speak(
            game, "rolled", text, to, "roll", stream=stream, dice=rolled.expression, total=rolled.total
        )


def _has_real_dice(sight: Sight) -> bool:
    return sight.options.physical_dice == "everybody" or (
        sight.options.physical_dice == "players" and not sight.is_gm
    )


def _read_roll(sight: Sight, answer: Answer) -> tuple[dice.Expression, str, list[int]]:
    """What to roll, how to show it, and the faces if they were rolled by hand."""
    text, show, faces = answer.text("dice"), answer.text("show"), answer.text("faces")
    if found := _SHOW.search(text):
        text, show = _SHOW.sub("", text, count=1), found[1].lower()
    if found := _FACES.search(text):
        text, faces = text[: found.start()], found[1]
    expression = dice.parse(text)
    if show == "open" and "#" not in text and _MEANT_TO_HIDE.fullmatch(expression.comment):
        raise Refused('To hide a roll, end it with "show secret" or "show gm". Put # before a mere comment.')
    if faces and not _has_real_dice(sight):
        raise Refused(
            "The server rolls your dice at this table. The GM can allow physical dice in its options."
        )
    if not re.fullmatch(r"[\s,]*([0-9]{1,5}([\s,]+|$))*", faces):
        raise Refused('Faces are whole numbers, one for each die, as in "4 2".')
    return expression, show, [int(face) for face in re.findall("[0-9]+", faces)]


def _rolled_by_hand(expression: dice.Expression, faces: list[int]) -> dice.Rolled:
    left = iter(faces)

    def next_face(sides: int) -> int:
        if (face := next(left, None)) is None:
            raise Refused(
                f"Roll another d{sides}: {expression} takes more than {counted(len(faces), 'face')}."
            )
        if not 1 <= face <= sides:
            raise Refused(f"A d{sides} shows 1 to {sides}, not {face}.")
        return face

    rolled = dice.roll(expression, next_face)
    if len(rolled.faces) < len(faces):
        raise Refused(f"{expression} takes {counted(len(rolled.faces), 'face')}, not {len(faces)}.")
    return rolled


COMMANDS = (Say(), Whisper(), TellSide(), FreeRoll())
