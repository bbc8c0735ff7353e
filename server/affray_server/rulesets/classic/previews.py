"""What an attack or a spell would do, as far as one viewer knows."""

from affray_server.dice import odds
from affray_server.engine import Sight
from affray_server.kit.previews import mean, on_average
from affray_server.rulesets.classic import figures
from affray_server.rulesets.classic.sheet import SHEET, Spell, Weapon


def attack(sight: Sight, who: str, target: str, weapons: tuple[Weapon, ...]) -> list[str]:
    return [_blow(sight, who, target, weapon) for weapon in weapons]


def spell(sight: Sight, cast: Spell, target: str) -> list[str]:
    effect = "The GM says what it does."
    if roll := cast.damage or cast.heals:
        average = on_average(sight, roll, at_least=1)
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
    chance, damage = figures.hit_chance(bonus, needs), mean(sight, weapon.damage, at_least=1)
    if damage is None:
        return f"{line} Chance {odds.percent(chance)}."
    expected = (chance - 1 / 20) * damage + figures.top_damage(weapon) / 20
    return f"{line} Chance {odds.percent(chance)}; {expected:.1f} damage expected, before any echo."
