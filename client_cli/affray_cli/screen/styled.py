"""Styled text, bars and dice. Each has a shape or a word, so none rests on colour."""

from collections import Counter
from collections.abc import Iterable

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from affray_cli.escapes import safe
from affray_cli.formatting import figures
from affray_protocol.views import Band, Die, Meter

ALARM_STYLES = ("green", "yellow", "red", "bold red")
ALARM_MARKS = ("", "", "!", "!!")
_STYLE_BY_MARK = {"✗": "red", "Tab:": "dim", "Enter:": "dim"}


def styled(text: str, style: str = "") -> Text:
    """Users' text must pass through here, so that it is never read as markup or as an escape."""
    return Text.assemble((safe(text), style))


def styled_line(line: str, warnings: tuple[str, ...] = ()) -> Text:
    """A line of a preview or a report: a warning, or in the style of the mark that this client gave it."""
    return styled(line, "bold yellow" if line in warnings else _STYLE_BY_MARK.get(line.partition(" ")[0], ""))


def spaced(parts: Iterable[Text], between: str = " ") -> Text:
    return Text(between).join(part for part in parts if part)


class Flow:
    """Things side by side, breaking the line between them and not within."""

    def __init__(self, parts: Iterable[Text], between: str = "  ", indent: int = 0) -> None:
        self.parts, self.between, self.indent = [part for part in parts if part], between, indent

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = Text()
        for part in self.parts:
            if line and line.cell_len + len(self.between) + part.cell_len > options.max_width:
                yield line
                line = Text(" " * self.indent) + part
            else:
                line = spaced([line, part], self.between)
        if line:
            yield line


def bar(meter: Meter, width: int) -> Text:
    """Filled from the left, with a tick between bands: `██│█░░│░░`."""
    if meter.value is None or meter.max <= 0:
        return Text()
    bands = [band for band in reversed(meter.bands) if band.size > 0] or [Band("", meter.max)]
    drawn, below = [], 0
    for band in bands:
        cells = max(1, round((below + band.size) * width / meter.max) - round(below * width / meter.max))
        inside = min(max(meter.value - below, 0), band.size)
        # Only an empty band looks empty, and only a whole one full.
        full = max(inside * cells // band.size, inside > 0)
        drawn.append(Text.assemble(("█" * full, _alarm(meter)[0]), ("░" * (cells - full), "dim")))
        below += band.size
    return spaced(drawn, "│")


def gauge(meter: Meter, width: int, *, state: bool = False) -> Text:
    """A bar and its figures; or its state in words, for who may not know the figures."""
    style, mark = _alarm(meter)
    numbers = figures(meter, "/")
    words = styled(meter.state if state or not numbers else "", style)
    return spaced([bar(meter, width), styled(numbers), words]) + styled(
        mark if numbers and not words else "", style
    )


def dice(held: Iterable[Die], *, notes: bool = False) -> Text:
    """`[5]` is a die, `[5:d8]` one that is no d6, `(5)` a spent one, and `●●` or `○` tokens."""
    held = list(held)
    drawn = []
    for die in held:
        if die.face:
            face = f"{die.face}:d{die.sides}" if die.sides not in (0, 6) else str(die.face)
            note = "" if die.spent or not die.note else f" {die.note}" if notes else "*"
            drawn.append(
                styled(f"({face}{note})", "dim") if die.spent else styled(f"[{face}{note}]", "bold cyan")
            )
    heaps = []
    for (note, spent), count in Counter((die.note, die.spent) for die in held if not die.face).items():
        token = "○" if spent else "●"
        heap = token * count if count < 6 else f"{token}×{count}"
        heaps.append(styled(f"{heap} {note}".strip(), "dim" if spent else "bold cyan"))
    return spaced([spaced(drawn, ""), *heaps])


def _alarm(meter: Meter) -> tuple[str, str]:
    level = min(max(meter.alarm, 0), 3)
    return ALARM_STYLES[level], ALARM_MARKS[level]
