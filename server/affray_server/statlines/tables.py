"""Bestiaries kept as tables: CSV with any usual separator, found by a header row that names the stats."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from affray_server.statlines.dialects import mostly_ascending
from affray_server.statlines.labels import FIELDS, as_written, find_labels, key
from affray_server.statlines.model import Block, Field, Unread
from affray_server.statlines.notes import says_more
from affray_server.statlines.spelling import quoted, tidy

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 30
_MOST_LINES_IN_A_ROW = 100
_COLUMNS = (
    FIELDS
    | dict.fromkeys(("name", "monster", "monstername", "creature", "creaturename"), Field.NAME)
    | dict.fromkeys(("count", "number", "qty", "quantity"), Field.COUNT)
)


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    keys: list[str]
    titles: list[str]


def table_blocks(lines: list[str]) -> Iterator[Block | Unread] | None:
    """The rows of the table that `lines` hold, or None if they hold no table."""
    header = _find_header(lines)
    return _blocks(lines, header) if header else None


def _find_header(lines: list[str]) -> _Header | None:
    filled = ((number, line) for number, line in enumerate(lines, 1) if re.search(r"\w", line))
    for number, line in islice(filled, _MOST_TITLE_ROWS):
        start = line[:2_000].replace("\0", "")
        for separator in _SEPARATORS:
            titles = next(csv.reader([start], delimiter=separator, skipinitialspace=True))
            keys = _keys(titles)
            stats = {FIELDS.get(name) for name in keys} - {None}
            if len(stats) >= 2 and not any(name.isdigit() for name in keys):
                return _Header(number, separator, keys, list(map(tidy, titles)))
        if len(find_labels(tidy(start))) >= 3 and not line.startswith("#"):
            break  # a stat line, which must not be skipped as a title
    return None


def _keys(cells: list[str]) -> list[str]:
    return [key(cell.partition("(")[0]) for cell in cells]


def _blocks(lines: list[str], header: _Header) -> Iterator[Block | Unread]:
    rows = list(_rows(lines, header))
    at = next((at for at, name in enumerate(header.keys) if _COLUMNS.get(name) is Field.ARMOR_CLASS), None)
    ascending = at is not None and mostly_ascending(
        row[1][at] for row in rows if isinstance(row, tuple) and at < len(row[1])
    )
    for row in rows:
        found = _block(*row, header) if isinstance(row, tuple) else row
        yield replace(found, like_basic_fantasy=ascending) if isinstance(found, Block) else found


def _rows(lines: list[str], header: _Header) -> Iterator[tuple[int, list[str]] | Unread]:
    at = header.line
    while at < len(lines):
        number = at + 1
        if not re.search(r"\w", lines[at]) or lines[at].startswith("# "):
            at += 1
            continue
        # A reader for each row, so that a stray quotation mark spoils its own row and no other.
        ahead = (lines[i] + "\n" for i in range(at, min(at + _MOST_LINES_IN_A_ROW, len(lines))))
        reader = csv.reader(ahead, delimiter=header.separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            yield Unread(number, 'A cell is far too long, or its quotation marks (") do not pair up.')
            at += 1
            continue
        at += reader.line_num
        if _keys(cells) != header.keys:  # a printed table repeats its header on each page
            yield number, cells


def _block(number: int, cells: list[str], header: _Header) -> Block | Unread:
    if any(cell.strip() for cell in cells[len(header.keys) :]):
        return Unread(
            number,
            f"It has {len(cells)} cells, but the header has {len(header.keys)}."
            f" Put quotation marks around a cell that holds {header.separator!r}.",
        )
    written: dict[Field, str] = {}
    assumed = []
    unlabelled = []
    for name, cell in zip(header.keys, map(_cell, cells), strict=False):
        field = _COLUMNS.get(name)
        if cell and field and field in written:
            assumed.append((field, f"A second {field.spoken}, {quoted(cell)}, is left out."))
        elif cell and field:
            written[field] = as_written(name, cell)
        elif field is Field.COUNT:
            assumed.append((field, "The count's cell is empty."))
        elif name not in _COLUMNS and re.search(r"[^\W\d]", cell):
            unlabelled.append(cell)
    if not written.keys() - {Field.NAME}:
        return Unread(
            number, f"The row {quoted(tidy(' '.join(cells)))} has no figures under the header's stats."
        )
    if unlabelled and Field.NAME not in map(_COLUMNS.get, header.keys):
        written[Field.NAME] = unlabelled[0]
        assumed.append((Field.NAME, "No column is headed Name: the first other column of words is used."))
    written[Field.NOTES] = "\n".join(_notes(cells, header, written.get(Field.NAME, "")))
    return Block(number, written, tuple(assumed), from_table=True)


def _notes(cells: list[str], header: _Header, name: str) -> Iterator[str]:
    for column, title, cell in zip(header.keys, header.titles, map(_cell, cells), strict=False):
        if cell.strip("-–— ") and cell != name and says_more(_COLUMNS.get(column), cell):
            yield cell if column in ("", "note", "notes") else f"{title}: {cell}"


def _cell(cell: str) -> str:
    """Without the guards that keep a spreadsheet from making dates, or the decimals that it adds."""
    text = tidy(cell)
    guarded = re.fullmatch(r"""="(.*)"|'([-+=\d].*)|([-+]?\d+)[.,]0+""", text)
    return "".join(guarded.groups("")) if guarded else text
