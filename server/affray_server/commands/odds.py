"""`affray odds`: the exact distribution of any dice, as a bar chart."""

import json
import math
from collections import defaultdict
from fractions import Fraction
from typing import Annotated

import typer
from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Table

from affray_protocol.text import counted, printable
from affray_server.dice.odds import distribution, explosion_depths, mean

from .roll import DiceWords, read_words

MOST_BARS = 100  # beyond this, neighbouring totals share a bar


def odds(
    words: DiceWords, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Draw the exact odds of any dice that `roll` takes.

    Example: affray odds 4d6dl1
    """
    expression = read_words(words)
    chances, depths = distribution(expression), explosion_depths(expression)
    if as_json:
        report = {
            "expression": str(expression),
            "min": min(chances),
            "max": max(chances),
            "mean": mean(expression),
            "distribution": {total: float(chance) for total, chance in chances.items()},
            "explosion_depths": depths,
        }
        typer.echo(json.dumps(report))
        return
    typer.echo(printable(f"{expression}: from {min(chances)} to {max(chances)}, mean {mean(expression):.2f}"))
    Console().print(_chart(chances))
    for sides, depth in depths.items():
        typer.echo(f"Each d{sides} is followed for {counted(depth, 'explosion')}.")


def _bars(chances: dict[int, Fraction]) -> dict[str, Fraction]:
    lowest = min(chances)
    width = 1 if len(chances) <= MOST_BARS else math.ceil((max(chances) - lowest + 1) / MOST_BARS)
    groups = defaultdict(list)
    for total in chances:
        groups[(total - lowest) // width].append(total)
    return {
        f"{totals[0]} to {totals[-1]}" if totals[1:] else str(totals[0]): sum(
            map(chances.__getitem__, totals), Fraction()
        )
        for totals in groups.values()
    }


def _chart(chances: dict[int, Fraction]) -> Table:
    chart = Table(box=None, pad_edge=False)
    for heading in ("Total", "Chance", "At least"):
        chart.add_column(heading, justify="right", no_wrap=True)
    chart.add_column(max_width=40)
    bars = _bars(chances)
    tallest, at_least = max(bars.values()), Fraction(1)
    for totals, chance in bars.items():
        # Unlike Rich's Bar, this one falls back to ASCII where the terminal needs it.
        bar = ProgressBar(
            total=1, completed=float(chance / tallest), complete_style="cyan", finished_style="cyan"
        )
        chart.add_row(totals, _percent(chance), _percent(at_least), bar)
        at_least -= chance
    return chart


def _percent(chance: Fraction) -> str:
    """Never rounds the possible to 0%, or the uncertain to 100%."""
    shown = f"{float(chance):.2%}"
    return shown if chance == 1 else {"0.00%": "<0.01%", "100.00%": ">99.99%"}.get(shown, shown)
