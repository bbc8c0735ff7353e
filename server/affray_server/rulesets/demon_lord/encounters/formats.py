"""A table as text, for a terminal, a GM's notes or a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from fractions import Fraction

from affray_server.rulesets.demon_lord.encounters.monsters import nearest_difficulty, splits
from affray_server.rulesets.demon_lord.encounters.table import Row


def cells(table: Sequence[Row], *, with_monsters: bool = False) -> list[list[str]]:
    """The headings, then each row to two decimal places."""
    lines = [["2d6", "Difficulty", "Per monster"] + ["Nearest real", "Splits"] * with_monsters]
    for row in table:
        line = [str(row.roll), _rounded(row.difficulty), _rounded(row.per_monster)]
        if with_monsters:
            line += [str(nearest_difficulty(row.per_monster)), " or ".join(map(str, splits(row.difficulty)))]
        lines.append(line)
    return lines


def as_markdown(lines: Sequence[Sequence[str]]) -> str:
    headings, *rows = lines
    return "".join(f"| {' | '.join(line)} |\n" for line in (headings, ["---:"] * len(headings), *rows))


def as_csv(lines: Sequence[Sequence[str]]) -> str:
    """Plain ASCII, since spreadsheets guess at encodings."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue().replace("×", "x")


def _rounded(number: Fraction) -> str:
    return f"{float(number):.2f}".rstrip("0").rstrip(".")
