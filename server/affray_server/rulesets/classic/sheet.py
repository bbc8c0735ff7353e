"""A fighter's sheet, and what follows from it alone: hit points left, and fatigue."""

from collections import Counter
from typing import Annotated, Literal

from msgspec import Meta, Struct

from affray_server.engine import EVERYONE, RUNNING, Between, Kind, Life, Manner, Options, Refused, keepers
from affray_server.kit.entries import Notes, vet_entry

Status = Literal["fighting", "exhausted", "down", "dead", "fled"]
Count = Annotated[int, Between(0, 999_999)]
Bonus = Annotated[int, Between(-99, 99)]
Name = Annotated[str, Meta(max_length=60)]

MOST_HIT_POINTS = 9999
MOST_BLOWS = 40  # in one routine


class Weapon(Struct, frozen=True):
    name: Name
    damage: str = "1d6"
    bonus: Bonus = 0

    def vet(self) -> None:
        vet_entry(self.name, damage=self.damage)
        if not self.damage:
            raise Refused(f"{self.name} needs its damage, as in 1d6.")


class Spell(Struct, frozen=True):
    """One prepared casting. With neither damage nor healing, the GM says what it does."""

    name: Name
    damage: str = ""
    heals: str = ""

    def vet(self) -> None:
        vet_entry(self.name, damage=self.damage, heals=self.heals)
        if self.damage and self.heals:
            raise Refused(f"{self.name} either does damage or heals, not both.")


FISTS = Weapon("bare hands", "1d2")


class Sheet(Struct, frozen=True, kw_only=True):
    hit_points: Annotated[int, Between(1, MOST_HIT_POINTS)]
    armor_class: Annotated[Bonus, Meta(description="Descending: 9 is unarmoured.")] = 9
    attack_bonus: Annotated[Bonus, Meta(description="19 less THAC0.")] = 0
    con: Annotated[int, Between(1, 99, "Endurance starts at it.")] = 10
    weapons: Annotated[tuple[Weapon, ...], Meta(description="One a line: Sword, damage 1d8, bonus 1")] = ()
    spells: Annotated[
        tuple[Spell, ...], Meta(description="One casting a line: Dart, damage 1d6+1 or Mend, heals 1d6+1")
    ] = ()
    routine: Annotated[bool, Meta(description="Strikes with all its weapons each round.")] = False
    tireless: Annotated[bool, Meta(description="Knows no fatigue, like the undead.")] = False
    morale: Annotated[int, Between(2, 12, "Who has a score is an NPC, and checks it.")] | None = None
    xp_value: Annotated[Count, Meta(title="XP value", description="What defeating it is worth.")] = 0
    notes: Notes = ""
    hit_points_lost: Annotated[Count, RUNNING] = 0
    endurance_lost: Annotated[Count, RUNNING] = 0
    rounds_fought: Annotated[Count, RUNNING] = 0
    spells_cast: Annotated[tuple[str, ...], RUNNING] = ()
    xp: Annotated[Count, RUNNING, Meta(title="XP")] = 0
    fame: Annotated[Count, RUNNING] = 0
    nickname: Annotated[Name, RUNNING] = ""
    insights: Annotated[tuple[str, ...], RUNNING, Meta(description="Foes at +4 in their next fight.")] = ()
    banes: Annotated[tuple[str, ...], RUNNING, Meta(description="Foes at +4 for good.")] = ()
    status: Annotated[Status, RUNNING] = "fighting"

    def vet(self) -> None:
        if self.routine and len(self.weapons) > MOST_BLOWS:
            raise Refused(f"a routine has {MOST_BLOWS} attacks at most.")

    @property
    def hit_points_left(self) -> int:
        return self.hit_points - self.hit_points_lost

    @property
    def endurance_left(self) -> int:
        return max(self.con - self.endurance_lost, 0)

    @property
    def free_rounds(self) -> int:
        return max(self.con // 2, 1)

    @property
    def strain(self) -> int:
        """The rounds that count as fought: with no Endurance left, the free ones are gone."""
        return max(self.rounds_fought, 0 if self.endurance_left else self.free_rounds)

    @property
    def fatigue(self) -> int:
        """The penalty to attack and armour in the round now being fought."""
        return 0 if self.tireless else max(self.strain - self.free_rounds + 1, 0)

    @property
    def worn_out(self) -> bool:
        return self.fatigue > self.free_rounds

    @property
    def spells_left(self) -> list[Spell]:
        cast, left = Counter(self.spells_cast), []
        for spell in self.spells:
            cast[spell.name] -= 1
            if cast[spell.name] < 0:
                left.append(spell)
        return left

    def spell(self, name: str) -> Spell | None:
        return next((each for each in self.spells_left if each.name == name), None)

    def blows(self, weapon: str) -> tuple[Weapon, ...]:
        """What it strikes with in a round: its whole routine, or the one named, or else its first."""
        weapons = self.weapons or (FISTS,)
        return weapons if self.routine else (next((w for w in weapons if w.name == weapon), weapons[0]),)


class ClassicOptions(Options, frozen=True, kw_only=True):
    declare: Annotated[
        Manner, Meta(description="All at once before initiative, or the slower side first after it.")
    ] = "sealed"


SHEET = Kind("classic.sheet", Sheet, audience=keepers, life=Life.CAMPAIGN)
OPTIONS = Kind("classic.options", ClassicOptions, audience=EVERYONE, life=Life.CAMPAIGN)
