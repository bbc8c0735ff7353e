"""People's words: comparing them generously, and showing them safely."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Apostrophes as keyboards and word processors make them, and letters that Unicode does not decompose.
_ALIKE = str.maketrans(
    dict.fromkeys("‘’ʼ´`", "'") | {"ø": "o", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "ł": "l", "đ": "d"}
)


def fold(text: str) -> str:
    """`text` without case, accents or odd spacing, so that `snori` finds Snöri."""
    if text.isascii() and "`" not in text:  # nearly always, and 0.2 µs against 5
        return " ".join(text.lower().split())
    # Translated first too, because an acute accent on its own would decompose into a space.
    letters = unicodedata.normalize("NFKD", text.translate(_ALIKE)).casefold().translate(_ALIKE)
    return " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())


def printable(text: str) -> str:
    """`text` on one line, with control characters spelled out so that no terminal obeys them."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def listed(words: Iterable[str], joiner: str = "and") -> str:
    """`Ann`, `Ann and Bo`, `Ann, Bo and Cy`."""
    *most, last = list(words) or [""]
    return f"{', '.join(most)} {joiner} {last}" if most else last


def in_runs(labels: Iterable[str]) -> Iterator[str]:
    """`Goblin 1 to 12` in place of each of a long row."""

    def row(numbered: tuple[int, str]) -> tuple[str, int]:
        at, label = numbered
        found = re.fullmatch(r"(.+) ([0-9]{1,4})", label)
        return (found[1], int(found[2]) - at) if found else ("", at)

    for _, run in groupby(enumerate(labels), row):
        alike = [label for _, label in run]
        yield from [f"{alike[0]} to {alike[-1].split()[-1]}"] if alike[3:] else alike


def counted(number: int, one: str, many: str = "") -> str:
    """`1 die`, `2 dice`; the plural is a plain s unless given."""
    return f"{number} {one if number == 1 else many or one + 's'}"


def nearest(wrong: str, valid: Iterable[str]) -> str:
    """The valid word that was probably meant; empty if none is near."""
    by_fold = {fold(word): word for word in valid}
    wrong = fold(wrong)[:80]
    swapped = [word for word in by_fold if sorted(word) == sorted(wrong)]  # difflib is poor at these
    near = swapped or difflib.get_close_matches(wrong, by_fold, n=1)
    return by_fold[near[0]] if near else ""


def hint(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that names the nearest valid word or, if none is near, the valid words."""
    words = {fold(word): word for word in valid}.values()
    if near := nearest(wrong, words):
        return f'Did you mean "{near}"?'
    return f"Choose from {listed(words, 'or')}." if words else "There is nothing to choose from."
