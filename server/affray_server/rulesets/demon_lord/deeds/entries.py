"""Deeds that use an entry of the sheet: a spell, a talent or an item."""

from collections.abc import Sequence
from typing import ClassVar

from affray_protocol.prompts import Answer, Choice, Field, Option
from affray_protocol.text import counted
from affray_server.engine import COMBATANT, Refused, Step
from affray_server.kit.forms import starting_on_first
from affray_server.kit.rounds import round_of
from affray_server.rulesets.demon_lord import powers
from affray_server.rulesets.demon_lord.assaults import Assault
from affray_server.rulesets.demon_lord.deeds.deed import Deed, people
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.outcomes import Announce
from affray_server.rulesets.demon_lord.reach import yards_of
from affray_server.rulesets.demon_lord.sheet import Power, Sheet


class Cast(Deed):
    id, label = "cast", "Cast a spell"
    nobody = "No uses are left."
    entry: ClassVar[str] = "Spell"  # the label of the choice among them

    def entries(self, sheet: Sheet) -> list[Power]:
        return [power for power in sheet.spells if power.trigger == "action"]

    def applies(self, me: Fighter) -> bool:
        return bool(self.entries(me.sheet))

    def fields(self, me: Fighter) -> Sequence[Field]:
        entries = self.entries(me.sheet)
        options = tuple(_option(power, me.sheet.uses_left(power)) for power in entries)
        kinds = {power.target for power in entries}
        targets = people(me, me.foes * ("foe" in kinds) + me.friends * ("ally" in kinds))
        if kinds != {"foe"}:
            targets += (Option(me.id, me.reader.need(COMBATANT, me.id).name, hint="yourself"),)
        return [
            starting_on_first("power", self.entry, options),
            Choice(
                "target", "Target", targets, optional=True, hint="Left empty: the nearest foe, or yourself."
            ),
        ]

    def _aim(self, me: Fighter, answer: Answer) -> tuple[Power, str]:
        power = next(each for each in self.entries(me.sheet) if each.name == answer.text("power"))
        obvious = next(iter(me.threats), "") if power.target == "foe" else me.id
        return power, answer.text("target") or obvious

    def check(self, me: Fighter, answer: Answer) -> None:
        power, target = self._aim(me, answer)
        if not target:
            raise Refused(f"There is no foe in sight to use {power.name} on.")
        if reason := powers.cannot_aim(me, power, target):
            raise Refused(f"{power.name} cannot be used on {me.reader.name(target)}: {reason}")

    def steps(self, me: Fighter, answer: Answer) -> Sequence[Step]:
        power, target = self._aim(me, answer)
        if power.target != "foe":
            return powers.use(me, power, target)
        yards, working = yards_of(me.reader, me.id, power.range), powers.working(me, power, target)
        return [powers.Expend(me.id, target, power), Assault(me.id, target, yards, working)]


def _option(power: Power, left: int | None) -> Option:
    if left == 0:
        return Option(power.name, power.name, "No uses are left.")
    return Option(power.name, power.name, hint=f"{counted(left, 'use')} left" if left else "")


class Use(Cast):
    id, label, entry = "use", "Talent or item", "Which"

    def entries(self, sheet: Sheet) -> list[Power]:
        return [power for power in sheet.talents + sheet.items if power.trigger == "action"]


class Trigger(Cast):
    id, label, entry, cost = "trigger", "Triggered action", "Which", "trigger"
    hint = "Your one for the round: you will have no free attack. Your turn goes on."

    def entries(self, sheet: Sheet) -> list[Power]:
        return [power for power in sheet.powers if power.trigger == "turn"]


class Concentrate(Deed):
    id, label = "concentrate", "Concentrate"
    hint = "Keeps your effect up to the end of the next round."

    def applies(self, me: Fighter) -> bool:
        return powers.focus_of(me.reader, me.id) is not None

    def steps(self, me: Fighter, answer: Answer) -> Sequence[Step]:
        focus = me.reader.need(powers.FOCUS, me.id)
        return [
            Announce(me.id, me.id, f"concentrates on {focus.power.name}"),
            powers.upkeep(me.id, focus.power, focus.target, round_of(me.reader) - focus.since),
        ]
