"""What Core Points add, after the manner of D&D's ability bonuses.

A bonus is worked out when it counts and is never written into the sheet, whose figures stay the base.
"""

from collections.abc import Mapping

from affray_server.engine import Reader
from affray_server.rulesets.lost_songs.characters.qualities import figure_for
from affray_server.rulesets.lost_songs.sheet import SHEET, Quality, Sheet

ADDS_TO: Mapping[Quality, str] = {
    "muscle": "melee attack and damage, and Withstand saves",
    "finesse": "armour class, shots and Finesse saves",
    "grit": "Stomach saves, and Health at each new level",
    "wits": "skill points at each new level",
    "nerve": "saves against magic and provocation",
    "wyrd": "allies' morale and Wyrd saves",
}


def attack(sheet: Sheet, *, shot: bool) -> int:
    return sheet.attack + figure_for(sheet.core, "finesse" if shot else "muscle")


def damage_bonus(sheet: Sheet, *, shot: bool) -> int:
    return 0 if shot else figure_for(sheet.core, "muscle")


def armor_class(sheet: Sheet) -> int:
    return sheet.armor_class + figure_for(sheet.core, "finesse")


def save_bonus(sheet: Sheet, quality: Quality) -> int:
    """Nerve guards against magic, as Wisdom does. The source gives Wits its own benefits."""
    return figure_for(sheet.core, "nerve" if quality == "wits" else quality)


def morale_bonus(reader: Reader, who: str) -> int:
    """The best Core Value in Wyrd among the allies who still fight in the open."""
    return max(
        (figure_for(reader.need(SHEET, each.id).core, "wyrd") for each in reader.allies(who)), default=0
    )
