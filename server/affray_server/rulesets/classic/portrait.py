"""A sheet as a card shows it."""

from affray_protocol.text import counted
from affray_protocol.views import Meter, Stat, Tag
from affray_server.engine import Portrait
from affray_server.rulesets.classic.sheet import Sheet

_STATES = ("unhurt", "wounded", "badly wounded", "dead")


def portrait(sheet: Sheet) -> Portrait:
    left = sheet.hit_points_left
    alarm = sum((left < sheet.hit_points, left * 2 <= sheet.hit_points, left <= 0))
    meters = [Meter("Hit points", left, sheet.hit_points, state=_STATES[alarm], alarm=alarm)]
    if not sheet.tireless:
        state = f"fatigue {-sheet.fatigue}" if sheet.fatigue else "fresh"
        meters.append(
            Meter("Endurance", sheet.endurance_left, sheet.con, state=state, alarm=min(sheet.fatigue, 2))
        )
    tags = [Tag(sheet.status)] if sheet.status != "fighting" else [Tag("tiring")] if sheet.fatigue else []
    tags += [Tag(f"“{sheet.nickname}”", "A nickname.")] if sheet.nickname else []
    return Portrait(
        meters=tuple(meters),
        stats=(
            Stat("Attack", f"{sheet.attack_bonus - sheet.fatigue:+}"),
            Stat("AC", str(sheet.armor_class + sheet.fatigue)),
        ),
        tags=tuple(tags),
        details=tuple(Stat(label, str(value)) for label, value in _details(sheet).items() if value),
        npc=sheet.morale is not None,
        out=sheet.status != "fighting",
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
