"""From what the first release stored, in which this game resolved its own powers."""

from collections.abc import Mapping

from affray_protocol.text import fold
from affray_server.engine import THE_GM, Upgrade
from affray_server.engine.ruleset import Plain

# Spelled out, since what an upgrade makes of an old commit must never change.
_CONDITIONS = (
    *("asleep", "sleep", "paralysed", "paralyzed", "paralysis", "held", "hold", "petrified", "petrification"),
    *("stunned", "frightened", "fear", "turned", "charmed", "charm", "blinded", "blindness", "festering"),
    *("slowed", "lagging", "dead"),
)


def _entry(entry: Plain) -> Plain:
    """An effect was only words. Those that name a condition must not disable or kill without a save."""
    if fold(entry.get("effect", "")) in _CONDITIONS:
        return entry | {"effect": "", "note": entry["effect"]}
    return entry


def _sheet(sheet: Plain, facts: Mapping[str, Plain]) -> Plain:
    return sheet | {key: list(map(_entry, sheet[key])) for key in ("specials", "spells") if key in sheet}


def _targets(step: Plain) -> list[str]:
    return list(filter(None, [step.pop("target")]))


def _cast_spell(step: Plain) -> Plain:
    targets = _targets(step)
    return step | {"targets": targets}


def _take_effect(step: Plain) -> Plain:
    use = {"who": step["who"], "power": _entry(step["power"]), "targets": _targets(step)}
    return {"step": "use-power", "use": use | {"spell": step["verb"] == "casts"}}


def _give_effect(step: Plain) -> Plain:
    use = {"who": step["who"], "power": {"name": step["power"]}, "targets": _targets(step)}
    return {"step": "rule-on-power", "actor": THE_GM, "use": use}


def _resist(step: Plain) -> Plain:
    return {
        "step": "lost-songs.tear-mana",
        "who": step["who"],
        "targets": [step["who"]],
        "damage": step["damage"],
    }


UPGRADES = (
    Upgrade(
        facts={"lost-songs.sheet": _sheet},
        steps={
            "lost-songs.cast-spell": _cast_spell,
            "lost-songs.take-effect": _take_effect,
            "lost-songs.give-effect": _give_effect,
            "lost-songs.resist": _resist,
        },
    ),
)
