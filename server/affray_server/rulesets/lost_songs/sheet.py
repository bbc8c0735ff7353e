"""A fighter's sheet, and its two tracks."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from affray_server.engine import EVERYONE, RUNNING, Between, Kind, Life, Manner, Refused, keepers
from affray_server.kit.positions import Position, RangeOptions

Status = Literal["fighting", "down", "unconscious", "dead", "fled", "surrendered"]
Points = Annotated[int, Between(0, 9999)]
Bands = tuple[Points, Points, Points]
Score = Annotated[int, Between(-99, 999)]

REACH = 1  # metres
_BANDS = "Value, buffer and last band, as in 5 10 6."


class Track(NamedTuple):
    value: int
    buffer: int
    last_band: int
    lost: int

    @property
    def total(self) -> int:
        return self.value + self.buffer + self.last_band

    @property
    def left(self) -> int:
        return self.total - self.lost

    @property
    def drained(self) -> int:
        """What is lost beyond the value comes out of the quality's pool."""
        return max(self.lost - self.value, 0)

    @property
    def in_last_band(self) -> bool:
        return self.lost > self.value + self.buffer

    @property
    def spent(self) -> bool:
        return self.lost >= self.total


class Sheet(Struct, frozen=True, kw_only=True):
    health: Annotated[Bands, Meta(description=_BANDS)]
    endurance: Annotated[
        Bands | None, Meta(description=f"{_BANDS} Empty for a monster that never tires.")
    ] = None
    combat_dice: Annotated[int, Between(1, 20)]
    attack: Annotated[Score, Meta(description="Base attack, with weapon specialisation.")]
    armor_class: Annotated[Score, Meta(description="Base defence, with armour.")]
    stomach: Annotated[Score, Meta(description="The save when Health runs out.")] = 10
    withstand: Annotated[Score, Meta(description="The save when Endurance runs out.")] = 10
    shield: bool = False
    ranged: Annotated[bool, Meta(description="Carries a bow or the like.")] = False
    position: Position = 0
    morale: Annotated[int, Between(2, 12, "Who has a score is an NPC, and checks it.")] | None = None
    health_lost: Annotated[Points, RUNNING] = 0
    endurance_lost: Annotated[Points, RUNNING] = 0
    grit: Annotated[Points | None, RUNNING, Meta(description="If empty, Health's buffer and last band.")] = (
        None
    )
    muscle: Annotated[Points | None, RUNNING, Meta(description="If empty, Endurance's likewise.")] = None
    scars: Annotated[tuple[str, ...], RUNNING] = ()
    scarred: Annotated[bool, RUNNING, Meta(description="The present wound has left its scar.")] = False
    status: Annotated[Status, RUNNING] = "fighting"

    def vet(self) -> None:
        if not sum(self.health) or (self.endurance and not sum(self.endurance)):
            raise Refused("a track cannot be 0 in all three of its parts.")

    @property
    def health_track(self) -> Track:
        return Track(*self.health, self.health_lost)

    @property
    def endurance_track(self) -> Track | None:
        return Track(*self.endurance, self.endurance_lost) if self.endurance else None

    @property
    def seriously_wounded(self) -> bool:
        return self.health_track.in_last_band

    @property
    def exhausted(self) -> bool:
        track = self.endurance_track
        return track is not None and track.in_last_band


class Options(RangeOptions, frozen=True, kw_only=True):
    declare: Annotated[Manner, Meta(description="Slowest first, or all at once.")] = "ordered"


SHEET = Kind("lost-songs.sheet", Sheet, audience=keepers, life=Life.CAMPAIGN)
OPTIONS = Kind("lost-songs.options", Options, audience=EVERYONE, life=Life.CAMPAIGN)
