"""A block into an entry: each field is read by itself, so one that fails only becomes a question."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from affray_protocol.errors import AffrayError
from affray_protocol.text import hint
from affray_server.statlines import attacks, dialects, figures, names
from affray_server.statlines.damage import damages, left_out
from affray_server.statlines.dates import undated
from affray_server.statlines.model import Assume, Attack, Block, Dialect, Entry, Field, Unreadable
from affray_server.statlines.notes import LONGEST_NOTES
from affray_server.statlines.spelling import plain, quoted, tidy

USUAL_MORALE = 7
LONGEST_FIELD = 400

_EXAMPLES = {
    Field.COUNT: "12 or 2d4",
    Field.ARMOR_CLASS: "7 (descending) or 13 (ascending)",
    Field.HIT_DICE: "2, 3+1 or 1/2",
    Field.HIT_POINTS: "9 or 4, 3, 6",
    Field.ATTACKS: "1 or 2 claws/1 bite",
    Field.DAMAGE: "1d6 or 1d4/1d4/1d8",
    Field.ATTACK_BONUS: "+2 or THAC0 17",
    Field.MOVEMENT: "120' per turn or 40' per round",
    Field.MORALE: "7",
    Field.SIZE: "small, medium or big",
    Field.XP: "650",
    Field.NOTES: "Its bite paralyses",
}
_Figure = TypeVar("_Figure")


def correct(entry: Entry, corrections: Mapping[str, str]) -> Entry:
    """`entry` read again with other words for some fields, written as a stat line would have them."""
    earlier = {field.value: text for field, text in entry.corrections.items()}
    return read_block(entry.block, {**earlier, **corrections})


def read_block(block: Block, corrections: Mapping[str, str]) -> Entry:
    reader = _Reader(block, {_field_named(name): tidy(text) for name, text in corrections.items()})
    dialect = reader.dialect()
    chosen = bool(reader.corrections.get(Field.DIALECT))
    name = reader.name()
    reader.look_beside_hit_dice()
    reader.look_beside_attacks()
    hit_points = reader.optional(Field.HIT_POINTS, figures.hit_points) or ()
    return Entry(
        block=block,
        corrections=reader.corrections,
        name=name,
        count=reader.count(name, hit_points),
        dialect=dialect,
        armor_class=reader.needed(
            Field.ARMOR_CLASS, partial(dialects.armor_class, dialect=dialect, chosen=chosen)
        ),
        hit_dice=reader.needed(Field.HIT_DICE, figures.hit_dice),
        hit_points=hit_points,
        attacks=reader.attacks(),
        attack_bonus=reader.optional(Field.ATTACK_BONUS, figures.attack_bonus),
        movement=reader.needed(Field.MOVEMENT, partial(dialects.movement, dialect=dialect)),
        morale=reader.morale(dialect),
        size=reader.optional(Field.SIZE, figures.size),
        xp=reader.optional(Field.XP, figures.xp),
        notes=reader.notes(),
        assumed=tuple(dict.fromkeys(reader.assumed)),
        questions=reader.questions,
    )


def _field_named(name: str) -> Field:
    try:
        return Field(name)
    except ValueError:
        raise AffrayError(f"A stat line has no field {quoted(name)}. {hint(name, Field)}") from None


class _Reader:
    """One block's words, with the assumptions and questions that reading them has raised so far."""

    def __init__(self, block: Block, corrections: dict[Field, str]) -> None:
        self.block = block
        self.corrections = corrections
        self.written = {**block.written, **corrections}
        self.assumed = [(field, sentence) for field, sentence in block.assumed if field not in corrections]
        self.questions: dict[Field, str] = {}

    def assume(self, field: Field, sentence: str) -> None:
        self.assumed.append((field, sentence))

    def ask(self, field: Field, trouble: str) -> None:
        self.questions[field] = f"{trouble} Give the {field.spoken}, such as {_EXAMPLES[field]}."

    def text(self, field: Field) -> str:
        """A field's plain words; a dash or a question mark in their place is none."""
        text = plain(self.written.get(field, "")[: LONGEST_FIELD + 1])
        return text if text.strip("-? ") else ""

    def optional(self, field: Field, read: Callable[[str, Assume], _Figure]) -> _Figure | None:
        if not (text := self.text(field)):
            return None
        assume = partial(self.assume, field)
        try:
            if len(self.written[field]) > LONGEST_FIELD:
                raise Unreadable(f"it is longer than {LONGEST_FIELD} characters")
            return read(undated(field, text, assume) if self.block.from_table else text, assume)
        except Unreadable as error:
            cause = f": {error}" if error.args else ""
            self.ask(field, f"{quoted(self.written[field])} cannot be read as {field.spoken}{cause}.")
            return None

    def needed(self, field: Field, read: Callable[[str, Assume], _Figure]) -> _Figure | None:
        if not self.text(field):
            self.ask(field, f"The line gives no {field.spoken}.")
        return self.optional(field, read)

    def dialect(self) -> Dialect:
        if chosen := self.corrections.get(Field.DIALECT):
            return dialects.dialect_named(chosen)
        armor = dialects.lone_armor_class(self.text(Field.ARMOR_CLASS))
        pasted = self.block.written.get(Field.ARMOR_CLASS, "")
        # A number given in answer to a question says nothing of the game that the line came from.
        if not re.search(r"\d", pasted):
            basic_fantasy = self.block.like_basic_fantasy
        else:
            basic_fantasy = armor is not None and armor >= (10 if self.block.like_basic_fantasy else 11)
        if not basic_fantasy:
            return Dialect.BX
        self.assume(
            Field.DIALECT, "Read as Basic Fantasy: ascending armour class, and movement in feet per round."
        )
        return Dialect.BASIC_FANTASY

    def name(self) -> str:
        assume = partial(self.assume, Field.NAME)
        head = self.block.written.get(Field.NAME, "")[-LONGEST_FIELD:]
        corrected = self.corrections.get(Field.NAME, "")[: names.LONGEST_NAME]
        name, count = names.name_and_count(head, assume, in_text=not self.block.from_table)
        if Field.COUNT in self.block.written:  # it has a column, so a number is part of the name
            name = head[: names.LONGEST_NAME]
        self.written.setdefault(Field.COUNT, count)
        if not (corrected or name):
            assume('The line gives no name, so it is "Monster".')
        return corrected or name or "Monster"

    def look_beside_hit_dice(self) -> None:
        """Some games put hit points, the attack bonus or the size in brackets after the hit dice."""
        text = self.text(Field.HIT_DICE)
        self.written.setdefault(Field.HIT_POINTS, figures.hit_points_beside(text))
        for field, pattern in ((Field.ATTACK_BONUS, r"\((\+\d+)\)"), (Field.SIZE, r"\(([sml])\)")):
            if found := re.search(pattern, text):
                self.written.setdefault(field, found[1])

    def look_beside_attacks(self) -> None:
        """Dungeon Crawl Classics puts the attack bonus there: `bite +2 melee`."""
        if found := re.search(r"([-+]\d+) (?:melee|missile|ranged)\b", self.text(Field.ATTACKS)):
            self.written.setdefault(Field.ATTACK_BONUS, found[1])

    def count(self, name: str, hit_points: tuple[int, ...]) -> int | str:
        count = self.optional(Field.COUNT, names.count)
        listed = len(hit_points)
        if count is None and listed > 1:
            self.assume(Field.COUNT, f"The count is taken as {listed}, one for each figure of hit points.")
            return listed
        if count is None and re.search(r"(?<![sui])s$|men$|\d", name.partition(",")[0].lower()):
            self.assume(Field.COUNT, "The line gives no count, so it is 1.")
        if isinstance(count, int) and listed > 1 and listed != count:
            self.assume(Field.HIT_POINTS, f"The count of {count} stands, though hit points are for {listed}.")
        return count or 1

    def attacks(self) -> tuple[Attack, ...] | None:
        damage = self.optional(Field.DAMAGE, lambda text, _: text) or ""
        if not self.text(Field.ATTACKS) and (implied := self._implied_attacks(damage)):
            return implied
        routine = self.needed(Field.ATTACKS, partial(attacks.attacks, damage=damage))
        if harmless := next((attack for attack in routine or () if attack.damage is None), None):
            self.ask(Field.DAMAGE, f"The line gives no damage dice for {quoted(harmless.name)}.")
        elif routine:
            dealt = dict.fromkeys(str(attack.damage) for attack in routine)
            words = damage or self.text(Field.ATTACKS)
            if left_out(words, set(dealt)) or len(damages(damage)) > len(routine):
                self.assume(Field.DAMAGE, f"Of the damage {quoted(words)}, only {'/'.join(dealt)} is used.")
        return routine

    def notes(self) -> str:
        notes = self.written.get(Field.NOTES, "")
        if len(notes) > LONGEST_NOTES:
            self.ask(Field.NOTES, f"Its notes are longer than {LONGEST_NOTES:,} characters.")
        return notes

    def _implied_attacks(self, damage: str) -> tuple[Attack, ...]:
        # Damage given by name lists kinds of attack, and not how many there are of each.
        if re.search(r"\d [a-z]{3,}[,/]", damage):
            return ()
        try:
            return attacks.attacks_from_damage(damage, partial(self.assume, Field.ATTACKS))
        except Unreadable:
            return ()

    def morale(self, dialect: Dialect) -> int | None:
        if not self.text(Field.MORALE):
            self.assume(Field.MORALE, f"The line gives no morale, so it is assumed to be {USUAL_MORALE}.")
            return USUAL_MORALE
        return self.optional(Field.MORALE, partial(figures.morale, dialect=dialect))
