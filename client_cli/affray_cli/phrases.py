"""Small things in words, shared by the full-screen app and the plain mode."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from affray_cli.seats import me
from affray_protocol.prompts import Choice, Item
from affray_protocol.spelling import spell_answer
from affray_protocol.text import listed, printable
from affray_protocol.views import (
    Board,
    Card,
    Die,
    Marker,
    Meter,
    Panel,
    Phase,
    Prompt,
    Roster,
    TableInfo,
    View,
    commands,
    piece,
    pieces,
)

LINK_ROLES = {"gm": "GM", "players": "Players", "watch": "Spectators", "seat": "Seat"}


def safe(text: str) -> str:
    """`text` with its line breaks, and nothing that a terminal would obey."""
    return "\n".join(printable(line) for line in text.replace("\r\n", "\n").split("\n"))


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


def is_over(view: View) -> bool:
    table = piece(view, TableInfo)
    return table is not None and table.status == "over"


def moment(view: View) -> str:
    """Where the fight stands."""
    table, phase = piece(view, TableInfo), piece(view, Phase) or Phase()
    if table and table.status == "over":
        return f"The fight is over. {table.outcome}".strip()
    if table and table.status == "gathering" and not phase.title:
        return "The fight has not begun"
    numbered = phase.round and f"round {phase.round}" not in phase.title.casefold()
    return ": ".join(filter(None, [f"Round {phase.round}" if numbered else "", phase.title]))


def waiting(view: View) -> str:
    phase = piece(view, Phase) or Phase()
    names = (
        phase.awaited if len(phase.awaited) < 6 else [*phase.awaited[:3], f"{len(phase.awaited) - 3} more"]
    )
    awaited = f"Waiting for {listed(names)}" if names else ""
    return ". ".join(filter(None, [awaited, "The GM holds the reveal" if phase.held else ""]))


def next_step(view: View) -> str:
    """What somebody new should do, if anything."""
    you, table = me(view), piece(view, TableInfo)
    open_actions = {action.id: action for action in commands(view) if not action.disabled}
    if you.role == "player" and not you.seat:
        return "You are only watching. To play, join again with --name."
    if you.role == "player" and not you.controls:
        fields = open_actions["claim"].fields if "claim" in open_actions else ()
        free = [o.label for f in fields[:1] if isinstance(f, Choice) for o in f.options if not o.disabled]
        ways = [f'"claim NAME" ({listed(free, "or")})'] if free else []
        ways += ['"make" for a new one'] if "make" in open_actions else []
        advice = f"Type {listed(ways, 'or')}." if ways else "Ask the GM for one."
        return f"You have no character. {advice}"
    if you.role == "gm" and table and table.status == "gathering":
        return 'Type "invite" for the links, "add" for a combatant, and "start" to begin.'
    return ""


def heading(prompt: Prompt) -> str:
    return (
        f"{prompt.name}: {prompt.title}" if prompt.name and prompt.name not in prompt.title else prompt.title
    )


def lock_words(prompt: Prompt) -> str:
    if not prompt.locked:
        return ""
    answer = f": {spell_answer(prompt.actions, prompt.answer)}" if prompt.answer else ""
    return f"Locked in{answer}. Answer again to change it."


def clock_words(milliseconds: int, *, paused: bool) -> str:
    minutes, seconds = divmod(max(0, -(-milliseconds // 1000)), 60)
    return f"{minutes}:{seconds:02} left{', paused' if paused else ''}"


def board_panel(board: Board) -> Panel:
    """A round board as a plain table: a row for each sector, and a column for each ring."""
    rows = tuple(
        (
            sector.label,
            *(
                _markers([m for m in sector.markers if m.ring == ring], occupant=sector.label)
                for ring in range(len(board.rings))
            ),
            "; ".join(filter(None, [sector.note, f"against {listed(sector.foes)}" * bool(sector.foes)])),
        )
        for sector in board.sectors
    )
    heaps = [
        (board.rim_label or "Rim", board.rim),
        (board.centre_label or "Centre", board.centre),
        (board.aside_label or "Aside", board.aside),
    ]
    text = "\n".join(
        f"{label}: {_markers(markers, board.rings if markers is board.rim else ())}"
        for label, markers in heaps
        if markers
    )
    return Panel(board.title, text, ("", *board.rings, ""), rows)


def _markers(markers: Sequence[Marker], rings: Sequence[str] = (), occupant: str = "") -> str:
    """Neighbours that are alike in all but their faces share one note."""

    def note(marker: Marker) -> str:
        ring = rings[marker.ring] if marker.owner and 0 <= marker.ring < len(rings) else ""
        owner = "" if marker.owner == occupant else marker.owner
        notes = ", ".join(filter(None, ["foe" if marker.foe else "", owner, ring]))
        return f" ({notes})" if notes else ""

    return ", ".join(
        " ".join(die_words(each.die) for each in run) + noted for noted, run in groupby(markers, note)
    )
