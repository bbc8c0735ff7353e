"""From what the first release stored, where a spell had one target and its casting rolled its dice."""

from collections.abc import Mapping

from affray_server.engine import Game, Upgrade
from affray_server.engine.ruleset import Plain
from affray_server.kit.powers import Use
from affray_server.kit.powers.resolver import Apply
from affray_server.kit.powers.rules import RollAmount
from affray_server.rulesets.classic.deeds import Cast


class CastBeingRolled(Cast, frozen=True, tag="classic.cast-being-rolled"):
    """It rolls in this very step, since the dice that were typed for it reach no other."""

    def work(self, game: Game, use: Use) -> None:
        if roll := use.power.damage or use.power.heals:
            RollAmount(use.who, (roll,), Apply(use)).run(game)
        else:
            super().work(game, use)


def _with_targets(stored: Plain) -> Plain:
    target = stored.pop("target", "")
    return stored | {"targets": [target] if target else []}


def _plan(plan: Plain, _: Mapping[str, Plain]) -> Plain:
    return _with_targets(plan) if plan["action"] == "cast" else plan


def _agenda(steps: Plain, _: Mapping[str, Plain]) -> Plain:
    match steps:
        case [*rest, {"step": "classic.cast"} as cast, {"asked": [{"step": "type-dice"}]} as question]:
            return [*rest, _with_targets(cast) | {"step": "classic.cast-being-rolled"}, question]
    return steps


UPGRADES = (Upgrade(facts={"classic.plan": _plan, "agenda": _agenda}, steps={"classic.cast": _with_targets}),)
