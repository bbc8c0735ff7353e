"""The log, drawn."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.text import Text

from affray_cli.screen.styled import Flow, spaced, styled
from affray_protocol.views import Line

MOST_BLOWS = 6
_TONES = {
    "heading": "bold underline",
    "declaration": "italic",
    "blow": "bold",
    "ruling": "yellow",
    "roll": "cyan",
    "chat": "green",
}


def draw_log(lines: Sequence[Line], *, sums: bool, packed: bool = False) -> RenderableType:
    """Where rows are scarce, `packed` lets short lines of one tone share them."""

    def drawn(line: Line) -> Text:
        detail = styled(f"\n    {line.detail}" if sums and line.detail else "", "dim")
        return (
            styled("(private) " * line.private, "magenta")
            + styled(line.text, _TONES.get(line.tone, ""))
            + detail
        )

    if sums or not packed:
        return spaced(map(drawn, lines), "\n")
    runs = groupby(lines, lambda line: line.tone)
    return Group(*(Flow(map(drawn, run), " · ") for _, run in runs))


def draw_last_blows(lines: Sequence[Line], rows: int) -> RenderableType:
    """What came of this round and the last, once other lines have pushed it out of a log of `rows` rows."""
    headings = [at for at, line in enumerate(lines) if line.tone == "heading"]
    blows = [line.text for line in lines[max(headings[-2:-1], default=0) :] if line.tone == "blow"]
    if not blows or any(line.tone == "blow" for line in lines[-max(rows, 1) :]):
        return Text()
    return Flow((styled(text, "dim") for text in ["Earlier:", *blows[-MOST_BLOWS:]]), " ")
