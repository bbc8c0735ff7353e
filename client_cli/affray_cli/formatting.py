"""Pieces of a view as short texts, shared by the full-screen app and the plain mode."""

from collections import Counter
from collections.abc import Iterable

from affray_cli.viewer import me
from affray_protocol.prompts import Action, Choice, Item
from affray_protocol.spelling import spell_answer
from affray_protocol.text import listed
from affray_protocol.views import (
    Card,
    Declaration,
    Die,
    Download,
    Line,
    Meter,
    Phase,
    Prompt,
    Roster,
    Seat,
    Status,
    TableInfo,
    Turn,
    View,
    commands,
    piece,
    pieces,
)

LINK_ROLES = {"gm": "GM", "players": "Players", "watch": "Spectators", "seat": "Seat"}


def sentence(text: str) -> str:
    return text if not text or text[-1] in ".!?" else f"{text}."


def figures(meter: Meter, between: str = " of ") -> str:
    return meter.text or ("" if meter.value is None else f"{meter.value}{between}{meter.max}")


def die_words(die: Die) -> str:
    name = f"{die.face} on a d{die.sides}" if die.face and die.sides not in (0, 6) else str(die.face or "")
    notes = (die.note if name else "") or ("spent" if die.spent else "")
    return f"{name or die.note or 'token'}{f' ({notes})' if notes else ''}"


def dice_words(dice: Iterable[Die]) -> str:
    """Dice one by one, and tokens counted."""
    dice = list(dice)
    tokens = Counter(die_words(die) for die in dice if not die.face)
    return ", ".join(
        [
            *(die_words(die) for die in dice if die.face),
            *(f"{n} × {t}" if n > 1 else t for t, n in tokens.items()),
        ]
    )


def as_dice(items: Iterable[Item]) -> list[Die]:
    return [Die(i.face, i.sides, i.note if i.face else f"{i.label} {i.note}".strip()) for i in items]


def sides(view: View) -> list[tuple[str, list[Card]]]:
    """The cards, side by side in the roster's order."""
    cards = {card.id: card for card in pieces(view, Card)}
    found = {
        side.name: [cards.pop(id) for id in side.combatants if id in cards]
        for side in (piece(view, Roster) or Roster()).sides
    }
    for card in cards.values():
        found.setdefault(card.side, []).append(card)
    return [(name, members) for name, members in found.items() if members]


def marks(card: Card) -> list[str]:
    return [
        *["hidden"] * card.hidden,
        *(tag.label for tag in card.tags),
        *["out"] * (card.out and not card.tags),
    ]


def who_you_are(view: View) -> str:
    you = me(view)
    if you.role == "gm":
        return "the GM"
    played = listed(card.name for card in pieces(view, Card) if card.id in you.controls)
    if not you.seat:
        return "watching"
    return f"{you.name}, playing {played}" if played and played != you.name else you.name


def status(view: View) -> Status:
    table = piece(view, TableInfo)
    return table.status if table else "fighting"


def is_over(view: View) -> bool:
    return status(view) == "over"


def phase_words(view: View) -> str:
    """Where the fight stands."""
    table, phase = piece(view, TableInfo), piece(view, Phase) or Phase()
    if table and table.status == "over":
        return f"The fight is over. {table.outcome}".strip()
    if table and table.status == "gathering" and not phase.title:
        return "The fight has not begun"
    return ": ".join(filter(None, [f"Round {phase.round}" if phase.round else "", phase.title]))


def waiting(view: View) -> str:
    """Who holds play up, your own first."""
    phase = piece(view, Phase) or Phase()
    own = {card.name for card in pieces(view, Card) if card.id in me(view).controls}
    names = sorted(phase.awaited, key=lambda name: name not in own)
    names = [*names[:2], f"{len(names) - 2} more"] if names[3:] else names
    awaited = f"Waiting for {listed(names)}" if names else ""
    return ". ".join(filter(None, [awaited, "The GM holds the reveal" if phase.held else ""]))


def open_commands(view: View) -> dict[str, Action]:
    return {action.id: action for action in commands(view)}


def next_step(view: View) -> str:
    """What somebody new should do, if anything."""
    you, offered = me(view), open_commands(view)
    if you.role == "player" and not you.seat:
        return "You are only watching. To play, join again with --name."
    if you.role == "player" and not you.controls:
        fields = offered["claim"].fields if "claim" in offered else ()
        free = [o.label for f in fields[:1] if isinstance(f, Choice) for o in f.options if not o.disabled]
        ways = [f'"claim NAME" ({listed(free, "or")})'] if free else []
        ways += ['"make" for a new one'] if "make" in offered else []
        advice = f"Type {listed(ways, 'or')}." if ways else "Ask the GM for one."
        return f"You have no character. {advice}"
    if "admit" in offered and isinstance(requests := offered["admit"].fields[0], Choice):
        return " ".join(
            f'{each.hint} Type "admit {each.label}" or "deny {each.label}".'.strip()
            for each in requests.options
        )
    if you.role == "gm" and status(view) == "gathering":
        return 'Type "invite" for the links, "add" for a combatant, and "start" to begin.'
    return ""


def heading(prompt: Prompt) -> str:
    return f"{prompt.name}: {prompt.title}" if prompt.name else prompt.title


def declared_words(view: View, prompt: Prompt) -> str:
    """What is locked in for a prompt, as the game puts it."""
    return next((each.text for each in pieces(view, Declaration) if each.who == prompt.actor), "")


def lock_words(view: View, prompt: Prompt) -> str:
    typed = spell_answer(prompt.actions, prompt.answer) if prompt.answer else ""
    answer = declared_words(view, prompt) or typed
    return f"Locked in{answer and ': '}{answer}. Answer again to change it."


def turn_words(turn: Turn, *, note: bool = True) -> str:
    value = "" if turn.value is None else str(turn.value)
    return " ".join(filter(None, [turn.label, value, f"({turn.note})" if note and turn.note else ""]))


def players(view: View) -> str:
    seats = (seat for seat in pieces(view, Seat) if seat.role == "player")
    return ", ".join(sorted(seat.name + " (online)" * seat.online for seat in seats))


def save_words(download: Download) -> str:
    return f'Type "save {download.name}" to keep that file.'


def clock_words(milliseconds: int, *, paused: bool) -> str:
    minutes, seconds = divmod(max(0, -(-milliseconds // 1000)), 60)
    return f"{minutes}:{seconds:02} left{', paused' if paused else ''}"


def declared_in(lines: Iterable[Line]) -> set[tuple[str, str]]:
    """The declarations that these lines reveal: whose, and their words."""
    return {(cue.actor, cue.label) for line in lines if (cue := line.cue) and cue.act == "declare"}
