"""`affray roll`: roll dice, and show how they were read."""

import json
import random
import re
from functools import partial
from typing import Annotated

import typer

from affray_protocol.errors import AffrayError
from affray_protocol.text import printable
from affray_server import dice
from affray_server.cli.options import JsonOption

DiceWords = Annotated[list[str], typer.Argument(metavar="EXPR", help="Dice, such as 2d6+3 or d20 adv.")]


def read_words(words: list[str]) -> dice.Expression:
    """The dice in a command's words. Unknown options arrive here too, so that `d20 -1` can."""
    for word in words:
        if re.match("--[a-z]{2}", word):
            raise AffrayError(f"There is no option {word}. See --help.")
    return dice.parse(" ".join(words))


def roll(
    words: DiceWords,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same roll.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Roll dice, and show how they were read.

    Example: affray roll d20+2 2 boons 1 bane
    """
    rolled = dice.roll(read_words(words), partial(random.Random(seed).randint, 1))
    if as_json:
        report = {
            "expression": rolled.expression,
            "dice": [face for _, face in rolled.faces],
            "sides": [sides for sides, _ in rolled.faces],
            "total": rolled.total,
            "working": rolled.working,
            "comment": rolled.comment,
        }
        typer.echo(json.dumps(report))
    else:
        typer.echo(printable(f"{rolled.comment}: {rolled.working}" if rolled.comment else rolled.working))
