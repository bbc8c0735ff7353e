"""Typed answers: one grammar for every game, derived from the actions on offer.

    attack 6 3 at Hugin damage 3 3      slots, each with its dice and its target
    set Hugin health_lost 5             an action, then its fields in order
    add Ghoul side Undead hidden        or fields by name, in any order
    move to 3,4                         a point or a place, for a field that takes one

Case, accents and curly apostrophes do not matter, and an unambiguous prefix is enough.
"""

import contextlib
from collections.abc import Sequence

from affray_protocol.errors import Refused
from affray_protocol.placing import Placing
from affray_protocol.prompts import Action, Allocate, Answer, Choice, Field, Number, Text, Toggle, Value
from affray_protocol.text import hint
from affray_protocol.vocabulary import (
    allocations,
    blanks_of,
    first_words,
    is_misspelt,
    is_needed,
    names_of,
    no_such_option,
    slots_of,
    take_option,
)
from affray_protocol.words import Names, Words, plain

LONG_TEXT = 200  # a text field longer than this takes the rest of the line, whatever words are in it
SPOT, AIM = "spot", "aim"  # texts for a point or a place: where to go, and where to aim an area
_NOTHING = (("none", "none"), ("", "none"))  # `""` serves where an option is called none
_YES_OR_NO = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


class UnknownAction(Refused):
    """The first word names nothing on offer, so the line may be meant for some other set of actions."""


class Misread(Refused):
    """The line names an action, and goes wrong after that."""

    def __init__(self, problem: str, action: Action, so_far: Answer) -> None:
        super().__init__(problem)
        self.action, self.so_far = action, so_far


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


def names_an_action(actions: Sequence[Action], line: str) -> bool:
    """Whether `line` begins with the whole name of an action or a slot, and not a mere prefix."""
    return bool(Words(line).reach(_openings(actions)))


def is_long(field: Field) -> bool:
    return isinstance(field, Text) and field.length > LONG_TEXT


def _openings(actions: Sequence[Action]) -> Names:
    """The actions' names, and their slots' with a space before the id."""
    names = names_of(actions)
    taken = {plain(name) for name, _ in names}
    slots = names_of(slot for action in actions for slot in slots_of(action))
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
    keywords = [*names_of([*slots_of(action), *action.fields]), ("none", "")]
    if any(slot.id == found for slot in slots_of(action)) and words and not words.reach(keywords):
        words.at = 0  # the action is named after its slot
    return action


def _taking_numbers(actions: Sequence[Action], words: Words) -> Action | None:
    """`6 1 4` is enough where the first action asks for nothing but numbers."""
    fields = actions[0].fields if actions else ()
    takes_them = bool(fields) and all(isinstance(field, Number) for field in fields)
    return actions[0] if takes_them and words.bare.isdecimal() else None


class _Reading:
    """Fills one action's fields from the words that follow it."""

    def __init__(self, action: Action, words: Words) -> None:
        if action.disabled:
            raise Refused(action.disabled)
        self.action, self.words = action, words
        self.values: dict[str, Value] = {}
        self.last_filled: Field | None = None
        self.hands: dict[str, Placing] = {}  # those that the line has spoken of
        self.unfilled = {field.id: field for field in blanks_of(action)}
        self.pools = allocations(action)  # the one being placed comes first

    def answer(self) -> Answer:
        try:
            self._read()
        except Refused as error:
            raise Misread(str(error), self.action, self._so_far()) from None
        return self._so_far()

    def _read(self) -> None:
        while self.words:
            named = self._spot() or self._keyword(prefix=False) or self._joint()
            named = named or (self._slot_due() and self._keyword())
            if not (named or self._in_order() or self._keyword()):
                raise self._lost()

    def _so_far(self) -> Answer:
        values = self.values | {id: tuple(hand.placed) for id, hand in self.hands.items()}
        return Answer(self.action.id, values, self.action.guard)

    def _spot(self) -> bool:
        """`3,4`, `to the Altar` or `at 3,4`. The places that it knows are the field's examples."""
        words, start = self.words, self.words.at
        ids = (AIM, SPOT) if words.bare == "at" else (SPOT, AIM)
        field = next((each for id in ids if isinstance(each := self.unfilled.get(id), Text)), None)
        if field is None:
            return False
        pointed = any(map(words.take, ("at", "to", "towards")))
        words.take("the")
        places = [(name, name) for name in field.examples]
        others = [*self._keywords(), *(name for each in self._choices() for name in names_of(each.options))]
        if words.reach(places) > words.reach(others):
            spot = words.name(places)
        else:
            spot = words.point() if pointed or not self.pools else None
        if spot is None:
            words.at = start
        else:
            self._set(field, spot)
        return spot is not None

    def _joint(self) -> bool:
        return bool(self.hands) and (self.words.take("and") or self.words.take("then"))

    def _slot_due(self) -> bool:
        """Then `dam` begins the slot `damage`, though an option is called that or a text would take it."""
        return bool(self.pools and (self.hands or self.words.at == 0 or self.words.before_a_number))

    def _choices(self) -> list[Choice]:
        return [field for field in self.unfilled.values() if isinstance(field, Choice)]

    def _keywords(self) -> Names:
        pools = self.pools if len(self.pools) > 1 else []
        names = names_of([*self.unfilled.values(), *slots_of(self.action), *pools])
        choices = [field.id for field in self._choices()]
        aimed = ["target"] if "target" in choices else [] if self.pools else choices[:1]
        return names + [("at", id) for id in aimed if all(field.id != "at" for field in self.action.fields)]

    def _lost(self) -> Refused:
        if due := next(filter(is_needed, self._choices()), None):
            return no_such_option(self.words, due.options, due.label)
        last = self.last_filled
        if self.words.bare == "and" and isinstance(last, Choice) and not last.several:
            return Refused(f"{self.action.label}: {last.label} takes only one.")
        valid = [option.label for field in self._choices()[:1] if not self.pools for option in field.options]
        valid += [*(slot.id for slot in slots_of(self.action)), *self.unfilled]
        advice = hint(self.words.shown, valid) if valid else "Nothing more is needed."
        return Refused(f'{self.action.label}: "{self.words.shown}" means nothing here. {advice}')

    def _keyword(self, *, prefix: bool = True) -> bool:
        start, due = self.words.at, next(iter(self.unfilled.values()), None)
        if self.pools and self.words.take("none"):
            self._hand(self.pools[0])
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
        elif places := [(pool, slot) for pool in self.pools for slot in pool.slots if slot.id == found]:
            pool, slot = places[0]
            self._hand(pool).fill(slot)
        else:
            self.pools.sort(key=lambda pool: pool.id != found)
        return True

    def _at_quotation(self) -> bool:
        return self.words.one_quotation_left or self.words.quotation_before(self._keywords())

    def _is_option(self, field: Field | None) -> bool:
        """`set Hugin value 3`: `value` is an option of the choice that is due, and a field's name too."""
        if not (isinstance(field, Choice) and is_needed(field)):
            return False
        return self.words.reach(names_of(field.options)) >= max(self.words.reach(self._keywords()), 1)

    def _named(self, field: Field) -> None:
        is_option = isinstance(field, Choice) and self.words.reach(names_of(field.options))
        optional = isinstance(field, Choice | Number) and field.optional
        if optional and not is_option and self.words.name(_NOTHING, prefix=False):
            self._set(field, None)
        elif isinstance(field, Toggle):
            self._set(field, self._yes_or_no() is not False)
        elif not self._fill(field):
            if isinstance(field, Choice):
                raise no_such_option(self.words, field.options, field.label)
            raise Refused(f"{field.label} needs {'a number' if isinstance(field, Number) else 'some text'}.")

    def _in_order(self) -> bool:
        for field in list(self.unfilled.values()):
            if isinstance(field, Text) and field.id in (SPOT, AIM) and field.optional and self._has_targets():
                continue  # a misspelt name is no place
            if isinstance(field, Text) and field.optional:  # a slip must not pass for a description
                if self.pools and self.words.before_a_number:
                    continue  # `dmg 2`
                self._refuse_misspelt_target()
            if isinstance(field, Number) and field.min < 0 and not is_needed(field):
                self._refuse_numbered_target(field)
            if self._fill(field):
                return True
            if isinstance(field, Choice) and is_needed(field):
                return False
        return False

    def _has_targets(self) -> bool:
        return bool(self.pools) or any(field.id == "target" for field in self.action.fields)

    def _refuse_misspelt_target(self) -> None:
        target = self.unfilled.get("target")
        if isinstance(target, Choice) and is_misspelt(self.words, target.options):
            unknown = no_such_option(self.words, target.options, target.label)
            raise Refused(f"{unknown} If those are your own words, put them in quotes.")

    def _refuse_numbered_target(self, modifier: Number) -> None:
        """With Orc 2 gone, `at Orc 2` must not come to mean the other orc, at +2."""
        number = self.words.bare
        if number.isdecimal() and self.last_filled and self.last_filled.id == "target":
            raise Refused(
                f"No target has that name with {number} after it. "
                f'For {modifier.label}, type "{modifier.id} {number}".'
            )

    def _fill(self, field: Field) -> bool:
        value: Value = None
        match field:
            case Choice():
                value = take_option(self.words, field.options)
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
        self.values[field.id], self.last_filled = value, field
        del self.unfilled[field.id]
        if isinstance(field, Text):
            self.values.update((id, implied) for id, implied in field.implies if id in self.unfilled)

    def _yes_or_no(self) -> bool | None:
        return next((meant for word, meant in _YES_OR_NO.items() if self.words.take(word)), None)

    def _another(self, field: Choice) -> str | None:
        if not self.words.take("and") and self.words.bare and self.words.reach(self._keywords()):
            return None
        return take_option(self.words, field.options)

    def _hand(self, field: Allocate) -> Placing:
        return self.hands.setdefault(field.id, Placing(field, self.words, self._keywords))
