"""What a stat line says besides its figures, as far as it is certain: saves, riders and special attacks."""

import re

from msgspec.structs import replace

from affray_server.kit.powers import Power
from affray_server.kit.printed import power_of
from affray_server.rulesets.classic.entries import POISON, Weapon
from affray_server.rulesets.classic.tables import CLASSES, NORMAL_HUMAN, SAVES
from affray_server.statlines import Attack, Entry, Special, specials_of

_FIVE_SAVES = re.compile(r"\b" + ",? ?".join(rf"{letter} ?([1-9]|1[0-9]|20)" for letter in "DWPBS") + r"\b")
_SAVES_AS = re.compile(
    r"\b(?:sv|saves?(?: as)?|s(?=:)):? ?(?:(n[mh]|normal (?:hu)?man)"
    r"|(f|fighter|c|cleric|mu?|magic[- ]user|t|thief)[ :]{0,2}([0-9]{1,2}))\b",
    re.IGNORECASE,
)
_MISSILE = re.compile(r"bow\b|sling|javelin|dart|spike|boulder|\brock|thrown")


def saves(entry: Entry) -> dict[str, int]:
    """From `D12 W13 P14 B15 S16` or `Save F2`; empty if it prints neither."""
    if found := _FIVE_SAVES.search(entry.notes):
        row = tuple(map(int, found.groups()))
    elif not (found := _SAVES_AS.search(entry.notes)):
        return {}
    elif found[1] or not int(found[3]):
        row = NORMAL_HUMAN
    else:
        row = next(each for name, each in CLASSES.items() if name[0] == found[2][0].lower()).saves(
            int(found[3])
        )
    return dict(zip(SAVES, row, strict=True))


def is_undead(entry: Entry) -> bool:
    return bool(re.search(r"^\W*undead:", entry.notes, re.IGNORECASE | re.MULTILINE))


def attacks(entry: Entry) -> tuple[tuple[Weapon, ...], tuple[Power, ...], list[str]]:
    """Its weapons, its powers, and the words of what no rule plays. A weapon carries one rider."""
    specials = specials_of(entry, levels=True)
    powers = [each for each in specials if not each.rides_on]
    apart = {each.name.lower() for each in powers if each.damage}
    routines: list[list[Weapon]] = []
    played: list[Special | None] = []
    idle: list[str] = []
    for routine in entry.routines:
        routines.append([])
        for blow in routine:
            rider = next((each for each in specials if each.certain and blow.name in each.rides_on), None)
            if blow.name not in apart and (blow.damage or rider):
                routines[-1].append(_weapon(blow, rider))
                played.append(rider)
            elif instead := next((each for each in specials if each.explains(blow)), None):
                powers += [instead] * (instead not in powers)
            else:
                idle.append(blow.name)
    unplayed = [each.text for each in specials if each not in powers and each not in played]
    return (
        _named(list(filter(None, routines))),
        tuple(map(power_of, powers)),
        [*unplayed, *dict.fromkeys(idle)],
    )


def _named(routines: list[list[Weapon]]) -> tuple[Weapon, ...]:
    """Where there is a choice, each routine is named after its blows."""
    if len(routines) < 2:
        return tuple(routines[0]) if routines else ()
    named: dict[str, list[Weapon]] = {}
    for blows in routines:
        name = "/".join(dict.fromkeys(each.name for each in blows))[:55]
        named[f"{name} {len(named) + 1}" if name in named else name] = blows
    return tuple(replace(each, routine=name) for name, blows in named.items() for each in blows)


def _weapon(blow: Attack, rider: Special | None) -> Weapon:
    weapon = Weapon(blow.name[:60], blow.damage or "0", missile=bool(_MISSILE.search(blow.name)))
    if rider is None:
        return weapon
    return replace(
        weapon,
        poison=rider.type == POISON,
        save=rider.save,
        extra=rider.damage,
        half=rider.half,
        effect=rider.effect,
        duration=rider.duration,
    )
