"""The typed grammar the other way round: an answer, or an action's shape, in words that read back."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from affray_protocol.prompts import (
    Action,
    Allocate,
    Answer,
    Choice,
    Field,
    Number,
    Option,
    Text,
    Toggle,
)
from affray_protocol.typed import LONG_TEXT


def spell_answer(actions: Sequence[Action], answer: Answer) -> str:
    """What one would type to give `answer`."""
    action = next(action for action in actions if action.id == answer.action)
    slots = [
        words
        for field in action.fields
        if isinstance(field, Allocate)
        for words in _placements(field, answer)
    ]
    # A long text takes the rest of the line, so it goes last.
    fields = sorted(action.fields, key=lambda field: isinstance(field, Text) and field.length > LONG_TEXT)
    rest = [words for field in fields if field.id in answer.values and (words := _field(field, answer))]
    first_with_slots = next((a for a in actions if any(isinstance(f, Allocate) for f in a.fields)), None)
    return " ".join([*([] if slots and action is first_with_slots else [action.id]), *slots, *rest])


def usage(action: Action) -> str:
    """An action's shape, such as `set WHO FIELD VALUE`."""
    words = [action.id]
    for field in action.fields:
        match field:
            case Allocate():
                things = "DICE" if any(item.face for item in field.items) else "COUNT"
                words += [f"[{s.id} {things}{' at NAME' if s.targets else ''}]" for s in field.slots]
            case Toggle():
                words.append(f"[{field.id}]")
            case _ if field.optional or field.value not in (None, "", ()):
                words.append(f"[{field.id} …]")
            case _:
                words.append(field.id.upper())
    return " ".join(words)


def _label(options: Sequence[Option], id: str) -> str:
    return next((option.label for option in options if option.id == id), "?")


def _field(field: Field, answer: Answer) -> str:
    match field:
        case Choice():
            picked = answer.picked(field.id) or [id for id in [answer.text(field.id)] if id]
            names = " and ".join(_label(field.options, id) for id in picked)
            return names and f"{'at' if field.id == 'target' else field.id} {names}"
        case Number() if answer.values[field.id] not in (None, field.value):
            return f"{field.id} {answer.number(field.id)}"
        case Toggle() if answer.toggled(field.id) != field.value:
            return f"{field.id} {'yes' if answer.toggled(field.id) else 'no'}"
        case Text() if answer.text(field.id) != field.value:
            text = answer.text(field.id)
            return f"{field.id} {text}" if '"' in text else f'{field.id} "{text}"'
    return ""


def _placements(field: Allocate, answer: Answer) -> list[str]:
    items = {item.id: item for item in field.items}
    phrases = []
    for slot in field.slots:
        here = sorted((p for p in answer.placed(field.id) if p.slot == slot.id), key=lambda p: p.target)
        for target, placements in groupby(here, lambda placement: placement.target):
            placed = [items[placement.item] for placement in placements]
            at = f" at {_label(slot.targets, target)}" if target else ""
            if placed[0].face:
                phrases.append(f"{slot.id} {' '.join(str(item.face) for item in placed)}{at}")
            else:
                kinds = Counter(item.label for item in placed)
                phrases += [f"{slot.id} {count} {label}{at}" for label, count in kinds.items()]
    return phrases
