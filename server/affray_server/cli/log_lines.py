"""Prints a fight's log for people."""

from rich.console import Console
from rich.text import Text

from affray_protocol.text import printable
from affray_protocol.views import Line

_STYLES = {"heading": "bold", "declaration": "cyan", "blow": "red", "ruling": "yellow", "roll": "dim"}


def tell(console: Console, line: Line) -> None:
    heading = line.tone == "heading"
    text = Text("\n" if heading else "  ")
    text.append(printable(line.text), _STYLES.get(line.tone))
    if line.detail:
        text.append(f"  ({printable(line.detail)})", "dim")
    console.print(text, soft_wrap=True)
