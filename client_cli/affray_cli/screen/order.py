"""The order of play, drawn."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from affray_cli.formatting import turn_words
from affray_cli.screen.styled import Flow, spaced, styled
from affray_protocol.views import Order, Turn

STRETCH = 9  # how many turns of a long order are shown where room is short


def draw_order(order: Order, width: int, *, whole: bool) -> RenderableType:
    """Unless it is to be `whole`, its title and then its notes are given up to save a line."""
    title = styled(f"{order.title}:", "dim")
    if whole:
        turns = Flow([title, *map(_turn, order.turns)], indent=2)
        return Group(turns, _track(order, width)) if order.track > 0 else turns
    noted, bare = _stretch(order.turns, notes=True), _stretch(order.turns, notes=False)
    ways = [[title, *noted], noted, [title, *bare]]
    return Flow(next((way for way in ways if spaced(way, "  ").cell_len <= width), bare), indent=2)


def _stretch(turns: Sequence[Turn], *, notes: bool) -> list[Text]:
    """Of a long order, the stretch that play has reached."""
    reached = next((at for at, turn in enumerate(turns) if not turn.done), 0)
    start = max(0, min(reached, len(turns) - STRETCH))
    later = len(turns) - start - STRETCH
    return [
        styled(f"✓{start} done" if start else "", "dim"),
        *(_turn(turn, note=notes) for turn in turns[start : start + STRETCH]),
        styled(f"+{later} more" if later > 0 else "", "dim"),
    ]


def _turn(turn: Turn, *, note: bool = True) -> Text:
    lead, style = ("▸", "bold reverse") if turn.active else ("✓", "dim") if turn.done else ("", "")
    return styled(lead + turn_words(turn, note=note), style)


def _track(order: Order, width: int) -> Text:
    """A countdown from the left, with each turn's initial at its value, and ◆ where several meet."""
    cells = max(2, min(order.track * 2 + 1, width - len(str(order.track)) - 6))
    here: dict[int, list[Turn]] = {}
    for turn in order.turns:
        if turn.value is not None:
            left = min(max(turn.value, 0), order.track)
            here.setdefault(round((order.track - left) * (cells - 1) / order.track), []).append(turn)
    line = styled(f"{order.track} ", "dim")
    for turns in (here.get(cell, []) for cell in range(cells)):
        mark = "─" if not turns else turns[0].label[:1] if len(turns) == 1 else "◆"
        line += styled(mark, "bold reverse" if any(t.active for t in turns) else "bold" if turns else "dim")
    return line + styled(" 0", "dim")
