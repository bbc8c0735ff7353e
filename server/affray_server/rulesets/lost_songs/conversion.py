"""Old-school monsters in Lost Songs terms: a few additions and subtractions, once a stat line is read."""

from dataclasses import dataclass

from affray_protocol.errors import AffrayError
from affray_server.statlines import LONGEST_NOTES, Entry, Field, HitDice, Size

BASE_ATTACK = 6
BUFFER = 6
LAST_BAND = 6
_ARMOR_BY_SIZE = {Size.SMALL: 24, Size.MEDIUM: 22, Size.BIG: 20}
# The dice of the round decide damage and hitting, and the game has no XP.
_UNUSED = (Field.DAMAGE, Field.ATTACK_BONUS, Field.XP)


@dataclass(frozen=True)
class Monster:
    name: str
    count: int | str  # a number, or dice notation
    size: Size
    initiative: int
    attack: int
    armor_class: int
    combat_dice: int
    morale: int
    hit_points: tuple[int, ...]  # as given, before the buffer: none, one for all, or one each
    hit_dice: str  # what a creature without hit points rolls for them
    assumed: tuple[str, ...]
    notes: str


def initiative(feet_per_turn: int) -> int:
    return feet_per_turn // 10


def base_attack(hit_dice: HitDice) -> int:
    """A minus counts in full; any plus counts as 1."""
    return BASE_ATTACK + hit_dice.dice + min(hit_dice.modifier, 1)


def armor_class(descending: int, size: Size) -> int:
    return _ARMOR_BY_SIZE[size] - descending


def combat_dice(attacks: int) -> int:
    return attacks + 1


def health(hit_points: int) -> tuple[int, int, int]:
    """Value, buffer and last band. Rolled hit points can come out under 1, and count as 1."""
    return max(hit_points, 1), BUFFER, LAST_BAND


def _notes(entry: Entry) -> str:
    """The sheet has no place for a printed XP, so it joins the notes, if they have room."""
    with_xp = f"{entry.notes}\nXP {entry.xp:,}".strip() if entry.xp else entry.notes
    return with_xp if len(with_xp) <= LONGEST_NOTES else entry.notes


def questions(entry: Entry, size: Size | None = None) -> dict[Field, str]:
    """What must be answered before `entry` converts. `size` overrides the entry's own."""
    asked = {field: question for field, question in entry.questions.items() if field not in _UNUSED}
    if size:
        asked.pop(Field.SIZE, None)
    elif not entry.size:
        asked.setdefault(Field.SIZE, "The line gives no size. Give the size: small, medium or big.")
    return asked


def to_monster(entry: Entry, size: Size | None = None) -> Monster:
    """`entry` as a Lost Songs monster, or an error that holds its `questions`."""
    asked = questions(entry, size)
    size = size or entry.size
    if (
        asked
        or size is None
        or entry.movement is None
        or entry.hit_dice is None
        or entry.armor_class is None
        or entry.attacks is None
        or entry.morale is None
    ):
        raise AffrayError(f"Line {entry.line}, {entry.name}: {' '.join(asked.values())}")
    assumed = [sentence for field, sentence in entry.assumed if field not in _UNUSED]
    if entry.size and entry.size is not size:
        assumed.append(f"The size is {size}, as chosen, though the line says {entry.size}.")
    return Monster(
        name=entry.name,
        count=entry.count,
        size=size,
        initiative=initiative(entry.movement),
        attack=base_attack(entry.hit_dice),
        armor_class=armor_class(entry.armor_class, size),
        combat_dice=combat_dice(len(entry.attacks)),
        morale=entry.morale,
        hit_points=entry.hit_points,
        hit_dice=entry.hit_dice.roll,
        assumed=tuple(assumed),
        notes=_notes(entry),
    )
