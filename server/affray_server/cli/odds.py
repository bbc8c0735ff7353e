"""`affray odds`: the exact distribution of any dice, as a bar chart."""

import json
import math
from fractions import Fraction
from itertools import groupby

import typer
from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Table

from affray_protocol.text import counted, printable
from affray_server.cli.options import JsonOption
from affray_server.cli.roll import DiceWords, read_words
from affray_server.dice.odds import distribution, explosion_depths, mean, percent

MOST_BARS = 100  # beyond this, neighbouring totals share a bar


def odds(words: DiceWords, as_json: JsonOption = False) -> None:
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
    bars = {}
    for _, group in groupby(chances, key=lambda total: (total - lowest) // width):
        totals = list(group)
        label = f"{totals[0]} to {totals[-1]}" if totals[1:] else str(totals[0])
        bars[label] = sum((chances[total] for total in totals), Fraction())
    return bars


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
        chart.add_row(totals, percent(chance, 2), percent(at_least, 2), bar)
        at_least -= chance
    return chart
