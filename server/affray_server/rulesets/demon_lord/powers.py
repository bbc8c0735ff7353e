"""What a talent, a spell or an item on a sheet does when it is used."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.text import fold
from affray_server.engine import Game, Kind, Life, Reader, Step, keepers, set_unseen
from affray_server.kit.rounds import round_of
from affray_server.kit.telling import announce
from affray_server.rulesets.demon_lord.afflictions import effect_on
from affray_server.rulesets.demon_lord.attempts import Attempt
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.outcomes import Afflict, Grant, Hurt, Mend
from affray_server.rulesets.demon_lord.reach import too_far, yards_of
from affray_server.rulesets.demon_lord.sheet import HEALING_RATES, SHEET, Power, Sheet, Trigger
from affray_server.rulesets.demon_lord.targeted import Steps, Targeted
from affray_server.rulesets.demon_lord.trials import Trial


class Focus(Struct, frozen=True):
    """An effect that its maker can keep up, by concentrating on it every round."""

    power: Power
    target: str
    since: int  # the round


FOCUS = Kind("demon-lord.focus", Focus, audience=keepers, life=Life.FIGHT)


def ready(sheet: Sheet, trigger: Trigger) -> list[Power]:
    return [power for power in sheet.powers if power.trigger == trigger and sheet.uses_left(power) != 0]


def cannot_aim(user: Fighter, power: Power, target: str) -> str:
    """Why the power cannot be used on `target`, if so."""
    yards = yards_of(user.reader, user.id, power.range)
    if power.target == "self":
        return "" if target == user.id else "It works only on yourself."
    if power.target == "foe":
        is_foe = any(each.id == target for each in user.foes)
        return user.cannot_attack(target, yards) if is_foe else "It is for use on a foe."
    is_friend = target == user.id or any(each.id == target for each in user.friends)
    return too_far(user.reader, user.id, target, yards) if is_friend else "It is for yourself or an ally."


def use(user: Fighter, power: Power, target: str) -> Steps:
    return (Expend(user.id, target, power), *working(user, power, target))


def working(user: Fighter, power: Power, target: str) -> Steps:
    who, dice = user.id, (power.damage,) if power.damage else ()
    plain = _resisted(power, target, _payload(who, power, target, dice))
    if not power.roll:
        return plain
    if power.against == "challenge":  # only an attack roll has a 20+
        return (Attempt(Trial(who, power.roll, f"use {power.name}", target, edges=user.edges), plain),)
    great = _resisted(power, target, _payload(who, power, target, (*dice, power.twenty_plus)))
    trial = Trial(who, power.roll, power.name, target, power.against, user.edges, power.range != "melee")
    return (Attempt(trial, plain, twenty_plus=great if power.twenty_plus else ()),)


def _resisted(power: Power, target: str, steps: Steps) -> Steps:
    if not power.resist:
        return steps
    return (Attempt(Trial(target, power.resist, f"resist {power.name}", resisting=True), failure=steps),)


def _payload(who: str, power: Power, target: str, damage: tuple[str, ...]) -> Steps:
    steps: list[Step] = [Hurt(who, target, damage)] if damage else []
    if (rate := fold(power.healing)) in HEALING_RATES:
        steps.append(Mend(who, target, (), rate=rate))
    elif power.healing:
        steps.append(Mend(who, target, (power.healing,)))
    if power.effect or power.adjusts:
        steps.append(upkeep(who, power, target, 0))
    if power.boons:
        steps.append(Grant(who, target, power.name, power.boons))
    return tuple(steps)


def upkeep(who: str, power: Power, target: str, elapsed: int) -> Afflict:
    """The power's lasting effect. One that needs concentration runs a round at a time."""
    rounds = power.duration
    if power.concentration:
        rounds = 1 if rounds is None else min(rounds - elapsed, 1)
    return Afflict(who, target, power.effect or power.name, rounds, power.adjusts)


def focus_of(reader: Reader, who: str) -> Focus | None:
    """What it can concentrate on, if that still holds and could last any longer."""
    focus = reader.get(FOCUS, who)
    if focus is None or reader.hidden(focus.target):
        return None
    power, elapsed = focus.power, round_of(reader) - focus.since
    effect = effect_on(reader, focus.target, power.effect or power.name)
    holds = effect is not None and effect.source == who
    return focus if holds and (power.duration is None or elapsed < power.duration) else None


class Expend(Targeted, frozen=True, tag="demon-lord.expend"):
    power: Power

    def predict(self, reader: Reader) -> Iterable[str]:
        if left := reader.need(SHEET, self.who).uses_left(self.power):
            yield f"Uses left afterwards: {left - 1}."

    def apply(self, game: Game) -> None:
        who, power = self.who, self.power
        if (sheet := game.get(SHEET, who)) is None:
            return
        if power.target == "foe":
            set_unseen(game, who, False)
        used = sheet.used | ({power.name: sheet.used.get(power.name, 0) + 1} if power.uses else {})
        verb = "casts" if power in sheet.spells else "uses"
        on = "" if self.target == who else f" on {game.name(self.target)}"
        announce(
            game,
            "demon-lord.power-used",
            f"{game.name(who)} {verb} {power.name}{on}.",
            who,
            SHEET.put(who, replace(sheet, used=used)),
            *[FOCUS.put(who, Focus(power, self.target, round_of(game)))] * power.concentration,
            others=[self.target],
            power=power.name,
        )
