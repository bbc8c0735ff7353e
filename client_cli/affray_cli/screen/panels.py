"""A panel, drawn: some text, a table, a bar chart, files to save."""

from rich.console import Group, RenderableType
from rich.table import Table

from affray_cli.formatting import save_words
from affray_cli.screen.styled import styled
from affray_protocol.views import Panel


def draw_panel(panel: Panel) -> RenderableType:
    parts: list[RenderableType] = [styled(panel.title, "bold underline")] if panel.title else []
    parts += [styled(panel.text)] if panel.text else []
    if panel.rows:
        grid = Table.grid(padding=(0, 2))
        for _ in range(max(map(len, [panel.columns, *panel.rows]))):
            grid.add_column(overflow="fold")
        if panel.columns:
            grid.add_row(*(styled(column, "dim") for column in panel.columns))
        for row in panel.rows:
            grid.add_row(*map(styled, row))
        parts.append(grid)
    if panel.bars:
        chart, most = Table.grid(padding=(0, 1)), max(bar.value for bar in panel.bars)
        for bar in panel.bars:
            length = round(24 * bar.value / most) if 0 < bar.value <= most < float("inf") else 0
            chart.add_row(
                styled(bar.label), styled("█" * length, "cyan"), styled(bar.text or f"{bar.value:g}")
            )
        parts.append(chart)
    parts += [styled(f"⇩ {save_words(download)}", "dim") for download in panel.downloads]
    return Group(*parts)
