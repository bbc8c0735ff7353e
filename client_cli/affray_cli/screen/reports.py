"""A report, drawn as a page."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.console import Group, RenderableType
from rich.text import Text

from affray_cli import formatting
from affray_cli.screen.cards import Fighters
from affray_cli.screen.log import draw_log
from affray_cli.screen.panels import draw_panel
from affray_cli.screen.question import draw_question
from affray_cli.screen.styled import styled, styled_line
from affray_cli.screen.table import draw_status, draw_table, draw_title
from affray_cli.session import Report
from affray_protocol.views import Prompt, pieces


def draw_report(report: Report, width: int) -> RenderableType:
    parts: list[RenderableType] = []
    for link in report.links:
        parts += [styled(f"{formatting.LINK_ROLES[link.role]}:", "bold"), styled(link.url)]
    parts += (styled_line(line, report.warnings) for line in report.lines)
    for found in report.panels:
        parts += [draw_panel(found), Text()]
    parts += [Fighters({}).card(card, whole=True) for card in report.cards]
    parts += [draw_log(report.log, sums=True)] if report.log else []
    if report.seen:
        view = report.seen.view
        drawn: list[RenderableType] = [
            draw_title(view, width),
            draw_status(view),
            draw_table(view, width, roomy=True),
        ]
        drawn += [draw_question(view, prompt, "", width) for prompt in pieces(view, Prompt) if prompt.mine]
        told = draw_log(report.seen.log, sums=bool(report.place))
        parts += [told, Text(), *drawn] if report.place else [*drawn, told]  # a step's lines are its point
    for link in report.links:
        if link.qr and link.role in ("players", "seat"):
            parts += [styled(f"\n{formatting.LINK_ROLES[link.role]}, by phone:", "bold"), *_qr(link.qr)]
    return Group(*parts)


def _qr(rows: Sequence[str]) -> Iterator[Text]:
    """Two rows a line, dark on light whatever the theme, inside a margin."""
    blank = "0" * (len(rows[0]) + 4)
    padded = [blank, blank, *(f"00{row}00" for row in rows), blank, blank]
    for upper, lower in zip_longest(padded[::2], padded[1::2], fillvalue=blank):
        blocks = (" ▄▀█"[(a == "1") * 2 + (b == "1")] for a, b in zip(upper, lower, strict=False))
        yield styled("".join(blocks), "#000000 on #ffffff")
