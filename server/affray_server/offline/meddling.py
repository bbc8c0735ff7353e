"""Random answers and commands: well formed, and as often illegal as legal."""

from collections.abc import Sequence
from random import Random

from affray_protocol.prompts import (
    Action,
    Allocate,
    Answer,
    Choice,
    Field,
    Number,
    Placement,
    Text,
    Toggle,
    Value,
)

_WORDS = ("0", "1", "3", "12", "yes", "Mud", "Snöri's <axe>", "1d6", "prone", "dazed")
_RARE = ("end", "remove", "kick", "options")  # or few fights would get anywhere


def random_answer(actions: Sequence[Action], wits: Random) -> Answer:
    action = wits.choice([each for each in actions if not each.disabled] or actions)
    values = {field.id: _value(field, wits) for field in action.fields if _worth_filling(field, action, wits)}
    return Answer(action.id, values)


def random_command(menu: Sequence[Action], wits: Random) -> Answer:
    return random_answer([each for each in menu if each.id not in _RARE or wits.random() < 0.3], wits)


def _worth_filling(field: Field, action: Action, wits: Random) -> bool:
    needed = isinstance(field, Choice | Number | Text) and not field.optional and not field.value
    return needed or isinstance(field, Allocate) or wits.random() < min(0.5, 2 / len(action.fields))


def _value(field: Field, wits: Random) -> Value:
    match field:
        case Choice():
            ids = [option.id for option in field.options]
            return tuple(wits.sample(ids, min(len(ids), wits.randint(1, 2) if field.several else 1)))
        case Number():
            return max(field.min, min(wits.choice((-3, 0, 1, 1, 2, 3, 5, 8, 20)), field.max))
        case Toggle():
            return wits.random() < 0.5
        case Text():
            return wits.choice(_WORDS)
        case Allocate():
            slots = [slot for slot in field.slots if not slot.disabled]
            targets = {slot.id: wits.choice(slot.targets).id for slot in slots if slot.targets}
            chosen = ((item, wits.choice(slots)) for item in field.items if slots and wits.random() < 0.8)
            return tuple(Placement(item.id, slot.id, targets.get(slot.id, "")) for item, slot in chosen)
