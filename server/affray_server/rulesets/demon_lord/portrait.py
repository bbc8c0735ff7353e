"""A sheet as a card shows it."""

from typing import get_args

from affray_protocol.views import Band, Meter
from affray_server.engine import Portrait
from affray_server.kit import portraits
from affray_server.rulesets.demon_lord.sheet import Attribute, Power, Sheet, Weapon


def portrait(sheet: Sheet) -> Portrait:
    marks = {
        sheet.status: sheet.status != "fighting",
        f"Size {sheet.size}": sheet.size != "1",
        f"{sheet.cover} cover": sheet.cover != "none",
    }
    stats = {"Defense": str(sheet.defense), "Speed": str(sheet.speed), "Fortune": sheet.fortune}
    return Portrait(
        meters=(_meter(sheet),),
        stats=portraits.stats(stats),
        tags=portraits.tags(marks),
        details=portraits.stats(_details(sheet)),
        npc=sheet.npc,
        out=sheet.status != "fighting",
    )


def _details(sheet: Sheet) -> dict[str, object]:
    powers = {"Talents": sheet.talents, "Spells": sheet.spells, "Items": sheet.items}
    return {
        **{name.title(): str(getattr(sheet, name)) for name in get_args(Attribute)},
        "Healing rate": sheet.healing_rate,
        "Difficulty": sheet.difficulty,
        "Weapons": "; ".join(map(_weapon, sheet.weapons)),
        **{label: "; ".join(_power(sheet, each) for each in entries) for label, entries in powers.items()},
    }


def _meter(sheet: Sheet) -> Meter:
    health = max(sheet.health, 0)
    alarm = 3 if sheet.damage >= health else 2 if sheet.injured else int(sheet.damage > 0)
    state = (
        portraits.FALLEN if sheet.status == "dead" else ("unhurt", "hurt", "injured", "incapacitated")[alarm]
    )
    bands = Band("Health", health // 2), Band("injured", health - health // 2)
    text = f"{health}, with {sheet.damage} damage" if sheet.damage else str(health)
    return Meter("Health", health - sheet.damage, health, bands, text, state, alarm)


def _weapon(weapon: Weapon) -> str:
    notes = [weapon.damage, f"{weapon.range} range" * (weapon.range != "melee"), "stowed" * weapon.stowed]
    return f"{weapon.name} ({', '.join(filter(None, notes))})"


def _power(sheet: Sheet, power: Power) -> str:
    return f"{power.name} ({sheet.uses_left(power)} of {power.uses})" if power.uses else power.name
