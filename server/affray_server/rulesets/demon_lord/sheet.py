"""A creature's sheet, with its weapons and its talents, spells and items; and the table's options."""

from fractions import Fraction
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from affray_protocol.text import fold
from affray_server.engine import EVERYONE, RUNNING, Between, Kind, Life, Refused, keepers
from affray_server.kit.entries import vet_entry, vet_names
from affray_server.kit.positions import Position, RangeOptions

Attribute = Literal["strength", "agility", "intellect", "will", "perception"]
Range = Literal["melee", "short", "medium", "long", "extreme"]
Size = Literal["1/4", "1/2", "1", "2", "3", "4", "5", "6", "8"]
Cover = Literal["none", "half", "three-quarters"]
Status = Literal["fighting", "disabled", "dying", "unconscious", "dead", "fled"]
Trigger = Literal["action", "turn", "attacked", "hurt", "round-end"]
Score = Annotated[int, Between(0, 40)]
Bonus = Annotated[int, Between(-999, 999)]
Boons = Annotated[int, Between(-10, 10)]

INCAPACITATED = ("disabled", "dying", "unconscious")
HEALING_RATES = {"half rate": Fraction(1, 2), "rate": Fraction(1), "double rate": Fraction(2)}
MINUTE = 6  # rounds


class Weapon(Struct, frozen=True):
    name: str
    damage: str = "1d6"
    range: Range = "melee"
    finesse: bool = False
    boons: Boons = 0
    twenty_plus: str = ""  # extra damage
    twenty_plus_effect: str = ""  # for 1 round
    stowed: bool = False

    def vet(self) -> None:
        vet_entry(self.name, damage=self.damage, twenty_plus=self.twenty_plus)


class Power(Struct, frozen=True):
    """A talent, a spell or an item."""

    name: str
    trigger: Trigger = "action"
    target: Literal["self", "ally", "foe"] = "foe"
    range: Range = "short"
    roll: Attribute | None = None
    against: Literal[Attribute, "defense", "challenge"] = "defense"
    resist: Attribute | None = None  # the target's challenge roll
    damage: str = ""
    twenty_plus: str = ""
    healing: str = ""
    boons: Boons = 0  # on the target's next roll this round
    effect: str = ""
    duration: Annotated[int, Between(0, 600)] | None = None  # rounds after this one; else the whole fight
    concentration: bool = False
    health: Bonus = 0
    defense: Bonus = 0
    speed: Bonus = 0
    ongoing_damage: Annotated[int, Between(0, 999)] = 0
    uses: Annotated[int, Between(1, 99)] | None = None

    def vet(self) -> None:
        healing = "" if fold(self.healing) in HEALING_RATES else self.healing
        vet_entry(self.name, damage=self.damage, twenty_plus=self.twenty_plus, healing=healing)
        if self.roll and self.against != "challenge" and self.target != "foe":
            raise Refused(f'{self.name} is not aimed at a foe, so its roll is against "challenge".')

    @property
    def adjusts(self) -> tuple[tuple[str, int], ...]:
        names = ("health", "defense", "speed", "ongoing_damage")
        return tuple((name, getattr(self, name)) for name in names if getattr(self, name))


UNARMED = Weapon("Unarmed strike", "1", finesse=True)
_WEAPONS = "One a line, as in: Bow, damage 1d6, range long, stowed"
_POWERS = "One a line, as in: Ember, roll will, against agility, damage 2d6, uses 2"


class Sheet(Struct, frozen=True, kw_only=True):
    health: Annotated[int, Between(0, 9999)]
    defense: Score = 10
    strength: Score = 10
    agility: Score = 10
    intellect: Score = 10
    will: Score = 10
    perception: Score = 10
    speed: Annotated[int, Between(0, 999, "In yards.")] = 10
    size: Size = "1"
    weapons: Annotated[tuple[Weapon, ...], Meta(description=_WEAPONS)] = ()
    talents: Annotated[tuple[Power, ...], Meta(description=_POWERS)] = ()
    spells: tuple[Power, ...] = ()
    items: tuple[Power, ...] = ()
    fortune: Annotated[int, Between(0, 9)] = 0
    difficulty: Annotated[int, Between(1, 100_000, "Who has one is an NPC.")] | None = None
    position: Position = 0
    cover: Cover = "none"
    unaware: Annotated[bool, Meta(description="Is surprised, unless it makes a Perception roll.")] = False
    damage: Annotated[int, Between(0, 9999), RUNNING] = 0
    boons: Annotated[Boons, RUNNING, Meta(description="On all its rolls; below 0 for banes.")] = 0
    ongoing_damage: Annotated[int, Between(0, 999, "Taken as each round ends."), RUNNING] = 0
    used: Annotated[dict[str, Annotated[int, Between(0, 99)]], RUNNING] = field(default_factory=dict)
    status: Annotated[Status, RUNNING] = "fighting"

    def vet(self) -> None:
        vet_names(each.name for each in (UNARMED, *self.weapons))
        vet_names(each.name for each in self.powers)

    @property
    def npc(self) -> bool:
        return self.difficulty is not None

    @property
    def powers(self) -> tuple[Power, ...]:
        return self.talents + self.spells + self.items

    @property
    def wielded(self) -> list[Weapon]:
        return [weapon for weapon in self.weapons if not weapon.stowed]

    @property
    def incapacitated(self) -> bool:
        return self.status in INCAPACITATED

    @property
    def injured(self) -> bool:
        return self.damage >= max(self.health // 2, 1)

    @property
    def healing_rate(self) -> int:
        return max(self.health // 4, 1)

    def modifier(self, attribute: Attribute) -> int:
        score: int = getattr(self, attribute)
        return score - 10

    def better_of(self, one: Attribute, other: Attribute) -> Attribute:
        return max(one, other, key=self.modifier)

    def uses_left(self, power: Power) -> int | None:
        return None if power.uses is None else max(power.uses - self.used.get(power.name, 0), 0)


class Options(RangeOptions, frozen=True, kw_only=True):
    declare: Annotated[
        Literal["sealed", "open"],
        Meta(description="Choose fast or slow in secret, or take a fast turn while its window is open."),
    ] = "sealed"
    frightened: Annotated[
        Literal["revised", "older"], Meta(description="Older printings: 1 bane, and no fast turns.")
    ] = "revised"
    fallen_npcs: Annotated[
        Literal["dead", "unconscious", "ask"],
        Meta(title="Fallen NPCs", description="What becomes of an NPC who drops."),
    ] = "dead"
    auto_end: Annotated[
        bool, Meta(title="Turns end themselves", description="Once the action and the move are spent.")
    ] = True


SHEET = Kind("demon-lord.sheet", Sheet, audience=keepers, life=Life.CAMPAIGN)
OPTIONS = Kind("demon-lord.options", Options, audience=EVERYONE, life=Life.CAMPAIGN)
