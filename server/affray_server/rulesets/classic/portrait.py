"""A sheet as a card shows it."""

from affray_protocol.text import counted
from affray_protocol.views import Meter, Stat
from affray_server.engine import Portrait
from affray_server.kit import portraits
from affray_server.rulesets.classic.sheet import Sheet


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
        tags=portraits.tags({sheet.status: out, "tiring": sheet.fatigue and not out})
        + portraits.nickname(sheet.nickname),
        details=portraits.stats(_details(sheet)),
        npc=sheet.morale is not None,
        out=out,
        notes=sheet.notes,
    )


def _details(sheet: Sheet) -> dict[str, object]:
    fresh = 0 if sheet.tireless else max(sheet.free_rounds - sheet.strain, 0)
    weapons = (f"{each.name} {each.damage}" for each in sheet.weapons)
    return {
        "Attacks" if sheet.routine else "Weapons": ", ".join(weapons),
        "Spells left": ", ".join(spell.name for spell in sheet.spells_left),
        "Fresh for": fresh and counted(fresh, "round"),
        "Morale": sheet.morale,
        "XP value": sheet.xp_value,
        "XP": sheet.xp,
        "Fame": sheet.fame,
        "+4 next time against": ", ".join(sheet.insights),
        "+4 against": ", ".join(sheet.banes),
    }
