"""A sheet as a card shows it."""

from affray_protocol.views import Band, Meter, Stat
from affray_server.engine import Portrait
from affray_server.kit import portraits
from affray_server.kit.severity import EDGE
from affray_server.rulesets.be67.arithmetic import armor_class
from affray_server.rulesets.be67.sheet import SCORES, Sheet, Weapon


def portrait(sheet: Sheet) -> Portrait:
    meters = [_hit_points(sheet)]
    stats = [Stat("AC", str(armor_class(sheet)))]
    if not sheet.npc:
        meters.append(Meter("Funk", sheet.funk_left, sheet.funk))
        stats.append(Stat("XP", str(sheet.xp)))
    tags = {sheet.status: sheet.status != "fighting", sheet.vehicle: sheet.vehicle}
    return Portrait(
        meters=tuple(meters),
        stats=tuple(stats),
        tags=portraits.tags(tags) + portraits.nickname(sheet.nickname),
        details=(*portraits.stats(_details(sheet)), *sheet.power_details(sheet.entries)),
        npc=sheet.npc,
        out=sheet.status != "fighting",
        notes=sheet.notes,
    )


def _hit_points(sheet: Sheet) -> Meter:
    left, most = sum(sheet.left), sum(sheet.hit_points)
    if not sheet.is_group:
        return portraits.hit_points(left, most)
    members = len(sheet.hit_points)
    bands = tuple(Band(f"member {n}", each) for n, each in enumerate(sheet.hit_points, 1))
    state, alarm = f"{sheet.standing} of {members} standing", portraits.alarm(sheet.standing, members)
    return Meter("Hit points", left, most, bands, state=state, alarm=alarm)


def weapon_in_words(sheet: Sheet, weapon: Weapon) -> str:
    rider = weapon.rider(weapon.name)
    more = rider.summary if rider else ", ".join(filter(None, [weapon.type, weapon.note]))
    return f"d{sheet.mastery_die(weapon)}{more and f' ({more})'}"


def _details(sheet: Sheet) -> dict[str, object]:
    edges = (*sheet.edges, *(f"{breed} (once)" for breed in sheet.edges_once))
    return {label: getattr(sheet, score) for score, label in SCORES.items()} | {
        "Level": sheet.level,
        "Attack": f"{sheet.attack:+}",
        "Weapons": ", ".join(f"{each.name} {weapon_in_words(sheet, each)}" for each in sheet.weapons),
        "Skills": ", ".join(f"{name} {bonus:+}" for name, bonus in sheet.skills.items()),
        "Saves": ", ".join([str(sheet.save), *(f"{name} {target}" for name, target in sheet.saves.items())]),
        "Morale": sheet.morale,
        "Breed": sheet.breed,
        f"+{EDGE} against": ", ".join(edges),
        "Awards": ", ".join(name + (f" ×{n}" if n > 1 else "") for name, n in sheet.awards.items()),
    }
