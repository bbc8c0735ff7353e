"""`affray convert`: old-school stat lines to Lost Songs monsters."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from affray_protocol.errors import AffrayError
from affray_protocol.text import counted, printable
from affray_server import disk, textfiles
from affray_server.rulesets.lost_songs.conversion import Monster, described_specials, questions, to_monster
from affray_server.statlines import Entry, Field, Size, correct, dialect_named, parse


def convert(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="Stat lines, or a bestiary as CSV; - for standard input.", readable=False
        ),
    ],
    size: Annotated[
        Size | None,
        typer.Option(
            case_sensitive=False, metavar="SIZE", help="small, medium or big. Asked for if left out."
        ),
    ] = None,
    dialect: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="bx, adnd, ascending or basic-fantasy. Else each line decides."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the monsters as JSON.")] = False,
) -> None:
    """Convert old-school stat lines to Lost Songs monsters.

    Example: affray convert examples/cellar.txt --size medium
    """
    chosen = None if dialect is None else dialect_named(dialect)
    on_terminal = sys.stdin is not None and sys.stdin.isatty()
    if on_terminal and file == disk.PIPE:
        typer.echo("Paste the stat lines, then press Ctrl-D (on Windows, Ctrl-Z and Enter).", err=True)
    if not os.path.lexists(file) and parse(str(file)).entries:
        raise AffrayError(
            'That is a stat line, and not the name of a file. Use: echo "LINE" | affray convert -'
        )
    bestiary = parse(textfiles.read(file), chosen)
    if not bestiary.entries and not bestiary.unread:
        raise AffrayError(
            "There are no monsters to convert. Give lines such as: Orc AC 6, HD 1, #AT 1, MV 120'"
        )
    entries = [_interview(entry, size) if on_terminal else entry for entry in bestiary.entries]
    monsters = [to_monster(entry, size) for entry in entries if not questions(entry, size)]
    if as_json:
        typer.echo(json.dumps([asdict(monster) for monster in monsters]))
    elif monsters:
        typer.echo("\n\n".join(map(_described, monsters)))
    troubles = {line.line: f"Line {line.line}: {line.cause}" for line in bestiary.unread}
    if report := _report(entries, size, troubles):
        done = (
            f"Converted {counted(len(monsters), 'monster')}, but:" if monsters else "Nothing was converted."
        )
        raise AffrayError("\n".join([done, *report]))


def _interview(entry: Entry, size: Size | None) -> Entry:
    """Asks until nothing is missing, or an empty answer gives the entry up."""
    while asked := questions(entry, size):
        field, question = next(iter(asked.items()))
        typer.echo(printable(f"Line {entry.line}, {entry.name}: {question}"), err=True)
        typer.echo(f"{field.spoken.capitalize()} (Enter skips this monster): ", nl=False, err=True)
        if not (answer := sys.stdin.readline().strip()):
            break
        entry = correct(entry, {field: answer})
    return entry


def _report(entries: list[Entry], size: Size | None, troubles: dict[int, str]) -> list[str]:
    """A line for each trouble, in the file's order. The lack of a size is said once, not for each monster."""
    sizeless = 0
    for entry in entries:
        asked = questions(entry, size)
        if Field.SIZE in asked and Field.SIZE not in entry.questions:
            del asked[Field.SIZE]
            sizeless += 1
        if asked:
            troubles[entry.line] = f"Line {entry.line}, {entry.name}: {' '.join(asked.values())}"
    report = [troubles[line] for line in sorted(troubles)]
    if sizeless:
        report.append(
            f"No size is given for {counted(sizeless, 'monster')}. Add --size small, medium or big."
        )
    return report


def _described(monster: Monster) -> str:
    points = ", ".join(map(str, monster.hit_points)) or f"to roll ({monster.hit_dice})"
    lines = [
        f"{monster.name}{'' if monster.count == 1 else f' × {monster.count}'} ({monster.size})",
        f"  initiative {monster.initiative}, attack {monster.attack}, armour class {monster.armor_class},"
        f" combat dice {monster.combat_dice}, morale {monster.morale}, hit points {points}",
        *(f"  special: {line}" for line in described_specials(monster)),
        *(f"  notes: {line}" for line in monster.notes.splitlines()),
        *(f"  assumed: {sentence}" for sentence in monster.assumed),
    ]
    return "\n".join(map(printable, lines))
