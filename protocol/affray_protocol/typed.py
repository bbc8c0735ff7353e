"""Typed answers: one grammar for every game, derived from the actions on offer.

    attack 6 3 at Hugin damage 3 3      slots, each with its dice and its target
    set Hugin health_lost 5             an action, then its fields in order
    add Ghoul side Undead hidden        or fields by name, in any order

Case, accents and curly apostrophes do not matter, and an unambiguous prefix is enough.
"""

import contextlib
from collections.abc import Iterable, Sequence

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
from affray_protocol.text import counted, hint, listed
from affray_protocol.words import Names, Words, plain

LONG_TEXT = 200  # a text field longer than this takes the rest of the line, whatever words are in it
_NOTHING = (("none", "none"), ("", "none"))  # `""` serves where an option is called none
_YES_OR_NO = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


class UnknownAction(Refused):
    """The first word names nothing on offer, so the line may be meant for some other set of actions."""


def read_answer(actions: Sequence[Action], line: str) -> Answer:
    """The answer that `line` spells. Whether it is legal is for the server to say."""
    words = Words(line)
    only = actions[0] if len(actions) == 1 and actions[0].fields and words else None
    if only and not words.reach(_openings(actions)):  # the one action on offer need not be named
        with contextlib.suppress(Refused):
            return _Reading(only, Words(line)).answer()
    action = (
        _action(actions, words)
        or _taking_numbers(actions, words)
        or (only if only and not slots_of(only) else None)
    )
    if action is None:
        problem = f'"{words.shown}" is not on offer.' if words else "The answer is empty."
        raise UnknownAction(f"{problem} {hint(words.shown, first_words(actions))}")
    return _Reading(action, words).answer()


def first_words(actions: Sequence[Action]) -> list[str]:
    """The words that an answer may begin with: slots, and actions. One that alone has slots goes unnamed."""
    several = sum(bool(slots_of(action)) for action in actions) > 1
    words = []
    for action in actions:
        words += [action.id] if several or not slots_of(action) else []
        words += [slot.id for slot in slots_of(action)]
    return list(dict.fromkeys(words))


def names_an_action(actions: Sequence[Action], line: str) -> bool:
    """Whether `line` begins with the whole name of an action or a slot, and not a mere prefix."""
    return bool(Words(line).reach(_openings(actions)))


def slots_of(action: Action) -> list[Slot]:
    return [slot for field in allocations(action) for slot in field.slots]


def allocations(action: Action) -> list[Allocate]:
    return [field for field in action.fields if isinstance(field, Allocate)]


def is_long(field: Field) -> bool:
    return isinstance(field, Text) and field.length > LONG_TEXT


def _names(things: Iterable[Action | Field | Slot | Option]) -> list[tuple[str, str]]:
    """Ids and labels. Where one thing's label is another's id, the id wins."""
    things = list(things)
    ids = {plain(thing.id) for thing in things}
    labels = [(thing.label, thing.id) for thing in things if plain(thing.label) not in ids]
    return labels + [(thing.id, thing.id) for thing in things]


def _openings(actions: Sequence[Action]) -> Names:
    """The actions' names, and their slots' with a space before the id."""
    names = _names(actions)
    taken = {plain(name) for name, _ in names}
    slots = _names(slot for action in actions for slot in slots_of(action))
    return names + [(name, f" {id}") for name, id in slots if plain(name) not in taken]


def _action(actions: Sequence[Action], words: Words) -> Action | None:
    """The action that the line names, or implies by starting with one of its slots."""
    for action in actions:  # `say something wicked` keeps its words, though the label is "Say something"
        if action.fields and is_long(action.fields[0]) and words.take(plain(action.id)):
            return action
    found = words.name(_openings(actions), prefix=False) or words.name(_openings(actions))
    if found is None:
        return None
    if found.startswith(" "):
        words.at = 0
        holders = [action for action in actions if any(slot.id == found[1:] for slot in slots_of(action))]
        return min(holders, key=lambda action: bool(action.disabled))
    action = next(action for action in actions if action.id == found)
    keywords = [*_names([*slots_of(action), *action.fields]), ("none", "")]
    if any(slot.id == found for slot in slots_of(action)) and words and not words.reach(keywords):
        words.at = 0  # the action is named after its slot
    return action


def _taking_numbers(actions: Sequence[Action], words: Words) -> Action | None:
    """`6 1 4` is enough where the first action asks for nothing but numbers."""
    fields = actions[0].fields if actions else ()
    takes_them = bool(fields) and all(isinstance(field, Number) for field in fields)
    return actions[0] if takes_them and words.bare.isdecimal() else None


def _option(words: Words, options: Sequence[Option]) -> str | None:
    # Ids count only when typed whole: a prefix must never hit a random id by chance.
    ids = [(option.id, option.id) for option in options]
    labels = [(option.label, option.id) for option in options]
    if not (by_id := words.reach(ids)):
        return words.name(labels)
    start = words.at
    with contextlib.suppress(Refused):
        by_label = words.name(labels)
        if words.at > start + by_id:
            return by_label
    words.at = start
    return words.name(ids, prefix=False)


def _no_such_option(words: Words, options: Sequence[Option], label: str) -> Refused:
    problem = f'there is no "{words.shown}".' if words else "say which."
    return Refused(f"{label}: {problem} {hint(words.shown, (option.label for option in options))}")


class _Reading:
    """Fills one action's fields from the words that follow it."""

    def __init__(self, action: Action, words: Words) -> None:
        if action.disabled:
            raise Refused(action.disabled)
        self.action, self.words = action, words
        self.values: dict[str, Value] = {}
        self.placed: dict[str, list[Placement]] = {}
        self.unfilled = {field.id: field for field in action.fields if not isinstance(field, Allocate)}
        self.pools = allocations(action)  # the one being placed comes first

    def answer(self) -> Answer:
        while self.words:
            # Among slots, `dam` begins the slot `damage`, though some choice has an option of that name.
            named = self._keyword(prefix=False) or (self.placed and self._keyword(prefix=True))
            if not (named or self._in_order() or self._keyword(prefix=True)):
                raise self._lost()
        values = self.values | {id: tuple(found) for id, found in self.placed.items()}
        return Answer(self.action.id, values, self.action.guard)

    def _choices(self) -> list[Choice]:
        return [field for field in self.unfilled.values() if isinstance(field, Choice)]

    def _keywords(self) -> Names:
        pools = self.pools if len(self.pools) > 1 else []
        names = _names([*self.unfilled.values(), *slots_of(self.action), *pools])
        if choices := self._choices():
            names.append(("at", next((f.id for f in choices if f.id == "target"), choices[0].id)))
        return names

    def _lost(self) -> Refused:
        valid = [*self.unfilled, *(slot.id for slot in slots_of(self.action))]
        valid += [option.label for field in self._choices()[:1] for option in field.options]
        advice = hint(self.words.shown, valid) if valid else "Nothing more is needed."
        return Refused(f'{self.action.label}: "{self.words.shown}" means nothing here. {advice}')

    def _keyword(self, *, prefix: bool) -> bool:
        start, due = self.words.at, next(iter(self.unfilled.values()), None)
        if self.pools and self.words.take("none"):
            self.placed.setdefault(self.pools[0].id, [])
            return True
        if not self.words.bare or (not prefix and self._is_option(due)):
            return False
        found = self.words.name(self._keywords(), prefix=prefix)
        if found is None:
            return False
        if due and found == due.id and is_long(due) and self.words and not self._at_quotation():
            self.words.at = start  # `say text me`: the text begins with its field's name
            return False
        if found in self.unfilled:
            self._named(self.unfilled[found])
        elif any(slot.id == found for slot in slots_of(self.action)):
            self._slot(found)
        else:
            self.pools.sort(key=lambda pool: pool.id != found)
        return True

    def _at_quotation(self) -> bool:
        return self.words.one_quotation_left or self.words.quotation_before(self._keywords())

    def _is_option(self, field: Field | None) -> bool:
        """`set Hugin value 3`: `value` is an option of the choice that is due, and a field's name too."""
        if not isinstance(field, Choice) or field.optional or field.value:
            return False
        return self.words.reach(_names(field.options)) >= max(self.words.reach(self._keywords()), 1)

    def _named(self, field: Field) -> None:
        is_option = isinstance(field, Choice) and self.words.reach(_names(field.options))
        optional = isinstance(field, Choice | Number) and field.optional
        if optional and not is_option and self.words.name(_NOTHING, prefix=False):
            self._set(field, None)
        elif isinstance(field, Toggle):
            self._set(field, self._yes_or_no() is not False)
        elif not self._fill(field):
            if isinstance(field, Choice):
                raise _no_such_option(self.words, field.options, field.label)
            raise Refused(f"{field.label} needs {'a number' if isinstance(field, Number) else 'some text'}.")

    def _in_order(self) -> bool:
        for field in list(self.unfilled.values()):
            if self._fill(field):
                return True
            if isinstance(field, Choice) and not (field.optional or field.value):
                return False
        return False

    def _fill(self, field: Field) -> bool:
        value: Value = None
        match field:
            case Choice():
                value = _option(self.words, field.options)
                if value is not None and field.several:
                    value = (value, *iter(lambda: self._another(field), None))
            case Number():
                value = self.words.number()
            case Toggle() if len(self.unfilled) == 1:
                value = self._yes_or_no()
            case Text() if self.words:
                stops = [(name, id) for name, id in self._keywords() if id != field.id]
                whole_line = is_long(field) and not self.words.quotation_before(stops)
                value = self.words.text(None if whole_line else stops)
        if value is not None:
            self._set(field, value)
        return value is not None

    def _set(self, field: Field, value: Value) -> None:
        self.values[field.id] = value
        del self.unfilled[field.id]

    def _yes_or_no(self) -> bool | None:
        return next((meant for word, meant in _YES_OR_NO.items() if self.words.take(word)), None)

    def _another(self, field: Choice) -> str | None:
        if not self.words.take("and") and self.words.bare and self.words.reach(self._keywords()):
            return None
        return _option(self.words, field.options)

    def _slot(self, id: str) -> None:
        pool, slot = next((pool, slot) for pool in self.pools for slot in pool.slots if slot.id == id)
        if slot.disabled:
            raise Refused(f"{slot.label}: {slot.disabled}")
        placed = self.placed.setdefault(pool.id, [])
        used = {placement.item for placement in placed}
        free = [item for item in pool.items if item.id not in used]
        # Of two equal dice, spend first the one that can go to fewer places.
        free.sort(key=lambda item: (not _fits(item, slot), not item.slots, len(item.slots)))
        target = self._target(slot)
        take = self._dice if any(item.face for item in pool.items) else self._tokens
        items = take(pool, slot, free)
        target = target or self._target(slot)
        placed += [Placement(item.id, slot.id, target) for item in items]

    def _target(self, slot: Slot) -> str:
        if (not slot.targets and self._choices()) or not self.words.take("at"):
            return ""
        if not slot.targets:
            raise Refused(f"{slot.label} takes no target.")
        found = _option(self.words, slot.targets)
        if found is None:
            raise _no_such_option(self.words, slot.targets, slot.label)
        return found

    def _dice(self, pool: Allocate, slot: Slot, free: list[Item]) -> list[Item]:
        """A die is named by its face (`d8=3` where its sides matter); a token among dice, by its name."""
        taken = []
        while True:
            if die := self.words.match(r"(?:d([0-9]{1,4})=)?(-?[0-9]{1,9})"):
                sides, face = int(die[1] or 0), int(die[2])
                name, alike = die[0], [i for i in free if i.face == face != 0 and sides in (0, i.sides)]
            elif label := self._token_label(pool):
                name, alike = label, [item for item in free if not item.face and item.label == label]
            else:
                break
            if not alike:
                left = listed(str(item.face or item.label) for item in pool.items if item in free) or "none"
                raise Refused(f"There is no {name} left to place. Dice left: {left}.")
            free.remove(alike[0])
            taken.append(alike[0])
        if not taken:
            example = next(item.face for item in free + list(pool.items) if item.face)
            raise Refused(f'Say which dice go to {slot.label}, as in "{slot.id} {example}".')
        return taken

    def _tokens(self, pool: Allocate, slot: Slot, free: list[Item]) -> list[Item]:
        """Tokens are counted: `2`, `2 vehicle`, or just one."""
        count = self.words.number()
        count = 1 if count is None else count
        label = self._token_label(pool) or next((i.label for i in pool.items if _fits(i, slot)), "")
        tokens = [item for item in free if item.label == label]
        if not 0 < count <= len(tokens):
            left = counted(len(tokens), label or "token")
            raise Refused(f"{slot.label}: you have {left} left, not {count}.")
        return tokens[:count]

    def _token_label(self, pool: Allocate) -> str | None:
        """`Vehicle Token`, `Vehicle Tokens` or just `vehicle`, unless a slot or a field is called that."""
        labels = dict.fromkeys(item.label for item in pool.items if not item.face)
        whole = [(name, label) for label in labels for name in (label, f"{label}s")]
        names = whole if self.words.reach(whole) else [(label.partition(" ")[0], label) for label in labels]
        if self.words.bare and self.words.reach(self._keywords()) >= self.words.reach(names):
            return None
        return self.words.name(names, prefix=False)


def _fits(item: Item, slot: Slot) -> bool:
    return not item.slots or slot.id in item.slots
