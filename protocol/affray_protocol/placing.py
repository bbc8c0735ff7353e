"""The part of a typed answer that puts dice or tokens in slots: `attack 6 3 at Hugin`."""

from collections.abc import Callable

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Allocate, Item, Placement, Slot
from affray_protocol.text import counted, listed
from affray_protocol.vocabulary import names_of, no_such_option, take_option
from affray_protocol.words import Names, Words

_DIE = r"(?:d([0-9]{1,4})=)?(-?[0-9]{1,9})"  # its face, or `d8=3` where its sides matter


class Placing:
    """Reads one hand's placements. `keywords` gives the words that would begin something else."""

    def __init__(self, pool: Allocate, words: Words, keywords: Callable[[], Names]) -> None:
        self.pool, self.words, self.keywords = pool, words, keywords
        self.placed: list[Placement] = []

    def fill(self, slot: Slot) -> None:
        """Takes what follows a slot's name: its items, and a target before or after them."""
        if slot.disabled:
            raise Refused(f"{slot.label}: {slot.disabled}")
        used = {placement.item for placement in self.placed}
        free = [item for item in self.pool.items if item.id not in used]
        # Of two equal dice, spend first the one that can go to fewer places.
        free.sort(key=lambda item: (not fits(item, slot), not item.slots, len(item.slots)))
        target = self._target(slot)
        items = self._dice(slot, free) if holds_dice(self.pool) else self._tokens(slot, free)
        target = target or self._target(slot)
        self.placed += [Placement(item.id, slot.id, target) for item in items]
        if not slot.targets and self.words.bare == "at" and not self.words.reach(self.keywords()):
            self._aim_earlier(slot)

    def _target(self, slot: Slot) -> str:
        words = self.words
        if not slot.targets:
            return ""
        if words.take("at"):
            if (found := take_option(words, slot.targets)) is None:
                raise no_such_option(words, slot.targets, slot.label)
            return found
        # With no `at`, a name must not be mistakable for an item or for the next slot.
        others = [*self.keywords(), *names_of([slot]), *((item.label, "") for item in self.pool.items)]
        if words.sees(_DIE) or words.begins(others):
            return ""
        return take_option(words, slot.targets) or ""

    def _aim_earlier(self, slot: Slot) -> None:
        """`attack 5 damage 3 at Hugin`: the target is for the slot that still lacks one."""
        lacking = {placement.slot for placement in self.placed if not placement.target}
        earlier = [each for each in self.pool.slots if each.targets and each.id in lacking]
        if len(earlier) != 1:
            raise Refused(f"{slot.label} takes no target.")
        target = self._target(earlier[0])
        self.placed = [
            replace(each, target=target) if each.slot == earlier[0].id and not each.target else each
            for each in self.placed
        ]

    def _dice(self, slot: Slot, free: list[Item]) -> list[Item]:
        """A die is named by its face; a token among dice, by its name."""
        taken = []
        while True:
            if die := self.words.match(_DIE):
                sides, face = int(die[1] or 0), int(die[2])
                name, alike = die[0], [i for i in free if i.face == face != 0 and sides in (0, i.sides)]
            elif label := self._token_label():
                name, alike = label, [item for item in free if not item.face and item.label == label]
            else:
                break
            if not alike:
                left = listed(str(item.face or item.label) for item in self.pool.items if item in free)
                raise Refused(f"There is no {name} left to place. Dice left: {left or 'none'}.")
            free.remove(alike[0])
            taken.append(alike[0])
        if not taken:
            example = next(item.face for item in [*free, *self.pool.items] if item.face)
            raise Refused(f'Say which dice go to {slot.label}, as in "{slot.id} {example}".')
        return taken

    def _tokens(self, slot: Slot, free: list[Item]) -> list[Item]:
        """Tokens are counted: `2`, `2 vehicle`, or just one."""
        count = self.words.number()
        count = 1 if count is None else count
        label = self._token_label() or next((i.label for i in self.pool.items if fits(i, slot)), "")
        tokens = [item for item in free if item.label == label]
        if not 0 < count <= len(tokens):
            left = counted(len(tokens), label or "token")
            raise Refused(f"{slot.label}: you have {left} left, not {count}.")
        return tokens[:count]

    def _token_label(self) -> str | None:
        """`Vehicle Token`, `Vehicle Tokens` or just `vehicle`, unless a slot or a field is called that."""
        labels = dict.fromkeys(item.label for item in self.pool.items if not item.face)
        whole = [(name, label) for label in labels for name in (label, f"{label}s")]
        names = whole if self.words.reach(whole) else [(label.partition(" ")[0], label) for label in labels]
        if self.words.bare and self.words.reach(self.keywords()) >= self.words.reach(names):
            return None
        return self.words.name(names, prefix=False)


def holds_dice(pool: Allocate) -> bool:
    return any(item.face for item in pool.items)


def fits(item: Item, slot: Slot) -> bool:
    return not item.slots or slot.id in item.slots
