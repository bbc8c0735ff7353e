"""What a monster's text says besides its figures: riders, specials and saves, in its own words."""

import re

from affray_server.statlines.labels import Label, ends_of
from affray_server.statlines.model import Field

LONGEST_NOTES = 10_000

_FIGURES = re.compile(r"\b(?:each|and|to|ft|feet|small|medium|big|large)\b|hps?\b|thac[0o]", re.I)


def says_more(field: Field | None, words: str) -> bool:
    """Whether something is lost if only the field's figure is kept."""
    return field is None or bool(re.search(r"[^\W\d_]{2}", _FIGURES.sub("", words)))


def without_figures(text: str, labels: list[Label]) -> str:
    """`text` from its first label on, less the fields that are figures and no more."""
    kept: list[str] = []
    read: set[Field | None] = set()
    for label, end in zip(labels, ends_of(text, labels), strict=True):
        if label.field in read or says_more(label.field, text[label.end : end]):
            kept.append(text[label.start : end])
        read.add(label.field)
    return "".join(kept).strip(",;| \n")
