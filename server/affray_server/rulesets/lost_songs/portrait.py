"""A sheet as a card shows it."""

from affray_protocol.views import Band, Meter, Stat, Tag
from affray_server.engine import Portrait
from affray_server.rulesets.lost_songs.sheet import Sheet, Track


def portrait(sheet: Sheet) -> Portrait:
    meters = [_meter("Health", sheet.health_track, ("unhurt", "bruised", "wounded", "seriously wounded"))]
    if track := sheet.endurance_track:
        meters.append(_meter("Endurance", track, ("fresh", "fresh", "winded", "exhausted")))
    marks = {sheet.status: sheet.status != "fighting", "shield": sheet.shield, "ranged": sheet.ranged}
    details = {
        "Combat dice": sheet.combat_dice,
        "Stomach": sheet.stomach,
        "Withstand": sheet.withstand if sheet.endurance else None,
        "Morale": sheet.morale,
        "Grit": sheet.grit,
        "Muscle": sheet.muscle,
        "Scars": "; ".join(sheet.scars) or None,
    }
    return Portrait(
        meters=tuple(meters),
        stats=(Stat("Attack", str(sheet.attack)), Stat("AC", str(sheet.armor_class))),
        tags=tuple(Tag(mark) for mark, holds in marks.items() if holds),
        details=tuple(Stat(label, str(value)) for label, value in details.items() if value is not None),
        npc=sheet.morale is not None,
        out=sheet.status != "fighting",
    )


def _meter(label: str, track: Track, states: tuple[str, str, str, str]) -> Meter:
    depth = sum((track.lost > 0, track.drained > 0, track.in_last_band or track.spent))
    bands = Band(label, track.value), Band("buffer", track.buffer), Band(states[3], track.last_band)
    alarm = 3 if track.spent else max(depth - 1, 0)
    return Meter(label, track.left, track.total, bands, state=states[depth], alarm=alarm)
