"""The arithmetic of a blow, shared by the rules and their previews."""

from collections.abc import Iterable

from affray_protocol.text import fold
from affray_server import dice
from affray_server.engine import COMBATANT, Kind, Life, Reader, keepers
from affray_server.kit import conditions, effects, severity
from affray_server.kit.sums import spelled
from affray_server.rulesets.classic.plan import doing
from affray_server.rulesets.classic.sheet import SHEET, Sheet, Weapon

Modifiers = tuple[tuple[str, int], ...]  # each with its reason

NATURAL = 20
AT_A_BACK, AT_THE_HELPLESS = 2, 4

# The insights that a fighter brought to this fight. One that is won here is for the next.
PRIMED = Kind("classic.primed", tuple[str, ...], audience=keepers, life=Life.FIGHT)


def needed(target: Sheet) -> int:
    """The total that hits. Fatigue worsens armour, and a worse armour class is a higher one."""
    return 19 - (target.armor_class + target.fatigue)


def hits(die: int, bonus: int, needs: int) -> bool:
    return die == NATURAL or die + bonus >= needs


def hit_chance(bonus: int, needs: int) -> float:
    return sum(hits(die, bonus, needs) for die in range(1, 21)) / 20


def top_damage(weapon: Weapon) -> int:
    return max(dice.maximum_damage(weapon.damage), 1)


def form(reader: Reader, who: str) -> Modifiers:
    """What an attacker brings to any blow."""
    sheet = reader.need(SHEET, who)
    blind = conditions.attack_modifier(reader, who)
    return ("attack", sheet.attack_bonus), ("fatigue", -sheet.fatigue), ("blinded", blind)


def circumstances(reader: Reader, who: str, target: str, weapon: Weapon) -> Modifiers:
    """What this weapon and this target add."""
    known = (*reader.need(SHEET, who).banes, *(reader.get(PRIMED, who) or ()))
    edge = any(is_like(reader.need(COMBATANT, target).breed, kind) for kind in known)
    helpless = severity.helpless(reader, target)
    running = doing(reader, target) == "retreat" or effects.has(
        reader, target, severity.PANICKED, *conditions.AFRAID
    )
    return (
        (weapon.name, weapon.bonus),
        ("known foe", severity.EDGE * edge),
        ("helpless foe", AT_THE_HELPLESS) if helpless else ("foe's back", AT_A_BACK * running),
    )


def total(modifiers: Modifiers) -> int:
    return sum(amount for _, amount in modifiers)


def in_words(die: int, modifiers: Modifiers) -> str:
    terms = spelled((amount, why) for why, amount in modifiers)
    return f"d20 {die}" + (terms and f"{terms} = {die + total(modifiers)}")


def is_like(breed: str, kind: str) -> bool:
    """Orcs and an Orc chief are both like an Orc."""
    return set(_words(kind)) <= set(_words(breed))


def _words(name: str) -> Iterable[str]:
    return (word.removesuffix("s") for word in fold(name).split())
