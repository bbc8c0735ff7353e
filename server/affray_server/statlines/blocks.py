"""Running text into blocks: which lines belong to one monster, and which of them names it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from affray_server.statlines.labels import Label, as_written, find_labels, label_first, labelled_values
from affray_server.statlines.model import Block, Field, Unread
from affray_server.statlines.notes import without_figures
from affray_server.statlines.spelling import DICE, quoted, tidy

LONGEST_BLOCK = 4_000

_COMMENT = re.compile(r"#(?! ?(?:at|att|atk|attacks|of attacks|app)\b\.?:? ?\d)|//|\W*$", re.I)
_UNFINISHED = re.compile(r"(?:[,;/+×&]|\b(?:or|and|by|x)|\([^()]{0,80})$")
_CARRIES_ON = re.compile(r"[(\[/+×]|or |and ")
_UNKNOWN_FIELD = re.compile(r"[A-Za-z][A-Za-z ./]{0,30}: ?\S")
_SPECIAL = re.compile(r"(?:[-•·▶►▸] ?)?[^\W\d][^\d:.]{0,40}: ?\S")  # "Paralysis: For 2d4 turns."
_TITLE = re.compile(r"[A-Z][a-z][^\d,;]*")
_STRAY_DAMAGE = re.compile(rf"(?<=[\d\])'’]),? ({DICE})(?! ?h)", re.I)


@dataclass
class _Line:
    number: int
    text: str
    labels: list[Label]
    after_gap: bool

    @property
    def head(self) -> str:
        """What stands before the first label."""
        return (self.text[: self.labels[0].start] if self.labels else self.text).strip(" -•|([")

    @property
    def fields(self) -> set[Field]:
        return {label.field for label in self.labels if label.field}

    @property
    def ends_in_label(self) -> bool:
        return bool(self.labels) and self.labels[-1].end == len(self.text)

    @property
    def could_be_name(self) -> bool:
        words = len(self.text.split())
        return words <= (3 if self.text.endswith(".") else 7) and not _UNKNOWN_FIELD.match(self.text)


@dataclass
class _Draft:
    lines: list[_Line]
    above: list[_Line]  # its name, and any description under that
    fields: set[Field] = field(default_factory=set)
    specials: list[str] = field(default_factory=list)  # the paragraphs under its figures

    def add(self, *lines: _Line) -> None:
        self.lines += lines
        self.fields.update(*(line.fields for line in lines))


def text_blocks(lines: list[str]) -> Iterator[Block | Unread]:
    """The monsters of a text, and its other lines."""
    draft: _Draft | None = None
    loose: list[_Line] = []
    for line in _lines(lines):
        if draft and not loose and _is_special(draft, line):
            wrapped = "" if _SPECIAL.match(line.text) else f"{draft.specials.pop()} "
            draft.specials.append(wrapped + line.text)
        elif draft and _continues(draft, loose, line):
            draft.add(*loose, line)
            loose = []
        elif line.labels:
            if draft:
                yield _block(draft)
            name_at = len(loose) if line.head else _name_among(loose)
            yield from _unread(loose[:name_at])
            draft = _Draft([], above=loose[name_at:])
            draft.add(line)
            loose = []
        else:
            loose.append(line)
    if draft:
        yield _block(draft)
    yield from _unread(loose)


def _lines(lines: list[str]) -> Iterator[_Line]:
    after_gap = False
    for number, raw in enumerate(lines, 1):
        text = tidy(raw)
        if text.startswith('"') and text.endswith('"'):  # a spreadsheet's single column
            text = text[1:-1].replace('""', '"')
        text = label_first(re.sub(r"^#{2,6} |^> ", "", text))  # Markdown
        if _COMMENT.match(text):
            after_gap = True
        else:
            yield _Line(number, text, find_labels(text) if len(text) <= LONGEST_BLOCK else [], after_gap)
            after_gap = False


def _continues(draft: _Draft, loose: list[_Line], line: _Line) -> bool:
    """Whether `line`, and the `loose` lines without labels before it, belong to the monster in hand."""
    last = draft.lines[-1]
    if not line.labels:
        field_a_line = len(last.labels) <= 1 and len(draft.lines) > 1 and _UNKNOWN_FIELD.match(line.text)
        wrapped = _UNFINISHED.search(last.text[-90:]) and not line.text.endswith(":") and not _is_title(line)
        more_hit_points = Field.HIT_POINTS in draft.fields and line.text.isdecimal()
        fits = (
            wrapped or field_a_line or more_hit_points or _CARRIES_ON.match(line.text) or last.ends_in_label
        )
        return bool(fits) and not loose and not line.after_gap
    if line.fields & draft.fields or any(other.after_gap or _is_title(other) for other in loose):
        return False
    cut_short = bool(loose) or last.ends_in_label or _UNFINISHED.search(last.text[-90:])
    titled = line.head.endswith(":") or (not cut_short and _TITLE.fullmatch(line.head))
    has_own_name = titled and len(line.fields) > 1
    return not line.head or not (line.after_gap or has_own_name)


def _is_special(draft: _Draft, line: _Line) -> bool:
    """Whether `line` begins or carries on a paragraph such as `Venom: Save or die.` under the figures."""
    begins_a_monster = line.fields & {Field.ARMOR_CLASS, Field.HIT_DICE} and not _SPECIAL.match(line.head)
    if line.after_gap or begins_a_monster or len(line.fields) > 1 or (line.labels and not line.head):
        return False
    if _SPECIAL.match(line.text):
        return bool(draft.specials) or not _continues(draft, [], line)
    if not draft.specials:
        return False
    in_a_sentence = line.text[0].islower() or line.text.endswith(".")
    return not line.could_be_name or (in_a_sentence and not draft.specials[-1].endswith("."))


def _is_title(line: _Line) -> bool:
    return line.could_be_name and line.text[0].isupper() and not re.search(r"\d", line.text)


def _name_among(loose: list[_Line]) -> int:
    """Where the name stands among the lines above some figures, or their end if none is a name."""
    nearest_first = range(len(loose))[:-13:-1]
    names = [at for at in nearest_first if loose[at].could_be_name]
    # The short last line of a description ends in a full stop; a name seldom does.
    return min(names, key=lambda at: loose[at].text.endswith("."), default=len(loose))


def _unread(lines: list[_Line]) -> Iterator[Unread]:
    for line in lines:
        if len(line.text) > LONGEST_BLOCK:
            yield _too_long(line.number)
        else:
            yield _no_stats(line.number, line.text)


def _block(draft: _Draft) -> Block | Unread:
    number = (draft.above or draft.lines)[0].number
    text = "\n".join(line.text for line in draft.lines)
    if len(text) > LONGEST_BLOCK:
        return _too_long(number)
    labels = find_labels(text)
    fields = [label.field for label in labels if label.field]
    if len(set(fields)) < 2:
        return _no_stats(draft.lines[0].number, draft.lines[0].text)
    if fields.count(Field.ARMOR_CLASS) > 1 and fields.count(Field.HIT_DICE) > 1:
        return Unread(number, "It holds more than one monster. Start each on a line of its own.")
    written = {Field.NAME: draft.above[0].text if draft.above else draft.lines[0].head}
    notes = (" ".join(line.text for line in draft.above[1:]), without_figures(text, labels), *draft.specials)
    written[Field.NOTES] = "\n".join(filter(None, notes))
    assumed = []
    if draft.above[1:]:
        assumed.append(
            (Field.NAME, f"The name is taken from line {number}, and the words under it as notes.")
        )
    for label, value in labelled_values(text, labels):
        if label.field and written.get(label.field):
            assumed.append((label.field, f"A second {label.field.spoken}, {quoted(value)}, is left out."))
        elif label.field:
            written[label.field] = as_written(label.key, value)
    if Field.DAMAGE not in written and (damage := _take_stray_damage(written)):
        written[Field.DAMAGE] = damage
        assumed.append((Field.DAMAGE, f"{quoted(damage)} has no label, and is taken as the damage."))
    keys = {label.key for label in labels}
    like_basic_fantasy = {"#at", "dam"} <= keys and not keys & {"thac0", "thaco"}
    return Block(number, written, tuple(assumed), like_basic_fantasy)


def _take_stray_damage(written: dict[Field, str]) -> str | None:
    """The tersest lines have bare dice after another figure: `HD 1 AC 7 1d6 F1`."""
    for before in (Field.ARMOR_CLASS, Field.HIT_DICE, Field.MOVEMENT, Field.MORALE):
        if found := _STRAY_DAMAGE.search(written.get(before, "")):
            written[before], damage = found.string[: found.start()], found.string[found.start(1) :]
            return re.sub(r",? [A-Z]\d{1,2}$", "", damage)
    return None


def _no_stats(number: int, text: str) -> Unread:
    return Unread(
        number,
        f"{quoted(text)} is no stat line: it needs figures such as AC 7, HD 1, #AT 1, MV 120'."
        " Start it with # to skip it.",
    )


def _too_long(number: int) -> Unread:
    return Unread(number, f"It is too long for one monster: the limit is {LONGEST_BLOCK:,} characters.")
