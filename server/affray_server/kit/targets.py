"""Choosing a foe. Most fighters keep to one, so the choice starts on the last."""

from affray_protocol.prompts import Action, Choice, Field
from affray_server.engine import Change, Kind, Life, Sight, keepers, options_for
from affray_server.kit.forms import NO_FOE, one_of

LAST_TARGET = Kind("last-target", str, audience=keepers, life=Life.FIGHT)


def aimed_at(who: str, target: str) -> list[Change]:
    return [LAST_TARGET.put(who, target)] if target else []


def last_target(sight: Sight, who: str) -> str:
    return sight.get(LAST_TARGET, who) or ""


def foe_field(sight: Sight, who: str, *, optional: bool = False) -> Choice:
    foes = options_for(sight.foes(who))
    return one_of("target", "Target", foes, optional=optional, likely=last_target(sight, who))


def at_a_foe(id: str, label: str, sight: Sight, who: str, *fields: Field, disabled: str = "") -> Action:
    """An action whose target is any foe in sight."""
    target = foe_field(sight, who)
    if reason := disabled or ("" if target.options else NO_FOE):
        return Action(id, label, disabled=reason)
    return Action(id, label, (target, *fields))
