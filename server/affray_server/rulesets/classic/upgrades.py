"""From what the first release stored, where a spell had one target and a step of its own."""

from collections.abc import Mapping

from affray_server.engine import Upgrade
from affray_server.engine.ruleset import Plain


def _with_targets(stored: Plain) -> Plain:
    target = stored.pop("target", "")
    return stored | {"targets": [target] if target else []}


def _plan(plan: Plain, _: Mapping[str, Plain]) -> Plain:
    return _with_targets(plan) if plan["action"] == "cast" else plan


def _spell_roll(step: Plain) -> Plain:
    """It becomes the step that rolls, so that dice which are being typed for it still count."""
    spell = step["spell"]
    use = {"who": step["who"], "power": spell, "targets": [step["target"]], "spell": True}
    rolls = [spell.get("damage") or spell["heals"]]
    return {
        "step": "roll-amount",
        "who": step["who"],
        "rolls": rolls,
        "then": {"step": "apply-power", "use": use},
    }


UPGRADES = (
    Upgrade(
        facts={"classic.plan": _plan},
        steps={"classic.cast": _with_targets, "classic.work-spell": _spell_roll},
    ),
)
