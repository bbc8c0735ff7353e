"""Reads a line of talk: what it does, and who is to hear it. A doubt about who hears it is a refusal."""

import re
from typing import Literal, NamedTuple

from affray_protocol.chat import VERBS, chat_command
from affray_protocol.errors import Refused
from affray_protocol.text import fold, hint, listed, nearest
from affray_server.engine.kinds import CONTROL, SEAT
from affray_server.engine.reader import Sight
from affray_server.engine.roster import MAX_NAME

Deed = Literal["say", "me", "roll"]
NO_SIDE = "You can talk to a side only once its characters have players."

_USUAL = "Use /w NAME, /side, /me, /r, /gmroll, /blindroll or /selfroll, or begin with // to send a slash."
_ENCLOSED = re.compile(r'@?(?:\[([^]]*)\]|["“„]([^"“”]*)["“”])[:,]?(.*)', re.DOTALL)
_SHOW = re.compile(r"\s+show:?\s+(?:to\s+(?:the\s+)?)?(open|gm|secret)\b(?:\s+only\b)?", re.IGNORECASE)
_HIDING_END = re.compile(
    r"[\s,(]+(?:(?P<gm>(?:only\s+)?(?:(?:to|for)\s+)?(?:the\s+)?[gd]m(?:\s+only)?)"
    r"|(?:in\s+)?(?:secret|private)(?:ly)?)(?:\s+roll)?[.!)]*\s*$",
    re.IGNORECASE,
)
# In a comment these may or may not ask for privacy: "secret door", "secret perception check".
_MAY_MEAN_HIDING = re.compile(
    r"\b(?:secret(?:ly)?|private(?:ly)?|whisper|[gd]m)\b|\b(?:to|for)\b.*\bonly\W*$"
    r"|^\W*(?:show\s+\S+|hidden|blind|self)(?:\s+roll)?\W*$",
    re.IGNORECASE,
)


class Channel(NamedTuple):
    kind: Literal["open", "side", "whisper", "gm", "blind", "secret"]
    to: str = ""  # a side's name, or a seat's id


SHOWN = {"open": Channel("open"), "gm": Channel("gm"), "secret": Channel("secret")}
_ROLLED_TO = {"gmroll": SHOWN["gm"], "blindroll": Channel("blind"), "selfroll": SHOWN["secret"]}


class Utterance(NamedTuple):
    deed: Deed
    channel: Channel
    text: str


def read_line(sight: Sight, deed: Deed, channel: Channel, text: str) -> Utterance:
    """`deed` and `channel` are those of the form that the text came in. Its chat commands are obeyed."""
    while command := chat_command(text):
        text = command.rest
        match command.verb:
            case None:
                near = nearest(command.word, (word for word in VERBS if len(word) > 2))
                advice = f'Did you mean "/{near}"?' if near else _USUAL
                raise Refused(f'"/{command.word[:40]}" is not a chat command, so nothing was sent. {advice}')
            case "whisper":
                seat, text = _addressee(text, _listeners(sight), "Nobody else at the table")
                deed, channel = "say", Channel("whisper", seat)
            case "side":
                if channel.kind not in ("open", "side"):
                    raise Refused(
                        "Your whole side would see this, but you have "
                        "selected a more private option, so nothing was sent."
                    )
                side, text = _side(sight, channel, text)
                deed, channel = "say", Channel("side", side)
            case "say" | "me" | "roll":
                deed = command.verb
            case verb:
                deed, channel = "roll", _narrowed(channel, _ROLLED_TO[verb])
        if not text:
            raise Refused(f"Put {'dice' if deed == 'roll' else 'some text'} after that /{command.word}.")
    if deed == "roll":
        channel, text = _shown(channel, text)
    elif text.lstrip().startswith("//"):
        text = text.lstrip()[1:]
    if channel.kind in ("whisper", "side") and not channel.to:
        raise Refused("Pick who is to hear it.")
    return Utterance(deed, channel, text)


def check_comment(utterance: Utterance, comment: str) -> None:
    """Refuses an open roll whose comment may have been meant to hide it."""
    if utterance.channel.kind == "open" and _MAY_MEAN_HIDING.search(comment) and "#" not in utterance.text:
        raise Refused(
            'To hide a roll, end it with "show secret" or "show gm". '
            "If this is only a comment, put # before it."
        )


def sides_open_to(sight: Sight) -> list[str]:
    """Those on which this seat has a character or, for the GM, any player has."""
    players, seat = sight.all(CONTROL), "" if sight.is_gm else sight.seat
    theirs = (each for each in sight.combatants() if each.id in players and seat in ("", players[each.id]))
    return list(dict.fromkeys(each.side for each in theirs))


def _narrowed(selected: Channel, asked: Channel) -> Channel:
    keeps = (
        selected.kind == "secret" or asked.kind == "open" or (selected.kind, asked.kind) == ("blind", "gm")
    )
    return selected if keeps else asked


def _shown(channel: Channel, text: str) -> tuple[Channel, str]:
    """A chat box has one line for everything, so who sees a roll may follow its dice."""
    if found := _SHOW.search(text):
        return _narrowed(channel, SHOWN[found[1].lower()]), _SHOW.sub("", text, count=1)
    dice, mark, comment = text.partition("#")
    if found := _HIDING_END.search(dice):
        return _narrowed(channel, SHOWN["gm" if found["gm"] else "secret"]), dice[
            : found.start()
        ] + mark + comment
    return channel, text


def _side(sight: Sight, selected: Channel, text: str) -> tuple[str, str]:
    sides = sides_open_to(sight)
    if not sides:
        raise Refused(NO_SIDE)
    if len(sides) == 1:
        return sides[0], text
    return _addressee(text, {side: side for side in sides}, "No side that you can tell")


def _listeners(sight: Sight) -> dict[str, str]:
    """Seats, by their own names and by their characters'."""
    seats = {participant.name: id for id, participant in sight.all(SEAT).items()}
    taken = set(map(fold, seats))
    characters = {sight.name(who): id for who, id in sight.all(CONTROL).items() if sight.combatant(who)}
    names = {name: id for name, id in characters.items() if fold(name) not in taken} | seats
    return {name: id for name, id in names.items() if id != sight.seat}


def _addressee(text: str, names: dict[str, str], nobody: str) -> tuple[str, str]:
    """The id of the name that begins `text`, and the rest. Only a whole name will do: "the" is not Theo."""
    if enclosed := _ENCLOSED.match(text):
        readings = [(enclosed[1] or enclosed[2] or "", enclosed[3])]
    else:
        readings = []
    ends = (word.end() for word in re.finditer(r"\S+", text) if word.end() <= 2 * MAX_NAME)
    readings += [(text[:end], text[end:]) for end in ends]
    by_fold = {fold(name): name for name in names}
    found: dict[str, tuple[str, str]] = {}  # by id; the longest name is last
    for typed, rest in readings:
        if name := by_fold.get(fold(typed)) or by_fold.get(fold(typed.removeprefix("@").rstrip(":,"))):
            found[names[name]] = name, rest.strip()
    if len(found) > 1:
        meanings = listed((name for name, _ in found.values()), "or")
        raise Refused(f"That could be for {meanings}, so nothing was sent. Put the name in quotes.")
    if not found:
        typed = readings[0][0][:MAX_NAME] if readings else ""
        problem = f'{nobody} is called "{typed}".' if typed else "Put a name first."
        raise Refused(f"{problem} {hint(typed, sorted(names))}")
    [(id, (_, rest))] = found.items()
    return id, rest
