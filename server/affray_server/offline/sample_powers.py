"""Powers and defences to put on any game's sheets, so that the checks do not depend on its scenarios."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_server.content.scenarios import Scenario
from affray_server.content.sheets import as_text, revised
from affray_server.engine.sheet_fields import sheet_fields
from affray_server.kit.powers import PowerGame

# They run out, so that a fight still ends.
_POWERS = (
    "Sample blast, damage 1d6, type fire, save {save}, half, targets all, uses 2",
    "Sample lull, effect asleep, duration 1d2, targets 2d4 hd, uses 1",
    "Sample grip, effect held, duration 1, save {save}, targets 2, uses 1",
    "Sample salve, heals 1d6, uses 1",
    "Sample wish, targets all, uses 1",
)
_UNUSED = "Sample secret, damage 9d6, type acid, uses 1"
_SAVE_SHIFT = 3
_MOST_ALIKE = 3  # more of one kind only slow the checks


def with_sample_powers(scenario: Scenario) -> Scenario:
    """Everybody gets those that the game's entries can say. A game without powers is left as it is."""
    if not isinstance(ruleset := scenario.ruleset, PowerGame):
        return scenario
    lineup = []
    for entry, sheet in scenario.combatants:
        armed = sheet
        for power in _POWERS:
            with suppress(Refused):
                line = power.format(save=next(iter(ruleset.saves), "luck"))
                armed = revised(armed, {"powers": (*armed.powers, line)})
        lineup.append((replace(entry, count=min(entry.count, _MOST_ALIKE)), armed))
    return scenario._replace(combatants=lineup)


def other_secrets(ruleset: PowerGame[Any], sheet: Any) -> Iterator[tuple[str, str]]:
    """Fields of a sheet that only its keepers may know, each with another value, as it would be typed."""
    yield "immune", as_text(() if sheet.immune else ("fire", "asleep", "held"))
    yield "resists", as_text(() if sheet.resists else ("fire", "magic"))
    yield "harmed_only_by", "" if sheet.harmed_only_by else "silver"
    yield "powers", "\n".join([*map(as_text, sheet.powers), _UNUSED])
    saves = ruleset.saves or ("luck",)
    needed = [ruleset.save_target(sheet, save) for save in saves]
    for name, field in sheet_fields(type(sheet)).items():
        if name == "saves" and isinstance(sheet.saves, dict):
            yield (
                name,
                as_text({save: abs(n - _SAVE_SHIFT) + 1 for save, n in zip(saves, needed, strict=True)}),
            )
        elif type(value := getattr(sheet, name)) is int and "save" in name and not field.running:
            yield name, str(value + _SAVE_SHIFT)
