"""Typed answers: one grammar for every game, derived from the actions on offer.

    attack 6 3 at Hugin damage 3 3      slots, each with its dice and its target
    set Hugin health_lost 5             an action, then its fields in order
    add Ghoul side Undead hidden        or fields by name, in any order

Case, accents and curly apostrophes do not matter, and an unambiguous prefix is enough.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from affray_protocol.errors import Refused
from affray_protocol.prompts import (
    Action,
    Allocate,
    Answer,
    Choice,
    Field,
    Item,
    Number,
    Option,
    Placement,
    Slot,
    Text,
    Toggle,
    Value,
)
from affray_protocol.text import counted, fold, hint, listed

LONG_TEXT = 200  # a text field longer than this takes the rest of the line, whatever words are in it
MAX_WORDS = 400
_WORD = re.compile(r'["“]([^"“”]*)["”]|([^\s,]+)')
_YES_OR_NO = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}

Names = list[tuple[str, str]]  # a folded name, and the id that it stands for


class UnknownAction(Refused):
    """The first word names nothing on offer, so the line may be meant for some other set of actions."""


def read_answer(actions: Sequence[Action], line: str) -> Answer:
    """The answer that `line` spells. Whether it is legal is for the server to say."""
    words = _Words(line)
    action = _action(actions, words)
    if action.disabled:
        raise Refused(action.disabled)
    return _Reading(action, words).answer()


def first_words(actions: Sequence[Action]) -> list[str]:
    """The words that an answer may begin with: the actions, or the slots of those that have slots."""
    return [word for action in actions for word in [s.id for s in _slots(action)] or [action.id]]


class _Word(NamedTuple):
    folded: str
    start: int
    end: int
    quoted: str | None


class _Words:
    """A line, and how far it has been read."""

    def __init__(self, line: str) -> None:
        self.line = line
        self.words: list[_Word] = []
        for found in _WORD.finditer(line):
            self.words.append(_Word(_plain(found[2] or found[1]), found.start(), found.end(), found[1]))
            if len(self.words) == MAX_WORDS:  # only a long text runs on so, and it is taken whole
                break
        self.at = 0

    def __bool__(self) -> bool:
        return self.at < len(self.words)

    @property
    def shown(self) -> str:
        return self.line[self.words[self.at].start : self.words[self.at].end][:40] if self else ""

    def take(self, word: str) -> bool:
        found = bool(self) and self.words[self.at].folded == word and self.words[self.at].quoted is None
        self.at += found
        return found

    def number(self) -> int | None:
        if not self or not re.fullmatch(r"[-+−]?[0-9]{1,9}", self.shown):
            return None
        number = int(self.shown.replace("−", "-"))
        self.at += 1
        return number

    def name(self, names: Names, *, prefix: bool = True) -> str | None:
        """Takes the longest run of words that is a name or, if that will do, the start of only one."""
        longest = max((name.count(" ") + 1 for name, _ in names), default=0)
        for end in range(min(self.at + longest, len(self.words)), self.at, -1):
            run = " ".join(word.folded for word in self.words[self.at : end])
            found = {id: name for name, id in names if name == run}
            if not found and prefix and run:
                found = {id: name for name, id in names if name.startswith(run)}
            if len(found) > 1:
                raise Refused(f'"{run}" could mean {listed(found.values(), "or")}.')
            if found:
                self.at = end
                return next(iter(found))
        return None

    def text(self, stops: Names | None) -> str:
        """Takes one quoted text; else the words up to one of `stops`, or the rest of the line."""
        first = self.words[self.at]
        if first.quoted is not None and (stops is not None or self.at == len(self.words) - 1):
            self.at += 1
            return first.quoted
        keywords = {name for name, _ in stops or ()}
        self.at += 1
        while self and self.words[self.at].folded not in keywords:
            self.at += 1
        return self.line[first.start : self.words[self.at].start if self else None].strip()


def _plain(text: str) -> str:
    """Folded, with `health_lost`, `health-lost` and `Health lost` alike."""
    return " ".join(re.sub("[-_,]", " ", fold(text)).split()) or text


def _names(things: Iterable[Action | Field | Slot | Option | Item], *, ids: bool = True) -> Names:
    return [(_plain(name), thing.id) for thing in things for name in (thing.label, thing.id)[: 1 + ids]]


def _slots(action: Action) -> list[Slot]:
    return [slot for field in action.fields if isinstance(field, Allocate) for slot in field.slots]


def _action(actions: Sequence[Action], words: _Words) -> Action:
    """The action that the line names, or implies by starting with one of its slots."""
    slots = {slot.id: action for action in reversed(actions) for slot in _slots(action)}
    names = _names(actions) + [(name, f" {id}") for a in actions for name, id in _names(_slots(a))]
    found = words.name(names, prefix=False) or words.name(names)
    if found is not None and found.startswith(" "):
        words.at = 0
        return slots[found[1:]]
    if found is not None:
        return next(action for action in actions if action.id == found)
    if len(actions) == 1 and actions[0].fields and not slots and words:
        return actions[0]
    problem = f'"{words.shown}" is not on offer.' if words else "The answer is empty."
    raise UnknownAction(f"{problem} {hint(words.shown, first_words(actions))}")


def _option(words: _Words, options: Sequence[Option]) -> str | None:
    # Ids count only when typed whole: a prefix must never hit a random id by chance.
    ids = [(_plain(option.id), option.id) for option in options]
    start = words.at
    by_id, id_end = words.name(ids, prefix=False), words.at
    words.at = start
    try:
        by_label = words.name(_names(options, ids=False))
    except Refused:
        if by_id is None:
            raise
        by_label = None
    if by_label is not None and words.at > id_end:
        return by_label
    words.at = id_end
    return by_id


def _required_option(words: _Words, options: Sequence[Option], label: str) -> str:
    found = _option(words, options)
    if found is None:
        problem = f'there is no "{words.shown}".' if words else "say which."
        raise Refused(f"{label}: {problem} {hint(words.shown, (option.label for option in options))}")
    return found


class _Reading:
    """Fills one action's fields from the words that follow it."""

    def __init__(self, action: Action, words: _Words) -> None:
        self.action, self.words = action, words
        self.values: dict[str, Value] = {}
        self.placed: dict[str, list[Placement]] = {}
        self.unfilled = {field.id: field for field in action.fields if not isinstance(field, Allocate)}

    def answer(self) -> Answer:
        while self.words:
            if not (self._keyword(prefix=False) or self._in_order() or self._keyword(prefix=True)):
                raise self._lost()
        return Answer(self.action.id, self.values | {id: tuple(found) for id, found in self.placed.items()})

    def _keywords(self) -> Names:
        return _names(self.unfilled.values()) + _names(_slots(self.action))

    def _lost(self) -> Refused:
        choices = [field for field in self.unfilled.values() if isinstance(field, Choice)]
        valid = [*self.unfilled, *(slot.id for slot in _slots(self.action))]
        valid += [option.label for field in choices[:1] for option in field.options]
        advice = hint(self.words.shown, valid) if valid else "Nothing more is needed."
        return Refused(f'{self.action.label}: "{self.words.shown}" means nothing here. {advice}')

    def _keyword(self, *, prefix: bool) -> bool:
        start = self.words.at
        choices = [field for field in self.unfilled.values() if isinstance(field, Choice)]
        if choices and self.words.take("at"):
            found: str | None = next((f.id for f in choices if f.id == "target"), choices[0].id)
        elif choices and not choices[0].optional and not choices[0].value and self._is_option(choices[0]):
            return False  # `set Hugin side Wolves`: the word is an option, though a field has its name
        else:
            found = self.words.name(self._keywords(), prefix=prefix)
        if found is None:
            return False
        if found not in self.unfilled:
            self._slot(found)
        elif not self._fill(field := self.unfilled[found], named=True):
            if isinstance(field, Choice):
                _required_option(self.words, field.options, field.label)
            self.words.at = start
            raise Refused(f"{field.label} needs {'a number' if isinstance(field, Number) else 'some text'}.")
        return True

    def _is_option(self, field: Choice) -> bool:
        start = self.words.at
        found = self.words.name(_names(field.options), prefix=False)
        self.words.at = start
        return found is not None

    def _in_order(self) -> bool:
        for field in list(self.unfilled.values()):
            if self._fill(field, named=False):
                return True
            if isinstance(field, Choice) and not (field.optional or field.value):
                return False
        return False

    def _fill(self, field: Field, *, named: bool) -> bool:
        value: Value = None
        match field:
            case Choice() if field.several:
                value = tuple(iter(lambda: self._another(field), None)) or None
            case Choice():
                value = _option(self.words, field.options)
            case Number():
                value = self.words.number()
            case Toggle() if named:
                value = next((meant for word, meant in _YES_OR_NO.items() if self.words.take(word)), True)
            case Text() if self.words:
                stops = [(name, id) for name, id in self._keywords() if id != field.id]
                value = self.words.text(None if field.length > LONG_TEXT else stops)
        if value is not None:
            self.values[field.id] = value
            del self.unfilled[field.id]
        return value is not None

    def _another(self, field: Choice) -> str | None:
        self.words.take("and")
        return _option(self.words, field.options)

    def _slot(self, id: str) -> None:
        field, slot = next(
            (field, slot)
            for field in self.action.fields
            if isinstance(field, Allocate)
            for slot in field.slots
            if slot.id == id
        )
        if slot.disabled:
            raise Refused(f"{slot.label}: {slot.disabled}")
        placed = self.placed.setdefault(field.id, [])
        target = self._target(slot)
        items = self._items(field, slot, {placement.item for placement in placed})
        target = target or self._target(slot)
        placed += [Placement(item.id, slot.id, target) for item in items]

    def _target(self, slot: Slot) -> str:
        if not self.words.take("at"):
            return ""
        if not slot.targets:
            raise Refused(f"{slot.label} takes no target.")
        return _required_option(self.words, slot.targets, slot.label)

    def _items(self, field: Allocate, slot: Slot, used: set[str]) -> list[Item]:
        """Dice are named by their faces. Tokens are counted: `2`, `2 vehicle`, or just one."""
        free = [item for item in field.items if item.id not in used]
        # Of two equal dice, spend first the one that can go to fewer places.
        free.sort(key=lambda item: (bool(item.slots) and slot.id not in item.slots, not item.slots))
        if not any(item.face for item in field.items):
            return self._tokens(field, slot, free)
        taken = []
        while (face := self.words.number()) is not None:
            die = next((item for item in free if item.face == face), None)
            if die is None:
                left = listed(str(item.face) for item in free) or "none"
                raise Refused(f"There is no {face} left to place. Dice left: {left}.")
            free.remove(die)
            taken.append(die)
        if not taken:
            raise Refused(f'Say which dice go to {slot.label}, as in "{slot.id} {field.items[0].face}".')
        return taken

    def _tokens(self, field: Allocate, slot: Slot, free: list[Item]) -> list[Item]:
        count = self.words.number()
        count = 1 if count is None else count
        fitting = [item.label for item in field.items if not item.slots or slot.id in item.slots]
        kinds = [(name, item.label) for item in field.items for name in _spellings(item.label)]
        label = self.words.name(list(dict.fromkeys(kinds)), prefix=False) or next(iter(fitting), "")
        tokens = [item for item in free if item.label == label]
        if not 0 < count <= len(tokens):
            raise Refused(
                f"{slot.label}: you have {counted(len(tokens), label or 'token')} left, not {count}."
            )
        return tokens[:count]


def _spellings(label: str) -> list[str]:
    """`Vehicle Token`, `Vehicle Tokens` or just `vehicle`."""
    return [_plain(label), _plain(label) + "s", _plain(label).split()[0]]
