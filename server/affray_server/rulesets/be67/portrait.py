"""A sheet as a card shows it."""

from affray_protocol.views import Band, Meter, Stat, Tag
from affray_server.engine import Portrait
from affray_server.kit.severity import EDGE
from affray_server.rulesets.be67.arithmetic import armor_class
from affray_server.rulesets.be67.sheet import SCORES, Sheet


def portrait(sheet: Sheet) -> Portrait:
    meters = [_hit_points(sheet)]
    stats = [Stat("AC", str(armor_class(sheet)))]
    if not sheet.npc:
        meters.append(Meter("Funk", sheet.funk_left, sheet.funk))
        stats.append(Stat("XP", str(sheet.xp)))
    tags = (
        (sheet.status != "fighting") * sheet.status,
        sheet.vehicle,
        sheet.nickname and f"“{sheet.nickname}”",
    )
    return Portrait(
        meters=tuple(meters),
        stats=tuple(stats),
        tags=tuple(Tag(tag) for tag in tags if tag),
        details=tuple(Stat(label, str(value)) for label, value in _details(sheet).items() if value),
        npc=sheet.npc,
        out=sheet.status != "fighting",
    )


def _hit_points(sheet: Sheet) -> Meter:
    left, most = sum(sheet.left), sum(sheet.hit_points)
    if sheet.is_group:
        members = len(sheet.hit_points)
        bands = tuple(Band(f"member {n}", each) for n, each in enumerate(sheet.hit_points, 1))
        state = f"{sheet.standing} of {members} standing"
        return Meter("Hit points", left, most, bands, state=state, alarm=_alarm(sheet.standing, members))
    alarm = _alarm(left, most)
    return Meter("Hit points", left, most, state=("unhurt", "hurt", "badly hurt", "dead")[alarm], alarm=alarm)


def _alarm(left: int, most: int) -> int:
    return (left < most) + (left * 2 <= most) + (left == 0)


def _details(sheet: Sheet) -> dict[str, object]:
    edges = (*sheet.edges, *(f"{breed} (once)" for breed in sheet.edges_once))
    return {label: getattr(sheet, score) for score, label in SCORES.items()} | {
        "Level": sheet.level,
        "Attack": f"{sheet.attack:+}",
        "Weapons": ", ".join(f"{each.name} d{sheet.mastery_die(each)}" for each in sheet.weapons),
        "Skills": ", ".join(f"{name} {bonus:+}" for name, bonus in sheet.skills.items()),
        "Saves": ", ".join([str(sheet.save), *(f"{name} {target}" for name, target in sheet.saves.items())]),
        "Spells": ", ".join(each.name + ("" if sheet.can_cast(each) else " (used)") for each in sheet.spells),
        "Morale": sheet.morale,
        "Breed": sheet.breed,
        f"+{EDGE} against": ", ".join(edges),
        "Awards": ", ".join(name + (f" ×{n}" if n > 1 else "") for name, n in sheet.awards.items()),
    }
