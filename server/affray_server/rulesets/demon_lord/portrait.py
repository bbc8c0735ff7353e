"""A sheet as a card shows it."""

from typing import get_args

from affray_protocol.views import Band, Meter, Stat, Tag
from affray_server.engine import Portrait
from affray_server.rulesets.demon_lord.sheet import Attribute, Power, Sheet, Weapon


def portrait(sheet: Sheet) -> Portrait:
    marks = {
        sheet.status: sheet.status != "fighting",
        f"Size {sheet.size}": sheet.size != "1",
        f"{sheet.cover} cover": sheet.cover != "none",
    }
    stats = {"Defense": sheet.defense, "Speed": sheet.speed, "Fortune": sheet.fortune or None}
    details = {name.title(): getattr(sheet, name) for name in get_args(Attribute)} | {
        "Healing rate": sheet.healing_rate,
        "Difficulty": sheet.difficulty,
        "Weapons": "; ".join(map(_weapon, sheet.weapons)) or None,
    }
    for label, entries in (("Talents", sheet.talents), ("Spells", sheet.spells), ("Items", sheet.items)):
        details[label] = "; ".join(_power(sheet, each) for each in entries) or None
    return Portrait(
        meters=(_meter(sheet),),
        stats=tuple(Stat(label, str(value)) for label, value in stats.items() if value is not None),
        tags=tuple(Tag(mark) for mark, holds in marks.items() if holds),
        details=tuple(Stat(label, str(value)) for label, value in details.items() if value is not None),
        npc=sheet.npc,
        out=sheet.status != "fighting",
    )


def _meter(sheet: Sheet) -> Meter:
    health = max(sheet.health, 0)
    alarm = 3 if sheet.damage >= health else 2 if sheet.injured else int(sheet.damage > 0)
    state = "" if sheet.status == "dead" else ("unhurt", "hurt", "injured", "incapacitated")[alarm]
    bands = Band("Health", health // 2), Band("injured", health - health // 2)
    return Meter(
        "Health", health - sheet.damage, health, bands, f"{health}, damage {sheet.damage}", state, alarm
    )


def _weapon(weapon: Weapon) -> str:
    notes = [weapon.damage, f"{weapon.range} range" * (weapon.range != "melee"), "stowed" * weapon.stowed]
    return f"{weapon.name} ({', '.join(filter(None, notes))})"


def _power(sheet: Sheet, power: Power) -> str:
    return f"{power.name} ({sheet.uses_left(power)} of {power.uses})" if power.uses else power.name
