"""The rest of a view, drawn: the heading, the order of play, panels, the log, and reports."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from affray_cli import phrases
from affray_cli.screen.cards import Fighters
from affray_cli.screen.ink import Flow, ink, spaced
from affray_cli.screen.question import question
from affray_cli.session import Report
from affray_protocol.views import (
    Board,
    Line,
    Order,
    Panel,
    Prompt,
    Seat,
    TableInfo,
    Turn,
    View,
    piece,
    pieces,
)

_TONES = {
    "heading": "bold underline",
    "declaration": "italic",
    "blow": "bold",
    "ruling": "yellow",
    "roll": "cyan",
    "chat": "green",
}


def title(view: View, badge: str = "") -> RenderableType:
    table = piece(view, TableInfo)
    grid = Table.grid(expand=True, padding=(0, 1))
    grid.add_column(ratio=1, no_wrap=True)
    grid.add_column(no_wrap=True, max_width=44)
    name = ink(table.title, "bold") + ink(f" · {table.game}") if table else Text()
    if badge:
        grid.add_column(no_wrap=True)
    grid.add_row(name, ink(f"You are {phrases.who_you_are(view)}"), *[ink(f"[{badge}]")] * bool(badge))
    return grid


def moment(view: View, clock: str = "") -> RenderableType:
    return Flow(
        [ink(phrases.moment(view), "bold"), ink(phrases.waiting(view), "yellow"), ink(clock, "bold")], " · "
    )


def table(view: View, width: int, *, roomy: bool) -> RenderableType:
    fighters = Fighters(view)
    parts = [panel(found) for found in pieces(view, Panel) if found.leading]
    parts += [order(found, width, whole=roomy) for found in pieces(view, Order) if found.turns]
    parts.append(fighters.cards() if roomy else fighters.rows(width))
    parts += [panel(phrases.board_panel(board)) for board in pieces(view, Board)]
    parts += [panel(found) for found in pieces(view, Panel) if not found.leading]
    info = piece(view, TableInfo)
    parts += [ink(note, "dim italic") for note in (info.notes if info else ())]
    players = sorted(
        (seat for seat in pieces(view, Seat) if seat.role == "player"), key=lambda seat: seat.name
    )
    if players and (roomy or (info and info.status == "gathering")):
        parts.append(ink("Players: " + ", ".join(s.name + " (online)" * s.online for s in players), "dim"))
    return Group(*parts)


def order(shown: Order, width: int, *, whole: bool) -> RenderableType:
    drawn = [ink(f"{shown.title}:", "dim"), *(map(_turn, shown.turns) if whole else _next_turns(shown.turns))]
    widths = [part.cell_len + 2 for part in drawn if part]
    untitled = sum(widths[1:]) - 2 <= width < sum(widths) - 2  # the title is not worth a second line
    turns = Flow(drawn[untitled:], indent=2)
    return Group(turns, _track(shown, width)) if shown.track > 0 else turns


def _next_turns(turns: Sequence[Turn], most: int = 9) -> Iterator[Text]:
    """Of a long order, the stretch that play has reached."""
    start = max(0, min(next((at for at, turn in enumerate(turns) if not turn.done), 0), len(turns) - most))
    later = len(turns) - start - most
    yield ink(f"✓{start} done" if start else "", "dim")
    yield from map(_turn, turns[start : start + most])
    yield ink(f"+{later} more" if later > 0 else "", "dim")


def _turn(turn: Turn) -> Text:
    words = [turn.label, "" if turn.value is None else str(turn.value), turn.note and f"({turn.note})"]
    lead, style = ("▸", "bold reverse") if turn.active else ("✓", "dim") if turn.done else ("", "")
    return ink(lead + " ".join(filter(None, words)), style)


def _track(shown: Order, width: int) -> Text:
    """A countdown from the left, with each turn's initial at its value, or a count where several meet."""
    cells = max(2, min(shown.track * 2 + 1, width - len(str(shown.track)) - 6))
    here: dict[int, list[Turn]] = {}
    for turn in shown.turns:
        if turn.value is not None:
            left = min(max(turn.value, 0), shown.track)
            here.setdefault(round((shown.track - left) * (cells - 1) / shown.track), []).append(turn)
    line = ink(f"{shown.track} ", "dim")
    for turns in (here.get(cell, []) for cell in range(cells)):
        mark = "─" if not turns else turns[0].label[:1] if len(turns) == 1 else str(min(len(turns), 9))
        line += ink(mark, "bold reverse" if any(t.active for t in turns) else "bold" if turns else "dim")
    return line + ink(" 0", "dim")


def panel(shown: Panel) -> RenderableType:
    parts: list[RenderableType] = [ink(shown.title, "bold underline")] if shown.title else []
    parts += [ink(shown.text)] if shown.text else []
    if shown.rows:
        grid = Table.grid(padding=(0, 2))
        for _ in range(max(map(len, [shown.columns, *shown.rows]))):
            grid.add_column(overflow="fold")
        if shown.columns:
            grid.add_row(*(ink(column, "dim") for column in shown.columns))
        for row in shown.rows:
            grid.add_row(*map(ink, row))
        parts.append(grid)
    if shown.bars:
        chart, most = Table.grid(padding=(0, 1)), max(bar.value for bar in shown.bars)
        for bar in shown.bars:
            length = round(24 * bar.value / most) if 0 < bar.value <= most < float("inf") else 0
            chart.add_row(ink(bar.label), ink("█" * length, "cyan"), ink(bar.text or f"{bar.value:g}"))
        parts.append(chart)
    parts += [ink(f'⇩ Type "save {download.name}" to keep that file.', "dim") for download in shown.downloads]
    return Group(*parts)


def log(lines: Sequence[Line], *, sums: bool, packed: bool = False) -> RenderableType:
    """Where rows are scarce, `packed` lets short lines of one tone share them."""

    def drawn(line: Line) -> Text:
        detail = ink(f"\n    {line.detail}" if sums and line.detail else "", "dim")
        return (
            ink("(private) " * line.private, "magenta") + ink(line.text, _TONES.get(line.tone, "")) + detail
        )

    if sums or not packed:
        return spaced(map(drawn, lines), "\n")
    runs = groupby(lines, lambda line: line.tone)
    return Group(*(Flow(map(drawn, run), " · ") for _, run in runs))


def last_blows(lines: Sequence[Line]) -> RenderableType:
    """What came of this round and the last, which the next round's rolls push out of a short log."""
    headings = [at for at, line in enumerate(lines) if line.tone == "heading"]
    blows = [line for line in lines[max(headings[-2:-1], default=0) :] if line.tone == "blow"][-6:]
    return Flow((ink(line.text, "dim") for line in blows), " ")


def report(shown: Report, width: int) -> RenderableType:
    parts: list[RenderableType] = []
    for link in shown.links:
        parts += [ink(f"{phrases.LINK_ROLES[link.role]}:", "bold"), ink(link.url)]
    parts += [ink(line, "bold yellow" if line.startswith("Warning") else "") for line in shown.lines]
    for found in shown.panels:
        parts += [panel(found), Text()]
    parts += [Fighters({}).card(card, whole=True) for card in shown.cards]
    parts += [log(shown.log, sums=True)] if shown.log else []
    if shown.seen:
        view = shown.seen.view
        drawn: list[RenderableType] = [title(view), moment(view), table(view, width, roomy=True)]
        drawn += [question(view, prompt, "") for prompt in pieces(view, Prompt) if prompt.mine]
        told = log(shown.seen.log, sums=bool(shown.place))
        parts += [told, Text(), *drawn] if shown.place else [*drawn, told]  # a step's lines are its point
    for link in shown.links:
        if link.qr and link.role in ("players", "seat"):
            parts += [ink(f"\n{phrases.LINK_ROLES[link.role]}, by phone:", "bold"), *_qr(link.qr)]
    return Group(*parts)


def _qr(rows: Sequence[str]) -> Iterator[Text]:
    """Two rows a line, dark on light whatever the theme, inside a margin."""
    blank = "0" * (len(rows[0]) + 4)
    padded = [blank, blank, *(f"00{row}00" for row in rows), blank, blank]
    for upper, lower in zip_longest(padded[::2], padded[1::2], fillvalue=blank):
        blocks = (" ▄▀█"[(a == "1") * 2 + (b == "1")] for a, b in zip(upper, lower, strict=False))
        yield ink("".join(blocks), "#000000 on #ffffff")


def preview(remark: Text, shown: Report) -> RenderableType:
    styles = {"✗": "red", "Warning:": "bold yellow", "Tab:": "dim", "Enter:": "dim"}
    lines = [ink(line, styles.get(line.partition(" ")[0], "")) for line in shown.lines]
    return Group(*([remark] if remark else []), Flow(lines), *map(panel, shown.panels))
