"""A sheet as a card shows it."""

from msgspec.structs import replace

from affray_protocol.text import counted
from affray_protocol.views import Card, Meter, Stat
from affray_server.engine import Portrait
from affray_server.kit import portraits
from affray_server.kit.powers import Power
from affray_server.rulesets.classic.entries import Weapon
from affray_server.rulesets.classic.sheet import Sheet
from affray_server.rulesets.classic.turning import UNDEAD

TIRING = "tiring"


def portrait(sheet: Sheet) -> Portrait:
    meters = [portraits.hit_points(sheet.hit_points_left, sheet.hit_points)]
    if not sheet.tireless:
        state = f"fatigue {-sheet.fatigue}" if sheet.fatigue else "fresh"
        meters.append(
            Meter("Endurance", sheet.endurance_left, sheet.con, state=state, alarm=min(sheet.fatigue, 2))
        )
    out = sheet.status != "fighting"
    return Portrait(
        meters=tuple(meters),
        stats=(
            Stat("Attack", f"{sheet.attack_bonus - sheet.fatigue:+}"),
            Stat("AC", str(sheet.armor_class + sheet.fatigue)),
        ),
        tags=portraits.tags({sheet.status: out, TIRING: sheet.fatigue and not out, UNDEAD: sheet.undead})
        + portraits.nickname(sheet.nickname),
        details=portraits.stats(_details(sheet)) + sheet.power_details((*_castable(sheet), *sheet.powers)),
        npc=sheet.morale is not None,
        out=out,
        notes=sheet.notes,
    )


def without_fatigue(card: Card, sheet: Sheet | None) -> Card:
    """For a table that has turned it off. `sheet` is None if the viewer may not see it."""
    card = replace(card, tags=tuple(tag for tag in card.tags if tag.label != TIRING))
    if sheet is None:
        return card
    fresh = portrait(replace(sheet, tireless=True))
    return replace(card, meters=fresh.meters, stats=fresh.stats, details=fresh.details)


def _castable(sheet: Sheet) -> list[Power]:
    return list({spell.name: spell.power for spell in sheet.spells_left}.values())


def _weapon(sheet: Sheet, weapon: Weapon) -> str:
    shots = sheet.shots_left(weapon)
    return weapon.summary + ("" if shots is None else f" ({shots} of {weapon.shots} left)")


def _details(sheet: Sheet) -> dict[str, object]:
    fresh = 0 if sheet.tireless else max(sheet.free_rounds - sheet.strain, 0)
    weapons = (_weapon(sheet, each) for each in sheet.weapons)
    slots = (
        f"level {level}: {left}" for level, left in sheet.slots_left.items() if sheet.all_slots[level - 1]
    )
    return {
        "Class": sheet.character_class,
        "Level": sheet.level,
        "Hit dice": sheet.hit_dice,
        "Attacks" if sheet.routine else "Weapons": ", ".join(weapons),
        "Damage": sheet.damage_bonus and f"{sheet.damage_bonus:+}",
        "Saves": ", ".join(f"{save} {needs}" for save, needs in sheet.save_targets.items()),
        "Slots left": ", ".join(slots),
        "Spells left": ", ".join(spell.name for spell in sheet.spells_left),
        "Fresh for": fresh and counted(fresh, "round"),
        "Morale": sheet.morale,
        "XP value": sheet.xp_value,
        "XP": sheet.xp,
        "Fame": sheet.fame,
        "+4 next time against": ", ".join(sheet.insights),
        "+4 against": ", ".join(sheet.banes),
    }
