"""A typed line as words, and names found among them however they are spelled."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from affray_protocol.errors import Refused
from affray_protocol.text import fold, listed, printable

_WORD = re.compile(r'"((?:[^"]|"")*+)"|[“„]([^"“”]*)["“”]|[^\s,]+')
_JOINTS = re.compile(r'[_,"“”]|(?<=\S)-|-(?![0-9])')  # a minus sign is no joint

Names = Sequence[tuple[str, str]]  # a name, and the id that it stands for


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Folded, with `health_lost`, `health-lost` and `Health lost` alike, and an escape as it is shown."""
    return " ".join(_JOINTS.sub(" ", fold(printable(name)).replace("−", "-")).split()) or name


def quoted(text: str) -> str:
    """`text` as one word. A quotation mark inside it is doubled."""
    return '"' + text.replace('"', '""') + '"'


class Word(NamedTuple):
    text: str
    start: int
    end: int
    quoted: bool


class Words:
    """A line, and how far it has been read."""

    def __init__(self, line: str) -> None:
        self.line = line
        self.words = [_word(found) for found in _WORD.finditer(line)]
        self.at = 0

    def __bool__(self) -> bool:
        return self.at < len(self.words)

    @property
    def shown(self) -> str:
        return self.words[self.at].text[:40] if self else ""

    @property
    def bare(self) -> str:
        """The next word, folded. A quoted word is never a keyword or a number, so it gives nothing."""
        return plain(self.shown) if self and not self.words[self.at].quoted else ""

    @property
    def one_quotation_left(self) -> bool:
        return self.at == len(self.words) - 1 and self.words[self.at].quoted

    def quotation_before(self, names: Names) -> bool:
        """Whether a quoted text comes next, and one of `names` straight after it."""
        if not self or not self.words[self.at].quoted:
            return False
        self.at += 1
        found = bool(self.bare and self.reach(names))
        self.at -= 1
        return found

    def take(self, word: str) -> bool:
        found = self.bare == word
        self.at += found
        return found

    def match(self, pattern: str) -> re.Match[str] | None:
        found = re.fullmatch(pattern, self.bare)
        self.at += bool(found)
        return found

    def number(self) -> int | None:
        found = self.match(r"[-+]?[0-9]{1,15}")
        return int(found[0]) if found else None

    def reach(self, names: Names) -> int:
        """How many of the next words make a whole name. None are taken."""
        return self._find(names, prefix=False)[0]

    def name(self, names: Names, *, prefix: bool = True) -> str | None:
        """Takes the longest run of words that is a name or, if that will do, the start of only one."""
        length, found = self._find(names, prefix=prefix)
        if len(found) > 1:
            distinct = len(set(found.values())) == len(found)
            meanings = listed(found.values() if distinct else found, "or")
            raise Refused(f'"{self._run(length)}" could mean {meanings}.')
        self.at += length
        return next(iter(found), None)

    def text(self, stops: Names | None) -> str:
        """Takes one quoted text; else the words up to one of `stops`, or the rest of the line."""
        first = self.words[self.at]
        if self.one_quotation_left or (first.quoted and stops is not None):
            self.at += 1
            return first.text
        self.at = self.at + 1 if stops else len(self.words)
        while self and not (self.bare and self.reach(stops or ())):
            self.at += 1
        if self:
            return self.line[first.start : self.words[self.at - 1].end]
        return self.line[first.start :].strip()

    def _run(self, length: int) -> str:
        return " ".join(word.text for word in self.words[self.at : self.at + length])

    def _find(self, names: Names, *, prefix: bool) -> tuple[int, dict[str, str]]:
        longest = max((plain(name).count(" ") + 1 for name, _ in names), default=0)
        if self and self.words[self.at].quoted:
            longest = 1
        for length in range(min(longest, len(self.words) - self.at), 0, -1):
            typed = self._run(length)
            run = plain(typed[:200])
            if length > 1 and run == plain(self._run(length - 1)[:200]):
                continue  # the last word is all punctuation, and no part of a name
            found = {id: name for name, id in names if name == typed}  # Snori, where there is a Snöri too
            found = found or {id: name for name, id in names if plain(name) == run}
            if not found and prefix:
                found = {id: name for name, id in names if _starts(plain(name), run)}
            if found:
                return length, found
        return 0, {}


def _word(found: re.Match[str]) -> Word:
    if found.lastindex is None:
        return Word(found[0], *found.span(), quoted=False)
    return Word(found[found.lastindex].replace('""', '"'), *found.span(), quoted=True)


def _starts(name: str, run: str) -> bool:
    """A prefix never cuts a number: with Goblin 1 gone, its name must not come to mean Goblin 12."""
    return bool(run) and name.startswith(run) and not name[len(run) - 1 : len(run) + 1].isdigit()
