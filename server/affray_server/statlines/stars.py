"""The asterisk on hit dice, which marks a special ability. `tidy` drops it, along with Markdown's."""

import re
from collections.abc import Sequence

from affray_server.statlines.model import Block, Field

_EMPHASIS = re.compile(r"(?<![\w*½])(\*{1,3})(\w[^*\n]*)\1")
_HIT_DICE = re.compile(r"\b(?:hd|hit di(?:ce|e))\b[\s:|.=]*[\d½][-+−–/\d ]*(\*?)", re.IGNORECASE)
_MOST_LINES = 30  # from a monster's name to its hit dice


def is_starred(block: Block, lines: Sequence[str]) -> bool:
    """`lines` are those of the whole text, as it was given."""
    own = "\n".join(lines[block.line - 1 : block.line - 1 + _MOST_LINES])
    if "*" not in own:
        return False
    own = _EMPHASIS.sub(r"\2", own)
    if block.from_table:
        figure = re.escape(block.written.get(Field.HIT_DICE, "").partition(" ")[0])
        return bool(figure and re.search(rf"(?<![\w+-]){figure}\*", own.partition("\n")[0]))
    return bool((found := _HIT_DICE.search(own)) and found[1])
