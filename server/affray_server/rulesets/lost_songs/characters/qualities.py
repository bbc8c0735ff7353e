"""The six qualities. Each is a pool that can be drained, and gives a defence that never changes."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from affray_protocol.prompts import Answer, Choice, Option
from affray_protocol.text import fold
from affray_server.engine import Reader, Refused
from affray_server.rulesets.lost_songs.sheet import QUALITIES, SHEET, Quality, Sheet, Track

SAVE = 20
USUAL_LAST_BAND = 6
MYSTICAL: tuple[Quality, ...] = ("wits", "nerve", "wyrd")  # the others' defences have fields of their own
POOLS: Mapping[Quality, str] = {
    "muscle": "Endurance",
    "finesse": "Speed",
    "grit": "Health",
    "wits": "Sanity",
    "nerve": "Patience",
    "wyrd": "Fate",
}
LOSSES: Mapping[Quality, str] = {"grit": "health_lost", "muscle": "endurance_lost"}  # of the track above each
QUALITY_FIELD = Choice(
    "quality", "Quality", tuple(Option(each, each.title(), hint=POOLS[each]) for each in QUALITIES)
)


class Standing(NamedTuple):
    quality: Quality
    value: int
    lowest: int  # the lowest of its three dice: the pool's last band
    defence: int
    drained: int

    @property
    def current(self) -> int:
        return max(self.value - self.drained, 0)

    @property
    def in_last_band(self) -> bool:
        return self.drained > max(self.value - self.lowest, 0)

    def __str__(self) -> str:
        return f"{self.value} ({self.lowest}/{self.defence})"


def by_quality(figures: Mapping[str, int]) -> Counter[str]:
    """A copy of one of the sheet's lists, however its names were typed."""
    return Counter({fold(name): figure for name, figure in figures.items()})


def figure_for(figures: Mapping[str, int], quality: Quality, otherwise: int = 0) -> int:
    """One figure of such a list, without a copy of it."""
    found = otherwise
    for name, figure in figures.items():
        if (name if name in QUALITIES else fold(name)) == quality:
            found = figure
    return found


def adding(figures: Mapping[str, int], quality: Quality, amount: int) -> dict[str, int]:
    """Such a list with one figure changed. None goes below 0, and a 0 is left out."""
    after = by_quality(figures)
    after[quality] += amount
    return dict(+after)


def track_over(sheet: Sheet, quality: Quality) -> Track | None:
    return sheet.health_track if quality == "grit" else sheet.endurance_track if quality == "muscle" else None


def standing(sheet: Sheet, quality: Quality) -> Standing | None:
    """None where the sheet neither lists the quality, nor has a track to tell it from."""
    value: int | None = getattr(sheet, quality)
    fixed = {"muscle": sheet.withstand, "grit": sheet.stomach, "finesse": sheet.armor_class - sheet.armor}
    if track := track_over(sheet, quality):
        value = track.buffer + track.last_band if value is None else value
        return Standing(quality, value, track.last_band, fixed[quality], track.drained)
    if value is None:
        return None
    lowest = figure_for(sheet.lowest, quality, min(USUAL_LAST_BAND, value))
    defence = fixed.get(quality, figure_for(sheet.defences, quality, value - lowest))
    return Standing(quality, value, lowest, defence, figure_for(sheet.drained, quality))


def resized(sheet: Sheet, pool: Standing, value: int) -> dict[str, Any]:
    """The changes to a sheet that give a quality a new value, and keep its defence as it was."""
    if pool.quality not in MYSTICAL:
        return {pool.quality: value}
    return {pool.quality: value, "defences": {**by_quality(sheet.defences), pool.quality: pool.defence}}


def need_standing(reader: Reader, who: str, quality: Quality) -> Standing:
    if found := standing(reader.need(SHEET, who), quality):
        return found
    raise Refused(f"{reader.name(who)}'s sheet lists no {quality.title()}. Set that value first.")


def chosen_quality(answer: Answer) -> Quality:
    return cast(Quality, answer.text("quality"))


def primary(sheet: Sheet) -> str:
    """The quality with the most Core Points, if any has one."""
    core = {fold(name): points for name, points in sheet.core.items()}
    return max(core, key=core.__getitem__) if any(core.values()) else ""


def primary_value(sheet: Sheet, quality: Quality) -> int:
    """Its Core Value if it is the primary quality, and else 0."""
    return by_quality(sheet.core)[quality] if primary(sheet) == quality else 0


def save(name: str, die: int, defence: int, core: int) -> tuple[bool, str]:
    """Whether a save is made, and its sum."""
    total, bonus = die + defence + core, f" + {core} (core)" * bool(core)
    return total >= SAVE, f"{name} save: {die} + {defence}{bonus} = {total} against {SAVE}"
