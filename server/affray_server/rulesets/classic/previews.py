"""What an attack or a spell would do, as far as one viewer knows."""

from affray_server import dice
from affray_server.dice import odds
from affray_server.engine import Sight
from affray_server.rulesets.classic import figures
from affray_server.rulesets.classic.sheet import SHEET, Spell, Weapon


def attack(sight: Sight, who: str, target: str, weapons: tuple[Weapon, ...]) -> list[str]:
    return [_blow(sight, who, target, weapon) for weapon in weapons]


def spell(sight: Sight, cast: Spell, target: str) -> list[str]:
    effect = "The GM says what it does."
    if roll := cast.damage or cast.heals:
        mean = _mean(roll) if sight.options.odds else None
        average = "" if mean is None else f", {mean:.1f} on average"
        effect = f"{sight.name(target)} {'takes' if cast.damage else 'regains'} {roll}{average}."
    return [effect, "The spell is lost if you are hit before your side acts."]


def _blow(sight: Sight, who: str, target: str, weapon: Weapon) -> str:
    bonus = figures.total(figures.form(sight, who) + figures.circumstances(sight, who, target, weapon))
    line, theirs = f"{weapon.name}: d20{bonus:+}, damage {weapon.damage}.", sight.get(SHEET, target)
    if theirs is None:
        return f"{line} A roll of 10 hits AC {9 - bonus} or worse."
    needs = figures.needed(theirs)
    line += f" {needs} hits."
    if not sight.options.odds:
        return line
    chance, mean = figures.hit_chance(bonus, needs), _mean(weapon.damage)
    if mean is None:
        return f"{line} Chance {odds.percent(chance)}."
    expected = (chance - 1 / 20) * mean + figures.top_damage(weapon) / 20
    return f"{line} Chance {odds.percent(chance)}; {expected:.1f} damage expected, before any echo."


def _mean(roll: str) -> float | None:
    """A result under 1 counts as 1. None if the dice are too many to weigh."""
    try:
        return float(sum(max(total, 1) * chance for total, chance in odds.distribution(roll).items()))
    except dice.DiceError:
        return None
