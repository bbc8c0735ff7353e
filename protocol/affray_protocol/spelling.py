"""The typed grammar the other way round: an answer, or an action's shape, in words that read back."""

import re
from collections import Counter
from collections.abc import Sequence

from affray_protocol.placing import holds_dice
from affray_protocol.prompts import (
    Action,
    Allocate,
    Answer,
    Choice,
    Field,
    Item,
    Number,
    Option,
    Slot,
    Text,
    Toggle,
)
from affray_protocol.typed import is_long
from affray_protocol.vocabulary import allocations, is_needed, slots_of
from affray_protocol.words import Words, plain, quoted

_RESERVED = ("and", "at", "none")


def spell_answer(actions: Sequence[Action], answer: Answer) -> str:
    """What one would type to give `answer`."""
    action = next(action for action in actions if action.id == answer.action)
    pools = allocations(action)
    words = []
    for pool in pools:
        if phrases := _placements(action, pool, answer):
            words += [pool.id, *phrases] if len(pools) > 1 else phrases
    named = [] if len(pools) == 1 and words and _slots_imply(action, actions) else [action.id]
    # A long text takes the rest of the line, so it goes last.
    for field in sorted(action.fields, key=is_long):
        if field.id in answer.values and (value := _value(field, answer)):
            words.append(f"{_keyword(action, field)} {value}".strip())
    if words == ["none"]:
        named = [action.id]
    return " ".join(named + words)


def usage(action: Action) -> str:
    """An action's shape, such as `set WHO FIELD VALUE`."""
    words = [action.id]
    for field in action.fields:
        match field:
            case Allocate():
                words += [f"[{slot_usage(field, slot)}]" for slot in field.slots]
            case Toggle():
                words.append(f"[{field_word(field)}]")
            case _:
                words.append(field_word(field).upper() if is_needed(field) else f"[{field_word(field)} …]")
    return " ".join(words)


def field_word(field: Field) -> str:
    """What to call a field: its id, unless that is made of somebody's and so no word."""
    return field.id if field.id.isidentifier() else field.label


def slot_usage(pool: Allocate, slot: Slot) -> str:
    """A slot's shape, such as `attack DICE at NAME`."""
    things = "COUNT" if not holds_dice(pool) else "DIE" if slot.max == 1 else "DICE"
    return f"{slot.id} {things}{' at NAME' if slot.targets else ''}"


def spell_option(options: Sequence[Option], id: str) -> str:
    """An option's label, quoted where it might be misread; its id where the label is another's too."""
    label = next((option.label for option in options if option.id == id), "?")
    others = [option for option in options if option.id != id]
    if any(label == other.label or plain(label) == plain(other.id) for other in others):
        return quoted(id)
    runs_on = any(plain(other.label).startswith(f"{plain(label)} ") for other in others)
    simple = re.fullmatch(r"[\w'’+-]+( [\w'’+-]+)*", label) and Words(label).bare not in _RESERVED
    return label if simple and not runs_on else quoted(label)


def _slots_imply(action: Action, actions: Sequence[Action]) -> bool:
    """Whether a line that starts with one of the action's slots can mean no other action."""
    taken = {
        plain(name)
        for other in actions
        if other is not action
        for name in (other.id, other.label, *(slot.id for slot in slots_of(other)))
    }
    return not any(plain(slot.id) in taken for slot in slots_of(action))


def _keyword(action: Action, field: Field) -> str:
    """The word before a value. The choices that an action begins with need none."""
    if not isinstance(field, Choice) or slots_of(action):
        return field.id
    if field.id == "target":
        return "at"
    leading = action.fields[: action.fields.index(field) + 1]
    due = all(isinstance(f, Choice) and is_needed(f) and not f.several for f in leading)
    return "" if due else field.id


def _value(field: Field, answer: Answer) -> str:
    """Nothing, where the field's own value will do."""
    given = answer.values[field.id]
    match field:
        case Choice():
            picked = answer.picked(field.id) or [id for id in [answer.text(field.id)] if id]
            names = " and ".join(spell_option(field.options, id) for id in picked)
            if names or not field.value:
                return names
            return '""' if any("none" in (o.id, plain(o.label)) for o in field.options) else "none"
        case Number() if given != field.value:
            return "none" if given is None else str(given)
        case Toggle() if answer.toggled(field.id) != field.value:
            return "yes" if given else "no"
        case Text() if answer.text(field.id) != field.value:
            return quoted(answer.text(field.id))
    return ""


def _placements(action: Action, pool: Allocate, answer: Answer) -> list[str]:
    items = {item.id: item for item in pool.items}
    phrases = []
    for slot in pool.slots:
        here = [placement for placement in answer.placed(pool.id) if placement.slot == slot.id]
        for target in dict.fromkeys(placement.target for placement in here):
            placed = [items[placement.item] for placement in here if placement.target == target]
            at = f" at {spell_option(slot.targets, target)}" if target else ""
            if holds_dice(pool):
                phrases.append(f"{slot.id} {' '.join(_item(action, pool, item) for item in placed)}{at}")
            elif len({item.label for item in pool.items}) == 1:
                phrases.append(f"{slot.id} {len(placed)}{at}")
            else:
                kinds = Counter(_item(action, pool, item) for item in placed)
                phrases += [f"{slot.id} {count} {label}{at}" for label, count in kinds.items()]
    return ["none"] if not phrases and pool.value and pool.id in answer.values else phrases


def _item(action: Action, pool: Allocate, item: Item) -> str:
    if not item.face:
        mistakable = any(plain(item.label) in (plain(s.id), plain(s.label)) for s in slots_of(action))
        return quoted(item.label) if mistakable else item.label
    twins = any(other.face == item.face and other.sides != item.sides for other in pool.items)
    return f"d{item.sides}={item.face}" if twins else str(item.face)
