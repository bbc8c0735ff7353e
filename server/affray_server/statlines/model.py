"""What a stat line says, once its spelling is gone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum


class Field(StrEnum):
    """What can be read, assumed, asked for and corrected."""

    NAME = "name"
    COUNT = "count"
    DIALECT = "dialect"
    ARMOR_CLASS = "armor_class"
    HIT_DICE = "hit_dice"
    HIT_POINTS = "hit_points"
    ATTACKS = "attacks"
    DAMAGE = "damage"
    ATTACK_BONUS = "attack_bonus"
    MOVEMENT = "movement"
    MORALE = "morale"
    SIZE = "size"
    XP = "xp"
    NOTES = "notes"

    @property
    def spoken(self) -> str:
        return self.value.replace("_", " ").replace("armor", "armour").replace("xp", "XP")


class Dialect(StrEnum):
    """Games that give the same numbers the same meaning."""

    BX = "bx"  # descending armour class, feet per turn
    ADND = "adnd"  # the same, but morale is out of 20
    ASCENDING = "ascending"  # the same, but armour class counts up, and the two scales add up to 19
    BASIC_FANTASY = "basic-fantasy"  # the scales add up to 20, and movement is in feet per round
    DCC = "dcc"  # the same, with no doubt about a low armour class, and an attack for each action die
    SHADOWDARK = "shadowdark"  # the same, but a level is a hit die, and movement is in words


class Size(StrEnum):
    SMALL = "small"
    MEDIUM = "medium"
    BIG = "big"


@dataclass(frozen=True)
class HitDice:
    """`2+1` is two dice and a modifier of 1. Less than one die has `dice` 0."""

    dice: int
    modifier: int
    roll: str  # one creature's hit points, in dice notation; a result under 1 counts as 1

    @property
    def attack_bonus(self) -> int:
        """B/X's: +1 for each die after the first up to the eighth, then for each two. A plus is a die."""
        dice = self.dice + (self.modifier > 0)
        return max(dice - 1, 0) if dice <= 8 else min(7 + (dice - 8) // 2, 14)


@dataclass(frozen=True)
class Attack:
    """One blow: two claws are two of these."""

    name: str
    damage: str | None  # dice notation, or None where the line gives no dice


@dataclass(frozen=True)
class Block:
    """One monster's text, cut into fields but not yet understood."""

    line: int
    written: Mapping[Field, str]
    assumed: tuple[tuple[Field, str], ...] = ()
    like_basic_fantasy: bool = False  # by its labels, or by the other rows of its table
    from_table: bool = False
    dialect: Dialect | None = None  # if its labels leave no doubt
    doubts: tuple[tuple[Field, str], ...] = ()  # why a field that it has gives no words
    per_round: bool = False  # its movement, by that of the other monsters of its text
    prose: str = ""  # the end of its notes: the text under its figures
    shares_prose: bool = False  # with the other monsters of its table
    starred: bool = False  # its hit dice have an asterisk


@dataclass(frozen=True)
class Entry:
    """One kind of monster. A figure that is None has a question, unless a stat line may well lack it."""

    block: Block
    corrections: Mapping[Field, str]
    name: str
    count: int | str  # a number, or dice notation
    dialect: Dialect
    armor_class: int | None  # descending
    hit_dice: HitDice | None
    hit_points: tuple[int, ...]  # as given: none, one for all, or one each
    attacks: tuple[Attack, ...] | None  # the largest routine
    attack_bonus: int | None  # only if given; THAC0 19 is +0
    movement: int | None  # feet per turn, in the first mode listed
    morale: int | None  # on 2d6
    size: Size | None  # only if given
    assumed: tuple[tuple[Field, str], ...]
    questions: Mapping[Field, str]
    xp: int | None = None  # only if given
    notes: str = ""  # what the text says besides its figures
    printed_routines: tuple[tuple[Attack, ...], ...] = ()

    @property
    def routines(self) -> tuple[tuple[Attack, ...], ...]:
        """All its ways to attack."""
        return self.printed_routines or ((self.attacks,) if self.attacks else ())

    @property
    def line(self) -> int:
        return self.block.line

    @property
    def written(self) -> dict[Field, str]:
        """The words behind each figure: the line's own, or their correction."""
        return {**self.block.written, **self.corrections}


@dataclass(frozen=True)
class Unread:
    """A line that gave no entry, and why."""

    line: int
    cause: str


@dataclass(frozen=True)
class Bestiary:
    entries: tuple[Entry, ...]
    unread: tuple[Unread, ...]


class Unreadable(Exception):
    """A field's words give no figure. Its text, if it has one, says why; it becomes part of a question."""


Assume = Callable[[str], None]
"""Takes the sentence with which a field's reader owns up to a choice."""
