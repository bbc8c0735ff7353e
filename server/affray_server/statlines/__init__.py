"""Old-school stat lines and bestiaries, read into figures that belong to no one game.

Text is cut into blocks: by `tables` or `transposed` if it is one table, and else by `documents`, which finds
each layout (`front_matter`, `stat_blocks`, `running_text`) and the words around it. Each block is read into
an entry (`reading`), which says what was read, what was assumed and what must still be asked.
"""

from dataclasses import replace

from affray_protocol.errors import AffrayError
from affray_server.statlines.defences import Defences, defences_of
from affray_server.statlines.dialects import dialect_named, with_pace_of_all
from affray_server.statlines.documents import document_blocks
from affray_server.statlines.model import (
    Attack,
    Bestiary,
    Block,
    Dialect,
    Entry,
    Field,
    HitDice,
    Size,
    Unread,
)
from affray_server.statlines.notes import LONGEST_NOTES
from affray_server.statlines.reading import correct, read_block
from affray_server.statlines.specials import Special, specials_of
from affray_server.statlines.spelling import lines_of
from affray_server.statlines.stars import is_starred
from affray_server.statlines.tables import table_blocks
from affray_server.statlines.transposed import column_blocks

__all__ = [
    "LONGEST_NOTES",
    "Attack",
    "Bestiary",
    "Defences",
    "Dialect",
    "Entry",
    "Field",
    "HitDice",
    "Size",
    "Special",
    "Unread",
    "correct",
    "defences_of",
    "dialect_named",
    "lines_of",
    "parse",
    "specials_of",
]

MOST_CHARACTERS = 4_000_000
MOST_LINES = 100_000
MOST_ENTRIES = 5_000


def parse(text: str, dialect: Dialect | None = None, title: str = "") -> Bestiary:
    """Every monster in `text`, and every line that holds none.

    `dialect` overrides what each looks like. `title` names a lone monster that has no name, as a note's does.
    """
    if len(text) > MOST_CHARACTERS:
        raise AffrayError(f"The text is too long: the limit is {MOST_CHARACTERS:,} characters. Split it.")
    lines = lines_of(text)
    if len(lines) > MOST_LINES:
        raise AffrayError(f"The text has more than {MOST_LINES:,} lines. Split it.")
    found = column_blocks(lines) or table_blocks(lines)
    if found is None:
        found = document_blocks(lines)
    blocks = [each for each in found if isinstance(each, Block)]
    if len(blocks) > MOST_ENTRIES:
        raise AffrayError(f"The text has more than {MOST_ENTRIES:,} monsters. Split it.")
    blocks = [replace(each, starred=is_starred(each, lines)) for each in blocks]
    if title and len(blocks) == 1 and not blocks[0].written.get(Field.NAME):
        blocks = [replace(blocks[0], written={**blocks[0].written, Field.NAME: title})]
    for_all = {Field.DIALECT.value: dialect.value} if dialect else {}
    return Bestiary(
        entries=tuple(read_block(block, for_all) for block in with_pace_of_all(blocks)),
        unread=tuple(line for line in found if isinstance(line, Unread)),
    )
