"""Brings what the first release stored up to today's shapes."""

from collections.abc import Mapping

from affray_server.engine import Game, Step, Upgrade
from affray_server.engine.ruleset import Plain
from affray_server.kit.powers import Use
from affray_server.kit.powers.resolver import Apply
from affray_server.kit.powers.rules import RollAmount
from affray_server.rulesets.be67.sheet import Spell


def _plan(plan: Plain, facts: Mapping[str, Plain]) -> Plain:
    """A spell had the one `target`, as an attack has."""
    if plan["action"] == "cast":
        plan["targets"] = [plan.pop("target")]
    return plan


class TakeHold(Step, frozen=True, tag="be67.take-hold"):
    """What the release planned for a failed save against a spell. Nothing else plans it.

    It keeps its tag and rolls in this very step, since dice that were typed for it reach no other.
    """

    caster: str
    victim: str
    spell: Spell

    def run(self, game: Game) -> None:
        use = Use(self.caster, self.spell.as_power, (self.victim,), spell=True)
        if game.active(self.victim):
            RollAmount(self.caster, (self.spell.damage or "0",), Apply(use)).run(game)


UPGRADES = (Upgrade(facts={"be67.plan": _plan}),)
