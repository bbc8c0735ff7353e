"""The starter list of spells, whose figures are in spells.toml."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from affray_protocol.text import fold, hint
from affray_server.engine import Refused
from affray_server.rulesets.classic.entries import Spell
from affray_server.rulesets.classic.tables import CLASSES, CharacterClass


@cache
def _listed() -> dict[str, dict[str, Any]]:
    spells = tomllib.loads((files(__package__) / "spells.toml").read_text(encoding="utf-8"))
    return {fold(name): {"name": name, **figures} for name, figures in spells.items()}


@lru_cache(maxsize=1024)
def starter_spell(name: str, character_class: CharacterClass | None, caster_level: int) -> Spell:
    """As a caster of this class and level casts it."""
    if fold(name) not in _listed():
        names = [each["name"] for each in _listed().values()]
        raise Refused(f'spellbook: the starter list has no "{name}". {hint(name, names)}')
    figures = dict(_listed()[fold(name)])
    levels = figures.pop("levels")
    darts = 1 + (caster_level - 1) // 5 * 2
    figures["damage"] = figures.get("damage", "").format(level=caster_level, darts=darts)
    return Spell(**figures, level=levels.get(character_class) or min(levels.values()))


def castable(character_class: CharacterClass, level: int) -> tuple[str, ...]:
    """The names of the class's spells for which it has slots at this level, the lowest first."""
    slots = CLASSES[character_class].slots(level)
    levels = {each["name"]: each["levels"].get(character_class) for each in _listed().values()}
    return tuple(name for at, count in enumerate(slots, 1) if count for name in levels if levels[name] == at)
