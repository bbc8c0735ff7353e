"""What the things on offer are called, and which of them the next words of a line name."""

import contextlib
import difflib
from collections.abc import Iterable, Sequence

from affray_protocol.errors import Refused
from affray_protocol.prompts import Action, Allocate, Field, Option, Slot, Toggle
from affray_protocol.text import hint
from affray_protocol.words import Words, plain

_POINTERS = ("at", "on", "to", "against", "toward", "towards")  # what people put before a name


def allocations(action: Action) -> list[Allocate]:
    return [field for field in action.fields if isinstance(field, Allocate)]


def blanks_of(action: Action) -> list[Field]:
    """Its other fields: those that take one value each."""
    return [field for field in action.fields if not isinstance(field, Allocate)]


def is_needed(field: Field) -> bool:
    """Whether an answer must give it."""
    return not (isinstance(field, Allocate | Toggle) or field.optional) and field.value in (None, "", ())


def slots_of(action: Action) -> list[Slot]:
    return [slot for field in allocations(action) for slot in field.slots]


def first_words(actions: Sequence[Action]) -> list[str]:
    """The words that an answer may begin with: slots, and actions. One that alone has slots goes unnamed."""
    several = sum(bool(slots_of(action)) for action in actions) > 1
    words = []
    for action in actions:
        words += [action.id] if several or not slots_of(action) else []
        words += [slot.id for slot in slots_of(action)]
    return list(dict.fromkeys(words))


def names_of(things: Iterable[Action | Field | Slot | Option]) -> list[tuple[str, str]]:
    """Ids and labels. Where one thing's label is another's id, the id wins."""
    things = list(things)
    ids = {plain(thing.id) for thing in things}
    labels = [(thing.label, thing.id) for thing in things if plain(thing.label) not in ids]
    return labels + [(thing.id, thing.id) for thing in things]


def take_option(words: Words, options: Sequence[Option]) -> str | None:
    """Takes the option that comes next, with or without a word such as `on` and a `the` before it."""
    start = words.at
    if not words.reach(names_of(options)):
        any(map(words.take, _POINTERS))
        words.take("the")
        if words.at > start and (found := _option(words, options)) is not None:
            return found
        words.at = start
    return _option(words, options)


def no_such_option(words: Words, options: Sequence[Option], label: str) -> Refused:
    problem = f'there is no "{words.shown}".' if words else "say which."
    return Refused(f"{label}: {problem} {hint(words.shown, (option.label for option in options))}")


def is_misspelt(words: Words, options: Sequence[Option]) -> bool:
    """Whether the next word is a letter or so away from one in an option's label."""
    known = {word for option in options for word in plain(option.label).split()}
    return len(words.bare) > 3 and bool(difflib.get_close_matches(words.bare, known, cutoff=0.8))


def _option(words: Words, options: Sequence[Option]) -> str | None:
    # Ids count only when typed whole: a prefix must never hit a random id by chance.
    ids = [(option.id, option.id) for option in options]
    labels = [(option.label, option.id) for option in options]
    if not (by_id := words.reach(ids)):
        return words.nickname(labels)
    start = words.at
    with contextlib.suppress(Refused):
        by_label = words.name(labels)
        if words.at > start + by_id:
            return by_label
    words.at = start
    return words.name(ids, prefix=False)
